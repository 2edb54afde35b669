//! Jump points for movement along rows and columns. Among equally short paths, the search follows
//! only the one that goes along the row first. So it needs a node only where a wall beside a column
//! ends.

use super::{
    a_star::{AStar, Moves},
    budget::{Budget, OverBudget},
    direct,
    frontier::Node,
    octile::{Cost, Direction, STRAIGHT},
    route::extend_corners,
};
use crate::{Cell, Grid};

#[derive(Clone, Copy)]
pub(super) struct FourWay;

impl Moves for FourWay {
    #[inline]
    fn distance(a: Cell, b: Cell) -> Cost {
        Cost::from(a.x.abs_diff(b.x) + a.y.abs_diff(b.y)) * STRAIGHT
    }

    fn bend(from: Cell, to: Cell) -> Cell {
        Cell::new(to.x, from.y)
    }

    #[inline]
    fn expand(search: &mut AStar<Self>, node: Node) -> Result<(), OverBudget> {
        let Node { cell, parent, .. } = node;
        let Direction { dx, dy } = Direction::between(parent, cell);
        for side in [1, -1] {
            let is_needed = match dy {
                0 => side != -dx,
                _ => !search.grid().is_walkable(cell.offset(side, -dy)),
            };
            if is_needed {
                sweep_row(search, node, side)?;
            }
            if side != -dy {
                jump_in_column(search, node, cell, side)?;
            }
        }
        Ok(())
    }
}

/// Follows a row, and jumps up and down from each of its cells.
fn sweep_row(search: &mut AStar<FourWay>, origin: Node, dx: i32) -> Result<(), OverBudget> {
    let (goal, estimate_max) = (search.goal(), search.sweep_limit(origin));
    let mut cell = origin.cell.offset(dx, 0);
    while search.grid().is_walkable(cell) {
        let estimate = FourWay::distance(origin.cell, cell) + FourWay::distance(cell, goal);
        if cell == goal || estimate > estimate_max {
            return search.offer(origin, cell);
        }
        jump_in_column(search, origin, cell, 1)?;
        jump_in_column(search, origin, cell, -1)?;
        cell = cell.offset(dx, 0);
    }
    Ok(())
}

fn jump_in_column(
    search: &mut AStar<FourWay>,
    origin: Node,
    from: Cell,
    dy: i32,
) -> Result<(), OverBudget> {
    search.jump(origin, from, Direction::new(0, dy))
}

/// The search hugs walls, so its path can look like a staircase. This replaces three runs by two
/// wherever those two are clear.
pub(super) fn flatten_stairs(
    grid: &Grid,
    corners: &[Cell],
    budget: &mut Budget,
) -> Result<Vec<Cell>, OverBudget> {
    let mut kept = Vec::with_capacity(corners.len());
    for &next in corners {
        extend_corners(&mut kept, next);
        while let [.., from, _, _, to] = kept[..]
            && let Some(bend) = direct::clear_bend(grid, from, to, FourWay::bend, budget)?
        {
            kept.truncate(kept.len() - 3);
            [bend, to].into_iter().for_each(|corner| extend_corners(&mut kept, corner));
        }
    }
    Ok(kept)
}
