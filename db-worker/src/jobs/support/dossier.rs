//! All that is stored of an account, but for its secrets and its history.

use tessera_proto::{
    cluster::{self, CharacterRecord, Dossier},
    game::RecordKey,
    stored::pending_message::Kind,
};

use super::reads;
use crate::{
    batch::{Attempt, Rows},
    jobs::{
        character_list,
        identities::{self, JWT},
        inventory_of, issuers, messages, together,
    },
    tables::{
        accounts::{Account, Session},
        characters::{Character, OnceKey, Save},
        decode_any,
        identities::Identity,
    },
};

pub fn of(rows: &mut Rows, id: u64, is_export: bool) -> Attempt<Dossier> {
    rows.want_key::<Account>(id);
    rows.want_key::<Session>(id);
    rows.want(Identity::of_account(id));
    let mut characters = character_list::all(rows, id)?;
    characters.retain(|it| is_export || it.deleted_ms.is_none());
    let (account, now_ms) = (rows.expect::<Account>(id)?, rows.now_ms);
    let in_force = |until_ms| if until_ms > now_ms { until_ms } else { 0 };
    let identities = identities::of_account(rows, id)?.into_iter();
    Ok(Dossier {
        account: id,
        created_ms: account.created_ms,
        deleted_ms: account.deleted_ms.unwrap_or(0),
        identities: together(identities.map(|it| identity(rows, it)))?,
        banned_until_ms: in_force(account.banned_until_ms),
        muted_until_ms: in_force(account.muted_until_ms),
        last_entered_ms: rows.get::<Session>(id)?.map_or(0, |session| session.opened_ms),
        characters: together(characters.into_iter().map(|it| record(rows, it, is_export)))?,
    })
}

fn identity(rows: &mut Rows, stored: Identity) -> Attempt<cluster::Identity> {
    let Identity { method, subject, issuer, .. } = stored;
    let issuer = if method == JWT { issuers::current_name(rows, &issuer)? } else { issuer };
    Ok(cluster::Identity { method, subject, issuer })
}

fn record(rows: &mut Rows, character: Character, is_export: bool) -> Attempt<CharacterRecord> {
    let id = character.id;
    let containers = reads::containers_of(rows, id, "", is_export);
    let records = is_export.then(|| reads::records_of(rows, id, &RecordKey::default()));
    let (once_keys, owned) = (rows.under(OnceKey::of_character(id), id), inventory_of(rows, id)?);
    let waiting = if is_export { messages::waiting_for(rows, id)? } else { Vec::new() };
    let messages = waiting.into_iter().filter_map(|it| match it.kind? {
        Kind::Script(message) => Some(message),
        Kind::Edit(_) => None,
    });
    Ok(CharacterRecord {
        created_ms: character.created_ms,
        deleted_ms: character.deleted_ms.unwrap_or(0),
        character: Some(character.shown()),
        owner: owned.owner,
        inventory: owned.inventory,
        state: decode_any(&rows.expect::<Save>(id)?.state)?,
        once_keys: once_keys?.into_iter().map(|key| key.name).collect(),
        containers: Some(containers?),
        records: records.transpose()?,
        messages: messages.collect(),
        variables: reads::variables(rows, id)?,
    })
}
