//! The SQLite driver.

mod convert;
pub mod files;
mod reserve;

use std::{
    fs,
    path::{self, Path, PathBuf},
    time::{Duration, SystemTime},
};

use rusqlite::{OpenFlags, config::DbConfig, params_from_iter};
use tempfile::NamedTempFile;

use self::reserve::Reserve;
use super::{
    Access, Dialect, Driver, Row, Step, Values, Visitor,
    step::{equations, numbered},
    values,
};
use crate::error::{Error, Result};

/// How long to wait for another process's write.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
/// More than there are statements.
const STATEMENTS_CACHED: usize = 256;
/// A long reader or a large world stretches the write-ahead log. It is then cut back to this.
const LOG_BYTES_KEPT: u64 = 16 << 20;

const HAS_TABLES: &str = "
    SELECT EXISTS (SELECT 1 FROM pragma_table_info('migrations') WHERE name = 'applied_ms')
    AND EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'placement')";
/// The reserve may have left `slack` behind.
const ANY_TABLE: &str = "
    SELECT MIN(name) FROM sqlite_schema
    WHERE type = 'table' AND name NOT GLOB 'sqlite_*' AND name <> 'slack'";
const RAISE_SEQUENCE: &str = "UPDATE sequences SET value = value + ?2 WHERE name = ?1";
const LAST_DRAWN: &str = "
    WITH RECURSIVE drawn (id, last) AS (
        SELECT value - ?2 + 1, value FROM sequences WHERE name = ?1
        UNION ALL SELECT id + 1, last FROM drawn WHERE id < last
    ) SELECT id FROM drawn";

pub struct Sqlite {
    connection: rusqlite::Connection,
    /// Only one that writes to a file has it.
    reserve: Option<Reserve>,
    path: Option<PathBuf>,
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
        // First, since even the journal's mode is stored in the file.
        sqlite.refuse_foreign().and_then(|()| sqlite.make_durable()).inspect_err(|error| {
            if matches!(error, Error::Full(_)) {
                reserve.release();
            }
        })?;
        (sqlite.reserve, sqlite.path) = (Some(reserve), Some(path));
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
        Ok(Self { connection, reserve: None, path: None })
    }

    fn refuse_foreign(&self) -> Result<()> {
        let sql = format!("{ANY_TABLE} AND NOT ({HAS_TABLES})");
        let table: Option<String> = self.connection.query_one(&sql, [], |row| row.get(0))?;
        table.map_or(Ok(()), |table| {
            Err(Error::Refused(format!(
                "expected a Tessera world or an empty file, but it is another program's database, \
                 with the table {table:?}; name another file in database.url (--database)"
            )))
        })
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

    fn execute_script(&mut self, sql: &str) -> Result<()> {
        Ok(self.connection.execute_batch(sql)?)
    }

    /// Runs a statement once for each set of values, and hands over its rows with the run's index.
    fn query(
        &self,
        sql: &str,
        runs: &[Values],
        visit: &mut dyn FnMut(usize, Row) -> Result<()>,
    ) -> Result<()> {
        let mut statement = self.connection.prepare_cached(sql)?;
        for (run, values) in runs.iter().enumerate() {
            let mut rows = statement.query(params_from_iter(values))?;
            while let Some(row) = rows.next()? {
                visit(run, Row(row))?;
            }
        }
        Ok(())
    }

    fn take(&mut self, step: &Step, visit: &mut dyn FnMut(usize, Row) -> Result<()>) -> Result<()> {
        let mut once = |sql: &str, values| self.query(sql, &[values], visit);
        match step {
            Step::Begin(Access::Read, _) => once("BEGIN DEFERRED", values![]),
            // A read that turns into a write can fail at once, whatever the busy time-out.
            Step::Begin(Access::Write, _) => once("BEGIN IMMEDIATE", values![]),
            // After some errors, such as a full disk, SQLite rolls back by itself. Further
            // statements would each commit alone.
            _ if self.connection.is_autocommit() => {
                Err(Error::Unavailable("the transaction has been rolled back".into()))
            }
            Step::Clock => once("SELECT ?1", values![now_ms()]),
            Step::Stamp => once(
                "SELECT ?1, next_id, (SELECT MAX(version) FROM migrations) FROM commits",
                values![now_ms()],
            ),
            Step::Lock { .. } | Step::Exclude { .. } => Ok(()),
            Step::Draw(values) => {
                once(RAISE_SEQUENCE, values.clone())?;
                once(LAST_DRAWN, values.clone())
            }
            Step::Select { sql, runs } => self.query(sql, runs, visit),
            Step::Statement { sql, values } => once(sql, values.clone()),
            Step::Script(sql) => self.execute_script(sql),
            Step::Insert { table, columns, rows } => {
                let (values, columns) = (numbered("?", columns.len()), columns.join(", "));
                self.query(
                    &format!("INSERT INTO {table} ({columns}) VALUES ({values})"),
                    rows,
                    visit,
                )
            }
            Step::Update { table, keys, columns, rows } => {
                let set = equations(columns, "?", keys.len() + 1, ", ");
                let same = equations(keys, "?", 1, " AND ");
                self.query(&format!("UPDATE {table} SET {set} WHERE {same}"), rows, visit)
            }
            Step::Delete { table, keys, rows } => {
                let same = equations(keys, "?", 1, " AND ");
                self.query(&format!("DELETE FROM {table} WHERE {same}"), rows, visit)
            }
            &Step::Commit { has_used_id } => {
                if has_used_id {
                    once(RAISE_SEQUENCE, values!["commits".to_owned(), 1u64])?;
                }
                once("COMMIT", values![])
            }
        }
    }
}

/// SQLite runs in this process, so its clock is this machine's.
fn now_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

impl Driver for Sqlite {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn sibling(&self, access: Access) -> Result<Box<dyn Driver>> {
        let alone = || Error::Refused("a database in memory has only one connection".into());
        Ok(Box::new(Self::open(self.path.as_ref().ok_or_else(alone)?, access)?))
    }

    fn has_tables(&mut self) -> Result<bool> {
        Ok(self.connection.query_one(HAS_TABLES, [], |row| row.get(0))?)
    }

    fn prepare_for_tables(&mut self) -> Result<()> {
        Ok(())
    }

    fn check_log_in(&mut self) {}

    fn send(&mut self, steps: &[Step], visit: &mut Visitor) -> Result<()> {
        let mut steps = steps.iter().enumerate();
        steps.try_for_each(|(index, step)| self.take(step, &mut |run, row| visit(index, run, row)))
    }

    fn roll_back(&mut self) {
        // It fails if SQLite has rolled back by itself.
        let _ = self.connection.execute_batch("ROLLBACK");
    }

    /// It does so at once.
    fn reclaim(&mut self) -> Result<()> {
        Ok(())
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
}
