//! Roaming, with a new connection every few seconds.

use std::{
    ops::RangeInclusive,
    time::{Duration, Instant},
};

use super::{Behaviour, Departure, Plan, Turn, roam::Roam};

const VISIT_MS: RangeInclusive<u64> = 5000..=15_000;

pub struct Churn {
    roam: Roam,
    /// Set by the first turn of each visit.
    leave_at: Option<Instant>,
}

impl Churn {
    pub fn new(first_walk_at: Instant) -> Self {
        Self { roam: Roam::new(first_walk_at), leave_at: None }
    }
}

impl Behaviour for Churn {
    fn plan(&mut self, turn: Turn<'_>) -> Plan {
        let visit = || turn.now + Duration::from_millis(turn.rng.u64(VISIT_MS));
        let leave_at = *self.leave_at.get_or_insert_with(visit);
        if turn.now >= leave_at {
            self.leave_at = None;
            let departure = if turn.rng.bool() { Departure::LogOut } else { Departure::Drop };
            return Plan { departure: Some(departure), ..Plan::default() };
        }
        let plan = self.roam.plan(turn);
        Plan { next_turn_at: plan.next_turn_at.map(|at| at.min(leave_at)), ..plan }
    }
}
