//! The jobs of the world's own hooks, which have no character.

use tessera_proto::{
    client::ResultCode,
    cluster::{
        CallAnswer, Changes, DueTime, PrepareWorld, TransactForWorld, WorldPrepared,
        WorldTransacted, transact_for_world::Cause as WorldCause,
    },
    game::Terms,
};

use super::{
    FENCED, Outcome, nodes, records, required,
    support::calls,
    together,
    valuables::{Entry, ruling_of, terms},
    variables,
};
use crate::{
    batch::{Attempt, Lock, Rows, Scope},
    error::Error,
    tables::{
        cluster::{Node, RosterHead},
        receipts::{Cause, Receipt},
        records::Sort,
        world::Schedule,
    },
};

/// In one run of a hook, since the whole batch waits for them. Each further one is TOO_MANY.
const TRANSACTIONS_MAX: usize = 64;
/// The same for all their writes of records, which must fit in the time that a batch may take.
const WRITES_MAX: usize = 2048;

pub fn prepare(rows: &mut Rows, job: &PrepareWorld) -> Attempt<Outcome> {
    // It is read under the lock, so a late job for an old edition cannot undo a new one's sorts.
    let head = || RosterHead::unlocked().after(Lock::Sorts);
    rows.want(head());
    rows.want(Scope::<Sort>::all(Lock::Sorts));
    job.schedules.iter().for_each(|name| rows.want_key::<Schedule>(name.clone()));
    if !nodes::is_alive(rows, job.node)? {
        return Ok(FENCED);
    }
    let done_ms = together(job.schedules.iter().map(|name| {
        let done_ms = rows.get::<Schedule>(name.clone())?.map_or(job.time_ms, |it| it.done_ms);
        rows.put(Schedule { name: name.clone(), done_ms }).map(|()| (name.clone(), done_ms))
    }))?;
    let is_outdated = job.edition < rows.one(head())?.edition;
    let is_finished = is_outdated || records::sort_some(rows, &job.tables)?;
    Ok(Outcome::WorldPrepared(WorldPrepared {
        is_finished,
        done_ms: done_ms.into_iter().collect(),
    }))
}

pub fn transact(rows: &mut Rows, job: &TransactForWorld) -> Attempt<Outcome> {
    let transactions = || within_limits(&job.transactions);
    rows.want_key::<Node>(job.node);
    records::want(rows, &job.conditions, &[]);
    transactions().for_each(|it| terms::want(rows, None, it));
    let transacted = match required(&job.cause, "cause")? {
        &WorldCause::Number(number) => for_entity(rows, job, number)?,
        WorldCause::Due(due) => for_schedule(rows, job, due)?,
        WorldCause::Answer(answer) => for_call(rows, job, answer)?,
    };
    let Some(mut transacted) = transacted else { return Ok(FENCED) };
    let changes = transacted.changes.get_or_insert_default();
    for terms in transactions() {
        changes.variables.extend(variables::named_by(rows, &terms.swaps)?);
    }
    changes.commit = rows.commit();
    Ok(Outcome::WorldTransacted(transacted))
}

/// `None` if the node is dead. A refusal gets a receipt too, or a late copy could succeed.
fn for_entity(
    rows: &mut Rows,
    job: &TransactForWorld,
    number: u64,
) -> Attempt<Option<WorldTransacted>> {
    let [terms] = &job.transactions[..] else {
        return Err(Error::Incomplete("one transaction").into());
    };
    let cause = Cause::node(job.node, number);
    if let Some(Receipt { code, .. }) = cause.find(rows)? {
        return Ok(Some(WorldTransacted { codes: Vec::from_iter(code), ..Default::default() }));
    }
    if !nodes::is_alive(rows, job.node)? {
        return Ok(None);
    }
    // The variables are few and small, so a full disk does not stop their swaps.
    let has_room =
        !rows.is_full || *terms == Terms { swaps: terms.swaps.clone(), ..Terms::default() };
    let transacted = match has_room {
        true => settle_all(rows, &job.transactions, cause)?,
        false => {
            WorldTransacted { codes: vec![ResultCode::StorageFull.into()], ..Default::default() }
        }
    };
    let (code, node) = (Some(transacted.codes[0]), Some(job.node));
    rows.put(Receipt { code, node, ..cause.receipt(rows.now_ms) })?;
    Ok(Some(transacted))
}

