//! Jump points for eight-way movement. Among equally short paths, the search follows only the one
//! that goes diagonally first. So it needs a node only where a wall ends.

use super::{
    a_star::{AStar, Moves},
    budget::OverBudget,
    direct::diagonal_is_open,
    frontier::Node,
    octile::{self, Cost, Direction},
};
use crate::{Cell, Grid};

#[derive(Clone, Copy)]
pub(super) struct EightWay;

impl Moves for EightWay {
    #[inline]
    fn distance(a: Cell, b: Cell) -> Cost {
        octile::distance(a, b)
    }

    fn bend(from: Cell, to: Cell) -> Cell {
        octile::bend(from, to)
    }

    #[inline]
    fn expand(search: &mut AStar<Self>, node: Node) -> Result<(), OverBudget> {
        let Node { cell, parent, .. } = node;
        if cell == parent {
            for (straight, diagonal) in Direction::STRAIGHTS.into_iter().zip(Direction::DIAGONALS) {
                search.jump(node, cell, straight)?;
                sweep_diagonal(search, node, diagonal)?;
            }
            return Ok(());
        }
        let bend = octile::bend(parent, cell);
        if bend == cell {
            let ahead = Direction::between(parent, cell);
            for part in ahead.parts() {
                search.jump(node, cell, part)?;
            }
            return sweep_diagonal(search, node, ahead);
        }
        let (ahead, grid) = (Direction::between(bend, cell), search.grid());
        for side in ahead.sides() {
            if opens_to(grid, cell, ahead, side) {
                search.jump(node, cell, side)?;
                sweep_diagonal(search, node, ahead.toward(side))?;
            }
        }
        search.jump(node, cell, ahead)
    }
}

/// Follows a diagonal, and jumps along the row and the column from each of its cells.
fn sweep_diagonal(
    search: &mut AStar<EightWay>,
    origin: Node,
    ahead: Direction,
) -> Result<(), OverBudget> {
    let (goal, estimate_max) = (search.goal(), search.sweep_limit(origin));
    let (mut cell, mut cost) = (origin.cell, 0);
    while diagonal_is_open(search.grid(), cell, ahead) {
        cell = ahead.advance(cell, 1);
        cost += octile::DIAGONAL;
        if cell == goal || cost + octile::distance(cell, goal) > estimate_max {
            return search.offer(origin, cell);
        }
        for part in ahead.parts() {
            search.jump(origin, cell, part)?;
        }
    }
    Ok(())
}

/// Whether a wall on that side of a straight run ends just before `cell`.
#[inline]
pub(super) fn opens_to(grid: &Grid, cell: Cell, ahead: Direction, side: Direction) -> bool {
    let beside = side.advance(cell, 1);
    grid.is_walkable(beside) && !grid.is_walkable(ahead.advance(beside, -1))
}
