//! Accounts, and the characters that they have.

use tessera_proto::{
    client::{Character, LoggedIn},
    cluster::{FindAccount, Name},
};

use super::Outcome;
use crate::{
    error::Result,
    sql::{Transaction, values},
};

pub fn find(
    tx: &mut Transaction,
    FindAccount { method, subject }: &FindAccount,
) -> Result<Outcome> {
    let sql = "SELECT account FROM identities WHERE method = ?1 AND subject = ?2";
    let mut account = tx.number(sql, values![method, subject])?;
    if account == 0 {
        account = tx.next("accounts")?;
        tx.execute("INSERT INTO accounts VALUES (?1, ?2)", values![account, tx.now_ms])?;
        tx.execute(
            "INSERT INTO identities VALUES (?1, ?2, ?3)",
            values![method, subject, account],
        )?;
    }
    Ok(Outcome::Account(LoggedIn { account, characters: characters(tx, account)? }))
}

/// Oldest first.
pub fn characters(tx: &mut Transaction, account: u64) -> Result<Vec<Character>> {
    tx.all(
        "SELECT id, name FROM characters WHERE account = ?1 ORDER BY id",
        values![account],
        |row| Ok(Character { id: row.number(0)?, name: row.text(1)?, ..Character::default() }),
    )
}

/// Gives the character's id, or nothing if the name is taken.
pub fn create_character(tx: &mut Transaction, account: u64, name: &Name) -> Result<Option<u64>> {
    let id = tx.next("characters")?;
    let created = tx.execute(
        "INSERT INTO characters (id, account, name, folded_name, created_ms) VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT (folded_name) DO NOTHING",
        values![id, account, &name.shown, &name.folded, tx.now_ms],
    )?;
    Ok((created > 0).then_some(id))
}
