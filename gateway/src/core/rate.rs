//! Token buckets: one by itself, or one per key in bounded memory.

use std::collections::{BTreeMap, BTreeSet};

/// Past this, the bucket that is nearest to full is forgotten. So a flood of new keys cannot free
/// one that has run dry.
const KEYS_MAX: usize = 65_536;

#[derive(Clone, Copy, Debug)]
pub struct Rate {
    /// The tokens in a full bucket.
    pub burst: u64,
    /// How long one takes to come back. 0 is no limit.
    pub interval_ms: u64,
}

impl Rate {
    /// 0 is no limit.
    pub fn per_minute(count: u64) -> Self {
        Self { burst: count, interval_ms: 60_000u64.checked_div(count).unwrap_or(0) }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bucket {
    /// When all its tokens will be back.
    full_ms: u64,
}

impl Bucket {
    /// Whether it had a token.
    pub fn take(&mut self, rate: Rate, now_ms: u64) -> bool {
        let full_ms = self.full_ms.max(now_ms) + rate.interval_ms;
        let had_token = full_ms <= now_ms + rate.burst * rate.interval_ms;
        if had_token {
            self.full_ms = full_ms;
        }
        had_token
    }
}

/// A key that is not held has a full bucket.
pub struct Limiter<K> {
    rate: Rate,
    buckets: BTreeMap<K, Bucket>,
    fullest_first: BTreeSet<(Bucket, K)>,
}

impl<K: Clone + Ord> Limiter<K> {
    pub fn new(rate: Rate) -> Self {
        Self { rate, buckets: BTreeMap::new(), fullest_first: BTreeSet::new() }
    }

    /// Whether the key had a token.
    pub fn take(&mut self, key: &K, now_ms: u64) -> bool {
        let mut bucket = self.remove(key);
        let had_token = bucket.take(self.rate, now_ms);
        self.insert(key, bucket, now_ms);
        had_token
    }

    pub fn give_back(&mut self, key: &K, now_ms: u64) {
        let full_ms = self.remove(key).full_ms.saturating_sub(self.rate.interval_ms);
        self.insert(key, Bucket { full_ms }, now_ms);
    }

    fn remove(&mut self, key: &K) -> Bucket {
        let Some((key, bucket)) = self.buckets.remove_entry(key) else { return Bucket::default() };
        self.fullest_first.remove(&(bucket, key));
        bucket
    }

    fn insert(&mut self, key: &K, bucket: Bucket, now_ms: u64) {
        self.buckets.insert(key.clone(), bucket);
        self.fullest_first.insert((bucket, key.clone()));
        while let Some((fullest, key)) = self.fullest_first.first()
            && (fullest.full_ms <= now_ms || self.buckets.len() > KEYS_MAX)
        {
            self.buckets.remove(key);
            self.fullest_first.pop_first();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_is_followed_by_one_per_interval() {
        let (mut bucket, rate) = (Bucket::default(), Rate { burst: 2, interval_ms: 10 });
        let taken = [100, 100, 100, 109, 110, 110, 500, 500, 500].map(|ms| bucket.take(rate, ms));
        assert_eq!(taken, [true, true, false, false, true, false, true, true, false]);
        assert!((0..100).all(|_| bucket.take(Rate::per_minute(0), 600)));
    }

    #[test]
    fn a_flood_of_keys_takes_bounded_memory_and_frees_no_dry_bucket() {
        let mut limiter = Limiter::new(Rate::per_minute(2));
        assert!(limiter.take(&0, 0) && limiter.take(&0, 0));
        assert!((1..KEYS_MAX + 100).all(|key| limiter.take(&key, 1)));
        assert_eq!((limiter.buckets.len(), limiter.fullest_first.len()), (KEYS_MAX, KEYS_MAX));
        assert!(!limiter.take(&0, 2));
        limiter.give_back(&0, 2);
        assert!(limiter.take(&0, 2));
        limiter.take(&0, 60_000);
        assert_eq!(limiter.buckets.len(), 1);
    }
}
