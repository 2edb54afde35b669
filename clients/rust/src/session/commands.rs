//! The commands that await their results.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use tessera_proto::client::{CommandResult, ResultCode};

use crate::{Error, Outcome, Violation};

/// A command that has no result after this long is a violation.
pub const RESULT_TIMEOUT: Duration = Duration::from_secs(10);
/// Beyond any gateway's own limit. A further command is rejected without being sent.
pub const OPEN_COMMANDS_MAX: usize = 1024;

#[derive(Default)]
pub struct Commands {
    last_number: u64,
    /// Number and time of sending, oldest first.
    open: VecDeque<(u64, Instant)>,
}

impl Commands {
    pub fn next_number(&self) -> Result<u64, Error> {
        let has_room = self.open.len() < OPEN_COMMANDS_MAX;
        has_room.then_some(self.last_number + 1).ok_or(Error::Rejected(ResultCode::TooMany))
    }

    pub fn record_sent(&mut self, now: Instant, number: u64) {
        self.last_number = number;
        self.open.push_back((number, now));
    }

    pub fn open(&self) -> impl Iterator<Item = u64> {
        self.open.iter().map(|&(number, _)| number)
    }

    pub fn close(&mut self, now: Instant, result: CommandResult) -> Result<Outcome, Violation> {
        let command = result.number;
        let index = self.open().position(|number| number == command);
        let closed = index.and_then(|index| self.open.remove(index));
        let (_, sent_at) = closed.ok_or(Violation::StrayResult { command })?;
        let (code, position) = (result.code(), result.position.map(Into::into));
        Ok(Outcome { command, code, position, sent_at, latency: now.duration_since(sent_at) })
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.open.front().map(|&(_, sent_at)| sent_at + RESULT_TIMEOUT)
    }

    pub fn pop_overdue(&mut self, now: Instant) -> Option<Violation> {
        let overdue = self.open.pop_front_if(|(_, sent_at)| *sent_at + RESULT_TIMEOUT <= now);
        overdue.map(|(command, _)| Violation::MissingResult { command })
    }
}
