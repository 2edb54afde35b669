//! The jobs that move items and gold, and that change offers and parties. They load what the
//! [rules](crate::rules) need, and store what those decide.

mod approaches;
pub mod containers;
mod entry;
mod ground;
mod inventory;
mod parties;
pub mod terms;
mod trade;
mod transactions;

pub use entry::Entry;
pub use ground::{clear_copy, drop_loot, expire, want_to_clear_copy};
pub use inventory::{inventory_of, want_inventory};
pub use parties::{end_company, party_of};
use tessera_proto::{
    client::ResultCode,
    cluster::{Changes, Transact, Transacted, transact::Decision},
    game::{Transaction, transaction},
};
pub use trade::end_trades;

use super::{FENCED, Outcome, characters, required, variables};
pub use crate::rules::terms::ENTRIES_MAX;
use crate::{
    batch::{Attempt, Halt, Rows},
    error::Error,
    tables::{
        characters::Save,
        cluster::Node,
        receipts::{Cause, Receipt},
    },
};

/// Why a transaction was not done.
pub enum Stop {
    Refused(ResultCode),
    Halted(Halt),
}

/// The result of a step that the rules may refuse, or that the batch may halt.
pub type Refusable<T = ()> = Result<T, Stop>;

impl From<ResultCode> for Stop {
    fn from(code: ResultCode) -> Self {
        Self::Refused(code)
    }
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Halted(error.into())
    }
}

pub fn ruling_of<T>(result: Refusable<T>) -> Attempt<Result<T, ResultCode>> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(Stop::Refused(code)) => Ok(Err(code)),
        Err(Stop::Halted(halt)) => Err(halt),
    }
}

pub fn code_of(result: Refusable) -> Attempt<ResultCode> {
    Ok(ruling_of(result)?.err().unwrap_or(ResultCode::Ok))
}

pub fn transact(rows: &mut Rows, job: &Transact) -> Attempt<Outcome> {
    let (checkpoint, decision) =
        (required(&job.checkpoint, "checkpoint")?, required(&job.decision, "decision")?);
    let lease = required(&checkpoint.lease, "lease")?;
    let (character, cause) = (lease.character, Cause::character(lease.character, job.operation));
    // It tells a copy of this job from another job for the same command.
    let author = Some((lease.epoch << 32).wrapping_add(checkpoint.sequence));
    rows.want_key::<Node>(lease.node);
    want_inventory(rows, character);
    if let Decision::Transaction(transaction) = decision {
        transactions::want(rows, character, transaction);
    }

    if let Some(Receipt { code, made, .. }) = cause.find(rows)? {
        let code = code.unwrap_or_default();
        let is_fresh = (code, made) == (ResultCode::Ok.into(), author)
            && matches!(decision, Decision::Transaction(_));
        return answer(rows, character, decision, code, is_fresh, Changes::default());
    }
    let Some(save) = characters::held(rows, lease)? else { return Ok(FENCED) };
    let ruling = rows.unless_refused(|rows| {
        let transaction = match decision {
            _ if rows.is_full => return Ok(Err(ResultCode::StorageFull)),
            Decision::Transaction(transaction) => transaction,
            &Decision::Refusal(code) => return Ok(Err(code.try_into().unwrap_or_default())),
        };
        // A transaction must not commit without its checkpoint, so a job that was overtaken does
        // nothing.
        if !characters::store_if_newer(rows, save.clone(), checkpoint)? {
            return Ok(Err(ResultCode::Interrupted));
        }
        ruling_of(transactions::settle(rows, character, transaction, cause, job.time_ms))
    })?;
    let code = ruling.as_ref().err().copied().unwrap_or(ResultCode::Ok);
    // After these, the command may be sent again.
    use ResultCode::{Interrupted, StorageFull, TooEarly, TooMany};
    if ![Interrupted, StorageFull, TooEarly, TooMany].contains(&code) {
        let receipt = cause.receipt(rows.now_ms);
        rows.put(Receipt {
            code: Some(code.into()),
            made: author,
            node: Some(lease.node),
            ..receipt
        })?;
        if ruling.is_err() {
            cause.forget_old_refusal(rows);
        }
    }
    // A refusal raises the sequence, so that a late copy of the job counts as overtaken. The
    // receipt alone is not enough, since it is pruned in the end and a full disk has no room for
    // it.
    if ruling.is_err() {
        rows.put(Save { sequence: save.sequence.max(checkpoint.sequence), ..save })?;
    }
    answer(rows, character, decision, code.into(), ruling.is_ok(), ruling.unwrap_or_default())
}

/// `changes` are those to all but the character's own inventory, which is put first.
fn answer(
    rows: &mut Rows,
    character: u64,
    decision: &Decision,
    code: i32,
    is_fresh: bool,
    mut changes: Changes,
) -> Attempt<Outcome> {
    changes.inventories.insert(0, inventory_of(rows, character)?);
    if let Decision::Transaction(Transaction {
        kind: Some(transaction::Kind::Terms(terms)), ..
    }) = decision
        && !terms.swaps.is_empty()
    {
        (changes.variables, changes.commit) =
            (variables::named_by(rows, &terms.swaps)?, rows.commit());
    }
    Ok(Outcome::Transacted(Transacted { code, is_fresh, changes: Some(changes) }))
}
