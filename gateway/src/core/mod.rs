//! The gateway's logic. It is told events and the time, and asked for outputs: it has no socket,
//! clock, lock or unordered iteration, so the shell and the simulator drive the same code.

mod anteroom;
mod assets;
mod attempts;
mod bulletin;
mod characters;
mod chat;
mod chat_budget;
mod config;
mod connection;
mod edition;
mod entries;
mod io;
mod jobs;
mod limits;
mod log_in;
mod manifest;
pub mod names;
mod queue;
mod rate;
mod requests;
mod resume;
mod routing;
mod screening;
mod send_buffer;
mod session;
mod stats;
mod trace_orders;
mod traces;
mod watching;
mod writing;

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    mem,
    sync::Arc,
};

use rustc_hash::FxHashMap;
use tessera_proto::{
    client::DisconnectReason,
    cluster::{GatewayBatch, Job, Roster, SigningKey},
};
use tessera_runtime::{death_watch::DeathWatch, placement::Placement, trace::Tracer};

use self::{
    anteroom::Anteroom, assets::Assets, attempts::Attempts, chat::Switchboard,
    connection::Connection, limits::Strangers, queue::Queue, resume::Signer, session::SessionKey,
    stats::Tally, trace_orders::TraceOrders, traces::Work, writing::Writes,
};
pub use self::{
    config::Config,
    edition::Edition,
    io::*,
    limits::{Refusals, subscriber},
    rate::Rate,
    trace_orders::{TRACE_SECONDS_MAX, trace_order},
};

pub struct GatewayCore {
    config: Config,
    edition: Edition,
    /// The last that differed from the edition's, so that a download under way can end.
    former_assets: Arc<Assets>,
    now_ms: u64,
    rng: fastrand::Rng,
    stopping: bool,
    connections: FxHashMap<ConnectionId, Connection>,
    /// When each connection next needs a look.
    alarms: BTreeSet<(u64, ConnectionId)>,
    sessions: FxHashMap<SessionKey, ConnectionId>,
    strangers: Strangers,
    queue: Queue,
    entries: entries::Entries,
    anteroom: Anteroom,
    attempts: Attempts,
    checks_in_flight: usize,
    /// Of characters, by account.
    accounts: limits::AccountAllowances,
    signer: Signer,
    bulletin: bulletin::Reader,
    chat: Switchboard,
    roster: Roster,
    /// The roster, on the edition's spaces.
    placement: Placement,
    watch: DeathWatch,
    /// Whom each question in flight is about.
    suspects: BTreeMap<u64, NodeId>,
    /// The nodes whose link is up, each with what the next tick will send it.
    nodes: BTreeMap<NodeId, GatewayBatch>,
    /// Those whose batch holds a valuable, and so goes at once. Sent with the tick, its commit
    /// would miss the node's own, and its result wait for another.
    hurried: BTreeSet<NodeId>,
    /// But not before this: many small commits would cost the database more than two a tick.
    hurry_from_ms: u64,
    /// Whose each job in flight is.
    jobs: BTreeMap<u64, ConnectionId>,
    unsent_jobs: Vec<(u64, Job)>,
    last_job: u64,
    writes: Writes,
    outputs: VecDeque<Output>,
    tally: Tally,
    tracer: Tracer<Work>,
    trace_orders: TraceOrders,
}

impl GatewayCore {
    /// All gateways share `key`. `seed` must differ between them: it makes their jobs' nonces.
    pub fn new(config: Config, edition: Edition, key: &SigningKey, seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        Self {
            attempts: Attempts::new(&config),
            chat: Switchboard::new(rng.u64(..), config.chat_lines),
            watch: DeathWatch::new(0, config.tick_ms),
            suspects: BTreeMap::new(),
            config,
            edition,
            former_assets: Arc::default(),
            now_ms: 0,
            rng,
            stopping: false,
            connections: FxHashMap::default(),
            alarms: BTreeSet::new(),
            sessions: FxHashMap::default(),
            strangers: Strangers::default(),
            queue: Queue::default(),
            entries: entries::Entries::default(),
            anteroom: Anteroom::default(),
            checks_in_flight: 0,
            accounts: limits::AccountAllowances::default(),
            signer: Signer::new(&key.key),
            bulletin: bulletin::Reader::default(),
            roster: Roster::default(),
            placement: Placement::default(),
            nodes: BTreeMap::new(),
            hurried: BTreeSet::new(),
            hurry_from_ms: 0,
            jobs: BTreeMap::new(),
            unsent_jobs: Vec::new(),
            last_job: 0,
            writes: Writes::default(),
            outputs: VecDeque::new(),
            tally: Tally::default(),
            tracer: Tracer::default(),
            trace_orders: TraceOrders::default(),
        }
    }

