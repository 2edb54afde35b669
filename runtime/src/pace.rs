//! How often a process does its chores, such as polling the registry and the roster: once a second,
//! unless it lacks something.

use std::{sync::LazyLock, time::Duration};

use tokio::{
    sync::watch,
    time::{Instant, sleep, sleep_until, timeout_at},
};

const QUICKEST: Duration = Duration::from_millis(10);
const SLOWEST_WHEN_LACKING: Duration = Duration::from_millis(250);
/// While the process is not ready, a poll waits this fraction of the time since it became so. A
/// long outage then costs few polls.
const PATIENCE_DIVISOR: u32 = 16;

/// Waits for the process's next second. Chores share it, since a wake-up costs more than they do.
pub async fn next_round() {
    sleep_until(round_after(Instant::now())).await;
}

fn round_after(now: Instant) -> Instant {
    static FIRST: LazyLock<Instant> = LazyLock::new(Instant::now);
    let into_round = Duration::from_nanos((now - *FIRST).subsec_nanos().into());
    now + Duration::from_secs(1) - into_round
}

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
        let end = self.0.borrow().map_or(round_after(start), |since| {
            start + (since.elapsed() / PATIENCE_DIVISOR).clamp(QUICKEST, SLOWEST_WHEN_LACKING)
        });
        if timeout_at(end, self.0.changed()).await.is_ok() {
            sleep(QUICKEST.saturating_sub(start.elapsed())).await;
        }
    }
}
