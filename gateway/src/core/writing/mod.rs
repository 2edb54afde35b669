//! Writes to each client at most once per tick, and not at all when there is nothing to send.
//!
//! A *period* runs from one gateway tick to the next. The zone nodes' output comes early in it, and
//! is written soon. The gateway's own messages to a player go with that output, or else wait for
//! the end of the period, so that they never use up the one write before the game's output comes.
//!
//! Writing to thousands of clients takes much of a tick. So those that wait for an answer go first,
//! and the rest go a *share* at a time. If the next output comes before a client's turn, one write
//! carries both. So a gateway that cannot keep up writes less often, and builds no backlog.

mod ignoring;
mod send_buffer;

use std::{collections::VecDeque, mem};

use rustc_hash::FxHashMap;
use tessera_proto::client::{Disconnect, DisconnectReason, Pong, server_message::Body as Message};
use tessera_runtime::metrics::QueueStats;

use self::{ignoring::IgnoreList, send_buffer::SendBuffer};
use crate::core::io::{ConnectionId, Sockets};

/// Over half a minute of a client's default budget. A client that is this far behind has stopped
/// reading, and is dropped.
const BACKLOG_BYTES_MAX: usize = 1 << 20;
/// Before log-in there is little to send, and anyone may open thousands of connections.
const ANONYMOUS_BACKLOG_BYTES_MAX: usize = 16 * 1024;
/// About 3 ms of work. Then the driver reads commands again.
const WRITES_PER_SHARE: usize = 256;

/// The result of doing something for one client. `Err` tells the caller to end the connection, with
/// that last message. Any send may fail, since the client may have stopped reading.
pub type Handled = Result<(), Disconnect>;

/// The last message of a connection. The reason decides whether the client should connect again.
pub fn disconnect(reason: DisconnectReason, detail: impl Into<String>) -> Disconnect {
    let retry = matches!(
        reason,
        DisconnectReason::Shutdown
            | DisconnectReason::Silent
            | DisconnectReason::TooSlow
            | DisconnectReason::TooManyConnections
            | DisconnectReason::LogInTimeout
    );
    Disconnect { reason: reason.into(), detail: detail.into(), retry }
}

/// How far a connection has come. It decides the limit of the backlog, and how soon to write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    #[default]
    Anonymous,
    LoggedIn,
    Playing,
    /// The connection has ended. Its socket closes after the next write.
    Closing,
}

#[derive(Default)]
pub struct Writer {
    /// One for each open socket.
    outboxes: FxHashMap<ConnectionId, Outbox>,
    schedule: Schedule,
    dropped_slow: u64,
}

#[derive(Default)]
struct Outbox {
    stage: Stage,
    buffer: SendBuffer,
    ignored: IgnoreList,
    /// It is stamped as it is written, so that the client does not take its wait for latency.
    pong: Option<Pong>,
    /// The last period in which the client was written to.
    written_in: Option<u64>,
    /// While it is in `Schedule::in_turn`: the period of its latest output.
    turn_of: Option<u64>,
    /// Whether it is in `Schedule::by_end_of_period`.
    is_listed: bool,
}

/// When a connection is to be written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum When {
    /// As soon as the current event has been handled.
    AtOnce,
    InTurn,
    ByEndOfPeriod,
}

/// The connections that wait to be written.
#[derive(Default)]
struct Schedule {
    period: u64,
    at_once: Vec<ConnectionId>,
    in_turn: VecDeque<ConnectionId>,
    by_end_of_period: Vec<ConnectionId>,
    /// Those that still had bytes to send when the last period ended.
    overdue: Vec<ConnectionId>,
}

impl Writer {
    pub fn open(&mut self, id: ConnectionId) {
        let former = self.outboxes.insert(id, Outbox::default());
        assert!(former.is_none(), "the driver never uses a connection's id twice");
    }

    pub fn advance(&mut self, id: ConnectionId, stage: Stage) {
        self.outboxes.get_mut(&id).expect("a connection has an outbox").advance(stage);
    }

    /// From now on, the client gets no chat from these speakers. It replaces the previous list.
    pub fn ignore(&mut self, id: ConnectionId, names: Vec<String>) {
        let outbox = self.outboxes.get_mut(&id).expect("a connection has an outbox");
        outbox.ignored = IgnoreList::new(names);
    }

    /// Closes the socket after one more write, which ends with `disconnect`.
    pub fn close_with(&mut self, id: ConnectionId, disconnect: Disconnect) {
        let outbox = self.outboxes.get_mut(&id).expect("a connection has an outbox");
        outbox.advance(Stage::Closing);
        outbox.buffer.push_message(Message::Disconnect(disconnect));
        self.schedule.add(id, outbox, When::AtOnce);
    }

    /// Closes the socket at once, and drops what has not been written.
    pub fn close(&mut self, id: ConnectionId, sockets: &mut impl Sockets) {
        if self.outboxes.remove(&id).is_some() {
            sockets.close(id);
        }
    }

    pub fn send(&mut self, id: ConnectionId, message: Message) -> Handled {
        self.enqueue(id, When::ByEndOfPeriod, |outbox| outbox.buffer.push_message(message))
    }

    pub fn send_encoded(&mut self, id: ConnectionId, envelope: &[u8]) -> Handled {
        self.enqueue(id, When::ByEndOfPeriod, |outbox| outbox.push_envelope(envelope))
    }

    pub fn send_pong(&mut self, id: ConnectionId, ping_sent_ms: u64, now_ms: u64) -> Handled {
        let pong = Pong { ping_sent_ms, received_ms: now_ms, sent_ms: 0 };
        self.enqueue(id, When::ByEndOfPeriod, |outbox| outbox.pong = Some(pong))
    }

