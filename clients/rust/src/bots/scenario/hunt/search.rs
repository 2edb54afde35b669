//! Looking for monsters when none is in view.

use std::time::Instant;

use fastrand::Rng;
use tessera_proto::client::ResultCode;
use tessera_world::Cell;

use super::{Job, Sight, Step};
use crate::bots::scenario::{interval::Interval, move_to, roam, travel::reachable_cell};

pub struct Search {
    walks: Interval,
    /// Held for as long as the bot is in a safe area, which roaming would take long to leave.
    way_out: Option<Cell>,
}

impl Search {
    pub fn new(first_walk_at: Instant) -> Self {
        Self { walks: Interval::new(first_walk_at, roam::INTERVAL), way_out: None }
    }
}

impl Job for Search {
    fn step(&mut self, sight: &Sight<'_>, rng: &mut Rng) -> Option<Step> {
        if !self.walks.take(sight.now) {
            return None;
        }
        self.way_out = match sight.is_safe(sight.here) {
            true => self.way_out.or_else(|| reachable_cell(sight.terrain, sight.here, rng)),
            false => None,
        };
        self.way_out.take_if(|&mut cell| sight.is_safe(cell));
        let roam = || roam::destination(sight.terrain.grid(), sight.here, rng);
        Some(Step::Send(move_to(self.way_out.unwrap_or_else(roam))))
    }

    fn handle_refusal(&mut self, _: ResultCode, _: &Sight<'_>) {
        self.way_out = None;
    }
}
