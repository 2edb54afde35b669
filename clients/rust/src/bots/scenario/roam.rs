//! Short walks at a steady rate.

use std::time::{Duration, Instant};

use tessera_world::{Area, Cell};

use super::{Behaviour, Plan, Turn};

pub const INTERVAL: Duration = Duration::from_secs(2);
const REACH_CELLS: u16 = 20;

pub struct Roam {
    next_walk_at: Instant,
}

impl Roam {
    pub fn new(first_walk_at: Instant) -> Self {
        Self { next_walk_at: first_walk_at }
    }
}

impl Behaviour for Roam {
    fn plan(&mut self, turn: Turn<'_>) -> Plan {
        if turn.now < self.next_walk_at {
            return Plan::wait_until(self.next_walk_at);
        }
        // Whole intervals, so that lateness neither lowers the rate nor brings bots into step.
        while self.next_walk_at <= turn.now {
            self.next_walk_at += INTERVAL;
        }
        Plan::walk(destination(turn), self.next_walk_at)
    }
}

fn destination(turn: Turn<'_>) -> Option<Cell> {
    let (space, here) = turn.place()?;
    let map = turn.atlas.content.map(space)?.area();
    let cell = Area::around(here, REACH_CELLS).random_cell(turn.rng);
    Some(Cell::new(mirrored(cell.x, map.width), mirrored(cell.y, map.height)))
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
