//! Short searches that steer round bodies: A* over single cells, within a limit of steps.

use super::{
    Route,
    frontier::{Frontier, Heuristic, Node},
    octile::{self, Cost, Direction},
    rooms::squared_distance,
};
use crate::{Area, Cell, Grid, Movement};

const LENGTH_CELLS_MAX: u16 = 256;
/// A diagonal step costs 1 more, so the fewest steps win, and of those the fewest diagonals.
const STEP: Cost = 1024;
/// If the goal is occupied, the nearest free cell is looked for within this many cells of it.
const CROWD_REACH_CELLS: u16 = 3;

/// Scratch memory, which grows with the cells touched. No answer depends on the ones before it.
#[derive(Debug, Default)]
pub struct Detour {
    frontier: Frontier,
}

impl Detour {
    /// The route of fewest steps to `goal` or, with `beside`, to a cell from which the terrain
    /// allows a step onto it. Held cells, other than the start, block as walls do.
    ///
    /// If that takes more than `length_max_cells` steps (at most 256), it ends on the cell within
    /// the limit that is nearest to the goal in a straight line; of equals, the soonest reached.
    /// Any-angle movement takes eight-way steps.
    #[expect(clippy::too_many_arguments, reason = "they are the parts of one question")]
    pub fn find(
        &mut self,
        grid: &Grid,
        movement: Movement,
        start: Cell,
        goal: Cell,
        beside: bool,
        length_max_cells: u16,
        is_held: impl Fn(Cell) -> bool,
    ) -> Route {
        if !grid.is_walkable(start) {
            return Route { corners: vec![start], reached: false };
        }
        let is_free = |cell| grid.is_walkable(cell) && (cell == start || !is_held(cell));
        let arrives = |cell| cell == goal || beside && grid.can_step(cell, goal);
        let may_arrive = grid.contains(goal)
            && Area::around(goal, beside.into()).cells().any(|cell| arrives(cell) && is_free(cell));
        // If the goal is out of reach, stop at the best possible distance from it. Otherwise the
        // search would flood all the ground within the limit.
        let best_possible = (!may_arrive).then(|| least_squared_distance(grid, goal, is_free));
        let is_end = |cell| {
            best_possible.map_or(arrives(cell), |best_possible| {
                squared_distance(cell, goal) == best_possible
            })
        };
        let target = Square {
            goal,
            reach: best_possible
                .map_or(beside.into(), |best_possible| best_possible.isqrt() as u32),
            has_diagonals: movement != Movement::FourWay,
        };
        let end =
            self.search(start, target, length_max_cells.min(LENGTH_CELLS_MAX), is_free, is_end);
        let mut corners = Vec::new();
        self.frontier.trace(end, octile::bend, &mut corners);
        self.frontier.clear();
        Route { corners, reached: arrives(end) }
    }

    /// The first end that is reached, or else the cell nearest to the goal.
    fn search(
        &mut self,
        start: Cell,
        target: Square,
        steps_max: u16,
        is_free: impl Fn(Cell) -> bool,
        is_end: impl Fn(Cell) -> bool,
    ) -> Cell {
        let (mut nearest, mut nearest_rank) = (start, (u64::MAX, 0));
        self.frontier.offer(Node { cell: start, parent: start, cost: 0 }, target);
        while let Some(node) = self.frontier.pop(target) {
            if is_end(node.cell) {
                return node.cell;
            }
            let rank = (squared_distance(node.cell, target.goal), node.cost);
            if rank < nearest_rank {
                (nearest, nearest_rank) = (node.cell, rank);
            }
            // Go on only if the steps that are left could lead to a nearer cell.
            let steps_left = u32::from(steps_max) - (node.cost / STEP) as u32;
            let (dx, dy) = Square { reach: steps_left, ..target }.gaps(node.cell);
            if dx * dx + dy * dy < nearest_rank.0 {
                self.expand(node, target, &is_free);
            }
        }
        nearest
    }

    fn expand(&mut self, from: Node, target: Square, is_free: impl Fn(Cell) -> bool) {
        let mut step = |direction: Direction| {
            let cell = direction.advance(from.cell, 1);
            let is_open = is_free(cell);
            if is_open {
                let cost = from.cost + STEP + Cost::from(direction.is_diagonal());
                self.frontier.offer(Node { cell, parent: from.cell, cost }, target);
            }
            is_open
        };
        let is_open = Direction::STRAIGHTS.map(&mut step);
        // Each diagonal lies between the straight direction of its index and the next.
        for (index, diagonal) in Direction::DIAGONALS.into_iter().enumerate() {
            if target.has_diagonals && is_open[index] && is_open[(index + 1) % 4] {
                step(diagonal);
            }
        }
    }
}

/// No free cell is nearer to the goal than this.
fn least_squared_distance(grid: &Grid, goal: Cell, is_free: impl Fn(Cell) -> bool) -> u64 {
    if !grid.contains(goal) {
        return 0;
    }
    let free = Area::around(goal, CROWD_REACH_CELLS).cells().filter(|&cell| is_free(cell));
    let beyond = u64::from(CROWD_REACH_CELLS + 1).pow(2);
    free.map(|cell| squared_distance(cell, goal)).fold(beyond, u64::min)
}

/// The cells within `reach` of the goal, among which are all where the search may end.
#[derive(Clone, Copy)]
struct Square {
    goal: Cell,
    reach: u32,
    has_diagonals: bool,
}

impl Square {
    /// How far outside a cell is, along each axis.
    fn gaps(self, cell: Cell) -> (u64, u64) {
        let gap = |from: i32, to: i32| from.abs_diff(to).saturating_sub(self.reach).into();
        (gap(cell.x, self.goal.x), gap(cell.y, self.goal.y))
    }
}

impl Heuristic for Square {
    fn goal(self) -> Cell {
        self.goal
    }

    fn remaining(self, cell: Cell) -> Cost {
        let (dx, dy) = self.gaps(cell);
        if self.has_diagonals { dx.max(dy) * STEP + dx.min(dy) } else { (dx + dy) * STEP }
    }
}
