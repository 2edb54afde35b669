//! Folds entries of the ledger into openings, except the history of a single item.
//!
//! An opening is what a stack or a balance held when its remaining entries begin. Folding changes
//! neither the sum of any account's entries nor its last arrival and attributes, and those are all that the audit
//! compares. So it finds the same after every step.
//!
//! The entries alone tell an item that does not stack: it is a stack of one that only moves whole.
//! That holds whatever the world's data says of its kind, now or after a reload. Its entries are
//! kept until one comes due that destroys it or adds to it.

use std::collections::{BTreeMap, BTreeSet};

use tessera_world::COUNT_MAX;

use crate::{
    rules::books::Holder,
    tables::ledger::{Entry, OPENING},
};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Account {
    Stack(u64),
    Balance(Holder),
}

impl Account {
    /// Those whose past must be known to fold these entries.
    pub fn needed_for(entries: &[Entry]) -> BTreeSet<Self> {
        let others = entries.iter().filter(|entry| !is_move_of_single(entry));
        let mut accounts = BTreeSet::from_iter(others.flat_map(Self::ends).flatten());
        for new in entries.iter().filter(|entry| is_new_heap(entry)).filter_map(Self::to) {
            accounts.remove(&new);
        }
        accounts
    }

    pub fn to(entry: &Entry) -> Option<Self> {
        let [_, to] = Self::ends(entry);
        to
    }

    /// Where it came from, and where it went.
    fn ends(entry: &Entry) -> [Option<Self>; 2] {
        let from = (entry.from_stack, entry.from_character, &entry.from_container);
        let to = (entry.to_stack, entry.to_character, &entry.to_container);
        [from, to].map(|(stack, character, container)| {
            stack.map(Self::Stack).or_else(|| Holder::of(character, container).map(Self::Balance))
        })
    }
}

#[derive(Default)]
pub struct Folding {
    openings: BTreeMap<Account, Entry>,
    /// Of each stack that may be a single item. They follow its opening, if it has one.
    kept: BTreeMap<Account, Vec<Entry>>,
    /// No job could have written these. They stay for whoever looks into the audit's finding.
    faulty: Vec<Entry>,
}

impl Folding {
    /// In the order of their ids, so that nothing leaves an account before it has arrived there.
    pub fn of(entries: &[Entry]) -> Self {
        let mut folding = Self::default();
        entries.iter().for_each(|entry| folding.enter(entry.clone()));
        folding
    }

    /// Folds what was kept of it.
    pub fn release(&mut self, account: Account) {
        self.kept.remove(&account).into_iter().flatten().for_each(|entry| self.fold(entry));
    }

    /// What is to be stored in place of the entries.
    pub fn finish(self) -> Vec<Entry> {
        let kept = self.kept.into_values().flatten();
        self.openings.into_values().chain(kept).chain(self.faulty).collect()
    }

    fn enter(&mut self, mut entry: Entry) {
        let [from, to] = Account::ends(&entry);
        let is_first = to
            .as_ref()
            .is_some_and(|to| !self.openings.contains_key(to) && !self.kept.contains_key(to));
        let starts_single = is_first && entry.to_stack.is_some() && entry.quantity == 1;
        match to {
            _ if !(1..=COUNT_MAX).contains(&entry.quantity) => self.faulty.push(entry),
            Some(to) if entry.reason == OPENING && is_first => _ = self.openings.insert(to, entry),
            _ if entry.reason == OPENING => self.faulty.push(entry),
            Some(to) if is_move_of_single(&entry) => self.kept.entry(to).or_default().push(entry),
            Some(to) if is_first && is_new_heap(&entry) => _ = self.kept.insert(to, vec![entry]),
            Some(to)
                if starts_single && from.as_ref().is_none_or(|heap| self.take_one_of(heap)) =>
            {
                entry.from_stack = None;
                self.kept.insert(to, vec![entry]);
            }
            _ => {
                [from, to].into_iter().flatten().for_each(|account| self.release(account));
                self.fold(entry);
            }
        }
    }

    /// Several items that do not stack may fall as one heap, and the last to be picked up keeps its
    /// id. Each other one leaves that history, so that either can be forgotten without the other.
    fn take_one_of(&mut self, heap: &Account) -> bool {
        match self.kept.get_mut(heap).map(Vec::as_mut_slice) {
            Some([loot]) if loot.quantity > 1 => loot.quantity -= 1,
            _ => return false,
        }
        true
    }

    /// It becomes the opening of the account that it went to.
    fn fold(&mut self, entry: Entry) {
        let [from, to] = Account::ends(&entry);
        let earlier = to.as_ref().and_then(|to| self.openings.get(to)?.attributes.clone());
        if let Some(from) = from {
            let holds_enough = |opening: &&mut Entry| opening.quantity >= entry.quantity;
            let Some(opening) = self.openings.get_mut(&from).filter(holds_enough) else {
                return self.faulty.push(entry);
            };
            (opening.quantity, opening.time_ms) =
                (opening.quantity - entry.quantity, entry.time_ms);
            if opening.quantity == 0 {
                self.openings.remove(&from);
            }
        }
        if let Some(to) = to {
            let quantity = entry.quantity + self.openings.get(&to).map_or(0, |held| held.quantity);
            let Entry { id, time_ms, to_character, to_container, to_stack, .. } = entry;
            let (reason, attributes) = (OPENING.into(), entry.attributes.or(earlier));
            self.openings.insert(
                to,
                Entry {
                    id,
                    time_ms,
                    reason,
                    quantity,
                    to_character,
                    to_container,
                    to_stack,
                    attributes,
                    ..Entry::default()
                },
            );
        }
    }
}

fn is_move_of_single(entry: &Entry) -> bool {
    entry.quantity == 1 && entry.to_stack.is_some() && entry.from_stack == entry.to_stack
}

/// It has no past. Only its pick-up shows whether its items stack.
fn is_new_heap(entry: &Entry) -> bool {
    let is_minted = Account::ends(entry)[0].is_none();
    let is_held = entry.to_character.is_some() || entry.to_container.is_some();
    is_minted && entry.to_stack.is_some() && !is_held
}
