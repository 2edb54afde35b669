//! Cluster time, from pings.

use std::time::{Duration, Instant};

use tessera_proto::client::{Ping, Pong};
use tessera_world::ClockOffset;

/// These go one after the other, and so share the writes of logging in.
const FIRST_PINGS: u8 = 4;
/// Rare, since each pong may cost the gateway a write.
const PING_INTERVAL: Duration = Duration::from_secs(30);
/// A monotonic clock stands still while its device sleeps. Found this far behind, it starts afresh.
const SLEPT_MS: u64 = 1000;

pub struct Clock {
    /// Local milliseconds count from here.
    origin: Instant,
    offset: ClockOffset,
    pongs: u8,
    awaited: Option<Ping>,
    next_ping_at: Instant,
}

impl Clock {
    pub fn new(now: Instant) -> Self {
        let offset = ClockOffset::default();
        Self { origin: now, offset, pongs: 0, awaited: None, next_ping_at: now }
    }

    pub fn cluster_ms(&self, at: Instant) -> u64 {
        self.offset.cluster_ms(self.local_ms(at))
    }

    /// How long a message takes one way, at best.
    pub fn latency_ms(&self) -> u64 {
        self.offset.round_trip_ms() / 2
    }

    /// The ping to send, if one is due.
    pub fn poll_ping(&mut self, now: Instant) -> Option<Ping> {
        if now < self.next_ping_at {
            return None;
        }
        self.next_ping_at = now + PING_INTERVAL;
        self.awaited = Some(Ping { sent_ms: self.local_ms(now) });
        self.awaited
    }

    /// The connection is lost, and perhaps one of the first pings with it.
    pub fn interrupt(&mut self, now: Instant) {
        if self.pongs < FIRST_PINGS {
            self.next_ping_at = now;
        }
    }

    /// Takes a time whose age is unknown, to go by until the first pong.
    pub fn guess(&mut self, now: Instant, cluster_ms: u64) {
        self.notice_sleep(now, cluster_ms);
        if self.pongs == 0 {
            self.offset.observe(self.local_ms(now), cluster_ms, 0);
        }
    }

    pub fn handle_pong(&mut self, now: Instant, pong: Pong) {
        if self.awaited.take_if(|ping| ping.sent_ms == pong.ping_sent_ms).is_none() {
            return;
        }
        self.notice_sleep(now, pong.sent_ms);
        if self.pongs == 0 {
            self.offset = ClockOffset::default();
        }
        let now_ms = self.local_ms(now);
        let held_ms = pong.sent_ms.saturating_sub(pong.received_ms);
        let round_trip_ms = now_ms.saturating_sub(pong.ping_sent_ms).saturating_sub(held_ms);
        self.offset.observe(now_ms, pong.sent_ms, round_trip_ms);
        self.pongs = self.pongs.saturating_add(1);
        if self.pongs < FIRST_PINGS {
            self.next_ping_at = now;
        } else {
            self.offset.settle();
        }
    }

    /// Delay can only make a time that is heard seem behind, never ahead.
    fn notice_sleep(&mut self, now: Instant, heard_ms: u64) {
        if self.pongs > 0 && heard_ms.saturating_sub(self.cluster_ms(now)) > SLEPT_MS {
            *self = Self { next_ping_at: now, ..Self::new(self.origin) };
        }
    }

    fn local_ms(&self, at: Instant) -> u64 {
        at.saturating_duration_since(self.origin).as_millis() as u64
    }
}
