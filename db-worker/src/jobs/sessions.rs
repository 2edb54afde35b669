//! Which connection speaks for an account, and where its character's body is.

use tessera_proto::{
    client::{Disconnect, DisconnectReason, Refusal},
    cluster::{CloseSession, NewCharacter, NoRoom, OpenSession, ResumeSession, Whereabouts},
};

use super::{
    DONE, Outcome, access,
    accounts::{self, Decision, refuse},
    change_feed,
    character_list::{self, NO_SUCH_CHARACTER},
    nodes, refused,
};
use crate::{
    batch::{Attempt, Rows},
    tables::{
        ONLY,
        accounts::{Access, Account, Session},
        characters::{Character, Save},
        decode_any, encode, feed,
        receipts::Cause,
    },
};

/// Two log-ins this close are both of clients that still wait, and the last to land wins.
const SAME_INSTANT_MS: u64 = 1000;
const SESSION_OVER: &str = "the session has ended, or a later log-in has replaced it";

pub fn open(rows: &mut Rows, job: &OpenSession) -> Attempt<Outcome> {
    want(rows, job.account, job.nonce);
    if let Some(refusal) = access::bar_entry(rows, job.account)? {
        return Ok(Outcome::Refused(refusal));
    }
    if !access::has_room_for(rows, job)? {
        return Ok(Outcome::NoRoom(NoRoom {}));
    }
    let asked_ms = job.asked_ms + SAME_INSTANT_MS;
    let decision = in_turn(rows, job.account, job.nonce, asked_ms, |rows, last| {
        choose(rows, job)?.map_or_else(|it| Ok(Err(it)), |it| start(rows, job, last, it).map(Ok))
    })?;
    announce(rows, job.account, decision)
}

pub fn resume(rows: &mut Rows, job: &ResumeSession) -> Attempt<Outcome> {
    want(rows, job.account, job.nonce);
    if rows.get::<Account>(job.account)?.is_some_and(|it| it.created_ms != job.account_created_ms) {
        return Ok(refused(Refusal::SessionOver, SESSION_OVER));
    }
    if let Some(refusal) = access::bar_resume(rows, job.account)? {
        return Ok(Outcome::Refused(refusal));
    }
    let decision = in_turn(rows, job.account, job.nonce, job.asked_ms, |rows, last| {
        if last.log_in_number != Some(job.log_in) {
            return refuse(Refusal::SessionOver, SESSION_OVER);
        }
        last.character.into_iter().for_each(|character| rows.want_key::<Save>(character));
        let number = last.number + 1;
        rows.put(Session { number, opened_ms: job.asked_ms, ..last }).map(|()| Ok(number))
    })?;
    announce(rows, job.account, decision)
}

pub fn close(rows: &mut Rows, job: &CloseSession) -> Attempt<Outcome> {
    if let Some(newest) = rows.get::<Session>(job.account)?.filter(|it| it.number == job.session) {
        rows.put(Session { log_in_number: None, ..newest })?;
    }
    Ok(DONE)
}

/// Ends the account's newest session on whichever gateway has it, for good.
pub fn end(rows: &mut Rows, account: u64, reason: DisconnectReason, detail: &str) -> Attempt {
    let Some(newest) = rows.get::<Session>(account)? else { return Ok(()) };
    let ending = Disconnect { reason: reason.into(), detail: detail.into(), retry: false };
    change_feed::post(rows, account);
    rows.put(Session { log_in_number: None, ending: Some(encode(&ending)), ..newest })
}

pub fn locate(rows: &mut Rows, character: u64) -> Attempt<Outcome> {
    let found = whereabouts(rows, character)?.map(Outcome::Whereabouts);
    Ok(found.unwrap_or_else(|| refused(Refusal::NoSuchCharacter, NO_SUCH_CHARACTER)))
}

fn want(rows: &mut Rows, account: u64, nonce: u64) {
    access::want(rows, account);
    Cause::account(account, nonce).want(rows);
    rows.want_key::<Session>(account);
    rows.want(Character::of_account(account));
    rows.want(feed::commits());
}

