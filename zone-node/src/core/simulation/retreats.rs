//! A retreat: an attacker has entered a safe area, which calls off the attacks that it made before.
//! The victims may be anywhere, so every simulation hears of it.

use std::collections::BTreeMap;

use tessera_proto::game::Retreat;
use tessera_rules::boundary::Attacker;

/// A buff's end slips while its victim is between nodes or out of the world.
const SLACK_MS: u64 = 60_000;

/// At most one for each attacker.
#[derive(Clone, Default)]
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
