//! How entities move and fight, in one edition of the world. The simulation knows nothing of nodes,
//! gateways, jobs or epochs. The node calls it, and then reads the [`Event`]s that it has left.
//!
//! An entity is either owned, and then simulated here, or a ghost, whose body the node updates.

mod actors;
mod bodies;
mod doors;
mod doorways;
mod entities;
mod events;
mod holds;
mod landing;
mod movement_validation;
mod packing;
mod path_work;
mod pets;
mod players;
mod retreats;
mod route;
mod routing;
mod scene;
mod sectors;
mod spawning;
mod spawns;
mod surroundings;
mod turns;
mod walking;

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::Arc,
};

use tessera_proto::{client::ScriptValue, game::Retreat};
use tessera_rules::boundary::{CharacterId, DoorId, EntityId, Scripts, Stimulus};
use tessera_world::{SpaceId, World};

use self::{
    actors::Actors, holds::Holds, landing::Landing, pets::Pets, retreats::Retreats,
    routing::Routing, spawning::SpawnGroups, spawns::SpawnRates,
};
pub use self::{
    doors::Doors,
    doorways::Passage,
    events::{Event, PlayerEvent},
    movement_validation::MovementValidator,
    packing::{PackedEntity, PackedRole, PackedWalk},
    scene::{Entity, Scene, Slot},
    sectors::{Layer, Member, Members, PerSector, SectorId, Sectors},
};
use super::timers::{TimerId, Timers};

pub struct Simulation {
    world: Arc<World>,
    scripts: Option<Arc<Scripts>>,
    now_ms: u64,
    lasting: Lasting,
    scene: Scene,
    actors: Actors,
    holds: Holds,
    doors: Doors,
    routing: Routing,
    spawn_groups: SpawnGroups,
    spawn_rates: SpawnRates,
    pets: Pets,
    timers: Timers<Alarm>,
    /// The ghosts that go unless their owner sends news of them in time.
    ghost_timers: BTreeMap<Slot, TimerId>,
    /// The players that have lately got a new motion.
    set_off: Vec<Slot>,
    /// The players that have got somewhere without walking, which scripts have yet to notice.
    placed: BTreeMap<CharacterId, EntityId>,
    events: VecDeque<Event>,
}

/// All that passes from one edition's simulation to the next, besides the entities.
#[derive(Clone)]
struct Lasting {
    tick_ms: u64,
    rng: fastrand::Rng,
    last_entity: EntityId,
    /// It goes on rising, so that a late answer is never taken for that of a newer query.
    last_path_query: u64,
    variables: BTreeMap<String, ScriptValue>,
    retreats: Retreats,
    /// The players with so many transactions waiting that no hook may add one.
    backlogged: BTreeSet<CharacterId>,
    /// The players with a hook that waits for the database.
    reading: BTreeSet<CharacterId>,
    is_overloaded: bool,
    refused_walks: u64,
}

/// What a timer does. A timer that names a slot is cancelled before that slot is freed.
#[derive(Clone, Copy, Debug)]
enum Alarm {
    Mind(Slot),
    Spawn { spawner: u32 },
    NextStretch(Slot),
    RouteOverdue(Slot),
    GhostExpired(Slot),
    CloseDoor(DoorId),
}

impl Simulation {
    /// The ids of its entities count up from `last_entity`.
    pub fn new(
        world: Arc<World>,
        scripts: Option<Arc<Scripts>>,
        tick_ms: u64,
        last_entity: EntityId,
        seed: u64,
        now_ms: u64,
    ) -> Self {
        let lasting = Lasting {
            tick_ms,
            rng: fastrand::Rng::with_seed(seed),
            last_entity,
            last_path_query: 0,
            variables: BTreeMap::new(),
            retreats: Retreats::default(),
            backlogged: BTreeSet::new(),
            reading: BTreeSet::new(),
            is_overloaded: false,
            refused_walks: 0,
        };
        Self::empty(world, scripts, now_ms, lasting, Timers::default())
    }

    /// A simulation of another edition, with no entities yet and its doors as the map has them.
    pub fn next_edition(&self, world: Arc<World>, scripts: Option<Arc<Scripts>>) -> Self {
        assert!(self.events.is_empty(), "events name slots, which the next edition does not have");
        Self::empty(world, scripts, self.now_ms, self.lasting.clone(), self.new_timers())
    }

