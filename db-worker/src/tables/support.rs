//! The record of operators' actions, and the queries behind their searches.

use bytes::Bytes;

use super::{Number, locked};
use crate::{
    batch::{Lock, Scope, View, record},
    sql::{row, values},
};

record! {
    pub struct Action in "actions" by (id) {
        id: u64,
        request_key: String,
        time_ms: u64,
        operator: String,
        reason: String,
        name: String,
        terms: String,
        account: Option<u64>,
        character: Option<u64>,
        refusal: Option<String>,
        digest: Bytes,
        pending_call: Option<Bytes>,
        result: Option<Bytes>,
        old_value: Option<Bytes>,
        new_value: Option<Bytes>,
    }
}
locked!(Action: u64, |&id| Lock::Action(id), |row| [
    row.account.filter(|_| row.has_values()).map(Lock::Account),
]);

/// Up to `count` rows with ids below `before`, from the newest.
#[derive(Clone, Copy)]
pub struct Page {
    pub before: i64,
    pub count: u64,
}

impl Action {
    pub fn has_values(&self) -> bool {
        self.old_value.is_some() || self.new_value.is_some()
    }

    pub fn with_values_of(account: u64) -> Scope<Self> {
        let condition = "account = ?1 AND (old_value IS NOT NULL OR new_value IS NOT NULL)";
        Scope::new(Lock::Account(account), condition, values![account])
    }

    pub fn pending(count: u64) -> View<Self> {
        View::new("actions WHERE pending_call IS NOT NULL ORDER BY id LIMIT ?1", values![count])
    }

    pub fn pending_count() -> View<Number> {
        let source =
            "(SELECT COUNT(*) AS number FROM actions WHERE pending_call IS NOT NULL) AS pending";
        View::new(source, values![])
    }

    pub fn page(account: Option<u64>, Page { before, count }: Page) -> View<Self> {
        match account {
            Some(account) => View::new(
                "actions WHERE account = ?3 AND id < ?1 ORDER BY id DESC LIMIT ?2",
                values![before, count, account],
            ),
            None => {
                View::new("actions WHERE id < ?1 ORDER BY id DESC LIMIT ?2", values![before, count])
            }
        }
    }
}

row! {
    pub struct NamedEntry {
        id: u64,
        time_ms: u64,
        reason: String,
        subject: Option<u64>,
        operation: Option<u64>,
        item: String,
        quantity: i64,
        from_character: Option<u64>,
        from_name: Option<String>,
        from_stack: Option<u64>,
        to_character: Option<u64>,
        to_name: Option<String>,
        to_stack: Option<u64>,
        to_space: Option<String>,
        to_x: Option<i32>,
        to_y: Option<i32>,
        from_container: Option<String>,
        to_container: Option<String>,
        script_reason: Option<String>,
        attributes: Option<Bytes>,
    }
}

/// A page of the entries that meet either condition, each of which has an index.
macro_rules! entries {
    ($given:literal, $taken:literal) => {
        concat!(
            "(SELECT ledger.*, giver.name AS from_name, taker.name AS to_name FROM ledger
              LEFT JOIN characters AS giver ON giver.id = from_character
              LEFT JOIN characters AS taker ON taker.id = to_character
              WHERE ledger.id IN (
                  SELECT id FROM (SELECT id FROM ledger WHERE id < ?1 AND ",
            $given,
            " ORDER BY id DESC LIMIT ?2) AS given
                  UNION SELECT id FROM (SELECT id FROM ledger WHERE id < ?1 AND ",
            $taken,
            " ORDER BY id DESC LIMIT ?2) AS taken
              )) AS entries ORDER BY id DESC LIMIT ?2"
        )
    };
}

impl NamedEntry {
    pub fn of_character(character: u64, Page { before, count }: Page) -> View<Self> {
        let source = entries!("from_character = ?3", "to_character = ?3");
        View::new(source, values![before, count, character])
    }

    pub fn of_container(name: &str, Page { before, count }: Page) -> View<Self> {
        let source = entries!("from_container = ?3", "to_container = ?3");
        View::new(source, values![before, count, name.to_owned()])
    }

    pub fn of_stack(stack: u64, Page { before, count }: Page) -> View<Self> {
        let source =
            entries!("from_stack = ?3 AND from_stack <> COALESCE(to_stack, 0)", "to_stack = ?3");
        View::new(source, values![before, count, stack])
    }
}

row! {
    /// An account, with one of its characters if it has any.
    pub struct Found {
        account: u64,
        id: Option<u64>,
        name: Option<String>,
        class: Option<String>,
        appearance: Option<String>,
        deleted_ms: Option<u64>,
        living_owner: Option<u64>,
    }
}

impl Found {
    pub fn by_identity(folded: &String, typed: &String) -> View<Self> {
        let source = "(
            SELECT identities.account, characters.id, name, class, appearance, deleted_ms,
                nodes.id AS living_owner
            FROM identities
            LEFT JOIN characters ON characters.account = identities.account AND deleted_ms IS NULL
            LEFT JOIN saves ON character = characters.id
            LEFT JOIN nodes ON nodes.id = owner AND ended_ms IS NULL
            WHERE method IN ('guest', 'password') AND subject = ?1 OR method = 'jwt' AND subject = ?2
        ) AS matches ORDER BY account, id";
        View::new(source, values![*folded, *typed])
    }

    pub fn by_start_of_name(folded: &str, count: u64) -> View<Self> {
        let source = "(
            SELECT characters.*, nodes.id AS living_owner FROM characters
            LEFT JOIN saves ON character = characters.id
            LEFT JOIN nodes ON nodes.id = owner AND ended_ms IS NULL
            WHERE search_name >= ?1 AND search_name < ?2
        ) AS matches ORDER BY search_name LIMIT ?3";
        // No UTF-8 has this byte, so all that start with the text sort between the two.
        let [least, beyond] =
            [&[][..], &[0xff]].map(|end| Bytes::from([folded.as_bytes(), end].concat()));
        View::new(source, values![least, beyond, count])
    }
}
