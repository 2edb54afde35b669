//! What a hook reads from the database.
//!
//! A hook never waits. If it reads what is not loaded, its call is abandoned, which undoes all that
//! it did. The node fetches what was missing, and the hook runs again from the top.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use prost::Message;
use tessera_proto::game::{Condition, Found, Query, RecordKey, found, query};

use super::{fail, values};

/// Each round costs a trip to the database, while the player's commands wait.
const ROUNDS_MAX: u32 = 16;
/// In one call. Each may become a condition, which the database locks.
const RECORDS_MAX: usize = 1024;
/// A hook that has been sent this much can wait for no more. Luau could not hold it anyway.
const LOADED_BYTES_MAX: usize = 16 << 20;

/// What has been fetched for a hook so far, and what its last call lacked.
#[derive(Clone, Debug, Default)]
pub struct Reads {
    /// By handler.
    first_calls: BTreeMap<usize, FirstCall>,
    rounds: u32,
    bytes: usize,
    /// By encoded query.
    loaded: BTreeMap<Vec<u8>, Arc<Found>>,
    missing: Vec<Query>,
}

/// Each later call gets the same time and the same random numbers, so that it asks the same.
#[derive(Clone, Copy, Debug)]
pub(super) struct FirstCall {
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
        self.rounds += u32::from(!found.is_empty());
        self.bytes += found.iter().map(Found::encoded_len).sum::<usize>();
        let queries = self.missing.drain(..).map(|query| query.encode_to_vec());
        self.loaded.extend(queries.zip(found.into_iter().map(Arc::new)));
    }

    pub(crate) fn has_fetched(&self) -> bool {
        self.rounds > 0
    }

    pub(super) fn first_call(&self, handler: usize) -> Option<FirstCall> {
        self.first_calls.get(&handler).copied()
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
        values::check_bytes(&"what the hook has read", reads.bytes, LOADED_BYTES_MAX)?;
        // A script that catches the error goes on with wrong data, so only its first read counts.
        let mut first = self.missing.borrow_mut();
        if first.is_empty() {
            *first = missing;
        }
        fail("it is not loaded yet")
    }

    /// What the next call starts from, if this one is abandoned.
    pub(super) fn abandon(&self, handler: usize, first: FirstCall) -> Option<Box<Reads>> {
        let missing = self.missing.take();
        let before = self.reads.filter(|_| !missing.is_empty())?;
        let mut reads = Reads { missing, ..before.clone() };
        reads.first_calls.insert(handler, first);
        Some(reads.into())
    }

    /// Each record that the call has read must still be as it was.
    pub(super) fn conditions(&self) -> Vec<Condition> {
        let condition =
            |(table, key, version)| Condition { record: Some(RecordKey { table, key }), version };
        self.seen.borrow().iter().cloned().map(condition).collect()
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
