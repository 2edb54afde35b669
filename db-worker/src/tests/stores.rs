//! Runs the one suite on both databases: on SQLite, unless a variable names a PostgreSQL server.

use std::{env, process::Command};

use bytes::Bytes;
use tempfile::TempDir;
use tessera_runtime::settings::DatabaseLocation;
use tessera_test_postgres::{Postgres, new_schema};

use crate::{
    Database,
    sql::{Access, Step, row, values},
};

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

impl Database {
    /// Runs statements behind the jobs' backs.
    pub fn change(&mut self, sql: &str) {
        self.connection.slowly(Access::Write, |tx| tx.run(Step::Script(sql.into()))).unwrap();
    }

    /// The same for one, with these bytes as `?1`.
    pub fn set(&mut self, sql: &str, bytes: Vec<u8>) {
        let step = Step::Statement { sql: sql.into(), values: values![Bytes::from(bytes)] };
        self.connection.slowly(Access::Write, |tx| tx.run(step)).unwrap();
    }

    pub fn number(&mut self, sql: &str) -> u64 {
        self.connection.slowly(Access::Read, |tx| tx.number(sql)).unwrap().unwrap_or(0)
    }

    /// `source` gives a column `line`.
    pub fn lines(&mut self, source: &str) -> Vec<String> {
        row! {
            struct Line { line: String }
        }
        let lines = self.connection.slowly(Access::Read, |tx| tx.all::<Line>(source)).unwrap();
        lines.into_iter().map(|it| it.line).collect()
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
