//! Looks for stored rows that no job could have written.

mod attributes;
mod containers;
mod records;
mod valuables;

use serde::Serialize;
use tessera_proto::stored::CharacterState;

use crate::{
    error::Result,
    sql::{Transaction, row},
    tables::{characters::Save, decode_any},
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Audit {
    pub characters: u64,
    /// Stacks that are not destroyed.
    pub items: u64,
    /// In balances, in containers and on the ground.
    pub gold: u64,
    pub containers: u64,
    /// The part of `items` that is in containers.
    pub container_items: u64,
    /// The part of `gold` that is in containers.
    pub container_gold: u64,
    pub discrepancies: u64,
    /// One line per discrepancy.
    pub findings: Vec<String>,
}

/// Each query lists the ids of the rows that break a rule. None has `NOT IN` a query, for which PostgreSQL
/// takes quadratic time once the list outgrows `work_mem`.
const RULES: [(&str, &str, &str); 13] = [
    (
        "character",
        "belongs to no account",
        "SELECT id FROM characters
         WHERE NOT EXISTS (SELECT 1 FROM accounts WHERE accounts.id = account)",
    ),
    (
        "character",
        "has no save",
        "SELECT id FROM characters WHERE NOT EXISTS (SELECT 1 FROM saves WHERE character = id)",
    ),
    (
        "character",
        "does not exist, but has a save or an item",
        "SELECT id FROM (SELECT character AS id FROM saves UNION SELECT holder FROM stacks) AS named
         WHERE NOT EXISTS (SELECT 1 FROM characters WHERE characters.id = named.id)",
    ),
    (
        "character",
        "is owned by a node that never started",
        "SELECT character AS id FROM saves WHERE owner IS NOT NULL
         AND NOT EXISTS (SELECT 1 FROM nodes WHERE nodes.id = owner)",
    ),
    (
        "character",
        "wears two items in one slot",
        "SELECT holder AS id FROM stacks WHERE worn IS NOT NULL
         GROUP BY holder, worn HAVING COUNT(*) > 1",
    ),
    (
        "ledger entry",
        "has no receipt",
        "SELECT id FROM ledger WHERE reason NOT IN ('expiry', 'opening', 'support')
         AND time_ms > (SELECT receipts_ms FROM pruning)
         AND NOT EXISTS (SELECT 1 FROM receipts
                         WHERE receipts.subject = ledger.subject AND receipts.operation = ledger.operation)",
    ),
    (
        "ledger entry",
        "has no operator's action",
        "SELECT id FROM ledger WHERE reason = 'support'
         AND NOT EXISTS (SELECT 1 FROM actions WHERE actions.id = operation)",
    ),
    (
        "character",
        "has a once-only key with no receipt",
        "SELECT DISTINCT character AS id FROM once_keys
         WHERE time_ms > (SELECT receipts_ms FROM pruning)
         AND NOT EXISTS (SELECT 1 FROM receipts
                         WHERE subject = 8 * character AND receipts.operation = once_keys.operation)",
    ),
    (
        "character",
        "does not exist, but owns a record",
        "SELECT DISTINCT owner AS id FROM records WHERE owner IS NOT NULL
         AND NOT EXISTS (SELECT 1 FROM characters WHERE characters.id = owner)",
    ),
    (
        "character",
        "does not have the messages that its save counts",
        "SELECT id FROM (
             SELECT character AS id, messages_posted - messages_removed AS due FROM saves
             UNION ALL SELECT character, -1 FROM messages
         ) AS counts GROUP BY id HAVING SUM(due) <> 0",
    ),
    (
        "party",
        "has only one member",
        "SELECT party AS id FROM members GROUP BY party HAVING COUNT(*) < 2",
    ),
    (
        "character",
        "is deleted, but in a party",
        "SELECT id FROM characters JOIN members ON members.character = id WHERE deleted_ms IS NOT NULL",
    ),
    (
        "instance",
        "is on a dead node",
        "SELECT instances.id FROM instances JOIN nodes ON nodes.id = node WHERE ended_ms IS NOT NULL",
    ),
];

pub fn run(tx: &mut Transaction) -> Result<Audit> {
    row! {
        struct Broken { id: u64 }
    }
    let (mut findings, mut characters) = (Vec::new(), 0);
    for (subject, fault, sql) in RULES {
        let source = format!("({sql}) AS broken ORDER BY id");
        tx.each(&source, |Broken { id }| findings.push(format!("{subject} {id} {fault}")))?;
    }
    tx.each("saves ORDER BY character", |Save { character, state, .. }| {
        characters += 1;
        if decode_any::<CharacterState>(&state).is_err() {
            findings.push(format!("character {character} has a state that cannot be read"));
        }
    })?;
    records::check(tx, &mut findings)?;
    valuables::check_items(tx, &mut findings)?;
    valuables::check_balances(tx, &mut findings)?;
    containers::check(tx, &mut findings)?;
    attributes::check(tx, &mut findings)?;
    let container_items = tx.number("SELECT COUNT(*) FROM contained_stacks")?.unwrap_or(0);
    let container_gold = valuables::sum(tx, "SELECT gold AS number FROM containers")?;
    Ok(Audit {
        characters,
        items: valuables::count_items(tx)? + container_items,
        gold: valuables::count_gold(tx)?.saturating_add(container_gold),
        containers: tx.number("SELECT COUNT(*) FROM containers")?.unwrap_or(0),
        container_items,
        container_gold,
        discrepancies: findings.len() as u64,
        findings,
    })
}
