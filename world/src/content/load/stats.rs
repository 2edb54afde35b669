//! Reads `stats.toml`, and the stats that other files give.

use crate::{
    BUILT_IN_STATS, FileError, STAT_MAX, Stat, StatId, Stats,
    content::{
        table::{ANY_PENALTY, Table},
        value::Value,
    },
    model::stat_id,
};

/// A hit carries them all, and a client is sent them all when one changes.
const DECLARED_MAX: usize = 128;
const GIVEN_PER_POINT_MAX: f64 = 1000.0;
/// A class or a monster gives its stats beside these keys.
const RESERVED: [&str; 23] = [
    "chase",
    "client",
    "data",
    "description",
    "experience",
    "faction",
    "health_regeneration",
    "hidden",
    "icon",
    "immune",
    "key",
    "leash",
    "level",
    "loot",
    "mana_regeneration",
    "name",
    "per_level",
    "sees_hidden",
    "sight",
    "skills",
    "sprite",
    "wander_range",
    "wander_seconds",
];

pub fn built_in() -> Vec<Stat> {
    BUILT_IN_STATS.map(|key| Stat { key: key.into(), name: key.into(), gives: Vec::new() }).into()
}

/// The built-in stats, and then those of the file.
pub fn read(file: Value) -> Result<Vec<Stat>, FileError> {
    let mut declared = Vec::new();
    file.tables("stat", |table| {
        let (key, name, gives) = (table.key(), table.name(), table.get("gives"));
        if BUILT_IN_STATS.contains(&&*key) || RESERVED.contains(&&*key) {
            let message =
                format!("a stat cannot be called {key:?}, which a class or a monster has already");
            return Err(table.itself.error(message));
        }
        // Even if its entry is at fault, or each use of it would be an error too.
        declared.push((Stat { key, name, gives: Vec::new() }, gives));
        Ok(())
    })?;
    if declared.len() > DECLARED_MAX {
        return Err(file.error(format!("a world declares at most {DECLARED_MAX} stats")));
    }
    let (declared, gives): (Vec<_>, Vec<_>) = declared.into_iter().unzip();
    let mut stats = [built_in(), declared].concat();
    let gives = Vec::from_iter([None; BUILT_IN_STATS.len()].into_iter().chain(gives));
    for (index, given) in gives.iter().enumerate() {
        for entry in given.and_then(|it| file.faults.note(it.entries()).ok()).unwrap_or_default() {
            let gift = file.faults.note(gift(entry, &stats, &gives));
            stats[index].gives.extend(gift.ok());
        }
        // The letter case of a sheet's headings must not change their order.
        stats[index].gives.sort_by_key(|&(id, _)| id);
    }
    Ok(stats)
}

fn gift(entry: Value, stats: &[Stat], gives: &[Option<Value>]) -> Result<(StatId, f64), FileError> {
    let key = entry.key;
    let unknown = || entry.error(format!("there is no stat {key:?}"));
    let headed = || stats.iter().find(|stat| entry.is_headed(&stat.key));
    let id = stat_id(stats, key)
        .or_else(|| stat_id(stats, &headed()?.key))
        .ok_or_else(|| entry.faults.why_lost("stat", key).unwrap_or_else(unknown))?;
    if gives[id.index()].is_some() {
        return Err(entry.error(format!("{key:?} has `gives` itself, so no stat can give it")));
    }
    Ok((id, entry.decimal(-GIVEN_PER_POINT_MAX..=GIVEN_PER_POINT_MAX)? * id.scale()))
}

/// A creature's base stats.
pub fn base(table: &mut Table, stats: &[Stat]) -> Stats {
    let built_in = [
        table.whole("health", 100, 1..=STAT_MAX),
        amount(table, "mana"),
        amount(table, "attack"),
        amount(table, "defence"),
        table.speed("speed", 5.0, 0.0),
    ];
    with_declared(built_in, table, stats)
}

/// The stats under `key`, which are added to a creature's base stats.
pub fn bonus(table: &mut Table, key: &str, stats: &[Stat]) -> Stats {
    let read = |table: &mut Table| {
        let [health, mana, attack, defence] =
            ["health", "mana", "attack", "defence"].map(|key| signed(table, key));
        let speed = table.speed("speed", 0.0, ANY_PENALTY);
        Ok(with_declared([health, mana, attack, defence, speed], table, stats))
    };
    table.optional(key, |bonus| bonus.table(read)).unwrap_or_default()
}

/// Some damage, healing or the like; none if it is left out.
pub fn amount(table: &mut Table, key: &str) -> i64 {
    table.whole(key, 0, 0..=STAT_MAX)
}

fn with_declared(built_in: [i64; 5], table: &mut Table, stats: &[Stat]) -> Stats {
    let declared = stats[built_in.len()..].iter().map(|stat| signed(table, &stat.key));
    (0..).map(StatId).zip(built_in.into_iter().chain(declared)).collect()
}

fn signed(table: &mut Table, key: &str) -> i64 {
    table.whole(key, 0, -STAT_MAX..=STAT_MAX)
}
