//! Cluster time: the database's clock, as this process best knows it.

use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use tessera_world::ClockOffset;

#[derive(Clone)]
pub struct Clock {
    origin: Instant,
    offset: Arc<Mutex<ClockOffset>>,
}

impl Clock {
    pub(crate) fn new() -> Self {
        Self { origin: Instant::now(), offset: Arc::default() }
    }

    pub fn now_ms(&self) -> u64 {
        self.offset().cluster_ms(self.local_ms())
    }

    /// When the clock will show `cluster_ms`, unless it slews meanwhile.
    pub fn instant_of(&self, cluster_ms: u64) -> Instant {
        let local_ms = self.local_ms();
        let ahead_ms = cluster_ms.saturating_sub(self.offset().cluster_ms(local_ms));
        self.origin + Duration::from_millis(local_ms + ahead_ms)
    }

    /// Takes in an answer that has just arrived.
    pub(crate) fn observe(&self, cluster_ms: u64, round_trip: Duration) {
        self.offset().observe(self.local_ms(), cluster_ms, round_trip.as_millis() as u64);
    }

    /// From now on it never steps.
    pub(crate) fn settle(&self) {
        self.offset().settle();
    }

    fn local_ms(&self) -> u64 {
        self.origin.elapsed().as_millis() as u64
    }

    fn offset(&self) -> MutexGuard<'_, ClockOffset> {
        self.offset.lock().expect("a panic ends the process")
    }
}
