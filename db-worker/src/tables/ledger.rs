//! The ledger, as jobs add to it and as pruning folds it.

use bytes::Bytes;

use super::locked;
use crate::{
    batch::{Lock, Scope, View, record},
    sql::{row, values},
};

row! {
    /// The database gives it its id.
    pub struct NewEntry {
        time_ms: u64,
        reason: String,
        subject: Option<u64>,
        operation: Option<u64>,
        item: String,
        quantity: i64,
        from_character: Option<u64>,
        from_stack: Option<u64>,
        to_character: Option<u64>,
        to_stack: Option<u64>,
        to_entity: Option<u64>,
        to_space: Option<String>,
        to_zone: Option<u32>,
        to_x: Option<i32>,
        to_y: Option<i32>,
        from_container: Option<String>,
        to_container: Option<String>,
        script_reason: Option<String>,
        attributes: Option<Bytes>,
    }
}

record! {
    /// The columns that pruning needs. Nothing else changes an entry.
    pub struct Entry in "ledger" by (id) {
        id: u64,
        time_ms: u64,
        reason: String,
        subject: Option<u64>,
        operation: Option<u64>,
        quantity: i64,
        from_character: Option<u64>,
        from_stack: Option<u64>,
        to_character: Option<u64>,
        to_stack: Option<u64>,
        from_container: Option<String>,
        to_container: Option<String>,
        script_reason: Option<String>,
        attributes: Option<Bytes>,
    }
}
locked!(Entry: u64, |_| Lock::Pruning);

pub const OPENING: &str = "opening";
/// The reason of an entry that changes an item's attributes, and moves nothing.
pub const UPDATE: &str = "update";

impl Entry {
    /// The next `count` that pruning has yet to deal with.
    pub fn next(count: u64) -> Scope<Self> {
        let condition = "id > (SELECT folded FROM pruning) ORDER BY id LIMIT ?1";
        Scope::new(Lock::Pruning, condition, values![count])
    }

    /// The first `count` arrivals that pruning has left. To start at the opening spares PostgreSQL
    /// the index entries of all that were folded since its last vacuum.
    pub fn past_of_stack(stack: u64, folded: u64, count: u64) -> Scope<Self> {
        let condition = "to_stack = ?1 AND id <= ?2 AND id >= COALESCE(
            (SELECT id FROM ledger WHERE reason = 'opening' AND to_stack = ?1 LIMIT 1), 0
        ) ORDER BY id LIMIT ?3";
        Scope::new(Lock::Pruning, condition, values![stack, folded, count])
    }

    pub fn opening_of_balance(character: u64) -> Scope<Self> {
        let condition = "reason = 'opening' AND to_stack IS NULL AND to_character = ?1";
        Scope::new(Lock::Pruning, condition, values![character])
    }

    pub fn opening_of_container(name: &str) -> Scope<Self> {
        let condition = "reason = 'opening' AND to_stack IS NULL AND to_character IS NULL AND to_container = ?1";
        Scope::new(Lock::Pruning, condition, values![name.to_owned()])
    }
}

record! {
    pub struct Pruning in "pruning" by (id) {
        id: u64,
        receipts_days: u32,
        ledger_days: u32,
        receipts_ms: i64,
        ledger_ms: u64,
        folded: u64,
    }
}
locked!(Pruning: u64, |_| Lock::Pruning);

impl Pruning {
    pub fn unlocked() -> View<Self> {
        View::new("pruning", values![])
    }
}
