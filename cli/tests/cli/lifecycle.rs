//! Stopping, killing and restarting.

use rustix::process::Signal;
use tessera_client::{Error, proto::DisconnectReason};

use crate::{
    harness::{Cluster, Sandbox, eventually, is_running, signal},
    player::Player,
    service::Service,
};

const DEV: &str = "dev --map open.map --monsters 0";

fn sandbox() -> Sandbox {
    Sandbox::new().with_open_map(256, 16)
}

fn children(cluster: &Cluster) -> Vec<u32> {
    cluster.nodes().iter().map(|node| node.pid).collect()
}

#[test]
fn after_ctrl_c_and_a_restart_a_character_stands_where_it_left() {
    let sandbox = sandbox();
    let mut left_at = None;
    for (stop, flags) in [(Signal::INT, ""), (Signal::TERM, "--zone-nodes 1"), (Signal::INT, "")] {
        let mut cluster = Cluster::start(&sandbox, &format!("{DEV} {flags}"));
        let children = children(&cluster);
        let mut ada = Player::enter(cluster.game(), "Ada");
        assert_eq!(ada.position(), left_at.unwrap_or(ada.position()));
        left_at = Some(ada.stroll());

        assert_eq!(cluster.end(stop).code(), Some(0));
        assert!(!children.into_iter().any(is_running));
        let farewell = ada.disconnection();
        assert!(
            matches!(farewell, Error::Disconnected { reason: DisconnectReason::Shutdown, .. }),
            "{farewell}"
        );
        assert_eq!(cluster.log(), "");
    }
}

#[test]
fn when_the_supervisor_is_killed_its_children_save_and_end() {
    let sandbox = sandbox();
    let mut cluster = Cluster::start(&sandbox, DEV);
    let orphans = children(&cluster);
    let mut ada = Player::enter(cluster.game(), "Ada");
    let left_at = ada.stroll();
    cluster.end(Signal::KILL);

    let next = Cluster::start(&sandbox, DEV);
    eventually("no orphan is left", || (!orphans.iter().copied().any(is_running)).then_some(()));
    assert_eq!(Player::enter(next.game(), "Ada").position(), left_at);
}

#[test]
fn each_killed_child_is_replaced_and_play_goes_on() {
    let sandbox = sandbox();
    let cluster = Cluster::start(&sandbox, DEV);
    let mut ada = Player::enter(cluster.game(), "Ada");
    let victims = cluster.nodes();
    for victim in victims.iter().rev() {
        signal(victim.pid, Signal::KILL);
        cluster.nodes_when(&format!("{} is replaced", victim.id), |nodes| {
            nodes.len() == victims.len()
                && nodes.iter().all(|node| node.ready && node.pid != victim.pid)
                && nodes.iter().map(|node| node.zones).sum::<u64>() == 4
        });
        // Only the loss of its gateway ends a connection.
        if victim.role == "gateway" {
            ada = Player::enter(cluster.game(), "Ada");
        }
        ada.stroll();
    }
    Player::enter(cluster.game(), "Bea").stroll();
    assert_eq!(cluster.log().matches("starting another").count(), victims.len());
}

#[test]
fn a_service_started_by_hand_joins_and_leaves() {
    let sandbox = sandbox();
    let cluster = Cluster::start(&sandbox, DEV);
    let words = format!("gateway --port 0 --registry {}", cluster.addresses("registry")[0]);
    let mut gateway = Service::start(&sandbox, &words);
    let pid = gateway.pid();
    let nodes =
        cluster.nodes_when("it is ready", |all| all.iter().any(|it| it.pid == pid && it.ready));
    Player::enter(&nodes.iter().find(|node| node.pid == pid).unwrap().address, "Ada").stroll();

    signal(pid, Signal::TERM);
    assert_eq!(gateway.exit_code(), Some(0));
    cluster.nodes_when("it is gone", |nodes| nodes.iter().all(|node| node.pid != pid));
}
