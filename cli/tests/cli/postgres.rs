//! A cluster that keeps its world in PostgreSQL.

use std::fs;

use rustix::process::Signal;
use tessera_test_postgres::{PASSWORD, Postgres};

use crate::{
    harness::{Cluster, Sandbox},
    player::Player,
};

#[test]
#[ignore = "needs PostgreSQL"]
fn dev_outlives_a_restart_of_the_server_and_never_shows_the_password() {
    let (server, sandbox) = (Postgres::start(), Sandbox::new().with_open_map(64, 64));
    let database = format!("--database {}", server.url());
    let mut cluster =
        Cluster::start(&sandbox, &format!("dev --map open.map --monsters 0 {database}"));
    let _ada = Player::enter(cluster.game(), "Ada");
    server.crash();
    server.start_again();
    let _bob = Player::enter(cluster.game(), "Bob");

    for node in cluster.nodes() {
        let words = fs::read_to_string(format!("/proc/{}/cmdline", node.pid)).unwrap();
        assert!(!words.contains(PASSWORD), "{words}");
    }
    assert!(cluster.end(Signal::TERM).success());
    assert!(!cluster.log().contains(PASSWORD));
    let audit = sandbox.json(&format!("audit {database}"));
    assert_eq!([&audit["characters"], &audit["discrepancies"]], [2, 0]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_wrong_password_is_one_line() {
    let (server, sandbox) = (Postgres::start(), Sandbox::new().with_open_map(64, 64));
    let url = server.url().replace(PASSWORD, "shut-sesame");
    let cause = format!(":{}/postgres: password authentication failed", server.port());
    for words in ["dev --map open.map --monsters 0 --port 0", "audit"] {
        let output = sandbox.command(words).args(["--database", &url]).output().unwrap();
        let text = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), text.lines().count()), (Some(1), 1), "{text}");
        assert!(text.contains(&cause) && !text.contains("sesame"), "{text}");
    }
}
