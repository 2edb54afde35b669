//! A*'s bookkeeping: the best way found to each node, and which node to expand next.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, hash_map::Entry},
};

use rustc_hash::FxHashMap;

use super::{octile::Cost, route::extend_corners};
use crate::Cell;

/// The capacity that is kept between searches. It is bounded, since each search pays to clear it.
const NODES_KEPT_MAX: usize = 1 << 15;

/// A cell that the search has reached, from `parent` by a way with at most one bend.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub cell: Cell,
    pub parent: Cell,
    pub cost: Cost,
}

/// Estimates the cost that is left to the goal. It must be the same throughout one search.
pub(super) trait Heuristic: Copy {
    fn goal(self) -> Cell;
    /// The cost from `cell` to the end if nothing is in the way.
    fn remaining(self, cell: Cell) -> Cost;
}

#[derive(Debug, Default)]
pub(super) struct Frontier {
    best: FxHashMap<CellKey, (Cost, CellKey)>,
    /// A node whose cost has improved leaves its older entry behind.
    queue: BinaryHeap<Reverse<Rank>>,
}

impl Frontier {
    /// Keeps the node unless a way to its cell is known that costs no more.
    #[inline]
    pub fn offer(&mut self, node: Node, heuristic: impl Heuristic) {
        let way = (node.cost, node.parent.into());
        match self.best.entry(node.cell.into()) {
            Entry::Occupied(known) if known.get().0 <= node.cost => return,
            entry => entry.insert_entry(way),
        };
        self.queue.push(Reverse(Rank::new(node, heuristic)));
    }

    /// The node with the least estimate for a whole path through it.
    pub fn pop(&mut self, heuristic: impl Heuristic) -> Option<Node> {
        loop {
            let Reverse(rank) = self.queue.pop()?;
            let node = self.node(rank.cell());
            if Rank::new(node, heuristic) == rank {
                return Some(node);
            }
        }
    }

    /// Fills `corners`, which must be empty, with the best way from the node that is its own
    /// parent to `end`.
    pub fn trace(&self, end: Cell, bend: fn(Cell, Cell) -> Cell, corners: &mut Vec<Cell>) {
        corners.push(end);
        let mut node = self.node(end.into());
        while node.parent != node.cell {
            extend_corners(corners, bend(node.parent, node.cell));
            extend_corners(corners, node.parent);
            node = self.node(node.parent.into());
        }
        corners.reverse();
    }

    pub fn clear(&mut self) {
        self.best.clear();
        self.best.shrink_to(NODES_KEPT_MAX);
        self.queue.clear();
        self.queue.shrink_to(NODES_KEPT_MAX);
    }

    fn node(&self, key: CellKey) -> Node {
        let (cost, parent) = self.best[&key];
        Node { cell: key.into(), parent: parent.into(), cost }
    }
}

/// A cell of a map, in half the room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct CellKey(u32);

impl From<Cell> for CellKey {
    fn from(cell: Cell) -> Self {
        Self((cell.y << 16 | cell.x) as u32)
    }
}

impl From<CellKey> for Cell {
    fn from(CellKey(key): CellKey) -> Self {
        Self::new((key & 0xffff) as i32, (key >> 16) as i32)
    }
}

/// Orders by the estimate, then by nearness to the goal, then by cell, in a single comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank(u128);

impl Rank {
    fn new(Node { cell, cost, .. }: Node, heuristic: impl Heuristic) -> Self {
        let estimate = u128::from(cost + heuristic.remaining(cell));
        let reach = u128::from(cell.reach(heuristic.goal()));
        Self(estimate << 64 | reach << 32 | u128::from(CellKey::from(cell).0))
    }

    fn cell(self) -> CellKey {
        CellKey(self.0 as u32)
    }
}
