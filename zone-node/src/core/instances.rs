//! Private copies of a space. The database says which are open, on which node, and who may be in
//! each. Getting into one is then a teleport like any other.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::{
    cluster::{Admitted, CloseInstance, Instance, OpenInstance, job, outcome::Kind as Outcome},
    stored::Visit,
};
use tessera_rules::boundary::{Action, CharacterId};
use tessera_runtime::death_watch::HEARTBEAT_MS;
use tessera_world::{Bucket, Cell, Point, Rate, Sharing, SpaceId};

use super::{Asker, ZoneCore, player::Stage, scene::Slot};

/// One that has just opened looks empty until its node has heard of the first player.
const EMPTY_MS_MIN: u64 = 3000;
/// A player's requests for admission, each of which locks the roster. One that comes sooner waits.
const ASKING: Rate = Rate { burst: 8, interval_ms: 5000 };
/// By then every node has heard that a visitor has lost its place, and has put it out. Newcomers
/// wait for that, so that a copy is not overfull even for a moment.
const VACATING_MS: u64 = 2 * HEARTBEAT_MS;

#[derive(Default)]
pub struct Instances {
    entering: BTreeMap<CharacterId, Entry>,
    /// Of those who have lately asked for admission.
    asking: BTreeMap<CharacterId, Bucket>,
    /// Of this node's, by id: those that were empty at the last tick, and those that were not.
    empty: BTreeMap<u64, Emptiness>,
    occupied: BTreeSet<u64>,
    closing: BTreeSet<u64>,
}

/// A player's way into an instance.
struct Entry {
    /// The instanced space's key, since a reload may come while it waits.
    space: String,
    /// Its way in and back and, once it is admitted, its instance.
    visit: Visit,
    /// It is in a copy of that space already, but has joined a party since it came.
    is_regrouping: bool,
    step: Step,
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

#[derive(Clone, Copy)]
struct Emptiness {
    since_ms: u64,
    /// This node saw the last player go.
    was_left: bool,
}

impl Instances {
    pub fn is_entering(&self, character: CharacterId) -> bool {
        self.entering.contains_key(&character)
    }

    /// By id, with since when.
    pub fn known_to_be_empty(&self, now_ms: u64) -> BTreeMap<u64, u64> {
        let is_known = |it: &Emptiness| it.was_left || it.since_ms + EMPTY_MS_MIN <= now_ms;
        self.empty
            .iter()
            .filter(|(_, it)| is_known(it))
            .map(|(&id, it)| (id, it.since_ms))
            .collect()
    }
}

impl ZoneCore {
    /// As `teleport`, but an instanced space stands for the entity's own copy of it.
    pub(super) fn send_to(&mut self, slot: Slot, space: SpaceId, cell: Cell) {
        let here = self.scene[slot].body.space;
        let character = self.actors.character_of(slot);
        if let Some(character) = character {
            self.call_off_entry(character, space);
        }
        match (self.world[space].sharing, character) {
            _ if space == self.world.original(here) => self.teleport(slot, here, cell),
            (Sharing::Instanced { .. }, Some(character)) => {
                self.start_entering(character, space, cell)
            }
            _ => self.teleport(slot, space, cell),
        }
    }

    /// The player is sent to `space`. An entry into another that still waits must not undo that.
    pub(super) fn call_off_entry(&mut self, character: CharacterId, space: SpaceId) {
        let entry = self.instances.entering.get_mut(&character);
        if let Some(entry) = entry.filter(|it| it.space != self.world[space].key) {
            entry.visit.arrival = None;
        }
    }

    fn start_entering(&mut self, character: CharacterId, space: SpaceId, cell: Cell) {
        let entry = self.instances.entering.get_mut(&character);
        if let Some(entry) = entry.filter(|it| it.space == self.world[space].key) {
            entry.visit.arrival.get_or_insert(cell.centre().into());
            return;
        }
        let state = self.state_of(character);
        let from_here =
            Visit { entrance_space: state.space, entrance: state.position, ..Visit::default() };
        let visit =
            Visit { arrival: Some(cell.centre().into()), ..state.visit.unwrap_or(from_here) };
        self.halt(self.players[&character].slot);
        self.queue_entry(character, space, visit, false);
    }

