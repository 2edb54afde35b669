//! How a player or a monster enters and leaves a simulation. Log-in, hand-off and reload all use
//! `insert` and `extract`. Both name every field, so the compiler objects if a new one is forgotten.

use tessera_rules::boundary::{
    Body, CharacterId, EntityId, Mind, PackedMind, Properties, Stimulus,
};
use tessera_world::{Cell, Motion, Point, SpaceId};

use super::{
    MovementValidator, Passage, Simulation, Slot,
    actors::{Actor, Avatar, Role},
    walking::Walk,
};
use crate::core::zone::ZoneId;

/// An entity outside any simulation. It names content by key, so it fits any edition.
pub struct PackedEntity {
    /// `None` for a character that logs in. It becomes a new entity, at rest.
    pub id: Option<EntityId>,
    pub role: PackedRole,
    pub mind: PackedMind,
    /// The space that `motion`, `walk` and `passage` refer to.
    pub space: String,
    pub motion: Motion,
    pub walk: PackedWalk,
    pub passage: Passage,
}

pub enum PackedRole {
    Player {
        character: CharacterId,
        validator: MovementValidator,
        pets: Vec<PackedEntity>,
    },
    /// `zone` is the index of its spawn group's zone, within the space.
    Monster {
        zone: u32,
        spawner: String,
    },
    Spawn {
        zone: u32,
        maker: u64,
    },
    Pet(CharacterId),
}

/// What follows the published motion. At most one of the first three fields is set.
#[derive(Clone, Default)]
pub struct PackedWalk {
    /// The corners that follow the motion's last.
    pub route: Vec<Point>,
    /// A goal that has no route yet.
    pub destination: Option<Cell>,
    /// The direction of a held key.
    pub heading: Option<u16>,
    /// The map may have changed, so the published motion is planned again too.
    pub is_stale: bool,
}

impl PackedWalk {
    fn of(Walk { rest, request, heading, timer: _ }: &Walk) -> Self {
        let destination = request.map(|request| request.goal);
        Self { route: rest.clone(), destination, heading: *heading, is_stale: false }
    }
}

impl PackedEntity {
    /// For another edition, whose walls may differ: keeps only where the walk was going.
    pub fn forget_route(&mut self, now_ms: u64) {
        let walk = &mut self.walk;
        let end = walk.route.last().or(self.motion.corners_after(now_ms).last());
        walk.destination = walk.destination.or(end.map(|end| end.cell()));
        (walk.route, walk.is_stale) = (Vec::new(), true);
    }
}

impl Simulation {
    /// A copy of a player or a monster. The entity stays, until the caller makes it a ghost or drops
    /// the simulation.
    pub fn extract(&self, slot: Slot) -> PackedEntity {
        // The mind gives the archetype and the properties again.
        let Body { id, space, motion, archetype: _, properties: _ } = &self.scene[slot].body;
        // The mind has the owner and sets its timer again. Dodging matters only for a moment.
        let Actor { role, mind, walk, passage, frozen, avatar, owner: _, timer: _, dodging: _ } =
            &self.actors[slot];
        let role = match (*role, avatar.as_deref()) {
            (Role::Player(character), Some(Avatar { validator, private: _ })) => {
                let pets = self
                    .pets
                    .of(*id)
                    .iter()
                    .map(|&pet| PackedEntity { walk: PackedWalk::default(), ..self.extract(pet) });
                PackedRole::Player { character, validator: validator.clone(), pets: pets.collect() }
            }
            (Role::Spawn { zone, maker }, _) => PackedRole::Spawn { zone: zone.index, maker },
            (Role::Pet(character), _) => PackedRole::Pet(character),
            (Role::Monster { spawner }, _) => {
                let spawner = &self.world.spawners[spawner as usize];
                PackedRole::Monster { zone: spawner.zone, spawner: spawner.key.clone() }
            }
            _ => unreachable!("a projectile never leaves its simulation"),
        };
        PackedEntity {
            id: Some(*id),
            role,
            mind: mind.pack(&self.world, self.now_ms),
            space: self.world[*space].key.clone(),
            motion: motion.clone(),
            walk: frozen.as_deref().cloned().unwrap_or_else(|| PackedWalk::of(walk)),
            passage: Passage { came_from: self.came_from(slot), frozen_ms: passage.frozen_ms },
        }
    }

