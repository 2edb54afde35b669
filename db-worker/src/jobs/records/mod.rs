//! The records of the scripts' tables. Every write goes through [`write`], which keeps the table's
//! sorts right by their stored definitions.

mod pages;
mod sorting;

use std::collections::BTreeSet;

use bytes::Bytes;
pub use pages::page;
pub use sorting::sort_some;
use tessera_proto::{
    client::{ResultCode, ScriptTable, ScriptValue, script_value::Kind},
    game::{Add, Condition, Record, RecordKey, Write, write::Change},
};

use super::{characters, required, together, valuables::Refusable, variables};
use crate::{
    batch::{Attempt, Locked, Record as _, Rows, Series},
    error::Result,
    rules::{Ruling, attributes::is_finite, ensure},
    tables::{
        characters::Character,
        decode, encode,
        records::{Sort, StoredRecord, VARIABLES},
    },
};

/// As many as one run of a hook can read. More is TOO_MANY.
const CONDITIONS_MAX: usize = 1024;
/// A script's `put`, `add` and `remove` have up to 128 each. More is TOO_MANY.
const WRITES_MAX: usize = 3 * 128;
/// With a key, it must fit PostgreSQL's index. A longer one is TOO_LONG.
const TABLE_NAME_BYTES_MAX: usize = 128;
const KEY_BYTES_MAX: usize = 256;
/// Encoded. The whole batch waits while one is copied. A longer one is TOO_LONG.
const VALUE_BYTES_MAX: usize = 8 << 10;
/// Well within what a protobuf decoder takes, or a page with that value could not be read. A deeper
/// one is MALFORMED.
const DEPTH_MAX: usize = 16;

/// A record that is only a condition has its lock shared, so its readers do not wait for each other.
pub fn want(rows: &mut Rows, conditions: &[Condition], writes: &[Write]) {
    for record in conditions.iter().take(CONDITIONS_MAX).flat_map(|it| &it.record) {
        rows.want_key::<StoredRecord>(key_of(record));
    }
    for Write { record, owner, .. } in writes.iter().take(WRITES_MAX) {
        record.iter().for_each(|record| want_to_write(rows, &key_of(record)));
        rows.want_ids(Series::Versions, 1);
        if *owner != 0 {
            rows.want_key::<Character>(*owner);
        }
    }
}

pub fn check_all(rows: &mut Rows, conditions: &[Condition]) -> Refusable {
    ensure(conditions.len() <= CONDITIONS_MAX, ResultCode::TooMany)?;
    for Condition { record, version } in conditions {
        let stored = rows.get::<StoredRecord>(key_of(required(record, "record")?))?;
        ensure(stored.map_or(0, |it| it.version) == *version, ResultCode::Changed)?;
    }
    Ok(())
}

/// After a refusal, the caller must undo what was done.
pub fn write_all(rows: &mut Rows, writes: &[Write]) -> Refusable {
    ensure(writes.len() <= WRITES_MAX, ResultCode::TooMany)?;
    writes.iter().try_for_each(|it| write(rows, it))
}

/// Puts, adds to or removes a record of any table, the world's variables included. A refusal
/// changes nothing.
pub fn write(rows: &mut Rows, Write { record, change, owner }: &Write) -> Refusable {
    let record @ RecordKey { table, key: name } = required(record, "record")?;
    let is_short = table.len() <= TABLE_NAME_BYTES_MAX && name.len() <= KEY_BYTES_MAX;
    ensure(is_short, ResultCode::TooLong)?;
    let (table_name, key) = key_of(record);
    want_to_write(rows, &key_of(record));
    ensure(*owner == 0 || characters::exists(rows, *owner)?, ResultCode::NoTarget)?;

    let before = rows.get::<StoredRecord>(key_of(record))?;
    let value = match change {
        None => None,
        Some(Change::Put(value)) => Some(encode_value(value)?),
        Some(Change::Add(add)) => {
            let stored = before.as_ref().map(|it| decode(&it.value)).transpose()?;
            Some(encode_value(&sum(stored, add)?)?)
        }
    };
    let owner = Some(*owner).filter(|&id| id != 0).or(before.as_ref().and_then(|it| it.owner));
    let version = rows.new_id(Series::Versions);
    let after = value.map(|value| StoredRecord { table_name, key, version, owner, value });
    if table == VARIABLES {
        variables::note_write(rows, name, before.is_none(), after.as_ref(), version)?;
    }
    Ok(replace(rows, table, before, after)?)
}

