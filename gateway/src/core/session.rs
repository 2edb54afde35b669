//! What the gateway keeps for a character in the world: where its commands go, and which of them
//! may have to be sent again.

use std::collections::VecDeque;

use bytes::Bytes;
use tessera_proto::{client::Command, cluster::notice::Kind as Notice};

use super::NodeId;

/// Covers a 5 s hand-off stall at 20 commands a second, with room to spare.
const UNTAKEN_COMMANDS_MAX: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SessionKey {
    pub character: u64,
    pub session: u64,
}

pub struct Session {
    pub key: SessionKey,
    pub route: Route,
    /// When the route is given up on. Never, while all is well.
    pub deadline_ms: u64,
    /// A node that speaks for an older epoch is not listened to.
    pub epoch_min: u64,
    /// What a later owner has said, while the present one has yet to send its marker.
    pub held: Vec<(NodeId, Said)>,
    pub is_locating: bool,
    pub last_number: u64,
    /// Commands that no node is known to have taken, oldest first.
    untaken: VecDeque<Command>,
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
    Output { envelope: Bytes, last_command: u64 },
}

impl Session {
    pub fn new(key: SessionKey) -> Self {
        Self {
            key,
            route: Route::Unknown,
            deadline_ms: u64::MAX,
            epoch_min: 0,
            held: Vec::new(),
            is_locating: false,
            last_number: 0,
            untaken: VecDeque::new(),
        }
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

    /// Refuses the newest when full: dropping the oldest would leave a gap in a replay.
    pub fn keep(&mut self, command: &Command) -> bool {
        let has_room = self.untaken.len() < UNTAKEN_COMMANDS_MAX;
        if has_room {
            self.untaken.push_back(command.clone());
        }
        has_room
    }

    pub fn untaken(&self) -> impl Iterator<Item = &Command> {
        self.untaken.iter()
    }

    /// Drops the commands up to `last`, and gives their numbers.
    pub fn settle(&mut self, last: u64) -> impl Iterator<Item = u64> {
        let count = self.untaken.partition_point(|command| command.number <= last);
        self.untaken.drain(..count).map(|command| command.number)
    }
}
