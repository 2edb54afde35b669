//! The state of an entity that only its owner has. Ghosts and ground items have no actor.

use std::ops::{Index, IndexMut};

use tessera_rules::boundary::{CharacterId, EntityId, Mind, Properties};

use super::{MovementValidator, PackedWalk, Passage, Slot, walking::Walk};
use crate::core::{timers::TimerId, zone::ZoneId};

/// `packing.rs` names every field, so a new one does not compile until it is packed there.
pub struct Actor {
    pub role: Role,
    pub mind: Mind,
    /// Set for a pet.
    pub owner: Option<EntityId>,
    pub walk: Walk,
    pub passage: Passage,
    /// For the mind's alarm.
    pub timer: Option<TimerId>,
    /// Rises when it has to steer round a body, and falls by the subcells that it walks freely.
    pub dodging: u16,
    /// Set while it is frozen: the walk that it takes up when it thaws.
    pub frozen: Option<Box<PackedWalk>>,
    /// Set for a player.
    pub avatar: Option<Box<Avatar>>,
}

#[derive(Clone, Copy)]
pub enum Role {
    Player(CharacterId),
    /// `spawner` is an index into the world's spawners.
    Monster {
        spawner: u32,
    },
    /// A script's spawn in that zone's group. For `maker`, see `HerdMember`.
    Spawn {
        zone: ZoneId,
        maker: u64,
    },
    /// Of this player.
    Pet(CharacterId),
    Projectile,
}

impl Role {
    /// NPCs and props count too.
    pub fn is_monster(self) -> bool {
        matches!(self, Self::Monster { .. } | Self::Spawn { .. } | Self::Pet(_))
    }
}

/// What only a player's actor has.
pub struct Avatar {
    pub validator: MovementValidator,
    /// The properties that only its own client sees.
    pub private: Properties,
}

impl Actor {
    /// A monster or a projectile that has just come into the world.
    pub fn new(role: Role, mind: Mind) -> Self {
        Self {
            role,
            owner: mind.owner(),
            mind,
            walk: Walk::default(),
            passage: Passage::default(),
            timer: None,
            dodging: 0,
            frozen: None,
            avatar: None,
        }
    }

    pub fn avatar(&self) -> &Avatar {
        self.avatar.as_ref().expect("the caller knows that it is a player")
    }

    pub fn avatar_mut(&mut self) -> &mut Avatar {
        self.avatar.as_mut().expect("the caller knows that it is a player")
    }
}

/// By slot.
#[derive(Default)]
pub struct Actors {
    actors: Vec<Option<Actor>>,
    monsters: usize,
    /// Whether a player's private properties changed in this tick. Vision asks for every player, so
    /// this is kept apart from the actors, in little memory.
    has_private_changes: Vec<bool>,
    privately_changed: Vec<Slot>,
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
            _ => None,
        }
    }

    pub fn insert(&mut self, slot: Slot, actor: Actor) {
        let len = self.actors.len().max(slot as usize + 1);
        self.actors.resize_with(len, || None);
        self.has_private_changes.resize(len, false);
        self.monsters += usize::from(actor.role.is_monster());
        assert!(self.actors[slot as usize].replace(actor).is_none(), "an entity has one actor");
    }

    pub fn remove(&mut self, slot: Slot) -> Option<Actor> {
        let actor = self.actors.get_mut(slot as usize)?.take()?;
        self.monsters -= usize::from(actor.role.is_monster());
        Some(actor)
    }

    pub fn has_private_changes(&self, slot: Slot) -> bool {
        self.has_private_changes[slot as usize]
    }

    /// Does nothing unless the entity is a player.
    pub fn edit_private(&mut self, slot: Slot, edit: impl FnOnce(&Mind, &mut Properties)) {
        let Actor { mind, avatar: Some(avatar), .. } = &mut self[slot] else { return };
        edit(mind, &mut avatar.private);
        if avatar.private.has_changes() && !self.has_private_changes(slot) {
            self.has_private_changes[slot as usize] = true;
            self.privately_changed.push(slot);
        }
    }

    pub fn end_tick(&mut self) {
        for slot in self.privately_changed.drain(..).map(|slot| slot as usize) {
            self.has_private_changes[slot] = false;
            if let Some(Actor { avatar: Some(avatar), .. }) = &mut self.actors[slot] {
                avatar.private.forget_changes();
            }
        }
    }
}

impl Index<Slot> for Actors {
    type Output = Actor;

    fn index(&self, slot: Slot) -> &Actor {
        self.get(slot).expect("the entity has an actor")
    }
}

impl IndexMut<Slot> for Actors {
    fn index_mut(&mut self, slot: Slot) -> &mut Actor {
        self.actors[slot as usize].as_mut().expect("the entity has an actor")
    }
}
