//! No message names a hidden player or its pet to a client that cannot see it. A motion comes only
//! with its entity's id, so this covers positions too.

use std::{collections::BTreeMap, mem};

use prost::encoding::encode_varint;
use tessera_client::Mirror;
use tessera_proto::client::server_message::Body as Message;
use tessera_sandbox::is_hidden_from;
use tessera_zone_node::core::ZoneCore;

use super::{Simulation, spawns::public_number};
use crate::TICK_MS;

/// News of a hiding takes a tick to each of two other nodes, and one more to a client.
const LAG_MS: u64 = 200;
/// Each of these messages may be late by the network's jitter.
const HOPS: u64 = 4;
/// A ghost stays as it was for this long after its link has broken, or after a reload.
const STALE_GHOST_MS: u64 = 3000;

#[derive(Default)]
pub struct Hiding {
    /// By the viewer's entity and the hidden one.
    spells: BTreeMap<(u64, u64), Spell>,
    /// Until then a fault may hold news up.
    upset_until_ms: u64,
    jitter_ms_max: u64,
    /// Whoever hid before this time must be hidden from every client by now.
    known_ms: u64,
}

struct Spell {
    since_ms: u64,
    /// The script's count of its player's hidings.
    number: Option<u64>,
}

impl Hiding {
    /// `bytes` is the encoded message, so that no field is left out, even one that is added later.
    pub fn hear(&self, mirror: &Mirror, message: &Message, bytes: &[u8]) {
        let Some(you) = mirror.you() else { return };
        let spells = self.spells.range((you, 0)..=(you, u64::MAX));
        for ((_, hidden), spell) in spells.filter(|(_, spell)| spell.since_ms < self.known_ms) {
            let mut number = Vec::new();
            encode_varint(*hidden, &mut number);
            let names = |id: &[u8]| bytes.windows(id.len()).any(|it| it == id);
            assert!(
                !names(&number) && !names(hidden.to_string().as_bytes()),
                "{hidden} has been hidden from {you} since {}, who got {message:?}",
                spell.since_ms
            );
        }
    }
}

/// A node that knows of a hiding has no excuse: no view holds what its own properties say is hidden
/// from its player.
pub fn check_view(mirror: &Mirror) {
    let Some(me) = mirror.player().filter(|me| mirror.is_complete() && !me.sees_hidden()) else {
        return;
    };
    for other in mirror.entities().filter(|it| it.is_hidden() && it.id != me.id) {
        let is_close = me.party().is_some() && me.party() == other.party()
            || other.owner_character() == me.character();
        assert!(is_close, "{me:?} sees {other:?}");
    }
}

impl Simulation {
    pub(super) fn watch_hiding(&mut self) {
        self.note_lag();
        let (bodies, now_ms) = (self.cluster.bodies(), self.cluster.now_ms);
        let players = Vec::from_iter(bodies.values().filter(|it| it.character().is_some()));
        let mut before = mem::take(&mut self.hiding.spells);
        for hidden in bodies.values().filter(|it| it.is_hidden() && it.acts_for().is_some()) {
            let leader = hidden.owner().and_then(|it| bodies.get(&it)).unwrap_or(hidden);
            let number = public_number(leader, "hidings");
            for viewer in players.iter().filter(|viewer| is_hidden_from(viewer, hidden)) {
                let key = (viewer.id, hidden.id);
                let spell = before.remove(&key).filter(|spell| spell.number == number);
                let spell = spell.unwrap_or(Spell { since_ms: now_ms, number });
                let reach = hidden.cell_at(now_ms).reach(viewer.cell_at(now_ms));
                let is_in_range = hidden.space == viewer.space
                    && reach <= self.cluster.setup.world[viewer.space].view_range_cells.into();
                let is_news = now_ms.abs_diff(hidden.motion.start_ms) < TICK_MS;
                self.tally.hidden_moves +=
                    u64::from(is_in_range && is_news && spell.since_ms < self.hiding.known_ms);
                self.hiding.spells.insert(key, spell);
            }
        }
    }

    fn note_lag(&mut self) {
        let (cluster, now_ms) = (&self.cluster, self.cluster.now_ms);
        let is_current = |(node, core): (_, &ZoneCore)| {
            self.store.roster.living.contains(node) && core.stats().edition == cluster.edition()
        };
        let has_stale_ghosts = self.links.is_any_broken()
            || !self.links.are_all_up(cluster)
            || !cluster.zones.iter().all(is_current);
        let upset_ms = match has_stale_ghosts {
            true => Some(STALE_GHOST_MS),
            // A gateway holds a client's messages back until a hand-off's answer has come.
            false => self.faults.delay_ms().or(self.store.is_keeping_a_caller().then_some(0)),
        };
        let hiding = &mut self.hiding;
        hiding.jitter_ms_max = hiding.jitter_ms_max.max(cluster.network.jitter_ms);
        hiding.upset_until_ms = hiding.upset_until_ms.max(upset_ms.map_or(0, |ms| now_ms + ms));
        let sent_ms = now_ms - LAG_MS - HOPS * hiding.jitter_ms_max;
        if hiding.upset_until_ms < sent_ms {
            hiding.known_ms = hiding.known_ms.max(sent_ms);
        }
    }
}
