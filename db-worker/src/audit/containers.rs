//! Looks for containers and contents that belong to nobody.

use crate::{error::Result, sql::Transaction, tables::containers::ContainerName};

/// Each query lists the names of the containers that break a rule.
const RULES: [(&str, &str); 3] = [
    (
        "does not exist, but has an item",
        "SELECT DISTINCT container AS name FROM contained_stacks
         WHERE NOT EXISTS (SELECT 1 FROM containers WHERE containers.name = container)",
    ),
    (
        "belongs to a character that does not exist",
        "SELECT name FROM containers WHERE owner IS NOT NULL
         AND NOT EXISTS (SELECT 1 FROM characters WHERE characters.id = owner)",
    ),
    (
        "belongs to a deleted account",
        "SELECT containers.name FROM containers JOIN characters ON characters.id = owner
         JOIN accounts ON accounts.id = account WHERE accounts.deleted_ms IS NOT NULL",
    ),
];

pub fn check(tx: &mut Transaction, findings: &mut Vec<String>) -> Result<()> {
    RULES.into_iter().try_for_each(|(fault, sql)| {
        let source = format!("({sql}) AS broken ORDER BY name");
        tx.each(&source, |ContainerName { name }| {
            findings.push(format!("container {name:?} {fault}"));
        })
    })
}
