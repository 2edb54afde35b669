//! Turns a local monotonic time into cluster time, from round trips to whoever keeps it.

use std::collections::VecDeque;

/// The offset comes from the quickest of this many round trips, which spent the least time in
/// queues.
const SAMPLES_KEPT: usize = 8;
/// A correction moves the clock by at most 1 ms in this many, so that a walk shows no jump.
const SLEW_DIVISOR: u64 = 20;

/// Steps freely until [`settle`](Self::settle); after that it slews, and never runs backwards.
#[derive(Clone, Debug, Default)]
pub struct ClockOffset {
    /// Round trip and offset.
    samples: VecDeque<(u64, i64)>,
    settled: bool,
    slew_start_ms: u64,
    slew_from_ms: i64,
    target_ms: i64,
}

impl ClockOffset {
    /// Takes in an answer that arrived at `local_ms`, said `cluster_ms`, and was on the wire for
    /// `round_trip_ms`.
    pub fn observe(&mut self, local_ms: u64, cluster_ms: u64, round_trip_ms: u64) {
        if self.samples.len() == SAMPLES_KEPT {
            self.samples.pop_front();
        }
        let offset_ms = cluster_ms.wrapping_add(round_trip_ms / 2).wrapping_sub(local_ms) as i64;
        self.samples.push_back((round_trip_ms, offset_ms));
        let quickest = self.samples.iter().rev().min_by_key(|(round_trip_ms, _)| *round_trip_ms);
        let target_ms = quickest.map_or(offset_ms, |(_, offset_ms)| *offset_ms);
        self.slew_from_ms = if self.settled { self.offset_at(local_ms) } else { target_ms };
        (self.slew_start_ms, self.target_ms) = (local_ms, target_ms);
    }

    /// The round trip of the sample in use, or 0 before the first sample.
    pub fn round_trip_ms(&self) -> u64 {
        self.samples.iter().map(|&(round_trip_ms, _)| round_trip_ms).min().unwrap_or(0)
    }

    pub fn settle(&mut self) {
        self.settled = true;
    }

    pub fn cluster_ms(&self, local_ms: u64) -> u64 {
        local_ms.saturating_add_signed(self.offset_at(local_ms))
    }

    fn offset_at(&self, local_ms: u64) -> i64 {
        let most = (local_ms.saturating_sub(self.slew_start_ms) / SLEW_DIVISOR) as i64;
        self.slew_from_ms + self.target_ms.saturating_sub(self.slew_from_ms).clamp(-most, most)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn believes_the_quickest_round_trip() {
        let mut clock = ClockOffset::default();
        clock.observe(100, 5095, 10);
        clock.observe(400, 5390, 200);
        assert_eq!(clock.cluster_ms(500), 5500);
    }

    #[test]
    fn once_settled_it_slews_and_never_steps_back() {
        let mut clock = ClockOffset::default();
        clock.observe(0, 5000, 0);
        clock.settle();
        clock.observe(100, 4100, 0);
        let times: Vec<u64> = (100..30_000).map(|local_ms| clock.cluster_ms(local_ms)).collect();
        assert_eq!(times[0], 5100);
        assert!(times.is_sorted());
        assert_eq!(clock.cluster_ms(30_000), 34_000);
    }
}
