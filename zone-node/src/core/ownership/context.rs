//! The parts of the node that players, spawn groups and ground items all work with.

use tessera_proto::{
    cluster::{DropLoot, Expire, RoutedEffect, job, mail},
    game::Publication,
};
use tessera_rules::boundary::{Body, CharacterId, DoorId, Effect, EntityId};
use tessera_runtime::trace::Tracer;
use tessera_world::World;

use super::{Work, effects::Effects, entries::Entries, spawns::Spawns, traces};
use crate::core::{
    channels::Channels,
    gateways::Gateways,
    io::{Config, Edition, GatewayId, NodeId},
    journal::Journal,
    peers::{Ghosts, Peers},
    placement::Membership,
    simulation::{Event, PlayerEvent, Scene, Simulation, Slot},
    store::{Jobs, StoredDoors, StoredVariables, WorldTransactions},
    timers::Timers,
    zone::ZoneId,
};

/// An effect follows an entity through a few hand-offs at most. More hops mean a loop.
const HOPS_MAX: u32 = 16;

/// Each part keeps its own data private. They are fields, so that several can be borrowed at once.
pub struct Context {
    pub config: Config,
    pub simulation: Simulation,
    pub membership: Membership,
    pub peers: Peers,
    pub ghosts: Ghosts,
    pub gateways: Gateways,
    pub journal: Journal,
    pub channels: Channels,
    pub jobs: Jobs,
    pub doors: StoredDoors,
    pub variables: StoredVariables,
    pub world_transactions: WorldTransactions,
    pub effects: Effects,
    pub spawns: Spawns,
    pub tracer: Tracer<Work>,
    pub(super) entries: Entries,
    pub(super) timers: Timers<Alarm>,
    pub counts: Counts,
    /// It takes effect once nothing is between nodes, so no hand-off starts while it is set.
    pub next_edition: Option<Edition>,
}

/// For metrics, since the node started.
#[derive(Default)]
pub struct Counts {
    pub throttled_commands: u64,
    pub dropped_transactions: u64,
    pub deferred_updates: u64,
    pub script_errors: u64,
}

/// What a timer of the players does.
#[derive(Clone, Copy, Debug)]
pub(super) enum Alarm {
    LingerOver(CharacterId),
    Queue(CharacterId),
    Inventory(CharacterId),
    Checkpoints { round: u64 },
}

impl Context {
    pub fn new(config: Config, simulation: Simulation, node: NodeId, edition: u64) -> Self {
        Self {
            membership: Membership::new(node, simulation.world()),
            peers: Peers::new(&simulation, edition),
            ghosts: Ghosts::new(node),
            gateways: Gateways::default(),
            journal: Journal::new(node),
            channels: Channels::default(),
            jobs: Jobs::default(),
            doors: StoredDoors::default(),
            variables: StoredVariables::default(),
            world_transactions: WorldTransactions::default(),
            effects: Effects::default(),
            spawns: Spawns::default(),
            tracer: Tracer::default(),
            entries: Entries::default(),
            timers: simulation.new_timers(),
            counts: Counts::default(),
            next_edition: None,
            config,
            simulation,
        }
    }

    pub fn node(&self) -> NodeId {
        self.membership.node()
    }

    pub fn now_ms(&self) -> u64 {
        self.simulation.now_ms()
    }

    pub fn world(&self) -> &World {
        self.simulation.world()
    }

    pub fn scene(&self) -> &Scene {
        self.simulation.scene()
    }

    pub fn body(&self, slot: Slot) -> &Body {
        &self.scene()[slot].body
    }

    pub fn timer_count(&self) -> usize {
        self.simulation.timer_count() + self.timers.len()
    }

    pub fn post(&mut self, node: NodeId, message: mail::Kind) {
        self.peers.post(&self.membership, node, message);
    }

    pub fn publish(&mut self, publication: Publication) {
        let version = self.membership.roster().placement_version;
        if let Some(numbered) = self.channels.publish(self.node(), publication, version) {
            self.peers.post_if_room(&self.membership, &mail::Kind::Publication(numbered));
        }
    }

    pub fn move_door(&mut self, door: DoorId, open: bool) {
        self.doors.move_door(&mut self.simulation, &self.membership, &mut self.jobs, door, open);
    }

    /// Whether a hand-off to `node` may start now, for a client of `gateway` if there is one.
    pub(super) fn may_hand_to(&self, node: NodeId, gateway: Option<GatewayId>) -> bool {
        self.next_edition.is_none()
            && !self.membership.placement().is_draining(node)
            && self.peers.can_take(node, self.membership.version(), gateway)
    }

    pub(super) fn announce_arrival(&mut self, slot: Slot) {
        self.peers.announce_arrival(self.simulation.scene(), &self.ghosts, slot);
    }

    /// Makes an owned entity a ghost of `owner`'s, at the next epoch.
    pub(super) fn disown(&mut self, slot: Slot, owner: NodeId) {
        assert!(self.scene()[slot].is_owned(), "only its owner gives an entity up");
        self.peers.announce_departure(self.simulation.scene(), &self.ghosts, slot);
        self.ghosts.await_owner(&mut self.simulation, slot, owner, self.ghosts.epoch_of(slot) + 1);
    }

