//! What the gateway keeps for a character in the world: where its commands go, and which of them
//! may have to be sent again.

use std::{collections::VecDeque, mem};

use bytes::Bytes;
use tessera_proto::{
    client::{Command, command::Action},
    cluster::notice::Kind as Notice,
};

use super::{NodeId, chat::Voice, resume::Grant};

/// Covers a 5 s hand-off stall at 20 commands a second, with room to spare.
pub const UNANSWERED_COMMANDS_MAX: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SessionKey {
    pub character: u64,
    pub session: u64,
}

pub struct Session {
    pub key: SessionKey,
    pub grant: Grant,
    /// When the client is due its next resume token.
    pub renew_ms: u64,
    pub voice: Voice,
    /// The number in the bulletin up to which it has heard them, or came too late for them.
    pub last_proclamation: u64,
    pub route: Route,
    /// When the route is given up on. Never, while all is well.
    pub deadline_ms: u64,
    /// A node that speaks for an older epoch is not listened to.
    pub epoch_min: u64,
    /// What a later owner has said, while the present one has yet to send its marker.
    pub held: Vec<(NodeId, Said)>,
    /// It has yet to be let through to a node.
    pub is_newcomer: bool,
    pub is_locating: bool,
    /// How many times running the database has named an owner to which there is no link.
    pub misses: u64,
    pub last_number: u64,
    /// The number of its `LogOut`, which no node turns down.
    pub log_out: Option<u64>,
    /// Commands that no node is known to have taken, oldest first.
    untaken: VecDeque<Command>,
    /// Those that the owner has taken and has yet to answer, by its last word.
    open: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// Commands wait: for the next owner to speak, or for the database to name it.
    Unknown,
    Attaching(NodeId),
    Attached(NodeId),
}

pub enum Said {
    Notice(Notice),
    Output { envelope: Bytes, last_command: u64, open_commands: Vec<u64> },
}

impl Session {
    pub fn new(
        key: SessionKey,
        grant: Grant,
        renew_ms: u64,
        voice: Voice,
        last_proclamation: u64,
    ) -> Self {
        Self {
            key,
            grant,
            renew_ms,
            voice,
            last_proclamation,
            route: Route::Unknown,
            deadline_ms: u64::MAX,
            epoch_min: 0,
            held: Vec::new(),
            is_newcomer: true,
            is_locating: false,
            misses: 0,
            last_number: 0,
            log_out: None,
            untaken: VecDeque::new(),
            open: Vec::new(),
        }
    }

    /// The nearest of its deadlines.
    pub fn alarm_ms(&self) -> u64 {
        let whisper_ms = self.voice.whispers.front().map_or(u64::MAX, |&(_, due_ms)| due_ms);
        self.deadline_ms.min(self.renew_ms).min(whisper_ms)
    }

    /// The nodes that may believe they serve this session.
    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        let routed = match self.route {
            Route::Attaching(node) | Route::Attached(node) => Some(node),
            Route::Unknown => None,
        };
        let successors =
            self.held.iter().filter(|(_, said)| matches!(said, Said::Notice(Notice::Attached(_))));
        routed.into_iter().chain(successors.map(|(node, _)| *node))
    }

    /// If so, the newest command is refused: dropping the oldest would leave a gap in a replay.
    pub fn is_full(&self) -> bool {
        self.unanswered() >= UNANSWERED_COMMANDS_MAX
    }

    pub fn unanswered(&self) -> usize {
        self.untaken.len() + self.open.len() + self.voice.whispers.len()
    }

    /// Whether the command has yet to be answered.
    pub fn awaits(&self, number: u64) -> bool {
        self.untaken.iter().any(|command| command.number == number)
            || self.open.contains(&number)
            || self.voice.whispers.iter().any(|&(whisper, _)| whisper == number)
    }

    pub fn keep(&mut self, command: Command) {
        if matches!(command.action, Some(Action::LogOut(_))) {
            self.log_out.get_or_insert(command.number);
        }
        self.untaken.push_back(command);
    }

    pub fn untaken(&self) -> impl Iterator<Item = &Command> {
        self.untaken.iter()
    }

    /// The owner has taken the commands up to `last`, and answered all of them but `open`. Returns
    /// whether any of those answers is news.
    pub fn settle(&mut self, last: u64, open: Vec<u64>) -> bool {
        let awaited = self.open.len() + self.drain_up_to(last).count();
        self.open = open;
        self.open.len() < awaited
    }

    /// Drops the open commands and the others up to `last`, and gives their numbers.
    pub fn abandon(&mut self, last: u64) -> Vec<u64> {
        let mut numbers = mem::take(&mut self.open);
        numbers.extend(self.drain_up_to(last).map(|command| command.number));
        numbers
    }

    fn drain_up_to(&mut self, last: u64) -> impl Iterator<Item = Command> {
        let count = self.untaken.partition_point(|command| command.number <= last);
        self.untaken.drain(..count)
    }
}
