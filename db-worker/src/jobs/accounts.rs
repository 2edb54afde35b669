//! Accounts, the identities that lead to them, and their requests, each of which is decided once.

use tessera_proto::{
    client::{LoggedIn, Refusal, Refused, ResultCode},
    cluster::{FindAccount, Register, SigningKey, StoredPassword},
};

use super::{
    Outcome, access, character_list,
    identities::{self, JWT, Who},
    issuers,
    names::{self, FreeName},
    refusal, refused,
};
use crate::{
    batch::{Attempt, Rows, Series},
    tables::{
        accounts::{Account, Secret},
        characters::Character,
        decode_any, encode,
        identities::{Identity, Tombstone},
        receipts::{Cause, Receipt},
    },
};

const PASSWORD: &str = "password";
/// The secret that signs resume tokens.
pub const RESUME_KEY: &str = "resume";

/// The number of the session or character that a request made, or 0.
pub type Decision = Result<u64, Refused>;

pub fn find(rows: &mut Rows, job: &FindAccount) -> Attempt<Outcome> {
    let FindAccount { method, subject, issuer, name } = job;
    want(rows, method, subject);
    // Its gateway has presented it, but perhaps not to this copy of the database.
    if method == JWT {
        issuers::enrol(rows, issuer)?;
    }
    // It may have been deleted while its password was being checked.
    if method == PASSWORD && password_hash(rows, subject)?.is_none() {
        return Ok(refused(Refusal::BadCredential, access::DELETED));
    }
    log_in(rows, Who { method, subject, issuer }, name, None)
}

pub fn find_password(rows: &mut Rows, subject: &str) -> Attempt<Outcome> {
    let hash = password_hash(rows, subject)?.unwrap_or_default();
    Ok(Outcome::Password(StoredPassword { hash }))
}

pub fn register(rows: &mut Rows, Register { subject, hash, name }: &Register) -> Attempt<Outcome> {
    want(rows, PASSWORD, subject);
    if password_hash(rows, subject)?.is_some_and(|stored| stored != *hash) {
        return Ok(refused(Refusal::NameTaken, "another account has that name"));
    }
    log_in(rows, by_password(subject), name, Some(hash.clone()))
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
    let code = decision.is_err().then_some(ResultCode::Refused.into());
    rows.put(Receipt { made, refusal, code, ..cause.receipt(rows.now_ms) })?;
    if decision.is_err() {
        cause.forget_old_refusal(rows);
    }
    Ok(decision)
}

fn want(rows: &mut Rows, method: &str, subject: &str) {
    rows.want(Identity::of_any_issuer(method, subject));
    rows.want(Tombstone::secret());
}

fn by_password(subject: &str) -> Who<'_> {
    Who { method: PASSWORD, subject, issuer: "" }
}

fn password_hash(rows: &mut Rows, subject: &str) -> Attempt<Option<String>> {
    Ok(by_password(subject).identity(rows)?.map(|it| it.password_hash.unwrap_or_default()))
}

/// Makes the account if the identity is new. `name` is empty if its subject is no name.
fn log_in(
    rows: &mut Rows,
    who: Who,
    name: &str,
    password_hash: Option<String>,
) -> Attempt<Outcome> {
    let account = match who.identity(rows)? {
        Some(identity) => match who.ban_under_other_name(rows)? {
            None => identity.account,
            Some(until_ms) => {
                return Ok(refused(Refusal::Banned, &access::ban_notice("", until_ms)));
            }
        },
        None => match make(rows, who, name, password_hash)? {
            Ok(account) => account,
            Err(refusal) => return Ok(Outcome::Refused(refusal)),
        },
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

/// The ban of a deleted account of the same identity refuses it, and the mute passes on to it.
fn make(rows: &mut Rows, who: Who, name: &str, password_hash: Option<String>) -> Attempt<Decision> {
    let free = match name {
        "" => Ok(Ok(FreeName::default())),
        name => names::check(rows, who.method, name),
    };
    // The look that brings the skeletons and the tombstones draws the id too.
    let deleted =
        who.sanctioned_accounts(rows).inspect_err(|_| rows.want_ids(Series::Accounts, 1))?;
    let latest = |end_ms: fn(&Account) -> u64| deleted.iter().map(end_ms).max().unwrap_or(0);
    let (banned_until_ms, muted_until_ms) =
        (latest(|it| it.banned_until_ms), latest(|it| it.muted_until_ms));
    if banned_until_ms > rows.now_ms {
        return refuse(Refusal::Banned, &access::ban_notice("", banned_until_ms));
    }
    let free = match free? {
        Ok(free) => free,
        Err(refusal) => return Ok(Err(refusal)),
    };
    for account in deleted {
        identities::relieve(rows, Account { muted_until_ms: 0, ..account })?;
    }
    let (account, created_ms) = (rows.new_id(Series::Accounts), rows.now_ms);
    rows.put(Account { id: account, created_ms, muted_until_ms, ..Account::default() })?;
    free.give(rows, account, account)?;
    let [method, subject, issuer] = [who.method, who.subject, who.issuer].map(String::from);
    rows.put(Identity { method, subject, issuer, account, password_hash }).map(|()| Ok(account))
}
