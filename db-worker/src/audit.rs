//! Looks for stored rows that no job could have written.

use serde::Serialize;
use tessera_proto::stored::CharacterState;

use crate::{error::Result, sql::Transaction};

#[derive(Debug, Default, PartialEq, Eq, Serialize)]
pub struct Audit {
    pub characters: u64,
    pub items: u64,
    pub gold: u64,
    pub discrepancies: u64,
    /// One line per discrepancy.
    pub findings: Vec<String>,
}

/// Each query lists the ids of the rows that break a rule.
const RULES: [(&str, &str, &str); 2] = [
    (
        "character",
        "belongs to no account",
        "SELECT id FROM characters WHERE account NOT IN (SELECT id FROM accounts)",
    ),
    (
        "character",
        "is owned by a node that never started",
        "SELECT id FROM characters WHERE owner IS NOT NULL AND owner NOT IN (SELECT id FROM nodes)",
    ),
];

pub fn run(tx: &mut Transaction) -> Result<Audit> {
    let mut findings = Vec::new();
    for (subject, fault, sql) in RULES {
        findings
            .extend(tx.all(sql, &[], |row| Ok(format!("{subject} {} {fault}", row.number(0)?)))?);
    }
    let states = tx.all("SELECT id, state FROM characters ORDER BY id", &[], |row| {
        Ok((row.number(0)?, row.message::<CharacterState>(1).is_ok()))
    })?;
    let damaged = states.iter().filter(|(_, readable)| !readable);
    findings
        .extend(damaged.map(|(id, _)| format!("character {id} has a state that cannot be read")));
    let (characters, discrepancies) = (states.len() as u64, findings.len() as u64);
    Ok(Audit { characters, discrepancies, findings, ..Audit::default() })
}
