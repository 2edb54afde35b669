//! The gateway's logic. It is told events and the time, and asked for outputs: it has no socket,
//! clock, lock or unordered iteration, so the shell and the simulator drive the same code.

mod assets;
mod connection;
mod io;
mod log_in;
mod manifest;
mod names;
mod requests;
mod routing;
mod send_buffer;
mod session;
mod writing;

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    mem,
    sync::Arc,
};

use rustc_hash::FxHashMap;
use tessera_proto::{
    Placement,
    client::DisconnectReason,
    cluster::{GatewayBatch, Job, Roster, job},
};
use tessera_world::World;

pub use self::io::*;
use self::{assets::Assets, connection::Connection, session::SessionKey, writing::Writes};

pub struct GatewayCore {
    config: Config,
    world: Arc<World>,
    assets: Assets,
    now_ms: u64,
    rng: fastrand::Rng,
    stopping: bool,
    connections: FxHashMap<ConnectionId, Connection>,
    /// When each connection next needs a look.
    alarms: BTreeSet<(u64, ConnectionId)>,
    sessions: BTreeMap<SessionKey, ConnectionId>,
    log_ins: log_in::Queue,
    placement: Placement,
    /// The nodes whose link is up, each with what the next tick will send it.
    nodes: BTreeMap<NodeId, GatewayBatch>,
    /// Whose each job in flight is.
    jobs: BTreeMap<u64, ConnectionId>,
    unsent_jobs: Vec<(u64, Job)>,
    last_job: u64,
    writes: Writes,
    outputs: VecDeque<Output>,
    dropped_slow: u64,
}

impl GatewayCore {
    /// `seed` must differ between gateways: it makes their jobs' nonces.
    pub fn new(config: Config, world: Arc<World>, seed: u64) -> Self {
        Self {
            config,
            assets: Assets::new(&world),
            world,
            now_ms: 0,
            rng: fastrand::Rng::with_seed(seed),
            stopping: false,
            connections: FxHashMap::default(),
            alarms: BTreeSet::new(),
            sessions: BTreeMap::new(),
            log_ins: log_in::Queue::default(),
            placement: Placement::default(),
            nodes: BTreeMap::new(),
            jobs: BTreeMap::new(),
            unsent_jobs: Vec::new(),
            last_job: 0,
            writes: Writes::default(),
            outputs: VecDeque::new(),
            dropped_slow: 0,
        }
    }

    pub fn handle(&mut self, now_ms: u64, event: Event, sockets: &mut impl Sockets) {
        self.now_ms = self.now_ms.max(now_ms);
        match event {
            Event::Connected(id) => self.greet(id),
            Event::Received(id, bytes) => self.receive(id, bytes),
            Event::Disconnected(id) => self.forget(id, sockets),
            Event::NodeUp(node) if self.placement.is_dead(node) => {}
            Event::NodeUp(node) => _ = self.nodes.insert(node, GatewayBatch::default()),
            Event::NodeDown(node) => self.lose_node(node),
            Event::FromNode(node, batch) => {
                self.receive_from_node(node, batch);
                self.writes.hurry_overdue();
            }
            Event::Outcomes(outcomes) => {
                outcomes.into_iter().for_each(|(job, outcome)| self.finish_job(job, outcome))
            }
            Event::Roster(roster) => self.adopt_roster(&roster),
            Event::Stop => self.stop(),
        }
        self.write_urgent(sockets);
        self.send_jobs();
    }

    /// Sends the nodes their commands, and ends the period in which a client gets one write.
    pub fn tick(&mut self, now_ms: u64, sockets: &mut impl Sockets) {
        self.now_ms = self.now_ms.max(now_ms);
        let later = self.alarms.split_off(&(self.now_ms + 1, 0));
        for (_, id) in mem::replace(&mut self.alarms, later) {
            self.look_after(id);
        }
        self.tell_places();
        self.write_all(sockets);
        for (&node, batch) in self.nodes.iter_mut().filter(|(_, batch)| !batch.requests.is_empty())
        {
            self.outputs.push_back(Output::ToNode(node, mem::take(batch)));
        }
        self.send_jobs();
    }

    pub fn poll_output(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    pub fn stats(&self) -> Stats {
        let is_linked =
            |holder: Option<NodeId>| holder.is_some_and(|node| self.nodes.contains_key(&node));
        Stats {
            connections: self.connections.len(),
            players: self.sessions.len(),
            ready: self.placement.version() > 0 && self.placement.holders().all(is_linked),
            dropped_slow: self.dropped_slow,
        }
    }

    fn adopt_roster(&mut self, roster: &Roster) {
        if roster.version > self.placement.version() {
            self.placement = Placement::new(roster, &self.world);
            let dead: Vec<_> =
                self.nodes.keys().copied().filter(|&node| self.placement.is_dead(node)).collect();
            dead.into_iter().for_each(|node| self.lose_node(node));
        }
    }

    fn stop(&mut self) {
        self.stopping = true;
        for id in BTreeSet::from_iter(self.connections.keys().copied()) {
            self.end(id, DisconnectReason::Shutdown, "the server is stopping");
        }
    }

    fn start_job(&mut self, id: ConnectionId, kind: job::Kind) {
        self.last_job += 1;
        self.jobs.insert(self.last_job, id);
        self.unsent_jobs.push((self.last_job, Job { kind: Some(kind) }));
    }

    fn send_jobs(&mut self) {
        self.admit_log_ins();
        if !self.unsent_jobs.is_empty() {
            self.outputs.push_back(Output::Jobs(mem::take(&mut self.unsent_jobs)));
        }
    }
}
