//! Every fault of the suite, kept short, on a small world. Speed is for the benchmark to judge.

mod suite;

use std::time::Duration;

use self::suite::{Fault, Load, catalogue};

#[track_caller]
fn check(fault: &Fault) {
    let load = Load {
        world: "--map open.map --monsters 100",
        hunters: 15,
        traders: 15,
        // Past the links' keep-alive and the registry's expiry.
        outage_max: Duration::from_secs(7),
    };
    let outcome = fault.run(&load);
    assert_eq!(outcome.complaints, [""; 0], "{}", fault.name);
    assert!(outcome.reports.iter().all(|report| report.commands > 0));
}

macro_rules! tests {
    ($reason:literal: $($name:ident => $fault:ident,)*) => {$(
        #[test]
        #[ignore = $reason]
        fn $name() {
            check(&catalogue::$fault);
        }
    )*};
}

tests! { "needs PostgreSQL and redis-server":
    no_fault => NO_FAULT,
    scaling => SCALING,
    rolling_restart => ROLLING_RESTART,
    zone_node_killed => ZONE_NODE_KILLED,
    zone_node_frozen => ZONE_NODE_FROZEN,
    gateway_stopped => GATEWAY_STOPPED,
    gateway_killed => GATEWAY_KILLED,
    gateway_frozen => GATEWAY_FROZEN,
    pathfind_node_killed => PATHFIND_NODE_KILLED,
    pathfind_node_frozen => PATHFIND_NODE_FROZEN,
    db_worker_killed => DB_WORKER_KILLED,
    db_worker_frozen => DB_WORKER_FROZEN,
    wrong_database => WRONG_DATABASE,
    redis_away => REDIS_AWAY,
    postgres_away => POSTGRES_AWAY,
}

tests! { "needs PostgreSQL, redis-server, iproute2, nftables and root":
    cut_from_peers => CUT_FROM_PEERS,
    cut_from_all => CUT_FROM_ALL,
}
