//! Messages for a character, wherever it is. Each is stored until a checkpoint shows it taken, and
//! until then every owner is told of it: the present one by the feed, and each later one by its
//! claim. What a message does is saved with that checkpoint, so a hand-off or a crash neither loses
//! nor repeats it.

use prost::Message as _;
use tessera_proto::{
    client::ResultCode,
    cluster::Changes,
    game::Post,
    stored::{CharacterState, PendingMessage, VariableEdit, pending_message::Kind},
};

use super::{
    characters, encoding, required,
    valuables::{ENTRIES_MAX, Refusable},
};
use crate::{
    batch::{Attempt, Rows},
    error::Result,
    rules::ensure,
    tables::{
        characters::{Character, Message, Save},
        decode, decode_any, encode,
        feed::Topic,
    },
};

/// For one character, since a claim brings them all. One more is TOO_MANY.
const WAITING_MAX: u64 = 1024;
/// Encoded: a name of 128 bytes, 1 KiB of data, and their framing. A longer one is TOO_LONG.
const SCRIPT_MESSAGE_BYTES_MAX: usize = 1280;

pub fn want(rows: &mut Rows, posts: &[Post]) {
    for post in posts.iter().take(ENTRIES_MAX) {
        rows.want_key::<Character>(post.character);
        rows.want_key::<Save>(post.character);
    }
}

/// After a refusal, the caller must undo what was done.
pub fn post_all(rows: &mut Rows, posts: &[Post]) -> Refusable<Vec<PendingMessage>> {
    ensure(posts.len() <= ENTRIES_MAX, ResultCode::TooMany)?;
    let post_one = |Post { character, message }: &Post| {
        let message = required(message, "message")?;
        ensure(message.encoded_len() <= SCRIPT_MESSAGE_BYTES_MAX, ResultCode::TooLong)?;
        post(rows, *character, Kind::Script(message.clone()))
    };
    posts.iter().map(post_one).collect()
}

/// An operator's. It is made at once if the character is away, and else by the character's owner. It
/// also waits for a character that has never played. A refusal changes nothing.
pub fn edit_variable(rows: &mut Rows, character: u64, edit: &VariableEdit) -> Refusable {
    rows.want_key::<Save>(character);
    ensure(characters::exists(rows, character)?, ResultCode::NoTarget)?;
    let (save, kind) = (rows.expect::<Save>(character)?, Kind::Edit(edit.clone()));
    let mut state = decode_any::<CharacterState>(&save.state)?.unwrap_or_default();
    let is_away = characters::owner_of(rows, character)?.is_none();
    let Some(vitals) = state.vitals.as_mut().filter(|_| is_away) else {
        return post(rows, character, kind).map(drop);
    };
    match edit.value.clone().filter(|value| value.kind.is_some()) {
        Some(value) => vitals.variables.insert(edit.name.clone(), value),
        None => vitals.variables.remove(&edit.name),
    };
    ensure(state.encoded_len() <= encoding::STATE_BYTES_MAX, ResultCode::TooLong)?;
    // An earlier edit that still waits would undo this one at the next log-in.
    for earlier in pending(rows, &save, state.last_message)? {
        if matches!(&earlier.kind, Some(Kind::Edit(it)) if it.name == edit.name) {
            rows.put(Message::new(&PendingMessage { kind: Some(kind.clone()), ..earlier }))?;
        }
    }
    Ok(rows.put(Save { state: Some(encode(&state)), ..save })?)
}

/// For a claim of a character whose last checkpoint shows the messages up to `taken` taken.
pub fn bring(rows: &mut Rows, save: Save, taken: u64) -> Attempt<Vec<PendingMessage>> {
    let save = remove_up_to(rows, save, taken)?;
    pending(rows, &save, taken)
}

/// Those that the character's last checkpoint does not show taken, in order.
pub fn waiting_for(rows: &mut Rows, character: u64) -> Attempt<Vec<PendingMessage>> {
    let save = rows.expect::<Save>(character)?;
    pending(rows, &save, last_taken(&save)?)
}

/// For a character that is deleted.
pub fn remove_all(rows: &mut Rows, character: u64) -> Attempt {
    let messages = rows.under(Message::to(character), character)?;
    rows.replace(&messages, &[])?;
    let save = rows.expect::<Save>(character)?;
    rows.put(Save { messages_removed: save.messages_posted, ..save })
}

fn post(rows: &mut Rows, character: u64, kind: Kind) -> Refusable<PendingMessage> {
    ensure(characters::exists(rows, character)?, ResultCode::NoTarget)?;
    let save = rows.expect::<Save>(character)?;
    let (number, taken) = (save.messages_posted + 1, last_taken(&save)?);
    ensure(number.saturating_sub(taken) <= WAITING_MAX, ResultCode::TooMany)?;
    let message = PendingMessage { character, number, kind: Some(kind) };
    // To ask whether the owner lives would take another look. A dead node's topic is just pruned.
    if let Some(owner) = save.owner {
        let changes = Changes { messages: vec![message.clone()], ..Changes::default() };
        rows.post(Topic::Node(owner), &changes);
    }
    rows.put(Message::new(&message))?;
    let save = remove_up_to(rows, save, taken)?;
    rows.put(Save { messages_posted: number, ..save })?;
    Ok(message)
}

fn pending(rows: &mut Rows, save: &Save, taken: u64) -> Attempt<Vec<PendingMessage>> {
    if save.messages_posted <= taken {
        return Ok(Vec::new());
    }
    let stored = rows.under(Message::to(save.character), save.character)?;
    stored.iter().filter(|it| it.number > taken).map(|it| Ok(decode(&it.body)?)).collect()
}

/// Claims and posts do this, so that checkpoints need not. Gives the save as it then is.
fn remove_up_to(rows: &mut Rows, save: Save, taken: u64) -> Attempt<Save> {
    let last = taken.min(save.messages_posted);
    if last <= save.messages_removed {
        return Ok(save);
    }
    Message::remove_between(rows, save.character, save.messages_removed, last);
    let save = Save { messages_removed: last, ..save };
    rows.put(save.clone()).map(|()| save)
}

fn last_taken(save: &Save) -> Result<u64> {
    Ok(decode_any::<CharacterState>(&save.state)?.map_or(0, |state| state.last_message))
}
