//! What a hook reads from the database.
//!
//! A hook never waits. If it reads what is not loaded, its call is abandoned, which undoes all that
//! it did. The node fetches what was missing, and the hook runs again from the top.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

use prost::Message;
use tessera_proto::game::{Condition, Found, Query, RecordKey, Terms, found, query};

use super::fail;

/// Each round costs a trip to the database, while the player's commands wait.
const ROUNDS_MAX: u32 = 16;
/// In one call. Each may become a condition, which the database locks.
const RECORDS_MAX: usize = 1024;

/// What has been fetched for a hook so far, and what its last call lacked.
#[derive(Clone, Debug, Default)]
pub struct Reads {
    first: Option<FirstCall>,
    rounds: u32,
    /// By encoded query.
    loaded: BTreeMap<Vec<u8>, Found>,
    missing: Vec<Query>,
}

/// Each later call gets the same time and the same random numbers, so that it asks the same.
#[derive(Clone, Copy, Debug)]
pub(super) struct FirstCall {
    pub handler: usize,
    pub now_ms: u64,
    pub seed: u64,
}

impl Reads {
    /// What the node is to fetch.
    pub fn missing(&self) -> &[Query] {
        &self.missing
    }

    /// Takes in one answer for each query that was missing.
    pub fn load(&mut self, found: Vec<Found>) {
        self.loaded.extend(self.missing.drain(..).map(|query| query.encode_to_vec()).zip(found));
        self.rounds += 1;
    }

    pub(crate) fn has_fetched(&self) -> bool {
        self.rounds > 0
    }

    pub(super) fn first_call(&self, handler: usize) -> Option<FirstCall> {
        self.first.filter(|first| first.handler == handler)
    }
}

/// The reading of one call.
pub struct Reader<'a> {
    /// None in a hook that may not read.
    reads: Option<&'a Reads>,
    missing: RefCell<Vec<Query>>,
    /// The table, the key and the version of each record that it has read.
    seen: RefCell<BTreeSet<(String, String, u64)>>,
}

impl<'a> Reader<'a> {
    pub fn new(reads: Option<&'a Reads>) -> Self {
        Self { reads, missing: RefCell::default(), seen: RefCell::default() }
    }

    pub fn read_one(&self, query: query::Kind) -> mlua::Result<Option<&'a found::Kind>> {
        Ok(self.read([query])?[0])
    }

    /// Gives one answer for each query, or else abandons the call.
    pub fn read(
        &self,
        queries: impl IntoIterator<Item = query::Kind>,
    ) -> mlua::Result<Vec<Option<&'a found::Kind>>> {
        let Some(reads) = self.reads else {
            return fail(
                "the database cannot be read in a combat hook, or for a monster or an NPC",
            );
        };
        let (mut answers, mut missing) = (Vec::new(), Vec::new());
        for query in queries.into_iter().map(|kind| Query { kind: Some(kind) }) {
            match reads.loaded.get(&query.encode_to_vec()) {
                Some(found) => {
                    self.note(query, found)?;
                    answers.push(found.kind.as_ref());
                }
                None => missing.push(query),
            }
        }
        if missing.is_empty() {
            return Ok(answers);
        }
        if reads.rounds == ROUNDS_MAX {
            return fail(format!(
                "a hook can wait for at most {ROUNDS_MAX} reads: use `records`, `containers` or \
                 `characters` to read several at once"
            ));
        }
        // A script that catches the error goes on with wrong data, so only its first read counts.
        let mut first = self.missing.borrow_mut();
        if first.is_empty() {
            *first = missing;
        }
        fail("it is not loaded yet")
    }

    /// What the next call starts from, if this one is abandoned.
    pub(super) fn abandon(&self, first: FirstCall) -> Option<Box<Reads>> {
        let missing = self.missing.take();
        let reads = self.reads.filter(|_| !missing.is_empty())?;
        Some(Reads { first: Some(first), missing, ..reads.clone() }.into())
    }

    /// Makes each record that was read a condition of each transaction. One that only another of
    /// them writes is left out, since that write would make it fail.
    pub(super) fn add_conditions(&self, transactions: &mut [&mut Terms]) {
        let written = |terms: &Terms| {
            let records = terms.writes.iter().filter_map(|write| write.record.clone());
            BTreeSet::from_iter(records.map(|RecordKey { table, key }| (table, key)))
        };
        let by_any = BTreeSet::from_iter(transactions.iter().flat_map(|terms| written(terms)));
        for terms in transactions {
            let own = written(terms);
            for (table, key, version) in self.seen.borrow().iter().cloned() {
                let name = (table, key);
                if own.contains(&name) || !by_any.contains(&name) {
                    let record = Some(RecordKey { table: name.0, key: name.1 });
                    terms.conditions.push(Condition { record, version });
                }
            }
        }
    }

    fn note(&self, query: Query, found: &Found) -> mlua::Result<()> {
        let mut seen = self.seen.borrow_mut();
        match (query.kind, &found.kind) {
            (Some(query::Kind::Record(RecordKey { table, key })), found) => {
                let version =
                    if let Some(found::Kind::Record(it)) = found { it.version } else { 0 };
                seen.insert((table, key, version));
            }
            (Some(query::Kind::Page(query)), Some(found::Kind::Page(page))) => seen.extend(
                page.records.iter().map(|it| (query.table.clone(), it.key.clone(), it.version)),
            ),
            _ => {}
        }
        if seen.len() > RECORDS_MAX {
            let count = seen.len();
            return fail(format!("the hook reads {count} records, and the limit is {RECORDS_MAX}"));
        }
        Ok(())
    }
}
