//! A db-worker that is frozen inside a transaction holds up only the rows that it has touched.

use std::{thread, time::Duration};

use tessera_proto::cluster::job::Kind;
use tessera_test_postgres::{Postgres, Proxy};

use crate::{
    jobs,
    worker::{Worker, is_success},
};

#[test]
#[ignore = "needs PostgreSQL"]
fn others_of_the_same_node_and_zone_go_on() {
    let server = Postgres::start();
    let proxy = Proxy::start(&server, Duration::ZERO);
    let (mut frozen, mut other) = (Worker::open(&proxy.url()), Worker::open(&server.url()));
    let (node, neighbour) = (other.join(), other.join());
    let players = other.enter(node, 4);
    // A connection's first batch may have more to do, such as leasing ids.
    frozen.apply_all(other.pick_ups(&players[..1]));
    let [stuck, pick_up] = other.pick_ups(&players[..2]).try_into().unwrap();
    let batch = [
        pick_up,
        jobs::kill(node, vec![jobs::goods("gold", 5)]),
        Kind::Checkpoint(jobs::checkpoint(players[2].lease)),
        jobs::hand_off(players[3].lease, neighbour),
    ];

    let commits_before = proxy.commits().passed;
    let outcomes = thread::scope(|scope| {
        let hold = proxy.hold_commits();
        let late = scope.spawn(|| frozen.try_all([stuck]));
        hold.await_commit();
        let meanwhile = other.try_all(batch);
        drop(hold);
        [meanwhile, late.join().unwrap()].concat()
    });

    // Had the others waited, it would have been for the server to end the frozen transaction.
    // That one would then have failed, or have been tried again.
    for outcome in outcomes {
        assert!(is_success(&outcome), "{outcome:?}");
    }
    assert_eq!(proxy.commits().passed - commits_before, 1);
}
