//! A cluster that is played on.

use std::path::Path;

use serde_json::{Value, json};
use tessera_gateway::shell::admin::NodeStatus;

use crate::{
    harness::{Cluster, Sandbox},
    player::Player,
    service::Bots,
};

fn total(nodes: &[NodeStatus], figure: fn(&NodeStatus) -> u64) -> u64 {
    nodes.iter().map(figure).sum()
}

#[track_caller]
fn check_clean(report: &Value, bots: u64) {
    let counts = ["entered", "disconnects", "violations"].map(|key| report[key].as_u64());
    assert_eq!(counts, [Some(bots), Some(0), Some(0)], "{report}");
}

#[test]
fn bare_tessera_runs_the_demo() {
    let sandbox = Sandbox::new();
    let cluster = Cluster::start(&sandbox, "");
    let nodes = cluster.nodes();
    let roles: Vec<_> =
        nodes.iter().map(|node| (node.role.as_str(), node.ready, node.zones > 0)).collect();
    let expected = [
        ("gateway", true, false),
        ("zone-node", true, true),
        ("zone-node", true, true),
        ("pathfind-node", true, false),
        ("db-worker", true, false),
    ];
    assert_eq!(roles, expected);

    let _ada = Player::enter(cluster.game(), "Ada");
    let audit = json!({
        "characters": 1, "items": 0, "gold": 0, "discrepancies": 0, "findings": [],
        "containers": 0, "container_items": 0, "container_gold": 0,
    });
    assert_eq!(sandbox.json("audit --data tessera-data"), audit);
    let table =
        sandbox.command("status --admin").arg(cluster.addresses("admin")[0]).output().unwrap();
    let table = String::from_utf8(table.stdout).unwrap();
    assert!(table.starts_with("NODE") && table.contains("\nzone-node-2 "), "{table}");
    assert_eq!(cluster.log(), "");
}

#[test]
fn bots_roam_over_two_nodes_through_two_gateways() {
    let sandbox = Sandbox::new().with_open_map(256, 32);
    let cluster = Cluster::start(&sandbox, "dev --map open.map --monsters 40 --gateways 2");
    let bots = Bots::start(&sandbox, &cluster.addresses("game"), "--count 40 --seconds 8");
    // A node's figures reach the status at different times.
    let takes_part = |node: &NodeStatus| {
        node.zones > 0 && node.players > 0 && node.ghosts > 0 && node.tick_ms_p99 > 0.0
    };
    let nodes = cluster.nodes_when("all show, and both zone nodes take part", |nodes| {
        total(nodes, |node| node.players) == 40
            && total(nodes, |node| node.path_queries) > 0
            && nodes.iter().filter(|node| node.role == "zone-node" && takes_part(node)).count() == 2
    });
    let report = bots.finish();
    check_clean(&report, 40);
    assert!(report["commands"].as_u64() >= Some(40), "{report}");
    assert_eq!(total(&nodes, |node| node.monsters), 40);
}

#[test]
fn a_map_of_one_zone_runs_on_more_nodes_than_that() {
    let sandbox = Sandbox::new().with_open_map(16, 16);
    let cluster = Cluster::start(&sandbox, "dev --map open.map --monsters 0 --zone-nodes 3");
    Player::enter(cluster.game(), "Ada").stroll();
    assert_eq!(total(&cluster.nodes(), |node| node.zones), 1);
}

#[test]
#[ignore = "needs ../shared"]
fn travellers_cross_berlin_and_change_nodes() {
    let berlin =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/maps/movingai/Berlin_0_1024.map");
    let sandbox = Sandbox::new().with("berlin.map", &std::fs::read_to_string(berlin).unwrap());
    let cluster = Cluster::start(&sandbox, "dev --map berlin.map");
    let bots =
        format!("bots --gateway {} --scenario travel --count 200 --seconds 20", cluster.game());
    let report = sandbox.json(&bots);
    check_clean(&report, 200);
    assert!(report["node_changes"].as_u64() > Some(0), "{report}");
    assert!(total(&cluster.nodes(), |node| node.path_queries) >= 200);
    assert_eq!(sandbox.json("audit")["discrepancies"], 0);
}
