//! An item's own bonus, which is stored by the names of the stats.

use std::collections::BTreeMap;

use tessera_world::Stats;

pub const STATS: [&str; 5] = ["health", "mana", "attack", "defence", "speed"];

pub fn to_stats(bonus: &BTreeMap<String, i64>) -> Stats {
    let [health, mana, attack, defence, speed] =
        STATS.map(|stat| bonus.get(stat).copied().unwrap_or(0));
    Stats { health, mana, attack, defence, speed }
}
