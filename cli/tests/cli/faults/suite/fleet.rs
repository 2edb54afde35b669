//! Services that are started one by one, with no supervisor, on a private Redis and PostgreSQL.

use std::{
    fs::{self, File},
    process::Command,
    sync::Arc,
    thread,
};

use rustix::process::Signal;
use serde_json::Value;
use tessera_proto::cluster::{Member, Role};
use tessera_runtime::{
    Secret, Settings,
    registry::{self, Registry, subcommand},
};
use tokio::runtime::{Builder, Runtime};

use super::{
    network::{Island, MAINLAND, Network},
    store::Store,
};
use crate::{
    harness::{Sandbox, eventually, signal, trust},
    redis_server::RedisServer,
    service::Service,
};

const LOG_FILE: &str = "fleet.log";
const LOOPBACK: &str = "127.0.0.1";

/// All of it ends when it is dropped. If that is in a panic, the services' log is printed.
pub struct Fleet {
    /// Oldest first.
    processes: Vec<Process>,
    pub redis: RedisServer,
    pub store: Store,
    world: String,
    registry: Arc<dyn Registry>,
    runtime: Runtime,
    /// Where Redis and all services but those on islands listen.
    host: &'static str,
    network: Option<Network>,
    sandbox: Sandbox,
}

/// Killed when it is dropped.
pub struct Process {
    role: Role,
    service: Service,
    island: Option<Island>,
}

impl Fleet {
    /// Two of every other role. With a network, each zone node gets an island.
    pub fn start(
        sandbox: Sandbox,
        network: Option<Network>,
        world: &str,
        zone_nodes: usize,
    ) -> Self {
        let (host, redis) = match network {
            Some(_) => (MAINLAND, format!("bind {LOOPBACK} {MAINLAND}\nprotected-mode no")),
            None => (LOOPBACK, String::new()),
        };
        let redis = RedisServer::start(&redis);
        let mut settings = Settings::default();
        let url = Secret::from(format!("redis://{LOOPBACK}:{}", redis.port));
        settings.redis.url = Some(url.try_into().unwrap());
        let mut fleet = Self {
            processes: Vec::new(),
            redis,
            store: Store::start(),
            world: world.into(),
            registry: registry::open(&settings, &trust()).unwrap(),
            runtime: Builder::new_current_thread().enable_all().build().unwrap(),
            host,
            network,
            sandbox,
        };
        for role in [Role::DbWorker, Role::PathfindNode, Role::Gateway] {
            (0..2).for_each(|_| fleet.add(role));
        }
        (0..zone_nodes).for_each(|_| fleet.add(Role::ZoneNode));
        fleet.settle();
        fleet
    }

    pub fn add(&mut self, role: Role) {
        let network = self.network.as_mut().filter(|_| role == Role::ZoneNode);
        let island = network.map(Network::add_island);
        let flags = match role {
            Role::Gateway => "--port 0".into(),
            Role::DbWorker => format!("--database {} {}", self.store.distant_url(), self.world),
            _ => String::new(),
        };
        let service = self.spawn(role, &flags, island.as_ref());
        self.processes.push(Process { role, service, island });
    }

    pub fn spawn(&self, role: Role, flags: &str, island: Option<&Island>) -> Service {
        let listen = island.map_or(self.host, |island| &island.address);
        let mut command = self.sandbox.command(&format!(
            "{} --redis redis://{}:{} --listen {listen}:0 {flags}",
            subcommand(role),
            self.host,
            self.redis.port
        ));
        let log = File::options().create(true).append(true).open(self.sandbox.path(LOG_FILE));
        command.env("TESSERA_GATEWAY__EXEMPT_LOOPBACK", "true").stderr(log.unwrap());
        let _visit = island.map(Island::visit);
        Service::spawn(&mut command)
    }

    pub fn oldest(&self, role: Role) -> &Process {
        self.processes.iter().find(|process| process.role == role).unwrap()
    }

    /// The oldest of the role, which from now on the cluster is expected to do without.
    pub fn take(&mut self, role: Role) -> Process {
        self.processes.remove(self.processes.iter().position(|it| it.role == role).unwrap())
    }

    /// Waits until every process is ready, and the zone nodes, and no others, hold the zones.
    #[track_caller]
    pub fn settle(&self) {
        eventually("the cluster is whole", || {
            let members = self.members()?;
            let zone_nodes = members.iter().filter(|member| member.role() == Role::ZoneNode);
            let zones = Vec::from_iter(
                zone_nodes.map(|member| member.load.as_ref().map_or(0, |load| load.zones)),
            );
            let is_placed = !zones.contains(&0) && self.store.zone_holders() == zones.len() as u64;
            (is_placed && members.iter().all(|member| member.ready)).then_some(())
        });
    }

    pub fn gateways(&self) -> Vec<String> {
        self.members_in(Role::Gateway).into_iter().map(|member| member.address).collect()
    }

    /// How many the newest pathfind node has served.
    pub fn path_queries_of_newest(&self) -> u64 {
        let newest = self.processes.iter().rfind(|it| it.role == Role::PathfindNode).unwrap();
        eventually("it is registered", || {
            let members = self.runtime.block_on(self.registry.exchange(None)).ok()?;
            let member = members.into_iter().find(|it| it.pid == newest.service.pid())?;
            Some(member.load?.path_queries)
        })
    }

    pub fn wipe_redis(&self) {
        let mut wipe = Command::new("redis-cli");
        wipe.args(["-h", LOOPBACK, "-p", &self.redis.port.to_string(), "flushall"]);
        assert_eq!(wipe.output().unwrap().stdout, b"OK\n");
    }

    /// As `tessera audit` counts them.
    pub fn discrepancies(&self) -> u64 {
        let words = format!("audit --json --database {}", self.store.server.url());
        let report = self.sandbox.command(&words).output().unwrap().stdout;
        serde_json::from_slice::<Value>(&report).unwrap()["discrepancies"].as_u64().unwrap()
    }

    pub fn print_log(&self) {
        let log = fs::read_to_string(self.sandbox.path(LOG_FILE)).unwrap_or_default();
        eprintln!("the services' log:\n{log}");
    }

    pub fn members_in(&self, role: Role) -> Vec<Member> {
        let mut members = eventually("all are registered", || self.members());
        members.retain(|member| member.role() == role);
        members
    }

    /// Each process's entry in the registry, if all have one.
    fn members(&self) -> Option<Vec<Member>> {
        let members = self.runtime.block_on(self.registry.exchange(None)).ok()?;
        let entry = |process: &Process| members.iter().find(|it| it.pid == process.service.pid());
        self.processes.iter().map(|process| entry(process).cloned()).collect()
    }
}

impl Drop for Fleet {
    fn drop(&mut self) {
        if thread::panicking() {
            self.print_log();
        }
    }
}

impl Process {
    pub fn signal(&self, which: Signal) {
        signal(self.service.pid(), which);
    }

    /// Waits for its end.
    pub fn exit_code(&mut self) -> Option<i32> {
        self.service.exit_code()
    }

    pub fn island(&self) -> &Island {
        self.island.as_ref().expect("the fault asks for islands")
    }
}
