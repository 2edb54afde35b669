//! All that a job can see and do: the batch's rows, in memory.
//!
//! To read what has not been loaded, or to write what has not been locked, halts the job. Its
//! changes are undone, and it runs again after the next look. So no job can forget a lock.

use std::{any::Any, collections::BTreeMap};

use rustc_hash::{FxHashMap, FxHashSet};
use tessera_proto::cluster::Changes;

use super::{
    Lock, Record, Scope, View,
    ids::{Counts, Ids, Series},
    lock::Mode,
    query::Query,
    table::{AnyTable, Table},
};
use crate::{
    error::Error,
    sql::{Step, Typed, Values, values},
    tables::{PARENTS, encode, feed::Topic, ledger::NewEntry},
};

pub enum Halt {
    /// It has asked for something that the next look will bring.
    Missing,
    Failed(Error),
}

pub type Attempt<T = ()> = Result<T, Halt>;

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// What a job has asked for and not got.
#[derive(Default)]
pub(super) struct Needs {
    pub locks: Vec<(Lock, Mode)>,
    pub queries: Vec<Query>,
    pub ids: Counts,
}

#[derive(Default)]
pub struct Rows {
    /// By the database's clock, at the last look.
    pub now_ms: u64,
    /// The same at the first look. A query that names a time needs one that does not change.
    pub begun_ms: u64,
    /// The disk is full, so what room is left must go to saves and log-ins.
    pub is_full: bool,
    pub jobs_in_batch: usize,
    /// 0 in a batch that only reads.
    pub(super) commit: u64,
    pub(super) has_used_commit: bool,
    pub(super) held: FxHashMap<Lock, Mode>,
    pub(super) loaded: FxHashSet<Query>,
    pub(super) ids: Ids,
    pub(super) needs: Needs,
    tables: Vec<Box<dyn AnyTable>>,
    /// Each is a `Vec` of its rows.
    views: FxHashMap<Query, Box<dyn Any>>,
    journal: Vec<Change>,
}

enum Change {
    /// By the index of its table.
    Row(usize),
    Entry(Box<NewEntry>),
    Post(Topic, Vec<u8>),
    Statement(&'static str, Values),
}

impl Rows {
    /// Has the next look load this, if there is one. A job says first what it expects to read, so
    /// that one look brings all of it.
    pub fn want(&mut self, query: impl Into<Query>) {
        let _ = self.load(query.into());
    }

    pub fn want_key<R: Record>(&mut self, key: R::Key) {
        if self.table::<R>().1.get(&key).is_none() {
            self.want(Scope::<R>::of(&key));
        }
    }

    pub fn want_ids(&mut self, series: Series, count: usize) {
        self.needs.ids[series as usize] += count;
    }

    /// For a job that expects to change what it reads under a shared lock.
    pub fn want_alone(&mut self, lock: Lock) {
        let _ = self.lock_alone(lock);
    }

    pub fn lock_alone(&mut self, lock: Lock) -> Attempt {
        self.hold(lock, Mode::Alone).map(drop)
    }

    pub fn get<R: Record>(&mut self, key: R::Key) -> Attempt<Option<R>> {
        if let Some(row) = self.table::<R>().1.get(&key) {
            return Ok(Some(row.clone()));
        }
        self.load(Scope::<R>::of(&key).into()).map(|()| None)
    }

    /// For a row that only damage could have removed.
    pub fn expect<R: Record<Key = u64>>(&mut self, key: u64) -> Attempt<R> {
        Ok(self.get(key)?.ok_or_else(|| Error::Absent(format!("row {key} of {}", R::TABLE)))?)
    }

    /// In the order of their keys. `is_in` is the scope's condition, in Rust.
    pub fn all<R: Record>(
        &mut self,
        scope: Scope<R>,
        is_in: impl Fn(&R) -> bool,
    ) -> Attempt<Vec<R>> {
        self.load(scope.into())?;
        Ok(self.table::<R>().1.range(..).filter(|row| is_in(row)).cloned().collect())
    }

    /// The row of that key, if the scope would have it.
    pub fn within<R: Record>(&mut self, scope: Scope<R>, key: R::Key) -> Attempt<Option<R>> {
        self.load(scope.into())?;
        Ok(self.table::<R>().1.get(&key).cloned())
    }

