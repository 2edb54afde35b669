//! What was decided for each cause. A job that must not act twice looks for its receipt first, and
//! stores one with whatever it does. A refusal gets one too, or a late copy of the job could succeed.

use std::fmt;

use bytes::Bytes;
use sha2::{Digest, Sha256};

use super::{locked, world::Schedule};
use crate::{
    batch::{Attempt, Lock, Rows, View, record},
    sql::{row, values},
};

/// The low bits of a subject say what kind it is.
const KINDS: u64 = 8;
const CHARACTER: u64 = 0;
const MONSTER: u64 = 1;
const NODE: u64 = 2;
const ACTION: u64 = 3;
const ACCOUNT: u64 = 4;
const OPERATOR_KEY: u64 = 5;
const SCHEDULE: u64 = 6;
const CLAIM: u64 = 7;

/// Kept for a subject: twice the commands that a client can have unanswered, and so may repeat.
pub const REFUSALS_KEPT: u64 = 256;

/// The time of a receipt that is never pruned.
pub const FOR_GOOD_MS: u64 = i64::MAX.cast_unsigned();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cause {
    pub subject: u64,
    pub operation: u64,
}

impl Cause {
    pub fn character(character: u64, operation: u64) -> Self {
        Self::new(CHARACTER, character, operation)
    }

    pub fn monster(entity: u64) -> Self {
        Self::new(MONSTER, 0, entity)
    }

    /// The one transaction that may claim an entity, such as an ore vein.
    pub fn claim(entity: u64) -> Self {
        Self::new(CLAIM, 0, entity)
    }

    /// A transaction of the world's, from the hook of an entity on that node.
    pub fn node(node: u64, number: u64) -> Self {
        Self::new(NODE, node, number)
    }

    pub fn schedule(name: &str, due_ms: u64) -> Self {
        Self::new(SCHEDULE, u64::from_le_bytes(Sha256::digest(name).as_chunks().0[0]), due_ms)
    }

    pub fn account(account: u64, nonce: u64) -> Self {
        Self::new(ACCOUNT, account, nonce)
    }

    /// What the ledger names. The receipt is under the operator's key.
    pub fn action(action: u64) -> Self {
        Self::new(ACTION, 0, action)
    }

    pub fn operator_key(key: &str) -> Self {
        let hash = Sha256::digest(key);
        let (words, _) = hash.as_chunks();
        Self::new(OPERATOR_KEY, u64::from_le_bytes(words[0]), u64::from_le_bytes(words[1]))
    }

    fn new(kind: u64, id: u64, operation: u64) -> Self {
        Self { subject: id.wrapping_mul(KINDS) + kind, operation }
    }

    pub fn want(self, rows: &mut Rows) {
        rows.want_key::<Receipt>((self.subject, self.operation));
    }

    pub fn find(self, rows: &mut Rows) -> Attempt<Option<Receipt>> {
        rows.get((self.subject, self.operation))
    }

    /// To be called with each new refusal of a character's or an account's, so that their number stays bounded.
    pub fn forget_old_refusal(self, rows: &mut Rows) {
        // The index `receipts_refused` has the same condition: 1 is OK.
        let sql = "DELETE FROM receipts WHERE subject = ?1 AND operation = (
            SELECT operation FROM receipts WHERE subject = ?1 AND code <> 1
            ORDER BY time_ms DESC LIMIT 1 OFFSET ?2
        )";
        rows.execute(sql, values![self.subject, REFUSALS_KEPT]);
    }

    /// As support's tools show it. A cause has only the hash of a schedule's name.
    pub fn shown(self, schedules: &[Schedule]) -> String {
        let schedule = schedules.iter().find(|it| Self::schedule(&it.name, self.operation) == self);
        schedule.map_or_else(|| self.to_string(), |it| format!("{self} {}", it.name))
    }

    /// To be filled in with what was decided.
    pub fn receipt(self, time_ms: u64) -> Receipt {
        Receipt { subject: self.subject, operation: self.operation, time_ms, ..Receipt::default() }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { subject, operation } = self;
        match subject % KINDS {
            MONSTER => write!(f, "monster {operation}"),
            NODE => write!(f, "node {} transaction {operation}", subject / KINDS),
            SCHEDULE => write!(f, "schedule"),
            ACTION => write!(f, "action {operation}"),
            _ => write!(f, "character {} operation {operation}", subject / KINDS),
        }
    }
}

record! {
    pub struct Receipt in "receipts" by (subject, operation) {
        subject: u64,
        operation: u64,
        time_ms: u64,
        made: Option<u64>,
        node: Option<u64>,
        code: Option<i32>,
        refusal: Option<Bytes>,
    }
}
locked!(Receipt: (u64, u64), |&(subject, operation)| match subject % KINDS {
    CHARACTER => Lock::Character(subject / KINDS),
    ACCOUNT => Lock::Account(subject / KINDS),
    _ => Lock::Receipt(subject, operation),
});

row! {
    pub struct Oldest { count: u64, newest_ms: Option<i64> }
}

/// Of the first `count` that pruning has left, and that were written before then. The lower bound
/// spares PostgreSQL the index entries of all that were removed since its last vacuum.
pub fn oldest(before_ms: u64, count: u64) -> View<Oldest> {
    let source = "(
        SELECT COUNT(*) AS count, MAX(time_ms) AS newest_ms FROM (
            SELECT time_ms FROM receipts
            WHERE time_ms > (SELECT receipts_ms FROM pruning) AND time_ms < ?1
            ORDER BY time_ms LIMIT ?2
        ) AS due
    ) AS oldest";
    View::new(source, values![before_ms, count]).after(Lock::Pruning)
}

pub fn remove_between(rows: &mut Rows, after_ms: i64, until_ms: i64) {
    let sql = "DELETE FROM receipts WHERE time_ms > ?1 AND time_ms <= ?2";
    rows.execute(sql, values![after_ms, until_ms]);
}

/// A dead node's row is the receipt of its joining. It stays while another row names it.
pub fn remove_of_dead_nodes(rows: &mut Rows, before_ms: u64, count: u64) {
    let sql = "DELETE FROM nodes WHERE id IN (
        SELECT id FROM nodes WHERE ended_ms < ?1
        AND NOT EXISTS (SELECT 1 FROM saves WHERE owner = nodes.id)
        AND NOT EXISTS (SELECT 1 FROM spawn_groups WHERE owner = nodes.id)
        AND NOT EXISTS (SELECT 1 FROM heartbeats WHERE node = nodes.id)
        AND id NOT IN (SELECT node FROM placement UNION SELECT node FROM instances)
        LIMIT ?2
    )";
    rows.execute(sql, values![before_ms, count]);
}

pub fn remove_of_account(rows: &mut Rows, account: u64) {
    let subject = Cause::account(account, 0).subject;
    rows.execute("DELETE FROM receipts WHERE subject = ?1", values![subject]);
}
