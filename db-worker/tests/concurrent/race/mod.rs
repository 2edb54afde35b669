//! Workers race over a few hot characters, heaps, offers, parties, containers, records and
//! schedules, while nodes die and connections are cut. Books that are kept from the outcomes alone
//! must agree with the store.
//!
//! `TESSERA_TEST_TRANSACTIONS` sets how long the main test runs, and `--nocapture` shows what
//! happened in it. Threads decide the order of events, so there is no seed that repeats a run.

mod books;
mod character;
mod deaths;
mod economy;
mod group;
mod request;
mod tally;
mod transactions;

use std::{
    collections::BTreeMap,
    env,
    sync::{Mutex, MutexGuard},
    thread,
    time::Duration,
};

use tessera_test_postgres::{PgBouncer, Postgres, Proxy, psql};

use self::{books::Totals, group::Group, tally::Tally};
use crate::worker::Worker;

const WORKERS: usize = 4;
/// Every batch has jobs of every group, so any two batches contend.
const GROUPS: usize = 8;
const JOBS_PER_GROUP: usize = 4;
/// For each commit, and for each side of it.
const CUT_CHANCE: f64 = 0.05;
const TRANSACTIONS_PER_DEATH: u64 = 250;
/// After so many, all comes to rest and the books are checked.
const TRANSACTIONS_PER_ROUND: u64 = 2000;
/// A short run goes on until the rarest events have happened too.
const EXTRA_ROUNDS_MAX: u64 = 10;

#[test]
#[ignore = "needs PostgreSQL"]
fn the_books_agree_with_the_store() {
    let transactions = env::var("TESSERA_TEST_TRANSACTIONS")
        .map_or(10_000, |it| it.parse().expect("TESSERA_TEST_TRANSACTIONS is a number"));
    let server = Postgres::start();
    let proxy = Proxy::start(&server, Duration::ZERO);
    run(&server, &proxy, &proxy.url(), transactions);
}

#[test]
#[ignore = "needs PostgreSQL and pgbouncer"]
fn the_books_agree_through_a_transaction_pooler() {
    let server = Postgres::start();
    let proxy = Proxy::start(&server, Duration::ZERO);
    let pooler = PgBouncer::start(proxy.port(), WORKERS / 2);
    run(&server, &proxy, &pooler.url(), 2 * TRANSACTIONS_PER_ROUND);
}

/// The racing workers connect to `url`, which leads through the proxy.
fn run(server: &Postgres, proxy: &Proxy, url: &str, transactions: u64) {
    let mut workers = Vec::from_iter((0..WORKERS).map(|_| Worker::open(url)));
    // It sets up, ends nodes and reads the store, and the proxy never holds it up.
    let mut referee = Worker::open(&server.url());
    let tally = Tally::new(proxy);
    let groups = (0..GROUPS).map(|_| Mutex::new(Group::enter(&mut referee, &tally))).collect();
    let race = Race { groups, tally: &tally, proxy };
    proxy.cut_commits(CUT_CHANCE, CUT_CHANCE);

    let rounds = transactions.div_ceil(TRANSACTIONS_PER_ROUND);
    for round in 1..=rounds + EXTRA_ROUNDS_MAX {
        race.play(&mut workers, &mut referee, round * TRANSACTIONS_PER_ROUND);
        let totals = race.check_books(&mut referee);
        race.check_posts(server);
        // An audit reads the whole ledger, so they get rarer.
        if round.is_power_of_two() || round >= rounds {
            let audit = referee.database.audit_now().unwrap();
            assert_eq!(audit.findings, [""; 0]);
            let stored = Totals {
                stacks: audit.items as i64,
                gold: audit.gold as i64,
                containers: audit.containers,
            };
            assert_eq!(stored, totals, "the audit (left) differs from the books");
        }
        if round >= rounds && tally.missing().is_empty() {
            return;
        }
    }
    panic!("these never happened: {:?}", tally.missing());
}

struct Race<'a> {
    groups: Vec<Mutex<Group<'a>>>,
    tally: &'a Tally<'a>,
    proxy: &'a Proxy,
}

impl<'a> Race<'a> {
    /// Returns once so many transactions have run in all, and every job has its outcome.
    fn play(&self, workers: &mut [Worker], referee: &mut Worker, until: u64) {
        thread::scope(|scope| {
            let threads = workers.iter_mut().map(|it| scope.spawn(move || self.work(it, until)));
            let threads = Vec::from_iter(threads);
            let mut next_death = self.tally.transactions() + TRANSACTIONS_PER_DEATH / 2;
            while !threads.iter().all(|thread| thread.is_finished()) {
                if self.tally.transactions() >= next_death {
                    deaths::end_a_node(self, referee);
                    next_death = self.tally.transactions() + TRANSACTIONS_PER_DEATH;
                }
                thread::sleep(Duration::from_millis(2));
            }
        });
    }

    fn work(&self, worker: &mut Worker, until: u64) {
        loop {
            let wanted = if self.tally.transactions() < until { JOBS_PER_GROUP } else { 0 };
            let mut batch = Vec::new();
            for index in 0..GROUPS {
                batch.extend(self.group(index).draw(wanted).into_iter().map(|it| (index, it)));
            }
            if batch.is_empty() {
                return;
            }
            let outcomes = worker.try_all(batch.iter().map(|(_, request)| request.job.clone()));
            for ((index, request), outcome) in batch.into_iter().zip(outcomes) {
                self.group(index).hear(request, &outcome);
            }
        }
    }

    fn check_books(&self, referee: &mut Worker) -> Totals {
        let mut sum = Totals::default();
        for index in 0..GROUPS {
            let Totals { stacks, gold, containers } = self.group(index).check_books(referee);
            sum.stacks += stacks;
            sum.gold += gold;
            sum.containers += containers;
        }
        sum
    }

    /// No job tells how many messages a character has been posted, so it asks the server.
    fn check_posts(&self, server: &Postgres) {
        let posted = (0..GROUPS).flat_map(|index| self.group(index).posted().clone());
        let lines = BTreeMap::from_iter(posted).into_iter().map(|(id, n)| format!("{id}: {n}"));
        let sql = "SELECT character || ': ' || messages_posted FROM tessera.saves
                   WHERE messages_posted > 0 ORDER BY character";
        let stored = psql(&server.url(), sql);
        let expected = Vec::from_iter(lines).join("\n");
        assert_eq!(stored, expected, "the messages (left) are not those that were posted");
    }

    fn group(&self, index: usize) -> MutexGuard<'_, Group<'a>> {
        self.groups[index].lock().expect("another thread has failed")
    }
}