    /// As `all`, for a scope of the keys that start with `first`.
    pub fn under<R, A, B>(&mut self, scope: Scope<R>, first: A) -> Attempt<Vec<R>>
    where
        R: Record<Key = (A, B)>,
        A: Clone + PartialEq,
        B: Default,
    {
        self.load(scope.into())?;
        let rows = self.table::<R>().1.range((first.clone(), B::default())..);
        Ok(rows.take_while(|row| row.key().0 == first).cloned().collect())
    }

    pub fn view<R: Typed>(&mut self, view: View<R>) -> Attempt<Vec<R>> {
        self.load(view.0.clone())?;
        let rows = self.views.get(&view.0).and_then(|rows| rows.downcast_ref::<Vec<R>>());
        Ok(rows.cloned().unwrap_or_default())
    }

    /// For a view that always has one row.
    pub fn one<R: Typed>(&mut self, view: View<R>) -> Attempt<R> {
        let absent = || Error::Absent(format!("the row of {}", R::COLUMNS.join(", ")));
        Ok(self.view(view)?.pop().ok_or_else(absent)?)
    }

    /// Adds or changes a row. If the database has one of that key, it must have been loaded.
    pub fn put<R: Record>(&mut self, row: R) -> Attempt {
        self.set(row.key(), Some(row))
    }

    pub fn remove<R: Record>(&mut self, row: &R) -> Attempt {
        self.set::<R>(row.key(), None)
    }

    /// Stores `after` in place of `before`.
    pub fn replace<R: Record>(&mut self, before: &[R], after: &[R]) -> Attempt {
        let mut gone = BTreeMap::from_iter(before.iter().map(|row| (row.key(), row)));
        let changed =
            Vec::from_iter(after.iter().filter(|&row| gone.remove(&row.key()) != Some(row)));
        // All are tried, so that one look brings every lock that they need.
        let mut results = Vec::from_iter(gone.values().map(|&row| self.remove(row)));
        results.extend(changed.iter().map(|&row| self.put(row.clone())));
        results.into_iter().collect()
    }

    /// The same for a row that follows from others, whose locks the job holds. So it need not be
    /// loaded, and has no lock of its own.
    pub fn replace_derived<R: Record>(&mut self, before: Option<R>, after: Option<R>) {
        if before == after {
            return;
        }
        before.iter().for_each(|row| self.keep(row.clone()));
        let gone = before.map(|row| (row.key(), None));
        for (key, row) in gone.into_iter().chain(after.map(|row| (row.key(), Some(row)))) {
            let (index, table) = self.table::<R>();
            table.set(key, row);
            self.journal.push(Change::Row(index));
        }
    }

    /// What the batch has changed in a table so far: each row as it is stored, and as it will be.
    pub fn changes<R: Record>(&mut self) -> impl Iterator<Item = (Option<&R>, Option<&R>)> {
        self.table::<R>().1.changes()
    }

    pub fn new_id(&mut self, series: Series) -> u64 {
        let id = self.ids.take(series);
        self.held.extend(series.lock(id).map(|lock| (lock, Mode::New)));
        id
    }

    /// The id under which this batch's changes are in the feed.
    pub fn commit(&mut self) -> u64 {
        self.has_used_commit = true;
        self.commit
    }

    /// The same, if the batch writes, for one who will not pass it on.
    pub fn own_commit(&self) -> Option<u64> {
        (self.commit != 0).then_some(self.commit)
    }

    pub fn enter(&mut self, entry: NewEntry) {
        self.journal.push(Change::Entry(entry.into()));
    }

    pub fn post(&mut self, topic: Topic, changes: &Changes) {
        self.has_used_commit = true;
        self.journal.push(Change::Post(topic, encode(changes).into()));
    }

    /// For rows that are too many or too large to load, and that no job of the batch changes.
    pub fn execute(&mut self, sql: &'static str, values: Values) {
        self.journal.push(Change::Statement(sql, values));
    }

    /// Undoes what `work` did if it is refused.
    pub fn unless_refused<T, E>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Attempt<Result<T, E>>,
    ) -> Attempt<Result<T, E>> {
        let mark = self.mark();
        Ok(work(self)?.inspect_err(|_| self.undo_to(mark)))
    }

    pub(super) fn mark(&self) -> (usize, Counts) {
        (self.journal.len(), self.ids.taken)
    }

