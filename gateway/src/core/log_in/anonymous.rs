//! How long clients may stay connected without logging in, and how many of them.

use std::collections::BTreeSet;

use tessera_proto::client::{Disconnect, DisconnectReason};

use crate::core::{context::Context, io::ConnectionId, writing::disconnect};

/// The time that a client has spent anonymous. It pauses while the client waits for the server.
#[derive(Clone, Copy)]
pub enum LogInClock {
    /// `since_ms` is when the clock would have started, if it had never paused.
    Running {
        since_ms: u64,
    },
    Paused {
        elapsed_ms: u64,
    },
}

impl Default for LogInClock {
    fn default() -> Self {
        Self::Paused { elapsed_ms: 0 }
    }
}

/// The clients whose clock runs. The one that has used the most time is first.
#[derive(Default)]
pub struct AnonymousClients(BTreeSet<(u64, ConnectionId)>);

impl AnonymousClients {
    /// Starts or pauses a client's clock.
    pub fn set(&mut self, id: ConnectionId, clock: &mut LogInClock, runs: bool, now_ms: u64) {
        match *clock {
            LogInClock::Paused { elapsed_ms } if runs => {
                let since_ms = now_ms - elapsed_ms;
                self.0.insert((since_ms, id));
                *clock = LogInClock::Running { since_ms };
            }
            LogInClock::Running { since_ms } if !runs => {
                let was_listed = self.0.remove(&(since_ms, id));
                assert!(was_listed, "every running clock is in the set");
                *clock = LogInClock::Paused { elapsed_ms: now_ms - since_ms };
            }
            _ => {}
        }
    }

    /// Returns the oldest client, if its time is up or there are too many. A real player is
    /// anonymous for about a round trip, so refusing the newest would let idle connections lock
    /// players out.
    pub fn next_to_drop(&self, cx: &mut Context) -> Option<(ConnectionId, Disconnect)> {
        let &(since_ms, id) = self.0.first()?;
        let timeout_ms = cx.config().log_in_timeout_ms;
        if timeout_ms > 0 && cx.now_ms() - since_ms >= timeout_ms {
            cx.refusals.log_in_time += 1;
            let detail = format!("the client did not log in within {timeout_ms} ms");
            Some((id, disconnect(DisconnectReason::LogInTimeout, detail)))
        } else if self.0.len() > cx.config().anonymous_max {
            cx.refusals.anonymous += 1;
            let detail = "too many connections have yet to log in, and this was the oldest";
            Some((id, disconnect(DisconnectReason::TooManyConnections, detail)))
        } else {
            None
        }
    }
}
