//! What only a server can do: refuse a log-in, speak TLS, go away, and cut a client off.

use std::{fs, net::TcpListener, sync::mpsc, thread, time::Duration};

use tessera_runtime::settings::{self, DatabaseLocation};
use tessera_test_postgres::{PASSWORD, PgBouncer, Postgres, psql};

use super::*;
use crate::{
    batch::Lock,
    migrate::version_if_any,
    sql::{Connection, Pace, Step, Transaction, values},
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
#[ignore = "needs PostgreSQL"]
fn revocations_versions_and_client_certificates_count() {
    let server = Postgres::start();
    let root = server.make_authority("own");
    let url = |options: &str| format!("{}?sslrootcert={}&{options}", server.url(), root.display());
    server.make_signed("server", "own");
    server.configure("ssl_max_protocol_version = 'TLSv1.2'\nssl_ca_file = '../own.crt'");
    server.serve_tls("server");

    let checking = |revoked| {
        let list = server.make_revocations("own", revoked);
        url(&format!("sslmode=verify-ca&sslcrl={}", list.display()))
    };
    assert!(is_encrypted(&checking(None)));
    check_refused(&checking(Some("server")), "Revoked");
    check_refused(&checking(Some("server")).replace("127.0.0.1", "localhost"), "Revoked");
    check_refused(&url("sslmode=require&ssl_min_protocol_version=TLSv1.3"), "ProtocolVersion");
    assert!(is_encrypted(&url("channel_binding=require")));
    check_refused(&url("channel_binding=require&sslmode=disable"), "channel binding");

    let certificate = server.make_signed("tessera", "own");
    let key = certificate.with_extension("key");
    server.admit("hostssl all all 127.0.0.1/32 cert");
    server.serve_tls("server");
    let known =
        format!("sslmode=require&sslcert={}&sslkey={}", certificate.display(), key.display());
    assert!(is_encrypted(&url(&known)));
    check_refused(
        &url(&format!("{known}&sslcertmode=disable")),
        "requires a valid client certificate",
    );
}

#[test]
fn a_direct_handshake_names_its_protocol_and_its_host_unless_told_not_to() {
    for (options, expected) in [("", Some("localhost")), ("&sslsni=0", None)] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let server = thread::spawn(move || {
            let (mut socket, mut acceptor) =
                (listener.accept().unwrap().0, rustls::server::Acceptor::default());
            let accepted = loop {
                assert!(acceptor.read_tls(&mut socket).unwrap() > 0);
                if let Some(accepted) = acceptor.accept().map_err(|it| it.0).unwrap() {
                    break accepted;
                }
            };
            let hello = accepted.client_hello();
            assert_eq!(hello.alpn().map(Vec::from_iter), Some(vec![&b"postgresql"[..]]));
            assert_eq!(hello.server_name(), expected);
        });
        let query = format!("hostaddr=127.0.0.1&sslmode=require&sslnegotiation=direct{options}");
        // It hangs up as a server before version 17 does.
        check_refused(&format!("postgres://ada@localhost:{port}/game?{query}"), "PostgreSQL 17");
        server.join().unwrap();
    }
}

/// The schemas that hold a world.
fn worlds(server: &Postgres) -> String {
    let sql = "SELECT string_agg(schemaname, ' ' ORDER BY schemaname) FROM pg_tables";
    psql(&server.url(), &format!("{sql} WHERE tablename = 'placement'"))
}

fn version_at(url: &str) -> Option<u64> {
    let mut connection = Connection::open(&at(url), Access::Read).unwrap();
    connection.slowly(Access::Read, version_if_any).unwrap()
}

