//! Who has lately entered a safe area while attacks of its own lasted. Their victims may be on any
//! node, so every node hears of it.

use std::collections::BTreeMap;

use tessera_proto::{cluster::mail, game::Retreat};
use tessera_rules::boundary::Attacker;

use super::ZoneCore;

/// A buff's end slips while its victim is between nodes or out of the world.
const SLACK_MS: u64 = 60_000;

/// At most one for each attacker.
#[derive(Default)]
pub struct Retreats {
    latest: BTreeMap<Attacker, Retreat>,
    swept_ms: u64,
}

impl Retreats {
    pub fn time_ms(&self, attacker: Attacker) -> Option<u64> {
        self.latest.get(&attacker).map(|retreat| retreat.time_ms)
    }

    pub fn note(&mut self, now_ms: u64, new: Retreat) {
        if self.swept_ms + SLACK_MS <= now_ms {
            self.latest.retain(|_, retreat| now_ms < retreat.until_ms + SLACK_MS);
            self.swept_ms = now_ms;
        }
        let held = self.latest.entry(Attacker::new(new.entity, new.character)).or_insert(new);
        // News from two of its owners may cross.
        held.time_ms = held.time_ms.max(new.time_ms);
        held.until_ms = held.until_ms.max(new.until_ms);
    }
}

impl ZoneCore {
    /// Also to peers whose link is down, since nothing else would tell them.
    pub(super) fn spread_retreat(&mut self, retreat: Retreat) {
        self.retreats.note(self.now_ms, retreat);
        for node in Vec::from_iter(self.peers.keys().copied()) {
            self.post(node, mail::Kind::Retreat(retreat));
        }
    }
}
