//! The players that wait to enter an instance. The database says which copy each may enter. An entry
//! outlasts its player, since its job may still be in flight.

use std::collections::BTreeMap;

use tessera_proto::{
    cluster::{Admitted, OpenInstance},
    stored::Visit,
};
use tessera_rules::boundary::CharacterId;
use tessera_runtime::death_watch::HEARTBEAT_MS;
use tessera_world::{Bucket, Cell, Rate, Sharing};

use crate::core::{placement::Membership, simulation::Simulation};

/// A player's requests for admission, each of which locks the roster. A request past this rate waits.
const ASKING: Rate = Rate { burst: 8, interval_ms: 5000 };
/// After this long every node has heard that a visitor has lost its place, and has put it out.
/// Newcomers wait for that, so that a copy is not overfull even for a moment.
const VACATING_MS: u64 = 2 * HEARTBEAT_MS;

#[derive(Default)]
pub struct Entries {
    entries: BTreeMap<CharacterId, (Entry, Step)>,
    /// For the players that have lately asked for admission.
    buckets: BTreeMap<CharacterId, Bucket>,
}

pub struct Entry {
    /// The instanced space's key, since a reload may come while the player waits.
    pub space: String,
    /// The way in and the way back and, once the player is admitted, the instance.
    pub visit: Visit,
    /// The player is in a copy of that space already, but has joined a party since it came.
    pub is_regrouping: bool,
}

#[derive(Clone, Copy)]
enum Step {
    ToAsk,
    Asking,
    /// The job of an earlier entry is still in flight.
    Superseded,
    Admitted {
        due_ms: u64,
    },
}

impl Entries {
    pub fn contains(&self, character: CharacterId) -> bool {
        self.entries.contains_key(&character)
    }

    pub fn characters(&self) -> Vec<CharacterId> {
        self.entries.keys().copied().collect()
    }

    /// Replaces any entry that the player has.
    pub fn start(&mut self, character: CharacterId, entry: Entry) {
        let step = match self.entries.get(&character) {
            Some((_, Step::Asking | Step::Superseded)) => Step::Superseded,
            _ => Step::ToAsk,
        };
        self.entries.insert(character, (entry, step));
    }

    /// The player has been sent to `space`. A waiting entry into another space must not undo that.
    pub fn call_off_unless(&mut self, character: CharacterId, space: &str) {
        if let Some((entry, _)) =
            self.entries.get_mut(&character).filter(|(it, _)| it.space != space)
        {
            entry.visit.arrival = None;
        }
    }

    /// Returns whether the player is entering `space` already. If that was called off, it is on again.
    pub fn renew(&mut self, character: CharacterId, space: &str, cell: Cell) -> bool {
        let entry = self.entries.get_mut(&character).filter(|(it, _)| it.space == space);
        entry.map(|(it, _)| it.visit.arrival.get_or_insert(cell.centre().into())).is_some()
    }

    /// The job to send now, if the entry needs one and the player's rate allows it.
    pub fn take_request(
        &mut self,
        simulation: &Simulation,
        membership: &Membership,
        character: CharacterId,
    ) -> Option<OpenInstance> {
        let (world, time_ms) = (simulation.world(), simulation.now_ms());
        let (entry, step @ Step::ToAsk) = self.entries.get_mut(&character)? else { return None };
        if !self.buckets.entry(character).or_default().take(ASKING, time_ms) {
            return None;
        }
        let Some(Sharing::Instanced { copies, .. }) =
            world.space(&entry.space).map(|it| it.sharing)
        else {
            self.remove(character);
            return None;
        };
        *step = Step::Asking;
        Some(OpenInstance {
            node: membership.node(),
            character,
            space: entry.space.clone(),
            copies,
            time_ms,
            party_size: world.tuning.party_size,
            known_roster: membership.version(),
        })
    }

    /// If the admission was for an earlier entry, the player has to ask again.
    pub fn admit(
        &mut self,
        character: CharacterId,
        admitted: &Admitted,
        roster_version: u64,
        now_ms: u64,
    ) {
        let (Entry { visit, .. }, step) =
            self.entries.get_mut(&character).expect("its job was in flight");
        if matches!(step, Step::Superseded) {
            *step = Step::ToAsk;
            return;
        }
        (visit.instance, visit.party, visit.roster_version) =
            (admitted.instance, admitted.party, roster_version);
        *step = Step::Admitted { due_ms: admitted.vacated_ms.min(now_ms) + VACATING_MS };
    }

    /// Ends the entry if the player is admitted and need wait no longer.
    pub fn take_due(&mut self, character: CharacterId, now_ms: u64) -> Option<Entry> {
        let (_, Step::Admitted { due_ms }) = *self.entries.get(&character)? else { return None };
        (due_ms <= now_ms).then(|| self.remove(character))?
    }

    pub fn remove(&mut self, character: CharacterId) -> Option<Entry> {
        self.entries.remove(&character).map(|(entry, _)| entry)
    }

    pub fn forget_full_buckets(&mut self, now_ms: u64) {
        self.buckets.retain(|_, bucket| bucket.remaining_ms(now_ms) > 0);
    }
}
