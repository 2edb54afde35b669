//! Clusters whose registry is Redis.

use std::fs::{self, File};

use tessera_gateway::shell::admin::NodeStatus;
use tessera_proto::cluster::{Member, Role};
use tessera_runtime::{Secret, Settings, registry};

use crate::{
    harness::{ADMIN_TOKEN, Cluster, Sandbox, eventually, trust},
    player::Player,
    redis_server::RedisServer,
    service::{Bots, Service},
};

const DEV: &str = "dev --map open.map --monsters 0";

fn placement(nodes: &[NodeStatus]) -> Vec<(String, u32, u64)> {
    nodes.iter().map(|node| (node.id.clone(), node.pid, node.zones)).collect()
}

fn plant_entry(url: &str, member: Member) {
    let mut settings = Settings::default();
    settings.redis.url = Some(Secret::from(url.to_owned()).try_into().unwrap());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(registry::open(&settings, &trust()).unwrap().exchange(Some(member))).unwrap();
}

#[test]
#[ignore = "needs redis-server"]
fn o1_a_missed_heartbeat_a_wipe_and_a_stale_entry_change_nothing() {
    let (sandbox, mut server) = (Sandbox::new().with_open_map(256, 16), RedisServer::start(""));
    let url = format!("redis://127.0.0.1:{}", server.port);
    let cluster = Cluster::start(&sandbox, &format!("{DEV} --redis {url}"));
    let before = placement(&cluster.nodes());
    let bots = Bots::start(&sandbox, &[cluster.game()], "--count 10 --seconds 8");
    let mut ada = Player::enter(cluster.game(), "Ada");

    // Every node misses its renewals, and people log in and walk meanwhile.
    server.stop();
    ada.stroll();
    let mut bea = Player::enter(cluster.game(), "Bea");
    bea.stroll();
    server.restart();
    cluster.nodes_when("all are back", |nodes| placement(nodes) == before);

    assert_eq!(server.run("flushall"), "OK");
    ada.stroll();
    cluster.nodes_when("members and load refill", |nodes| {
        placement(nodes) == before && nodes.iter().map(|node| node.players).sum::<u64>() >= 2
    });

    let (id, role) = ("zone-node-99".to_owned(), Role::ZoneNode.into());
    plant_entry(&url, Member { id, role, incarnation: 99, ready: true, ..Member::default() });
    cluster.nodes_when("the stale entry shows", |nodes| nodes.len() > before.len());
    cluster.nodes_when("it has expired", |nodes| placement(nodes) == before);
    let report = bots.finish();
    assert_eq!([&report["disconnects"], &report["commands_failed"]], [0, 0], "{report}");
    bea.stroll();
}

#[test]
#[ignore = "needs redis-server"]
fn the_password_reaches_the_children_but_no_command_line_or_log() {
    let sandbox = Sandbox::new().with_open_map(16, 16);
    let server = RedisServer::start("requirepass sesame");
    let words = |password| format!("{DEV} --redis redis://:{password}@127.0.0.1:{}", server.port);
    let refused = sandbox.command(&words("not-sesame")).args(["--port", "0"]).output().unwrap();
    let error = String::from_utf8(refused.stderr).unwrap();
    assert!(error.starts_with("error: cannot use Redis at 127.0.0.1:"), "{error}");
    assert!(error.lines().count() == 1 && !error.contains("sesame"), "{error}");

    let cluster = Cluster::start(&sandbox, &words("sesame"));
    Player::enter(cluster.game(), "Ada").stroll();
    for node in cluster.nodes() {
        let command_line = fs::read_to_string(format!("/proc/{}/cmdline", node.pid)).unwrap();
        assert!(command_line.contains(&node.role) && !command_line.contains("sesame"));
    }
    assert_eq!(cluster.log(), "");
}

#[test]
#[ignore = "needs redis-server"]
fn two_worlds_share_one_redis_with_default_settings() {
    let server = RedisServer::start("databases 1");
    let words = format!("{DEV} --zone-nodes 1 --redis redis://127.0.0.1:{}", server.port);
    let sandboxes = [(); 2].map(|()| Sandbox::new().with_open_map(16, 16));
    // Each makes a secret of its own.
    let clusters = sandboxes.each_ref().map(|sandbox| {
        let mut command = sandbox.bare_command(&words);
        Cluster::spawn(sandbox, command.env("TESSERA_GATEWAY__ADMIN_TOKEN", ADMIN_TOKEN))
    });
    for cluster in &clusters {
        assert_eq!(cluster.nodes().len(), 4);
        Player::enter(cluster.game(), "Ada").stroll();
    }
}

#[test]
#[ignore = "needs redis-server"]
fn a_service_with_a_mistyped_secret_says_once_why_it_finds_nobody() {
    let (sandbox, server) = (Sandbox::new().with_open_map(16, 16), RedisServer::start(""));
    let redis = format!("--redis redis://127.0.0.1:{}", server.port);
    let cluster = Cluster::start(&sandbox, &format!("{DEV} --zone-nodes 1 {redis}"));
    let mut command = sandbox.command(&format!("zone-node {redis}"));
    command.env("TESSERA_CLUSTER__SECRET", "the-cluster-secret-of-thees-tests");
    let stranger = Service::spawn(command.stderr(File::create(sandbox.path("late")).unwrap()));
    let warnings =
        || fs::read_to_string(sandbox.path("late")).unwrap().matches("wrong secret").count();
    eventually("it warns", || (warnings() > 0).then_some(()));
    Player::enter(cluster.game(), "Ada").stroll();
    assert!(cluster.nodes().iter().all(|node| node.pid != stranger.pid()));
    assert_eq!(warnings(), 1);
}

#[test]
#[ignore = "needs redis-server"]
fn a_gateway_that_is_refused_the_channel_says_so() {
    let (sandbox, server) = (Sandbox::new().with_open_map(16, 16), RedisServer::start(""));
    let redis = format!("--redis redis://127.0.0.1:{}", server.port);
    let cluster = Cluster::start(&sandbox, &format!("{DEV} --zone-nodes 1 {redis}"));
    // A new user of Redis 7 starts so.
    assert_eq!(server.run("acl setuser default resetchannels"), "OK");
    let mut command = sandbox.command(&format!("gateway --port 0 {redis}"));
    let _late = Service::spawn(command.stderr(File::create(sandbox.path("late")).unwrap()));
    let tells = |log: &str, what| log.lines().any(|it| it.contains(what) && it.contains("channel"));
    eventually("both the one that starts and the one that runs warn", || {
        let logs = [fs::read_to_string(sandbox.path("late")).unwrap(), cluster.log()];
        logs.iter().all(|log| tells(log, "cannot hear the other gateways")).then_some(())
    });
}
