//! How often a process polls the registry and the roster: seldom, unless it lacks something.

use std::time::Duration;

use tokio::{
    sync::watch,
    time::{Instant, sleep, timeout},
};

const WHEN_READY: Duration = Duration::from_secs(1);
const QUICKEST: Duration = Duration::from_millis(10);
const SLOWEST_WHEN_LACKING: Duration = Duration::from_millis(250);
/// A poll waits this fraction of the time spent lacking, so a long outage costs little.
const PATIENCE_DIVISOR: u32 = 16;

#[derive(Clone)]
pub struct Pace {
    lacking_since: watch::Sender<Option<Instant>>,
}

/// One poller's view of the pace.
pub struct Pauses(watch::Receiver<Option<Instant>>);

impl Pace {
    pub fn lacking() -> Self {
        Self { lacking_since: watch::Sender::new(Some(Instant::now())) }
    }

    pub fn is_ready(&self) -> bool {
        self.lacking_since.borrow().is_none()
    }

    pub fn set_ready(&self, ready: bool) {
        if ready != self.is_ready() {
            self.lacking_since.send_replace((!ready).then(Instant::now));
        }
    }

    /// Cuts the current pause short.
    pub fn hurry(&self) {
        self.lacking_since.send_modify(|_| ());
    }

    pub fn pauses(&self) -> Pauses {
        Pauses(self.lacking_since.subscribe())
    }
}

impl Pauses {
    pub async fn next(&mut self) {
        let start = Instant::now();
        let pause = self.0.borrow().map_or(WHEN_READY, |since| {
            (since.elapsed() / PATIENCE_DIVISOR).clamp(QUICKEST, SLOWEST_WHEN_LACKING)
        });
        if timeout(pause, self.0.changed()).await.is_ok() {
            sleep(QUICKEST.saturating_sub(start.elapsed())).await;
        }
    }
}