pub fn read(rows: &mut Rows, record: &RecordKey) -> Attempt<Option<Record>> {
    Ok(rows.get::<StoredRecord>(key_of(record))?.map(|it| it.shown()).transpose()?)
}

pub fn remove_owned_by(rows: &mut Rows, character: u64) -> Attempt {
    let stored = rows.view(StoredRecord::names_owned_by(character))?;
    let mut keys = BTreeSet::from_iter(stored.into_iter().map(|it| (it.table_name, it.key)));
    let written = rows.changes::<StoredRecord>().filter_map(|(_, now)| now);
    keys.extend(written.filter(|it| it.owner == Some(character)).map(StoredRecord::key));
    let remove = |key: (String, Bytes)| {
        want_to_write(rows, &key);
        // It may have got another owner before its lock was taken.
        let record = rows.get::<StoredRecord>(key.clone())?;
        replace(rows, &key.0, record.filter(|it| it.owner == Some(character)), None)
    };
    together(keys.into_iter().map(remove)).map(drop)
}

fn key_of(RecordKey { table, key }: &RecordKey) -> (String, Bytes) {
    StoredRecord::key_of(table, key)
}

fn want_to_write(rows: &mut Rows, key: &(String, Bytes)) {
    rows.want_alone(StoredRecord::lock(key));
    rows.want_key::<StoredRecord>(key.clone());
    if key.0 != VARIABLES {
        rows.want(Sort::of_table(&key.0));
    }
}

fn replace(
    rows: &mut Rows,
    table: &String,
    before: Option<StoredRecord>,
    after: Option<StoredRecord>,
) -> Attempt {
    rows.replace(before.as_slice(), after.as_slice())?;
    if table == VARIABLES {
        return Ok(());
    }
    for sort in rows.under(Sort::of_table(table), table.clone())? {
        let entry_of = |record: &Option<StoredRecord>| -> Result<_> {
            record.as_ref().map_or(Ok(None), |it| sort.entry_of(it))
        };
        rows.replace_derived(entry_of(&before)?, entry_of(&after)?);
    }
    Ok(())
}

fn sum(stored: Option<ScriptValue>, Add { field, amount, initial }: &Add) -> Ruling<ScriptValue> {
    let mut table = match stored.or_else(|| initial.clone()).and_then(|it| it.kind) {
        Some(Kind::Table(table)) => table,
        // An empty Luau table is an empty list.
        Some(Kind::List(list)) if list.items.is_empty() => ScriptTable::default(),
        None => ScriptTable::default(),
        Some(_) => return Err(ResultCode::Malformed),
    };
    let total = match table.fields.get(field).and_then(|it| it.kind.as_ref()) {
        Some(Kind::Number(number)) => number + amount,
        None => *amount,
        Some(_) => return Err(ResultCode::Malformed),
    };
    ensure(total.is_finite(), ResultCode::BadCount)?;
    table.fields.insert(field.clone(), total.into());
    Ok(table.fields.into())
}

fn encode_value(value: &ScriptValue) -> Ruling<Bytes> {
    ensure(
        value.kind.is_some() && is_finite(value) && depth(value) <= DEPTH_MAX,
        ResultCode::Malformed,
    )?;
    let encoded = encode(value);
    ensure(encoded.len() <= VALUE_BYTES_MAX, ResultCode::TooLong).map(|()| encoded)
}

fn depth(value: &ScriptValue) -> usize {
    let deepest = match &value.kind {
        Some(Kind::List(list)) => list.items.iter().map(depth).max(),
        Some(Kind::Table(table)) => table.fields.values().map(depth).max(),
        _ => None,
    };
    deepest.map_or(0, |depth| depth + 1)
}
