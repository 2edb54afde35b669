//! A* over jump points. The loop is the same for four-way and eight-way movement, and a [`Moves`]
//! supplies what differs.

use std::marker::PhantomData;

use super::{
    Terrain,
    budget::{Budget, OverBudget, Work},
    frontier::{Frontier, Heuristic, Node},
    octile::{Cost, Direction, STRAIGHT},
};
use crate::{Cell, Grid};

/// One kind of movement, as the search needs to know it.
pub(super) trait Moves: Copy {
    /// The cost of the shortest path if nothing is in the way.
    fn distance(a: Cell, b: Cell) -> Cost;
    /// Where the path from a node to its successor turns.
    fn bend(from: Cell, to: Cell) -> Cell;
    /// Offers the node's successors, in each direction that its parent could not cover as cheaply.
    fn expand(search: &mut AStar<Self>, node: Node) -> Result<(), OverBudget>;
}

/// Puts in `corners` a shortest path between two cells of one region.
pub(super) fn find<M: Moves>(
    terrain: &Terrain,
    [start, goal]: [Cell; 2],
    frontier: &mut Frontier,
    corners: &mut Vec<Cell>,
    budget: &mut Budget,
) -> Result<(), OverBudget> {
    let toward = Toward::<M> { goal, moves: PhantomData };
    frontier.clear();
    frontier.offer(Node { cell: start, parent: start, cost: 0 }, toward);
    let mut search = AStar { terrain, toward, frontier, budget };
    loop {
        let node = search.frontier.pop(toward).expect("a path joins any two cells of a region");
        if node.cell == goal {
            frontier.trace(goal, M::bend, corners);
            return Ok(());
        }
        M::expand(&mut search, node)?;
    }
}

/// A search in progress.
pub(super) struct AStar<'a, M> {
    terrain: &'a Terrain,
    toward: Toward<M>,
    frontier: &'a mut Frontier,
    budget: &'a mut Budget,
}

impl<'a, M: Moves> AStar<'a, M> {
    pub fn grid(&self) -> &'a Grid {
        self.terrain.grid()
    }

    pub fn goal(&self) -> Cell {
        self.toward.goal
    }

    /// Adds `cell` to the frontier, as a successor of `origin`.
    pub fn offer(&mut self, origin: Node, cell: Cell) -> Result<(), OverBudget> {
        self.budget.spend(Work::Nodes(1))?;
        let cost = origin.cost + M::distance(origin.cell, cell);
        self.frontier.offer(Node { cell, parent: origin.cell, cost }, self.toward);
        Ok(())
    }

    /// Offers the goal or the first jump point that lies straight ahead of `from`, if there is one.
    /// `from` is the cell of `origin`, or a cell of a sweep that began there.
    #[inline(always)]
    pub fn jump(&mut self, origin: Node, from: Cell, ahead: Direction) -> Result<(), OverBudget> {
        match self.scan(from, ahead)? {
            Some(cell) => self.offer(origin, cell),
            None => Ok(()),
        }
    }

    #[inline(always)]
    fn scan(&mut self, from: Cell, ahead: Direction) -> Result<Option<Cell>, OverBudget> {
        let (steps, goal) = (self.terrain.stops.steps_to_next(from, ahead), self.goal());
        self.budget.spend(Work::Scan)?;
        let steps_to_goal = (goal.x - from.x) * ahead.dx + (goal.y - from.y) * ahead.dy;
        if ahead.advance(from, steps_to_goal) == goal && (1..steps).contains(&steps_to_goal) {
            return Ok(Some(goal));
        }
        let stop = ahead.advance(from, steps);
        Ok(self.grid().is_walkable(stop).then_some(stop))
    }

    /// A sweep follows a row or a diagonal from `origin`, and jumps from each cell. When its
    /// estimate from `origin` to the goal passes this limit, it stops and offers its cell as a node.
    /// Otherwise a short walk would sweep all the open ground.
    ///
    /// Any limit is correct: a low one makes more nodes, and a high one more scans.
    #[inline]
    pub fn sweep_limit(&self, origin: Node) -> Cost {
        let remaining = self.toward.remaining(origin.cell);
        remaining + 2 * STRAIGHT + (origin.cost + remaining) / 16
    }
}

#[derive(Clone, Copy)]
struct Toward<M> {
    goal: Cell,
    moves: PhantomData<M>,
}

impl<M: Moves> Heuristic for Toward<M> {
    fn goal(self) -> Cell {
        self.goal
    }

    fn remaining(self, cell: Cell) -> Cost {
        M::distance(cell, self.goal)
    }
}
