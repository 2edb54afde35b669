//! What a character was last told that it owns, to compare with what is stored.

use serde::{Deserialize, Serialize};
use tessera_proto::client::{Inventory, Stack};

/// The stored inventory must be at least as new as this one, and equal to it if the versions are
/// equal.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Owned {
    pub character: u64,
    pub version: u64,
    pub gold: i64,
    pub stacks: Vec<OwnedStack>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct OwnedStack {
    pub id: u64,
    pub item: String,
    pub count: i64,
    /// A slot, or empty.
    pub worn: String,
}

impl Owned {
    pub fn new(character: u64, inventory: &Inventory) -> Self {
        let stack = |Stack { id, item, count, worn, .. }| OwnedStack { id, item, count, worn };
        let stacks = inventory.stacks.iter().cloned().map(stack).collect();
        Self { character, version: inventory.version, gold: inventory.gold, stacks }
    }
}
