use tessera_test_postgres::{PgBouncer, Postgres, psql};

#[test]
#[ignore = "needs PostgreSQL and pgbouncer"]
fn its_clients_share_a_connection() {
    let server = Postgres::start();
    let pooler = PgBouncer::start(server.port(), 1);
    let backend = || psql(&pooler.url(), "SELECT pg_backend_pid()");
    assert_eq!(backend(), backend());
}
