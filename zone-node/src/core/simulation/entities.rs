//! Adds and removes entities, and keeps the scene, the actors and the held cells in agreement.

use std::mem;

use tessera_rules::boundary::{Body, CharacterId, EntityId};
use tessera_world::World;

use super::{Alarm, Event, SectorId, Simulation, Slot, actors::Actor};
use crate::core::zone::ZoneId;

impl Simulation {
    pub fn monster_count(&self) -> usize {
        self.actors.monsters()
    }

    /// Whether it is an owned player, monster or projectile.
    pub fn has_actor(&self, slot: Slot) -> bool {
        self.actors.get(slot).is_some()
    }

    /// `None` unless it is an owned player.
    pub fn character_of(&self, slot: Slot) -> Option<CharacterId> {
        self.actors.character_of(slot)
    }

    pub fn zone_of(&self, slot: Slot) -> ZoneId {
        let entity = &self.scene[slot];
        ZoneId::at(&self.world, entity.body.space, entity.position.cell())
    }

    /// Adds a ghost, or brings it up to date.
    pub fn put_ghost(&mut self, body: Body) -> Slot {
        self.put_body(body, false)
    }

    /// Adds an owned entity that never acts.
    pub fn put_item(&mut self, body: Body) -> Slot {
        self.put_body(body, true)
    }

    /// Makes the entity a ghost, if it is not one yet. The ghost is removed at `expires_ms`, unless
    /// it is put or inserted again before that.
    pub fn make_ghost(&mut self, slot: Slot, expires_ms: u64) {
        self.remove_actor(slot);
        self.cancel_expiry(slot);
        self.ghost_timers.insert(slot, self.timers.set(expires_ms, Alarm::GhostExpired(slot)));
        self.scene.set_owned(slot, false);
    }

    /// `is_destroyed` says that the entity has left the world, not only this simulation's range.
    pub fn remove_ghost(&mut self, slot: Slot, is_destroyed: bool) {
        assert!(!self.scene[slot].is_owned(), "only its owner removes an entity");
        self.cancel_expiry(slot);
        self.remove_body(slot, is_destroyed);
    }

    /// Takes an owned entity out of the world for good.
    pub fn destroy(&mut self, slot: Slot) {
        assert!(self.scene[slot].is_owned(), "only its owner destroys an entity");
        self.remove_actor(slot);
        self.remove_body(slot, true);
        self.events.push_back(Event::Destroyed(slot));
    }

    /// Marks that a ghost has a one-shot event in this tick. Gives its slot, if it is here.
    pub fn note_event(&mut self, entity: EntityId) -> Option<Slot> {
        let slot = self.scene.slot_of(entity)?;
        self.scene.note_event(slot);
        Some(slot)
    }

    /// The sectors that may have gained their first owned entity, or lost their last.
    pub fn take_occupancy_changes(&mut self) -> Vec<SectorId> {
        mem::take(&mut self.scene.occupancy_changed)
    }

    /// The bodies that have no actor, as they are in `next`. Those that do not fit it are left out.
    pub fn translate_passive_bodies(&self, next: &World) -> impl Iterator<Item = (Slot, Body)> {
        let passive = self.scene.iter().filter(|&(slot, _)| !self.has_actor(slot));
        passive.filter_map(|(slot, entity)| {
            let Body { space, archetype, ref motion, .. } = entity.body;
            let space = next.space_id(&self.world[space].key)?;
            let archetype = next.archetype_id(&self.world[archetype].key)?;
            let corners = motion.corners.iter().copied();
            let fits = next[space].grid().way_is_clear(motion.start, corners);
            fits.then(|| (slot, Body { space, archetype, ..entity.body.clone() }))
        })
    }

    pub(super) fn add_actor(&mut self, body: Body, actor: Actor) -> Slot {
        let slot = self.put_body(body, true);
        self.spawn_groups.add_member(actor.role, slot);
        actor.owner.into_iter().for_each(|owner| self.pets.add(owner, slot));
        self.actors.insert(slot, actor);
        self.read_mind(slot);
        slot
    }

    /// Ends the entity's timers and its path query. Its body stays.
    pub(super) fn remove_actor(&mut self, slot: Slot) -> Option<Actor> {
        let &Actor { role, owner, .. } = self.actors.get(slot)?;
        self.spawn_groups.remove_member(role, slot);
        owner.into_iter().for_each(|owner| self.pets.remove(owner, slot));
        self.abandon_walk(slot);
        self.timers.clear(&mut self.actors[slot].timer);
        self.actors.remove(slot)
    }

    /// A ghost of the entity is updated in place, so that those who see it notice no change of owner.
    fn put_body(&mut self, body: Body, is_owned: bool) -> Slot {
        let slot = match self.scene.slot_of(body.id) {
            None => self.scene.insert(self.now_ms, body, is_owned),
            Some(slot) => {
                assert!(!self.has_actor(slot), "an entity that acts here has no other writer");
                self.cancel_expiry(slot);
                self.scene.set_owned(slot, is_owned);
                self.scene.set_motion(self.now_ms, slot, body.space, body.motion);
                self.scene.edit_properties(slot, |held| held.replace(body.properties.into()));
                slot
            }
        };
        self.hold_cells(slot);
        slot
    }

    fn remove_body(&mut self, slot: Slot, is_destroyed: bool) {
        self.scene.remove(slot, is_destroyed);
        self.hold_cells(slot);
    }

    fn cancel_expiry(&mut self, slot: Slot) {
        self.timers.clear(&mut self.ghost_timers.remove(&slot));
    }
}
