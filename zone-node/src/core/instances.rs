//! Private copies of a space. The database says which are open, for whom and on which node. Getting
//! into one is then a teleport like any other.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::{
    cluster::{Admitted, CloseInstance, Instance, OpenInstance, job, outcome::Kind as Outcome},
    stored::Visit,
};
use tessera_rules::boundary::{Action, CharacterId};
use tessera_world::{Cell, Sharing, SpaceId};

use super::{Asker, ZoneCore, player::Stage, scene::Slot};

/// One that has just opened looks empty until its node has heard of the first player.
const EMPTY_MS_MIN: u64 = 3000;

#[derive(Default)]
pub struct Instances {
    /// Those who wait to be admitted: the cell that each is bound for, and its way back.
    entering: BTreeMap<CharacterId, (Cell, Visit)>,
    /// Of this node's, by id.
    empty_since_ms: BTreeMap<u64, u64>,
    closing: BTreeSet<u64>,
}

impl Instances {
    pub fn is_entering(&self, character: CharacterId) -> bool {
        self.entering.contains_key(&character)
    }
}

impl ZoneCore {
    /// As `teleport`, but an instanced space stands for the entity's own copy of it.
    pub(super) fn send_to(&mut self, slot: Slot, space: SpaceId, cell: Cell) {
        let here = self.scene[slot].body.space;
        match (self.world[space].sharing, self.actors.character_of(slot)) {
            _ if space == self.world.original(here) => self.teleport(slot, here, cell),
            (Sharing::Instanced { copies, .. }, Some(character)) => {
                self.start_entering(character, space, copies, cell)
            }
            _ => self.teleport(slot, space, cell),
        }
    }

    fn start_entering(&mut self, character: CharacterId, space: SpaceId, copies: u32, cell: Cell) {
        if self.instances.is_entering(character) {
            return;
        }
        let state = self.state_of(character);
        let from_here =
            Visit { instance: 0, entrance_space: state.space, entrance: state.position };
        self.instances.entering.insert(character, (cell, state.visit.unwrap_or(from_here)));
        self.halt(self.players[&character].slot);
        let (node, space, time_ms) = (self.node, self.world[space].key.clone(), self.now_ms);
        let open = OpenInstance { node, character, space, copies, time_ms };
        self.ask(Asker::OpeningInstance(character), job::Kind::OpenInstance(open));
    }

    pub(super) fn finish_entering(&mut self, character: CharacterId, outcome: Outcome) {
        let (cell, visit) = self.instances.entering.remove(&character).expect("it was in flight");
        let Outcome::Admitted(Admitted { instance, roster }) = outcome else { return };
        self.adopt_roster(roster.unwrap_or_default());
        let player = self.players.get_mut(&character);
        let Some(player) = player.filter(|it| matches!(it.stage, Stage::Playing)) else { return };
        let slot = player.slot;
        let admitted = self.placement.instances().find(|(_, open)| open.id == instance);
        match admitted.map(|(copy, _)| copy) {
            Some(copy) => {
                player.visit = Some(Box::new(Visit { instance, ..visit }));
                self.teleport(slot, copy, cell);
            }
            None => self.carry_out(slot, Action::notice("There is no room there now.".into())),
        }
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

    /// Puts the player out, if its instance has closed. To be called for one that thaws, too.
    pub(super) fn heed_visit(&mut self, character: CharacterId) {
        let slot = self.players[&character].slot;
        let is_closed = |it: &&Visit| self.placement.is_closed(self.scene[slot].body.space, it);
        if let Some(visit) = self.visit_of(character).filter(is_closed)
            && !self.is_frozen(slot)
        {
            let entrance = visit.entrance(&self.world).map(|(space, at)| (space, at.cell()));
            let (space, cell) = entrance.unwrap_or_else(|| self.world.start_of(character));
            self.teleport(slot, space, cell);
        }
    }

    pub(super) fn close_empty_instances(&mut self) {
        let mut empty_since_ms = BTreeMap::new();
        let mut due = Vec::new();
        for open in self.roster.instances.iter().filter(|open| open.node == self.node) {
            let wait_ms = match self.world.space_id(&open.space) {
                Some(copy) if self.scene.sectors.is_watched(copy) => continue,
                Some(copy) => match self.world[self.world.original(copy)].sharing {
                    Sharing::Instanced { closes_after_ms, .. } => closes_after_ms,
                    _ => 0,
                },
                None if self.edition < self.roster.edition => continue,
                None => 0,
            };
            let since_ms =
                self.instances.empty_since_ms.get(&open.id).map_or(self.now_ms, |it| *it);
            if self.now_ms < since_ms + wait_ms.max(EMPTY_MS_MIN) {
                empty_since_ms.insert(open.id, since_ms);
            } else if self.instances.closing.insert(open.id) {
                due.push(CloseInstance {
                    node: self.node,
                    instance: open.id,
                    empty_since_ms: since_ms,
                });
            }
        }
        self.instances.empty_since_ms = empty_since_ms;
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
