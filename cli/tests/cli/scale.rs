//! Any number of each service, which come and go while people play.

use std::fs;

use rustix::process::Signal;
use tessera_client::bots::Owned;
use tessera_proto::cluster::{Member, Role};
use tessera_runtime::{
    net,
    registry::{EmbeddedRegistry, Registry as _, RemoteRegistry},
};
use tokio::runtime::Runtime;

use crate::{
    harness::{Cluster, Sandbox, eventually, signal, trust},
    player::Player,
    service::{Bots, Service},
};

const DEV: &str = "dev --map open.map --monsters 0";
const DB_WORKER: &str = "db-worker --map open.map --monsters 0";

/// An embedded registry with no supervisor, so that nothing is restarted.
struct Registry {
    flag: String,
    client: RemoteRegistry,
    runtime: Runtime,
}

impl Registry {
    fn start() -> Self {
        let runtime = Runtime::new().unwrap();
        let (address, client) = runtime.block_on(async {
            let listener = net::listen(([127, 0, 0, 1], 0).into()).unwrap();
            let address = listener.local_addr().unwrap();
            EmbeddedRegistry::default().serve(listener, &trust());
            (address, RemoteRegistry::new(address, &trust()).unwrap())
        });
        Self { flag: format!("--registry {address}"), client, runtime }
    }

    fn add(&self, sandbox: &Sandbox, words: &str) -> Service {
        Service::start(sandbox, &format!("{words} {}", self.flag))
    }

    /// Waits until so many are ready, and gives a gateway's address.
    fn game_when_ready(&self, count: usize) -> String {
        eventually("all are ready", || {
            let mut members = self.runtime.block_on(self.client.exchange(None)).ok()?;
            members.retain(|member| member.ready);
            let is_gateway = |member: &&Member| member.role() == Role::Gateway;
            let gateway = members.iter().find(is_gateway).filter(|_| members.len() == count)?;
            Some(gateway.address.clone())
        })
    }
}

#[test]
fn services_start_in_any_order() {
    let mut order = ["gateway --port 0", "zone-node", "pathfind-node", DB_WORKER];
    for _ in 0..order.len() {
        let (sandbox, registry) = (Sandbox::new().with_open_map(16, 16), Registry::start());
        let _services = order.map(|words| registry.add(&sandbox, words));
        Player::enter(&registry.game_when_ready(4), "Ada").stroll();
        order.rotate_left(1);
    }
}

#[test]
fn calls_go_round_killed_and_frozen_workers() {
    let (sandbox, registry) = (Sandbox::new().with_open_map(256, 16), Registry::start());
    let add = |words| registry.add(&sandbox, words);
    let _others = ["gateway --port 0", "zone-node", "pathfind-node", DB_WORKER].map(add);
    registry.game_when_ready(4);
    let victims = ["pathfind-node", "pathfind-node", DB_WORKER].map(add);
    let game = registry.game_when_ready(7);
    let bots = Bots::start(&sandbox, &[&game], "--count 10 --seconds 4 --scenario travel");
    for (victim, fate) in victims.iter().zip([Signal::STOP, Signal::KILL, Signal::KILL]) {
        signal(victim.pid(), fate);
    }
    Player::enter(&game, "Ada").stroll();
    let report = bots.finish();
    assert_eq!([&report["disconnects"], &report["commands_failed"]], [0, 0], "{report}");
}

#[test]
fn nodes_follow_a_db_worker_that_replaces_the_world() {
    let (sandbox, registry) = (Sandbox::new().with_open_map(16, 16), Registry::start());
    let add = |words| registry.add(&sandbox, words);
    let _worker = add(DB_WORKER);
    let _nodes = ["gateway --port 0", "zone-node", "pathfind-node"].map(add);
    registry.game_when_ready(4);
    let mut publisher =
        sandbox.command(&format!("db-worker --map open.map --monsters 1 {}", registry.flag));
    let _publisher = Service::spawn(publisher.env("TESSERA_WORLD__REPLACE", "true"));
    eventually("all three run the next edition", || {
        let members = registry.runtime.block_on(registry.client.exchange(None)).ok()?;
        let loads = members.iter().filter_map(|member| member.load.as_ref());
        (loads.filter(|load| load.edition == 2).count() == 3).then_some(())
    });
    Player::enter(&registry.game_when_ready(5), "Ada");
}

#[test]
fn bots_resume_on_another_gateway_when_theirs_is_stopped_or_killed() {
    for fate in [Signal::TERM, Signal::KILL] {
        let sandbox = Sandbox::new().with_open_map(256, 16);
        let cluster = Cluster::start(&sandbox, &format!("{DEV} --gateways 2"));
        let victim = cluster.nodes().into_iter().find(|it| it.address == cluster.game()).unwrap();
        let flags = "--count 10 --seconds 4 --owned owned.json --allow-disconnects";
        let bots = Bots::start(&sandbox, &cluster.addresses("game"), flags);
        signal(victim.pid, fate);
        let report = bots.finish();
        assert_eq!(["disconnects", "resumes", "lost"].map(|key| &report[key]), [5, 5, 0]);
        let owned = fs::read_to_string(sandbox.path("owned.json")).unwrap();
        assert_eq!(serde_json::from_str::<Vec<Owned>>(&owned).unwrap().len(), 10);
    }
}
