//! The gateways that a client may use: which to try next, when, and when to give one up.

use std::time::{Duration, Instant};

use tokio::time;

use crate::{Error, Tls, socket::Socket};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// The pause doubles with each round of the whole list, so a dead gateway hardly delays the next.
const PAUSE_FIRST: Duration = Duration::from_millis(50);
const PAUSE_MAX: Duration = Duration::from_secs(1);
/// Silence is counted in checks, so that no message has to move a timer.
const CHECK_INTERVAL: Duration = Duration::from_secs(2);
const SILENT_CHECKS_BEFORE_PROBE: u8 = 2;

pub struct Gateways {
    addresses: Vec<String>,
    /// The index of the one in use, or last tried.
    current: usize,
    attempts: usize,
}

impl Gateways {
    /// `None` if the list is empty.
    pub fn new(addresses: Vec<String>, current: &str) -> Option<Self> {
        let last = addresses.len().checked_sub(1)?;
        let current = addresses.iter().position(|address| address == current).unwrap_or(last);
        Some(Self { addresses, current, attempts: 0 })
    }

    /// The next in turn, and how long to wait first. Jitter spreads those who were lost together.
    pub fn next_attempt(&mut self) -> (String, Duration) {
        let rounds = (self.attempts / self.addresses.len()).min(16) as u32;
        self.attempts += 1;
        self.current = (self.current + 1) % self.addresses.len();
        let pause = PAUSE_MAX.min(PAUSE_FIRST * 2u32.pow(rounds));
        (self.addresses[self.current].clone(), pause.mul_f64(1.0 - fastrand::f64() / 2.0))
    }

    pub fn reset_pause(&mut self) {
        self.attempts = 0;
    }
}

pub async fn redial(address: String, tls: Option<Tls>, pause: Duration) -> Result<Socket, Error> {
    time::sleep(pause).await;
    Socket::dial(&address, tls.as_ref(), CONNECT_TIMEOUT).await
}

/// Notices a gateway that is frozen or cut off, within 8 s: sooner than a result is overdue.
pub struct Watchdog {
    pub check_at: Instant,
    bytes_received: u64,
    silent_checks: u8,
}

#[derive(Debug, PartialEq, Eq)]
pub enum WatchdogAction {
    Wait,
    Probe,
    GiveUp,
}

impl Watchdog {
    /// For a connection that works.
    pub fn new(now: Instant, bytes_received: u64) -> Self {
        Self { check_at: now + CHECK_INTERVAL, bytes_received, silent_checks: 0 }
    }

    /// For a new connection, whose greeting is as good as a probe.
    pub fn awaiting_welcome(now: Instant, bytes_received: u64) -> Self {
        Self { silent_checks: SILENT_CHECKS_BEFORE_PROBE, ..Self::new(now, bytes_received) }
    }

    pub fn check(&mut self, now: Instant, bytes_received: u64) -> WatchdogAction {
        let is_silent = bytes_received == self.bytes_received;
        let silent_checks = if is_silent { self.silent_checks.saturating_add(1) } else { 0 };
        *self = Self { silent_checks, ..Self::new(now, bytes_received) };
        match silent_checks {
            ..SILENT_CHECKS_BEFORE_PROBE => WatchdogAction::Wait,
            SILENT_CHECKS_BEFORE_PROBE => WatchdogAction::Probe,
            _ => WatchdogAction::GiveUp,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{WatchdogAction::*, *};

    #[test]
    fn the_pause_doubles_with_each_round() {
        let mut gateways = Gateways::new(vec!["a".into(), "b".into()], "a").unwrap();
        for most_ms in [50, 100, 200, 400, 800, 1000, 1000] {
            for expected in ["b", "a"] {
                let (address, pause) = gateways.next_attempt();
                assert_eq!(address, expected);
                assert!((most_ms / 2..=most_ms).contains(&pause.as_millis()));
            }
        }
    }

    #[test]
    fn a_gateway_is_given_up_only_if_it_ignores_a_probe() {
        let now = Instant::now();
        let mut watchdog = Watchdog::new(now, 0);
        let actions = [0, 0, 9, 9, 9, 9].map(|bytes| watchdog.check(now, bytes));
        assert_eq!(actions, [Wait, Probe, Wait, Wait, Probe, GiveUp]);
    }
}
