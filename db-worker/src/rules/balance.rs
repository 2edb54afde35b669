//! The last check before goods are committed: what a job stores must agree with what it enters in
//! the ledger.
//!
//! Only the job's own changes are judged. Damage that was there before is for the audit to find,
//! and must not keep a character from playing.

use std::collections::BTreeMap;

use super::{
    bag::Bag,
    books::{Account, Holder},
};
use crate::{
    error::{Error, Result},
    tables::{goods::Heap, ledger::NewEntry},
};

/// For each account: its change in the tables, less its change in the ledger.
#[derive(Default)]
pub struct Balance(BTreeMap<Account, i128>);

impl Balance {
    pub fn note_entry(&mut self, entry: &NewEntry) {
        let quantity = i128::from(entry.quantity);
        self.add(
            Holder::of(entry.from_character, &entry.from_container),
            entry.from_stack,
            quantity,
        );
        self.add(Holder::of(entry.to_character, &entry.to_container), entry.to_stack, -quantity);
    }

    /// It fails if the job has overdrawn the bag.
    pub fn note_bag(&mut self, before: &Bag, after: &Bag) -> Result<()> {
        let holder = &after.holder;
        let empty = |bag: &Bag| bag.stacks.iter().filter(|it| it.count <= 0).count();
        if after.gold < before.gold.min(0) || empty(after) > empty(before) {
            let fault = format!("{holder} would have negative gold, or a stack of less than 1");
            return Err(Error::Unbalanced(fault));
        }
        for (bag, sign) in [(before, -1), (after, 1)] {
            self.add(Some(holder.clone()), None, sign * i128::from(bag.gold));
            for stack in &bag.stacks {
                self.add(Some(holder.clone()), Some(stack.id), sign * i128::from(stack.count));
            }
        }
        Ok(())
    }

    pub fn note_heap_added(&mut self, heap: &Heap) {
        self.add(None, Some(heap.stack), heap.quantity.into());
    }

    pub fn note_heap_removed(&mut self, heap: &Heap) {
        self.add(None, Some(heap.stack), -i128::from(heap.quantity));
    }

    pub fn check(self) -> Result<()> {
        // The default account stands for goods that are made or destroyed, and is in no table.
        let mut wrong =
            self.0.into_iter().filter(|(it, excess)| *excess != 0 && *it != Account::default());
        wrong.next().map_or(Ok(()), |(account, excess)| {
            Err(Error::Unbalanced(format!("{account:?} would differ from the ledger by {excess}")))
        })
    }

    fn add(&mut self, holder: Option<Holder>, stack: Option<u64>, count: i128) {
        *self.0.entry(Account { holder, stack }).or_default() += count;
    }
}
