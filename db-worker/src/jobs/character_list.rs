//! The characters that an account has: listing, making and deleting them.

use tessera_proto::{
    client::{self, CharacterList, Refusal},
    cluster::{ManageCharacters, NewCharacter, manage_characters::Change},
};

use super::{
    Outcome, access,
    accounts::{self, Decision, refuse},
    characters, messages, names, records, required, teleports, valuables,
};
use crate::{
    batch::{Attempt, Rows, Series},
    tables::{
        accounts::Session,
        characters::{Character, Save, Teleport},
        names::{CHARACTER, Skeleton},
    },
};

pub const NO_SUCH_CHARACTER: &str = "the account has no such character";

pub fn manage(rows: &mut Rows, job: &ManageCharacters) -> Attempt<Outcome> {
    rows.want(Character::of_account(job.account));
    let decision = match &job.change {
        None => access::bar(rows, job.account)?.map_or(Ok(0), Err),
        Some(change) => accounts::once(rows, job.account, job.nonce, |rows| {
            match (access::bar(rows, job.account)?, change) {
                (Some(refusal), _) => Ok(Err(refusal)),
                (None, Change::Create(new)) => create(rows, job.account, new),
                (None, Change::Delete(character)) => delete(rows, job.account, *character),
            }
        })?,
    };
    Ok(match decision {
        Ok(created) => {
            Outcome::Characters(CharacterList { characters: shown(rows, job.account)?, created })
        }
        Err(refused) => Outcome::Refused(refused),
    })
}

/// Oldest first, and with those that are deleted.
pub fn all(rows: &mut Rows, account: u64) -> Attempt<Vec<Character>> {
    rows.all(Character::of_account(account), |it| it.account == account)
}

pub fn shown(rows: &mut Rows, account: u64) -> Attempt<Vec<client::Character>> {
    let living = all(rows, account)?.into_iter().filter(|it| it.deleted_ms.is_none());
    Ok(living.map(Character::shown).collect())
}

pub fn create(rows: &mut Rows, account: u64, new: &NewCharacter) -> Attempt<Decision> {
    let name = required(&new.name, "name")?;
    if shown(rows, account)?.len() >= new.characters_max as usize {
        let detail = format!("an account has at most {} characters", new.characters_max);
        return refuse(Refusal::TooManyCharacters, &detail);
    }
    let (folded_name, free) =
        (Some(name.folded.clone()), names::check(rows, CHARACTER, &name.shown));
    if !rows.all(Character::named(&name.folded), |it| it.folded_name == folded_name)?.is_empty() {
        return refuse(Refusal::NameTaken, "another character has that name");
    }
    let free = match free? {
        Ok(free) => free,
        Err(refusal) => return Ok(Err(refusal)),
    };
    let id = rows.new_id(Series::Characters);
    free.give(rows, id, account)?;
    rows.put(Character {
        id,
        account,
        name: name.shown.clone(),
        folded_name,
        search_name: Some(name.folded.clone().into()),
        class: new.class.clone(),
        appearance: new.appearance.clone(),
        created_ms: rows.now_ms,
        deleted_ms: None,
    })?;
    rows.put(Save { character: id, ..Save::default() }).map(|()| Ok(id))
}

/// Its records and messages go. Its bag and its containers keep their goods until the account is erased.
pub fn delete(rows: &mut Rows, account: u64, id: u64) -> Attempt<Decision> {
    let owned = all(rows, account)?.into_iter().find(|it| it.id == id && it.deleted_ms.is_none());
    let Some(character) = owned else { return refuse(Refusal::NoSuchCharacter, NO_SUCH_CHARACTER) };
    rows.want_key::<Teleport>(id);
    rows.want_key::<Session>(account);
    rows.want(Skeleton::of_account(account));
    valuables::want_inventory(rows, id);
    if characters::owner_of(rows, id)?.is_some() {
        return refuse(Refusal::InWorld, "the character is in the world");
    }
    rows.put(Character { deleted_ms: Some(rows.now_ms), folded_name: None, ..character })?;
    names::free(rows, account, Some(id))?;
    // The new epoch fences a claim that is on its way.
    let save = rows.expect(id)?;
    rows.put(characters::next_epoch(save, None))?;
    valuables::end_trades(rows, id)?;
    valuables::end_company(rows, id)?;
    teleports::withdraw(rows, id)?;
    records::remove_owned_by(rows, id)?;
    messages::remove_all(rows, id)?;
    if let Some(session) = rows.get::<Session>(account)?.filter(|it| it.character == Some(id)) {
        rows.put(Session { character: None, log_in_number: None, ..session })?;
    }
    Ok(Ok(0))
}
