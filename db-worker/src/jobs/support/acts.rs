//! Does what an operator orders, once, and records it in the same transaction.

use tessera_proto::{
    client::{DisconnectReason, ResultCode},
    cluster::{Act, Ban, Findings, Maintenance, act::Kind, findings::Fault},
};

use super::{
    Answer, DISK_FULL, Stop, calls, conflict, dossier, edits, history, outcome,
    players::{self, Player},
    reads,
};
use crate::{
    batch::{Attempt, Rows, Series},
    jobs::{
        Outcome, access, change_feed, character_list, identities, names, required, sessions,
        teleports, together,
        valuables::{self, Entry, containers},
    },
    rules::{Ruling, bag::Bag, books::Books},
    tables::{
        accounts::{Account, Pass},
        characters::{Character, Save},
        comparable,
        identities::{Identity, Tombstone},
        receipts::{self, Cause, FOR_GOOD_MS, Receipt},
        support::Action,
    },
};

pub fn act(rows: &mut Rows, job: &Act) -> Attempt<Outcome> {
    outcome(record_of(rows, job).and_then(|action| {
        let found = match job.kind.as_ref().filter(|_| action.refusal.is_none()) {
            Some(Kind::Export(_)) => {
                let dossier = dossier::of(rows, Player::of(&action).account, true)?;
                Findings { dossier: Some(dossier), ..Findings::default() }
            }
            Some(Kind::Read(read)) => reads::read(rows, Player::of(&action), read)?,
            _ => Findings::default(),
        };
        Ok(Findings { actions: vec![history::record(action)?], ..found })
    }))
}

/// The key's receipt names its latest action. A refused attempt has a receipt of its own too, and so
/// has a call, which may yet be refused.
fn record_of(rows: &mut Rows, job: &Act) -> Answer<Action> {
    // No key has a line break.
    let [attempt, cause] =
        [&format!("{}\n{}", job.key, job.attempt), &job.key].map(|key| Cause::operator_key(key));
    cause.want(rows);
    let refused = attempt.find(rows)?;
    let is_new_attempt = refused.is_none() && job.attempt != 0;
    if let Some(Receipt { made, .. }) = refused.or(cause.find(rows)?) {
        let earlier = rows.expect::<Action>(made.unwrap_or(0))?;
        if earlier.digest != job.digest {
            return conflict("another action has that key");
        }
        if earlier.refusal.is_none() || !is_new_attempt {
            return Ok(earlier);
        }
    }
    let player = job.player.as_ref().map(|key| players::resolve(rows, key)).transpose()?;
    let (id, kind) = (rows.new_id(Series::Actions), required(&job.kind, "kind of action")?);
    let mut action = Action {
        id,
        request_key: job.key.clone(),
        time_ms: rows.now_ms,
        operator: job.operator.clone(),
        reason: job.reason.clone(),
        name: job.name.clone(),
        terms: job.terms.clone(),
        account: player.map(|player| player.account),
        character: player.and_then(|player| player.character),
        digest: job.digest.clone().into(),
        ..Action::default()
    };
    let performed = rows.unless_refused(|rows| match perform(rows, &mut action, player, kind) {
        Ok(()) => Ok(Ok(())),
        Err(Stop::Fault(fault)) => Ok(Err(fault)),
        Err(Stop::Halted(halt)) => Err(halt),
    })?;
    action.refusal = match performed {
        Ok(()) => None,
        Err(Fault::Conflict(why)) => Some(why),
        Err(fault) => return Err(Stop::Fault(fault)),
    };
    rows.put(Receipt { made: Some(id), ..cause.receipt(FOR_GOOD_MS) })?;
    if action.refusal.is_some() || action.pending_call.is_some() {
        rows.put(Receipt { made: Some(id), ..attempt.receipt(FOR_GOOD_MS) })?;
    }
    rows.put(action.clone())?;
    Ok(action)
}

/// It adds to `record` what only the database knows, such as the value that an edit replaces.
fn perform(
    rows: &mut Rows,
    record: &mut Action,
    player: Option<Player>,
    kind: &Kind,
) -> Answer<()> {
    let action = record.id;
    let account = player.map(|player| rows.expect::<Account>(player.account)).transpose()?;
    if let Some(deleted) = account.as_ref().filter(|account| account.deleted_ms.is_some()) {
        return lift(rows, deleted.clone(), kind);
    }
    let (account, player) = (|| required(&account, "player").cloned(), player.unwrap_or_default());
    match kind {
        Kind::Kick(message) => {
            sessions::end(rows, player.account, DisconnectReason::Kicked, message)?
        }
        Kind::Ban(terms) => ban(rows, account()?, terms)?,
        &Kind::Mute(duration_ms) => {
            rows.put(Account { muted_until_ms: end_of(rows, duration_ms), ..account()? })?;
            change_feed::post(rows, player.account);
        }
        Kind::Teleport(to) => {
            let character = living(rows, player)?;
            teleports::issue(rows, character, action, to)?;
        }
        Kind::Grant(grant) => {
            let goods = required(&grant.goods, "goods")?;
            amend(rows, action, player, grant.slots, |books, bag| {
                let taken = books.mint(goods)?;
                bag.put(books, taken, goods.stack_max)
            })?
        }
        Kind::Take(take) => amend(rows, action, player, 0, |books, bag| {
            bag.confiscate(books, &take.item, take.count, take.stack)
        })?,
        Kind::Export(_) => {}
        Kind::Erase(_) => erase(rows, action, account()?)?,
        Kind::Announce(text) => change_feed::proclaim(rows, text, None)?,
        &Kind::MaxPlayers(count) => access::set_max_players(rows, count)?,
        Kind::Maintenance(terms) => set_maintenance(rows, terms)?,
        Kind::Call(call) => calls::store(rows, record, call)?,
        Kind::Read(read) => reads::file(rows, record, read)?,
        Kind::EditVariable(edit) => {
            let character = living(rows, player)?;
            edits::variable(rows, record, character, edit)?
        }
        Kind::EditRecord(edit) => {
            let owner = record.account.map(|_| living(rows, player)).transpose()?;
            edits::record(rows, record, owner, edit)?
        }
    }
    Ok(())
}

