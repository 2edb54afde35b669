//! The tables as Rust types, with each query that a job may make and the lock that guards it.
//! `migrations/` says what each column means.

pub mod accounts;
pub mod characters;
pub mod cluster;
pub mod containers;
pub mod feed;
pub mod goods;
pub mod identities;
pub mod ledger;
pub mod names;
pub mod receipts;
pub mod records;
pub mod social;
pub mod support;
pub mod world;

use bytes::Bytes;
use tessera_proto::Stable;

use crate::{
    error::{Error, Result},
    sql::row,
};

/// The tables that foreign keys lead to, in the order in which they are written before all others.
pub const PARENTS: [&str; 3] = ["nodes", "accounts", "characters"];
/// The key in a table that has exactly one row.
pub const ONLY: u64 = 1;

row! {
    /// What a query for a single number gives.
    pub struct Number { number: u64 }
}

pub fn encode(message: &impl Stable) -> Bytes {
    message.encode_to_vec().into()
}

pub fn decode<M: Stable>(bytes: &Bytes) -> Result<M> {
    M::decode(&bytes[..]).map_err(Error::Damaged)
}

pub fn decode_any<M: Stable>(bytes: &Option<Bytes>) -> Result<Option<M>> {
    bytes.as_ref().map(decode).transpose()
}

/// SQL compares signed numbers, so a later time than this would seem long past.
pub fn comparable(time_ms: u64) -> u64 {
    time_ms.min(i64::MAX.cast_unsigned())
}

/// Implements `Locked` for a record: the type of its key, the lock of a key, and any other locks
/// of a row, as an array of options.
macro_rules! locked {
    ($record:ty: $key:ty, |$given:pat_param| $lock:expr $(, |$row:ident| $others:expr)?) => {
        impl $crate::batch::Locked for $record {
            type Key = $key;

            fn lock($given: &$key) -> $crate::batch::Lock {
                $lock
            }

            $(fn other_locks(&self) -> $crate::batch::Locks {
                let $row = self;
                $others.into_iter().flatten().collect()
            })?
        }
    };
}
pub(crate) use locked;
