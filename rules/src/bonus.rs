//! Bonuses that are stored or sent, which name their stats by key.

use std::collections::BTreeMap;

use tessera_world::{Stats, World};

/// A stat that the world no longer has is left out.
pub fn to_stats(world: &World, bonus: &BTreeMap<String, i64>) -> Stats {
    bonus.iter().filter_map(|(key, &amount)| Some((world.stat_id(key)?, amount))).collect()
}

pub fn from_stats(world: &World, stats: &Stats) -> BTreeMap<String, i64> {
    stats.iter().map(|(id, amount)| (world[id].key.clone(), amount)).collect()
}