    fn queue_entry(
        &mut self,
        character: CharacterId,
        space: SpaceId,
        visit: Visit,
        is_regrouping: bool,
    ) {
        let space = self.world[space].key.clone();
        let step = match self.instances.entering.get(&character).map(|it| it.step) {
            Some(Step::Asking | Step::Superseded) => Step::Superseded,
            _ => Step::ToAsk,
        };
        let entry = Entry { space, visit, is_regrouping, step };
        self.instances.entering.insert(character, entry);
        self.advance_entry(character);
    }

    pub(super) fn advance_entries(&mut self) {
        self.instances.asking.retain(|_, bucket| bucket.remaining_ms(self.now_ms) > 0);
        for character in Vec::from_iter(self.instances.entering.keys().copied()) {
            self.advance_entry(character);
        }
    }

    fn advance_entry(&mut self, character: CharacterId) {
        let Instances { entering, asking, .. } = &mut self.instances;
        match entering[&character].step {
            Step::ToAsk if asking.entry(character).or_default().take(ASKING, self.now_ms) => {
                self.ask_admission(character)
            }
            Step::Admitted { due_ms } if due_ms <= self.now_ms => self.end_entry(character),
            _ => {}
        }
    }

    fn ask_admission(&mut self, character: CharacterId) {
        let entry = self.instances.entering.get_mut(&character).expect("it is entering");
        let sharing = self.world.space(&entry.space).map(|space| space.sharing);
        let Some(Sharing::Instanced { copies, .. }) = sharing else {
            self.instances.entering.remove(&character);
            return;
        };
        entry.step = Step::Asking;
        let open = OpenInstance {
            node: self.node,
            character,
            space: entry.space.clone(),
            copies,
            time_ms: self.now_ms,
            party_size: self.world.tuning.party_size,
            known_roster: self.placement.version(),
        };
        self.ask(Asker::OpeningInstance(character), job::Kind::OpenInstance(open));
    }

    pub(super) fn finish_entering(&mut self, character: CharacterId, outcome: Outcome) {
        let Outcome::Admitted(Admitted { instance, roster, party, vacated_ms }) = outcome else {
            self.instances.entering.remove(&character);
            return;
        };
        self.adopt_roster(roster.unwrap_or_default());
        let entry = self.instances.entering.get_mut(&character).expect("it was in flight");
        if matches!(entry.step, Step::Superseded) {
            entry.step = Step::ToAsk;
            return;
        }
        let visit = &mut entry.visit;
        (visit.instance, visit.party) = (instance, party);
        visit.roster_version = self.placement.version();
        entry.step = Step::Admitted { due_ms: vacated_ms.min(self.now_ms) + VACATING_MS };
        self.advance_entry(character);
    }

    fn end_entry(&mut self, character: CharacterId) {
        let entry = self.instances.entering.remove(&character).expect("it is entering");
        let Entry { visit, is_regrouping, .. } = entry;
        let player = self.players.get(&character);
        let Some(player) = player.filter(|it| matches!(it.stage, Stage::Playing)) else { return };
        let (slot, here) = (player.slot, self.scene[player.slot].body.space);
        let copy = self.placement.instances().find(|(_, open)| open.id == visit.instance);
        let copy =
            copy.map(|(copy, _)| copy).filter(|&it| !self.placement.is_over(it, character, &visit));
        let is_there = self.visit_of(character).is_some_and(|it| it.instance == visit.instance);
        match (copy, visit.arrival) {
            (Some(_), _) if is_there => self.player(character).visit = Some(visit.into()),
            (Some(copy), Some(arrival)) => {
                self.player(character).visit = Some(visit.into());
                self.teleport(slot, copy, Point::from(arrival).cell());
            }
            (Some(_), None) => {}
            (None, _) => {
                if is_regrouping && self.world[self.world.original(here)].key == entry.space {
                    self.put_out(character);
                }
                self.carry_out(slot, Action::notice("There is no room there now.".into()));
            }
        }
        self.heed_visit(character);
    }

