//! Which account an identity leads to, and the sanctions that outlast a deleted account.
//!
//! A deletion swaps an identity for a tombstone under the identity's lock, and a log-in takes that
//! lock before it looks for either. So it finds one of the two.

use std::collections::BTreeSet;

use super::{issuers, together};
use crate::{
    batch::{Attempt, Rows},
    tables::{
        accounts::Account,
        identities::{Identity, Tombstone},
    },
};

pub const JWT: &str = "jwt";

/// Whom a gateway has verified, or an operator has named.
#[derive(Clone, Copy)]
pub struct Who<'a> {
    pub method: &'a str,
    pub subject: &'a str,
    pub issuer: &'a str,
}

impl Who<'_> {
    /// The oldest, if it has logged in under two names of its issuer before they were joined.
    pub fn identity(self, rows: &mut Rows) -> Attempt<Option<Identity>> {
        let Self { method, subject, .. } = self;
        let is_it = |it: &Identity| it.method == method && it.subject == subject;
        let (all, issuers) =
            (rows.all(Identity::of_any_issuer(method, subject), is_it), self.issuers(rows)?);
        Ok(all?.into_iter().filter(|it| issuers.contains(&it.issuer)).min_by_key(|it| it.account))
    }

    /// The deleted accounts that it had, and whose ban or mute still holds.
    pub fn sanctioned_accounts(self, rows: &mut Rows) -> Attempt<Vec<Account>> {
        let found = together(self.issuers(rows)?.iter().map(|issuer| {
            let (digest, now_ms) =
                (Tombstone::digest(rows, self.method, self.subject, issuer)?, rows.now_ms);
            rows.all(Tombstone::with_digest(&digest), |it| {
                it.digest == digest && it.until_ms > now_ms
            })
        }))?;
        together(found.concat().iter().map(|it| rows.expect(it.account)))
    }

    /// The end of a deleted account's ban, for one who had an account under each name of an issuer.
    pub fn ban_under_other_name(self, rows: &mut Rows) -> Attempt<Option<u64>> {
        if self.issuers(rows)?.len() == 1 {
            return Ok(None);
        }
        let ends = self.sanctioned_accounts(rows)?.into_iter().map(|it| it.banned_until_ms);
        Ok(ends.max().filter(|&until_ms| until_ms > rows.now_ms))
    }

    fn issuers(self, rows: &mut Rows) -> Attempt<BTreeSet<String>> {
        if self.method == JWT {
            issuers::names(rows, self.issuer)
        } else {
            Ok([String::new()].into())
        }
    }
}

pub fn of_account(rows: &mut Rows, account: u64) -> Attempt<Vec<Identity>> {
    rows.all(Identity::of_account(account), |it| it.account == account)
}

/// Leaves a tombstone for each, if the account is banned or muted.
pub fn erase(rows: &mut Rows, account: &Account) -> Attempt {
    let (identities, until_ms) = (of_account(rows, account.id)?, end_of_sanctions(account));
    if until_ms > rows.now_ms {
        for Identity { method, subject, issuer, .. } in &identities {
            let digest = Tombstone::digest(rows, method, subject, issuer)?;
            rows.put(Tombstone { digest, account: account.id, until_ms })?;
        }
    }
    rows.replace(&identities, &[])
}

/// Stores a deleted account one of whose sanctions is lifted. Its tombstones go with the last.
pub fn relieve(rows: &mut Rows, account: Account) -> Attempt {
    let (before, until_ms) = (tombstones(rows, account.id)?, end_of_sanctions(&account));
    let after = before.iter().filter(|_| until_ms > rows.now_ms);
    let after = Vec::from_iter(after.map(|it| Tombstone { until_ms, ..it.clone() }));
    rows.replace(&before, &after)?;
    rows.put(account)
}

/// Those that still hold.
pub fn tombstones(rows: &mut Rows, account: u64) -> Attempt<Vec<Tombstone>> {
    let now_ms = rows.now_ms;
    rows.all(Tombstone::of_account(account), |it| it.account == account && it.until_ms > now_ms)
}

fn end_of_sanctions(account: &Account) -> u64 {
    account.banned_until_ms.max(account.muted_until_ms)
}
