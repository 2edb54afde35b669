//! Which world a start runs, and what a stop says.

use std::process::Command;

use rustix::process::Signal;

use super::gems::{sandbox, version};
use crate::{
    harness::{ADMIN_TOKEN, Cluster, Sandbox, eventually, signal},
    player::Player,
    refusals::check,
    service::Service,
};

fn start<'a>(sandbox: &'a Sandbox, words: &str) -> Cluster<'a> {
    let mut command = sandbox.command(words);
    command.env("TESSERA_GATEWAY__GUESTS", "true").env("TESSERA_GATEWAY__ADMIN_TOKEN", ADMIN_TOKEN);
    Cluster::spawn(sandbox, command.args(["--bind", "127.0.0.1", "--zone-nodes", "1"]))
}

#[test]
fn a_start_with_no_world_runs_the_stored_one() {
    let sandbox = sandbox();
    let left_at = Player::enter(start(&sandbox, "serve --world one").game(), "Ada").stroll();
    for words in ["serve", "dev"] {
        let cluster = start(&sandbox, words);
        assert_eq!(Player::enter(cluster.game(), "Ada").position(), left_at);
        assert_eq!(version(cluster.game()), "one");
    }
    check(
        &mut sandbox.command("dev --port 0 --republish"),
        2,
        "world.republish (--republish) needs",
    );
    let altered = sandbox.command("dev --port 0 --bodies solid").output().unwrap();
    assert!(String::from_utf8_lossy(&altered.stderr).contains("error: world.bodies (--bodies)"));
}

#[test]
fn only_the_demo_gives_way_to_the_demo() {
    let sandbox = sandbox();
    let edition = |cluster: &Cluster| cluster.nodes().iter().map(|node| node.edition).max();
    assert_eq!(edition(&start(&sandbox, "dev --bodies solid")), Some(1));
    let cluster = start(&sandbox, "dev --bodies passable");
    assert_eq!(edition(&cluster), Some(2));
    cluster.operate("reload one");
    drop(cluster);
    assert_eq!(version(start(&sandbox, "dev").game()), "one");
}

#[test]
fn a_restart_keeps_a_reload_unless_it_is_told_to_publish() {
    for command in ["serve", "dev"] {
        let (sandbox, words) = (sandbox(), format!("{command} --world one"));
        start(&sandbox, &words).operate("reload two");
        let cluster = start(&sandbox, &words);
        assert_eq!(version(cluster.game()), "two");
        assert!(cluster.log().contains("--republish"));
        drop(cluster);
        assert_eq!(version(start(&sandbox, &format!("{words} --republish")).game()), "one");
    }
}

#[test]
fn dev_goes_back_to_an_earlier_world_when_it_is_named() {
    let sandbox = sandbox();
    for world in ["one", "two", "one"] {
        assert_eq!(version(start(&sandbox, &format!("dev --world {world}")).game()), world);
    }
}

#[test]
fn a_db_worker_publishes_its_images_world_once() {
    let sandbox = sandbox();
    let cluster = start(&sandbox, "dev --map open.map --monsters 0");
    let restart_image = |flags: &str| {
        let words = format!("db-worker --registry {} {flags}", cluster.addresses("registry")[0]);
        let worker = Service::spawn(sandbox.command(&words).env("TESSERA_WORLD__REPLACE", "true"));
        cluster.nodes_when("it is ready", |all| {
            all.iter().any(|it| it.pid == worker.pid() && it.ready)
        });
    };
    // A reload of the files that run already gives their edition.
    let edition_of = |world: &str| {
        let words = format!("reload {world} --admin {}", cluster.addresses("admin")[0]);
        sandbox.json(&words)["edition"].as_u64().unwrap()
    };
    restart_image("--world one");
    assert_eq!(edition_of("two"), 3);
    restart_image("--world one");
    restart_image("");
    assert_eq!(edition_of("two"), 3);
    restart_image("--world one --republish");
    assert_eq!(edition_of("two"), 5);
}

/// Three characters play, and `victim` gets the signal as the cluster stops. Gives the log.
fn stop_with(victim: &str, fate: Signal) -> String {
    let sandbox = sandbox();
    let mut cluster = start(&sandbox, "dev --world one");
    let _players = ["Ada", "Bea", "Cy"].map(|name| Player::enter(cluster.game(), name));
    let nodes = cluster.nodes_when("all are in", |all| all.iter().any(|it| it.players == 3));
    let pid_of = |role| nodes.iter().find(|it| it.role == role).unwrap().pid;
    // Frozen, the gateway holds the stop at its first step.
    signal(pid_of("gateway"), Signal::STOP);
    signal(cluster.pid(), Signal::TERM);
    signal(pid_of(victim), fate);
    signal(pid_of("gateway"), Signal::KILL);
    if fate == Signal::STOP {
        eventually("the zone node gives up", || {
            cluster.log().contains("could not drain").then_some(())
        });
        signal(pid_of(victim), Signal::KILL);
    }
    assert_eq!(cluster.end(Signal::TERM).code(), Some(1));
    cluster.log()
}

#[test]
fn a_stop_in_which_a_zone_node_dies_says_how_many_were_not_saved() {
    let log = stop_with("zone-node", Signal::KILL);
    assert!(log.contains("error: 3 characters were not saved"), "{log}");
    assert!(log.contains("SIGKILL"), "{log}");
}

#[test]
#[ignore = "waits 25 s for a zone node to give up"]
fn a_stop_with_the_store_stalled_says_how_many_were_not_saved() {
    let log = stop_with("db-worker", Signal::STOP);
    assert!(log.contains("characters not saved: 3"), "{log}");
    assert!(log.contains("error: 3 characters were not saved"), "{log}");
}

#[test]
fn a_mistyped_variable_is_named_before_a_database_is_made() {
    let sandbox = sandbox();
    for words in ["serve --port 0", "db-worker --registry 127.0.0.1:1", "audit"] {
        let mut command = sandbox.command(words);
        command.env("TESSERA_DATABASE_URL", "postgres://ada:sesame@127.0.0.1:1/game");
        check(&mut command, 1, "the variable TESSERA_DATABASE_URL is not a setting");
    }
    assert!(!sandbox.path("tessera-data").exists());
}

#[test]
fn no_child_is_started_from_a_binary_that_has_been_replaced() {
    let sandbox = sandbox();
    // The copy is made by another process, or this one's forks could hold it open for writing.
    let install = || {
        let mut install = Command::new("install");
        install.args([env!("CARGO_BIN_EXE_tessera"), "tessera"]).current_dir(sandbox.path(""));
        assert!(install.status().unwrap().success());
    };
    install();
    let mut command = Command::new(sandbox.path("tessera"));
    command.args(["dev", "--world", "one"]).current_dir(sandbox.path(""));
    let mut cluster = Cluster::spawn(&sandbox, &mut command);
    let worker = cluster.nodes().iter().find(|it| it.role == "pathfind-node").unwrap().pid;
    install();
    signal(worker, Signal::KILL);
    eventually("it says why", || cluster.log().contains("has been replaced").then_some(()));
    assert_eq!(cluster.end(Signal::TERM).code(), Some(1));
}
