//! Removes old receipts, and [folds](fold) old entries of the ledger, a step at a time.
//!
//! A step reads the entries that have come due, and what is left of the stacks and balances that
//! they name. So its cost does not depend on how much is kept.

mod fold;

use std::collections::{BTreeMap, BTreeSet};

use self::fold::{Account, Folding};
use crate::{
    batch::{Attempt, Rows},
    rules::books::Holder,
    tables::{
        ONLY, identities,
        ledger::{Entry, Pruning},
        receipts,
    },
};

pub const DAY_MS: u64 = 24 * 60 * 60 * 1000;
/// A receipt costs far less to remove than an entry does.
const RECEIPTS_PER_ENTRY: u64 = 2;
/// A stack that has kept this many entries is folded in steps of its own.
const LONG_PAST_ENTRIES: u64 = 32;

/// What was written before these times goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Horizons {
    pub receipts_ms: u64,
    pub ledger_ms: u64,
    /// The size of the step. The rest are left for the next.
    pub entries_max: u64,
}

impl Horizons {
    pub fn at(now_ms: u64, stored: &Pruning, entries_max: u64) -> Self {
        let [receipts_ms, ledger_ms] =
            [stored.receipts_days, stored.ledger_days].map(|days| match days {
                0 => 0,
                days => now_ms.saturating_sub(u64::from(days) * DAY_MS),
            });
        Self { receipts_ms, ledger_ms, entries_max }
    }
}

/// Says whether more may be due.
pub fn step(rows: &mut Rows, horizons: Horizons) -> Attempt<bool> {
    let Horizons { receipts_ms, ledger_ms, entries_max } = horizons;
    let receipts_max = entries_max * RECEIPTS_PER_ENTRY;
    rows.want(Entry::next(entries_max));
    let oldest = rows.one(receipts::oldest(receipts_ms, receipts_max));
    let (mut progress, oldest) = (rows.expect::<Pruning>(ONLY)?, oldest?);
    if let Some(newest_ms) = oldest.newest_ms {
        receipts::remove_between(rows, progress.receipts_ms, newest_ms);
        progress.receipts_ms = newest_ms;
    }

    // A horizon is days ago, so no entry that is still to commit can have an id below one that is due.
    let mut due = rows.all(Entry::next(entries_max), |entry| entry.id > progress.folded)?;
    due.truncate(due.iter().take_while(|entry| entry.time_ms < ledger_ms).count());
    let past = past_of(rows, &Account::needed_for(&due), progress.folded, LONG_PAST_ENTRIES)?;
    let is_held_up = shorten_long(rows, &past, progress.folded, entries_max)?;
    if !is_held_up {
        let entries = [&past[..], &due].concat();
        rows.replace(&entries, &Folding::of(&entries).finish())?;
        progress.folded = due.last().map_or(progress.folded, |last| last.id);
    }
    progress.ledger_ms = due.iter().map(|it| it.time_ms).fold(progress.ledger_ms, u64::max);
    rows.put(progress)?;

    let has_more = is_held_up || oldest.count == receipts_max || due.len() as u64 == entries_max;
    if !has_more {
        identities::prune_tombstones(rows);
        receipts::remove_of_dead_nodes(rows, receipts_ms, entries_max);
    }
    Ok(has_more)
}

/// What earlier steps have left of these accounts, oldest first: at least `count` entries of each,
/// if it has as many.
fn past_of(
    rows: &mut Rows,
    accounts: &BTreeSet<Account>,
    folded: u64,
    count: u64,
) -> Attempt<Vec<Entry>> {
    let scope = |account: &Account| match account {
        &Account::Stack(id) => Entry::past_of_stack(id, folded, count),
        &Account::Balance(Holder::Character(id)) => Entry::opening_of_balance(id),
        Account::Balance(Holder::Container(name)) => Entry::opening_of_container(name),
    };
    accounts.iter().for_each(|account| rows.want(scope(account)));
    // One look brings them all.
    let Some(any) = accounts.first() else { return Ok(Vec::new()) };
    rows.all(scope(any), |entry| {
        entry.id <= folded && Account::to(entry).is_some_and(|to| accounts.contains(&to))
    })
}

/// Folds the start of each past that may be longer than what was read. Says whether there was one.
fn shorten_long(rows: &mut Rows, past: &[Entry], folded: u64, entries_max: u64) -> Attempt<bool> {
    let mut lengths = BTreeMap::<Account, u64>::new();
    past.iter().filter_map(Account::to).for_each(|to| *lengths.entry(to).or_default() += 1);
    lengths.retain(|_, length| *length >= LONG_PAST_ENTRIES);
    let long = BTreeSet::from_iter(lengths.into_keys());
    let count = LONG_PAST_ENTRIES.max(entries_max / long.len().max(1) as u64);
    let before = past_of(rows, &long, folded, count)?;
    let mut folding = Folding::of(&before);
    long.into_iter().for_each(|account| folding.release(account));
    let after = folding.finish();
    // Entries that cannot be folded must not hold up the rest.
    rows.replace(&before, &after).map(|()| after.len() < before.len())
}
