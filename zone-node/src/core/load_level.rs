//! The load level: how well the node keeps its tick, and so which work it puts off.

use std::time::Duration;

/// The share of its time that the game thread works is averaged over about this long.
const AVERAGE_MS: f64 = 500.0;
/// Past this share there is no room left for a burst.
const HIGH_SHARE: f64 = 0.8;
/// A step has time to show its effect before the next is taken.
const STEP_UP_MS: u64 = 1000;
const STEP_DOWN_MS: u64 = 3000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum LoadLevel {
    #[default]
    Normal,
    /// Views are chosen less often, far updates wait, and monsters think more slowly.
    Overloaded,
    /// Log-ins wait too.
    Full,
}

#[derive(Default)]
pub struct LoadGauge {
    level: LoadLevel,
    share: f64,
    /// The level that the share calls for, and for how long it has.
    wanted: (LoadLevel, u64),
}

impl LoadGauge {
    pub fn level(&self) -> LoadLevel {
        self.level
    }

    /// One long stall, such as a paused machine, counts as no more than a full tick.
    pub fn observe(&mut self, work: Duration, tick_ms: u64) {
        let share = (work.as_secs_f64() * 1000.0 / tick_ms as f64).min(1.0);
        self.share += (share - self.share) * (tick_ms as f64 / AVERAGE_MS).min(1.0);
        // Undoing a step brings its work back, so there must be room for that first.
        let (wanted, wait_ms) = match self.level {
            LoadLevel::Normal if self.share > HIGH_SHARE => (LoadLevel::Overloaded, STEP_UP_MS),
            LoadLevel::Overloaded if self.share > HIGH_SHARE => (LoadLevel::Full, STEP_UP_MS),
            LoadLevel::Overloaded if self.share < 0.4 => (LoadLevel::Normal, STEP_DOWN_MS),
            LoadLevel::Full if self.share < 0.7 => (LoadLevel::Overloaded, STEP_DOWN_MS),
            same => (same, 0),
        };
        let waited_ms = if self.wanted.0 == wanted { self.wanted.1 + tick_ms } else { 0 };
        self.wanted = (wanted, waited_ms);
        if waited_ms >= wait_ms {
            self.level = wanted;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{LoadLevel::*, *};

    /// The level after each of a run of periods, given as the work per tick and how long it lasts.
    #[track_caller]
    fn check(periods: &[(u64, u64, LoadLevel)]) {
        let mut gauge = LoadGauge::default();
        for (index, &(work_ms, lasts_ms, expected)) in periods.iter().enumerate() {
            (0..lasts_ms / 50).for_each(|_| gauge.observe(Duration::from_millis(work_ms), 50));
            assert_eq!(gauge.level(), expected, "after period {index}");
        }
    }

    #[test]
    fn it_rises_and_falls_a_step_at_a_time() {
        check(&[
            (38, 10_000, Normal),
            (60, 1500, Overloaded),
            (60, 1000, Full),
            (37, 10_000, Full),
            (30, 4000, Overloaded),
            (30, 10_000, Overloaded),
            (15, 4000, Normal),
        ]);
    }

    #[test]
    fn a_stall_is_no_overload() {
        check(&[(20, 2000, Normal), (10_000, 50, Normal), (20, 1000, Normal), (20, 1000, Normal)]);
    }
}
