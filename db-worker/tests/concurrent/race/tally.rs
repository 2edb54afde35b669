//! Counts what has happened, since a race that never ran proves nothing.

use std::{
    collections::BTreeMap,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::Instant,
};

use tessera_proto::client::ResultCode as Code;
use tessera_test_postgres::{CommitCounts, Proxy};

const MUST_HAPPEN: [&str; 41] = [
    "acceptance: Ok",
    "answer: Ok",
    "answer: PartyFull",
    "bid: Changed",
    "bid: Ok",
    "cancellation: Ok",
    "claim from the dead",
    "collection: NoTarget",
    "collection: Ok",
    "death",
    "deposit: ContainerFull",
    "deposit: Ok",
    "drop: Ok",
    "due time",
    "due time: done before",
    "exchange: Changed",
    "exchange: Ok",
    "expiry: Ok",
    "fenced",
    "grant: Ok",
    "hand-off",
    "hand-off to the dead",
    "invitation: Ok",
    "kill: Ok",
    "leaving: Ok",
    "letter: Ok",
    "message",
    "offer: Ok",
    "pick-up: NoTarget",
    "pick-up: Ok",
    "quest: AlreadyDone",
    "quest: Ok",
    "refinement: Ok",
    "release",
    "repeat",
    "side of a trade",
    "swap: Changed",
    "swap: Ok",
    "use: Ok",
    "withdrawal: NotOwned",
    "withdrawal: Ok",
];

/// Prints itself when it is dropped, which a failure does too.
pub struct Tally<'a> {
    /// Committed or refused, with a receipt. A repeat is not counted again.
    transactions: AtomicU64,
    events: Mutex<BTreeMap<String, u64>>,
    proxy: &'a Proxy,
    started: Instant,
}

impl<'a> Tally<'a> {
    pub fn new(proxy: &'a Proxy) -> Self {
        Self { transactions: 0.into(), events: Mutex::default(), proxy, started: Instant::now() }
    }

    pub fn transactions(&self) -> u64 {
        self.transactions.load(Ordering::Relaxed)
    }

    pub fn note_transaction(&self, name: &str, code: Code) {
        self.transactions.fetch_add(1, Ordering::Relaxed);
        self.note(&format!("{name}: {code:?}"));
    }

    pub fn note(&self, event: &str) {
        *self.events.lock().unwrap().entry(event.into()).or_default() += 1;
    }

    /// What must happen, and has not yet.
    pub fn missing(&self) -> Vec<&'static str> {
        let (events, commits) = (self.events.lock().unwrap(), self.proxy.commits());
        let counts = MUST_HAPPEN.map(|event| (event, events.get(event).copied().unwrap_or(0)));
        let cuts = [("cut before", commits.cut_before), ("cut after", commits.cut_after)];
        counts.into_iter().chain(cuts).filter(|&(_, count)| count == 0).map(|it| it.0).collect()
    }
}

impl Drop for Tally<'_> {
    fn drop(&mut self) {
        for (event, count) in self.events.get_mut().unwrap() {
            println!("{count:>9} {event}");
        }
        let CommitCounts { passed, cut_before, cut_after } = self.proxy.commits();
        println!("commits: {passed} passed, {cut_before} cut before, {cut_after} cut after");
        let result = if thread::panicking() { "FAILED" } else { "passed" };
        let (transactions, time) = (self.transactions(), self.started.elapsed());
        println!("{result} after {transactions} transactions and {time:.1?}");
    }
}
