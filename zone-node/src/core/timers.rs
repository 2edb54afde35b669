//! Timers as data: they fire by deadline, never early, and never once cancelled.

use std::{
    collections::BTreeMap,
    num::NonZeroU64,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

/// Timers with one deadline fire in the order that they were set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimerId {
    pub deadline_ms: u64,
    serial: NonZeroU64,
}

pub struct Timers<T> {
    pending: BTreeMap<TimerId, T>,
    /// How many timers have been set, here and in all siblings.
    count: Arc<AtomicU64>,
}

impl<T> Default for Timers<T> {
    fn default() -> Self {
        Self { pending: BTreeMap::new(), count: Arc::default() }
    }
}

impl<T> Timers<T> {
    /// Empty timers for another owner. The ids of both are distinct, and sort in one order.
    pub fn sibling<U>(&self) -> Timers<U> {
        Timers { pending: BTreeMap::new(), count: Arc::clone(&self.count) }
    }

    pub fn set(&mut self, deadline_ms: u64, payload: T) -> TimerId {
        let serial = NonZeroU64::MIN.saturating_add(self.count.fetch_add(1, Ordering::Relaxed));
        let id = TimerId { deadline_ms, serial };
        self.pending.insert(id, payload);
        id
    }

    /// Sets a timer in place of the one that `held` names.
    pub fn reset(&mut self, held: &mut Option<TimerId>, deadline_ms: u64, payload: T) {
        self.clear(held);
        *held = Some(self.set(deadline_ms, payload));
    }

    pub fn clear(&mut self, held: &mut Option<TimerId>) {
        if let Some(id) = held.take() {
            self.cancel(id);
        }
    }

    /// Gives the payload, unless the timer has already fired or been cancelled.
    pub fn cancel(&mut self, id: TimerId) -> Option<T> {
        self.pending.remove(&id)
    }

    /// The timers to fire now. The caller takes each with `cancel`, since firing one may cancel a
    /// later one. A timer that is set meanwhile waits for the next call, so no chain holds up a tick.
    pub fn due(&self, now_ms: u64) -> Vec<TimerId> {
        self.pending.keys().copied().take_while(|id| id.deadline_ms <= now_ms).collect()
    }

    pub fn payloads(&self) -> impl Iterator<Item = &T> {
        self.pending.values()
    }

    pub fn len(&self) -> usize {
        self.pending.len()
    }
}

/// A map that forgets each entry at a deadline.
pub struct ExpiringMap<K, V> {
    entries: BTreeMap<K, (V, TimerId)>,
    timers: Timers<K>,
}

impl<K, V> Default for ExpiringMap<K, V> {
    fn default() -> Self {
        Self { entries: BTreeMap::new(), timers: Timers::default() }
    }
}

impl<K: Copy + Ord, V: Copy> ExpiringMap<K, V> {
    pub fn get(&self, key: K) -> Option<V> {
        self.entries.get(&key).map(|&(value, _)| value)
    }

    pub fn insert(&mut self, key: K, value: V, deadline_ms: u64) {
        let timer = self.timers.set(deadline_ms, key);
        if let Some((_, earlier)) = self.entries.insert(key, (value, timer)) {
            self.timers.cancel(earlier);
        }
    }

    pub fn expire(&mut self, now_ms: u64) {
        for timer in self.timers.due(now_ms) {
            self.entries.remove(&self.timers.cancel(timer).expect("it is due"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fire(timers: &mut Timers<char>, now_ms: u64) -> String {
        timers.due(now_ms).into_iter().filter_map(|id| timers.cancel(id)).collect()
    }

    #[test]
    fn fire_by_deadline_and_never_early() {
        let mut timers = Timers::default();
        for (deadline_ms, name) in [(30, 'd'), (10, 'a'), (20, 'b'), (20, 'c')] {
            timers.set(deadline_ms, name);
        }
        assert_eq!([9, 29, 29, 30].map(|now_ms| fire(&mut timers, now_ms)), ["", "abc", "", "d"]);
    }

    #[test]
    fn a_cancelled_timer_never_fires_even_when_already_due() {
        let mut timers = Timers::default();
        let mut held = Some(timers.set(10, 'a'));
        let due = timers.due(10);
        timers.reset(&mut held, 10, 'b');
        assert_eq!(timers.cancel(due[0]), None);
        assert_eq!(fire(&mut timers, 10), "b");
    }

    #[test]
    fn an_entry_lasts_until_its_latest_deadline() {
        let mut map = ExpiringMap::default();
        map.insert('k', 1, 10);
        map.insert('k', 2, 20);
        let at = |now_ms| {
            map.expire(now_ms);
            map.get('k')
        };
        assert_eq!([10, 19, 20].map(at), [Some(2), Some(2), None]);
    }
}
