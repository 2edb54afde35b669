//! A new name must be legible, and look like no other of its kind. A stored name is never checked
//! again, and is found by its folded form alone.

use tessera_proto::client::{Refusal, Refused};
use tessera_runtime::text::is_legible;

use super::{refusal, together};
use crate::{
    batch::{Attempt, Rows},
    tables::names::Skeleton,
};

/// A name that nobody has, and whose skeletons the batch has locked.
#[derive(Default)]
pub struct FreeName(Vec<String>);

pub fn check(rows: &mut Rows, kind: &str, name: &str) -> Attempt<Result<FreeName, Refused>> {
    if !is_legible(name) {
        let rule = "a name has a letter or digit, and no more marks on one than its script needs";
        return Ok(Err(refusal(Refusal::BadName, rule)));
    }
    let skeletons = Vec::from_iter(Skeleton::of_name(kind, name));
    let holders = skeletons.iter().map(|it| rows.under(Skeleton::holders(it), it.clone()));
    Ok(match together(holders)?.iter().all(Vec::is_empty) {
        true => Ok(FreeName(skeletons)),
        false => Err(refusal(Refusal::NameTaken, "that name, or one that looks like it, is taken")),
    })
}

impl FreeName {
    /// `holder` is the character, or the account itself.
    pub fn give(self, rows: &mut Rows, holder: u64, account: u64) -> Attempt {
        self.0.into_iter().try_for_each(|skeleton| rows.put(Skeleton { skeleton, holder, account }))
    }
}

/// Frees the name of one of the account's characters or, with none, all its names.
pub fn free(rows: &mut Rows, account: u64, character: Option<u64>) -> Attempt {
    let freed = rows.all(Skeleton::of_account(account), |it| {
        it.account == account && character.is_none_or(|id| it.is_of_character(id))
    })?;
    rows.replace(&freed, &[])
}
