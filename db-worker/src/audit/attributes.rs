//! Looks for attributes that cannot be read, and for bound items that have left their character.

use bytes::Bytes;
use tessera_proto::client::Attributes;

use crate::{
    error::Result,
    sql::{Transaction, row},
    tables::decode,
};

/// Each stack that has attributes. Only an item in a bag can become bound, so one that is bound in
/// a container was already so when it last left a bag.
const STACKS: &str = "(
    SELECT id, attributes, quantity <> 1 AS is_stacked, FALSE AS has_left_owner FROM stacks
    UNION ALL SELECT stack, attributes, FALSE, dropped_by IS NOT NULL FROM heaps
    UNION ALL SELECT contained.id, contained.attributes, contained.quantity <> 1,
        owner IS NULL OR owner <> COALESCE((
            SELECT from_character FROM ledger
            WHERE to_stack = contained.id AND from_character IS NOT NULL
            ORDER BY ledger.id DESC LIMIT 1
        ), owner)
    FROM contained_stacks AS contained JOIN containers ON name = container
) AS everywhere WHERE attributes IS NOT NULL ORDER BY id";

row! {
    struct Stack {
        id: u64,
        attributes: Bytes,
        is_stacked: bool,
        has_left_owner: bool,
    }
}

pub fn check(tx: &mut Transaction, findings: &mut Vec<String>) -> Result<()> {
    tx.each(STACKS, |stack: Stack| {
        let fault = match decode::<Attributes>(&stack.attributes) {
            Err(_) => "has attributes that cannot be read",
            Ok(_) if stack.is_stacked => "has attributes, but is not a stack of one",
            Ok(it) if it.bound && stack.has_left_owner => "is bound, but not with its character",
            Ok(_) => return,
        };
        findings.push(format!("item {} {fault}", stack.id));
    })
}