    fn empty(
        world: Arc<World>,
        scripts: Option<Arc<Scripts>>,
        now_ms: u64,
        lasting: Lasting,
        timers: Timers<Alarm>,
    ) -> Self {
        Self {
            scene: Scene::new(world.clone(), now_ms),
            actors: Actors::default(),
            holds: Holds::default(),
            doors: Doors::new(&world),
            routing: Routing::new(world.movement),
            spawn_groups: SpawnGroups::new(&world),
            spawn_rates: SpawnRates::default(),
            pets: Pets::default(),
            ghost_timers: BTreeMap::new(),
            set_off: Vec::new(),
            placed: BTreeMap::new(),
            events: VecDeque::new(),
            world,
            scripts,
            now_ms,
            lasting,
            timers,
        }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn scripts(&self) -> Option<&Scripts> {
        self.scripts.as_deref()
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn doors(&self) -> &Doors {
        &self.doors
    }

    pub fn now_ms(&self) -> u64 {
        self.now_ms
    }

    /// Time never goes back.
    pub fn set_time(&mut self, now_ms: u64) {
        self.now_ms = self.now_ms.max(now_ms);
    }

    pub fn is_overloaded(&self) -> bool {
        self.lasting.is_overloaded
    }

    /// While it is set, the rules put off what can wait.
    pub fn set_overloaded(&mut self, is_overloaded: bool) {
        self.lasting.is_overloaded = is_overloaded;
    }

    pub fn set_variable(&mut self, name: String, value: Option<ScriptValue>) {
        match value {
            Some(value) => self.lasting.variables.insert(name, value),
            None => self.lasting.variables.remove(&name),
        };
    }

    pub fn note_retreat(&mut self, retreat: Retreat) {
        self.lasting.retreats.note(self.now_ms, retreat);
    }

    /// Puts an error in the scripts' log.
    pub fn complain(&self, text: String) {
        if let Some(scripts) = &self.scripts {
            scripts.complain(text);
        }
    }

    /// The oldest event, if `is_wanted` says so.
    pub fn poll_event_if(&mut self, is_wanted: impl FnOnce(&Event) -> bool) -> Option<Event> {
        self.events.pop_front_if(|event| is_wanted(event))
    }

    /// Starts a tick: moves what is moving, and keeps solid bodies apart.
    pub fn advance(&mut self) {
        self.scene.advance(self.now_ms);
        self.keep_bodies_apart();
    }

    /// Forgets what changed in this tick, and frees the slots of the entities that it removed.
    pub fn end_tick(&mut self) {
        assert!(self.events.is_empty(), "events name slots, which are about to be freed");
        self.scene.end_tick();
        self.actors.end_tick();
    }

    /// Empty timers that sort in one order with the simulation's own.
    pub fn new_timers<T>(&self) -> Timers<T> {
        self.timers.sibling()
    }

    pub fn timer_count(&self) -> usize {
        self.timers.len()
    }

    pub fn due_timers(&self) -> Vec<TimerId> {
        self.timers.due(self.now_ms)
    }

    /// Does nothing if the timer has been cancelled, or is not the simulation's.
    pub fn fire(&mut self, timer: TimerId) {
        let Some(alarm) = self.timers.cancel(timer) else { return };
        match alarm {
            Alarm::Mind(slot) => {
                self.actors[slot].timer = None;
                if !self.is_frozen(slot) {
                    self.react(slot, Stimulus::Alarm);
                }
            }
            Alarm::Spawn { spawner } => self.spawn_as_planned(spawner, timer),
            Alarm::NextStretch(slot) => self.publish_next_stretch(slot),
            Alarm::RouteOverdue(slot) => self.route_overdue(slot),
            Alarm::GhostExpired(slot) => self.remove_ghost(slot, false),
            Alarm::CloseDoor(door) => self.report_door_due(door),
        }
    }

    fn landing(&self, space: SpaceId) -> Landing<'_> {
        Landing {
            world: &self.world,
            terrain: self.doors.terrain(space),
            holds: &self.holds,
            space,
        }
    }

    /// Does nothing unless the entity is a player.
    fn emit_for_player(&mut self, slot: Slot, event: PlayerEvent) {
        let character = self.actors.character_of(slot);
        self.events.extend(character.map(|character| Event::Player(character, event)));
    }

    fn next_entity_id(&mut self) -> EntityId {
        self.lasting.last_entity += 1;
        self.lasting.last_entity
    }
}
