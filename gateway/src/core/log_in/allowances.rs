//! How often an address or an account may do each thing. A new connection refills none of these.
//!
//! Each `take_` method returns whether the thing may go ahead.

use std::net::IpAddr;

use tessera_proto::cluster::FindAccount;
use tessera_world::Rate;

use crate::core::{
    config::Config,
    limits::{Limiter, subscriber},
};

/// For one account's entries and resumes, and separately for its log-ins. Each costs jobs, and all
/// players nearby see an entry. It is far more than a client on a bad connection needs.
const ENTRIES: Rate = Rate { burst: 64, interval_ms: 500 };
/// One account's requests to list, create or delete characters. Each is a job.
const CHARACTER_REQUESTS: Rate = Rate { burst: 256, interval_ms: 100 };
/// A deleted character's row stays, so an account must not create characters without end.
const CREATIONS: Rate = Rate { burst: 100, interval_ms: 60_000 };

pub struct Allowances {
    exempt_loopback: bool,
    attempts_by_address: Limiter<IpAddr>,
    /// By folded name, whether or not an account has that name.
    attempts_by_name: Limiter<String>,
    /// By method and subject, since it takes a job to learn the account's id.
    log_ins: Limiter<(String, String)>,
    entries: Limiter<u64>,
    character_requests: Limiter<u64>,
    creations: Limiter<u64>,
}

impl Allowances {
    pub fn new(config: &Config) -> Self {
        Self {
            exempt_loopback: config.exempt_loopback,
            attempts_by_address: Limiter::new(config.attempts_per_address),
            attempts_by_name: Limiter::new(config.attempts_per_account),
            log_ins: Limiter::new(ENTRIES),
            entries: Limiter::new(ENTRIES),
            character_requests: Limiter::new(CHARACTER_REQUESTS),
            creations: Limiter::new(CREATIONS),
        }
    }

    /// Limits the guessing of credentials. An attempt counts as soon as it starts, so making many
    /// at once gains nothing. If it succeeds, call [`Self::give_back_attempt`].
    pub fn take_attempt(&mut self, address: IpAddr, name: Option<&String>, now_ms: u64) -> bool {
        subscriber(address, self.exempt_loopback)
            .is_none_or(|key| self.attempts_by_address.take(&key, now_ms))
            && name.is_none_or(|name| self.attempts_by_name.take(name, now_ms))
    }

    pub fn give_back_attempt(&mut self, address: IpAddr, name: Option<&String>, now_ms: u64) {
        if let Some(key) = subscriber(address, self.exempt_loopback) {
            self.attempts_by_address.give_back(&key, now_ms);
        }
        if let Some(name) = name {
            self.attempts_by_name.give_back(name, now_ms);
        }
    }

    pub fn take_log_in(&mut self, job: &FindAccount, now_ms: u64) -> bool {
        self.log_ins.take(&(job.method.clone(), job.subject.clone()), now_ms)
    }

    pub fn take_entry(&mut self, account: u64, now_ms: u64) -> bool {
        self.entries.take(&account, now_ms)
    }

    pub fn take_character_request(&mut self, account: u64, now_ms: u64) -> bool {
        self.character_requests.take(&account, now_ms)
    }

    pub fn take_creation(&mut self, account: u64, now_ms: u64) -> bool {
        self.creations.take(&account, now_ms)
    }
}
