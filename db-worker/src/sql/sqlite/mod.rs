//! The SQLite driver.

mod convert;
pub mod files;
mod reserve;

use std::{
    fs,
    path::{self, Path},
    time::{Duration, SystemTime},
};

use rusqlite::{OpenFlags, config::DbConfig, ffi, params_from_iter};
use tempfile::NamedTempFile;

use self::reserve::Reserve;
use super::{Access, Driver, Row, Value, Visitor};
use crate::error::{Error, Result};

/// How long to wait for another process's write.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
/// More than there are statements.
const STATEMENTS_CACHED: usize = 256;
/// A long reader or a large world stretches the write-ahead log. It is then cut back to this.
const LOG_BYTES_KEPT: u64 = 16 << 20;

pub struct Sqlite {
    connection: rusqlite::Connection,
    /// Only one that writes to a file has it.
    reserve: Option<Reserve>,
    /// Why SQLite has rolled the open transaction back by itself, as it may for a full disk.
    /// Further statements would each commit alone, so they fail with this instead.
    aborted: Option<ffi::Error>,
}

impl Sqlite {
    pub fn open(path: &Path, access: Access) -> Result<Self> {
        // SQLite would take a name that starts with `file:` for a URI.
        let path = path::absolute(path).map_err(Error::Io)?;
        if access == Access::Read {
            fs::metadata(&path).map_err(Error::Io)?;
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY;
            return Self::configured(rusqlite::Connection::open_with_flags(path, flags)?);
        }
        if let Some(folder) = path.parent().filter(|_| !path.exists()) {
            fs::create_dir_all(folder).map_err(Error::Io)?;
            // It will hold password hashes, and SQLite would let everyone read it. If this fails,
            // another has made it, or SQLite will say what is wrong.
            let private = NamedTempFile::new_in(folder).map(NamedTempFile::into_temp_path);
            let _ = private.map(|file| file.persist_noclobber(&path));
        }
        let mut sqlite = Self::configured(rusqlite::Connection::open(&path)?)?;
        let reserve = Reserve::beside(&path);
        sqlite.make_durable().inspect_err(|error| {
            if matches!(error, Error::Full(_)) {
                reserve.release();
            }
        })?;
        sqlite.reserve = Some(reserve);
        Ok(sqlite)
    }

    pub fn in_memory() -> Result<Self> {
        Self::configured(rusqlite::Connection::open_in_memory()?)
    }

    fn configured(connection: rusqlite::Connection) -> Result<Self> {
        connection.busy_timeout(BUSY_TIMEOUT)?;
        connection.set_prepared_statement_cache_capacity(STATEMENTS_CACHED);
        // Or a statement whose plan might depend on its values is compiled anew at each run.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        // Without the second, a deleted account would stay in the file's free space.
        connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")?;
        Ok(Self { connection, reserve: None, aborted: None })
    }

    /// A job is acknowledged as committed, and must then outlive a power cut. On macOS only
    /// `fullfsync` reaches the disk.
    fn make_durable(&mut self) -> Result<()> {
        self.set_journal_mode("wal")?;
        self.execute_script(&format!(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
             PRAGMA journal_size_limit = {LOG_BYTES_KEPT}"
        ))
    }

    /// SQLite declines by answering with the mode that it keeps.
    fn set_journal_mode(&self, mode: &str) -> Result<()> {
        let sql = format!("PRAGMA journal_mode = {mode}");
        let kept: String = self.connection.query_one(&sql, [], |row| row.get(0))?;
        if kept == mode {
            return Ok(());
        }
        Err(Error::Refused(format!("SQLite cannot change its journal from {kept} to {mode} here")))
    }

    fn run<T>(
        &mut self,
        statement: impl FnOnce(&rusqlite::Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        if let Some(cause) = self.aborted {
            return Err(rusqlite::Error::SqliteFailure(cause, None).into());
        }
        let was_in_transaction = !self.connection.is_autocommit();
        statement(&self.connection).map_err(|error| {
            if was_in_transaction && self.connection.is_autocommit() {
                self.aborted = error.sqlite_error().copied();
            }
            error.into()
        })
    }
}

impl Driver for Sqlite {
    fn begin(&mut self, access: Access) -> Result<u64> {
        let sql = match access {
            Access::Read => "BEGIN DEFERRED",
            // A read that turns into a write can fail at once, whatever the busy time-out.
            Access::Write => "BEGIN IMMEDIATE",
        };
        self.execute_each(sql, &[&[]])?;
        self.time_ms()
    }

    fn commit(&mut self) -> Result<()> {
        self.execute_each("COMMIT", &[&[]]).map(drop)
    }

    fn roll_back(&mut self) {
        self.aborted = None;
        // It fails if SQLite has rolled back by itself.
        let _ = self.connection.execute_batch("ROLLBACK");
    }

    /// It has none.
    fn lift_time_limits(&mut self) -> Result<()> {
        Ok(())
    }

    /// SQLite runs in this process, so its clock is this machine's.
    fn time_ms(&mut self) -> Result<u64> {
        Ok(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64)
    }

    fn make_do(&mut self) {
        if let Some(reserve) = &mut self.reserve {
            reserve.draw_on(&self.connection);
        }
    }

    fn has_room(&mut self, was_full: bool) -> bool {
        match &mut self.reserve {
            Some(reserve) => reserve.replenish(&self.connection),
            None => !was_full,
        }
    }

    fn execute_script(&mut self, sql: &str) -> Result<()> {
        self.run(|connection| connection.execute_batch(sql))
    }

    fn execute_each(&mut self, sql: &str, runs: &[&[Value]]) -> Result<Vec<u64>> {
        self.run(|connection| {
            let mut statement = connection.prepare_cached(sql)?;
            let run = |&values| Ok(statement.execute(params_from_iter(values))? as u64);
            runs.iter().map(run).collect()
        })
    }

    fn query(&mut self, sql: &str, values: &[Value], visit: &mut Visitor) -> Result<()> {
        self.run(|connection| {
            let mut statement = connection.prepare_cached(sql)?;
            let mut rows = statement.query(params_from_iter(values))?;
            while let Some(row) = rows.next()? {
                if let Err(error) = visit(Row(row)) {
                    return Ok(Err(error));
                }
            }
            Ok(Ok(()))
        })?
    }
}
