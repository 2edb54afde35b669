//! Accounts, the identities that lead to them, and their requests, each of which is decided once.

use tessera_proto::{
    client::{LoggedIn, Refusal, Refused},
    cluster::{FindAccount, Register, SigningKey, StoredPassword},
};

use super::{Outcome, access, character_list, refusal, refused};
use crate::{
    batch::{Attempt, Rows, Series},
    tables::{
        accounts::{Account, Identity, Secret},
        characters::Character,
        decode_any, encode,
        receipts::{Cause, Receipt},
    },
};

const PASSWORD: &str = "password";
/// The secret that signs resume tokens.
pub const RESUME_KEY: &str = "resume";

/// The number of the session or character that a request made, or 0.
pub type Decision = Result<u64, Refused>;

pub fn find(rows: &mut Rows, FindAccount { method, subject }: &FindAccount) -> Attempt<Outcome> {
    // It may have been deleted while its password was being checked.
    if method == PASSWORD && password_hash(rows, subject)?.is_none() {
        return Ok(refused(Refusal::BadCredential, access::DELETED));
    }
    log_in(rows, method, subject, None)
}

pub fn find_password(rows: &mut Rows, subject: &str) -> Attempt<Outcome> {
    let hash = password_hash(rows, subject)?.unwrap_or_default();
    Ok(Outcome::Password(StoredPassword { hash }))
}

pub fn register(rows: &mut Rows, Register { subject, hash }: &Register) -> Attempt<Outcome> {
    if password_hash(rows, subject)?.is_some_and(|stored| stored != *hash) {
        return Ok(refused(Refusal::NameTaken, "another account has that name"));
    }
    log_in(rows, PASSWORD, subject, Some(hash.clone()))
}

pub fn agree_on_key(rows: &mut Rows, proposed: &SigningKey) -> Attempt<Outcome> {
    let first = || Secret { name: RESUME_KEY.into(), secret: proposed.key.clone().into() };
    let agreed = rows.get(RESUME_KEY.into())?.unwrap_or_else(first);
    let key = agreed.secret.to_vec();
    rows.put(agreed).map(|()| Outcome::Key(SigningKey { key }))
}

pub fn refuse(reason: Refusal, detail: &str) -> Attempt<Decision> {
    Ok(Err(refusal(reason, detail)))
}

pub fn once(
    rows: &mut Rows,
    account: u64,
    nonce: u64,
    decide: impl FnOnce(&mut Rows) -> Attempt<Decision>,
) -> Attempt<Decision> {
    let cause = Cause::account(account, nonce);
    cause.want(rows);
    if rows.get::<Account>(account)?.is_none() {
        return refuse(Refusal::BadCredential, "there is no such account");
    }
    if let Some(Receipt { made, refusal, .. }) = cause.find(rows)? {
        return Ok(decode_any(&refusal)?.map_or(Ok(made.unwrap_or(0)), Err));
    }
    let decision = rows.unless_refused(decide)?;
    let (made, refusal) = (decision.as_ref().ok().copied(), decision.as_ref().err().map(encode));
    rows.put(Receipt { made, refusal, ..cause.receipt(rows.now_ms) }).map(|()| decision)
}

fn password_hash(rows: &mut Rows, subject: &str) -> Attempt<Option<String>> {
    let identity = rows.get::<Identity>((PASSWORD.into(), subject.into()))?;
    Ok(identity.map(|it| it.password_hash.unwrap_or_default()))
}

/// Makes the account if the identity is new.
fn log_in(
    rows: &mut Rows,
    method: &str,
    subject: &str,
    password_hash: Option<String>,
) -> Attempt<Outcome> {
    let (method, subject) = (method.to_owned(), subject.to_owned());
    let account = match rows.get::<Identity>((method.clone(), subject.clone()))? {
        Some(identity) => identity.account,
        None => {
            let account = rows.new_id(Series::Accounts);
            rows.put(Account { id: account, created_ms: rows.now_ms, ..Account::default() })?;
            rows.put(Identity { method, subject, account, password_hash })?;
            account
        }
    };
    rows.want(Character::of_account(account));
    Ok(match access::bar(rows, account)? {
        Some(refusal) => Outcome::Refused(refusal),
        None => Outcome::Account(LoggedIn {
            account,
            characters: character_list::shown(rows, account)?,
        }),
    })
}
