//! What only an entity's owner knows of it.

use std::ops::{Index, IndexMut};

use tessera_rules::boundary::{CharacterId, Mind};

use super::{
    ZoneCore, doorways::Passage, player::Stage, scene::Slot, timers::TimerId, walking::Walk,
};

pub struct Actor {
    pub role: Role,
    pub mind: Mind,
    pub walk: Walk,
    pub passage: Passage,
    /// For the mind's alarm.
    pub timer: Option<TimerId>,
    /// Rises when it has to steer round a body, and falls by the subcells that it walks freely.
    pub dodging: u16,
}

#[derive(Clone, Copy)]
pub enum Role {
    Player(CharacterId),
    /// `spawner` is an index into the world's.
    Monster {
        spawner: u32,
    },
    Projectile,
}

impl Actor {
    pub fn new(role: Role, mind: Mind) -> Self {
        Self {
            role,
            mind,
            walk: Walk::default(),
            passage: Passage::default(),
            timer: None,
            dodging: 0,
        }
    }
}

/// By slot.
#[derive(Default)]
pub struct Actors {
    actors: Vec<Option<Actor>>,
    monsters: usize,
}

impl Actors {
    pub fn monsters(&self) -> usize {
        self.monsters
    }

    pub fn get(&self, slot: Slot) -> Option<&Actor> {
        self.actors.get(slot as usize)?.as_ref()
    }

    pub fn character_of(&self, slot: Slot) -> Option<CharacterId> {
        match self.get(slot)?.role {
            Role::Player(character) => Some(character),
            Role::Monster { .. } | Role::Projectile => None,
        }
    }

    pub fn insert(&mut self, slot: Slot, actor: Actor) {
        self.actors.resize_with(self.actors.len().max(slot as usize + 1), || None);
        self.monsters += usize::from(matches!(actor.role, Role::Monster { .. }));
        assert!(self.actors[slot as usize].replace(actor).is_none(), "an entity has one actor");
    }

    fn remove(&mut self, slot: Slot) -> Actor {
        let actor = self.actors[slot as usize].take().expect("the entity acts");
        self.monsters -= usize::from(matches!(actor.role, Role::Monster { .. }));
        actor
    }
}

impl Index<Slot> for Actors {
    type Output = Actor;

    fn index(&self, slot: Slot) -> &Actor {
        self.get(slot).expect("the entity acts")
    }
}

impl IndexMut<Slot> for Actors {
    fn index_mut(&mut self, slot: Slot) -> &mut Actor {
        self.actors[slot as usize].as_mut().expect("the entity acts")
    }
}

impl ZoneCore {
    /// A frozen entity's motion runs on, and nothing else happens to it.
    pub(super) fn is_frozen(&self, slot: Slot) -> bool {
        let is_leaving =
            |character| matches!(self.players[&character].stage, Stage::Leaving { .. });
        self.held_effects.contains_key(&self.scene[slot].body.id)
            || self.actors.character_of(slot).is_some_and(is_leaving)
    }

    /// For a hand-off. Gives what was to follow the published motion.
    pub(super) fn freeze_actor(&mut self, slot: Slot) -> Walk {
        self.hold_effects(self.scene[slot].body.id);
        self.actors[slot].passage.frozen_ms = Some(self.now_ms);
        self.timers.clear(&mut self.actors[slot].timer);
        self.abandon_walk(slot)
    }

    pub(super) fn vanish(&mut self, slot: Slot) {
        if let Role::Monster { spawner } = self.dismiss_actor(slot).role {
            self.herd_of(spawner).members.remove(&slot);
        }
        self.destroy_body(slot);
    }

    /// Ends the entity's timers and requests. Its body is the caller's to remove or give away.
    pub(super) fn dismiss_actor(&mut self, slot: Slot) -> Actor {
        self.abandon_walk(slot);
        self.timers.clear(&mut self.actors[slot].timer);
        self.actors.remove(slot)
    }
}
