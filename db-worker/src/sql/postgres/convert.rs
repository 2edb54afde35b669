//! Between this crate's SQL, values and errors, and PostgreSQL's.

use std::{borrow::Cow, error::Error as StdError, io};

use bytes::BytesMut;
use tokio_postgres::{
    error::{DbError, Severity, SqlState},
    types::{IsNull, ToSql, Type, to_sql_checked},
};

use super::schema::HOW_TO_CHOOSE;
use crate::{
    error::{Error, Result},
    sql::{Value, value::Columns},
};

type Written = std::result::Result<IsNull, Box<dyn StdError + Send + Sync>>;

/// Puts `prefix` in place of the `?` of `?1`, except between quotes.
pub fn placeholders(sql: &str, prefix: &str) -> String {
    let translate = |(index, part): (usize, &str)| match index % 2 {
        0 => part.replace('?', prefix),
        _ => part.into(),
    };
    Vec::from_iter(sql.split('\'').enumerate().map(translate)).join("'")
}

pub enum Parameter<'a> {
    One(&'a Value),
    /// At least one, and all of one type.
    Many(Vec<&'a Value>),
}

impl Parameter<'_> {
    pub fn typed(&self) -> (&(dyn ToSql + Sync), Type) {
        let types = |value: &Value| match value {
            Value::Flag(_) => (Type::BOOL, Type::BOOL_ARRAY),
            Value::Number(_) => (Type::INT8, Type::INT8_ARRAY),
            Value::Text(_) => (Type::TEXT, Type::TEXT_ARRAY),
            Value::Bytes(_) => (Type::BYTEA, Type::BYTEA_ARRAY),
        };
        match self {
            Self::One(value) => (value, types(value).0),
            Self::Many(values) => (values, types(values[0]).1),
        }
    }
}

impl ToSql for Value {
    fn to_sql(&self, wanted: &Type, out: &mut BytesMut) -> Written {
        match self {
            Self::Flag(flag) => flag.to_sql_checked(wanted, out),
            Self::Number(number) => number.to_sql_checked(wanted, out),
            Self::Text(text) => text.as_deref().map(escape).to_sql_checked(wanted, out),
            Self::Bytes(bytes) => bytes.as_deref().to_sql_checked(wanted, out),
        }
    }

    /// Each kind of value checks for itself.
    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl Columns for tokio_postgres::Row {
    fn name(&self, column: usize) -> String {
        self.columns()[column].name().into()
    }

    fn flag(&self, column: usize) -> Result<Option<bool>> {
        Ok(self.try_get(column)?)
    }

    fn number(&self, column: usize) -> Result<Option<i64>> {
        Ok(match self.columns().get(column).map(|column| column.type_()) {
            Some(&Type::INT2) => self.try_get::<_, Option<i16>>(column)?.map(i64::from),
            Some(&Type::INT4) => self.try_get::<_, Option<i32>>(column)?.map(i64::from),
            _ => self.try_get(column)?,
        })
    }

    fn text(&self, column: usize) -> Result<Option<String>> {
        Ok(self.try_get::<_, Option<&str>>(column)?.map(unescape))
    }

    fn bytes(&self, column: usize) -> Result<Option<Vec<u8>>> {
        Ok(self.try_get(column)?)
    }
}

/// PostgreSQL's text cannot hold NUL. U+0001 escapes it, so that different texts stay different.
fn escape(text: &str) -> Cow<'_, str> {
    if !text.contains(['\0', '\u{1}']) {
        return text.into();
    }
    text.replace('\u{1}', "\u{1}1").replace('\0', "\u{1}0").into()
}

fn unescape(text: &str) -> String {
    if !text.contains('\u{1}') {
        return text.into();
    }
    text.replace("\u{1}0", "\0").replace("\u{1}1", "\u{1}")
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        if let Some(error) = error.as_db_error() {
            return from_server(error);
        }
        let cause = error.source();
        let text = cause.map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}"));
        // TLS reports a bad certificate or name as invalid data or input.
        let is_network =
            cause.and_then(|cause| cause.downcast_ref::<io::Error>()).is_some_and(|it| {
                !matches!(it.kind(), io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput)
            });
        if is_network || error.is_closed() { Self::Disconnected(text) } else { Self::Refused(text) }
    }
}

fn from_server(error: &DbError) -> Error {
    /// Connection, rollback, resources, operator's intervention, and system.
    const PASSING_CLASSES: [&str; 5] = ["08", "40", "53", "57", "58"];
    const CONTENDED: [SqlState; 2] =
        [SqlState::LOCK_NOT_AVAILABLE, SqlState::T_R_DEADLOCK_DETECTED];

    let (state, text) = (error.code(), error.message().replace(char::is_control, " "));
    let is_passing = *state == SqlState::IDLE_IN_TRANSACTION_SESSION_TIMEOUT
        || PASSING_CLASSES.iter().any(|class| state.code().starts_with(class));
    // A primary that has become a standby: another connection may find its successor.
    let is_demoted = *state == SqlState::READ_ONLY_SQL_TRANSACTION;
    if is_demoted || is_passing && error.parsed_severity() != Some(Severity::Error) {
        Error::Disconnected(text)
    } else if *state == SqlState::DISK_FULL {
        Error::Full(text)
    } else if *state == SqlState::OUT_OF_MEMORY {
        Error::TooManyLocks(text)
    } else if *state == SqlState::DUPLICATE_TABLE {
        Error::Refused(format!("{text}, and is not Tessera's; {HOW_TO_CHOOSE}"))
    } else if CONTENDED.contains(state) {
        Error::Contended(text)
    } else if is_passing {
        Error::Unavailable(text)
    } else {
        Error::Refused(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_placeholders_are_translated() {
        assert_eq!(placeholders("SELECT ?1, 'it''s ?2', ?12", "$"), "SELECT $1, 'it''s ?2', $12");
    }

    #[test]
    fn escaped_text_has_no_nul_and_comes_back_the_same() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let text = String::from_iter((0..6).map(|_| ['\0', '\u{1}', '0', '1'][rng.usize(..4)]));
            assert!(!escape(&text).contains('\0'));
            assert_eq!(unescape(&escape(&text)), text);
        }
    }
}