/// `None` if the node is dead.
fn for_schedule(
    rows: &mut Rows,
    job: &TransactForWorld,
    &DueTime { ref schedule, due_ms }: &DueTime,
) -> Attempt<Option<WorldTransacted>> {
    let cause = Cause::schedule(schedule, due_ms);
    cause.want(rows);
    let (is_alive, stored) =
        (nodes::is_alive(rows, job.node), rows.get::<Schedule>(schedule.clone())?);
    if !is_alive? {
        return Ok(None);
    }
    let is_done = stored.is_some_and(|it| due_ms <= it.done_ms);
    if is_done || rows.is_full {
        return Ok(Some(WorldTransacted { is_put_off: !is_done, ..Default::default() }));
    }
    if is_stale(rows, job)? {
        return Ok(Some(WorldTransacted { is_stale: true, ..Default::default() }));
    }
    rows.put(Schedule { name: schedule.clone(), done_ms: due_ms })?;
    let transacted = settle_all(rows, &job.transactions, cause)?;
    // The schedule's row is what stops a repeat. The receipt is for the audit of the ledger.
    if transacted.codes().any(|code| code == ResultCode::Ok) {
        rows.put(Receipt { node: Some(job.node), ..cause.receipt(rows.now_ms) })?;
    }
    Ok(Some(transacted))
}

/// `None` if the node is dead.
fn for_call(
    rows: &mut Rows,
    job: &TransactForWorld,
    answer: &CallAnswer,
) -> Attempt<Option<WorldTransacted>> {
    if job.transactions.len() > usize::from(answer.refusal.is_empty()) {
        return Err(Error::Incomplete("right number of transactions").into());
    }
    let cause = Cause::action(answer.action);
    cause.want(rows);
    let (is_alive, is_pending) =
        (nodes::is_alive(rows, job.node), calls::is_pending(rows, answer.action)?);
    if !is_alive? {
        return Ok(None);
    }
    if !is_pending || rows.is_full {
        return Ok(Some(WorldTransacted { is_put_off: is_pending, ..Default::default() }));
    }
    if is_stale(rows, job)? {
        return Ok(Some(WorldTransacted { is_stale: true, ..Default::default() }));
    }
    let transacted = settle_all(rows, &job.transactions, cause)?;
    let code = transacted.codes().next();
    calls::answer(rows, answer, code)?;
    // The action's row is what stops a repeat. The receipt is for the audit of the ledger.
    if code == Some(ResultCode::Ok) {
        rows.put(Receipt { node: Some(job.node), ..cause.receipt(rows.now_ms) })?;
    }
    Ok(Some(transacted))
}

/// Whether a record that the hook read has changed.
fn is_stale(rows: &mut Rows, job: &TransactForWorld) -> Attempt<bool> {
    Ok(ruling_of(records::check_all(rows, &job.conditions))?.is_err())
}

/// Decides them in order, each all or nothing. The caller stores a receipt for `cause`.
fn settle_all(rows: &mut Rows, transactions: &[Terms], cause: Cause) -> Attempt<WorldTransacted> {
    let (mut codes, mut changes) = (Vec::new(), Changes::default());
    for terms in within_limits(transactions) {
        let ruling = rows.unless_refused(|rows| {
            let mut entry = Entry::open(rows, "exchange", Some(cause));
            let settled = terms::settle(&mut entry, None, terms);
            ruling_of(settled.and_then(|()| Ok(entry.close(None)?)))
        })?;
        codes.push(ruling.as_ref().err().copied().unwrap_or(ResultCode::Ok).into());
        changes.messages.extend(ruling.into_iter().flat_map(|it| it.messages));
    }
    codes.resize(transactions.len(), ResultCode::TooMany.into());
    Ok(WorldTransacted { codes, changes: Some(changes), is_fresh: true, ..Default::default() })
}

fn within_limits(transactions: &[Terms]) -> impl Iterator<Item = &Terms> {
    let mut writes = 0;
    transactions.iter().take(TRANSACTIONS_MAX).take_while(move |terms| {
        writes += terms.writes.len();
        writes <= WRITES_MAX
    })
}
