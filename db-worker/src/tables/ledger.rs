//! The ledger, as jobs add to it and as pruning folds it.

use super::locked;
use crate::{
    batch::{Lock, Scope, record},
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
    }
}
locked!(Entry: u64, |_| Lock::Pruning);

pub const OPENING: &str = "opening";

impl Entry {
    /// The next `count`.
    pub fn after(id: u64, count: u64) -> Scope<Self> {
        let condition = "id IN (SELECT id FROM ledger WHERE id > ?1 ORDER BY id LIMIT ?2)";
        Scope::new(Lock::Pruning, condition, values![id, count])
    }

    pub fn opening_of_stack(stack: u64) -> Scope<Self> {
        Scope::new(Lock::Pruning, "reason = 'opening' AND to_stack = ?1", values![stack])
    }

    pub fn opening_of_balance(character: u64) -> Scope<Self> {
        let condition = "reason = 'opening' AND to_stack IS NULL AND to_character = ?1";
        Scope::new(Lock::Pruning, condition, values![character])
    }
}

record! {
    pub struct Pruning in "pruning" by (id) { id: u64, receipts_ms: i64, folded: u64 }
}
locked!(Pruning: u64, |_| Lock::Pruning);
