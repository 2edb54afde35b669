//! A batch takes a fixed number of round trips, whatever its size.

use std::time::Duration;

use tessera_proto::{
    client::Attributes,
    cluster::{
        DueTime, Fetch, Holding, Place, PrepareWorld, Survey, TransactForWorld, job::Kind,
        transact_for_world::Cause,
    },
    game::{
        Add, Condition, Discard, Goods, PageQuery, Post, Query, RecordKey, Sort, Table, Terms,
        Write, r#move::What, query, transaction::Kind as Do, write::Change,
    },
};
use tessera_test_postgres::{Postgres, Proxy};

use crate::{
    jobs,
    terms::{self, BAG, NOWHERE, step},
    worker::{Player, Worker, extract, is_success},
};

const ROUND_TRIPS_MAX: u64 = 4;
/// A busy machine must send a whole pipeline within it, or that counts as two round trips.
const ROUND_TRIP: Duration = Duration::from_millis(200);

/// `prepare` makes a batch of a given size, and is given a worker and a node to set it up with.
/// Gives the round trips that a batch takes.
#[track_caller]
fn check(size: usize, prepare: impl Fn(&mut Worker, u64, usize) -> Vec<Kind>) -> u64 {
    let server = Postgres::start();
    let proxy = Proxy::start(&server, Duration::ZERO);
    let (mut near, mut far) = (Worker::open(&server.url()), Worker::open(&proxy.url()));
    let node = near.join();
    let mut round_trips_of = |size| {
        let (batch, before) = (prepare(&mut near, node, size), proxy.round_trips());
        for outcome in far.try_all(batch) {
            assert!(is_success(&outcome), "{outcome:?}");
        }
        proxy.round_trips() - before
    };
    // A connection's first batch may have statements to prepare.
    round_trips_of(2);
    proxy.set_round_trip(ROUND_TRIP);
    let small = round_trips_of(2);
    assert!(small <= ROUND_TRIPS_MAX, "{small} round trips for 2");
    let large = round_trips_of(size);
    assert!(large <= small, "{large} round trips for {size}, and {small} for 2");
    small
}

