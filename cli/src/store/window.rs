//! How many jobs to have in flight. More make larger batches, which cost less for each job, but
//! each job waits longer.

use std::time::{Duration, Instant};

/// The p99 to keep within.
pub const LATENCY_MAX: Duration = Duration::from_millis(100);
const SIZE_AT_START: f64 = 4.0;
/// The size changes once a round. A round lasts at least this long, and until a window's worth of
/// jobs is done.
const ROUND_MIN: Duration = Duration::from_millis(75);
/// The slowest job of a round should use this share of the room between the quickest job and the
/// limit. The rest is for the database's hiccups.
const AIM: f64 = 0.6;
/// The aim while more than `LATE_SHARE_MAX` of all jobs have been late.
const CAUTIOUS_AIM: f64 = 0.35;
/// Half of what a p99 allows.
const LATE_SHARE_MAX: f64 = 0.005;
/// A single stall must not undo the search.
const SHRINKING_MAX: f64 = 0.8;
const GROWTH_MAX: f64 = 2.0;

pub fn is_within_limit(latency_ms: f64) -> bool {
    latency_ms <= LATENCY_MAX.as_millis() as f64
}

pub struct Window {
    size: f64,
    size_max: f64,
    limit: Duration,
    quickest: Duration,
    round: Round,
    jobs: u64,
    late_jobs: u64,
}

struct Round {
    start: Instant,
    jobs: usize,
    slowest: Duration,
}

impl Round {
    fn new(start: Instant) -> Self {
        Self { start, jobs: 0, slowest: Duration::ZERO }
    }
}

impl Window {
    pub fn new(limit: Duration, size_max: usize, now: Instant) -> Self {
        let (size_max, round) = (size_max as f64, Round::new(now));
        let size = SIZE_AT_START.min(size_max);
        Self { size, size_max, limit, quickest: limit, round, jobs: 0, late_jobs: 0 }
    }

    pub fn size(&self) -> usize {
        self.size as usize
    }

    /// Forgets the late jobs of the warm-up, so that they do not keep the window small.
    pub fn end_warm_up(&mut self) {
        (self.jobs, self.late_jobs) = (0, 0);
    }

    pub fn handle_job(&mut self, latency: Duration, now: Instant) {
        self.jobs += 1;
        self.late_jobs += u64::from(latency > self.limit);
        self.quickest = self.quickest.min(latency);
        self.round.jobs += 1;
        self.round.slowest = self.round.slowest.max(latency);
        if self.round.jobs >= self.size() && now - self.round.start >= ROUND_MIN {
            self.resize();
            self.round = Round::new(now);
        }
    }

    /// Only the time beyond the quickest job's is spent in queues, and so follows the size.
    fn resize(&mut self) {
        let is_behind = self.late_jobs as f64 > LATE_SHARE_MAX * self.jobs as f64;
        let room = (self.limit - self.quickest).as_secs_f64();
        let wanted = room * if is_behind { CAUTIOUS_AIM } else { AIM };
        let queued = (self.round.slowest - self.quickest).as_secs_f64().max(f64::EPSILON);
        // The square root damps oscillation, since a change shows only in the next round.
        let factor = (wanted / queued).sqrt().clamp(SHRINKING_MAX, GROWTH_MAX);
        self.size = (self.size * factor).clamp(1.0, self.size_max);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Against a database that takes a fixed time for a batch, and some more for each job in it.
    #[track_caller]
    fn check_latency_ms(batch_ms: u64, job_us: u64, expected: std::ops::Range<u128>) {
        let mut now = Instant::now();
        let mut window = Window::new(LATENCY_MAX, 10_000, now);
        let mut latency = Duration::ZERO;
        for _ in 0..200 {
            let size = window.size();
            latency = Duration::from_micros(batch_ms * 1000 + job_us * size as u64);
            now += latency;
            (0..size).for_each(|_| window.handle_job(latency, now));
        }
        assert!(expected.contains(&latency.as_millis()), "{latency:?}");
    }

    #[test]
    fn it_settles_below_the_limit_however_quick_the_database_is() {
        check_latency_ms(5, 20, 60..80);
        check_latency_ms(1, 5000, 60..100);
        check_latency_ms(70, 20, 85..95);
    }

    #[test]
    fn a_database_that_is_too_far_away_gets_one_job_at_a_time() {
        check_latency_ms(150, 1000, 151..152);
    }
}