    /// The entity and, if it is a player, the pets that go where it goes.
    pub(super) fn with_followers(&self, slot: Slot) -> Vec<Slot> {
        [vec![slot], self.simulation.followers(slot)].concat()
    }

    /// Starts a hand-off. The entity's effects are held until it ends.
    pub(super) fn freeze(&mut self, slot: Slot) {
        self.with_followers(slot).into_iter().for_each(|it| self.effects.hold(self.body(it).id));
        self.simulation.freeze(slot);
    }

    /// Ends a hand-off that has committed, and passes the entity's effects on.
    pub(super) fn give_away(&mut self, slot: Slot, target: NodeId) -> EntityId {
        assert!(self.simulation.is_frozen(slot), "the stored state is that of the freeze");
        let entity = self.body(slot).id;
        self.disown(slot, target);
        self.effects.forward(entity, target, self.now_ms());
        entity
    }

    /// Routes effects until one is for an entity that acts here, and gives that one.
    pub(super) fn next_local_effect(&mut self) -> Option<(Slot, Effect)> {
        loop {
            let effect = self.effects.next()?;
            let node = match self.scene().slot_of(effect.target) {
                Some(slot) if !self.scene()[slot].is_owned() => Some(self.ghosts.owner_of(slot)),
                Some(slot)
                    if self.simulation.has_actor(slot) && !self.simulation.is_frozen(slot) =>
                {
                    let Some(kind) = effect.effect.and_then(|effect| effect.kind) else { continue };
                    return Some((slot, kind));
                }
                // A ground item, or a player that is leaving the world.
                Some(_) => None,
                None => self.effects.forwarded_to(effect.target),
            };
            if let Some(node) = node.filter(|&node| node != self.node() && effect.hops < HOPS_MAX) {
                self.post(
                    node,
                    mail::Kind::Effect(RoutedEffect { hops: effect.hops + 1, ..effect }),
                );
            }
        }
    }

    /// Handles the simulation's events in order, up to the next that concerns a player. Gives that
    /// one if `is_wanted` picks its player, and else leaves it.
    pub(super) fn next_player_event(
        &mut self,
        is_wanted: impl Fn(CharacterId) -> bool,
    ) -> Option<(CharacterId, PlayerEvent)> {
        let may_take = |event: &Event| !matches!(event, Event::Player(it, _) if !is_wanted(*it));
        loop {
            match self.simulation.poll_event_if(may_take)? {
                Event::Player(character, event) => return Some((character, event)),
                Event::Spawned { slot, owner } => {
                    let of_group =
                        || self.simulation.group_of(slot).map(|it| self.ghosts.group_epoch(it));
                    let epoch = owner.map(|owner| self.ghosts.epoch_of(owner)).or_else(of_group);
                    self.ghosts.own(slot, epoch.unwrap_or(0))
                }
                Event::Spawn(spawn) => self.spawn(*spawn),
                Event::Revealed(slot) => self.announce_arrival(slot),
                Event::Destroyed(slot) => {
                    self.ghosts.bury(self.now_ms(), self.body(slot).id, self.ghosts.epoch_of(slot))
                }
                Event::Shown(slot, message) => self.journal.record(&self.simulation, slot, message),
                Event::Send { target, effect } => self.effects.send(target, effect),
                // No heartbeat brings it, so it must reach the peers whose link is down too.
                Event::Retreat(retreat) => {
                    self.peers.post_to_all(&self.membership, &mail::Kind::Retreat(retreat))
                }
                Event::Publish(publication) => self.publish(*publication),
                Event::TransactForWorld(entity, transaction) => {
                    let node = self.node();
                    if let Err(text) =
                        self.world_transactions.start(&mut self.jobs, node, entity, *transaction)
                    {
                        self.simulation.complain(text);
                    }
                }
                Event::DropLoot { source: monster, space, goods, spot } => {
                    let (node, instance) =
                        (self.node(), self.membership.placement().instance_in(space));
                    let loot = DropLoot { node, monster, goods, spot: Some(spot), instance };
                    self.jobs.ask_for_loot(job::Kind::DropLoot(loot));
                }
                Event::RemoveLoot(heap) => {
                    let removal =
                        Expire { node: self.node(), time_ms: self.now_ms(), entities: vec![heap] };
                    self.jobs.ask_for_loot(job::Kind::Expire(removal));
                }
                Event::MoveDoor { door, open } => self.move_door(door, open),
                // Every node gets this event, and the one that holds the door acts on it.
                Event::DoorDue(door) => {
                    let cell = door.data(self.world()).area.first();
                    if self.membership.holds(ZoneId::at(self.world(), door.space, cell))
                        && !self.simulation.is_doorway_taken(door)
                    {
                        self.move_door(door, false);
                    }
                }
                Event::RouteRequested(slot, id) => traces::begin_route(self, id, slot, None),
            }
        }
    }
}
