//! Reads `factions.toml`.

use crate::{
    Attitude, BUILT_IN_FACTIONS, Faction, FactionId, FileError,
    content::{table::Table, value::Value},
    model::faction_id,
};

/// Each has an attitude toward each.
const FACTIONS_MAX: usize = 256;

/// The factions of a world that declares none.
pub fn built_in() -> Vec<Faction> {
    complete(Vec::new())
}

pub fn read(file: Value) -> Result<Vec<Faction>, FileError> {
    let entries = file.tables("faction", |table| {
        let lists = [("hostile", Attitude::Hostile), ("friendly", Attitude::Friendly)]
            .map(|(key, attitude)| (table.list(key, FACTIONS_MAX), attitude));
        Ok((table.key(), table.name(), lists))
    })?;
    if entries.len() > FACTIONS_MAX {
        return Err(file.error(format!("a world has at most {FACTIONS_MAX} factions")));
    }
    let mut factions =
        complete(entries.iter().map(|(key, name, _)| (key.clone(), name.clone())).collect());
    let mut stated = Vec::new();
    for (key, _, lists) in &entries {
        let own = faction_id(&factions, key).expect("it has just been added");
        for (list, attitude) in lists {
            for &entry in list {
                let other = file.faults.note(named(entry, &factions));
                stated.extend(other.map(|other| (own, other, *attitude, entry)));
            }
        }
    }
    // Hostility first, so that a friendship can be checked against it.
    stated.sort_by_key(|&(_, _, attitude, _)| attitude == Attitude::Friendly);
    for (own, other, attitude, entry) in stated {
        let pairs = [(own, other), (other, own)].map(|(a, b)| (a.index(), b.index()));
        if attitude == Attitude::Hostile {
            factions[own.index()].attitudes[other.index()] = attitude;
        } else if pairs.iter().any(|&(a, b)| factions[a].attitudes[b] == Attitude::Hostile) {
            let [own, other] = [own, other].map(|id| &factions[id.index()].key);
            let message = format!("{own:?} and {other:?} cannot be both friendly and hostile");
            _ = file.faults.note::<()>(Err(entry.error(message)));
        } else {
            pairs.into_iter().for_each(|(a, b)| factions[a].attitudes[b] = attitude);
        }
    }
    Ok(factions)
}

/// The `faction` of a class or a monster.
pub fn of_creature(table: &mut Table, factions: &[Faction], default: FactionId) -> FactionId {
    table.optional("faction", |key| named(key, factions)).unwrap_or(default)
}

fn named(key: Value, factions: &[Faction]) -> Result<FactionId, FileError> {
    key.reference("faction", |key| faction_id(factions, key))
}

/// Takes keys and names. Each faction is friendly to itself, and the built-in ones are at war.
fn complete(mut declared: Vec<(String, String)>) -> Vec<Faction> {
    let built_in = BUILT_IN_FACTIONS.map(|key| {
        let renamed = declared.extract_if(.., |(other, _)| other == key).next();
        renamed.unwrap_or_else(|| (key.into(), key.into()))
    });
    let count = built_in.len() + declared.len();
    let faction = |(own, (key, name))| {
        let attitude = |other| match other {
            _ if other == own => Attitude::Friendly,
            _ if usize::max(own, other) < BUILT_IN_FACTIONS.len() => Attitude::Hostile,
            _ => Attitude::Neutral,
        };
        Faction { key, name, attitudes: (0..count).map(attitude).collect() }
    };
    built_in.into_iter().chain(declared).enumerate().map(faction).collect()
}
