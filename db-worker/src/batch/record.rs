//! Rows that jobs change.

use smallvec::SmallVec;

use super::Lock;
use crate::sql::{Column, Typed, Values, values};

pub type Locks = SmallVec<[Lock; 3]>;

/// A row of a table, with its key's columns first. See [`record!`].
pub trait Record: Typed + Locked {
    const TABLE: &str;
    const KEYS: &[&str];

    fn key(&self) -> Self::Key;
}

pub trait Locked {
    type Key: Key;

    fn lock(key: &Self::Key) -> Lock;

    /// The locks of the other scopes that hold this row. To change it takes them all, so that
    /// any one of them is enough to read it.
    fn other_locks(&self) -> Locks {
        Locks::new()
    }
}

pub trait Key: Ord + Clone + 'static {
    fn values(&self) -> Values;
}

impl Key for u64 {
    fn values(&self) -> Values {
        values![*self]
    }
}

impl Key for String {
    fn values(&self) -> Values {
        values![*self]
    }
}

impl<A: Column + Ord + Clone + 'static, B: Column + Ord + Clone + 'static> Key for (A, B) {
    fn values(&self) -> Values {
        values![self.0, self.1]
    }
}

impl<A, B, C> Key for (A, B, C)
where
    A: Column + Ord + Clone + 'static,
    B: Column + Ord + Clone + 'static,
    C: Column + Ord + Clone + 'static,
{
    fn values(&self) -> Values {
        values![self.0, self.1, self.2]
    }
}

/// Declares a [`Record`], as `pub struct Name in "table" by (key columns) { columns }`.
macro_rules! record {
    ($(#[$about:meta])* pub struct $name:ident in $table:literal by ($($key:ident),+) $fields:tt) => {
        $crate::sql::row! { $(#[$about])* pub struct $name $fields }

        impl $crate::batch::Record for $name {
            const TABLE: &str = $table;
            const KEYS: &[&str] = &[$(stringify!($key)),+];

            fn key(&self) -> Self::Key {
                ($(self.$key.to_owned()),+)
            }
        }
    };
}
pub(crate) use record;
