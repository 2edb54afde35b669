//! Between this crate's values and errors, and SQLite's.

use rusqlite::{
    ErrorCode, ToSql, ffi,
    types::{Assign, ValueRef},
};

use crate::{
    error::{Error, Result},
    sql::{Value, value::Columns},
};

impl Columns for rusqlite::Row<'_> {
    fn name(&self, column: usize) -> String {
        self.as_ref().column_name(column).unwrap_or_default().into()
    }

    fn flag(&self, column: usize) -> Result<Option<bool>> {
        Ok(self.get(column)?)
    }

    fn number(&self, column: usize) -> Result<Option<i64>> {
        Ok(self.get(column)?)
    }

    fn text(&self, column: usize) -> Result<Option<String>> {
        Ok(self.get(column)?)
    }

    fn bytes(&self, column: usize) -> Result<Option<Vec<u8>>> {
        Ok(self.get(column)?)
    }
}

impl ToSql for Value {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        let value = match self {
            Self::Flag(flag) => flag.map(|flag| ValueRef::Integer(flag.into())),
            Self::Number(number) => number.map(ValueRef::Integer),
            Self::Text(text) => text.as_ref().map(|text| ValueRef::Text(text.as_bytes())),
            Self::Bytes(bytes) => bytes.as_deref().map(ValueRef::Blob),
        };
        value.unwrap_or(ValueRef::Null).to_sql(parameter)
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        /// SQLite says FULL only for ENOSPC, and only of the database and its log. These come of
        /// a quota, and of the log's index.
        const ALSO_FULL: [i32; 2] = [ffi::SQLITE_IOERR_WRITE, ffi::SQLITE_IOERR_SHMSIZE];

        let (text, detail) = (error.to_string(), error.sqlite_extended_error_code());
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::Full(text),
            _ if detail.is_some_and(|code| ALSO_FULL.contains(&code)) => Self::Full(text),
            Some(
                ErrorCode::DatabaseBusy
                | ErrorCode::FileLockingProtocolFailed
                | ErrorCode::OutOfMemory
                | ErrorCode::SystemIoFailure,
            ) => Self::Unavailable(text),
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Corrupt(text),
            _ => Self::Refused(text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(code: i32) -> Error {
        rusqlite::Error::SqliteFailure(ffi::Error::new(code), None).into()
    }

    #[test]
    fn what_is_the_machines_fault_may_pass_and_what_is_the_files_does_not() {
        for code in [ffi::SQLITE_FULL, ffi::SQLITE_IOERR_WRITE, ffi::SQLITE_IOERR_SHMSIZE] {
            assert!(matches!(error(code), Error::Full(_)), "{code}");
        }
        for code in [ffi::SQLITE_BUSY_RECOVERY, ffi::SQLITE_PROTOCOL, ffi::SQLITE_IOERR_FSYNC] {
            assert!(matches!(error(code), Error::Unavailable(_)), "{code}");
        }
        for code in [ffi::SQLITE_CORRUPT, ffi::SQLITE_CANTOPEN, ffi::SQLITE_CONSTRAINT_UNIQUE] {
            assert!(!error(code).is_transient(), "{code}");
        }
    }
}
