//! The records that scripts store, and the sorts of their tables.

use std::ops::Range;

use bytes::Bytes;
use sha2::{Digest, Sha256};
use tessera_proto::{
    client::{ScriptValue, script_value::Kind},
    game,
};

use super::{Number, decode, encode, locked};
use crate::{
    batch::{Lock, Scope, View, record},
    error::Result,
    rules::order::{self, END},
    sql::{row, values},
};

/// The table of the world's variables. It has no sorts.
pub const VARIABLES: &str = "variables";

record! {
    pub struct StoredRecord in "records" by (table_name, key) {
        table_name: String,
        key: Bytes,
        version: u64,
        owner: Option<u64>,
        value: Bytes,
    }
}
locked!(StoredRecord: (String, Bytes), |(table, key)| match table.as_str() {
    VARIABLES => Lock::Variable(text_of(key)),
    _ => Lock::Record(table.clone(), text_of(key)),
});

row! {
    pub struct RecordName { table_name: String, key: Bytes }
}

impl StoredRecord {
    pub fn key_of(table: &str, key: &str) -> (String, Bytes) {
        (table.into(), Bytes::copy_from_slice(key.as_bytes()))
    }

    pub fn variables() -> View<Self> {
        View::new("records WHERE table_name = 'variables'", values![])
    }

    pub fn count_of_variables() -> View<Number> {
        let source =
            "(SELECT COUNT(*) AS number FROM records WHERE table_name = 'variables') AS counted";
        View::new(source, values![]).after(Lock::VariableCount)
    }

    /// The first `count` that come after that table and key.
    pub fn owned_by(character: u64, (table, key): (String, Bytes), count: u64) -> View<Self> {
        let source =
            "records WHERE owner = ?1 AND (table_name > ?2 OR table_name = ?2 AND key > ?3)
            ORDER BY table_name, key LIMIT ?4";
        View::new(source, values![character, table, key, count])
    }

    /// The first `count` in the range.
    pub fn between(table: &str, keys: Range<Bytes>, count: u64) -> View<Self> {
        let source =
            "records WHERE table_name = ?1 AND key >= ?2 AND key < ?3 ORDER BY key LIMIT ?4";
        View::new(source, values![table.to_owned(), keys.start, keys.end, count])
    }

    /// No other batch gives the character a record meanwhile.
    pub fn names_owned_by(character: u64) -> View<RecordName> {
        View::new("records WHERE owner = ?1", values![character]).after(Lock::Character(character))
    }

    /// The first `count` from `key` on or, going down, the last `count` before it. The caller holds
    /// the table's lock alone.
    pub fn next_to(table: &String, key: &Bytes, is_going_up: bool, count: u64) -> Scope<Self> {
        let condition = match is_going_up {
            true => "table_name = ?1 AND key >= ?2 ORDER BY key LIMIT ?3",
            false => "table_name = ?1 AND key < ?2 ORDER BY key DESC LIMIT ?3",
        };
        Scope::new(Lock::Table(table.clone()), condition, values![*table, *key, count])
    }

    /// The far end of the range that `next_to` covers, unless the table ends first.
    pub fn end_of_next(
        table: &String,
        key: &Bytes,
        is_going_up: bool,
        count: u64,
    ) -> View<RecordName> {
        let source = match is_going_up {
            true => "records WHERE table_name = ?1 AND key >= ?2 ORDER BY key LIMIT 1 OFFSET ?3",
            false => {
                "records WHERE table_name = ?1 AND key < ?2 ORDER BY key DESC LIMIT 1 OFFSET ?3 - 1"
            }
        };
        View::new(source, values![*table, *key, count]).after(Lock::Table(table.clone()))
    }

    pub fn shown(&self) -> Result<game::Record> {
        let (key, value) = (text_of(&self.key), Some(decode(&self.value)?));
        Ok(game::Record { key, value, version: self.version, owner: self.owner.unwrap_or(0) })
    }
}

pub fn text_of(key: &[u8]) -> String {
    String::from_utf8_lossy(key).into()
}

record! {
    pub struct Sort in "sorts" by (table_name, id) {
        table_name: String,
        id: u64,
        fields: Bytes,
        sorted_below: Bytes,
    }
}
locked!(Sort: (String, u64), |(table, _)| Lock::Table(table.clone()), |_row| [Some(Lock::Sorts)]);

