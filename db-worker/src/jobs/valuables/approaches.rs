//! Keeps count of the invitations and offers that one character sends another.

use crate::{
    batch::{Attempt, Rows},
    tables::social::Approach,
};

pub fn want(rows: &mut Rows, sender: u64) {
    rows.want(Approach::by(sender));
}

/// Also removes the sender's other rows that are over. If the rule refuses, the caller must undo it.
pub fn change<T>(
    rows: &mut Rows,
    (sender, recipient): (u64, u64),
    now_ms: u64,
    rule: impl FnOnce(&mut Approach) -> T,
) -> Attempt<T> {
    let before = rows.under(Approach::by(sender), sender)?;
    let mut after = before.clone();
    let known = after.extract_if(.., |it| it.recipient == recipient).next();
    let mut approach = known.unwrap_or(Approach { sender, recipient, ..Approach::default() });
    let value = rule(&mut approach);
    after.push(approach);
    after.retain(|it| !it.is_over(now_ms));
    rows.replace(&before, &after).map(|()| value)
}

/// For a character that is deleted.
pub fn forget(rows: &mut Rows, sender: u64) -> Attempt {
    let all = rows.under(Approach::by(sender), sender)?;
    rows.replace(&all, &[])
}
