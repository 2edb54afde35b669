//! What a search finds.

use std::f64::consts::SQRT_2;

use super::octile::Direction;
use crate::Cell;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    /// The start, each cell where the direction changes, and the end, joined by runs that the
    /// movement allows. Only one cell if the start is the end.
    pub corners: Vec<Cell>,
    /// Whether it ends at the goal, and not at the nearest reachable cell.
    pub reached: bool,
}

impl Route {
    /// In cells.
    pub fn length(&self) -> f64 {
        // Diagonal steps are counted apart, so that the sum is rounded once.
        let (mut length, mut diagonal_steps) = (0.0, 0);
        for &[from, to] in self.corners.array_windows() {
            match (from.x.abs_diff(to.x), from.y.abs_diff(to.y)) {
                (dx, dy) if dx == dy => diagonal_steps += dx,
                (dx, dy) => length += f64::from(dx).hypot(dy.into()),
            }
        }
        length + f64::from(diagonal_steps) * SQRT_2
    }
}

/// Adds `next` to a list of corners, merging a run that goes on in the same direction.
pub(super) fn extend_corners(corners: &mut Vec<Cell>, next: Cell) {
    match corners.as_mut_slice() {
        [.., last] if *last == next => {}
        [.., before, last]
            if Direction::between(*before, *last) == Direction::between(*last, next) =>
        {
            *last = next;
        }
        _ => corners.push(next),
    }
}
