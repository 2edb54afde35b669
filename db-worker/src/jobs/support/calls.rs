//! Operators' calls of the world's scripts. A call is an action that stays pending until a zone node
//! has run its hook. The hook may run more than once, but only the first answer counts.

use tessera_proto::{
    client::{Custom, ResultCode},
    cluster::{CallAnswer, PendingCall},
};

use super::{Answer, DISK_FULL, conflict};
use crate::{
    batch::{Attempt, Lock, Rows},
    tables::{decode_any, encode, support::Action},
};

/// Two seconds' worth of heartbeats. Calls pile up only while no node answers. One more is refused.
const PENDING_MAX: usize = 1024;
/// Keeps a heartbeat's answer within about 1 MiB. The other calls come with the next heartbeats.
const CALLS_PER_HEARTBEAT: u64 = 256;

pub(super) fn store(rows: &mut Rows, action: &mut Action, call: &Custom) -> Answer<()> {
    if rows.is_full {
        return conflict(DISK_FULL);
    }
    let stored = rows.one(Action::pending_count().after(Lock::CallCount))?.number as usize;
    let is_added = |(before, after): &(Option<&Action>, Option<&Action>)| {
        before.is_none() && after.is_some_and(|it| it.pending_call.is_some())
    };
    if stored + rows.changes().filter(is_added).count() >= PENDING_MAX {
        return conflict(&format!("{PENDING_MAX} calls are pending already, which is the limit"));
    }
    action.pending_call = Some(encode(call));
    Ok(())
}

/// The oldest.
pub fn pending(rows: &mut Rows) -> Attempt<Vec<PendingCall>> {
    let call = |action: Action| {
        let Custom { name, fields } = decode_any(&action.pending_call)?.unwrap_or_default();
        Ok(PendingCall { action: action.id, name, fields })
    };
    rows.view(Action::pending(CALLS_PER_HEARTBEAT))?.into_iter().map(call).collect()
}

pub fn is_pending(rows: &mut Rows, action: u64) -> Attempt<bool> {
    Ok(rows.get::<Action>(action)?.is_some_and(|it| it.pending_call.is_some()))
}

/// `code` is how the hook's transaction went, if it made one.
pub fn answer(rows: &mut Rows, answer: &CallAnswer, code: Option<ResultCode>) -> Attempt {
    let refusal = match code.filter(|&code| code != ResultCode::Ok) {
        Some(code) => {
            let name = code.as_str_name().trim_start_matches("RESULT_CODE_").to_lowercase();
            Some(format!("the hook's transaction was refused: {name}"))
        }
        None if answer.refusal.is_empty() => None,
        // PostgreSQL cannot store a NUL.
        None => Some(answer.refusal.replace('\0', "\u{fffd}")),
    };
    let result = answer.result.as_ref().filter(|_| refusal.is_none()).map(encode);
    let action = rows.expect::<Action>(answer.action)?;
    rows.put(Action { pending_call: None, refusal, result, ..action })
}
