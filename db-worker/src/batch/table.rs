//! The loaded rows of one table, and the statements that store what has changed in them.

use std::{any::Any, collections::BTreeMap, mem, ops::RangeBounds};

use super::{Record, record::Key};
use crate::sql::{Step, Values};

pub struct Table<R: Record> {
    slots: BTreeMap<R::Key, Slot<R>>,
    /// What each change replaced, oldest first.
    replaced: Vec<(R::Key, Option<R>)>,
}

struct Slot<R> {
    now: Option<R>,
    /// What the database has, from the first change on.
    stored: Option<Option<R>>,
}

impl<R: Record> Table<R> {
    pub fn new() -> Self {
        Self { slots: BTreeMap::new(), replaced: Vec::new() }
    }

    /// A row that another scope has loaded already may since have been changed.
    pub fn keep(&mut self, row: R) {
        let slot = self.slots.entry(row.key()).or_insert(Slot { now: None, stored: None });
        if slot.now.is_none() && slot.stored.as_ref().is_none_or(Option::is_none) {
            *slot = Slot { now: Some(row), stored: None };
        }
    }

    pub fn get(&self, key: &R::Key) -> Option<&R> {
        self.slots.get(key)?.now.as_ref()
    }

    pub fn range(&self, keys: impl RangeBounds<R::Key>) -> impl Iterator<Item = &R> {
        self.slots.range(keys).filter_map(|(_, slot)| slot.now.as_ref())
    }

    pub fn set(&mut self, key: R::Key, row: Option<R>) {
        let slot = self.slots.entry(key.clone()).or_insert(Slot { now: None, stored: None });
        slot.stored.get_or_insert_with(|| slot.now.clone());
        self.replaced.push((key, mem::replace(&mut slot.now, row)));
    }

    /// Each with what the database has, and what it is to have.
    pub fn changes(&self) -> impl Iterator<Item = (Option<&R>, Option<&R>)> {
        let slots = self.slots.values();
        let touched = slots.filter_map(|it| Some((it.stored.as_ref()?.as_ref(), it.now.as_ref())));
        touched.filter(|(stored, now)| stored != now)
    }

    /// It sets only the columns that differ in some row, which spares the others' indexes.
    fn update(pairs: Vec<(Values, Values)>) -> Step {
        let differs = |column: usize| pairs.iter().any(|(old, new)| old[column] != new[column]);
        let is_sent =
            Vec::from_iter((0..R::COLUMNS.len()).map(|it| it < R::KEYS.len() || differs(it)));
        fn sent<T>(all: impl IntoIterator<Item = T>, is_sent: &[bool]) -> impl Iterator<Item = T> {
            all.into_iter().zip(is_sent).filter_map(|(it, is_sent)| is_sent.then_some(it))
        }
        Step::Update {
            table: R::TABLE,
            keys: R::KEYS,
            columns: sent(R::COLUMNS, &is_sent).skip(R::KEYS.len()).copied().collect(),
            rows: pairs.into_iter().map(|(_, new)| sent(new, &is_sent).collect()).collect(),
        }
    }
}

pub trait AnyTable: Any {
    fn name(&self) -> &'static str;
    fn undo_last(&mut self);
    fn write(&self, steps: &mut Vec<Step>);
}

impl<R: Record> AnyTable for Table<R> {
    fn name(&self) -> &'static str {
        R::TABLE
    }

    fn undo_last(&mut self) {
        let (key, row) = self.replaced.pop().expect("the journal names only what was changed");
        self.slots.get_mut(&key).expect("a slot is never removed").now = row;
    }

    /// In this order, so that one row may take a unique value that another gives up.
    fn write(&self, steps: &mut Vec<Step>) {
        let (mut deleted, mut updated, mut inserted) = (Vec::new(), Vec::new(), Vec::new());
        for change in self.changes() {
            match change {
                (Some(stored), Some(now)) => updated.push((stored.values(), now.values())),
                (Some(stored), None) => deleted.push(stored.key().values()),
                (None, now) => inserted.extend(now.map(R::values)),
            }
        }
        if !deleted.is_empty() {
            steps.push(Step::Delete { table: R::TABLE, keys: R::KEYS, rows: deleted });
        }
        if !updated.is_empty() {
            steps.push(Self::update(updated));
        }
        if !inserted.is_empty() {
            steps.push(Step::Insert { table: R::TABLE, columns: R::COLUMNS, rows: inserted });
        }
    }
}
