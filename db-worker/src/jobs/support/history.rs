//! The ledger and the record of actions, a page at a time, from the newest.

use tessera_proto::{
    client::Position,
    cluster::{ActionRecord, Destination, Findings, Holder, LedgerEntry},
};
use tessera_world::Point;

use crate::{
    batch::{Attempt, Rows, View},
    error::Result,
    sql::Typed,
    tables::{
        decode_any,
        ledger::Pruning,
        receipts::Cause,
        support::{Action, NamedEntry, Page},
        world::Schedule,
    },
};

const PAGE_ROWS: usize = 500;

pub fn of_character(rows: &mut Rows, character: u64, before: u64) -> Attempt<Findings> {
    let pruning = rows.one(Pruning::unlocked());
    let (entries, has_more) = entries(rows, before, |it| NamedEntry::of_character(character, it))?;
    Ok(Findings { entries, has_more, folded_until_ms: pruning?.ledger_ms, ..Findings::default() })
}

pub fn of_stack(rows: &mut Rows, stack: u64, before: u64) -> Attempt<Findings> {
    let (entries, has_more) = entries(rows, before, |it| NamedEntry::of_stack(stack, it))?;
    Ok(Findings { entries, has_more, ..Findings::default() })
}

pub fn of_container(rows: &mut Rows, name: &str, before: u64) -> Attempt<Findings> {
    let pruning = rows.one(Pruning::unlocked());
    let (entries, has_more) = entries(rows, before, |it| NamedEntry::of_container(name, it))?;
    Ok(Findings { entries, has_more, folded_until_ms: pruning?.ledger_ms, ..Findings::default() })
}

pub fn actions(rows: &mut Rows, account: Option<u64>, before: u64) -> Attempt<Findings> {
    let (actions, has_more) = page(rows, before, |it| Action::page(account, it))?;
    let actions = actions.into_iter().map(record).collect::<Result<_>>()?;
    Ok(Findings { actions, has_more, ..Findings::default() })
}

pub fn record(action: Action) -> Result<ActionRecord> {
    Ok(ActionRecord {
        id: action.id,
        time_ms: action.time_ms,
        operator: action.operator,
        reason: action.reason,
        name: action.name,
        terms: action.terms,
        account: action.account.unwrap_or(0),
        character: action.character.unwrap_or(0),
        refusal: action.refusal.unwrap_or_default(),
        is_pending: action.pending_call.is_some(),
        result: decode_any(&action.result)?,
        old_value: decode_any(&action.old_value)?,
        new_value: decode_any(&action.new_value)?,
    })
}

/// Also says whether there are more.
fn page<R: Typed>(
    rows: &mut Rows,
    before: u64,
    view: impl FnOnce(Page) -> View<R>,
) -> Attempt<(Vec<R>, bool)> {
    let before = i64::try_from(before).ok().filter(|&id| id > 0).unwrap_or(i64::MAX);
    let found = rows.view(view(Page { before, count: PAGE_ROWS as u64 + 1 }))?;
    let has_more = found.len() > PAGE_ROWS;
    Ok((found.into_iter().take(PAGE_ROWS).collect(), has_more))
}

fn entries(
    rows: &mut Rows,
    before: u64,
    view: impl FnOnce(Page) -> View<NamedEntry>,
) -> Attempt<(Vec<LedgerEntry>, bool)> {
    rows.want(Schedule::all());
    let (found, has_more) = page(rows, before, view)?;
    let schedules = rows.view(Schedule::all())?;
    Ok((found.into_iter().map(|it| entry(it, &schedules)).collect::<Result<_>>()?, has_more))
}

fn entry(it: NamedEntry, schedules: &[Schedule]) -> Result<LedgerEntry> {
    let holder = |character: Option<u64>,
                  name: Option<String>,
                  stack: Option<u64>,
                  container: Option<String>| Holder {
        character: character.unwrap_or(0),
        name: name.unwrap_or_default(),
        stack: stack.unwrap_or(0),
        container: container.unwrap_or_default(),
        ground: None,
    };
    let cell =
        it.to_x.zip(it.to_y).map(|(x, y)| Point::from(Position { x, y, z: 0 }).cell().into());
    let ground = it.to_space.map(|space| Destination { space, cell });
    let cause =
        it.subject.zip(it.operation).map(|(subject, operation)| Cause { subject, operation });
    Ok(LedgerEntry {
        id: it.id,
        time_ms: it.time_ms,
        reason: it.reason,
        cause: cause.map(|cause| cause.shown(schedules)).unwrap_or_default(),
        item: it.item,
        count: it.quantity,
        from: Some(holder(it.from_character, it.from_name, it.from_stack, it.from_container)),
        to: Some(Holder {
            ground,
            ..holder(it.to_character, it.to_name, it.to_stack, it.to_container)
        }),
        script_reason: it.script_reason.unwrap_or_default(),
        attributes: decode_any(&it.attributes)?,
    })
}
