//! Whether this process should be restarted, and whether it should be sent work.

use std::{
    collections::BTreeMap,
    fmt::Display,
    io, process,
    sync::{Mutex, MutexGuard},
    thread,
    time::{Duration, Instant},
};

/// A loop that is silent for this long is stuck. By then, other processes have declared such a zone
/// node dead.
const STUCK_AFTER: Duration = Duration::from_secs(5);

/// A process exits after being stuck for this long, since Compose, systemd and the supervisor
/// restart only a process that has exited. Kubernetes restarts it sooner.
const STUCK_SECONDS_MAX: u32 = 30;

/// A [`Need`] must fail for this long before the process is not ready. So replacing a password does
/// not take it out of service.
const LACKING_AFTER: Duration = Duration::from_secs(3);

static HEALTH: Mutex<Health> = Mutex::new(Health::new());

/// An error says which loop is stuck.
pub fn liveness() -> Result<(), String> {
    health().liveness(Instant::now())
}

/// An error says what stands in the way.
pub fn readiness() -> Result<(), String> {
    health().readiness(Instant::now())
}

/// The names of the loops that must keep going.
pub(crate) fn watched_loops() -> Vec<&'static str> {
    let mut names = Vec::from_iter(health().loops.iter().map(|&(name, _)| name));
    names.sort_unstable();
    names
}

/// It counts its own checks, so time in which the whole process was paused does not count.
pub(crate) fn exit_when_stuck() -> io::Result<()> {
    let watch = || {
        let mut stuck_seconds = 0;
        loop {
            thread::sleep(Duration::from_secs(1));
            match liveness() {
                Ok(()) => stuck_seconds = 0,
                Err(_) if stuck_seconds < STUCK_SECONDS_MAX => stuck_seconds += 1,
                Err(cause) => {
                    tracing::error!(cause, "exiting, to be restarted");
                    process::exit(1);
                }
            }
        }
    };
    thread::Builder::new().name("watchdog".into()).spawn(watch).map(drop)
}

/// Reports that the named loop is running. After the first call, a loop that stops calling counts
/// as stuck.
pub fn show_life(name: &'static str) {
    health().show_life(name, Instant::now());
}

/// Stops watching a loop that has ended normally.
pub fn excuse(name: &str) {
    health().loops.retain(|(other, _)| *other != name);
}

/// From now on, only a drain or a failing [`Need`] makes the process not ready. Any other problem
/// usually hits all its siblings too, and a load balancer would then have none left.
pub(crate) fn become_ready() {
    health().has_been_ready = true;
}

pub fn start_draining() {
    health().is_draining = true;
}

/// For a supervisor, which is ready only while its cluster has one of every service.
pub fn report_missing(service: Option<&'static str>) {
    health().missing = service;
}

/// Whether a [`Need`] keeps failing.
pub(crate) fn is_lacking() -> bool {
    !health().lacks.is_empty()
}

/// Something that the process keeps trying to use. While every try fails, it is not ready.
pub struct Need {
    /// What failing is called, such as "cannot use the database".
    name: &'static str,
    failing_since: Mutex<Option<Instant>>,
}

impl Need {
    pub fn new(name: &'static str) -> Self {
        Self { name, failing_since: Mutex::default() }
    }

    pub fn handle_success(&self) {
        if self.failing_since().take().is_some() && health().lacks.remove(self.name).is_some() {
            tracing::info!(cause = self.name, "a cause of not being ready has passed");
        }
    }

    pub fn handle_failure(&self, cause: impl Display, now: Instant) {
        let since = *self.failing_since().get_or_insert(now);
        if now >= since + LACKING_AFTER
            && health().lacks.insert(self.name, cause.to_string()).is_none()
        {
            tracing::warn!(cause = cause.to_string(), "not ready: {}", self.name);
        }
    }

    /// Whether the last try failed.
    pub fn is_failing(&self) -> bool {
        self.failing_since().is_some()
    }

    fn failing_since(&self) -> MutexGuard<'_, Option<Instant>> {
        self.failing_since.lock().expect("a panic ends the process")
    }
}

impl Drop for Need {
    fn drop(&mut self) {
        if self.is_failing() {
            health().lacks.remove(self.name);
        }
    }
}

fn health() -> MutexGuard<'static, Health> {
    HEALTH.lock().expect("a panic ends the process")
}

struct Health {
    has_been_ready: bool,
    is_draining: bool,
    missing: Option<&'static str>,
    /// The needs that keep failing, with the last cause of each.
    lacks: BTreeMap<&'static str, String>,
    /// When each watched loop last reported.
    loops: Vec<(&'static str, Instant)>,
}

impl Health {
    const fn new() -> Self {
        Self {
            has_been_ready: false,
            is_draining: false,
            missing: None,
            lacks: BTreeMap::new(),
            loops: Vec::new(),
        }
    }

    fn show_life(&mut self, name: &'static str, now: Instant) {
        self.loops.retain(|(other, _)| *other != name);
        self.loops.push((name, now));
    }

    fn liveness(&self, now: Instant) -> Result<(), String> {
        match self.loops.iter().find(|(_, seen)| *seen + STUCK_AFTER < now) {
            Some((name, seen)) => {
                Err(format!("the {name} has been stuck for {} s", (now - *seen).as_secs()))
            }
            None => Ok(()),
        }
    }

    fn readiness(&self, now: Instant) -> Result<(), String> {
        match (self, self.lacks.first_key_value()) {
            (Self { is_draining: true, .. }, _) => Err("draining".into()),
            (_, Some((name, cause))) => Err(format!("{name}: {cause}")),
            (Self { has_been_ready: false, .. }, _) => Err("starting".into()),
            (Self { missing: Some(service), .. }, _) => Err(format!("no {service} is ready")),
            _ => self.liveness(now),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_need_is_lacking_only_once_it_has_failed_for_a_while_with_no_success() {
        let (start, need) = (Instant::now(), Need::new("no tea"));
        let fail_at = |second| {
            need.handle_failure("the pot is empty", start + Duration::from_secs(second));
            readiness() == Err("no tea: the pot is empty".into())
        };
        assert_eq!([0, 2].map(fail_at), [false; 2]);
        need.handle_success();
        assert_eq!([4, 7].map(fail_at), [false, true]);
        need.handle_success();
        assert!(!is_lacking());
    }

    #[test]
    fn one_stuck_loop_fails_both_probes_until_it_moves() {
        let (start, mut health) = (Instant::now(), Health::new());
        let later = start + Duration::from_secs(6);
        health.has_been_ready = true;
        health.show_life("game thread", start);
        health.show_life("network thread", later);
        assert_eq!(health.liveness(start + STUCK_AFTER), Ok(()));
        let stuck = Err("the game thread has been stuck for 6 s".into());
        assert_eq!([health.liveness(later), health.readiness(later)], [stuck.clone(), stuck]);
        health.show_life("game thread", later);
        assert_eq!(health.readiness(later), Ok(()));
    }
}
