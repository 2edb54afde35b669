//! A service on another database, and a database that goes back in time.

use std::{fs, process::Command};

use rustix::process::Signal;
use tessera_client::{Client, Error, proto::Refusal};
use tessera_test_postgres::{Postgres, psql};

use super::gems::{earn_gem, gems, sandbox};
use crate::{
    harness::{Cluster, Sandbox, eventually, signal},
    player::Player,
    service::{Bots, Service},
};

const GONE_BACK: &str = "the database has gone back in time";

/// A db-worker with these flags joins, and is refused in one line that has `expected`.
#[track_caller]
fn check_refused(sandbox: &Sandbox, cluster: &Cluster, flags: &str, expected: &str) {
    let words = format!("db-worker --registry {} {flags}", cluster.addresses("registry")[0]);
    let log = fs::File::create(sandbox.path("joiner.log")).unwrap();
    assert_eq!(Service::spawn(sandbox.command(&words).stderr(log)).exit_code(), Some(1));
    let log = fs::read_to_string(sandbox.path("joiner.log")).unwrap();
    assert!(log.starts_with("error: the cluster runs on the database with the id "), "{log}");
    assert!(log.contains(expected) && log.contains("database.url"), "{log}");
    assert_eq!(log.lines().count(), 1, "{log}");
}

#[test]
fn a_db_worker_on_any_other_database_is_refused_and_nobody_notices() {
    let sandbox = sandbox();
    drop(Cluster::start(&sandbox, "dev --world two --data staging"));
    let cluster = Cluster::start(&sandbox, "dev --world one");
    let bots = Bots::start(&sandbox, &[cluster.game()], "--count 10 --seconds 4");
    sandbox.json("backup copy.sqlite");

    check_refused(&sandbox, &cluster, "--data elsewhere", "does not hold it");
    assert!(!sandbox.path("elsewhere").exists());
    check_refused(&sandbox, &cluster, "--data staging", "is another, with the id");
    check_refused(&sandbox, &cluster, "--database copy.sqlite", "is a copy of it");
    let report = bots.finish();
    assert_eq!([&report["disconnects"], &report["commands_failed"]], [0, 0], "{report}");
    assert_eq!(cluster.log(), "");
}

#[test]
fn it_is_refused_even_while_no_other_db_worker_answers() {
    let sandbox = sandbox();
    let cluster = Cluster::start(&sandbox, "dev --world one");
    let worker = pid_of_db_worker(&cluster);
    signal(worker, Signal::STOP);
    check_refused(&sandbox, &cluster, "--data elsewhere", "does not hold it");
    signal(worker, Signal::CONT);
    assert!(!sandbox.path("elsewhere").exists());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_db_worker_that_joins_makes_no_table_in_an_empty_database() {
    let (server, sandbox) = (Postgres::start(), sandbox());
    let cluster = Cluster::start(&sandbox, "dev --world one");
    check_refused(&sandbox, &cluster, &format!("--database {}", server.url()), "does not hold it");
    assert_eq!(psql(&server.url(), "SELECT COUNT(*) FROM pg_stat_user_tables"), "0");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_cluster_starts_again_from_a_database_that_has_gone_back_in_time() {
    // Without the db-worker, only the other services know what was committed.
    for db_worker_dies_too in [false, true] {
        let (server, sandbox) = (Postgres::start(), sandbox());
        let cluster =
            Cluster::start(&sandbox, &format!("dev --world one --database {}", server.url()));
        let mut ada = Player::enter(cluster.game(), "Ada");
        earn_gem(&mut ada);
        let data = psql(&server.url(), "SHOW data_directory");
        let shell = |script| {
            assert!(Command::new("sh").args(["-c", script, &data]).status().unwrap().success());
        };
        server.crash();
        shell(r#"cp -a "$0" "$0.earlier""#);
        server.start_again();
        earn_gem(&mut ada);
        let mut bea = Player::enter(cluster.game(), "Bea");
        assert!(!cluster.log().contains(GONE_BACK), "a restart loses nothing");
        let (tokens, worker) = ([&mut ada, &mut bea].map(token), pid_of_db_worker(&cluster));

        server.crash();
        if db_worker_dies_too {
            signal(worker, Signal::KILL);
        }
        shell(r#"rm -r "$0" && mv "$0.earlier" "$0""#);
        server.start_again();
        [ada, bea].into_iter().for_each(|player| drop(player.disconnection()));
        eventually("the gateway is back", || resume(cluster.game(), &tokens[0]).filter(is_refusal));
        assert!(cluster.log().contains("commits that were acknowledged are lost"));
        let stops = || cluster.log().matches("so it must start again").count();
        eventually("all but the db-worker have stopped", || (stops() == 4).then_some(()));

        // The newcomer may get the ids that Bea had.
        let _cy = Player::enter(cluster.game(), "Cy");
        for token in &tokens {
            assert!(resume(cluster.game(), token).is_some_and(|it| is_refusal(&it)));
        }
        let mut ada = Player::enter(cluster.game(), "Ada");
        assert_eq!(gems(&mut ada), 1);
        earn_gem(&mut ada);
        assert_eq!(sandbox.json(&format!("audit --database {}", server.url()))["discrepancies"], 0);
    }
}

#[test]
fn a_token_opens_no_other_account_even_if_nobody_saw_the_database_go_back() {
    let (sandbox, words) = (sandbox(), "dev --world one --zone-nodes 1");
    drop(Cluster::start(&sandbox, words));
    let (database, copy) = (sandbox.path("tessera-data/tessera.sqlite"), sandbox.path("copy"));
    fs::copy(&database, &copy).unwrap();
    let lost = token(&mut Player::enter(Cluster::start(&sandbox, words).game(), "Ada"));
    fs::copy(&copy, &database).unwrap();

    let cluster = Cluster::start(&sandbox, words);
    let _bea = Player::enter(cluster.game(), "Bea");
    assert!(resume(cluster.game(), &lost).is_some_and(|it| is_refusal(&it)));
}

fn pid_of_db_worker(cluster: &Cluster) -> u32 {
    cluster.nodes().iter().find(|it| it.role == "db-worker").unwrap().pid
}

fn token(player: &mut Player) -> Vec<u8> {
    player.act(async |client| Ok(client.resume_token().unwrap().to_vec()))
}

/// Why it fails, if it does.
fn resume(game: &str, token: &[u8]) -> Option<Error> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async { Client::connect(game).await?.resume(token).await }).err()
}

fn is_refusal(error: &Error) -> bool {
    matches!(error, Error::Refused { reason: Refusal::BadCredential | Refusal::SessionOver, .. })
}
