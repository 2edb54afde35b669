//! Issuers, and sanctions that outlast an account.

use std::{sync::Barrier, thread};

use tessera_proto::client::Refusal;

use super::*;
use crate::prune::Horizons;

const HOUR_MS: u64 = 3_600_000;

fn find(issuer: &str, subject: &str) -> Kind {
    let [method, subject, issuer] = ["jwt", subject, issuer].map(String::from);
    Kind::FindAccount(FindAccount { method, subject, issuer, name: String::new() })
}

fn account_in(outcome: Outcome) -> Result<u64, Refusal> {
    match outcome {
        Outcome::Account(found) => Ok(found.account),
        Outcome::Refused(refused) => Err(refused.reason()),
        other => panic!("{other:?}"),
    }
}

fn log_in(database: &mut Database, issuer: &str, subject: &str) -> Result<u64, Refusal> {
    account_in(apply(database, find(issuer, subject)))
}

fn present(database: &mut Database, name: &str, former_name: &str) -> Issuers {
    let job = PresentIssuer { name: name.into(), former_name: former_name.into() };
    let Outcome::Issuers(issuers) = apply(database, Kind::PresentIssuer(job)) else { panic!() };
    issuers
}

fn order(account: u64, kind: act::Kind) -> Kind {
    let player = Some(PlayerKey { kind: Some(player_key::Kind::Account(account)) });
    let key = fastrand::u64(..).to_string();
    Kind::Act(Act { key, player, kind: Some(kind), ..Act::default() })
}

/// Says whether it was done.
fn act(database: &mut Database, account: u64, kind: act::Kind) -> bool {
    let Outcome::Findings(found) = apply(database, order(account, kind)) else { panic!() };
    found.actions[0].refusal.is_empty()
}

fn ban(duration_ms: u64) -> act::Kind {
    act::Kind::Ban(Ban { duration_ms, message: String::new() })
}

fn erase() -> act::Kind {
    act::Kind::Erase(Erase {})
}

/// Gives the account that it had.
fn delete_under(database: &mut Database, subject: &str, sanction: act::Kind) -> u64 {
    let account = log_in(database, "a", subject).unwrap();
    assert!(act(database, account, sanction) && act(database, account, erase()));
    account
}

fn tombstones(database: &mut Database) -> u64 {
    database.number("SELECT COUNT(*) FROM tombstones")
}

#[test]
fn a_renamed_issuer_keeps_its_accounts_and_bans_under_all_its_names() {
    let database = &mut empty_database();
    let account = log_in(database, "a", "42");
    delete_under(database, "troll", ban(u64::MAX));
    assert!(log_in(database, "other", "troll").is_ok());
    assert!(present(database, "b", "mistyped").is_former_unknown);
    for (name, former_name) in [("b", "a"), ("b", "a"), ("c", "b"), ("a", "c"), ("c", "")] {
        assert_eq!(present(database, name, former_name).others, ["other"]);
        assert_eq!(log_in(database, name, "42"), account);
        assert_eq!(log_in(database, name, "troll"), Err(Refusal::Banned));
    }
    assert_eq!(log_in(database, "c", "new"), log_in(database, "a", "new"));
    assert_ne!(log_in(database, "other", "42"), account);
}

#[test]
fn a_second_account_under_another_name_of_the_issuer_is_no_way_round_a_ban() {
    let database = &mut empty_database();
    delete_under(database, "troll", ban(u64::MAX));
    assert!(log_in(database, "b", "troll").is_ok());
    present(database, "b", "a");
    assert_eq!(log_in(database, "b", "troll"), Err(Refusal::Banned));
}

#[test]
fn nothing_of_an_identity_is_kept_once_no_sanction_holds() {
    let database = &mut empty_database();
    delete_under(database, "innocent", ban(0));
    assert_eq!(tombstones(database), 0);

    let pardoned = delete_under(database, "pardoned", ban(u64::MAX));
    assert!(!act(database, pardoned, ban(HOUR_MS)) && act(database, pardoned, act::Kind::Mute(0)));
    assert_eq!(log_in(database, "a", "pardoned"), Err(Refusal::Banned));
    assert!(act(database, pardoned, ban(0)) && !act(database, pardoned, ban(0)));
    assert_eq!(tombstones(database), 0);

    delete_under(database, "loud", act::Kind::Mute(HOUR_MS));
    let heir = log_in(database, "a", "loud").unwrap();
    assert_eq!(database.number("SELECT MIN(id) FROM accounts WHERE muted_until_ms > 0"), heir);
    assert_eq!(tombstones(database), 0);

    delete_under(database, "patient", ban(HOUR_MS));
    delete_under(database, "troll", ban(2 * HOUR_MS));
    database.change("UPDATE tombstones SET until_ms = until_ms - 3600000");
    assert!(log_in(database, "a", "patient").is_ok());
    database.prune(Horizons { receipts_ms: 0, ledger_ms: 0, entries_max: 1 }).unwrap();
    assert_eq!((tombstones(database), log_in(database, "a", "troll")), (1, Err(Refusal::Banned)));
}

#[test]
fn two_databases_keep_different_digests_of_one_identity() {
    let [one, other] = [(); 2].map(|()| {
        let database = &mut empty_database();
        delete_under(database, "troll", ban(u64::MAX));
        database.lines("(SELECT digest AS line FROM tombstones) AS digests")
    });
    assert_ne!(one, other);
}

#[test]
fn a_log_in_in_the_batch_of_the_deletion_is_banned() {
    let database = &mut empty_database();
    let account = log_in(database, "a", "troll").unwrap();
    act(database, account, ban(u64::MAX));
    let batch = [find("a", "troll"), order(account, erase()), find("a", "troll")];
    let outcomes = database.apply(&batch.map(Job::from));
    for index in [0, 2] {
        assert_eq!(account_in(outcomes[index].kind.clone().unwrap()), Err(Refusal::Banned));
    }
    assert_eq!(tombstones(database), 1);
}

#[test]
fn log_ins_that_race_a_deletion_are_banned() {
    let scratch = Scratch::new();
    let (operator, player) = (&mut scratch.open(), &mut scratch.open());
    // A job that has failed is sent again, as callers do.
    let decide = |database: &mut Database, job: Kind| {
        let mut outcomes = (0..20).map(|_| apply(database, job.clone()));
        outcomes.find(|it| !matches!(it, Outcome::Failed(_))).unwrap()
    };
    for subject in (0..20).map(|round| round.to_string()) {
        let (account, start) = (log_in(player, "a", &subject).unwrap(), Barrier::new(2));
        act(operator, account, ban(u64::MAX));
        thread::scope(|scope| {
            scope.spawn(|| {
                start.wait();
                decide(operator, order(account, erase()))
            });
            start.wait();
            for _ in 0..5 {
                assert_eq!(account_in(decide(player, find("a", &subject))), Err(Refusal::Banned));
            }
        });
    }
    assert_eq!((tombstones(player), player.number("SELECT COUNT(*) FROM accounts")), (20, 20));
}