    /// Where the player's body is in a copy.
    pub(super) fn visit_of(&self, character: CharacterId) -> Option<&Visit> {
        let player = &self.players[&character];
        player
            .visit
            .as_deref()
            .filter(|_| !self.world[self.scene[player.slot].body.space].is_shared())
    }

    /// To be called with a new roster, and the instances of the one before.
    pub(super) fn review_instances(&mut self, before: &[(SpaceId, Instance)]) {
        for &(copy, ref open) in before {
            if self.placement.instance_in(copy) != open.id {
                self.reset_doors(copy);
            }
        }
        let visitors = self.players.iter().filter(|(_, player)| player.visit.is_some());
        for character in Vec::from_iter(visitors.map(|(&character, _)| character)) {
            self.heed_visit(character);
        }
    }

    /// Finds the player its party's copy if it has joined one since it came, and puts it out if its
    /// visit is over. To be called for one that thaws, logs in or gets an inventory, too.
    pub(super) fn heed_visit(&mut self, character: CharacterId) {
        let slot = self.players[&character].slot;
        let Some(visit) = self.visit_of(character).filter(|_| !self.is_frozen(slot)) else {
            return;
        };
        let body = &self.scene[slot].body;
        let is_over = self.placement.is_over(body.space, character, visit);
        if body.party().is_some_and(|party| party != visit.party)
            && !self.instances.is_entering(character)
        {
            self.queue_entry(character, self.world.original(body.space), visit.clone(), true);
        }
        if is_over {
            self.put_out(character);
        }
    }

    fn put_out(&mut self, character: CharacterId) {
        let entrance = self
            .visit_of(character)
            .and_then(|visit| tessera_runtime::placement::entrance(visit, &self.world));
        let entrance = entrance.map(|(space, at)| (space, at.cell()));
        let (space, cell) = entrance.unwrap_or_else(|| self.world.start_of(character));
        self.teleport(self.players[&character].slot, space, cell);
    }

    pub(super) fn close_empty_instances(&mut self) {
        let (mut empty, mut occupied) = (BTreeMap::new(), BTreeSet::new());
        let (mut due, mut has_news) = (Vec::new(), false);
        for open in self.roster.instances.iter().filter(|open| open.node == self.node) {
            let wait_ms = match self.world.space_id(&open.space) {
                Some(copy) if self.scene.sectors.is_watched(copy) => {
                    occupied.insert(open.id);
                    continue;
                }
                Some(copy) => match self.world[self.world.original(copy)].sharing {
                    Sharing::Instanced { closes_after_ms, .. } => closes_after_ms,
                    _ => 0,
                },
                None if self.edition < self.roster.edition => continue,
                None => 0,
            };
            let was_left = self.instances.occupied.contains(&open.id);
            has_news |= was_left;
            let fresh = Emptiness { since_ms: self.now_ms, was_left };
            let emptiness = self.instances.empty.get(&open.id).map_or(fresh, |it| *it);
            let since_ms = emptiness.since_ms;
            if self.now_ms < since_ms + wait_ms.max(EMPTY_MS_MIN) {
                empty.insert(open.id, emptiness);
            } else if self.instances.closing.insert(open.id) {
                due.push(CloseInstance {
                    node: self.node,
                    instance: open.id,
                    empty_since_ms: since_ms,
                });
            }
        }
        has_news |= occupied.iter().any(|id| self.instances.empty.contains_key(id));
        (self.instances.empty, self.instances.occupied) = (empty, occupied);
        // The heartbeat tells the database which may give way, and which no longer may.
        if has_news {
            self.beat();
        }
        for close in due {
            self.ask(Asker::ClosingInstance(close.instance), job::Kind::CloseInstance(close));
        }
    }

    pub(super) fn finish_closing(&mut self, id: u64, outcome: Outcome) {
        self.instances.closing.remove(&id);
        if let Outcome::Roster(roster) = outcome {
            self.adopt_roster(roster);
        }
    }
}