#[test]
#[ignore = "needs PostgreSQL and PgBouncer"]
fn a_schema_of_its_own_serves_all_work_directly_and_through_a_pooler() {
    let server = Postgres::start();
    let (direct, pooler) = (server.make_user("game"), PgBouncer::start(server.port(), 1));
    let pooled = pooler.url().replacen("tessera", "game", 1);
    psql(&server.url(), "GRANT CREATE ON DATABASE postgres TO game");
    psql(&server.url(), "CREATE TABLE migrations AS SELECT 99 AS version");
    for url in [&direct, &pooled] {
        assert_eq!((version_at(url), Database::holds_world(&at(url)).unwrap()), (None, false));
        assert_eq!(psql(&server.url(), "SELECT to_regnamespace('tessera')"), "");
        let mut database = populate(Database::open(&at(url)).unwrap());
        assert_eq!(apply(&mut database, checkpoint(1, 1, 1, 10)), DONE);
        database.connection.reclaim().unwrap();
        assert!(version_at(url).is_some() && Database::holds_world(&at(url)).unwrap());
        assert_eq!(
            (Database::audit(&at(url)).unwrap().characters, &*worlds(&server)),
            (1, "tessera")
        );
        // Each commit's statements are prepared after it, when its search path no longer holds.
        let inserts = "SELECT COUNT(*) FROM pg_prepared_statements WHERE statement LIKE 'INSERT%'";
        assert_eq!(database.number(inserts) > 0, url == &direct);
        assert_eq!(psql(&pooled, "SHOW search_path"), "\"$user\", public");
        psql(&server.url(), "DROP SCHEMA tessera CASCADE");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_search_path_of_the_url_or_the_user_keeps_worlds_apart() {
    let server = Postgres::start();
    let with_path = |path: &str| format!("{}?options=-csearch_path%3D{path}", server.url());
    let user = server.make_user("game");
    populate(Database::open(&at(&server.url())).unwrap());
    check_refused(&user, "the schema tessera holds a world that this user may not use");
    check_refused(&with_path("absent"), "names no schema");
    psql(
        &server.url(),
        r#"CREATE SCHEMA "Second"; CREATE SCHEMA third AUTHORIZATION game;
           ALTER ROLE game SET search_path = third"#,
    );
    for url in [with_path("%22Second%22,tessera"), user] {
        Database::open(&at(&url)).unwrap();
        assert_eq!(Database::audit(&at(&url)).unwrap().characters, 0);
    }
    assert_eq!(worlds(&server), "Second tessera third");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_user_who_may_make_only_tables_gets_them_there_unless_a_name_is_taken() {
    let server = Postgres::start();
    let url = server.make_user("game");
    check_refused(&url, "permission denied for database postgres; make an empty schema");
    psql(&server.url(), "GRANT CREATE ON SCHEMA public TO game");
    for table in ["migrations", "accounts"] {
        psql(&url, &format!("CREATE TABLE {table} (version BIGINT)"));
        check_refused(&url, &format!("\"{table}\" already exists, and is not Tessera's"));
        psql(&url, &format!("DROP TABLE {table}"));
    }
    populate(Database::open(&at(&url)).unwrap());

    // As a world of release 0.1.0 does, it stays where it is, wherever that is on the path.
    psql(&server.url(), "CREATE SCHEMA game AUTHORIZATION game");
    for url in [url, server.url()] {
        assert_eq!(Database::open(&at(&url)).unwrap().audit_now().unwrap().characters, 1);
    }
    assert_eq!(worlds(&server), "public");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_urls_file_may_change_the_user_but_not_the_database() {
    let (server, file) = (Postgres::start(), tempfile::NamedTempFile::new().unwrap());
    fs::write(&file, server.url()).unwrap();
    let settings = settings::Database { url_file: Some(file.path().into()), ..Default::default() };
    let database = Database::open(&settings.location().unwrap()).unwrap();
    let successor = server.make_user("game");
    psql(&server.url(), "GRANT tessera TO game");
    psql(&server.url(), "CREATE DATABASE postgres_other");
    for url in [successor, format!("{}_other", server.url())] {
        fs::write(&file, url).unwrap();
        let mut sibling =
            Database { connection: database.connection.sibling(Access::Read).unwrap() };
        assert_eq!(sibling.number("SELECT COUNT(*) FROM access WHERE current_user = 'game'"), 1);
    }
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
    // This user's search path does not lead to the tables.
    let url = server.make_user("game");
    psql(&server.url(), "GRANT CREATE ON DATABASE postgres TO game");
    let open = || Database::open(&at(&url)).unwrap();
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
