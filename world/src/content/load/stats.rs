//! The numbers of combat, which several files share.

use crate::{
    FileError, Stats,
    content::table::{ANY_PENALTY, Table},
};

/// Small enough that a thousand levels of it fit the 32 bits that clients are sent.
const STAT_MAX: i64 = 1_000_000;

/// A creature's base stats.
pub fn base(table: &mut Table) -> Stats {
    Stats {
        health: table.whole("health", 100, 1..=STAT_MAX),
        mana: amount(table, "mana"),
        attack: amount(table, "attack"),
        defence: amount(table, "defence"),
        speed: table.speed("speed", 5.0, 0.0),
    }
}

/// Stats that are added to a creature's base stats.
pub fn bonus(table: &mut Table) -> Result<Stats, FileError> {
    let mut signed = |key| table.whole(key, 0, -STAT_MAX..=STAT_MAX);
    Ok(Stats {
        health: signed("health"),
        mana: signed("mana"),
        attack: signed("attack"),
        defence: signed("defence"),
        speed: table.speed("speed", 0.0, ANY_PENALTY),
    })
}

/// Some damage, healing or the like; none if it is left out.
pub fn amount(table: &mut Table, key: &'static str) -> i64 {
    table.whole(key, 0, 0..=STAT_MAX)
}
