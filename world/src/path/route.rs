//! What a search finds.

use std::f64::consts::SQRT_2;

use super::octile::Direction;
use crate::Cell;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    /// The start, each cell where the direction changes, and the end, joined by straight or
    /// diagonal runs. Only one cell if the start is the end.
    pub corners: Vec<Cell>,
    /// Whether it ends at the goal, and not at the nearest reachable cell.
    pub reached: bool,
}

impl Route {
    /// In cells.
    pub fn length(&self) -> f64 {
        let (mut straight_steps, mut diagonal_steps) = (0, 0);
        for &[from, to] in self.corners.array_windows() {
            match Direction::between(from, to).is_diagonal() {
                true => diagonal_steps += from.reach(to),
                false => straight_steps += from.reach(to),
            }
        }
        f64::from(straight_steps) + f64::from(diagonal_steps) * SQRT_2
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
