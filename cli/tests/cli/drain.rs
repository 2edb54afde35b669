//! Zone nodes that an operator adds and drains.

use std::process::Output;

use tessera_gateway::shell::admin::NodeStatus;

use crate::{
    harness::{Cluster, Sandbox, eventually, is_running},
    service::{Bots, Service},
};

const DEV: &str = "dev --map open.map --monsters 20";

fn drain(sandbox: &Sandbox, cluster: &Cluster, words: &str) -> Output {
    let admin = cluster.addresses("admin")[0];
    sandbox.command(&format!("drain {words} --admin {admin}")).output().unwrap()
}

fn first_in(cluster: &Cluster, role: &str) -> NodeStatus {
    cluster.nodes().into_iter().find(|node| node.role == role).unwrap()
}

#[test]
fn a_node_is_drained_under_bots_and_not_restarted() {
    let sandbox = Sandbox::new().with_open_map(256, 32);
    let cluster = Cluster::start(&sandbox, DEV);
    let node = first_in(&cluster, "zone-node");
    let bots = Bots::start(&sandbox, &[cluster.game()], "--count 20 --seconds 5");
    let output = drain(&sandbox, &cluster, &node.id);
    assert_eq!(output.stdout, format!("{} is drained\n", node.id).as_bytes(), "{output:?}");
    eventually("it has exited", || (!is_running(node.pid)).then_some(()));
    assert_eq!(bots.finish()["disconnects"], 0);

    cluster.nodes_when("the other has it all", |nodes| {
        let zone_nodes = nodes.iter().filter(|node| node.role == "zone-node");
        zone_nodes.map(|node| (node.zones, node.monsters)).eq([(4, 20)])
    });
    assert!(!cluster.log().contains("starting another"));
}

#[test]
fn a_zone_node_started_by_hand_gets_zones_and_exits_well_when_drained() {
    let sandbox = Sandbox::new().with_open_map(512, 16);
    let cluster = Cluster::start(&sandbox, DEV);
    let registry = cluster.addresses("registry")[0];
    let mut added =
        Service::start(&sandbox, &format!("zone-node --registry {registry} --advertise localhost"));
    let has_zones = |node: &NodeStatus| node.pid == added.pid() && node.zones > 0;
    let nodes = cluster.nodes_when("it has zones", |nodes| nodes.iter().any(has_zones));
    let node = nodes.into_iter().find(has_zones).unwrap();
    assert!(node.address.starts_with("localhost:"), "{node:?}");
    assert!(drain(&sandbox, &cluster, &node.id).status.success());
    assert_eq!(added.exit_code(), Some(0));
}

#[test]
fn a_drain_that_fails_says_why() {
    let sandbox = Sandbox::new().with_open_map(256, 16);
    let cluster = Cluster::start(&sandbox, DEV);
    for (words, expected) in [
        ("zone-node-99", "no living zone node is called zone-node-99"),
        ("nobody", "no living zone node is called nobody"),
        (&first_in(&cluster, "db-worker").id, "it is a db-worker, not a zone node"),
        ("1 --timeout 0", "it is still draining after 0 s (--timeout)"),
    ] {
        let Output { status, stderr, .. } = drain(&sandbox, &cluster, words);
        let error = String::from_utf8(stderr).unwrap();
        assert!(error.contains(expected) && error.lines().count() == 1, "{error}");
        assert_eq!(status.code(), Some(1));
    }
}
