//! Removes old receipts, and folds old entries of the ledger into openings, a few at a time.
//!
//! An opening is what a stack or a balance held when its remaining entries begin. Folding changes
//! neither the sum of any account's entries nor its last arrival, and those are all that the audit
//! compares. So it finds the same after every step.

use std::collections::BTreeMap;

use tessera_world::COUNT_MAX;

use crate::{
    batch::{Attempt, Rows, Scope},
    tables::{
        ONLY,
        ledger::{Entry, OPENING, Pruning},
        receipts,
    },
};

/// On SQLite, jobs wait while a step lasts. The rest are left for the next.
const RECEIPTS_PER_STEP_MAX: u64 = 1024;
const ENTRIES_PER_STEP_MAX: u64 = 256;

/// What was written before these times goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Horizons {
    pub receipts_ms: u64,
    pub ledger_ms: u64,
}

/// Says whether more may be due.
pub fn step(rows: &mut Rows, horizons: Horizons) -> Attempt<bool> {
    let oldest = rows.one(receipts::oldest(horizons.receipts_ms, RECEIPTS_PER_STEP_MAX));
    let (mut progress, oldest) = (rows.expect::<Pruning>(ONLY)?, oldest?);
    if let Some(newest_ms) = oldest.newest_ms {
        receipts::remove_until(rows, newest_ms);
        progress.receipts_ms = progress.receipts_ms.max(newest_ms);
    }

    // A horizon is days ago, so no entry that is still to commit can have an id below one that is due.
    let next = Entry::after(progress.folded, ENTRIES_PER_STEP_MAX);
    let mut due = rows.all(next, |entry| entry.id > progress.folded)?;
    due.truncate(due.iter().take_while(|entry| entry.time_ms < horizons.ledger_ms).count());
    fold(rows, &due)?;
    progress.folded = due.last().map_or(progress.folded, |last| last.id);
    rows.put(progress)?;
    Ok(oldest.count == RECEIPTS_PER_STEP_MAX || due.len() as u64 == ENTRIES_PER_STEP_MAX)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Account {
    Stack(u64),
    Balance(u64),
}

impl Account {
    /// Where it came from, and where it went.
    fn of(entry: &Entry) -> [Option<Self>; 2] {
        [(entry.from_stack, entry.from_character), (entry.to_stack, entry.to_character)]
            .map(|(stack, character)| stack.map(Self::Stack).or(character.map(Self::Balance)))
    }

    fn opening(self) -> Scope<Entry> {
        match self {
            Self::Stack(id) => Entry::opening_of_stack(id),
            Self::Balance(id) => Entry::opening_of_balance(id),
        }
    }
}

fn fold(rows: &mut Rows, due: &[Entry]) -> Attempt {
    let accounts = Vec::from_iter(due.iter().flat_map(Account::of).flatten());
    accounts.iter().for_each(|account| rows.want(account.opening()));
    let mut before = Vec::new();
    // One look brings them all, and nothing else of the batch loads an opening.
    if let Some(account) = accounts.first() {
        before = rows.all(account.opening(), |entry| entry.reason == OPENING)?;
    }
    let mut openings =
        BTreeMap::from_iter(before.iter().filter_map(|it| Some((Account::of(it)[1]?, it.clone()))));
    // In the order of their ids, so that nothing leaves an account before it has arrived there.
    before.extend(due.iter().filter(|entry| fold_one(&mut openings, entry)).cloned());
    rows.replace(&before, &Vec::from_iter(openings.into_values()))
}

/// It becomes the opening of the account that it went to. One that no job could have written
/// stays as it is, for whoever looks into the audit's finding, and then this gives false.
fn fold_one(openings: &mut BTreeMap<Account, Entry>, entry: &Entry) -> bool {
    let [from, to] = Account::of(entry);
    if !(1..=COUNT_MAX).contains(&entry.quantity) || entry.reason == OPENING {
        return false;
    }
    if let Some(from) = from {
        let holds_enough = |opening: &&mut Entry| opening.quantity >= entry.quantity;
        let Some(opening) = openings.get_mut(&from).filter(holds_enough) else { return false };
        (opening.quantity, opening.time_ms) = (opening.quantity - entry.quantity, entry.time_ms);
        if opening.quantity == 0 {
            openings.remove(&from);
        }
    }
    if let Some(to) = to {
        let quantity = entry.quantity + openings.get(&to).map_or(0, |held| held.quantity);
        let Entry { id, time_ms, to_character, to_stack, .. } = *entry;
        let reason = OPENING.into();
        openings.insert(
            to,
            Entry { id, time_ms, reason, quantity, to_character, to_stack, ..Entry::default() },
        );
    }
    true
}
