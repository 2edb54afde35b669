//! The node's own job. It expires ground items, and finds what others have changed in the rows
//! that this node shows.

use std::mem;

use tessera_proto::cluster::{Changes, Heartbeat, KnownInventory, job};
use tessera_rules::boundary::CharacterId;

use super::{Asker, ZoneCore};

#[derive(Default)]
pub struct Pulse {
    is_in_flight: bool,
    /// Whose inventories the last heartbeat gave.
    to_acknowledge: Vec<CharacterId>,
}

impl ZoneCore {
    pub(super) fn beat(&mut self) {
        if mem::replace(&mut self.pulse.is_in_flight, true) {
            return;
        }
        let inventories =
            mem::take(&mut self.pulse.to_acknowledge).into_iter().filter_map(|character| {
                let version =
                    self.actors[self.players.get(&character)?.slot].as_player().inventory().version;
                Some(KnownInventory { character, version })
            });
        let heartbeat = Heartbeat {
            node: self.node,
            time_ms: self.now_ms,
            inventories: inventories.collect(),
            ground: self.known_ground(),
        };
        self.ask(Asker::Heartbeat, job::Kind::Heartbeat(heartbeat));
    }

    pub(super) fn finish_beat(&mut self, changes: Changes) {
        self.pulse = Pulse {
            is_in_flight: false,
            to_acknowledge: changes.inventories.iter().map(|owned| owned.character).collect(),
        };
        self.spread_changes(changes);
    }
}
