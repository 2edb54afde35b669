//! Which connection speaks for a character, and where its body is.

use tessera_proto::{
    client::{Character, Refusal},
    cluster::{OpenSession, Whereabouts},
};

use super::{Outcome, accounts, refused, required};
use crate::{
    error::Result,
    sql::{Transaction, values},
};

/// A job is not repeated after this many later log-ins of the same character.
const SESSIONS_KEPT: u64 = 16;

pub fn open(tx: &mut Transaction, job: &OpenSession) -> Result<Outcome> {
    let owned = accounts::characters(tx, job.account)?;
    let character = match owned.iter().find(|owned| job.character == 0 || job.character == owned.id)
    {
        Some(character) => character.id,
        None if job.character != 0 => return Ok(no_such_character()),
        None => {
            match accounts::create_character(tx, job.account, required(&job.default_name, "name")?)?
            {
                Some(character) => character,
                None => return Ok(refused(Refusal::NameTaken, "another character has that name")),
            }
        }
    };
    let sql = "SELECT number FROM sessions WHERE character = ?1 AND nonce = ?2";
    let mut session = tx.number(sql, values![character, job.nonce])?;
    if session == 0 {
        session = current(tx, character)? + 1;
        tx.execute(
            "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4)",
            values![character, session, job.nonce, tx.now_ms],
        )?;
        let forgotten = session.saturating_sub(SESSIONS_KEPT);
        tx.execute(
            "DELETE FROM sessions WHERE character = ?1 AND number <= ?2",
            values![character, forgotten],
        )?;
    }
    whereabouts(tx, character, session)
}

pub fn locate(tx: &mut Transaction, character: u64) -> Result<Outcome> {
    let session = current(tx, character)?;
    whereabouts(tx, character, session)
}

pub fn current(tx: &mut Transaction, character: u64) -> Result<u64> {
    tx.number("SELECT MAX(number) FROM sessions WHERE character = ?1", values![character])
}

fn whereabouts(tx: &mut Transaction, id: u64, session: u64) -> Result<Outcome> {
    let found = tx.one(
        "SELECT name, epoch, nodes.id, state FROM characters
         LEFT JOIN nodes ON nodes.id = owner AND ended_ms IS NULL WHERE characters.id = ?1",
        values![id],
        |row| {
            let character = Some(Character { id, name: row.text(0)?, ..Character::default() });
            Ok(Whereabouts {
                character,
                session,
                epoch: row.number(1)?,
                owner: row.number(2)?,
                state: row.message(3)?,
            })
        },
    )?;
    Ok(found.map_or_else(no_such_character, Outcome::Whereabouts))
}

fn no_such_character() -> Outcome {
    refused(Refusal::NoSuchCharacter, "the account has no such character")
}
