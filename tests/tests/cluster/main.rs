//! Scenarios on the simulated cluster. Every client in them also checks all that it receives, and
//! that it gets at most one write per tick.

mod accounts;
mod chat;
mod connections;
mod fuzzing;
mod game;
mod hand_off;
mod layers;
mod library;
mod limits;
mod log_out;
mod movement;
mod persistence;
mod placement;
mod random_views;
mod scaling;
mod scripted_monsters;
mod sessions;
mod simulation;
mod smoothness;
mod stats;
mod traces;
mod vision;

use tessera_proto::cluster::{Holding, Place, job};
use tessera_tests::{Cluster, Host, Message, Setup, TestWorld};

/// 128 x 64 open cells. Node 1 has x below 64, and node 2 the rest.
fn two_nodes() -> Setup {
    split_at_64(TestWorld::open(128, 64, 10))
}

fn two_gateways() -> Setup {
    Setup { gateways: 2, ..two_nodes() }
}

fn split_at_64(world: TestWorld) -> Setup {
    Setup::new(world.load(), 2).place(|_, column, _| if column < 2 { 1 } else { 2 })
}

/// Stores a placement in which node 1 has the cells below `x`, and node 2 the rest. Only the nodes
/// in `told` are sent it. Gives its version.
fn move_border(cluster: &mut Cluster, x: u32, told: &[u64]) -> u64 {
    let setup = Setup::new(cluster.setup.world.clone(), 2)
        .place(|_, column, _| if column < x / 32 { 1 } else { 2 });
    let placement = (1..).zip(setup.holdings).map(|(node, zones)| Holding { node, zones });
    let version = cluster.roster().version;
    cluster.apply(job::Kind::Place(Place { version, placement: placement.collect() }));
    let roster = cluster.roster();
    for host in told.iter().map(|&node| Host::Zone(node)) {
        cluster.send(Host::Database, host, Message::roster(host, roster.clone()));
    }
    roster.placement_version
}

/// Players and ghosts, over all nodes.
fn population(cluster: &Cluster) -> (usize, usize) {
    let stats = || cluster.zones.values().map(|core| core.stats());
    (stats().map(|stats| stats.players).sum(), stats().map(|stats| stats.ghosts).sum())
}
