//! The one place that knows the database driver. Jobs see a transaction, values and rows.

use std::{
    path::Path,
    time::{Duration, SystemTime},
};

use prost::Message;
use rusqlite::{
    OpenFlags, ToSql, TransactionBehavior, params_from_iter,
    types::{ToSqlOutput, ValueRef},
};

use crate::error::{Error, Result};

/// How long to wait for another process's write.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
/// More than there are statements.
const STATEMENTS_CACHED: usize = 256;

pub struct Connection(rusqlite::Connection);

impl Connection {
    pub fn open(path: &Path) -> Result<Self> {
        let connection = Self::configured(rusqlite::Connection::open(path)?)?;
        // FULL, since a job is acknowledged as committed and must then outlive a power cut.
        connection.0.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")?;
        Ok(connection)
    }

    pub fn open_read_only(path: &Path) -> Result<Self> {
        Self::configured(rusqlite::Connection::open_with_flags(
            path,
            OpenFlags::SQLITE_OPEN_READ_ONLY,
        )?)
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

    /// Commits if `work` succeeds, and otherwise rolls back.
    pub fn write<T>(&mut self, work: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        // A read that turns into a write can fail at once, whatever the busy time-out.
        self.transact(TransactionBehavior::Immediate, work)
    }

    /// `work` sees one instant of the database.
    pub fn read<T>(&mut self, work: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        self.transact(TransactionBehavior::Deferred, work)
    }

    /// SQLite runs in this process, so its clock is this machine's.
    pub fn time_ms(&mut self) -> Result<u64> {
        Ok(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64)
    }

    fn transact<T>(
        &mut self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<T> {
        let now_ms = self.time_ms()?;
        let mut transaction =
            Transaction { inner: self.0.transaction_with_behavior(behavior)?, now_ms };
        let value = work(&mut transaction)?;
        transaction.inner.commit()?;
        Ok(value)
    }
}

pub struct Transaction<'a> {
    inner: rusqlite::Transaction<'a>,
    pub now_ms: u64,
}

impl Transaction<'_> {
    /// Returns how many rows changed.
    pub fn execute(&mut self, sql: &str, values: &[Value]) -> Result<u64> {
        Ok(self.inner.prepare_cached(sql)?.execute(params_from_iter(values))? as u64)
    }

    pub fn execute_script(&mut self, sql: &str) -> Result<()> {
        Ok(self.inner.execute_batch(sql)?)
    }

    /// Undoes what `work` wrote if it fails. The transaction goes on either way.
    pub fn attempt<T, E: From<Error>>(
        &mut self,
        work: impl FnOnce(&mut Self) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        self.execute("SAVEPOINT attempt", &[])?;
        let result = work(self);
        if result.is_err() {
            self.execute("ROLLBACK TO SAVEPOINT attempt", &[])?;
        }
        self.execute("RELEASE SAVEPOINT attempt", &[])?;
        result
    }

    pub fn all<T>(
        &mut self,
        sql: &str,
        values: &[Value],
        mut read: impl FnMut(Row) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.inner.prepare_cached(sql)?;
        statement.query_and_then(params_from_iter(values), |row| read(Row(row)))?.collect()
    }

    /// For a query that gives at most one row.
    pub fn one<T>(
        &mut self,
        sql: &str,
        values: &[Value],
        read: impl FnMut(Row) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, values, read)?.pop())
    }

    /// For a query that gives one number. No row reads as 0.
    pub fn number(&mut self, sql: &str, values: &[Value]) -> Result<u64> {
        Ok(self.one(sql, values, |row| row.number(0))?.unwrap_or(0))
    }

    /// Raises a counter, which starts at 1.
    pub fn next(&mut self, counter: &str) -> Result<u64> {
        self.number(
            "INSERT INTO counters (name, value) VALUES (?1, 1)
             ON CONFLICT (name) DO UPDATE SET value = counters.value + 1 RETURNING value",
            values![counter],
        )
    }
}

pub struct Row<'a>(&'a rusqlite::Row<'a>);

impl Row<'_> {
    /// NULL reads as 0.
    pub fn number(&self, column: usize) -> Result<u64> {
        Ok(self.signed(column)?.cast_unsigned())
    }

    /// NULL reads as 0.
    pub fn signed(&self, column: usize) -> Result<i64> {
        Ok(self.0.get::<_, Option<i64>>(column)?.unwrap_or(0))
    }

    /// NULL reads as empty.
    pub fn text(&self, column: usize) -> Result<String> {
        Ok(self.0.get::<_, Option<String>>(column)?.unwrap_or_default())
    }

    pub fn bytes(&self, column: usize) -> Result<Option<Vec<u8>>> {
        Ok(self.0.get(column)?)
    }

    pub fn message<M: Message + Default>(&self, column: usize) -> Result<Option<M>> {
        self.bytes(column)?.map(|bytes| M::decode(&bytes[..]).map_err(Error::Damaged)).transpose()
    }
}

/// A statement's parameter, written `?1`, `?2`...
pub enum Value<'a> {
    Null,
    Flag(bool),
    Number(i64),
    Text(&'a str),
    Bytes(&'a [u8]),
}

macro_rules! values {
    ($($value:expr),* $(,)?) => { &[$($crate::sql::Value::from($value)),*] };
}
pub(crate) use values;

/// SQL has no unsigned numbers; the bits are kept.
impl From<u64> for Value<'_> {
    fn from(number: u64) -> Self {
        Self::Number(number.cast_signed())
    }
}

impl From<u32> for Value<'_> {
    fn from(number: u32) -> Self {
        Self::Number(number.into())
    }
}

impl From<i64> for Value<'_> {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl From<i32> for Value<'_> {
    fn from(number: i32) -> Self {
        Self::Number(number.into())
    }
}

impl From<bool> for Value<'_> {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a String> for Value<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a Vec<u8>> for Value<'a> {
    fn from(bytes: &'a Vec<u8>) -> Self {
        Self::Bytes(bytes)
    }
}

impl<T: Into<Self>> From<Option<T>> for Value<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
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
