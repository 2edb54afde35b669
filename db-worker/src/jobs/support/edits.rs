//! Operators' changes to variables and records. The action keeps the old value and the new one.

use tessera_proto::{
    client::ResultCode,
    cluster::RecordEdit,
    game::{Write, write::Change},
    stored::VariableEdit,
};

use super::{Answer, DISK_FULL, conflict, players, reads, unknown};
use crate::{
    batch::{Attempt, Rows},
    jobs::{messages, records, required, valuables::code_of},
    tables::{encode, support::Action},
};

const MALFORMED_RECORD: &str = "the record is malformed: its value is nested too deep or has a number \
    that is not finite, or it is a world variable with an owner or without a name";

pub fn variable(
    rows: &mut Rows,
    action: &mut Action,
    character: u64,
    edit: &VariableEdit,
) -> Answer<()> {
    let old = reads::variables(rows, character)?.remove(&edit.name);
    match code_of(messages::edit_variable(rows, character, edit))? {
        ResultCode::Ok => {}
        ResultCode::TooMany => conflict("the character has too many messages waiting")?,
        _ => conflict("the character's variables have no room for that")?,
    }
    (action.old_value, action.new_value) =
        (old.as_ref().map(encode), edit.value.as_ref().map(encode));
    Ok(())
}

pub fn record(
    rows: &mut Rows,
    action: &mut Action,
    owner: Option<u64>,
    RecordEdit { record, value, version }: &RecordEdit,
) -> Answer<()> {
    let change = value.clone().map(Change::Put);
    let write = [Write { record: record.clone(), change, owner: owner.unwrap_or(0) }];
    records::want(rows, &[], &write);
    let old = records::read(rows, required(record, "record")?)?.unwrap_or_default();
    // Or one player's old value would be filed under another, and be in that one's export.
    if owner.is_some_and(|owner| ![0, owner].contains(&old.owner)) {
        return conflict(&format!("the record belongs to character:{}", old.owner));
    }
    players::file_under(rows, action, old.owner)?;
    match (old.version, *version) {
        (0, Some(1..)) => conflict("the record does not exist")?,
        (found, Some(wanted)) if found != wanted => {
            conflict(&format!("the record has version {found}"))?
        }
        (0, _) if value.is_none() => unknown(reads::NO_RECORD)?,
        _ if rows.is_full => conflict(DISK_FULL)?,
        _ => {}
    }
    match code_of(records::write_all(rows, &write))? {
        ResultCode::Ok => {}
        ResultCode::TooMany => conflict("the world has as many variables as it may")?,
        ResultCode::TooLong => conflict("the key or the value is too large for that table")?,
        ResultCode::NoTarget => conflict("the owner has been deleted")?,
        _ => conflict(MALFORMED_RECORD)?,
    }
    (action.old_value, action.new_value) =
        (old.value.as_ref().map(encode), value.as_ref().map(encode));
    Ok(())
}

/// For an account that is deleted.
pub fn erase_values(rows: &mut Rows, account: u64) -> Attempt {
    let is_in = |it: &Action| it.account == Some(account) && it.has_values();
    let edits = rows.all(Action::with_values_of(account), is_in)?;
    let erase = |it: &Action| Action { old_value: None, new_value: None, ..it.clone() };
    rows.replace(&edits, &Vec::from_iter(edits.iter().map(erase)))
}
