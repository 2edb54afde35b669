//! The world's variables: the records of a built-in table, which every node mirrors. Scripts change
//! them only by compare-and-swap.

use std::collections::BTreeSet;

use tessera_proto::{
    client::{ResultCode, ScriptValue},
    cluster::{Changes, WorldVariable},
    game::{RecordKey, Swap, Write, write::Change},
};

use super::{
    records,
    valuables::{ENTRIES_MAX, Refusable},
};
use crate::{
    batch::{Attempt, Rows, Series},
    rules::ensure,
    tables::{
        decode,
        feed::Topic,
        records::{StoredRecord, VARIABLES, text_of},
    },
};

/// Every node keeps them all in memory, so one more is TOO_MANY.
const VARIABLES_MAX: u64 = 4096;
/// Encoded. A longer one is TOO_LONG.
const VALUE_BYTES_MAX: usize = 1024;
/// Of a variable or a once-only key, which PostgreSQL must be able to index. More is TOO_LONG.
pub const NAME_BYTES_MAX: usize = 256;

pub fn want(rows: &mut Rows, swaps: &[Swap]) {
    for swap in swaps.iter().take(ENTRIES_MAX) {
        rows.want_key::<StoredRecord>(StoredRecord::key_of(VARIABLES, &swap.name));
        // One for the write, and one for the answer.
        rows.want_ids(Series::Versions, 2);
    }
}

/// A refusal changes nothing.
pub fn swap(rows: &mut Rows, Swap { name, from, to }: &Swap) -> Refusable {
    let [from, to] = [from, to].map(|value| value.as_ref().filter(|value| value.kind.is_some()));
    ensure(name.len() <= NAME_BYTES_MAX, ResultCode::TooLong)?;
    ensure(value_of(rows, name)?.as_ref() == from, ResultCode::Changed)?;
    if from == to {
        return Ok(());
    }
    let record = Some(RecordKey { table: VARIABLES.into(), key: name.clone() });
    records::write(rows, &Write { record, change: to.cloned().map(Change::Put), owner: 0 })
}

/// Checks a write to their table against their limits, and tells every node of it. `after` is the
/// record as it will be.
pub fn note_write(
    rows: &mut Rows,
    name: &str,
    was_absent: bool,
    after: Option<&StoredRecord>,
    version: u64,
) -> Refusable {
    if let Some(after) = after {
        ensure(after.value.len() <= VALUE_BYTES_MAX, ResultCode::TooLong)?;
        ensure(!name.is_empty() && after.owner.is_none(), ResultCode::Malformed)?;
        ensure(!was_absent || count(rows)? < VARIABLES_MAX, ResultCode::TooMany)?;
    }
    let value = after.map(|it| decode(&it.value)).transpose()?;
    let variables = vec![WorldVariable { name: name.into(), value, version }];
    rows.post(Topic::World, &Changes { variables, ..Changes::default() });
    Ok(())
}

/// As they now stand, by name.
pub fn named_by(rows: &mut Rows, swaps: &[Swap]) -> Attempt<Vec<WorldVariable>> {
    let names = BTreeSet::from_iter(swaps.iter().take(ENTRIES_MAX).map(|swap| &swap.name));
    names.into_iter().map(|name| as_it_stands(rows, name)).collect()
}

/// They have no version, so that any word from the feed overrules them.
pub fn all(rows: &mut Rows) -> Attempt<Vec<WorldVariable>> {
    let shown = |StoredRecord { key, value, .. }| {
        Ok(WorldVariable { name: text_of(&key), value: Some(decode(&value)?), version: 0 })
    };
    rows.view(StoredRecord::variables())?.into_iter().map(shown).collect()
}

/// It draws a version, since a variable that is absent has none stored.
fn as_it_stands(rows: &mut Rows, name: &str) -> Attempt<WorldVariable> {
    let value = value_of(rows, name)?;
    Ok(WorldVariable { name: name.into(), value, version: rows.new_id(Series::Versions) })
}

fn value_of(rows: &mut Rows, name: &str) -> Attempt<Option<ScriptValue>> {
    let stored = rows.get::<StoredRecord>(StoredRecord::key_of(VARIABLES, name))?;
    Ok(stored.map(|it| decode(&it.value)).transpose()?)
}

/// Others may remove some meanwhile, but add none.
fn count(rows: &mut Rows) -> Attempt<u64> {
    let stored = rows.one(StoredRecord::count_of_variables())?.number;
    let counted = |record: Option<&StoredRecord>| {
        i64::from(record.is_some_and(|it| it.table_name == VARIABLES))
    };
    let added = rows.changes::<StoredRecord>().map(|(old, new)| counted(new) - counted(old));
    Ok(stored.saturating_add_signed(added.sum()))
}
