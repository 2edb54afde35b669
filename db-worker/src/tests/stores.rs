//! Runs the one suite on both databases: on SQLite, unless a variable names a PostgreSQL server.

use std::{env, process::Command};

use tempfile::TempDir;
use tessera_runtime::settings::DatabaseLocation;
use tessera_test_postgres::{Postgres, new_schema};

use crate::Database;

const SERVER_VARIABLE: &str = "TESSERA_TEST_POSTGRES";

/// A place for a database of one test's own, which many may open.
pub struct Scratch {
    pub location: DatabaseLocation,
    _folder: TempDir,
}

impl Scratch {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file = || DatabaseLocation::Sqlite(folder.path().join("world.db"));
        Self { location: schema().unwrap_or_else(file), _folder: folder }
    }

    pub fn open(&self) -> Database {
        Database::open(&self.location).unwrap()
    }
}

pub fn empty_database() -> Database {
    schema().map_or_else(Database::in_memory, |schema| Database::open(&schema)).unwrap()
}

pub fn is_postgres() -> bool {
    env::var_os(SERVER_VARIABLE).is_some()
}

/// A query for a number that changes with any write to the valuables.
pub fn count_of_writes() -> &'static str {
    if is_postgres() {
        "SELECT SUM(xmin::text::bigint)::bigint FROM (
             SELECT xmin FROM counters UNION ALL SELECT xmin FROM grounds
             UNION ALL SELECT xmin FROM items UNION ALL SELECT xmin FROM inventories
         ) AS writers"
    } else {
        "SELECT total_changes()"
    }
}

fn schema() -> Option<DatabaseLocation> {
    env::var(SERVER_VARIABLE).ok().map(|url| DatabaseLocation::Postgres(new_schema(&url).into()))
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_whole_suite_passes_on_postgres() {
    let server = Postgres::start();
    let mut suite = Command::new(env::current_exe().unwrap());
    let output = suite.env(SERVER_VARIABLE, server.url()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    let sql = "SELECT COUNT(*) FROM pg_tables WHERE tablename = 'ledger'";
    let databases: u32 = tessera_test_postgres::psql(&server.url(), sql).parse().unwrap();
    assert!(databases >= 30, "only {databases} databases were made there");
}
