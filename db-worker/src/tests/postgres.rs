//! What only a server can do: refuse a log-in, speak TLS, go away, and cut a client off.

use std::{sync::mpsc, thread, time::Duration};

use tessera_runtime::settings::DatabaseLocation;
use tessera_test_postgres::{PASSWORD, PgBouncer, Postgres, psql};

use super::*;
use crate::{
    batch::Lock,
    sql::{Pace, Step, Transaction, values},
};

fn at(url: &str) -> DatabaseLocation {
    DatabaseLocation::Postgres(url.to_owned().into())
}

/// Begins as a batch does, and takes character 1's lock.
fn begin(tx: &mut Transaction) -> crate::error::Result<()> {
    let lock = Step::Lock { keys: vec![values![Lock::Character(1).number(), true]], waits: true };
    tx.send(&[Step::Begin(Access::Write, Pace::Quick), lock], &mut |_, _, _| Ok(()))
}

fn script(sql: &str) -> Step {
    Step::Script(sql.into())
}

#[track_caller]
fn check_refused(url: &str, expected: &str) {
    let error = Database::open(&at(url)).err().expect("it was let in");
    let text = error.to_string();
    assert!(text.starts_with("postgres://") && text.contains(expected), "{text}");
    assert!(!error.is_transient() && !text.contains("sesame") && !text.contains('\n'), "{text}");
}

#[track_caller]
fn is_encrypted(url: &str) -> bool {
    let sql = "SELECT ssl::int FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
    Database::open(&at(url)).unwrap().number(sql) == 1
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_wrong_password_or_database_is_refused_for_good() {
    let server = Postgres::start();
    let url = server.url();
    check_refused(&url.replace(PASSWORD, "shut-sesame"), "password authentication failed");
    check_refused(&format!("{url}_not"), "does not exist");
    psql(&url, "CREATE DATABASE postgres_latin ENCODING LATIN1 TEMPLATE template0");
    check_refused(&format!("{url}_latin"), "its encoding is LATIN1, not UTF8");
    psql(&url, "ALTER USER tessera PASSWORD 'a@b?c/d'");
    Database::open(&at(&url.replace(PASSWORD, "a%40b%3Fc%2Fd"))).unwrap();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn each_sslmode_checks_what_it_does_in_libpq() {
    let server = Postgres::start();
    let url = |mode: &str| format!("{}?sslmode={mode}", server.url());
    assert!(!is_encrypted(&url("prefer")));
    check_refused(&url("require"), "does not support TLS");

    let [own, stranger] = ["own", "stranger"].map(|name| server.make_authority(name));
    let [own, stranger] = [own, stranger]
        .map(|root| move |mode: &str| format!("{}&sslrootcert={}", url(mode), root.display()));
    let misnamed = |url: String| url.replace("127.0.0.1", "localhost");
    server.make_signed("server", "own");
    server.serve_tls("server");
    assert!(!is_encrypted(&url("disable")) && !is_encrypted(&stranger("prefer")));
    for url in [server.url(), url("require"), own("verify-full"), misnamed(own("verify-ca"))] {
        assert!(is_encrypted(&url));
    }
    for mode in ["require", "verify-ca", "verify-full"] {
        check_refused(&stranger(mode), "UnknownIssuer");
    }
    check_refused(&misnamed(own("verify-full")), "not valid for name");
    check_refused(&format!("{}&sslrootcert=/no/such.crt", url("require")), "/no/such.crt");

    server.serve_tls("own");
    assert!(is_encrypted(&own("verify-full")));
    check_refused(&stranger("verify-ca"), "invalid peer certificate");
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn statements_are_prepared_on_a_direct_connection_with_or_without_tls_and_never_behind_a_pooler() {
    let prepares = |url: &str| {
        let mut database = populate(Database::open(&at(url)).unwrap());
        database.number("SELECT COUNT(*) FROM pg_prepared_statements") > 0
    };
    let server = Postgres::start();
    assert!(!prepares(&PgBouncer::start(server.port(), 1).url()));
    assert!(prepares(&server.url()));
    server.make_authority("own");
    server.serve_tls("own");
    assert!(prepares(&format!("{}?sslmode=require", server.url())));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn jobs_fail_while_the_server_is_away_and_not_after() {
    let server = Postgres::start();
    let mut database = populate(Database::open(&at(&server.url())).unwrap());
    server.stop();
    server.start_again();
    assert_eq!(apply(&mut database, checkpoint(1, 1, 1, 10)), DONE);

    server.crash();
    assert!(matches!(apply(&mut database, checkpoint(1, 1, 2, 20)), Outcome::Failed(_)));
    assert!(database.time_ms().unwrap_err().is_transient());
    server.start_again();
    assert_eq!(locate(&mut database).state, state(10));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_transaction_does_not_go_on_over_another_connection() {
    let server = Postgres::start();
    let mut database = Database::open(&at(&server.url())).unwrap();
    let result = database.connection.guarded(|tx| {
        begin(tx)?;
        server.stop();
        server.start_again();
        assert!(tx.run(script("UPDATE access SET max_players = 1")).is_err());
        tx.run(script("UPDATE access SET max_players = 2"))
    });
    assert!(result.unwrap_err().is_transient());
    assert_eq!(database.number("SELECT max_players FROM access"), 0);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn start_up_waits_for_the_server() {
    let server = Postgres::start();
    server.stop();
    let mut opening = std::pin::pin!(crate::shell::open(at(&server.url())));
    assert!(tokio::time::timeout(Duration::from_millis(200), &mut opening).await.is_err());
    server.start_again();
    opening.await.unwrap();
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_frozen_writer_is_cut_off_and_commits_nothing() {
    let server = Postgres::start();
    let open = || Database::open(&at(&server.url())).unwrap();
    let mut healthy = populate(open());
    // The second is as one that froze in mid-statement, which the server does not count as idle.
    for (round, setting) in (1..).zip(["", "SET LOCAL idle_in_transaction_session_timeout = 0"]) {
        let ((frozen, is_frozen), (wake, is_woken)) = (mpsc::channel(), mpsc::channel());
        let mut sleeper = open();
        let sleeper = thread::spawn(move || {
            sleeper.connection.guarded(|tx| {
                begin(tx)?;
                tx.run(script(&format!("UPDATE saves SET gold = 9; {setting}")))?;
                frozen.send(()).unwrap();
                is_woken.recv().unwrap();
                tx.run(Step::Commit { has_used_id: false })
            })
        });
        is_frozen.recv().unwrap();
        assert_eq!(apply(&mut healthy, checkpoint(1, 1, round, 10)), DONE);
        wake.send(()).unwrap();
        assert!(sleeper.join().unwrap().unwrap_err().is_transient());
        assert_eq!(healthy.inventory(1).unwrap().gold, 0);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_commit_waits_for_the_disk_whatever_the_servers_default() {
    let server = Postgres::start();
    for (default, expected) in [("off", "on"), ("remote_apply", "remote_apply")] {
        psql(&server.url(), &format!("ALTER DATABASE postgres SET synchronous_commit = {default}"));
        let mut database = Database::open(&at(&server.url())).unwrap();
        let sql = format!("SELECT (current_setting('synchronous_commit') = '{expected}')::int");
        let is_so = database.connection.guarded(|tx| begin(tx).and_then(|()| tx.number(&sql)));
        assert_eq!(is_so.unwrap(), Some(1), "{default}");
    }
}
