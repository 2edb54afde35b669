//! Finds the account and the character that an operator means.

use tessera_proto::{
    client,
    cluster::{Findings, Identity, Match, PlayerKey, Search, findings::Fault, player_key::Kind},
};

use super::{Answer, Stop, unknown};
use crate::{
    batch::{Attempt, Rows},
    jobs::{identities::Who, required},
    tables::{
        accounts::Account,
        characters::Character,
        support::{Action, Found},
    },
};

const MATCHES_MAX: usize = 100;

#[derive(Clone, Copy, Default)]
pub struct Player {
    pub account: u64,
    pub character: Option<u64>,
}

impl Player {
    /// The one that it was done to.
    pub fn of(action: &Action) -> Self {
        Self { account: action.account.unwrap_or(0), character: action.character }
    }

    pub fn character(self) -> Answer<u64> {
        self.character.ok_or_else(|| {
            Stop::Fault(Fault::Wrong("this needs a character, not an account".into()))
        })
    }
}

/// By its id, one that is deleted is found too. By its identity, only while a sanction holds.
pub fn resolve(rows: &mut Rows, key: &PlayerKey) -> Answer<Player> {
    let of_account = |account| Player { account, character: None };
    let of_character = |it: Character| Player { account: it.account, character: Some(it.id) };
    let found = match required(&key.kind, "player")? {
        Kind::FoldedName(name) => {
            let mut named =
                rows.all(Character::named(name), |it| it.folded_name.as_ref() == Some(name))?;
            named.pop().map(of_character).ok_or("no character has that name")
        }
        &Kind::Character(id) => rows.get(id)?.map(of_character).ok_or("no character has that id"),
        &Kind::Account(id) => {
            rows.get::<Account>(id)?.map(|it| of_account(it.id)).ok_or("no account has that id")
        }
        Kind::Identity(Identity { method, subject, issuer }) => {
            let who = Who { method, subject, issuer };
            let found = match who.identity(rows)? {
                Some(identity) => Some(identity.account),
                None => who.sanctioned_accounts(rows)?.first().map(|it| it.id),
            };
            found.map(of_account).ok_or("no account logs in by that name")
        }
    };
    found.or_else(unknown)
}

/// Files an action under the owner of what it concerns, unless that is the world.
pub fn file_under(rows: &mut Rows, action: &mut Action, owner: u64) -> Attempt {
    if owner != 0 {
        action.account = Some(rows.expect::<Character>(owner)?.account);
        action.character = Some(owner);
    }
    Ok(())
}

pub fn search(rows: &mut Rows, Search { folded, typed }: &Search) -> Attempt<Findings> {
    let named = rows.view(Found::by_start_of_name(folded, MATCHES_MAX as u64 + 1));
    let mut all = rows.view(Found::by_identity(folded, typed))?;
    for found in named? {
        if !all.contains(&found) {
            all.push(found);
        }
    }
    let has_more = all.len() > MATCHES_MAX;
    let matches = all.into_iter().take(MATCHES_MAX).map(shown).collect();
    Ok(Findings { matches, has_more, ..Findings::default() })
}

fn shown(Found { account, id, name, class, appearance, deleted_ms, living_owner }: Found) -> Match {
    let [name, class, appearance] = [name, class, appearance].map(Option::unwrap_or_default);
    let character = id.map(|id| client::Character { id, name, class, appearance });
    Match {
        account,
        character,
        owner: living_owner.unwrap_or(0),
        deleted_ms: deleted_ms.unwrap_or(0),
    }
}
