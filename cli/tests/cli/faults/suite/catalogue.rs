//! The faults. A victim is the oldest of its role, which for zone nodes is the one that plans.

use std::{thread::sleep, time::Duration};

use rustix::process::Signal;
use tessera_proto::cluster::Role::{self, DbWorker, Gateway, PathfindNode, ZoneNode};

use super::{Fault, Fleet};
use crate::harness::eventually;

const FREEZE: Duration = Duration::from_secs(10);
const STORE_OUTAGE: Duration = Duration::from_secs(30);
/// How long the survivor of a kill works alone, and how long each size of a cluster plays.
const SPELL: Duration = Duration::from_secs(2);

const fn fault(name: &'static str, outage: Duration, strike: fn(&mut Fleet, Duration)) -> Fault {
    Fault {
        name,
        zone_nodes: 2,
        has_islands: false,
        disconnects: false,
        departures: 0,
        outage,
        strike,
    }
}

/// What the load costs by itself.
pub const NO_FAULT: Fault = fault("no_fault", FREEZE, |_, spell| sleep(spell));
pub const SCALING: Fault = Fault { zone_nodes: 1, departures: 2, ..fault("scaling", SPELL, scale) };
pub const ROLLING_RESTART: Fault =
    Fault { departures: 2, ..fault("rolling_restart", SPELL, restart_in_turn) };
pub const ZONE_NODE_KILLED: Fault = Fault {
    departures: 1,
    ..fault("zone_node_killed", SPELL, |fleet, outage| kill(fleet, ZoneNode, outage))
};
pub const ZONE_NODE_FROZEN: Fault =
    Fault { departures: 1, ..fault("zone_node_frozen", FREEZE, freeze_zone_node) };
pub const GATEWAY_STOPPED: Fault =
    Fault { disconnects: true, ..fault("gateway_stopped", SPELL, stop_gateway) };
pub const GATEWAY_KILLED: Fault = Fault {
    disconnects: true,
    ..fault("gateway_killed", SPELL, |fleet, outage| kill(fleet, Gateway, outage))
};
pub const GATEWAY_FROZEN: Fault =
    Fault { disconnects: true, ..fault("gateway_frozen", FREEZE, freeze_gateway) };
pub const PATHFIND_NODE_KILLED: Fault =
    fault("pathfind_node_killed", SPELL, |fleet, outage| kill(fleet, PathfindNode, outage));
pub const PATHFIND_NODE_FROZEN: Fault =
    fault("pathfind_node_frozen", FREEZE, |fleet, outage| freeze(fleet, PathfindNode, outage));
pub const DB_WORKER_KILLED: Fault =
    fault("db_worker_killed", SPELL, |fleet, outage| kill(fleet, DbWorker, outage));
pub const DB_WORKER_FROZEN: Fault =
    fault("db_worker_frozen", FREEZE, |fleet, outage| freeze(fleet, DbWorker, outage));
pub const WRONG_DATABASE: Fault = fault("wrong_database", SPELL, join_with_wrong_database);
pub const REDIS_AWAY: Fault = fault("redis_away", STORE_OUTAGE, lose_redis);
pub const POSTGRES_AWAY: Fault = fault("postgres_away", STORE_OUTAGE, lose_postgres);
pub const CUT_FROM_PEERS: Fault =
    Fault { has_islands: true, ..fault("cut_from_peers", FREEZE, cut_from_peers) };
pub const CUT_FROM_ALL: Fault =
    Fault { has_islands: true, departures: 1, ..fault("cut_from_all", SPELL, cut_from_all) };

fn scale(fleet: &mut Fleet, spell: Duration) {
    for newcomers in [1, 2] {
        (0..newcomers).for_each(|_| fleet.add(ZoneNode));
        fleet.settle();
        sleep(spell);
    }
    let leavers = [fleet.take(ZoneNode), fleet.take(ZoneNode)];
    leavers.iter().for_each(|leaver| leaver.signal(Signal::TERM));
    assert_eq!(leavers.map(|mut leaver| leaver.exit_code()), [Some(0); 2]);
    fleet.settle();
}

