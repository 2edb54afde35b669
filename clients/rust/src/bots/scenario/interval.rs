//! A steady rate of turns.

use std::time::{Duration, Instant};

pub struct Interval {
    pub next_at: Instant,
    interval: Duration,
}

impl Interval {
    pub fn new(first_at: Instant, interval: Duration) -> Self {
        Self { next_at: first_at, interval }
    }

    /// Whether a turn has come since the last call.
    pub fn take(&mut self, now: Instant) -> bool {
        let has_come = self.next_at <= now;
        // Whole intervals, so that lateness neither lowers the rate nor brings bots into step.
        while self.next_at <= now {
            self.next_at += self.interval;
        }
        has_come
    }
}
