//! A player's commands that have no answer yet. After a hand-off, some must be sent again.

use std::{collections::VecDeque, mem};

use tessera_proto::client::{Chat, ChatChannel, Command, ResultCode, command::Action};

use crate::core::limits::UNANSWERED_COMMANDS_MAX;

#[derive(Default)]
pub struct Commands {
    /// The highest number that the client has used.
    last_number: u64,
    /// Commands that no node is known to have taken, oldest first.
    untaken: VecDeque<Command>,
    /// The numbers of those that the owner has taken and not answered, as of its last output.
    open: Vec<u64>,
    /// The whispers and world lines among them all, until a node passes or answers each.
    screened: Vec<(u64, Chat)>,
    /// The number of the client's `LogOut`.
    log_out: Option<u64>,
}

/// Whether gateways deliver the line. A zone node then sees it only to screen it.
pub fn is_carried_here(chat: &Chat) -> bool {
    matches!(chat.channel(), ChatChannel::Whisper | ChatChannel::World)
}

impl Commands {
    /// Notes the number of a new command. Returns whether it is higher than the one before.
    pub fn note_number(&mut self, number: u64) -> bool {
        mem::replace(&mut self.last_number, number) < number
    }

    pub fn keep(&mut self, command: Command) {
        debug_assert!(self.len() < UNANSWERED_COMMANDS_MAX, "one too many is refused");
        debug_assert!(
            self.untaken.back().is_none_or(|last| last.number < command.number),
            "`drain_up_to` needs the commands in order"
        );
        match &command.action {
            Some(Action::LogOut(_)) => _ = self.log_out.get_or_insert(command.number),
            Some(Action::Chat(chat)) if is_carried_here(chat) => {
                self.screened.push((command.number, chat.clone()))
            }
            _ => {}
        }
        self.untaken.push_back(command);
    }

    /// A node has passed this line. Gives it, unless it has been given or answered before.
    pub fn pass(&mut self, number: u64) -> Option<(u64, Chat)> {
        let place = self.screened.iter().position(|(it, _)| *it == number)?;
        self.untaken.retain(|command| command.number != number);
        self.open.retain(|&it| it != number);
        Some(self.screened.remove(place))
    }

    pub fn len(&self) -> usize {
        self.untaken.len() + self.open.len()
    }

    pub fn contains(&self, number: u64) -> bool {
        self.untaken.iter().any(|command| command.number == number) || self.open.contains(&number)
    }

    pub fn is_logging_out(&self) -> bool {
        self.log_out.is_some()
    }

    pub fn untaken(&self) -> impl Iterator<Item = &Command> {
        self.untaken.iter()
    }

    /// The owner has taken the commands up to `last`, and answered all of them but `open`. Returns
    /// whether any of those answers is new.
    pub fn settle(&mut self, last: u64, open: Vec<u64>) -> bool {
        let awaited = self.open.len() + self.drain_up_to(last).count();
        self.screened.retain(|(number, _)| *number > last || open.contains(number));
        self.open = open;
        self.open.len() < awaited
    }

    /// Drops the open commands, and the untaken ones up to `last`. Returns the answer to each.
    pub fn abandon(&mut self, last: u64) -> impl Iterator<Item = (u64, ResultCode)> + use<> {
        let mut numbers = mem::take(&mut self.open);
        numbers.extend(self.drain_up_to(last).map(|command| command.number));
        self.screened.retain(|(number, _)| !numbers.contains(number));
        // No node refuses a log-out, so its result is known even if it never came.
        let log_out = self.log_out;
        numbers.into_iter().map(move |number| {
            (number, if log_out == Some(number) { ResultCode::Ok } else { ResultCode::Interrupted })
        })
    }

    fn drain_up_to(&mut self, last: u64) -> impl Iterator<Item = Command> {
        let count = self.untaken.partition_point(|command| command.number <= last);
        self.untaken.drain(..count)
    }
}
