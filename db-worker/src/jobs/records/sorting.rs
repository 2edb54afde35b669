//! Builds the sorts that the scripts declare, and drops the others, a step at a time.
//!
//! A step moves a sort's `sorted_below` past some records, and adds or removes their entries. It
//! holds the table's lock alone, and every writer shares that lock. So a writer always knows whether
//! its record has an entry, and a sort that is half dropped can be built again from where it is.

use std::collections::BTreeMap;

use bytes::Bytes;
use tessera_proto::game::Table;

use crate::{
    batch::{Attempt, Lock, Record, Rows, Scope},
    jobs::together,
    rules::order::END,
    tables::records::{Sort, StoredRecord, VARIABLES},
};

/// Over all sorts. Writers to those tables wait for the step, which takes some tens of milliseconds.
const RECORDS_PER_STEP: u64 = 1000;

/// Says whether the stored sorts are now complete, and are just those of `tables`.
pub fn sort_some(rows: &mut Rows, tables: &[Table]) -> Attempt<bool> {
    let stored = rows.all(Scope::<Sort>::all(Lock::Sorts), |_| true)?;
    let tables = tables.iter().filter(|table| table.name != VARIABLES);
    let declared =
        tables.flat_map(|table| table.sorts.iter().map(|sort| Sort::new(&table.name, sort)));
    let mut unwanted = BTreeMap::from_iter(stored.into_iter().map(|sort| (sort.key(), sort)));
    let declared = BTreeMap::from_iter(declared.map(|sort| (sort.key(), sort)));
    let wanted = declared.into_iter().map(|(key, new)| unwanted.remove(&key).unwrap_or(new));
    let mut due = Vec::from_iter(wanted.filter(|sort| !sort.is_complete()).map(|it| (it, true)));
    due.extend(unwanted.into_values().map(|sort| (sort, false)));

    if rows.is_full || due.is_empty() {
        return Ok(due.is_empty());
    }
    let count = RECORDS_PER_STEP.div_ceil(due.len() as u64);
    let steps = due.into_iter().map(|(sort, is_wanted)| step(rows, sort, is_wanted, count));
    Ok(together(steps)?.into_iter().all(|is_finished| is_finished))
}

/// Says whether the sort is now complete or, if it is not wanted, gone.
fn step(rows: &mut Rows, before: Sort, is_wanted: bool, count: u64) -> Attempt<bool> {
    let (table, from) = (&before.table_name, &before.sorted_below);
    let next = || StoredRecord::next_to(table, from, is_wanted, count);
    rows.want(next());
    let end = rows.view(StoredRecord::end_of_next(table, from, is_wanted, count));
    rows.lock_alone(Lock::Table(table.clone()))?;
    let end = end?.pop().map(|it| it.key);

    let is_finished = end.is_none();
    let to = end.unwrap_or(if is_wanted { END.into() } else { Bytes::new() });
    let passed = if is_wanted { from..&to } else { &to..from };
    let records = rows.all(next(), |it| it.table_name == *table && passed.contains(&&it.key))?;
    let after = Sort { sorted_below: to, ..before.clone() };
    for record in records {
        rows.replace_derived(before.entry_of(&record)?, after.entry_of(&record)?);
    }
    if is_finished && !is_wanted { rows.remove(&after) } else { rows.put(after) }?;
    Ok(is_finished)
}