impl Sort {
    /// With no record in it yet.
    pub fn new(table: &str, sort: &game::Sort) -> Self {
        let names = Vec::from_iter(sort.fields.iter().map(|it| ScriptValue::from(it.as_str())));
        let fields = encode(&ScriptValue::from(names));
        let id = u64::from_le_bytes(Sha256::digest(&fields).as_chunks().0[0]);
        Self { table_name: table.into(), id, fields, sorted_below: Bytes::new() }
    }

    pub fn of_table(table: &String) -> Scope<Self> {
        Scope::new(Lock::Table(table.clone()), "table_name = ?1", values![*table])
    }

    pub fn is_complete(&self) -> bool {
        self.sorted_below == END
    }

    /// The entry that a record of its table must have.
    pub fn entry_of(&self, record: &StoredRecord) -> Result<Option<SortEntry>> {
        if record.key >= self.sorted_below {
            return Ok(None);
        }
        let rank = order::rank(&self.field_names()?, &record.key, &decode(&record.value)?);
        let (table_name, key) = (self.table_name.clone(), record.key.clone());
        Ok(rank.map(|rank| SortEntry { table_name, sort: self.id, rank, key }))
    }

    fn field_names(&self) -> Result<Vec<String>> {
        let Some(Kind::List(list)) = decode::<ScriptValue>(&self.fields)?.kind else {
            return Ok(Vec::new());
        };
        let name = |item: ScriptValue| match item.kind {
            Some(Kind::Text(name)) => Some(name),
            _ => None,
        };
        Ok(list.items.into_iter().filter_map(name).collect())
    }
}

record! {
    /// It follows from its record and its sort, and is never loaded: see `Rows::replace_derived`.
    pub struct SortEntry in "sort_entries" by (table_name, sort, rank) {
        table_name: String,
        sort: u64,
        rank: Bytes,
        key: Bytes,
    }
}
locked!(SortEntry: (String, u64, Bytes), |(table, ..)| Lock::Table(table.clone()));

row! {
    pub struct Ranked { rank: Bytes, key: Bytes, version: u64, owner: Option<u64>, value: Bytes }
}

macro_rules! page_by_key {
    ($direction:literal) => {
        concat!(
            "(SELECT key AS rank, key, version, owner, value FROM records
            WHERE table_name = ?1 AND key >= ?2 AND key < ?3 ORDER BY key ",
            $direction,
            " LIMIT ?4) AS page"
        )
    };
}

/// This is no join, since stale statistics could have PostgreSQL read the whole table for one.
macro_rules! page_by_sort {
    ($direction:literal) => {
        concat!(
            "(SELECT rank, key,
                (SELECT version FROM records WHERE table_name = ?1 AND key = entry.key) AS version,
                (SELECT owner FROM records WHERE table_name = ?1 AND key = entry.key) AS owner,
                (SELECT value FROM records WHERE table_name = ?1 AND key = entry.key) AS value
            FROM sort_entries AS entry
            WHERE table_name = ?1 AND sort = ?5 AND rank >= ?2 AND rank < ?3 ORDER BY rank ",
            $direction,
            " LIMIT ?4) AS page"
        )
    };
}

impl Ranked {
    /// The first or the last `count` in the range. It is one scan of an index.
    pub fn page(
        table: &String,
        sort: Option<u64>,
        ranks: &Range<Bytes>,
        is_descending: bool,
        count: u64,
    ) -> View<Self> {
        let source = match (sort, is_descending) {
            (None, false) => page_by_key!("ASC"),
            (None, true) => page_by_key!("DESC"),
            (Some(_), false) => page_by_sort!("ASC"),
            (Some(_), true) => page_by_sort!("DESC"),
        };
        match sort {
            None => View::new(source, values![*table, ranks.start, ranks.end, count]),
            Some(sort) => View::new(source, values![*table, ranks.start, ranks.end, count, sort]),
        }
    }

    pub fn shown(self) -> Result<game::Record> {
        let Self { key, version, owner, value, .. } = self;
        StoredRecord { key, version, owner, value, ..StoredRecord::default() }.shown()
    }
}
