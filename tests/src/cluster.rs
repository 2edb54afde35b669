//! Drives the cores as their shells would.

use std::{collections::BTreeMap, sync::Arc};

use tessera_db_worker::Database;
use tessera_gateway::core::{self as gateway, GatewayCore, Sockets};
use tessera_proto::cluster::{
    Holding, Job, Join, PathAnswer, PathQuery, Place, Retire, Roster, SigningKey, Survey, Zone,
    job, outcome,
};
use tessera_world::{World, path::Search};
use tessera_zone_node::core::{self as zone, ZoneCore};

use crate::{Host, Message, Network, TestClient};

pub const TICK_MS: u64 = 50;
/// A gateway ticks this long before the zone nodes.
const GATEWAY_LEAD_MS: u64 = 5;

pub struct Setup {
    pub world: Arc<World>,
    /// The zones of each node. Nodes are numbered from 1, in this order.
    pub holdings: Vec<Vec<Zone>>,
    /// Gateways are numbered from 1.
    pub gateways: u64,
    pub seed: u64,
    pub start_ms: u64,
    pub zone: zone::Config,
    pub gateway: gateway::Config,
}

impl Setup {
    /// Zones stay where they are put, unless `zone.plans_placement` is set.
    pub fn new(world: World, nodes: u32) -> Self {
        let mut holdings = vec![Vec::new(); nodes as usize];
        let placement = zone::first_placement(&world, &Vec::from_iter(1..=nodes.into()));
        holdings.iter_mut().zip(placement).for_each(|(zones, holding)| *zones = holding.zones);
        Self {
            holdings,
            world: world.into(),
            gateways: 1,
            seed: 1,
            start_ms: 1_800_000_000_000,
            zone: zone::Config {
                tick_ms: TICK_MS,
                linger_ms: 30_000,
                claim_tolerance_cells: 3,
                claim_strikes: 5,
                plans_placement: false,
            },
            gateway: gateway::Config {
                tick_ms: TICK_MS,
                guests: true,
                ..gateway::Config::default()
            },
        }
    }

    /// Gives each zone to the node that `node_of` names, from the zone's space, column and row.
    pub fn place(mut self, mut node_of: impl FnMut(&str, u32, u32) -> u64) -> Self {
        self.holdings.iter_mut().for_each(Vec::clear);
        for space in &self.world.spaces {
            for index in 0..space.zones.count() {
                let node = node_of(
                    &space.key,
                    index % space.zones.columns(),
                    index / space.zones.columns(),
                );
                self.holdings[node as usize - 1].push(Zone { space: space.key.clone(), index });
            }
        }
        self
    }

    pub fn start(self) -> Cluster {
        let mut cluster = Cluster {
            now_ms: self.start_ms,
            network: Network::new(self.seed),
            database: Database::in_memory().expect("an in-memory database opens"),
            zones: BTreeMap::new(),
            gateways: BTreeMap::new(),
            clients: Vec::new(),
            search: Search::new(self.world.movement),
            next_tick_ms: (self.start_ms / TICK_MS + 2) * TICK_MS,
            gateways_have_ticked: false,
            joins: 0,
            setup: self,
        };
        for id in 1..=cluster.setup.gateways {
            let proposed = SigningKey { key: id.to_le_bytes().into() };
            let outcome::Kind::Key(key) = cluster.apply(job::Kind::AgreeOnKey(proposed)) else {
                panic!("a gateway got no key");
            };
            let setup = &cluster.setup;
            cluster.gateways.insert(
                id,
                GatewayCore::new(
                    setup.gateway.clone(),
                    setup.world.clone(),
                    &key,
                    setup.seed ^ id << 32,
                ),
            );
        }
        let holdings = cluster.setup.holdings.clone();
        let placement =
            holdings.into_iter().map(|zones| Holding { node: cluster.add_node(), zones }).collect();
        cluster.place(placement);
        cluster.run_ms(4 * TICK_MS);
        cluster
    }
}

pub struct Cluster {
    pub setup: Setup,
    pub now_ms: u64,
    pub network: Network,
    pub database: Database,
    pub zones: BTreeMap<u64, ZoneCore>,
    pub gateways: BTreeMap<u64, GatewayCore>,
    pub(crate) clients: Vec<TestClient>,
    search: Search,
    next_tick_ms: u64,
    gateways_have_ticked: bool,
    joins: u64,
}

