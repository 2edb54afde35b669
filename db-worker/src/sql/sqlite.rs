//! The SQLite driver.

use std::{
    fs,
    path::Path,
    time::{Duration, SystemTime},
};

use rusqlite::{
    OpenFlags, ToSql, params_from_iter,
    types::{ToSqlOutput, ValueRef},
};

use super::{Access, Driver, Row, Value, Visitor, value::Columns};
use crate::error::{Error, Result};

/// How long to wait for another process's write.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
/// More than there are statements.
const STATEMENTS_CACHED: usize = 256;

pub struct Sqlite(rusqlite::Connection);

impl Sqlite {
    pub fn open(path: &Path, access: Access) -> Result<Self> {
        if access == Access::Read {
            fs::metadata(path).map_err(Error::Io)?;
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY;
            return Self::configured(rusqlite::Connection::open_with_flags(path, flags)?);
        }
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::Io)?;
        let sqlite = Self::configured(rusqlite::Connection::open(path)?)?;
        // FULL, since a job is acknowledged as committed and must then outlive a power cut.
        sqlite.0.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")?;
        Ok(sqlite)
    }

    pub fn in_memory() -> Result<Self> {
        Self::configured(rusqlite::Connection::open_in_memory()?)
    }

    fn configured(connection: rusqlite::Connection) -> Result<Self> {
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(STATEMENTS_CACHED);
        connection.execute_batch("PRAGMA foreign_keys = ON")?;
        Ok(Self(connection))
    }
}

impl Driver for Sqlite {
    fn begin(&mut self, access: Access) -> Result<u64> {
        self.execute_script(match access {
            Access::Read => "BEGIN DEFERRED",
            // A read that turns into a write can fail at once, whatever the busy time-out.
            Access::Write => "BEGIN IMMEDIATE",
        })?;
        self.time_ms()
    }

    fn commit(&mut self) -> Result<()> {
        self.execute_script("COMMIT")
    }

    fn roll_back(&mut self) {
        // It fails if SQLite has rolled back by itself.
        let _ = self.execute_script("ROLLBACK");
    }

    /// It has none.
    fn lift_time_limits(&mut self) -> Result<()> {
        Ok(())
    }

    /// SQLite runs in this process, so its clock is this machine's.
    fn time_ms(&mut self) -> Result<u64> {
        Ok(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64)
    }

    fn execute_script(&mut self, sql: &str) -> Result<()> {
        Ok(self.0.execute_batch(sql)?)
    }

    fn execute_each(&mut self, sql: &str, runs: &[&[Value]]) -> Result<Vec<u64>> {
        let mut statement = self.0.prepare_cached(sql)?;
        runs.iter().map(|&values| Ok(statement.execute(params_from_iter(values))? as u64)).collect()
    }

    fn query(&mut self, sql: &str, values: &[Value], visit: &mut Visitor) -> Result<()> {
        let mut statement = self.0.prepare_cached(sql)?;
        statement.query_and_then(params_from_iter(values), |row| visit(Row(row)))?.collect()
    }
}

impl Columns for rusqlite::Row<'_> {
    fn signed(&self, column: usize) -> Result<Option<i64>> {
        Ok(self.get(column)?)
    }

    fn text(&self, column: usize) -> Result<Option<String>> {
        Ok(self.get(column)?)
    }

    fn bytes(&self, column: usize) -> Result<Option<Vec<u8>>> {
        Ok(self.get(column)?)
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(ToSqlOutput::Borrowed(match *self {
            Self::Null => ValueRef::Null,
            Self::Flag(flag) => ValueRef::Integer(flag.into()),
            Self::Number(number) => ValueRef::Integer(number),
            Self::Text(text) => ValueRef::Text(text.as_bytes()),
            Self::Bytes(bytes) => ValueRef::Blob(bytes),
        }))
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::DatabaseBusy) => Self::Unavailable(error.to_string()),
            _ => Self::Refused(error.to_string()),
        }
    }
}
