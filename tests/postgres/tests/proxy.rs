//! The tests of the store trust the proxy to do what it says.

use std::{process::Command, thread, time::Duration};

use tessera_test_postgres::{CommitCounts, Postgres, Proxy, program, psql};

const COUNT: &str = "SELECT count(*) FROM marks";

fn start() -> (Postgres, Proxy) {
    let server = Postgres::start();
    psql(&server.url(), "CREATE TABLE marks ()");
    let proxy = Proxy::start(&server, Duration::from_millis(2));
    (server, proxy)
}

/// Sends each statement by itself, and says whether all were acknowledged.
fn send(proxy: &Proxy, statements: &[&str]) -> bool {
    let mut psql = Command::new(program("psql"));
    psql.args(["-X", "-d", &proxy.url()]).args(statements.iter().flat_map(|sql| ["-c", sql]));
    psql.output().unwrap().status.success()
}

fn commit_a_row(proxy: &Proxy) -> bool {
    send(proxy, &["BEGIN", "INSERT INTO marks DEFAULT VALUES", "COMMIT"])
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_cut_hides_whether_the_commit_landed() {
    let (server, proxy) = start();
    for (before, after, is_acknowledged, rows) in
        [(1.0, 0.0, false, "0"), (0.0, 1.0, false, "1"), (0.0, 0.0, true, "2")]
    {
        proxy.cut_commits(before, after);
        assert_eq!(commit_a_row(&proxy), is_acknowledged);
        assert_eq!(psql(&server.url(), COUNT), rows);
    }
    assert_eq!(proxy.commits(), CommitCounts { passed: 1, cut_before: 1, cut_after: 1 });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_held_commit_lands_once_it_is_released() {
    let (_server, proxy) = start();
    thread::scope(|scope| {
        let hold = proxy.hold_commits();
        let client = scope.spawn(|| commit_a_row(&proxy));
        hold.await_commit();
        assert_eq!(psql(&proxy.url(), COUNT), "0");
        drop(hold);
        assert!(client.join().unwrap());
    });
    assert_eq!(psql(&proxy.url(), COUNT), "1");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn each_statement_that_is_awaited_is_a_round_trip() {
    let (_server, proxy) = start();
    let [one, four] = [1, 4].map(|statements| {
        let before = proxy.round_trips();
        // The server hangs up, so the client's farewell cannot be counted late.
        let last = ["SELECT pg_terminate_backend(pg_backend_pid())"];
        send(&proxy, &[&vec![COUNT; statements][..], &last].concat());
        proxy.round_trips() - before
    });
    assert_eq!(four - one, 3);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn it_outlives_a_restart_of_the_server() {
    let (server, proxy) = start();
    server.stop();
    assert!(!commit_a_row(&proxy));
    server.start_again();
    assert!(commit_a_row(&proxy));
}