#[test]
#[ignore = "needs PostgreSQL"]
fn pick_ups() {
    check(200, |worker, node, size| {
        let players = worker.enter(node, size);
        worker.pick_ups(&players)
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn drops() {
    check(200, |worker, node, size| {
        let players = worker.enter(node, size);
        let grant = Do::Grant(jobs::goods("gold", 1));
        worker.apply_all(players.iter().map(|it| jobs::transact(it.lease, grant.clone())));
        let drop = Do::Discard(Discard { stack: 0, count: 1, spot: jobs::spot() });
        players.iter().map(|it| jobs::transact(it.lease, drop.clone())).collect()
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn letters() {
    let round_trips = check(100, |worker, node, size| {
        let (senders, recipients) = (worker.enter(node, size), worker.enter(node, size));
        let grant = Do::Grant(jobs::goods("potion", 5));
        worker.apply_all(senders.iter().map(|it| jobs::transact(it.lease, grant.clone())));
        let attributes = Some(Attributes { bound: true, ..Attributes::default() });
        let sword = Goods { stack_max: 1, attributes, ..jobs::goods("sword", 1) };
        let send = |(sender, recipient): (&Player, &Player)| {
            let (to, letter) = (recipient.lease.character, &format!("letter {}", jobs::serial()));
            let terms = Terms {
                opens: vec![terms::open(letter, to, 2)],
                moves: vec![
                    step(BAG, letter, What::Goods(jobs::goods("potion", 2))),
                    step(NOWHERE, letter, What::Goods(sword.clone())),
                ],
                writes: vec![terms::put(letter, 1.0)],
                posts: vec![terms::post(to, letter)],
                ..Terms::default()
            };
            jobs::transact(sender.lease, Do::Terms(terms))
        };
        senders.iter().zip(&recipients).map(send).collect()
    });
    assert_eq!(round_trips, 2);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn checkpoints() {
    check(200, |worker, node, size| {
        let players = worker.enter(node, size);
        players.iter().map(|player| Kind::Checkpoint(jobs::checkpoint(player.lease))).collect()
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn kills() {
    check(200, |_, node, size| {
        let loot = vec![jobs::goods("gold", 5), jobs::goods("potion", 1)];
        (0..size).map(|_| jobs::kill(node, loot.clone())).collect()
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn hand_offs() {
    check(200, |worker, node, size| {
        let (players, target) = (worker.enter(node, size), worker.join());
        players.iter().map(|player| jobs::hand_off(player.lease, target)).collect()
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn claims() {
    check(200, |worker, node, size| {
        worker.log_in(size).iter().map(|found| jobs::take(node, found)).collect()
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn new_accounts() {
    check(200, |_, _, size| (0..size).map(|_| jobs::find_account()).collect());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn first_sessions() {
    check(200, |worker, _, size| {
        worker.make_accounts(size).into_iter().map(jobs::open_session).collect()
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn zones_of_a_placement() {
    check(1000, |worker, node, size| {
        let mut version = extract!(Roster, worker.apply(Kind::Survey(Survey::default()))).version;
        // From an empty placement, so that the answer shows whether the new one was taken.
        let clear = Kind::Place(Place { version, placement: Vec::new() });
        version = extract!(Roster, worker.apply(clear)).version;
        let zones = (0..size as u32).map(jobs::zone).collect();
        vec![Kind::Place(Place { version, placement: vec![Holding { node, zones }] })]
    });
}

fn by_score() -> Sort {
    Sort { fields: vec!["score".into()] }
}

fn declare_scores(worker: &mut Worker, node: u64) {
    let tables = vec![Table { name: "scores".into(), sorts: vec![by_score()] }];
    let job = Kind::PrepareWorld(PrepareWorld { node, tables, ..Default::default() });
    assert!(extract!(WorldPrepared, worker.apply(job)).is_finished);
}

fn score_of(key: impl ToString) -> RecordKey {
    RecordKey { table: "scores".into(), key: key.to_string() }
}

/// A condition, a write to the character's record and one to everybody's, and a message.
fn scoring(character: u64) -> Terms {
    let change = Some(Change::Add(Add { field: "score".into(), amount: 1.0, initial: None }));
    let add = |record, owner| Write { record: Some(record), change: change.clone(), owner };
    Terms {
        conditions: vec![Condition { record: Some(score_of("absent")), version: 0 }],
        writes: vec![add(score_of(character), character), add(score_of("total"), 0)],
        posts: vec![Post { character, message: Some(Default::default()) }],
        ..Default::default()
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn records_and_messages() {
    let round_trips = check(200, |worker, node, size| {
        declare_scores(worker, node);
        let players = worker.enter(node, size + 1);
        let pairs = players.iter().zip(&players[1..]);
        pairs.map(|(a, b)| jobs::transact(a.lease, Do::Terms(scoring(b.lease.character)))).collect()
    });
    assert_eq!(round_trips, 2);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn transactions_of_a_schedule() {
    let round_trips = check(64, |worker, node, size| {
        declare_scores(worker, node);
        let players = worker.enter(node, size);
        let transactions = players.iter().map(|it| scoring(it.lease.character)).collect();
        let cause = Some(Cause::Due(DueTime { schedule: "s".into(), due_ms: jobs::serial() }));
        vec![Kind::TransactForWorld(TransactForWorld {
            node,
            transactions,
            cause,
            conditions: Vec::new(),
        })]
    });
    assert_eq!(round_trips, 2);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn fetches() {
    let round_trips = check(200, |worker, node, size| {
        declare_scores(worker, node);
        let fetch = |player: Player| {
            let (character, table) = (player.lease.character, String::from("scores"));
            let after = character.to_string().into();
            let kinds = [
                query::Kind::Record(score_of(character)),
                query::Kind::Page(PageQuery {
                    table,
                    sort: Some(by_score()),
                    after,
                    ..Default::default()
                }),
                query::Kind::Container(player.name.clone()),
                query::Kind::Character(character),
                query::Kind::CharacterName(player.name),
            ];
            Kind::Fetch(Fetch { queries: kinds.map(|kind| Query { kind: Some(kind) }).into() })
        };
        worker.enter(node, size).into_iter().map(fetch).collect()
    });
    assert_eq!(round_trips, 1);
}