impl Cluster {
    pub fn run_ms(&mut self, duration_ms: u64) {
        let end_ms = self.now_ms + duration_ms;
        while self.next_step_ms() <= end_ms {
            self.step();
        }
        self.now_ms = end_ms;
    }

    /// Stops at the very step after which `is_done` holds.
    #[track_caller]
    pub fn run_until(&mut self, what: &str, mut is_done: impl FnMut(&Self) -> bool) {
        let limit_ms = self.now_ms + 300_000;
        while !is_done(self) {
            assert!(self.now_ms < limit_ms, "it never happened that {what}");
            self.step();
        }
    }

    /// Delivers one message, or runs one tick.
    pub fn step(&mut self) {
        self.now_ms = self.now_ms.max(self.next_step_ms());
        let now_ms = self.now_ms;
        if now_ms < self.next_timer_ms() {
            let (from, to, message) = self.network.deliver().expect("its time has come");
            self.deliver(from, to, message);
        } else if !self.gateways_have_ticked {
            self.gateways_have_ticked = true;
            for id in Vec::from_iter(self.gateways.keys().copied()) {
                self.with_gateway(id, |core, sockets| core.tick(now_ms, sockets));
            }
            self.clients.iter_mut().for_each(|client| client.writes_this_tick = 0);
        } else {
            (self.gateways_have_ticked, self.next_tick_ms) = (false, self.next_tick_ms + TICK_MS);
            for id in Vec::from_iter(self.zones.keys().copied()) {
                self.with_zone(id, |core| core.tick(now_ms));
            }
        }
    }

    /// Starts an incarnation that takes these zones. Whoever had them is dead.
    pub fn start_node(&mut self, zones: Vec<Zone>) -> u64 {
        let mut placement = self.roster().placement;
        for former in placement
            .extract_if(.., |holding| holding.zones.iter().any(|zone| zones.contains(zone)))
        {
            self.apply(job::Kind::Retire(Retire { node: former.node }));
        }
        let node = self.add_node();
        placement.push(Holding { node, zones });
        self.place(placement);
        node
    }

    pub fn place(&mut self, placement: Vec<Holding>) {
        let version = self.roster().version;
        self.apply(job::Kind::Place(Place { version, placement }));
        self.announce_roster();
    }

    pub fn roster(&mut self) -> Roster {
        let outcome::Kind::Roster(roster) = self.apply(job::Kind::Survey(Survey::default())) else {
            panic!("a survey gives the roster");
        };
        roster
    }

    /// Starts an incarnation with no zones.
    pub fn add_node(&mut self) -> u64 {
        self.joins += 1;
        let outcome::Kind::Joined(joined) = self.apply(job::Kind::Join(Join { nonce: self.joins }))
        else {
            panic!("a node could not join");
        };
        let (node, roster) = (joined.node, self.announce_roster());
        let others = Vec::from_iter(
            self.zones
                .keys()
                .map(|&id| Host::Zone(id))
                .chain(self.gateways.keys().map(|&id| Host::Gateway(id))),
        );
        let setup = &self.setup;
        self.zones.insert(
            node,
            ZoneCore::new(
                setup.zone.clone(),
                setup.world.clone(),
                node,
                &roster,
                setup.seed + node,
                self.now_ms,
            ),
        );
        others.into_iter().for_each(|other| self.link(other, node));
        node
    }

    /// The process vanishes. The database still counts it among the living.
    pub fn kill_node(&mut self, node: u64) {
        self.zones.remove(&node);
        let others = Vec::from_iter(
            self.zones
                .keys()
                .map(|&id| Host::Zone(id))
                .chain(self.gateways.keys().map(|&id| Host::Gateway(id))),
        );
        others.into_iter().for_each(|other| self.unlink(other, node));
    }

    pub fn stop_node(&mut self, node: u64) {
        self.send(Host::Database, Host::Zone(node), Message::Zone(zone::Event::Stop));
    }

    pub fn link(&mut self, other: Host, node: u64) {
        let (theirs, ours) = match other {
            Host::Zone(peer) => {
                (Message::Zone(zone::Event::PeerUp(node)), zone::Event::PeerUp(peer))
            }
            Host::Gateway(id) => {
                (Message::Gateway(gateway::Event::NodeUp(node)), zone::Event::GatewayUp(id))
            }
            _ => panic!("{other:?} has no link to a zone node"),
        };
        self.send(Host::Zone(node), other, theirs);
        self.send(other, Host::Zone(node), Message::Zone(ours));
    }

