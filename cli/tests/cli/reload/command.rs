//! `tessera reload`.

use std::process::Output;

use prost::Message;
use rustix::process::Signal;
use serde_json::{Value, json};
use tessera_client::{Cell, Error, proto::ResultCode};
use tessera_gateway::shell::admin::NodeStatus;
use tessera_proto::stored;

use super::{WORLD, check_no_error, map, sandbox, save, script, start};
use crate::{
    edge::http::ask_with_body,
    harness::{Cluster, Sandbox, eventually, signal},
    player::Player,
    refusals,
    service::{Bots, Service},
};

/// Its exit code, standard output and standard error.
fn run(sandbox: &Sandbox, cluster: &Cluster, flags: &str) -> (i32, String, String) {
    let words = format!("reload world --admin {} {flags}", cluster.addresses("admin")[0]);
    let Output { status, stdout, stderr } = sandbox.command(&words).output().unwrap();
    (status.code().unwrap(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

#[track_caller]
pub fn reload(sandbox: &Sandbox, cluster: &Cluster, edition: u64) {
    let expected = (0, format!("running edition {edition}\n"), String::new());
    assert_eq!(run(sandbox, cluster, ""), expected);
}

fn processes(cluster: &Cluster) -> Vec<(String, u32)> {
    cluster.nodes().into_iter().map(|node| (node.id, node.pid)).collect()
}

#[test]
fn new_scripts_data_and_maps_take_effect_with_nobody_disconnected() {
    let sandbox = sandbox();
    let cluster = start(&sandbox, "--gateways 2");
    let (before, games) = (processes(&cluster), cluster.addresses("game"));
    let mut players = [Player::join(games[0], "Ada"), Player::join(games[1], "Bea")];
    players[1].put(Cell::new(120, 2));
    assert_eq!(players.each_mut().map(Player::ask), ["one", "one"]);
    reload(&sandbox, &cluster, 1);

    // A wall with one gap, and more land beyond the old edge.
    let is_wall = |cell: Cell| cell.x == 60 && cell.y < 15;
    save(&sandbox, "maps/field.map", &map(192, is_wall));
    save(&sandbox, "items.toml", "gem.name = 'Ruby'");
    save(&sandbox, "scripts/main.luau", &script("two"));
    let report = sandbox.json(&format!("reload world --admin {}", cluster.addresses("admin")[1]));
    assert_eq!(report, json!({ "edition": 2, "errors": [], "behind": [] }));
    assert!(cluster.nodes().iter().all(|node| node.edition == 2 || node.role == "db-worker"));

    for player in &mut players {
        assert_eq!(player.ask(), "two");
        player.until(|client, _| (client.content()?.item("gem")?.name == "Ruby").then_some(()));
    }
    // Too far for a zone node's own search, and a route through the wall would be a violation.
    players[0].walk(Cell::new(190, 2));
    cluster.nodes_when("a pathfind node has served it", |nodes| {
        nodes.iter().any(|node| node.path_queries > 0)
    });
    assert_eq!(Player::join(games[0], "Cy").ask(), "two");
    assert_eq!(processes(&cluster), before);
    check_no_error(&cluster);
}

#[test]
fn roaming_bots_see_nothing_amiss() {
    let sandbox = sandbox();
    save(
        &sandbox,
        "world.toml",
        &WORLD.replace("x = 2, y = 2", "x = 40, y = 0, width = 48, height = 16"),
    );
    let cluster = start(&sandbox, "");
    let bots = Bots::start(&sandbox, &[cluster.game()], "--count 20 --seconds 10");
    for edition in 2..=4 {
        let is_pillar = |cell: Cell| (cell.x + edition) % 4 == 0 && cell.y % 3 == 1;
        save(&sandbox, "maps/field.map", &map(128, is_pillar));
        reload(&sandbox, &cluster, edition as u64);
    }
    assert_eq!(bots.finish()["disconnects"], 0);
}

#[test]
fn a_bad_version_is_refused_with_all_its_errors_and_the_old_one_runs_on() {
    let sandbox = sandbox();
    let cluster = start(&sandbox, "--zone-nodes 1");
    let mut ada = Player::join(cluster.game(), "Ada");
    save(&sandbox, "scripts/main.luau", &(script("two") + "local = 1"));
    let (code, out, errors) = run(&sandbox, &cluster, "");
    assert!(errors.starts_with("error: world/scripts/main.luau:15: "), "{errors}");
    assert!(errors.ends_with("the old one runs on\n"), "{errors}");
    assert_eq!((code, out.as_str()), (1, ""));

    save(&sandbox, "scripts/main.luau", &script("two"));
    save(&sandbox, "items.toml", "gem.stack = 0\nore.stack = 'many'");
    let (code, out, _) = run(&sandbox, &cluster, "--json");
    let report: Value = serde_json::from_str(&out).unwrap();
    let errors = report["errors"].as_array().unwrap().iter();
    let places =
        errors.map(|error| (error["file"].as_str().unwrap(), error["line"].as_u64().unwrap()));
    assert_eq!(Vec::from_iter(places), [("world/items.toml", 1), ("world/items.toml", 2)]);
    assert_eq!((code, &report["edition"]), (1, &Value::Null));

    assert_eq!(ada.ask(), "one");
    assert!(cluster.nodes().iter().all(|node| node.edition <= 1));
}

#[test]
fn the_cluster_checks_an_upload_itself() {
    let sandbox = sandbox();
    let cluster = start(&sandbox, "--zone-nodes 1");
    let put = |body: &[u8], length| {
        let answer = ask_with_body(cluster.addresses("admin")[0], "PUT /v1/world", length, body);
        (answer.status, answer.body)
    };
    let files = [
        ("world.toml", WORLD),
        ("classes.toml", "[hero]"),
        ("maps/field.map", &map(16, |_| false)),
        ("scripts/main.luau", "\nerror('né')"),
    ];
    let files = files.map(|(path, text)| (path.into(), text.into())).into();
    let content = stored::Content { files }.encode_to_vec();
    let (status, errors) = put(&content, content.len());
    assert!(status == 422 && errors.starts_with("scripts/main.luau:2: né"), "{status} {errors}");
    assert_eq!([put(b"", 0).0, put(b"text", 4).0, put(b"", 1 << 30).0], [422, 422, 413]);
    assert_eq!(Player::join(cluster.game(), "Ada").ask(), "one");
}

#[test]
fn an_online_and_a_stored_character_in_a_new_wall_are_moved() {
    let sandbox = sandbox();
    let cluster = start(&sandbox, "");
    let [mut ada, mut bea, mut cy] =
        ["Ada", "Bea", "Cy"].map(|it| Player::join(cluster.game(), it));
    ada.put(Cell::new(20, 5));
    for (player, x) in [(&mut bea, 80), (&mut cy, 120)] {
        player.put(Cell::new(x, 9));
        player.act(async |client| client.log_out().await);
    }
    // Each wall is thinnest to one side, and the map ends before Cy.
    let is_wall = |Cell { x, y }| y < 15 && ((20..30).contains(&x) || (70..=80).contains(&x));
    save(&sandbox, "maps/field.map", &map(96, is_wall));
    reload(&sandbox, &cluster, 2);

    ada.await_edition(2);
    assert_eq!(ada.position().cell(), Cell::new(19, 5));
    ada.walk(Cell::new(10, 5));
    let back = ["Bea", "Cy"].map(|name| Player::join(cluster.game(), name).position().cell());
    assert_eq!(back, [Cell::new(81, 9), Cell::new(95, 9)]);
}

#[test]
fn an_item_whose_key_has_left_the_data_is_kept_and_returns_with_it() {
    let sandbox = sandbox();
    let cluster = start(&sandbox, "--zone-nodes 1");
    let stacks =
        |player: &mut Player| player.until(|client, _| Some(client.inventory()?.stacks.clone()));
    let [mut ada, mut bea] = ["Ada", "Bea"].map(|name| Player::join(cluster.game(), name));
    let owned = [&mut ada, &mut bea].map(|player| {
        player.request("give", &[("item", "gem".into())]);
        stacks(player)
    });
    assert!(owned.iter().all(|stacks| stacks.len() == 1 && stacks[0].count == 3), "{owned:?}");

    save(&sandbox, "items.toml", "ore.stack = 10");
    reload(&sandbox, &cluster, 2);
    bea.act(async |client| client.log_out().await);
    let mut bea = Player::join(cluster.game(), "Bea");
    for player in [&mut ada, &mut bea] {
        player.request("give", &[("item", "ore".into())]);
    }
    bea.act(async |client| client.log_out().await);

    save(&sandbox, "items.toml", "ore.stack = 10\ngem.stack = 10");
    reload(&sandbox, &cluster, 3);
    ada.await_edition(3);
    for (mut player, owned) in [ada, Player::join(cluster.game(), "Bea")].into_iter().zip(owned) {
        player.until(|client, _| {
            let stacks = &client.inventory()?.stacks;
            (stacks.len() == 2 && stacks.contains(&owned[0])).then_some(())
        });
    }
    assert_eq!(sandbox.json("audit")["discrepancies"], 0);
}

#[test]
fn services_that_start_after_a_reload_run_the_new_edition() {
    let sandbox = sandbox();
    let cluster = start(&sandbox, "--zone-nodes 1");
    let mut ada = Player::join(cluster.game(), "Ada");
    save(&sandbox, "scripts/main.luau", &script("two"));
    reload(&sandbox, &cluster, 2);
    // Neither a newcomer nor a db-worker that is restarted goes by the folder.
    save(&sandbox, "scripts/main.luau", &script("three"));
    let first = |role: &str| cluster.nodes().into_iter().find(|node| node.role == role).unwrap();
    let (zone_node, db_worker) = (first("zone-node"), first("db-worker"));
    signal(db_worker.pid, Signal::KILL);

    let registry = cluster.addresses("registry")[0];
    let added = Service::start(&sandbox, &format!("zone-node --registry {registry}"));
    let serves = |node: &NodeStatus| node.pid == added.pid() && node.zones > 0;
    let nodes = cluster.nodes_when("it has zones", |nodes| nodes.iter().any(serves));
    assert_eq!(nodes.into_iter().find(serves).unwrap().edition, 2);
    let drain = format!("drain {} --admin {}", zone_node.id, cluster.addresses("admin")[0]);
    assert!(sandbox.command(&drain).output().unwrap().status.success());
    assert_eq!(ada.ask(), "two");
}

#[test]
fn a_service_that_does_not_follow_is_named() {
    let sandbox = sandbox();
    let cluster = start(&sandbox, "--zone-nodes 1");
    let mut attempts = 0..;
    // On a busy machine its entry may expire first.
    eventually("a frozen one is named", || {
        let is_it = |node: &NodeStatus| node.role == "pathfind-node";
        let nodes = cluster.nodes_when("it is listed", |nodes| nodes.iter().any(is_it));
        let frozen = nodes.into_iter().find(is_it).unwrap();
        save(&sandbox, "scripts/main.luau", &script(&format!("{:?}", attempts.next())));
        signal(frozen.pid, Signal::STOP);
        let (code, _, errors) = run(&sandbox, &cluster, "--timeout 0");
        signal(frozen.pid, Signal::CONT);
        errors.contains(&frozen.id).then(|| assert_eq!(code, 1))
    });
    assert_eq!(run(&sandbox, &cluster, "").0, 0);
}

#[test]
fn what_a_script_prints_and_its_errors_are_logged() {
    let sandbox = sandbox();
    let cluster = start(&sandbox, "--zone-nodes 1");
    let mut ada = Player::join(cluster.game(), "Ada");
    let failed = ada.act(async |client| Ok(client.request("fail", []).await));
    assert!(matches!(failed, Err(Error::Rejected(ResultCode::ScriptFailed))), "{failed:?}");
    let log = eventually("it is logged", || Some(cluster.log()).filter(|it| it.contains("ERROR")));
    assert!(log.contains("scripts/main.luau:13: it failed"), "{log}");
    assert!(log.lines().any(|it| it.contains("INFO") && it.contains("about to fail")), "{log}");
    assert_eq!(ada.ask(), "one");
}

#[test]
fn a_world_whose_scripts_fail_does_not_start() {
    let sandbox = sandbox();
    save(&sandbox, "scripts/main.luau", "\nlocal = 1");
    let expected = "world/scripts/main.luau:2: ";
    refusals::check(&mut sandbox.command("dev --port 0 --world world"), 1, expected);

    let other = Sandbox::new().with_open_map(16, 16);
    let cluster = Cluster::start(&other, "dev --map open.map --zone-nodes 1");
    let words = format!("db-worker --world world --registry {}", cluster.addresses("registry")[0]);
    let mut worker = sandbox.command(&words);
    worker.env("TESSERA_WORLD__REPLACE", "true").arg("--data").arg(other.path("tessera-data"));
    refusals::check(&mut worker, 1, expected);
}
