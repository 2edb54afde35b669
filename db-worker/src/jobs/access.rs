//! Who may come in: bans, maintenance and `max_players`.

use std::time::{Duration, UNIX_EPOCH};

use tessera_proto::{
    client::{Refusal, Refused},
    cluster::{self, Maintenance, OpenSession},
};

use super::refusal;
use crate::{
    batch::{Attempt, Lock, Rows, Scope},
    tables::{
        ONLY,
        accounts::{Access, Account, Pass, Session, places_of, players, players_at_most},
        receipts::FOR_GOOD_MS,
    },
};

/// An account keeps its place for this long with no body: from its entry until a node loads it, and
/// from the death of that node until another does.
const PLACE_HELD_MS: u64 = 10_000;
pub const DELETED: &str = "the account has been deleted";

pub fn want(rows: &mut Rows, account: u64) {
    rows.want_key::<Account>(account);
    rows.want_key::<Access>(ONLY);
}

/// The refusal for an account that may do nothing at all.
pub fn bar(rows: &mut Rows, account: u64) -> Attempt<Option<Refused>> {
    Ok(rows.get::<Account>(account)?.and_then(|it| match it.deleted_ms {
        Some(_) => Some(refusal(Refusal::BadCredential, DELETED)),
        None => {
            (it.banned_until_ms > rows.now_ms).then(|| refusal(Refusal::Banned, &it.ban_notice))
        }
    }))
}

/// What a player is told while it is banned.
pub fn ban_notice(message: &str, until_ms: u64) -> String {
    if let 0 | FOR_GOOD_MS = until_ms {
        return message.into();
    }
    let until = UNIX_EPOCH + Duration::from_millis(until_ms);
    format!("{message} (until {})", humantime::format_rfc3339_seconds(until)).trim().into()
}

/// The refusal for an account that may not enter the world.
pub fn bar_entry(rows: &mut Rows, account: u64) -> Attempt<Option<Refused>> {
    if let Some(refusal) = bar(rows, account)? {
        return Ok(Some(refusal));
    }
    let access = rows.expect::<Access>(ONLY)?;
    let is_barred = access.is_in_maintenance && rows.get::<Pass>(account)?.is_none();
    Ok(is_barred.then(|| refusal(Refusal::Maintenance, &access.message)))
}

/// Those who were playing may resume during maintenance, unless it has sent them out.
pub fn bar_resume(rows: &mut Rows, account: u64) -> Attempt<Option<Refused>> {
    match rows.expect::<Access>(ONLY)?.is_cleared {
        true => bar_entry(rows, account),
        false => bar(rows, account),
    }
}

/// Where there is a limit, batches with log-ins take turns.
pub fn has_room_for(rows: &mut Rows, job: &OpenSession) -> Attempt<bool> {
    let max_players = u64::from(rows.expect::<Access>(ONLY)?.max_players);
    if max_players == 0 {
        return Ok(true);
    }
    let since_ms = held_since_ms(rows);
    rows.want(players_at_most(since_ms).after(Lock::Places));
    let mut entered = Vec::from_iter(rows.changes::<Session>().filter_map(|(_, now)| now.cloned()));
    entered.retain(|it| it.log_in_number.is_some() && it.opened_ms > since_ms);
    let mut has_place =
        |account| -> Attempt<bool> { Ok(rows.one(places_of(account, since_ms))?.number > 0) };
    if has_place(job.account)? || entered.iter().any(|it| it.account == job.account) {
        return Ok(true);
    }
    // The counts do not show those whom this batch has let in.
    let had_places = super::together(entered.iter().map(|it| has_place(it.account)))?;
    let left = max_players.saturating_sub(had_places.iter().filter(|had| !**had).count() as u64);
    // The first count is quick, and spares most log-ins the second.
    Ok(!job.is_behind_others
        && (rows.one(players_at_most(since_ms).after(Lock::Places))?.number < left
            || rows.one(players(since_ms).after(Lock::Places))?.number < left))
}

/// Where waiting is of no use there is no end of them, so that all try again and get their answer.
pub fn vacancies(rows: &mut Rows) -> Attempt<u64> {
    let access = rows.expect::<Access>(ONLY)?;
    if access.max_players == 0 || access.is_in_maintenance {
        return Ok(u64::MAX);
    }
    Ok(u64::from(access.max_players).saturating_sub(count_players(rows)?))
}

pub fn current(rows: &mut Rows) -> Attempt<cluster::Access> {
    let Access { max_players, is_in_maintenance, message, .. } = rows.expect(ONLY)?;
    let (passes, players) = (passes(rows), count_players(rows)?);
    let allowed_accounts = passes?.iter().map(|pass| pass.account).collect();
    Ok(cluster::Access { players, max_players, is_in_maintenance, message, allowed_accounts })
}

pub fn set_max_players(rows: &mut Rows, max_players: u32) -> Attempt {
    let access = rows.expect(ONLY)?;
    rows.put(Access { max_players, ..access })
}

pub fn set_maintenance(rows: &mut Rows, terms: &Maintenance, allowed: &[u64]) -> Attempt {
    let (before, access) = (passes(rows)?, rows.expect::<Access>(ONLY)?);
    let is_cleared = terms.is_on && (access.is_cleared || terms.kicks);
    rows.put(Access {
        is_in_maintenance: terms.is_on,
        is_cleared,
        message: terms.message.clone(),
        ..access
    })?;
    rows.replace(&before, &Vec::from_iter(allowed.iter().map(|&account| Pass { account })))
}

fn passes(rows: &mut Rows) -> Attempt<Vec<Pass>> {
    rows.all(Scope::all(Lock::Access), |_| true)
}

fn count_players(rows: &mut Rows) -> Attempt<u64> {
    Ok(rows.one(players(held_since_ms(rows)))?.number)
}

fn held_since_ms(rows: &Rows) -> u64 {
    rows.begun_ms.saturating_sub(PLACE_HELD_MS)
}
