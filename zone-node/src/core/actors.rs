//! What only an entity's owner knows of it, and its turns under the rules.

use std::{
    mem,
    ops::{Index, IndexMut},
    sync::Arc,
};

use tessera_rules::{
    Monster, Properties,
    boundary::{Action, Body, Turn},
};
use tessera_world::Motion;

use super::{
    Alarm, ZoneCore,
    player::CharacterId,
    scene::{Owner, Slot},
    timers::TimerId,
    walking::Walk,
};

pub struct Actor {
    pub role: Role,
    pub walk: Walk,
    /// None while asleep.
    think_timer: Option<TimerId>,
}

pub enum Role {
    Player(CharacterId),
    Monster(Monster),
}

/// By slot.
#[derive(Default)]
pub struct Actors {
    actors: Vec<Option<Actor>>,
    count: usize,
}

impl Actors {
    pub fn len(&self) -> usize {
        self.count
    }

    pub fn get(&self, slot: Slot) -> Option<&Actor> {
        self.actors.get(slot as usize)?.as_ref()
    }

    pub fn character_of(&self, slot: Slot) -> Option<CharacterId> {
        match self.get(slot)?.role {
            Role::Player(character) => Some(character),
            Role::Monster(_) => None,
        }
    }

    pub fn insert(&mut self, slot: Slot, role: Role) {
        self.actors.resize_with(self.actors.len().max(slot as usize + 1), || None);
        let former = self.actors[slot as usize].replace(Actor {
            role,
            walk: Walk::default(),
            think_timer: None,
        });
        assert!(former.is_none(), "an entity has one actor");
        self.count += 1;
    }
}

impl Index<Slot> for Actors {
    type Output = Actor;

    fn index(&self, slot: Slot) -> &Actor {
        self.get(slot).expect("an own entity has an actor")
    }
}

impl IndexMut<Slot> for Actors {
    fn index_mut(&mut self, slot: Slot) -> &mut Actor {
        self.actors[slot as usize].as_mut().expect("an own entity has an actor")
    }
}

impl ZoneCore {
    /// Ends the entity's timers and requests. Its body is the caller's to remove or give away.
    pub(super) fn dismiss_actor(&mut self, slot: Slot) {
        self.abandon_walk(slot);
        self.timers.clear(&mut self.actors[slot].think_timer);
        self.actors.actors[slot as usize] = None;
        self.actors.count -= 1;
    }

    pub(super) fn fill_spawners(&mut self) {
        let world = Arc::clone(&self.world);
        for (index, spawner) in world.spawners.iter().enumerate() {
            let space = spawner.patch.space;
            if self.placement.holder(space, spawner.zone) != Some(self.node)
                || !self.spawned.insert(index)
            {
                continue;
            }
            for _ in 0..spawner.count {
                let Some(home) = spawner.patch.random_cell(&world[space], &mut self.rng, |_| true)
                else {
                    break;
                };
                let motion = Motion::resting(self.now_ms, home.centre(), self.rng.u16(..360));
                let (id, properties) = (self.next_entity_id(), Properties::default());
                let body = Body { id, archetype: spawner.monster, space, motion, properties };
                let slot = self.scene.insert(self.now_ms, body, 0, Owner::Here);
                self.actors.insert(slot, Role::Monster(Monster::new(home)));
                self.think(slot);
            }
        }
    }

    pub(super) fn wake_monsters(&mut self) {
        for sector in mem::take(&mut self.scene.newly_watched) {
            let members = self.scene.sectors[sector].members.iter().map(|member| member.slot);
            let is_asleep = |slot: &Slot| {
                self.actors.get(*slot).is_some_and(|actor| actor.think_timer.is_none())
            };
            for slot in members.filter(is_asleep).collect::<Vec<_>>() {
                self.think(slot);
            }
        }
    }

    pub(super) fn think(&mut self, slot: Slot) {
        let (actor, entity) = (&mut self.actors[slot], &self.scene[slot]);
        let Role::Monster(monster) = &mut actor.role else { return };
        actor.think_timer = None;
        let mut actions = Vec::new();
        monster.think(&mut Turn {
            now_ms: self.now_ms,
            world: &self.world,
            me: &entity.body,
            watched: self.scene.sectors[entity.sector].watchers > 0,
            rng: &mut self.rng,
            actions: &mut actions,
        });
        for action in actions {
            match action {
                Action::WalkTo(goal) => self.request_route(slot, goal),
                Action::ThinkAfter { delay_ms } => {
                    self.timers.reset(
                        &mut self.actors[slot].think_timer,
                        self.now_ms + delay_ms,
                        Alarm::Think(slot),
                    );
                }
            }
        }
    }
}
