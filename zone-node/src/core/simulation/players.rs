//! What the node asks of a player's entity. Each slot here must be that of an owned player.

use std::mem;

use tessera_proto::{
    client::{Inventory, ResultCode, command::Action},
    game::Found,
    stored::{CharacterState, Vitals},
};
use tessera_rules::boundary::{
    AbandonedCall, Answer, CharacterId, PendingTransaction, Properties, Stimulus,
};
use tessera_world::Cell;

use super::{Lasting, MovementValidator, Simulation, Slot};

impl Simulation {
    /// Runs a command under the rules. See `Mind::execute`.
    pub fn execute(
        &mut self,
        slot: Slot,
        action: &Action,
        has_operation: bool,
        overtaken_at: Option<Cell>,
    ) -> Answer {
        self.take_turn(slot, |mind, turn| mind.execute(turn, action, has_operation, overtaken_at))
    }

    /// See `Mind::resume`.
    pub fn resume(&mut self, slot: Slot, call: AbandonedCall, found: Vec<Found>) -> Option<Answer> {
        self.take_turn(slot, |mind, turn| mind.resume(turn, call, found))
    }

    /// A random id for a transaction that has none from its client. It is never 0.
    pub fn new_operation(&mut self) -> u64 {
        self.lasting.rng.u64(1..)
    }

    /// Checks that the transaction is still possible, now that its turn has come. If it changes the
    /// player's vitals, gives them as they will be once it has committed.
    pub fn begin_transaction(
        &mut self,
        slot: Slot,
        transaction: &PendingTransaction,
    ) -> Result<Option<Vitals>, ResultCode> {
        self.actors[slot].mind.begin_transaction(transaction)?;
        let rehearse = || self.take_turn(slot, |mind, turn| mind.vitals_after(turn, transaction));
        Ok(transaction.has_benefit().then(rehearse))
    }

    /// Tells the rules of the player's queue. While it is backlogged, a hook that makes a transaction
    /// for the player fails. While it is reading, the player's later hooks wait.
    pub fn note_queue(&mut self, character: CharacterId, is_backlogged: bool, is_reading: bool) {
        let Lasting { backlogged, reading, .. } = &mut self.lasting;
        for (players, is_among) in [(backlogged, is_backlogged), (reading, is_reading)] {
            if is_among {
                players.insert(character)
            } else {
                players.remove(&character)
            };
        }
    }

    /// The simulation's part of a checkpoint.
    pub fn character_state(&self, slot: Slot) -> CharacterState {
        let body = &self.scene[slot].body;
        CharacterState {
            space: self.world[body.space].key.clone(),
            position: Some(body.motion.position_at(self.now_ms).into()),
            facing: body.motion.facing_at(self.now_ms).into(),
            vitals: Some(self.actors[slot].mind.vitals(&self.world, self.now_ms)),
            came_from: self.came_from(slot).map(|cell| cell.centre().into()),
            visit: None,
            last_summons: 0,
            last_message: 0,
        }
    }

    pub fn inventory(&self, slot: Slot) -> &Inventory {
        self.actors[slot].mind.inventory()
    }

    pub fn channels(&self, slot: Slot) -> Vec<String> {
        self.actors[slot].mind.channels()
    }

    pub fn ignored(&self, slot: Slot) -> &[String] {
        self.actors[slot].mind.ignored()
    }

    pub fn is_in_combat(&self, slot: Slot) -> bool {
        self.actors[slot].mind.is_in_combat()
    }

    pub fn movement_validator(&mut self, slot: Slot) -> &mut MovementValidator {
        &mut self.actors[slot].avatar_mut().validator
    }

    /// Those that only the player's own client sees.
    pub fn private_properties(&self, slot: Slot) -> &Properties {
        &self.actors[slot].avatar().private
    }

    pub fn has_private_changes(&self, slot: Slot) -> bool {
        self.actors.has_private_changes(slot)
    }

    /// The players that have got a new motion since the last call.
    pub fn take_set_off(&mut self) -> Vec<Slot> {
        mem::take(&mut self.set_off)
    }

    /// The players that this tick has taken into another cell, in a space where that can matter.
    pub fn steps(&self) -> Vec<(Slot, Stimulus)> {
        let has_triggers = |slot| {
            let space = self.scene[slot].body.space;
            let areas = self.scripts().map(|scripts| scripts.areas(self.world.original(space)));
            !self.world[space].portals.is_empty() || areas.is_some_and(|areas| !areas.is_empty())
        };
        let since_ms = self.scene.stepped_since_ms;
        let steps = self.scene.stepped.iter().copied();
        steps
            .filter(|&(slot, _)| has_triggers(slot) && self.is_active_player(slot))
            .map(|(slot, from)| (slot, Stimulus::Stepped { from, since_ms }))
            .collect()
    }

    /// The players that have got somewhere without walking since the last call. Scripts notice that
    /// once a tick, so two areas that send players to each other cannot hold up the tick.
    pub fn take_placed(&mut self) -> Vec<Slot> {
        let placed = mem::take(&mut self.placed).into_values();
        let slots = placed.filter_map(|entity| self.scene.slot_of(entity));
        slots.filter(|&slot| self.is_active_player(slot)).collect()
    }

    /// Does nothing unless the entity is a player.
    pub(super) fn note_placed(&mut self, slot: Slot) {
        if let Some(character) = self.character_of(slot).filter(|_| self.scripts.is_some()) {
            self.placed.insert(character, self.scene[slot].body.id);
        }
    }

    fn is_active_player(&self, slot: Slot) -> bool {
        self.character_of(slot).is_some() && !self.is_frozen(slot)
    }
}