    /// Breaks a link, losing what is on it.
    pub fn unlink(&mut self, other: Host, node: u64) {
        let (theirs, ours) = match other {
            Host::Zone(peer) => {
                (Message::Zone(zone::Event::PeerDown(node)), zone::Event::PeerDown(peer))
            }
            Host::Gateway(id) => {
                (Message::Gateway(gateway::Event::NodeDown(node)), zone::Event::GatewayDown(id))
            }
            _ => panic!("{other:?} has no link to a zone node"),
        };
        self.deliver(Host::Zone(node), other, theirs);
        self.deliver(other, Host::Zone(node), Message::Zone(ours));
        self.network.cut(other, Host::Zone(node));
    }

    /// Applies a job at once, from outside the cluster.
    pub fn apply(&mut self, kind: job::Kind) -> outcome::Kind {
        self.database
            .apply(&[Job { kind: Some(kind) }])
            .remove(0)
            .kind
            .expect("every job has an outcome")
    }

    pub fn send(&mut self, from: Host, to: Host, message: Message) {
        self.network.send(self.now_ms, from, to, message);
    }

    pub fn announce_roster(&mut self) -> Roster {
        let roster = self.roster();
        for &id in self.zones.keys() {
            self.network.send(
                self.now_ms,
                Host::Database,
                Host::Zone(id),
                Message::Zone(zone::Event::Roster(roster.clone())),
            );
        }
        for &id in self.gateways.keys() {
            let message = Message::Gateway(gateway::Event::Roster(roster.clone()));
            self.network.send(self.now_ms, Host::Database, Host::Gateway(id), message);
        }
        roster
    }

    fn next_timer_ms(&self) -> u64 {
        self.next_tick_ms - if self.gateways_have_ticked { 0 } else { GATEWAY_LEAD_MS }
    }

    fn next_step_ms(&self) -> u64 {
        self.network.next_arrival_ms().unwrap_or(u64::MAX).min(self.next_timer_ms())
    }

    pub(crate) fn deliver(&mut self, from: Host, to: Host, message: Message) {
        let now_ms = self.now_ms;
        match (from, to, message) {
            (_, Host::Zone(id), Message::Zone(event)) => {
                self.with_zone(id, |core| core.handle(now_ms, event))
            }
            (_, Host::Gateway(id), Message::Gateway(event)) => {
                self.with_gateway(id, |core, sockets| core.handle(now_ms, event, sockets));
            }
            (Host::Client(client), Host::Gateway(id), Message::Bytes(bytes)) => {
                let event = gateway::Event::Received(client as u64, &bytes);
                self.with_gateway(id, |core, sockets| core.handle(now_ms, event, sockets));
            }
            (_, Host::Client(client), Message::Bytes(bytes)) => {
                let replies = self.clients[client].receive(now_ms, &bytes);
                if !replies.is_empty() {
                    self.send(to, from, Message::Bytes(replies));
                }
            }
            (_, Host::Client(client), Message::Close) => self.clients[client].is_open = false,
            (_, Host::Database, Message::Jobs(jobs)) => self.apply_jobs(from, jobs),
            (_, Host::Pathfinder, Message::Paths(queries)) => {
                let answers = queries.iter().map(|query| self.answer(query)).collect();
                self.send(to, from, Message::Zone(zone::Event::Paths(answers)));
            }
            (_, Host::Checker, Message::Check(connection, check)) => {
                let checked = gateway::Event::Checked(connection, check.run(None));
                self.send(to, from, Message::Gateway(checked));
            }
            (_, Host::Registry, Message::Broadcast(broadcast)) => {
                for id in Vec::from_iter(self.gateways.keys().copied()) {
                    let heard = gateway::Event::Broadcasts(vec![broadcast.clone()]);
                    self.send(to, Host::Gateway(id), Message::Gateway(heard));
                }
            }
            (from, to, message) => panic!("{from:?} cannot send {to:?} {message:?}"),
        }
    }