    /// Sends a zone node's output. `has_answer` says whether it answers a command.
    pub fn forward(&mut self, id: ConnectionId, envelope: &[u8], has_answer: bool) -> Handled {
        let when = if has_answer { When::AtOnce } else { When::InTurn };
        self.enqueue(id, when, |outbox| outbox.push_envelope(envelope))
    }

    fn enqueue(&mut self, id: ConnectionId, when: When, push: impl FnOnce(&mut Outbox)) -> Handled {
        let Some(outbox) = self.outboxes.get_mut(&id) else { return Ok(()) };
        // Only a player has output from the game that a message could go with.
        let (backlog_bytes_max, when) = match outbox.stage {
            Stage::Anonymous => (ANONYMOUS_BACKLOG_BYTES_MAX, When::AtOnce),
            Stage::LoggedIn => (BACKLOG_BYTES_MAX, When::AtOnce),
            Stage::Playing => (BACKLOG_BYTES_MAX, when),
            Stage::Closing => return Ok(()),
        };
        if outbox.buffer.len() > backlog_bytes_max {
            self.dropped_slow += 1;
            let detail = "the client does not read what it is sent";
            return Err(disconnect(DisconnectReason::TooSlow, detail));
        }
        push(outbox);
        self.schedule.add(id, outbox, when);
        Ok(())
    }

    /// Gives a turn to each overdue connection for which `is_ready` holds.
    pub fn schedule_overdue(&mut self, is_ready: impl Fn(ConnectionId) -> bool) {
        for id in Vec::from_iter(self.schedule.overdue.extract_if(.., |id| is_ready(*id))) {
            if let Some(outbox) = self.outboxes.get_mut(&id) {
                self.schedule.add(id, outbox, When::InTurn);
            }
        }
    }

    pub fn has_turns(&self) -> bool {
        !self.schedule.in_turn.is_empty()
    }

    pub fn write_share(&mut self, now_ms: u64, sockets: &mut impl Sockets) {
        for _ in 0..WRITES_PER_SHARE {
            let Some(id) = self.schedule.in_turn.pop_front() else { break };
            // A late write counts for the period of its output. If it counted for the current
            // period, it would make the next write late too.
            if let Some(period) = self.outboxes.get_mut(&id).and_then(|it| it.turn_of.take()) {
                self.write(id, period, now_ms, sockets);
            }
        }
    }

    pub fn write_urgent(&mut self, now_ms: u64, sockets: &mut impl Sockets) {
        let mut at_once = mem::take(&mut self.schedule.at_once);
        for id in at_once.drain(..) {
            self.write(id, self.schedule.period, now_ms, sockets);
        }
        self.schedule.at_once = at_once;
    }

    pub fn end_period(&mut self, now_ms: u64, sockets: &mut impl Sockets) {
        self.write_urgent(now_ms, sockets);
        for id in mem::take(&mut self.schedule.by_end_of_period) {
            if let Some(outbox) = self.outboxes.get_mut(&id) {
                outbox.is_listed = false;
                if outbox.turn_of.is_none() || outbox.stage == Stage::Closing {
                    self.write(id, self.schedule.period, now_ms, sockets);
                }
            }
        }
        self.schedule.overdue.clone_from(&self.schedule.by_end_of_period);
        self.schedule.period += 1;
    }

    /// Writes, unless the connection has had its write of `period`. Schedules what is left.
    fn write(&mut self, id: ConnectionId, period: u64, now_ms: u64, sockets: &mut impl Sockets) {
        let Some(outbox) = self.outboxes.get_mut(&id).filter(|it| !it.is_empty()) else { return };
        if outbox.written_in < Some(period) {
            outbox.written_in = Some(period);
            let is_closing = outbox.stage == Stage::Closing;
            if let Some(pong) = outbox.pong.take().filter(|_| !is_closing) {
                outbox.buffer.push_message(Message::Pong(Pong { sent_ms: now_ms, ..pong }));
            }
            outbox.buffer.drain(|bytes| sockets.write(id, bytes));
            if is_closing {
                return self.close(id, sockets);
            }
        }
        if !outbox.is_empty() {
            self.schedule.add(id, outbox, When::ByEndOfPeriod);
        }
    }

    pub fn open_sockets(&self) -> usize {
        self.outboxes.len()
    }

    pub fn dropped_slow(&self) -> u64 {
        self.dropped_slow
    }

    pub fn backlog_stats(&self) -> QueueStats {
        let backlogs = self.outboxes.values().map(|outbox| outbox.buffer.len());
        QueueStats::fullest("client_bytes", backlogs, BACKLOG_BYTES_MAX, self.dropped_slow)
    }

    pub fn turn_stats(&self) -> QueueStats {
        QueueStats::fullest("writes", [self.schedule.in_turn.len()], self.outboxes.len().max(1), 0)
    }
}

impl Outbox {
    fn advance(&mut self, stage: Stage) {
        assert!(self.stage < stage, "a connection went from {:?} to {stage:?}", self.stage);
        self.stage = stage;
    }

    fn push_envelope(&mut self, envelope: &[u8]) {
        self.ignored.filter(envelope, |run| self.buffer.push_envelope(run));
    }

    fn is_empty(&self) -> bool {
        self.buffer.len() == 0 && self.pong.is_none()
    }
}

impl Schedule {
    fn add(&mut self, id: ConnectionId, outbox: &mut Outbox, when: When) {
        if when == When::ByEndOfPeriod || outbox.written_in == Some(self.period) {
            if !mem::replace(&mut outbox.is_listed, true) {
                self.by_end_of_period.push(id);
            }
        } else if when == When::AtOnce {
            self.at_once.push(id);
        } else if outbox.turn_of.replace(self.period).is_none() {
            self.in_turn.push_back(id);
        }
    }
}