/// All that can be done to a deleted account is to lift a sanction that has outlasted it.
fn lift(rows: &mut Rows, account: Account, kind: &Kind) -> Answer<()> {
    let relieved = match kind {
        Kind::Ban(Ban { duration_ms: 0, .. }) => Account { banned_until_ms: 0, ..account },
        Kind::Mute(0) => Account { muted_until_ms: 0, ..account },
        _ => return conflict(access::DELETED),
    };
    if identities::tombstones(rows, relieved.id)?.is_empty() {
        return conflict(access::DELETED);
    }
    Ok(identities::relieve(rows, relieved)?)
}

/// A duration of 0 has ended already, whatever the clock does. One too long to count never ends.
fn end_of(rows: &Rows, duration_ms: u64) -> u64 {
    if duration_ms == 0 { 0 } else { comparable(rows.now_ms.saturating_add(duration_ms)) }
}

fn ban(rows: &mut Rows, account: Account, Ban { duration_ms, message }: &Ban) -> Attempt {
    let (id, banned_until_ms) = (account.id, end_of(rows, *duration_ms));
    let notice = access::ban_notice(message, banned_until_ms);
    rows.put(Account { banned_until_ms, ban_notice: notice.clone(), ..account })?;
    if banned_until_ms == 0 {
        Ok(())
    } else {
        sessions::end(rows, id, DisconnectReason::Banned, &notice)
    }
}

fn living(rows: &mut Rows, player: Player) -> Answer<u64> {
    let character = player.character()?;
    valuables::want_inventory(rows, character);
    match rows.expect::<Character>(character)?.deleted_ms {
        None => Ok(character),
        Some(_) => conflict("the character has been deleted"),
    }
}

/// Changes a character's goods, whichever node has its body.
fn amend(
    rows: &mut Rows,
    action: u64,
    player: Player,
    slots: u32,
    rule: impl FnOnce(&mut Books, &mut Bag) -> Ruling,
) -> Answer<()> {
    let character = living(rows, player)?;
    if rows.is_full {
        return conflict(DISK_FULL);
    }
    let mut entry = Entry::open(rows, "support", Some(Cause::action(action)));
    let amended = entry.with_bags([character], slots, |books, [bag]| rule(books, bag));
    match valuables::code_of(amended)? {
        ResultCode::Ok => Ok(entry.close(None).map(drop)?),
        ResultCode::NotOwned => conflict("the character does not have that many"),
        ResultCode::InventoryFull => conflict("the character has no room for that many"),
        _ => conflict("that is more than a character can hold"),
    }
}

/// The rows stay, since the ledger refers to them, with nothing that the player chose or played.
fn erase(rows: &mut Rows, action: u64, account: Account) -> Answer<()> {
    let id = account.id;
    rows.want(Identity::of_account(id));
    rows.want(Tombstone::secret());
    rows.want(Action::with_values_of(id));
    rows.want_key::<Pass>(id);
    let living = character_list::shown(rows, id)?;
    if together(living.iter().map(|it| character_list::delete(rows, id, it.id)))?
        .iter()
        .any(Result::is_err)
    {
        return conflict(
            "one of its characters is in the world: ban the account for a few minutes, and wait for the body to go",
        );
    }
    let characters = character_list::all(rows, id)?;
    let emptied = together(characters.into_iter().map(|it| empty(rows, action, it)))?;
    if emptied.iter().any(|&code| code != ResultCode::Ok) {
        return conflict("its goods are not as they should be: run `tessera audit`");
    }
    sessions::end(rows, id, DisconnectReason::Kicked, access::DELETED)?;
    identities::erase(rows, &account)?;
    edits::erase_values(rows, id)?;
    names::free(rows, id, None)?;
    rows.get::<Pass>(id)?.iter().try_for_each(|pass| rows.remove(pass))?;
    receipts::remove_of_account(rows, id);
    Ok(rows.put(Account { deleted_ms: Some(rows.now_ms), ban_notice: String::new(), ..account })?)
}

fn empty(rows: &mut Rows, action: u64, character: Character) -> Attempt<ResultCode> {
    let id = character.id;
    valuables::want_inventory(rows, id);
    let mut entry = Entry::open(rows, "support", Some(Cause::action(action)));
    let emptied = containers::destroy_all_of(&mut entry, id)
        .and_then(|()| entry.with_bags([id], 0, |books, [bag]| bag.confiscate_all(books)));
    let code = valuables::code_of(emptied)?;
    if code != ResultCode::Ok {
        return Ok(code);
    }
    entry.close(None)?;
    let save = rows.expect::<Save>(id)?;
    rows.put(Save { state: None, transfer: None, ..save })?;
    let (name, appearance) = Default::default();
    rows.put(Character { name, appearance, search_name: None, ..character }).map(|()| code)
}

fn set_maintenance(rows: &mut Rows, terms: &Maintenance) -> Answer<()> {
    let allowed = Vec::from_iter(terms.allowed.iter().map(|key| players::resolve(rows, key)));
    let allowed = allowed.into_iter().map(|player| Ok(player?.account));
    let allowed = allowed.collect::<Answer<Vec<_>>>()?;
    access::set_maintenance(rows, terms, &allowed)?;
    if terms.kicks {
        change_feed::proclaim(rows, &terms.message, Some(allowed))?;
    }
    Ok(())
}