    fn apply_jobs(&mut self, from: Host, jobs: Vec<(u64, Job)>) {
        let (numbers, jobs): (Vec<_>, Vec<_>) = jobs.into_iter().unzip();
        let outcomes = Vec::from_iter(numbers.into_iter().zip(self.database.apply(&jobs)));
        for (_, outcome) in &outcomes {
            assert!(!matches!(outcome.kind, Some(outcome::Kind::Failed(_))), "{outcome:?}");
        }
        // As the shells' polls would.
        if outcomes
            .iter()
            .any(|(_, outcome)| matches!(outcome.kind, Some(outcome::Kind::Roster(_))))
        {
            self.announce_roster();
        }
        let reply = match from {
            Host::Zone(_) => Message::Zone(zone::Event::Outcomes(outcomes)),
            _ => Message::Gateway(gateway::Event::Outcomes(outcomes)),
        };
        self.send(Host::Database, from, reply);
    }

    fn answer(&mut self, query: &PathQuery) -> PathAnswer {
        let terrain = &self.setup.world.space(&query.space).expect("a space of this world").terrain;
        let route = self.search.route(
            terrain,
            query.start.unwrap_or_default().into(),
            query.goal.unwrap_or_default().into(),
        );
        PathAnswer {
            id: query.id,
            corners: route.into_iter().flat_map(|route| route.corners).map(Into::into).collect(),
        }
    }

    fn with_zone(&mut self, id: u64, act: impl FnOnce(&mut ZoneCore)) {
        let Some(core) = self.zones.get_mut(&id) else { return };
        act(core);
        for output in Vec::from_iter(std::iter::from_fn(|| core.poll_output())) {
            let (to, message) = match output {
                zone::Output::ToGateway(to, batch) => {
                    (Host::Gateway(to), Message::Gateway(gateway::Event::FromNode(id, batch)))
                }
                zone::Output::ToPeer(to, batch) => {
                    (Host::Zone(to), Message::Zone(zone::Event::FromPeer(id, batch)))
                }
                zone::Output::Jobs(jobs) => (Host::Database, Message::Jobs(jobs)),
                zone::Output::Paths(queries) => (Host::Pathfinder, Message::Paths(queries)),
                zone::Output::Stopped | zone::Output::Unreachable | zone::Output::Dead => {
                    self.apply(job::Kind::Retire(Retire { node: id }));
                    self.kill_node(id);
                    self.announce_roster();
                    continue;
                }
            };
            self.send(Host::Zone(id), to, message);
        }
    }

    fn with_gateway(&mut self, id: u64, act: impl FnOnce(&mut GatewayCore, &mut TestSockets)) {
        let Some(core) = self.gateways.get_mut(&id) else { return };
        let gateway = Host::Gateway(id);
        act(
            core,
            &mut TestSockets {
                now_ms: self.now_ms,
                gateway,
                network: &mut self.network,
                clients: &mut self.clients,
            },
        );
        while let Some(output) = core.poll_output() {
            let (to, message) = match output {
                gateway::Output::ToNode(to, batch) => {
                    (Host::Zone(to), Message::Zone(zone::Event::FromGateway(id, batch)))
                }
                gateway::Output::Jobs(jobs) => (Host::Database, Message::Jobs(jobs)),
                gateway::Output::Check(id, check) => (Host::Checker, Message::Check(id, check)),
                gateway::Output::Publish(it) => (Host::Registry, Message::Broadcast(it)),
            };
            self.network.send(self.now_ms, gateway, to, message);
        }
    }
}

struct TestSockets<'a> {
    now_ms: u64,
    gateway: Host,
    network: &'a mut Network,
    clients: &'a mut [TestClient],
}

impl Sockets for TestSockets<'_> {
    fn write(&mut self, connection: u64, bytes: &[u8]) -> usize {
        let client = &mut self.clients[connection as usize];
        client.writes_this_tick += 1;
        assert_eq!(client.writes_this_tick, 1, "a client gets at most one write per tick");
        let taken = &bytes[..bytes.len().min(client.bytes_per_write_max)];
        self.network.send(
            self.now_ms,
            self.gateway,
            Host::Client(connection as usize),
            Message::Bytes(taken.to_vec()),
        );
        taken.len()
    }

    fn close(&mut self, connection: u64) {
        self.network.send(
            self.now_ms,
            self.gateway,
            Host::Client(connection as usize),
            Message::Close,
        );
    }
}
