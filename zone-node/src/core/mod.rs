//! The zone logic. It is told events and the time, and asked for outputs: it has no socket,
//! clock, lock or unordered iteration, so the shell and the simulator drive the same code.

mod actors;
mod admission;
mod balance;
mod bodies;
mod cache;
mod commands;
mod curve;
mod departure;
mod doors;
mod doorways;
mod effects;
mod feed;
mod ghosts;
mod ground;
mod heartbeat;
mod herds;
mod holds;
mod honesty;
mod instances;
mod interest;
mod inventories;
mod io;
mod journal;
mod landing;
mod life;
mod mailbox;
mod outbox;
mod path_work;
mod peers;
mod placement;
mod player;
mod reload;
mod retreats;
mod route;
mod routing;
mod saving;
mod scene;
mod sectors;
mod spawners;
mod stats;
mod strain;
mod summonses;
mod surroundings;
mod timers;
mod traces;
mod turns;
mod valuables;
mod variables;
mod vision;
mod walking;
mod work_queue;
mod zones;

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::Arc,
    time::Duration,
};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use tessera_proto::cluster::{
    Outcome, Roster, RoutedEffect, gateway_request::Kind as Request, job,
};
use tessera_rules::boundary::{Body, CharacterId, DoorId, EntityId, Scripts, Stimulus};
use tessera_runtime::placement::Placement;
use tessera_runtime::{death_watch::DeathWatch, trace::Tracer};
use tessera_world::{Grid, SpaceId, World};

use self::{
    actors::Actors,
    admission::Loading,
    doors::Doors,
    feed::Feed,
    ground::Ground,
    heartbeat::Pulse,
    herds::Herds,
    holds::Holds,
    instances::Instances,
    interest::Interests,
    journal::Journal,
    life::Life,
    outbox::Outbox,
    peers::Peer,
    placement::Planner,
    player::Player,
    retreats::Retreats,
    routing::Routing,
    scene::{Scene, Slot},
    stats::Tally,
    strain::Gauge,
    timers::Timers,
    traces::Work,
    variables::Variables,
    vision::Vision,
    zones::{ZoneId, Zones},
};
pub use self::{io::*, placement::first_placement, strain::Strain};

/// The low bits of an entity id count within an incarnation, whose id fills the rest.
const ENTITY_SERIAL_BITS: u32 = 40;

pub struct ZoneCore {
    config: Config,
    edition: u64,
    world: Arc<World>,
    scripts: Option<Arc<Scripts>>,
    /// It waits for all that is between nodes, or named by index in a job, to settle.
    next_edition: Option<Edition>,
    node: NodeId,
    now_ms: u64,
    rng: fastrand::Rng,
    life: Life,
    gauge: Gauge,
    zones: Zones,
    roster: Roster,
    placement: Placement,
    instances: Instances,
    variables: Variables,
    retreats: Retreats,
    planner: Planner,
    watch: DeathWatch,
    herds: Herds,
    scene: Scene,
    actors: Actors,
    holds: Holds,
    ground: Ground,
    feed: Feed,
    doors: Doors,
    journal: Journal,
    /// Delivered before the event or tick that raised them ends.
    effects: VecDeque<RoutedEffect>,
    /// For entities that are frozen, or on their way here.
    held_effects: BTreeMap<EntityId, Vec<RoutedEffect>>,
    /// Where entities that have lately been handed off went.
    forwarding: BTreeMap<EntityId, (NodeId, timers::TimerId)>,
    /// Side by side in memory, since every tick goes through them all.
    players: IndexMap<CharacterId, Player, FxBuildHasher>,
    loading: BTreeMap<CharacterId, Loading>,
    /// Since when more players have been due a hand-off than may be frozen at once.
    crossings_wait_since_ms: Option<u64>,
    gateways: BTreeSet<GatewayId>,
    peers: BTreeMap<NodeId, Peer>,
    interests: Interests,
    /// The players that the present event or tick has given a motion.
    set_off: Vec<Slot>,
    /// The players that have got somewhere without walking, which scripts have yet to notice.
    placed: BTreeSet<CharacterId>,
    /// For entities lately removed, the epoch below which news of them is stale.
    tombstones: BTreeMap<EntityId, (u64, timers::TimerId)>,
    timers: Timers<Alarm>,
    routing: Routing,
    vision: Vision,
    outbox: Outbox,
    /// Whose each job in flight is.
    jobs: BTreeMap<u64, Asker>,
    pulse: Pulse,
    last_entity: EntityId,
    tally: Tally,
    tracer: Tracer<Work>,
}

/// Whom a job's outcome is for.
#[derive(Clone, Copy)]
enum Asker {
    Player(CharacterId),
    Loading(CharacterId),
    ClaimingHerd(ZoneId),
    PassingHerd(ZoneId),
    Loot,
    Expiry,
    Door(DoorId),
    OpeningInstance(CharacterId),
    ClosingInstance(u64),
    Swap(u64),
    Heartbeat,
    Placement,
    Watch(NodeId),
    Nobody,
}

