//! What the limits of several modules share. Each limit is in the module that enforces it.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::{IpAddr, Ipv6Addr},
};

use tessera_world::{Bucket, Rate};

/// For one player. It covers a hand-off that stalls for 5 s at 20 commands a second, with room to
/// spare. Past it, a command is answered TOO_MANY.
pub const UNANSWERED_COMMANDS_MAX: usize = 128;
/// Past this, a [`Limiter`] forgets the bucket that is nearest to full. So a flood of new keys
/// cannot refill a bucket that is empty.
const KEYS_MAX: usize = 65_536;
/// One IPv6 subscriber has a whole /64.
const IPV6_SUBSCRIBER_MASK: u128 = !0 << 64;

/// The key under which the limits per address count an address. `None` if the address is exempt.
pub fn subscriber(address: IpAddr, exempt_loopback: bool) -> Option<IpAddr> {
    match address.to_canonical() {
        address if exempt_loopback && address.is_loopback() => None,
        IpAddr::V6(v6) => Some(Ipv6Addr::from_bits(v6.to_bits() & IPV6_SUBSCRIBER_MASK).into()),
        v4 => Some(v4),
    }
}

/// A [`Bucket`] for each key, in bounded memory. A key that is not stored has a full bucket.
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

    pub fn spent(&self, key: &K, now_ms: u64) -> u64 {
        self.buckets.get(key).map_or(0, |bucket| bucket.spent(self.rate, now_ms))
    }

    pub fn spend(&mut self, key: &K, count: u64, now_ms: u64) {
        let mut bucket = self.remove(key);
        bucket.spend(count, self.rate, now_ms);
        self.insert(key, bucket, now_ms);
    }

    pub fn give_back(&mut self, key: &K, now_ms: u64) {
        let mut bucket = self.remove(key);
        bucket.give_back(self.rate);
        self.insert(key, bucket, now_ms);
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
            && (fullest.remaining_ms(now_ms) == 0 || self.buckets.len() > KEYS_MAX)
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
