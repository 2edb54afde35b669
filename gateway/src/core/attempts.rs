//! Limits guessing. An attempt is counted as it starts, so that many at once gain nothing, and is
//! forgiven if it succeeds.

use std::net::{IpAddr, Ipv6Addr};

use super::{Config, rate::Limiter};

/// One subscriber has a whole /64.
const IPV6_SUBSCRIBER_MASK: u128 = !0 << 64;

pub struct Attempts {
    by_address: Limiter<IpAddr>,
    /// By folded name, whether or not an account has it.
    by_account: Limiter<String>,
    exempt_loopback: bool,
}

impl Attempts {
    pub fn new(config: &Config) -> Self {
        Self {
            by_address: Limiter::new(config.attempts_per_address),
            by_account: Limiter::new(config.attempts_per_account),
            exempt_loopback: config.exempt_loopback,
        }
    }

    /// Whether it may go ahead.
    pub fn count(&mut self, address: IpAddr, account: Option<&String>, now_ms: u64) -> bool {
        self.subscriber(address).is_none_or(|key| self.by_address.take(&key, now_ms))
            && account.is_none_or(|name| self.by_account.take(name, now_ms))
    }

    pub fn forgive(&mut self, address: IpAddr, account: Option<&String>, now_ms: u64) {
        if let Some(key) = self.subscriber(address) {
            self.by_address.give_back(&key, now_ms);
        }
        if let Some(name) = account {
            self.by_account.give_back(name, now_ms);
        }
    }

    /// `None` if the address is exempt.
    fn subscriber(&self, address: IpAddr) -> Option<IpAddr> {
        match address.to_canonical() {
            address if self.exempt_loopback && address.is_loopback() => None,
            IpAddr::V6(v6) => Some(Ipv6Addr::from_bits(v6.to_bits() & IPV6_SUBSCRIBER_MASK).into()),
            v4 => Some(v4),
        }
    }
}
