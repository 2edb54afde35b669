//! The node: it takes each event to the part that owns the data, and runs the parts in order in a tick.

mod feed;
mod heartbeat;
mod lifecycle;
mod peer_input;
mod reload;
mod roster;
mod stats;

use std::{collections::VecDeque, time::Duration};

use tessera_proto::cluster::{FindPathsRequest, Outcome, Roster, outcome::Kind};
use tessera_rules::boundary::Stimulus;
use tessera_runtime::death_watch::DeathWatch;

use self::{heartbeat::Heartbeats, lifecycle::Lifecycle};
use super::{
    io::{Config, Edition, Event, NodeId, Output},
    load_level::{LoadGauge, LoadLevel},
    ownership::{Context, Ground, Players, SpawnGroups, Work, WorldHooks},
    placement::{EmptyInstances, Planner},
    simulation::Simulation,
    store::Asker,
    vision::{Sender, Vision},
};

/// The low bits of an entity id count within an incarnation, whose id fills the rest.
const ENTITY_SERIAL_BITS: u32 = 40;

pub struct ZoneCore {
    cx: Context,
    players: Players,
    spawn_groups: SpawnGroups,
    ground: Ground,
    world_hooks: WorldHooks,
    vision: Vision,
    planner: Planner,
    empty_instances: EmptyInstances,
    heartbeats: Heartbeats,
    death_watch: DeathWatch,
    lifecycle: Lifecycle,
    load: LoadGauge,
    edition: u64,
    outputs: VecDeque<Output>,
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
        let (tick_ms, last_entity) = (config.tick_ms, node << ENTITY_SERIAL_BITS);
        let simulation = Simulation::new(world, scripts, tick_ms, last_entity, seed, now_ms);
        let mut cx = Context::new(config, simulation, node, edition);
        let mut core = Self {
            players: Players::new(&mut cx),
            cx,
            spawn_groups: SpawnGroups::default(),
            ground: Ground::default(),
            world_hooks: WorldHooks::default(),
            vision: Vision::default(),
            planner: Planner::default(),
            empty_instances: EmptyInstances::default(),
            heartbeats: Heartbeats::default(),
            death_watch: DeathWatch::new(node, tick_ms),
            lifecycle: Lifecycle::default(),
            load: LoadGauge::default(),
            edition,
            outputs: VecDeque::new(),
        };
        core.adopt_roster(roster.clone());
        core
    }

    pub fn handle(&mut self, now_ms: u64, event: Event) {
        self.cx.simulation.set_time(now_ms);
        if self.lifecycle.is_over() {
            return;
        }
        match event {
            Event::GatewayUp(gateway) => self.cx.gateways.link(gateway),
            Event::GatewayDown(gateway) => {
                self.cx.gateways.unlink(gateway);
                self.players.lose_gateway(&mut self.cx, gateway);
            }
            Event::FromGateway(gateway, batch) => {
                for request in batch.requests {
                    self.players.receive_request(&mut self.cx, gateway, request);
                }
            }
            Event::PeerUp(peer) => self.link_peer(peer),
            Event::PeerDown(peer) => self.unlink_peer(peer),
            Event::FromPeer(peer, batch) => self.receive_from_peer(peer, batch),
            Event::Outcomes(outcomes) => {
                for (job, outcome) in outcomes {
                    self.finish_job(job, outcome);
                    self.players.handle_events(&mut self.cx);
                }
            }
            Event::Paths(answers) => {
                answers.into_iter().for_each(|answer| self.cx.simulation.receive_route(answer))
            }
            Event::Roster(roster) => self.adopt_roster(roster),
            Event::Content(edition) => self.expect_edition(edition),
            Event::Stop => self.start_draining(),
        }
        self.settle();
        self.cx.peers.show_early(&mut self.cx.simulation, &self.cx.ghosts);
        self.flush();
    }

    pub fn tick(&mut self, now_ms: u64) {
        self.cx.simulation.set_time(now_ms);
        if self.lifecycle.is_over() {
            return;
        }
        self.simulate();
        self.show();
        // After the showing, so that an entity that freezes has nothing left to tell.
        self.reload_if_settled();
        self.players.advance_entries(&mut self.cx);
        self.players.start_departures(&mut self.cx);
        self.spawn_groups.start_departures(&mut self.cx);
        self.close_empty_instances();
        let is_outdated = self.edition < self.cx.membership.roster().edition;
        self.players.deliver_messages(&mut self.cx, is_outdated);
        if self.heartbeats.cursor().is_some() {
            self.world_hooks.tick(&mut self.cx, self.edition);
        }
        self.settle();
        self.log_scripts();
        self.end_if_drained();
        self.show_life();
        // Peers get these motions with a tick, not early.
        self.cx.simulation.take_set_off();
        self.flush();
    }

    /// To be called after a tick, with the time that it and the events before it took.
    pub fn note_work(&mut self, work: Duration) {
        self.load.observe(work, self.cx.config.tick_ms);
        self.cx.simulation.set_overloaded(self.load.level() > LoadLevel::Normal);
    }

    pub fn poll_output(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    fn simulate(&mut self) {
        let Self { cx, players, .. } = self;
        cx.simulation.advance();
        for (slot, step) in cx.simulation.steps() {
            players.react(cx, slot, step);
        }
        for slot in cx.simulation.take_placed() {
            players.react(cx, slot, Stimulus::Placed);
        }
        cx.simulation.wake_monsters();
        players.deliver_effects(cx);
        players.fire_timers(cx);
        players.deliver_publications(cx);
        cx.simulation.drop_hidden_targets();
        players.deliver_effects(cx);
    }

    /// Delivers the effects and the spawns that wait.
    fn settle(&mut self) {
        self.players.deliver_effects(&mut self.cx);
        if !self.cx.spawns.is_empty() && !self.lifecycle.is_over() {
            self.spawn_groups.settle_spawns(&mut self.cx);
            self.players.deliver_effects(&mut self.cx);
        }
    }

    /// Tells clients and peers what has changed in this tick, and then forgets the changes.
    fn show(&mut self) {
        let Self { cx, players, vision, edition, .. } = self;
        let (now_ms, sender) = (cx.now_ms(), Sender { node: cx.node(), edition: *edition });
        players.show(cx, vision, sender);
        cx.peers.show(&mut cx.simulation, &cx.ghosts, &cx.journal);
        cx.simulation.end_tick();
        cx.journal.end_tick(now_ms);
        cx.ghosts.expire_tombstones(now_ms);
        cx.effects.expire_forwarding(now_ms);
    }

    fn finish_job(&mut self, job: u64, outcome: Outcome) {
        let (Some(asker), Some(outcome)) = (self.cx.jobs.finish(job), outcome.kind) else { return };
        let cx = &mut self.cx;
        match (asker, outcome) {
            _ if self.lifecycle.is_over() => {}
            (Asker::Player(character), Kind::Transacted(mut decided)) => {
                self.spread_changes(decided.changes.take().unwrap_or_default());
                self.players.finish_transaction(&mut self.cx, character, decided);
            }
            (Asker::Player(character), outcome) => {
                if self.players.finish_job(cx, character, outcome).is_err() {
                    self.die();
                }
            }
            (Asker::Loading(character), Kind::Claimed(claimed)) => {
                self.players.finish_loading(cx, character, Some(claimed))
            }
            (Asker::Loading(character), _) => self.players.finish_loading(cx, character, None),
            (Asker::OpeningInstance(character), Kind::Admitted(mut admitted)) => {
                self.adopt_roster(admitted.roster.take().unwrap_or_default());
                self.players.finish_entering(&mut self.cx, character, Some(admitted));
            }
            (Asker::OpeningInstance(character), _) => {
                self.players.finish_entering(cx, character, None)
            }
            (Asker::ClaimingGroup(zone), Kind::SpawnGroup(claimed)) => {
                self.spawn_groups.finish_claim(cx, zone, Some(claimed))
            }
            (Asker::ClaimingGroup(zone), _) => self.spawn_groups.finish_claim(cx, zone, None),
            (Asker::PassingGroup(_), Kind::Fenced(_)) => self.die(),
            (Asker::PassingGroup(zone), Kind::TargetDead(_)) => {
                self.spawn_groups.cancel_hand_off(cx, zone)
            }
            (Asker::PassingGroup(zone), _) => _ = self.spawn_groups.confirm_hand_off(cx, zone),
            (Asker::Loot, Kind::Changes(changes)) => self.spread_changes(changes),
            (Asker::Expiry, Kind::Changes(changes)) => {
                self.ground.finish_expiry(cx.now_ms(), !changes.ground.is_empty());
                self.spread_changes(changes);
            }
            (Asker::Door(door), Kind::Door(change)) => self.finish_moving_door(door, change),
            (Asker::WorldTransaction(number), Kind::WorldTransacted(decided)) => {
                self.finish_world_transaction(number, decided)
            }
            (Asker::WorldHook(run), Kind::Fetched(fetched)) => {
                self.world_hooks.finish_fetch(cx, run, fetched.found)
            }
            (Asker::WorldHook(run), Kind::WorldTransacted(decided)) => {
                self.world_hooks.finish_commit(cx, run, &decided);
                self.spread_changes(decided.changes.unwrap_or_default());
            }
            (Asker::Preparation(edition), Kind::WorldPrepared(prepared)) => {
                self.world_hooks.finish_preparing(edition, prepared)
            }
            (Asker::Heartbeat, Kind::Beat(beat)) => self.finish_beat(beat),
            // Any other outcome of these says that the node is fenced.
            (
                Asker::Expiry
                | Asker::Door(_)
                | Asker::WorldTransaction(_)
                | Asker::WorldHook(_)
                | Asker::Preparation(_)
                | Asker::Heartbeat,
                _,
            ) => self.die(),
            (Asker::ClosingInstance(id), outcome) => {
                self.empty_instances.finish_closing(id);
                self.adopt_any_roster(outcome);
            }
            (Asker::Placement, outcome) => {
                self.planner.finish_job();
                self.adopt_any_roster(outcome);
            }
            (Asker::DeathWatch(node), outcome) => {
                let roster = self.death_watch.take_outcome(cx.now_ms(), node, outcome);
                roster.into_iter().for_each(|roster| self.adopt_roster(roster));
            }
            (Asker::Loot | Asker::Nobody, _) => {}
        }
    }

    fn log_scripts(&mut self) {
        if let Some(scripts) = self.cx.simulation.scripts() {
            self.cx.counts.script_errors += scripts.take_error_count();
            self.outputs.extend(scripts.take_log().into_iter().map(Output::ScriptLog));
        }
    }

    fn flush_closed_batches(&mut self) {
        let screens_chat = self.cx.simulation.scripts().is_some_and(|it| it.screens_chat());
        let is_full = self.load.level() == LoadLevel::Full;
        let batches =
            self.cx.gateways.take_closed(is_full, (!screens_chat).then_some(self.edition));
        self.outputs.extend(batches.map(|(gateway, batch)| Output::ToGateway(gateway, batch)));
    }

    /// Turns what the parts have gathered into outputs. A node that has ended starts nothing more.
    fn flush(&mut self) {
        if self.lifecycle.is_over() {
            return;
        }
        self.cx.gateways.close_batches();
        self.flush_closed_batches();
        let Self { cx, outputs, .. } = self;
        outputs.extend(cx.peers.take_batches().map(|(peer, batch)| Output::ToPeer(peer, batch)));
        let jobs = cx.jobs.take_unsent();
        if !jobs.is_empty() {
            outputs.push_back(Output::Jobs(jobs));
        }
        let (mut queries, closed_doors) = cx.simulation.take_path_queries();
        if !queries.is_empty() {
            queries.iter_mut().for_each(|it| it.trace = cx.tracer.context(&Work::Route(it.id)));
            outputs.push_back(Output::Paths(FindPathsRequest {
                queries,
                closed_doors,
                edition: self.edition,
            }));
        }
    }
}
