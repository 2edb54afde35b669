//! What goes into a statement, and what comes out.

use prost::Message;

use crate::error::{Error, Result};

/// A driver's row. `None` is NULL.
pub(super) trait Columns {
    fn signed(&self, column: usize) -> Result<Option<i64>>;
    fn text(&self, column: usize) -> Result<Option<String>>;
    fn bytes(&self, column: usize) -> Result<Option<Vec<u8>>>;
}

pub struct Row<'a>(pub(super) &'a dyn Columns);

impl Row<'_> {
    /// NULL reads as 0.
    pub fn number(&self, column: usize) -> Result<u64> {
        Ok(self.signed(column)?.cast_unsigned())
    }

    /// NULL reads as 0.
    pub fn signed(&self, column: usize) -> Result<i64> {
        Ok(self.0.signed(column)?.unwrap_or(0))
    }

    /// NULL reads as empty.
    pub fn text(&self, column: usize) -> Result<String> {
        Ok(self.0.text(column)?.unwrap_or_default())
    }

    pub fn bytes(&self, column: usize) -> Result<Option<Vec<u8>>> {
        self.0.bytes(column)
    }

    pub fn message<M: Message + Default>(&self, column: usize) -> Result<Option<M>> {
        self.bytes(column)?.map(|bytes| M::decode(&bytes[..]).map_err(Error::Damaged)).transpose()
    }
}

/// A statement's parameter, written `?1`, `?2`...
#[derive(Debug)]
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
