//! What the names of characters and of accounts look like.

use super::locked;
use crate::{
    batch::{Lock, Scope, record},
    rules::names::skeletons,
    sql::values,
};

/// The kind of a character's name. That of an account's name is its method.
pub const CHARACTER: &str = "character";

record! {
    pub struct Skeleton in "skeletons" by (skeleton, holder) {
        skeleton: String,
        holder: u64,
        account: u64,
    }
}
locked!(Skeleton: (String, u64), |(it, _)| Lock::Name(it.clone()), |row| [Some(Lock::Account(row.account))]);

impl Skeleton {
    /// Each as it is stored.
    pub fn of_name(kind: &str, name: &str) -> impl Iterator<Item = String> {
        skeletons(name).into_iter().map(move |skeleton| format!("{kind}:{skeleton}"))
    }

    pub fn holders(skeleton: &String) -> Scope<Self> {
        Scope::new(Lock::Name(skeleton.clone()), "skeleton = ?1", values![*skeleton])
    }

    pub fn of_account(account: u64) -> Scope<Self> {
        Scope::new(Lock::Account(account), "account = ?1", values![account])
    }

    pub fn is_of_character(&self, character: u64) -> bool {
        self.holder == character && self.skeleton.starts_with(CHARACTER)
    }
}
