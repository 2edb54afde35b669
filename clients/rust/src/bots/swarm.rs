//! What the bots of one run share.

use std::{
    fmt::Display,
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use tokio::sync::{Semaphore, SetOnce};

use super::{
    Options, Report, Scenario,
    meter::{Tally, Window},
    scenario::SharedWorld,
};
use crate::{Content, Outcome, Tls, connection::now};

/// Enough to fill the server's batches, and within an ordinary listen backlog.
const ENTERING_AT_ONCE_MAX: usize = 256;
/// The most violations, and the most lost bots, that are reported one by one. The rest are only
/// counted.
const TROUBLES_TOLD_MAX: u64 = 5;

pub struct Swarm {
    pub scenario: Scenario,
    /// The one that was fetched last.
    world: Mutex<Arc<SharedWorld>>,
    /// After a reload, the bot that holds the permit fetches for all.
    pub download: Semaphore,
    pub gateways: Vec<String>,
    pub tls: Option<Tls>,
    /// A bot holds a permit while it connects and enters.
    pub entrance: Semaphore,
    /// Set when the last bot enters. It is empty if one could not.
    pub window: SetOnce<Window>,
    /// Told of each result that is measured.
    pub on_outcome: Box<dyn Fn(&Outcome) + Send + Sync>,
    is_stopped: AtomicBool,
    count: u32,
    duration: Duration,
    tally: Mutex<Tally>,
    /// Those not yet told.
    troubles: Mutex<Vec<String>>,
}

impl Swarm {
    pub fn new(options: &Options, world: SharedWorld) -> Self {
        Self {
            scenario: options.scenario,
            world: Mutex::new(world.into()),
            download: Semaphore::new(1),
            gateways: options.gateways.clone(),
            tls: options.tls.clone(),
            entrance: Semaphore::new(ENTERING_AT_ONCE_MAX),
            window: SetOnce::new(),
            on_outcome: Box::new(|_| {}),
            is_stopped: AtomicBool::new(false),
            count: options.count,
            duration: options.duration,
            tally: Mutex::default(),
            troubles: Mutex::default(),
        }
    }

    pub fn world(&self) -> Arc<SharedWorld> {
        lock(&self.world).clone()
    }

    pub fn share_content(&self, content: &Content) {
        let world = SharedWorld::new(content.clone(), self.scenario, Some(&self.world()));
        *lock(&self.world) = world.into();
    }

    pub fn tally(&self) -> MutexGuard<'_, Tally> {
        lock(&self.tally)
    }

    pub fn is_measuring(&self, at: Instant) -> bool {
        self.window.get().is_some_and(|window| window.contains(at))
    }

    pub fn entered(&self) -> u32 {
        self.tally().counts.entered
    }

    pub fn all_entered(&self) -> bool {
        self.entered() == self.count
    }

    pub fn record_entry(&self) {
        self.tally().counts.entered += 1;
        if self.all_entered() {
            self.open_window(self.duration);
        }
    }

    /// Turns away the bots that wait to enter, and has the others log out.
    pub fn call_off(&self) {
        self.entrance.close();
        self.open_window(Duration::ZERO);
    }

    /// Has the bots log out before the window closes.
    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::Relaxed)
    }

    pub fn record_violation(&self, bot: &str, violation: impl Display) {
        let mut tally = self.tally();
        tally.counts.violations += 1;
        if tally.counts.violations <= TROUBLES_TOLD_MAX {
            lock(&self.troubles).push(format!("bot {bot} saw a violation: {violation}"));
        }
    }

    pub fn record_disconnect(&self, cause: impl Display) {
        let counts = &mut self.tally().counts;
        counts.disconnects += 1;
        *counts.disconnect_causes.entry(cause.to_string()).or_default() += 1;
    }

    pub fn record_loss(&self, bot: &str, cause: impl Display) {
        let mut tally = self.tally();
        tally.counts.lost += 1;
        if tally.counts.lost <= TROUBLES_TOLD_MAX {
            lock(&self.troubles).push(format!("bot {bot} was lost: {cause}"));
        }
    }

    pub fn take_troubles(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.troubles))
    }

    pub fn report(&self) -> Report {
        let refused_percent_max = self.scenario.refused_percent_max();
        Report { count: self.count, refused_percent_max, ..self.tally().report() }
    }

    /// Only the first call has any effect.
    fn open_window(&self, length: Duration) {
        let start = now();
        let _ = self.window.set(Window { start, end: start + length });
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("a bot does not panic")
}