/// What a timer does. One that names a slot is cancelled before that slot is freed.
#[derive(Clone, Copy, Debug)]
enum Alarm {
    Mind(Slot),
    Spawn { spawner: u32 },
    ForwardingOver(EntityId),
    NextStretch(Slot),
    RouteOverdue(Slot),
    GhostExpired(Slot),
    TombstoneExpired(EntityId),
    LingerOver(CharacterId),
    Queue(CharacterId),
    Inventory(CharacterId),
    CloseDoor(DoorId),
    Checkpoints { round: u64 },
}

impl ZoneCore {
    pub fn new(
        config: Config,
        Edition { number: edition, world, scripts }: Edition,
        node: NodeId,
        roster: &Roster,
        seed: u64,
        now_ms: u64,
    ) -> Self {
        let scene = Scene::new(&world);
        let mut core = Self {
            watch: DeathWatch::new(node, config.tick_ms),
            config,
            node,
            now_ms,
            rng: fastrand::Rng::with_seed(seed),
            life: Life::default(),
            gauge: Gauge::default(),
            zones: Zones::new(&world),
            planner: Planner::default(),
            herds: Herds::new(&world),
            doors: Doors::new(&world),
            held_effects: BTreeMap::new(),
            roster: Roster::default(),
            placement: Placement::default(),
            instances: Instances::default(),
            variables: Variables::default(),
            retreats: Retreats::default(),
            interests: Interests::new(&scene.sectors),
            routing: Routing::new(world.movement),
            scene,
            edition,
            world,
            scripts,
            next_edition: None,
            set_off: Vec::new(),
            placed: BTreeSet::new(),
            holds: Holds::default(),
            ground: Ground::default(),
            feed: Feed::default(),
            journal: Journal::default(),
            effects: VecDeque::new(),
            forwarding: BTreeMap::new(),
            pulse: Pulse::default(),
            actors: Actors::default(),
            players: IndexMap::default(),
            loading: BTreeMap::new(),
            crossings_wait_since_ms: None,
            gateways: BTreeSet::new(),
            peers: BTreeMap::new(),
            tombstones: BTreeMap::new(),
            timers: Timers::default(),
            vision: Vision::default(),
            outbox: Outbox::default(),
            jobs: BTreeMap::new(),
            last_entity: node << ENTITY_SERIAL_BITS,
            tally: Tally::default(),
            tracer: Tracer::default(),
        };
        core.outbox.edition = edition;
        core.adopt_roster(roster.clone());
        core.checkpoint_round(0);
        core
    }

    pub fn handle(&mut self, now_ms: u64, event: Event) {
        if !self.advance_to(now_ms) {
            return;
        }
        match event {
            Event::GatewayUp(gateway) => _ = self.gateways.insert(gateway),
            Event::GatewayDown(gateway) => self.lose_gateway(gateway),
            Event::FromGateway(gateway, batch) => {
                for request in batch.requests {
                    self.trace_request(&request);
                    let (character, caller) =
                        (request.character, player::Caller { gateway, session: request.session });
                    match request.kind {
                        Some(Request::Command(command)) => {
                            self.receive_command(character, caller, request.epoch, command)
                        }
                        Some(Request::Attach(attach)) => {
                            self.attach(character, caller, attach.epoch)
                        }
                        Some(Request::Detach(_)) => self.detach(character, caller),
                        None => {}
                    }
                }
            }
            Event::PeerUp(peer) => self.link_peer(peer),
            Event::PeerDown(peer) => self.unlink_peer(peer),
            Event::FromPeer(peer, batch) => self.receive_from_peer(peer, batch),
            Event::Outcomes(outcomes) => {
                outcomes.into_iter().for_each(|(job, outcome)| self.finish_job(job, outcome))
            }
            Event::Paths(answers) => {
                answers.into_iter().for_each(|answer| self.receive_route(answer))
            }
            Event::Roster(roster) => self.adopt_roster(roster),
            Event::Content(edition) => self.expect_edition(edition),
            Event::Stop => self.start_draining(),
        }
        self.deliver_effects();
        self.show_peers_early();
        self.flush();
    }

    pub fn tick(&mut self, now_ms: u64) {
        if !self.advance_to(now_ms) {
            return;
        }
        self.scene.advance(self.now_ms);
        self.keep_bodies_apart();
        self.report_steps();
        self.wake_monsters();
        self.deliver_effects();
        for due in self.timers.due(self.now_ms) {
            if let Some(alarm) = self.timers.cancel(due) {
                self.ring(due, alarm);
                self.deliver_effects();
            }
        }
        self.show_players();
        self.show_peers();
        self.scene.end_tick();
        self.journal.end_tick(self.now_ms);
        // After the showing, so that what freezes has nothing left to tell.
        self.reload_if_settled();
        self.advance_entries();
        self.start_departures();
        self.pass_herds();
        self.close_empty_instances();
        self.deliver_effects();
        self.log_scripts();
        self.end_if_drained();
        self.show_life();
        self.set_off.clear();
        self.flush();
    }

    /// To be called after a tick, with what it and the events before it took.
    pub fn note_work(&mut self, work: Duration) {
        self.gauge.observe(work, self.config.tick_ms);
        self.outbox.is_full = self.gauge.strain() == Strain::Full;
    }

