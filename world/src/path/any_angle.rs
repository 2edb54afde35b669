//! Routes whose legs run at any angle, made by dropping the corners that a walker can cut.

use super::budget::{Budget, OverBudget, Work};
use crate::{Cell, Grid};

/// Each line that is tested drops a corner or keeps one, so there are at most two per corner.
pub(super) fn pull_tight(
    grid: &Grid,
    corners: &[Cell],
    budget: &mut Budget,
) -> Result<Vec<Cell>, OverBudget> {
    let mut kept = Vec::with_capacity(corners.len());
    for &next in corners {
        while let [.., before, _] = kept[..]
            && joins(grid, before, next, budget)?
        {
            kept.pop();
        }
        kept.push(next);
    }
    Ok(kept)
}

/// Whether one can walk straight between the centres of two cells.
pub(super) fn joins(
    grid: &Grid,
    from: Cell,
    to: Cell,
    budget: &mut Budget,
) -> Result<bool, OverBudget> {
    // Four lines are traced, each through about this many cells.
    budget.spend(Work::Steps(4 * (from.x.abs_diff(to.x) + from.y.abs_diff(to.y))))?;
    Ok(grid.line_has_room(from.centre(), to.centre()))
}
