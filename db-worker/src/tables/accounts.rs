//! Accounts, their sessions, and who may enter the world.

use bytes::Bytes;

use super::{Number, locked};
use crate::{
    batch::{Lock, Scope, View, record},
    sql::values,
};

record! {
    pub struct Account in "accounts" by (id) {
        id: u64,
        created_ms: u64,
        deleted_ms: Option<u64>,
        banned_until_ms: u64,
        ban_notice: String,
        muted_until_ms: u64,
    }
}
locked!(Account: u64, |&id| Lock::Account(id));

impl Account {
    /// It takes no lock, and so keeps no log-in waiting.
    pub fn end_of_mute(id: u64) -> View<Number> {
        let source = "(SELECT muted_until_ms AS number FROM accounts WHERE id = ?1) AS mute";
        View::new(source, values![id])
    }
}

record! {
    pub struct Session in "sessions" by (account) {
        account: u64,
        number: u64,
        character: Option<u64>,
        log_in_number: Option<u64>,
        opened_ms: u64,
        ending: Option<Bytes>,
    }
}
locked!(Session: u64, |&id| Lock::Account(id), |row| [row.character.map(Lock::Character)]);

impl Session {
    pub fn playing(character: u64) -> Scope<Self> {
        Scope::new(Lock::Character(character), "character = ?1", values![character])
    }
}

record! {
    pub struct Access in "access" by (id) {
        id: u64,
        max_players: u32,
        is_in_maintenance: bool,
        is_cleared: bool,
        message: String,
        last_proclamation: u64,
    }
}
locked!(Access: u64, |_| Lock::Access);

record! {
    pub struct Pass in "passes" by (account) { account: u64 }
}
locked!(Pass: u64, |_| Lock::Access);

record! {
    pub struct Secret in "secrets" by (name) { name: String, secret: Bytes }
}
locked!(Secret: String, |_| Lock::Secrets);

/// How many accounts have had a body, or opened a session, since then.
pub fn players(since_ms: u64) -> View<Number> {
    let source = "(
        SELECT COUNT(*) AS number FROM (
            SELECT (SELECT account FROM characters WHERE id = character) FROM saves
            WHERE owner IS NOT NULL
            AND owner IN (SELECT id FROM nodes WHERE ended_ms IS NULL OR ended_ms > ?1)
            UNION SELECT account FROM sessions WHERE opened_ms > ?1 AND log_in_number IS NOT NULL
        ) AS accounts
    ) AS counted";
    View::new(source, values![since_ms])
}

/// At least as many, from two indexes alone.
pub fn players_at_most(since_ms: u64) -> View<Number> {
    let source = "(
        SELECT (SELECT COUNT(*) FROM saves WHERE owner IS NOT NULL AND owner IN (
                    SELECT id FROM nodes WHERE ended_ms IS NULL OR ended_ms > ?1))
             + (SELECT COUNT(*) FROM sessions WHERE opened_ms > ?1) AS number
    ) AS counted";
    View::new(source, values![since_ms])
}

/// Above 0 if the account is among those that [`players`] counts.
pub fn places_of(account: u64, since_ms: u64) -> View<Number> {
    let source = "(
        SELECT (SELECT COUNT(*) FROM characters JOIN saves ON character = characters.id
                JOIN nodes ON nodes.id = owner
                WHERE account = ?1 AND (ended_ms IS NULL OR ended_ms > ?2))
             + (SELECT COUNT(*) FROM sessions
                WHERE account = ?1 AND opened_ms > ?2 AND log_in_number IS NOT NULL) AS number
    ) AS counted";
    View::new(source, values![account, since_ms])
}