    pub(super) fn undo_to(&mut self, (length, taken): (usize, Counts)) {
        self.ids.taken = taken;
        for change in self.journal.drain(length..).rev() {
            if let Change::Row(table) = change {
                self.tables[table].undo_last();
            }
        }
    }

    pub(super) fn keep<R: Record>(&mut self, row: R) {
        self.table().1.keep(row);
    }

    pub(super) fn keep_in_view<R: Typed>(&mut self, query: &Query, row: R) {
        let rows = self.views.entry(query.clone()).or_insert_with(|| Box::new(Vec::<R>::new()));
        rows.downcast_mut::<Vec<R>>().expect("a query names its type").push(row);
    }

    /// The statements that store all changes, and the commit.
    pub(super) fn into_steps(mut self) -> Vec<Step> {
        let (mut steps, mut entries) = (Vec::new(), Vec::new());
        let mut posts = BTreeMap::<Topic, Vec<u8>>::new();
        for change in self.journal {
            match change {
                Change::Row(_) => {}
                Change::Entry(entry) => entries.push(entry.values()),
                // Encoded messages that are joined read as one.
                Change::Post(topic, body) => posts.entry(topic).or_default().extend(body),
                Change::Statement(sql, values) => {
                    steps.push(Step::Statement { sql: sql.into(), values })
                }
            }
        }
        self.tables
            .sort_by_key(|table| PARENTS.iter().position(|&it| it == table.name()).ok_or(()));
        self.tables.iter().for_each(|table| table.write(&mut steps));
        if !entries.is_empty() {
            steps.push(Step::Insert { table: "ledger", columns: NewEntry::COLUMNS, rows: entries });
        }
        if !posts.is_empty() {
            let row = |(topic, body): (Topic, Vec<u8>)| {
                let kept_until_ms = self.now_ms + topic.kept_ms();
                values![topic.to_string(), self.commit, kept_until_ms, bytes::Bytes::from(body)]
            };
            let columns = &["topic", "commit_id", "kept_until_ms", "body"];
            steps.push(Step::Insert {
                table: "changes",
                columns,
                rows: posts.into_iter().map(row).collect(),
            });
        }
        steps.push(Step::Commit { has_used_id: self.has_used_commit });
        steps
    }

    fn load(&mut self, query: Query) -> Attempt {
        let mode = query.lock.clone().map(|lock| {
            let mode = lock.mode_to_read();
            self.hold(lock, mode)
        });
        if matches!(mode, Some(Ok(Mode::New))) || self.loaded.contains(&query) {
            return Ok(());
        }
        self.needs.queries.push(query);
        Err(Halt::Missing)
    }

    fn hold(&mut self, lock: Lock, mode: Mode) -> Attempt<Mode> {
        let held = self.held.get(&lock).copied().filter(|&held| held >= mode);
        let is_covered =
            || lock.parent().is_some_and(|it| self.held.get(&it) == Some(&Mode::Alone));
        held.or_else(|| is_covered().then_some(Mode::Alone)).ok_or_else(|| {
            self.needs.locks.extend(lock.parent().map(|parent| (parent, Mode::Shared)));
            self.needs.locks.push((lock, mode));
            Halt::Missing
        })
    }

    fn set<R: Record>(&mut self, key: R::Key, row: Option<R>) -> Attempt {
        let (index, table) = self.table::<R>();
        let mut locks = table.get(&key).map(R::other_locks).unwrap_or_default();
        locks.extend(row.iter().flat_map(R::other_locks).chain([R::lock(&key)]));
        let missing = locks.into_iter().filter(|lock| self.lock_alone(lock.clone()).is_err());
        if missing.count() > 0 {
            return Err(Halt::Missing);
        }
        self.table::<R>().1.set(key, row);
        self.journal.push(Change::Row(index));
        Ok(())
    }

    fn table<R: Record>(&mut self) -> (usize, &mut Table<R>) {
        let known = self.tables.iter().position(|table| (&**table as &dyn Any).is::<Table<R>>());
        let index = known.unwrap_or_else(|| {
            self.tables.push(Box::new(Table::<R>::new()));
            self.tables.len() - 1
        });
        let table = (&mut *self.tables[index] as &mut dyn Any).downcast_mut();
        (index, table.expect("it was found by its type"))
    }
}
