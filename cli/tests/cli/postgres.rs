//! A cluster that keeps its world in PostgreSQL, and databases that are not its alone.

use std::fs;

use rustix::process::Signal;
use tessera_test_postgres::{PASSWORD, Postgres, psql};

use crate::{
    harness::{Cluster, Sandbox},
    player::Player,
    refusals::check,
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

#[test]
#[ignore = "needs PostgreSQL"]
fn the_variables_of_libpq_protect_the_connection() {
    let (server, sandbox) = (Postgres::start(), Sandbox::new().with_open_map(16, 16));
    let url = server.url();
    drop(Cluster::start(&sandbox, &format!("dev --map open.map --monsters 0 --database {url}")));
    let audit = |query: &str, variables: &[(&str, &str)]| {
        let mut command = sandbox.command(&format!("audit --database {url}{query}"));
        let output = command.envs(variables.iter().copied()).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(error.lines().count() as i32), "{error}");
        error
    };
    for variable @ (name, _) in [
        ("PGSSLMODE", "require"),
        ("PGREQUIRESSL", "1"),
        ("PGCHANNELBINDING", "require"),
        ("PGSSLNEGOTIATION", "direct"),
        ("PGGSSENCMODE", "require"),
    ] {
        let error = audit("", &[variable]);
        assert!(error.contains(name) && error.contains("CHANGELOG.md"), "{name}: {error}");
    }
    assert_eq!(audit("?sslmode=disable", &[("PGSSLMODE", "require")]), "");

    let roots = ["own", "stranger"].map(|name| server.make_authority(name));
    server.make_signed("server", "own");
    server.serve_tls("server");
    let [own, stranger] = roots.map(|root| {
        audit("", &[("PGSSLMODE", "verify-full"), ("PGSSLROOTCERT", root.to_str().unwrap())])
    });
    assert!(own.is_empty() && stranger.contains("UnknownIssuer"), "{own}{stranger}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_new_world_leaves_another_programs_tables_alone() {
    let (server, sandbox) = (Postgres::start(), Sandbox::new().with_open_map(16, 16));
    let url = server.make_user("game");
    psql(&server.url(), "ALTER DATABASE postgres OWNER TO game");
    psql(
        &url,
        "CREATE TABLE migrations AS SELECT 2 AS version; CREATE TABLE accounts (email TEXT)",
    );
    let cluster =
        Cluster::start(&sandbox, &format!("dev --map open.map --monsters 0 --database {url}"));
    Player::enter(cluster.game(), "Ada").stroll();
    assert_eq!(psql(&url, "SELECT name FROM tessera.characters"), "Ada");
    assert_eq!(psql(&url, "SELECT * FROM migrations"), "2");
    assert_eq!(psql(&url, "SELECT COUNT(*) FROM pg_tables WHERE schemaname = 'public'"), "2");
}

#[test]
fn another_programs_sqlite_file_is_refused_and_not_changed() {
    let sandbox = Sandbox::new().with_open_map(16, 16);
    let other = rusqlite::Connection::open(sandbox.path("shop.db")).unwrap();
    other
        .execute_batch("CREATE TABLE migrations (id INTEGER, migration TEXT, batch INTEGER)")
        .unwrap();
    let before = fs::read(sandbox.path("shop.db")).unwrap();
    let mut dev = sandbox.command("dev --map open.map --monsters 0 --port 0 --database shop.db");
    check(&mut dev, 1, "shop.db: expected a Tessera world or an empty file, but it is another");
    check(
        &mut sandbox.command("audit --database shop.db"),
        1,
        "shop.db: it holds no Tessera world",
    );
    assert!(fs::read(sandbox.path("shop.db")).unwrap() == before);
}