fn restart_in_turn(fleet: &mut Fleet, spell: Duration) {
    for role in [ZoneNode, PathfindNode, DbWorker] {
        for _ in 0..2 {
            let mut leaver = fleet.take(role);
            leaver.signal(Signal::TERM);
            assert_eq!(leaver.exit_code(), Some(0), "{role:?}");
            fleet.add(role);
            fleet.settle();
        }
    }
    sleep(spell);
}

fn kill(fleet: &mut Fleet, role: Role, outage: Duration) {
    fleet.take(role).signal(Signal::KILL);
    sleep(outage);
    await_work(fleet, role);
    fleet.add(role);
    fleet.settle();
}

fn freeze(fleet: &mut Fleet, role: Role, outage: Duration) {
    fleet.oldest(role).signal(Signal::STOP);
    sleep(outage);
    await_work(fleet, role);
    fleet.oldest(role).signal(Signal::CONT);
    fleet.settle();
}

/// Shows that play goes on while one of the role is away.
fn await_work(fleet: &Fleet, role: Role) {
    if role == PathfindNode {
        let before = fleet.path_queries_of_newest();
        eventually("routes are found", || (fleet.path_queries_of_newest() > before).then_some(()));
    }
    fleet.store.await_pick_up();
}

fn stop_gateway(fleet: &mut Fleet, spell: Duration) {
    let mut leaver = fleet.take(Gateway);
    leaver.signal(Signal::TERM);
    assert_eq!(leaver.exit_code(), Some(0));
    sleep(spell);
}

/// However short the outage, it lasts until the clients have given up on that gateway.
fn freeze_gateway(fleet: &mut Fleet, outage: Duration) {
    let sessions = fleet.store.sessions_begun();
    fleet.oldest(Gateway).signal(Signal::STOP);
    sleep(outage);
    eventually("clients resume", || (fleet.store.sessions_begun() > sessions).then_some(()));
    fleet.oldest(Gateway).signal(Signal::CONT);
    fleet.settle();
}

fn freeze_zone_node(fleet: &mut Fleet, outage: Duration) {
    let mut victim = fleet.take(ZoneNode);
    victim.signal(Signal::STOP);
    sleep(outage);
    await_death(fleet);
    victim.signal(Signal::CONT);
    assert_eq!(victim.exit_code(), Some(1));
    fleet.settle();
}

fn join_with_wrong_database(fleet: &mut Fleet, spell: Duration) {
    // The default is an SQLite file, and the other a PostgreSQL database that is empty.
    for flags in [String::new(), format!("--database {}", fleet.store.empty_database_url())] {
        assert_eq!(fleet.spawn(DbWorker, &flags, None).exit_code(), Some(1));
    }
    sleep(spell);
}

/// It comes back empty, and is wiped once more when it has refilled.
fn lose_redis(fleet: &mut Fleet, outage: Duration) {
    fleet.redis.stop();
    sleep(outage);
    fleet.redis.restart();
    fleet.settle();
    fleet.wipe_redis();
    fleet.settle();
}

fn lose_postgres(fleet: &mut Fleet, outage: Duration) {
    fleet.store.server.crash();
    sleep(outage);
    fleet.store.server.start_again();
    fleet.settle();
}

fn cut_from_peers(fleet: &mut Fleet, outage: Duration) {
    fleet.oldest(ZoneNode).island().cut_from_other_islands();
    sleep(outage);
    fleet.oldest(ZoneNode).island().reconnect();
    fleet.settle();
}

fn cut_from_all(fleet: &mut Fleet, outage: Duration) {
    let mut victim = fleet.take(ZoneNode);
    victim.island().cut_from_all();
    await_death(fleet);
    fleet.add(ZoneNode);
    fleet.settle();
    sleep(outage);
    victim.island().reconnect();
    assert_eq!(victim.exit_code(), Some(1));
}

fn await_death(fleet: &Fleet) {
    eventually("it is declared dead", || (fleet.store.nodes_ended() > 0).then_some(()));
}
