//! Keeps pets with their owners. A pet is always simulated where its owner is: a player's is packed
//! with the player, and a monster's is in the monster's spawn group.

use std::collections::BTreeMap;

use tessera_proto::game::Spawn;
use tessera_rules::boundary::{CharacterId, EntityId, Stimulus};
use tessera_world::Cell;

use super::{
    Simulation, Slot,
    actors::{Actor, Role},
};

/// Of one owner. A hand-off carries them all.
const PETS_MAX: usize = 16;

/// By owner, the oldest first.
#[derive(Default)]
pub struct Pets(BTreeMap<EntityId, Vec<Slot>>);

impl Pets {
    pub fn of(&self, owner: EntityId) -> &[Slot] {
        self.0.get(&owner).map_or(&[], Vec::as_slice)
    }

    pub fn add(&mut self, owner: EntityId, pet: Slot) {
        self.0.entry(owner).or_default().push(pet);
    }

    pub fn remove(&mut self, owner: EntityId, pet: Slot) {
        let pets = self.0.get_mut(&owner).expect("it was added");
        pets.retain(|&other| other != pet);
        if pets.is_empty() {
            self.0.remove(&owner);
        }
    }
}

impl Simulation {
    /// The pets that change nodes with a player. Any other entity has none.
    pub fn followers(&self, slot: Slot) -> Vec<Slot> {
        self.character_of(slot).map_or(&[][..], |_| self.pets.of(self.scene[slot].body.id)).into()
    }

    /// `None` unless it is an owned pet of a player.
    pub fn master_of(&self, slot: Slot) -> Option<CharacterId> {
        if let Role::Pet(character) = self.actors.get(slot)?.role { Some(character) } else { None }
    }

    pub(super) fn spawn_pet(&mut self, slot: Slot, mut spawn: Spawn) {
        let (owner, role) = (&self.scene[slot].body, self.actors[slot].role);
        if self.is_frozen(slot) || owner.owner().is_some() {
            return;
        }
        let pets = self.pets.of(owner.id).iter().filter(|&&pet| self.actors[pet].mind.is_alive());
        if pets.count() >= PETS_MAX {
            return self.refuse_spawn(&spawn.kind, &format!("its owner has {PETS_MAX} pets"));
        }
        let at = spawn.at.as_ref().filter(|at| at.space == self.world[owner.space].key);
        let cell = at.and_then(|at| at.cell).map_or(owner.cell_at(self.now_ms), Cell::from);
        let space = owner.space;
        spawn.maker = self.maker_of(slot);
        let role = match (role, self.group_of(slot)) {
            (Role::Player(character), _) => Role::Pet(character),
            (_, Some(zone)) if self.has_room_for(zone, &spawn) => {
                Role::Spawn { zone, maker: spawn.maker }
            }
            _ => return,
        };
        self.add_spawn(&spawn, role, (space, cell), Some(slot));
    }

    /// Gives a turn to the entity's pets that are out of step with it or, after a jump, to all.
    pub(super) fn call_pets(&mut self, slot: Slot, has_jumped: bool) {
        let entity = self.scene[slot].body.id;
        for pet in self.pets.of(entity).to_vec() {
            let is_due = |it: &Actor| {
                let is_in_step = it.mind.is_in_step_with(&self.world, &self.scene[slot].body);
                it.frozen.is_none() && (has_jumped || !is_in_step)
            };
            if self.actors.get(pet).is_some_and(is_due) {
                self.react(pet, Stimulus::Owner { entity, has_jumped });
            }
        }
    }

    /// For a player that has respawned in `slot`.
    pub(super) fn inherit_pets(&mut self, corpse: EntityId, slot: Slot) {
        let heir = self.scene[slot].body.id;
        for pet in self.pets.0.remove(&corpse).unwrap_or_default() {
            self.actors[pet].owner = Some(heir);
            self.pets.add(heir, pet);
        }
        self.call_pets(slot, true);
    }
}
