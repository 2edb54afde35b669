//! The ways to log in to an account, the services that vouch for them, and what stays of one
//! whose account was deleted under a sanction.

use hmac::{Hmac, Mac};
use sha2::Sha256;

use super::{accounts::Secret, locked};
use crate::{
    batch::{Attempt, Lock, Rows, Scope, View, record},
    sql::values,
};

record! {
    pub struct Identity in "identities" by (method, subject, issuer) {
        method: String,
        subject: String,
        issuer: String,
        account: u64,
        password_hash: Option<String>,
    }
}
locked!(
    Identity: (String, String, String),
    |(method, subject, _)| Lock::Identity(method.clone(), subject.clone()),
    |row| [Some(Lock::Account(row.account))]
);

impl Identity {
    pub fn of_account(account: u64) -> Scope<Self> {
        Scope::new(Lock::Account(account), "account = ?1", values![account])
    }

    pub fn of_any_issuer(method: &str, subject: &str) -> Scope<Self> {
        let (method, subject) = (method.to_owned(), subject.to_owned());
        let values = values![method, subject];
        Scope::new(Lock::Identity(method, subject), "method = ?1 AND subject = ?2", values)
    }
}

record! {
    pub struct Issuer in "issuers" by (name) { name: String, current_name: String }
}
locked!(Issuer: String, |_| Lock::Access);

record! {
    pub struct Tombstone in "tombstones" by (digest, account) {
        digest: String,
        account: u64,
        until_ms: u64,
    }
}
locked!(
    Tombstone: (String, u64),
    |(digest, _)| Tombstone::lock_of(digest),
    |row| [Some(Lock::Account(row.account))]
);

impl Tombstone {
    pub fn of_account(account: u64) -> Scope<Self> {
        Scope::new(Lock::Account(account), "account = ?1", values![account])
    }

    pub fn with_digest(digest: &str) -> Scope<Self> {
        Scope::new(Self::lock_of(digest), "digest = ?1", values![digest.to_owned()])
    }

    /// A migration made it and nothing changes it, so it needs no lock.
    pub fn secret() -> View<Secret> {
        View::new("secrets WHERE name = 'tombstones'", values![])
    }

    /// Stored digests must go on matching, so this never changes.
    pub fn digest(rows: &mut Rows, method: &str, subject: &str, issuer: &str) -> Attempt<String> {
        let key = rows.one(Self::secret())?.secret;
        let mut mac = Hmac::<Sha256>::new_from_slice(&key).expect("HMAC takes any length of key");
        for part in [method, subject, issuer] {
            mac.update(&(part.len() as u64).to_le_bytes());
            mac.update(part.as_bytes());
        }
        Ok(format!("{:x}", mac.finalize().into_bytes()))
    }

    fn lock_of(digest: &str) -> Lock {
        Lock::Identity("digest".into(), digest.into())
    }
}

/// Jobs pass over those that have ended, so this needs no lock.
pub fn prune_tombstones(rows: &mut Rows) {
    rows.execute("DELETE FROM tombstones WHERE until_ms <= ?1", values![rows.now_ms]);
}
