//! Characters: what they were made as, and what play changes.

use bytes::Bytes;
use tessera_proto::{client, stored::PendingMessage};

use super::{Number, encode, locked};
use crate::{
    batch::{Lock, Rows, Scope, View, record},
    sql::{row, values},
};

record! {
    pub struct Character in "characters" by (id) {
        id: u64,
        account: u64,
        name: String,
        folded_name: Option<String>,
        search_name: Option<Bytes>,
        class: String,
        appearance: String,
        created_ms: u64,
        deleted_ms: Option<u64>,
    }
}
locked!(Character: u64, |&id| Lock::Character(id), |row| [
    Some(Lock::Account(row.account)),
    row.folded_name.clone().map(Lock::Name),
]);

impl Character {
    pub fn of_account(account: u64) -> Scope<Self> {
        Scope::new(Lock::Account(account), "account = ?1", values![account])
    }

    pub fn named(folded: &String) -> Scope<Self> {
        Scope::new(Lock::Name(folded.clone()), "folded_name = ?1", values![*folded])
    }

    /// It keeps nobody from taking the name or giving it up.
    pub fn id_of(folded: &String) -> View<Number> {
        let source = "(SELECT id AS number FROM characters WHERE folded_name = ?1) AS named";
        View::new(source, values![*folded])
    }

    pub fn shown(self) -> client::Character {
        let Self { id, name, class, appearance, .. } = self;
        client::Character { id, name, class, appearance }
    }
}

row! {
    /// Of a character that is not deleted.
    pub struct Summary {
        id: u64,
        name: String,
        class: String,
        state: Option<Bytes>,
        is_online: bool,
        muted_until_ms: u64,
    }
}

macro_rules! summary_where {
    ($condition:literal) => {
        concat!(
            "(SELECT id, name, class,
                (SELECT state FROM saves WHERE character = characters.id) AS state,
                EXISTS (SELECT 1 FROM nodes WHERE ended_ms IS NULL
                    AND id = (SELECT owner FROM saves WHERE character = characters.id)) AS is_online,
                (SELECT muted_until_ms FROM accounts WHERE id = characters.account) AS muted_until_ms
            FROM characters WHERE deleted_ms IS NULL AND ",
            $condition,
            ") AS summary"
        )
    };
}

impl Summary {
    pub fn of(id: u64) -> View<Self> {
        View::new(summary_where!("id = ?1"), values![id])
    }

    pub fn named(folded: &String) -> View<Self> {
        View::new(summary_where!("folded_name = ?1"), values![*folded])
    }
}

record! {
    pub struct Save in "saves" by (character) {
        character: u64,
        owner: Option<u64>,
        epoch: u64,
        sequence: u64,
        gold: i64,
        inventory_version: u64,
        last_traded_offer: Option<u64>,
        state: Option<Bytes>,
        transfer: Option<Bytes>,
        messages_removed: u64,
        messages_posted: u64,
    }
}
locked!(Save: u64, |&id| Lock::Character(id));

record! {
    pub struct OnceKey in "once_keys" by (character, name) {
        character: u64,
        name: String,
        operation: u64,
        time_ms: u64,
    }
}
locked!(OnceKey: (u64, String), |&(id, _)| Lock::Character(id));

impl OnceKey {
    pub fn of_character(character: u64) -> Scope<Self> {
        Scope::new(Lock::Character(character), "character = ?1", values![character])
    }
}

record! {
    pub struct Teleport in "summonses" by (character) {
        character: u64,
        action: u64,
        space: String,
        x: i32,
        y: i32,
    }
}
locked!(Teleport: u64, |&id| Lock::Character(id));

record! {
    pub struct Message in "messages" by (character, number) {
        character: u64,
        number: u64,
        body: Bytes,
    }
}
locked!(Message: (u64, u64), |&(id, _)| Lock::Character(id));

impl Message {
    pub fn new(message: &PendingMessage) -> Self {
        Self { character: message.character, number: message.number, body: encode(message) }
    }

    pub fn to(character: u64) -> Scope<Self> {
        Scope::new(Lock::Character(character), "character = ?1", values![character])
    }

    /// The caller holds the character's lock.
    pub fn remove_between(rows: &mut Rows, character: u64, after: u64, until: u64) {
        let sql = "DELETE FROM messages WHERE character = ?1 AND number > ?2 AND number <= ?3";
        rows.execute(sql, values![character, after, until]);
    }
}
