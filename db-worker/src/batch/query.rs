//! What a job can ask to have loaded.

use std::{
    any::TypeId,
    hash::{Hash, Hasher},
    marker::PhantomData,
};

use super::{Lock, Record, Rows, record::Key};
use crate::{
    error::Result,
    sql::{Row, Typed, Values, equations},
};

/// Rows of a table, which nobody else changes while the batch holds their lock. A job sees them
/// as the jobs before it have left them, and may change them.
pub struct Scope<R>(pub(super) Query, PhantomData<R>);

/// The rows of any query, as they stood when it ran. It shows nothing of the batch's own changes.
pub struct View<R>(pub(super) Query, PhantomData<R>);

impl<R: Record> Scope<R> {
    /// Whoever changes a row that meets `condition` must hold `lock`: see `Locked::other_locks`.
    pub fn new(lock: Lock, condition: &'static str, values: Values) -> Self {
        let sql = |condition: &str| R::select(&format!("{} WHERE {condition}", R::TABLE));
        Self::with(sql, lock, condition, values)
    }

    pub fn all(lock: Lock) -> Self {
        Self::new(lock, "TRUE", Values::new())
    }

    pub fn of(key: &R::Key) -> Self {
        let sql = |_: &str| {
            R::select(&format!("{} WHERE {}", R::TABLE, equations(R::KEYS, "?", 1, " AND ")))
        };
        Self::with(sql, R::lock(key), "", key.values())
    }

    fn with(sql: fn(&str) -> String, lock: Lock, text: &'static str, values: Values) -> Self {
        let keep: Keep = |rows, _, row| R::read(row).map(|row| rows.keep(row));
        let form = Form { row: TypeId::of::<Self>(), text };
        Self(Query { form, values, lock: Some(lock), sql, keep }, PhantomData)
    }
}

impl<R: Typed> View<R> {
    /// `source` is what follows `FROM`.
    pub fn new(source: &'static str, values: Values) -> Self {
        let keep: Keep = |rows, query, row| R::read(row).map(|row| rows.keep_in_view(query, row));
        let form = Form { row: TypeId::of::<Self>(), text: source };
        Self(Query { form, values, lock: None, sql: R::select, keep }, PhantomData)
    }

    /// It runs only once the batch holds this.
    pub fn after(mut self, lock: Lock) -> Self {
        self.0.lock = Some(lock);
        self
    }
}

impl<R> From<Scope<R>> for Query {
    fn from(scope: Scope<R>) -> Self {
        scope.0
    }
}

impl<R> From<View<R>> for Query {
    fn from(view: View<R>) -> Self {
        view.0
    }
}

type Keep = fn(&mut Rows, &Query, &Row) -> Result<()>;

#[derive(Clone)]
pub struct Query {
    pub(super) form: Form,
    pub(super) values: Values,
    pub(super) lock: Option<Lock>,
    sql: fn(&str) -> String,
    pub(super) keep: Keep,
}

/// Queries of one form differ only in their values, and share a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Form {
    row: TypeId,
    text: &'static str,
}

impl Query {
    pub(super) fn sql(&self) -> String {
        (self.sql)(self.form.text)
    }
}

impl PartialEq for Query {
    fn eq(&self, other: &Self) -> bool {
        self.form == other.form && self.values == other.values
    }
}

impl Eq for Query {}

impl Hash for Query {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.form.row, self.form.text.len(), &self.values).hash(hasher);
    }
}