    pub fn poll_output(&mut self) -> Option<Output> {
        self.outbox.poll()
    }

    pub fn stats(&self) -> Stats {
        Stats {
            is_serving: self.is_serving(),
            is_draining: self.life.is_draining(),
            zones: self.placement.holders().filter(|&holder| holder == Some(self.node)).count(),
            players: self.players.len(),
            monsters: self.actors.monsters(),
            ghosts: self.scene.ghosts(),
            peers: self.peers.values().filter(|peer| peer.link.is_some()).count(),
            timers: self.timers.len(),
            jobs_in_flight: self.jobs.len(),
            hand_offs: self.tally.hand_offs,
            strain: self.gauge.strain(),
            deferred_updates: self.vision.deferred_updates,
            edition: self.edition,
            script_errors: self.tally.script_errors,
            refused_walks: self.tally.refused_walks,
            throttled_commands: self.tally.throttled_commands,
        }
    }

    /// What this node owns, each with its epoch: the truth that views are checked against.
    pub fn owned(&self) -> impl Iterator<Item = (&Body, u64)> {
        self.scene
            .iter()
            .filter(|(_, entity)| entity.is_owned())
            .map(|(_, entity)| (&entity.body, entity.epoch))
    }

    /// Of the edition that it runs.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// With the doors as this node has them.
    pub fn grid(&self, space: SpaceId) -> &Grid {
        self.doors.grid(space)
    }

    /// Returns whether this node still acts.
    fn advance_to(&mut self, now_ms: u64) -> bool {
        self.now_ms = self.now_ms.max(now_ms);
        !self.life.is_over
    }

    fn ring(&mut self, timer: timers::TimerId, alarm: Alarm) {
        match alarm {
            Alarm::Mind(slot) => {
                self.actors[slot].timer = None;
                if !self.is_frozen(slot) {
                    self.stimulate(slot, Stimulus::Alarm);
                }
            }
            Alarm::Spawn { spawner } => self.spawn_as_planned(spawner, timer),
            Alarm::ForwardingOver(entity) => _ = self.forwarding.remove(&entity),
            Alarm::NextStretch(slot) => self.publish_next_stretch(slot),
            Alarm::RouteOverdue(slot) => self.route_overdue(slot),
            Alarm::GhostExpired(slot) => self.remove_body(slot, false),
            Alarm::TombstoneExpired(entity) => _ = self.tombstones.remove(&entity),
            Alarm::LingerOver(character) => self.leave_world(character),
            Alarm::Queue(character) => self.work_off_queue(character),
            Alarm::Inventory(character) => self.tell_inventory_if_due(character),
            Alarm::CloseDoor(door) => self.close_if_clear(door),
            Alarm::Checkpoints { round } => self.checkpoint_round(round),
        }
    }

    /// Returns the job's number.
    fn ask(&mut self, asker: Asker, kind: job::Kind) -> u64 {
        let (number, mut job) = (self.outbox.next_job(), kind.into());
        self.trace_job(number, asker, &mut job);
        self.outbox.job(number, job);
        self.jobs.insert(number, asker);
        number
    }

    fn finish_job(&mut self, job: u64, outcome: Outcome) {
        let (Some(asker), Some(outcome)) = (self.jobs.remove(&job), outcome.kind) else { return };
        match asker {
            _ if self.life.is_over => {}
            Asker::Player(character) => self.finish_saving(character, outcome),
            Asker::Loading(character) => self.finish_loading(character, outcome),
            Asker::ClaimingHerd(zone) => self.finish_claiming_herd(zone, outcome),
            Asker::PassingHerd(zone) => self.finish_passing_herd(zone, outcome),
            Asker::Loot => self.finish_loot(outcome),
            Asker::Expiry => self.finish_expiry(outcome),
            Asker::Door(door) => self.finish_moving_door(door, outcome),
            Asker::OpeningInstance(character) => self.finish_entering(character, outcome),
            Asker::ClosingInstance(id) => self.finish_closing(id, outcome),
            Asker::Swap(number) => self.finish_swap(number, outcome),
            Asker::Heartbeat => self.finish_beat(outcome),
            Asker::Placement => self.finish_placing(outcome),
            Asker::Watch(node) => {
                if let Some(roster) = self.watch.take_outcome(self.now_ms, node, outcome) {
                    self.adopt_roster(roster);
                }
            }
            Asker::Nobody => {}
        }
    }

    fn flush(&mut self) {
        if !self.life.is_over {
            let mut paths = self.routing.take_queries(self.now_ms, self.edition);
            paths.closed_doors = self.doors.closed_for(&self.world, &paths.queries);
            self.outbox.flush(paths);
        }
    }

    fn log_scripts(&mut self) {
        if let Some(scripts) = &self.scripts {
            self.tally.script_errors += scripts.take_error_count();
            scripts.take_log().into_iter().for_each(|it| self.outbox.push(Output::ScriptLog(it)));
        }
    }

    fn next_entity_id(&mut self) -> EntityId {
        self.last_entity += 1;
        self.last_entity
    }
}
