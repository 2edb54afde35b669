//! What goes into a statement, and what comes out.

use bytes::Bytes;
use smallvec::SmallVec;

use crate::error::{Error, Result};

/// `None` is NULL, which has a type too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Flag(Option<bool>),
    Number(Option<i64>),
    Text(Option<String>),
    Bytes(Option<Bytes>),
}

pub type Values = SmallVec<[Value; 2]>;

macro_rules! values {
    ($($value:expr),* $(,)?) => {
        smallvec::smallvec![$($crate::sql::Column::value(Some(&$value))),*]
    };
}
pub(crate) use values;

/// A driver's row. `None` is NULL, and a column of another type is an error.
pub(super) trait Columns {
    fn name(&self, column: usize) -> String;
    fn flag(&self, column: usize) -> Result<Option<bool>>;
    fn number(&self, column: usize) -> Result<Option<i64>>;
    fn text(&self, column: usize) -> Result<Option<String>>;
    fn bytes(&self, column: usize) -> Result<Option<Vec<u8>>>;
}

pub struct Row<'a>(pub(super) &'a dyn Columns);

impl Row<'_> {
    pub fn get<C: Column>(&self, column: usize) -> Result<C> {
        C::read(self, column)?.ok_or_else(|| self.misfit(column, "NULL"))
    }

    fn misfit(&self, column: usize, found: impl ToString) -> Error {
        Error::Misfit { column: self.0.name(column), found: found.to_string() }
    }
}

/// A Rust type that a column can hold. Only an `Option` can hold NULL.
pub trait Column: Sized {
    fn read(row: &Row, column: usize) -> Result<Option<Self>>;
    fn value(it: Option<&Self>) -> Value;
}

impl<C: Column> Column for Option<C> {
    fn read(row: &Row, column: usize) -> Result<Option<Self>> {
        C::read(row, column).map(Some)
    }

    fn value(it: Option<&Self>) -> Value {
        C::value(it.and_then(Option::as_ref))
    }
}

impl Column for bool {
    fn read(row: &Row, column: usize) -> Result<Option<Self>> {
        row.0.flag(column)
    }

    fn value(it: Option<&Self>) -> Value {
        Value::Flag(it.copied())
    }
}

/// SQL has no unsigned numbers; the bits are kept.
impl Column for u64 {
    fn read(row: &Row, column: usize) -> Result<Option<Self>> {
        Ok(row.0.number(column)?.map(i64::cast_unsigned))
    }

    fn value(it: Option<&Self>) -> Value {
        Value::Number(it.map(|it| it.cast_signed()))
    }
}

macro_rules! number_columns {
    ($($number:ty),*) => {$(
        impl Column for $number {
            fn read(row: &Row, column: usize) -> Result<Option<Self>> {
                let narrow = |wide| Self::try_from(wide).map_err(|_| row.misfit(column, wide));
                row.0.number(column)?.map(narrow).transpose()
            }

            fn value(it: Option<&Self>) -> Value {
                Value::Number(it.map(|&it| it.into()))
            }
        }
    )*};
}
number_columns!(i64, u32, i32);

impl Column for String {
    fn read(row: &Row, column: usize) -> Result<Option<Self>> {
        row.0.text(column)
    }

    fn value(it: Option<&Self>) -> Value {
        Value::Text(it.cloned())
    }
}

impl Column for Bytes {
    fn read(row: &Row, column: usize) -> Result<Option<Self>> {
        Ok(row.0.bytes(column)?.map(Self::from))
    }

    fn value(it: Option<&Self>) -> Value {
        Value::Bytes(it.cloned())
    }
}

/// A struct whose fields are columns of the same names. See [`row!`].
pub trait Typed: Clone + PartialEq + 'static {
    const COLUMNS: &[&str];

    fn read(row: &Row) -> Result<Self>;
    fn values(&self) -> Values;

    fn select(source: &str) -> String {
        format!("SELECT {} FROM {source}", Self::COLUMNS.join(", "))
    }
}

/// Declares a [`Typed`] struct. Its fields write the list of columns, so none can be misplaced.
macro_rules! row {
    ($(#[$about:meta])* $visibility:vis struct $name:ident {
        $($(#[$note:meta])* $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$about])*
        #[derive(Clone, Debug, Default, PartialEq)]
        $visibility struct $name {
            $($(#[$note])* pub $field: $type),*
        }

        impl $crate::sql::Typed for $name {
            const COLUMNS: &[&str] = &[$(stringify!($field)),*];

            fn read(row: &$crate::sql::Row) -> $crate::error::Result<Self> {
                let mut columns = 0..;
                Ok(Self { $($field: row.get(columns.next().unwrap_or_default())?),* })
            }

            fn values(&self) -> $crate::sql::Values {
                $crate::sql::values![$(self.$field),*]
            }
        }
    };
}
pub(crate) use row;
