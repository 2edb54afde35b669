//! What is done to an SQLite file as a whole.

use std::path::{self, Path};

use rusqlite::{Connection, OpenFlags};

use super::Sqlite;
use crate::{
    error::{Error, Result},
    sql::Access,
};

/// SQLite keeps parts of a database under its name with these added, and applies what it finds
/// there.
pub const SIDE_SUFFIXES: [&str; 3] = ["-wal", "-shm", "-journal"];

/// Writes one instant of a database, which may be in use, to an empty file. Writers do not wait.
pub fn copy(source: &Path, empty: &Path) -> Result<()> {
    let empty = path::absolute(empty).map_err(Error::Io)?;
    let name = empty.to_str().ok_or_else(|| Error::Refused("its path is not UTF-8".into()))?;
    Sqlite::open(source, Access::Read)?.connection.execute("VACUUM INTO ?1", [name])?;
    Ok(())
}

/// Reads every page, and compares each index with its table.
pub fn check_integrity(file: &Path) -> Result<()> {
    let Sqlite { connection, .. } = Sqlite::open(file, Access::Read)?;
    let result: String = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if result == "ok" { Ok(()) } else { Err(Error::Corrupt(result.replace('\n', " "))) }
}

/// Moves all that is in the write-ahead log into the file, which is then whole by itself. While
/// anything has the database open, this is `Unavailable`.
pub fn close_log(file: &Path) -> Result<()> {
    let file = path::absolute(file).map_err(Error::Io)?;
    let connection = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    Sqlite::configured(connection)?.set_journal_mode("delete")
}
