//! Fifty characters, on several nodes and through several db-workers, reach for one thing at once.

use std::{sync::Barrier, thread};

use tessera_proto::{
    client::ResultCode as Code,
    cluster::Lease,
    game::{r#move::What, transaction::Kind as Do, *},
};
use tessera_test_postgres::Postgres;
use tessera_world::GOLD;

use crate::{
    jobs::{self, goods},
    terms::{self, BAG, NOWHERE, step},
    worker::{Worker, extract},
};

const WORKERS: usize = 5;
const PLAYERS_PER_WORKER: usize = 10;
const PRICE: i64 = 7;
/// One race may happen to run in order.
const RACES: usize = 4;

/// A node for each db-worker, and its players.
fn enter(referee: &mut Worker) -> Vec<Lease> {
    let nodes = Vec::from_iter((0..WORKERS).map(|_| referee.join()));
    let players = nodes.iter().flat_map(|&node| referee.enter(node, PLAYERS_PER_WORKER));
    players.map(|player| player.lease).collect()
}

/// Gives each player's result.
fn race(workers: &mut [Worker], leases: &[Lease], terms: Terms) -> Vec<Code> {
    let (terms, start) = (&Do::Terms(terms), &Barrier::new(WORKERS));
    thread::scope(|scope| {
        let racers = workers.iter_mut().zip(leases.chunks(PLAYERS_PER_WORKER));
        let racers = Vec::from_iter(racers.map(|(worker, leases)| {
            scope.spawn(move || {
                start.wait();
                worker.apply_all(leases.iter().map(|&it| jobs::transact(it, terms.clone())))
            })
        }));
        let outcomes = racers.into_iter().flat_map(|racer| racer.join().unwrap());
        outcomes.map(|outcome| extract!(Transacted, outcome).code()).collect()
    })
}

/// `reach` is given the name of a container and of its record, the record's version, and the move
/// of the sword to the bag. It must pay the price into the container "till".
#[track_caller]
fn check(reach: impl Fn(&str, u64, Move) -> Terms, refusal: Code) {
    let server = Postgres::start();
    let mut workers = Vec::from_iter((0..WORKERS).map(|_| Worker::open(&server.url())));
    let mut referee = Worker::open(&server.url());
    for round in 1..=RACES {
        let leases = enter(&mut referee);
        let wage = Do::Grant(goods(GOLD, PRICE));
        referee.apply_all(leases.iter().map(|&lease| jobs::transact(lease, wage.clone())));
        let name = &format!("sword {round}");
        let offer = Terms {
            opens: vec![terms::open(name, 0, 1), terms::open("till", 0, 0)],
            moves: vec![step(NOWHERE, name, What::Goods(goods("sword", 1)))],
            writes: vec![terms::put(name, PRICE as f64)],
            ..Terms::default()
        };
        referee.apply(jobs::transact_for_world(leases[0].node, offer));

        let stack = referee.container(name).unwrap().stacks[0].id;
        let sword = What::Portion(Portion { stack, count: 1, stack_max: 1, revision: 0 });
        let terms = reach(name, referee.record(name).unwrap().version, step(name, BAG, sword));
        let codes = race(&mut workers, &leases, terms);
        let results = Vec::from_iter(leases.iter().zip(codes).map(|(lease, code)| {
            let has = referee.database.inventory(lease.character).unwrap();
            let stacks = Vec::from_iter(has.stacks.iter().map(|it| it.id));
            (code, has.gold, stacks)
        }));
        let counts = [(Code::Ok, 0, vec![stack]), (refusal, PRICE, Vec::new())]
            .map(|result| results.iter().filter(|&it| *it == result).count());
        assert_eq!(counts, [1, 49], "{results:?}");
        assert_eq!(referee.container("till").unwrap().gold, round as i64 * PRICE);
    }
    let audit = referee.database.audit_now().unwrap();
    assert_eq!((audit.items, audit.findings), (RACES as u64, Vec::new()));
}

fn payment() -> Move {
    step(BAG, "till", What::Goods(goods(GOLD, PRICE)))
}

#[test]
#[ignore = "needs PostgreSQL"]
fn one_buys_the_lot_and_the_others_keep_their_gold() {
    let buy = |lot: &str, version, sword| Terms {
        conditions: vec![terms::condition(lot, version)],
        moves: vec![payment(), sword],
        closes: vec![lot.into()],
        writes: vec![Write { record: Some(terms::key(lot)), ..Write::default() }],
        ..Terms::default()
    };
    check(buy, Code::Changed);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn one_withdraws_from_the_vault_and_the_others_keep_their_gold() {
    check(
        |_, _, sword| Terms { moves: vec![payment(), sword], ..Terms::default() },
        Code::NotOwned,
    );
}

/// The claim is all that the racers share, so no other lock can put them in order.
#[test]
#[ignore = "needs PostgreSQL"]
fn one_claims_the_vein_and_the_others_get_no_ore() {
    let server = Postgres::start();
    let mut workers = Vec::from_iter((0..WORKERS).map(|_| Worker::open(&server.url())));
    let mut referee = Worker::open(&server.url());
    for vein in 1..=RACES as u64 {
        let leases = enter(&mut referee);
        let terms = Terms { claims: vec![vein], give: vec![goods("ore", 1)], ..Terms::default() };
        let codes = race(&mut workers, &leases, terms);
        let results = Vec::from_iter(leases.iter().zip(codes).map(|(lease, code)| {
            (code, referee.database.inventory(lease.character).unwrap().stacks.len())
        }));
        let counts = [(Code::Ok, 1), (Code::Claimed, 0)]
            .map(|result| results.iter().filter(|&it| *it == result).count());
        assert_eq!(counts, [1, 49], "{results:?}");
    }
    let audit = referee.database.audit_now().unwrap();
    assert_eq!((audit.items, audit.findings), (RACES as u64, Vec::new()));
}
