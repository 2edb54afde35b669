//! How fast a client may speak, and how long and in what numbers clients may stay anonymous.

use std::{
    collections::BTreeSet,
    net::{IpAddr, Ipv6Addr},
};

use tessera_proto::client::{DisconnectReason, Refusal};

use super::{
    ConnectionId, GatewayCore,
    rate::{Bucket, Limiter, Rate},
};

/// Of every kind, refused ones too. Past it the client is dropped, since even refusing is work. The
/// burst is twice what our clients hold back while they resume.
const MESSAGES: Rate = Rate { burst: 2048, interval_ms: 1 };
/// Entries and resumes of one account, and likewise its log-ins. Each costs jobs, and an entry is shown
/// to all who are near. Far more than a bad connection needs.
const ENTRIES: Rate = Rate { burst: 64, interval_ms: 500 };
/// One account's requests to list, create or delete characters. Each is a job.
const CHARACTER_REQUESTS: Rate = Rate { burst: 256, interval_ms: 100 };
/// A deleted character's row stays, so an account must not make them without end.
const CREATIONS: Rate = Rate { burst: 100, interval_ms: 60_000 };
/// One subscriber has a whole /64.
const IPV6_SUBSCRIBER_MASK: u128 = !0 << 64;

/// What the limits per address count by. `None` if the address is exempt.
pub fn subscriber(address: IpAddr, exempt_loopback: bool) -> Option<IpAddr> {
    match address.to_canonical() {
        address if exempt_loopback && address.is_loopback() => None,
        IpAddr::V6(v6) => Some(Ipv6Addr::from_bits(v6.to_bits() & IPV6_SUBSCRIBER_MASK).into()),
        v4 => Some(v4),
    }
}

/// What one connection has left.
#[derive(Default)]
pub struct Allowance {
    pub commands: Bucket,
    pub asset_chunks: Bucket,
    messages: Bucket,
}

impl Allowance {
    pub fn take_message(&mut self, now_ms: u64) -> bool {
        self.messages.take(MESSAGES, now_ms)
    }
}

/// What accounts have left. A new connection does not refill these.
pub struct AccountAllowances {
    /// By method and subject, since it takes a job to find the account.
    pub log_ins: Limiter<(String, String)>,
    pub entries: Limiter<u64>,
    pub character_requests: Limiter<u64>,
    pub creations: Limiter<u64>,
}

impl Default for AccountAllowances {
    fn default() -> Self {
        Self {
            log_ins: Limiter::new(ENTRIES),
            entries: Limiter::new(ENTRIES),
            character_requests: Limiter::new(CHARACTER_REQUESTS),
            creations: Limiter::new(CREATIONS),
        }
    }
}

/// How often each limit has turned a client down so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Refusals {
    pub bad_frame: u64,
    pub commands: u64,
    pub messages: u64,
    pub log_in_time: u64,
    pub anonymous: u64,
}

/// A connection's time before log-in. It runs only while the next move is the client's.
#[derive(Clone, Copy)]
pub enum LogInClock {
    /// As if it had run without a pause.
    Running {
        since_ms: u64,
    },
    Paused {
        elapsed_ms: u64,
    },
}

/// The connections whose clock runs, the one with the most time on it first.
#[derive(Default)]
pub struct Strangers(BTreeSet<(u64, ConnectionId)>);

impl Strangers {
    pub fn set(&mut self, id: ConnectionId, clock: &mut LogInClock, runs: bool, now_ms: u64) {
        match *clock {
            LogInClock::Paused { elapsed_ms } if runs => {
                let since_ms = now_ms - elapsed_ms;
                self.0.insert((since_ms, id));
                *clock = LogInClock::Running { since_ms };
            }
            LogInClock::Running { since_ms } if !runs => {
                self.0.remove(&(since_ms, id));
                *clock = LogInClock::Paused { elapsed_ms: now_ms - since_ms };
            }
            _ => {}
        }
    }
}

impl GatewayCore {
    /// When there are too many, the oldest goes. A player is anonymous for about a round trip, so
    /// refusing the newest would let idle connections lock every player out.
    pub(super) fn drop_strangers(&mut self) {
        let timeout_ms = self.config.log_in_timeout_ms;
        while let Some(&(since_ms, id)) = self.strangers.0.first() {
            if timeout_ms > 0 && self.now_ms - since_ms >= timeout_ms {
                self.tally.refusals.log_in_time += 1;
                let detail = format!("the client did not log in within {timeout_ms} ms");
                self.end(id, DisconnectReason::LogInTimeout, &detail);
            } else if self.strangers.0.len() > self.config.anonymous_max {
                self.tally.refusals.anonymous += 1;
                let detail = "too many connections have yet to log in, and this was the oldest";
                self.end(id, DisconnectReason::TooManyConnections, detail);
            } else {
                break;
            }
        }
    }

    /// Whether the connection may send another command now.
    pub(super) fn take_command(&mut self, id: ConnectionId) -> bool {
        let (rate, connection) = (self.config.commands, self.connections.get_mut(&id));
        let may = connection.is_some_and(|it| it.allowance.commands.take(rate, self.now_ms));
        self.tally.refusals.commands += u64::from(!may);
        may
    }

    /// A request that asks the database counts as a command. Refuses it if that is one too many.
    pub(super) fn take_request(&mut self, id: ConnectionId) -> bool {
        let may = self.take_command(id);
        if !may {
            self.refuse(id, Refusal::TooManyAttempts, "too many requests a second");
        }
        may
    }

    /// Whether the account may enter or resume now. Refuses the request if not.
    pub(super) fn take_entry(&mut self, id: ConnectionId, account: u64) -> bool {
        let may = self.accounts.entries.take(&account, self.now_ms);
        if !may {
            self.refuse_for_rate(id, "the account has entered too often");
        }
        may
    }

    pub(super) fn refuse_for_rate(&mut self, id: ConnectionId, detail: &str) {
        self.tally.refusals.commands += 1;
        self.refuse(id, Refusal::TooManyAttempts, detail);
    }

    pub(super) fn count_overhead(&mut self, id: ConnectionId, frames: u32) {
        if let Some(connection) = self.connections.get_mut(&id).filter(|it| !it.is_closing())
            && !(0..frames).all(|_| connection.allowance.take_message(self.now_ms))
        {
            self.end_flood(id);
        }
    }

    pub(super) fn end_flood(&mut self, id: ConnectionId) {
        self.tally.refusals.messages += 1;
        let detail = format!("over {} messages a second", 1000 / MESSAGES.interval_ms);
        self.end(id, DisconnectReason::Flooding, &detail);
    }
}