/// Decides a request for a session once, unless one that was asked for later has been opened.
/// `decide` is given the newest, whose number is 0 if there has been none.
fn in_turn(
    rows: &mut Rows,
    account: u64,
    nonce: u64,
    asked_ms: u64,
    decide: impl FnOnce(&mut Rows, Session) -> Attempt<Decision>,
) -> Attempt<Decision> {
    accounts::once(rows, account, nonce, |rows| {
        let last = rows.get(account)?.unwrap_or(Session { account, ..Session::default() });
        if asked_ms < last.opened_ms {
            return refuse(Refusal::Busy, "the account has just entered on another connection");
        }
        decide(rows, last)
    })
}

/// The character to enter with.
fn choose(rows: &mut Rows, job: &OpenSession) -> Attempt<Decision> {
    let owned = character_list::shown(rows, job.account)?;
    match owned.iter().find(|owned| job.character == 0 || job.character == owned.id) {
        Some(character) => Ok(Ok(character.id)),
        None if job.character != 0 => refuse(Refusal::NoSuchCharacter, NO_SUCH_CHARACTER),
        None if job.default_name.is_none() => refuse(
            Refusal::NoSuchCharacter,
            "the account has no character, and its token names none (jwt.name_claim): create one first",
        ),
        None => {
            let (name, class) = (job.default_name.clone(), job.default_class.clone());
            let first = NewCharacter { name, class, appearance: String::new(), characters_max: 1 };
            character_list::create(rows, job.account, &first)
        }
    }
}

/// Gives the new session's number.
fn start(rows: &mut Rows, job: &OpenSession, last: Session, character: u64) -> Attempt<u64> {
    rows.want_key::<Save>(character);
    let (account, number, character) = (job.account, last.number + 1, Some(character));
    // No zone node sees both characters, so none can end the older connection.
    if last.number > 0 && last.character != character {
        change_feed::post(rows, account);
    }
    let (log_in_number, opened_ms) = (Some(number), job.asked_ms);
    rows.put(Session { account, number, character, log_in_number, opened_ms, ending: None })?;
    Ok(number)
}

/// The outcome of opening a session, which a repeat may find replaced already.
fn announce(rows: &mut Rows, account: u64, decision: Decision) -> Attempt<Outcome> {
    let number = match decision {
        Ok(number) => number,
        Err(refused) => return Ok(Outcome::Refused(refused)),
    };
    let open =
        rows.get::<Session>(account)?.filter(|it| it.number == number && it.ending.is_none());
    let found = open.and_then(|it| it.character).map(|it| whereabouts(rows, it)).transpose()?;
    let Some(found) = found.flatten() else {
        return Ok(refused(Refusal::SessionOver, SESSION_OVER));
    };
    let Account { muted_until_ms, created_ms, .. } = rows.expect(account)?;
    Ok(Outcome::Whereabouts(Whereabouts {
        cursor: Some(feed::cursor(rows)?),
        last_proclamation: rows.expect::<Access>(ONLY)?.last_proclamation,
        muted_until_ms,
        account_created_ms: created_ms,
        ..found
    }))
}

fn whereabouts(rows: &mut Rows, id: u64) -> Attempt<Option<Whereabouts>> {
    rows.want_key::<Save>(id);
    let living = rows.get::<Character>(id)?.filter(|it| it.deleted_ms.is_none());
    let Some(character) = living else { return Ok(None) };
    rows.want_key::<Session>(character.account);
    let save = rows.expect::<Save>(id)?;
    Ok(Some(Whereabouts {
        owner: nodes::living_owner(rows, save.owner)?.unwrap_or(0),
        session: rows.get::<Session>(character.account)?.map_or(0, |it| it.number),
        epoch: save.epoch,
        state: decode_any(&save.state)?,
        character: Some(character.shown()),
        ..Whereabouts::default()
    }))
}
