//! What may be done with goods, offers, parties and names, as functions of plain data. They know
//! no database and no locks. After a refusal their data may be half changed, and is thrown away.

pub mod approach;
pub mod attributes;
pub mod bag;
pub mod balance;
pub mod books;
pub mod loot;
pub mod names;
pub mod order;
pub mod party;
pub mod terms;
#[cfg(test)]
mod tests;
pub mod trade;

use tessera_proto::client::ResultCode;

pub type Ruling<T = ()> = Result<T, ResultCode>;

pub fn ensure(condition: bool, otherwise: ResultCode) -> Ruling {
    if condition { Ok(()) } else { Err(otherwise) }
}