    pub fn handle(&mut self, now_ms: u64, event: Event, sockets: &mut impl Sockets) {
        self.now_ms = self.now_ms.max(now_ms);
        match event {
            Event::Connected(id, address) => self.greet(id, address),
            Event::TurnedAway(id, address, detail) => {
                self.greet(id, address);
                self.end(id, DisconnectReason::TooManyConnections, detail);
            }
            Event::Received(id, bytes) => self.receive(id, bytes),
            Event::Overhead(id, frames) => self.count_overhead(id, frames),
            Event::Disconnected(id) => self.forget(id, sockets),
            Event::NodeUp(node) if self.placement.is_dead(node) => {}
            Event::NodeUp(node) => _ = self.nodes.insert(node, GatewayBatch::default()),
            Event::NodeDown(node) => {
                self.watch.link_down(node);
                self.lose_node(node);
            }
            Event::FromNode(node, batch) => {
                self.watch.heard(self.now_ms, node);
                self.receive_from_node(node, batch);
                self.hurry_overdue(node);
            }
            Event::Outcomes(outcomes) => {
                outcomes.into_iter().for_each(|(job, outcome)| self.finish_job(job, outcome.kind))
            }
            Event::Checked(id, verdict) => self.finish_check(id, verdict),
            Event::Broadcasts(all) => all.into_iter().for_each(|one| self.hear_broadcast(one)),
            Event::Roster(roster) => self.adopt_roster(roster),
            Event::Content(edition) => self.adopt_edition(edition),
            Event::Stop => self.stop(),
        }
        self.write_urgent(sockets);
        self.send_jobs();
    }

    /// Sends the nodes their commands, and ends the period in which a client gets one write.
    pub fn tick(&mut self, now_ms: u64, sockets: &mut impl Sockets) {
        self.now_ms = self.now_ms.max(now_ms);
        self.admit_from_anteroom();
        let later = self.alarms.split_off(&(self.now_ms + 1, 0));
        for (_, id) in mem::replace(&mut self.alarms, later) {
            self.look_after(id);
        }
        self.drop_strangers();
        self.tell_places();
        self.read_bulletin();
        self.watch_nodes();
        self.send_world_lines();
        self.repeat_trace_orders();
        self.end_period(sockets);
        self.send_hurried();
        for (&node, batch) in self.nodes.iter_mut().filter(|(_, batch)| !batch.requests.is_empty())
        {
            self.outputs.push_back(Output::ToNode(node, mem::take(batch)));
        }
        self.send_jobs();
    }

    pub fn poll_output(&mut self) -> Option<Output> {
        // Only now, so that the valuables of all events since the last call share a batch.
        if self.hurry_from_ms <= self.now_ms {
            self.send_hurried();
        }
        self.outputs.pop_front()
    }

    fn send_hurried(&mut self) {
        while let Some(node) = self.hurried.pop_first() {
            self.hurry_from_ms = self.now_ms + self.config.tick_ms / 2;
            if let Some(batch) = self.nodes.get_mut(&node).filter(|it| !it.requests.is_empty()) {
                self.outputs.push_back(Output::ToNode(node, mem::take(batch)));
            }
        }
    }

    pub fn stats(&self) -> Stats {
        let is_linked =
            |holder: Option<NodeId>| holder.is_some_and(|node| self.nodes.contains_key(&node));
        Stats {
            connections: self.connections.len(),
            players: self.sessions.len(),
            ready: self.placement.version() > 0 && self.placement.holders().all(is_linked),
            edition: self.edition.number,
            jobs_in_flight: self.jobs.len(),
            commands: self.tally.commands,
            dropped_slow: self.tally.dropped_slow,
            dropped_chat: self.chat.dropped_lines,
            refusals: self.tally.refusals,
        }
    }

    fn stop(&mut self) {
        self.stopping = true;
        for id in BTreeSet::from_iter(self.connections.keys().copied()) {
            self.end(id, DisconnectReason::Shutdown, "the server is stopping");
        }
    }

    /// The connections that are in the world. A copy, since serving one may end it.
    fn players(&self) -> Vec<ConnectionId> {
        let mut players = Vec::from_iter(self.sessions.values().copied());
        players.sort_unstable();
        players
    }
}