    /// Adds the entity to `space`, frozen. It keeps its motion if that fits the map, and else is put at
    /// or near `position`. A monster is dropped if its spawn group would not spawn it today.
    pub fn insert(
        &mut self,
        entity: PackedEntity,
        space: SpaceId,
        position: Point,
    ) -> Option<Slot> {
        let PackedEntity { id, role, mind, space: former_space, motion, mut walk, passage } =
            entity;
        let mind = Mind::unpack(&self.world, self.now_ms, mind)?;
        let (role, mut validator, pets) = match role {
            PackedRole::Player { character, validator, pets } => {
                (Role::Player(character), Some(validator), pets)
            }
            PackedRole::Spawn { zone, maker } => {
                (Role::Spawn { zone: ZoneId { space, index: zone }, maker }, None, Vec::new())
            }
            PackedRole::Pet(character) => (Role::Pet(character), None, Vec::new()),
            PackedRole::Monster { zone, spawner } => {
                let zone = ZoneId { space, index: zone };
                let spawner = self.spawn_groups.take_vacancy(&self.world, zone, &spawner, &mind)?;
                (Role::Monster { spawner }, None, Vec::new())
            }
        };
        let is_same_space = former_space == self.world[space].key;
        let passage = Passage {
            came_from: is_same_space.then(|| passage.came_from.unwrap_or(position.cell())),
            frozen_ms: passage.frozen_ms,
        };

        let landing = || self.landing(space).nearest_point(position, passage.came_from);
        let is_walkable =
            self.world[space].grid().is_walkable(motion.position_at(self.now_ms).cell());
        let motion = if id.is_none() {
            Motion::resting(self.now_ms, landing(), motion.facing)
        } else if is_same_space && self.meets_no_wall(space, &motion, &walk.route) {
            motion
        } else if is_same_space && passage.frozen_ms.is_some() {
            // Its motion ran on during the hand-off, perhaps through the new wall, so it goes back.
            walk.route.clear();
            motion.then_jump(self.now_ms, landing())
        } else if is_same_space && is_walkable {
            motion.then_stop(self.now_ms, motion.facing_at(self.now_ms))
        } else {
            walk = PackedWalk::default();
            motion.then_jump(self.now_ms, landing())
        };
        validator.iter_mut().for_each(|validator| validator.allow_motion(&motion));

        let body = Body {
            id: id.unwrap_or_else(|| self.next_entity_id()),
            archetype: mind.archetype(),
            space,
            motion,
            properties: mind.first_properties(&self.world, self.scripts()),
        };
        let avatar = |validator| Box::new(Avatar { validator, private: Properties::default() });
        let actor = Actor {
            role,
            owner: mind.owner(),
            mind,
            walk: Walk::default(),
            passage,
            timer: None,
            dodging: 0,
            frozen: Some(walk.into()),
            avatar: validator.map(avatar),
        };
        let slot = self.add_actor(body, actor);
        for pet in pets.into_iter().filter(|_| id.is_some()) {
            self.insert(pet, space, self.scene[slot].position);
        }
        Some(slot)
    }

    /// A frozen entity's motion runs on, but it takes no turn of its own and nothing moves it aside.
    pub fn is_frozen(&self, slot: Slot) -> bool {
        self.actors[slot].frozen.is_some()
    }

    /// For a hand-off. Here and in `thaw`, `extract` and `insert`, a player's pets go with it.
    pub fn freeze(&mut self, slot: Slot) {
        assert!(!self.is_frozen(slot), "an entity is in one hand-off at a time");
        let walk = self.abandon_walk(slot);
        let actor = &mut self.actors[slot];
        // A monster decides again where to go.
        let walk =
            if actor.avatar.is_some() { PackedWalk::of(&walk) } else { PackedWalk::default() };
        (actor.frozen, actor.passage.frozen_ms) = (Some(walk.into()), Some(self.now_ms));
        self.timers.clear(&mut actor.timer);
        self.followers(slot).into_iter().for_each(|pet| self.freeze(pet));
    }

    /// For a player's last save: it stands still, and is never thawed. Its pets vanish.
    pub fn freeze_for_good(&mut self, slot: Slot) {
        self.followers(slot).into_iter().for_each(|pet| self.destroy(pet));
        self.actors[slot].frozen = Some(Box::default());
        self.stop(slot, None);
    }

    /// Lets a frozen entity act again, and makes up for what it has missed.
    pub fn thaw(&mut self, slot: Slot) {
        // First, so that they can follow wherever the player's own thaw takes it.
        self.followers(slot).into_iter().for_each(|pet| self.thaw(pet));
        let actor = &mut self.actors[slot];
        let mut walk = *actor.frozen.take().expect("only a frozen entity thaws");
        if let Some(frozen_ms) = actor.passage.frozen_ms.filter(|_| actor.avatar.is_some()) {
            self.react(slot, Stimulus::Thawed { frozen_ms: frozen_ms.min(self.now_ms) });
        }
        // Before the walk, since a new motion would hide where the last one has been.
        if self.back_out_of_doors(slot) {
            walk.route.clear();
        }
        self.read_mind(slot);
        self.resume_walk(slot, walk);
        self.check_doors(slot);
        self.note_placed(slot);
        self.wake(slot);
    }

    fn resume_walk(&mut self, slot: Slot, walk: PackedWalk) {
        let PackedWalk { route, destination, heading, is_stale } = walk;
        let grid = self.world[self.scene[slot].body.space].grid();
        match (heading, destination) {
            (Some(degrees), _) if is_stale => self.head(slot, degrees),
            (Some(degrees), _) => self.resume_heading(slot, degrees),
            (None, Some(goal)) if !is_stale => self.request_route(slot, goal, None),
            (None, Some(goal)) if grid.contains(goal) => self.walk_to(slot, goal),
            (None, _) => self.resume_route(slot, route),
        }
    }

    /// Whether `motion`, and then `further`, meets no wall. Doors count as open.
    fn meets_no_wall(&self, space: SpaceId, motion: &Motion, further: &[Point]) -> bool {
        let corners = motion.corners.iter().chain(further).copied();
        self.world[space].grid().way_is_clear(motion.start, corners)
    }
}
