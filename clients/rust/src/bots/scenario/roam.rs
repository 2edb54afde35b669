//! Short walks at a steady rate.

use std::time::{Duration, Instant};

use fastrand::Rng;
use tessera_world::{Area, Cell, Grid};

use super::{Behaviour, Plan, Turn, interval::Interval};

pub const INTERVAL: Duration = Duration::from_secs(2);
const REACH_CELLS: u16 = 20;

pub struct Roam {
    walks: Interval,
}

impl Roam {
    pub fn new(first_walk_at: Instant) -> Self {
        Self { walks: Interval::new(first_walk_at, INTERVAL) }
    }
}

impl Behaviour for Roam {
    fn plan(&mut self, turn: Turn<'_>) -> Plan {
        if !self.walks.take(turn.now) {
            return Plan::wait_until(self.walks.next_at);
        }
        let destination = turn.place().and_then(|(space, here)| {
            Some(destination(turn.world.content.map(space)?, here, turn.rng))
        });
        turn.walk(destination, self.walks.next_at)
    }
}

pub fn destination(map: &Grid, here: Cell, rng: &mut Rng) -> Cell {
    let (cell, map) = (Area::around(here, REACH_CELLS).random_cell(rng), map.area());
    Cell::new(mirrored(cell.x, map.width), mirrored(cell.y, map.height))
}

/// Folds a coordinate back onto a side, which unlike clamping keeps the bots evenly spread.
fn mirrored(coordinate: i32, side_cells: u16) -> i32 {
    let period = 2 * i32::from(side_cells);
    let phase = coordinate.rem_euclid(period);
    phase.min(period - 1 - phase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mirrors_at_both_edges_as_often_as_it_takes() {
        let folded: Vec<i32> = (-5..8).map(|coordinate| mirrored(coordinate, 3)).collect();
        assert_eq!(folded, [1, 2, 2, 1, 0, 0, 1, 2, 2, 1, 0, 0, 1]);
    }
}
