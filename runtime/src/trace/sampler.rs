//! Which work starts a trace.

use tessera_world::{Bucket, Rate};

/// The share of frequent work that is traced. It keeps tracing cheap.
const COMMON_RATIO: f64 = 0.01;
/// Work on a topic counts as rare, and is all traced, while it stays within this rate.
const RARE: Rate = Rate { burst: 20, interval_ms: 500 };

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sampling {
    /// All of a topic while it is rare, and a small share of the rest.
    Adaptive,
    Ratio(f64),
}

/// Each is sampled apart, so that saves do not crowd out hand-offs.
#[derive(Clone, Copy)]
pub enum Topic {
    LogIn,
    Entry,
    Command,
    HandOff,
    Path,
    Save,
}

pub struct Sampler {
    sampling: Sampling,
    rng: fastrand::Rng,
    /// By topic.
    rare: [Bucket; Topic::Save as usize + 1],
}

impl Sampler {
    pub fn new(sampling: Sampling, seed: u64) -> Self {
        Self { sampling, rng: fastrand::Rng::with_seed(seed), rare: Default::default() }
    }

    pub fn takes(&mut self, topic: Topic, now_us: u64) -> bool {
        let (rare, now_ms) = (&mut self.rare[topic as usize], now_us / 1000);
        match self.sampling {
            Sampling::Ratio(ratio) => self.rng.f64() < ratio,
            // Part of a token is enough.
            Sampling::Adaptive if rare.remaining_ms(now_ms) < RARE.burst * RARE.interval_ms => {
                rare.spend(1, RARE, now_ms);
                true
            }
            Sampling::Adaptive => self.rng.f64() < COMMON_RATIO,
        }
    }

    pub fn id(&mut self) -> u64 {
        self.rng.u64(1..)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many are taken in 100 s, beside a flood of another topic.
    fn taken(sampling: Sampling, per_second: u64) -> usize {
        let mut sampler = Sampler::new(sampling, 7);
        let times_us = (0..100 * per_second).map(|index| index * 1_000_000 / per_second);
        let takes = |&now_us: &u64| {
            (0..5).for_each(|_| _ = sampler.takes(Topic::Save, now_us));
            sampler.takes(Topic::Command, now_us)
        };
        times_us.filter(takes).count()
    }

    #[test]
    fn the_rare_is_all_traced_and_the_common_seldom() {
        assert_eq!(taken(Sampling::Adaptive, 2), 200);
        assert!((1100..1350).contains(&taken(Sampling::Adaptive, 1000)));
    }

    #[test]
    fn a_ratio_holds_at_any_rate() {
        assert_eq!([0.0, 1.0].map(|ratio| taken(Sampling::Ratio(ratio), 10)), [0, 1000]);
        assert!((24_000..26_000).contains(&taken(Sampling::Ratio(0.25), 1000)));
    }
}
