//! What may be done with goods, offers and parties, as functions of plain data. They know no
//! database and no locks. After a refusal their data may be half changed, and is thrown away.

pub mod bag;
pub mod books;
pub mod loot;
pub mod party;
#[cfg(test)]
mod tests;
pub mod trade;

use tessera_proto::client::ResultCode;

pub type Ruling<T = ()> = Result<T, ResultCode>;

pub fn ensure(condition: bool, otherwise: ResultCode) -> Ruling {
    if condition { Ok(()) } else { Err(otherwise) }
}
