//! Reads `classes.toml`, `monsters.toml`, `props.toml` and `levels.toml`.

use std::collections::{BTreeMap, BTreeSet};

use super::{Archetypes, RANGE_CELLS_MAX, factions, items::LootTables, skills, stats};
use crate::{
    ArchetypeId, COUNT_MAX, Class, Faction, FactionId, FileError, Kind, Monster, Nature, Shape,
    Skill, SkillId, Stat, StatId, Stats,
    content::{
        table::{BRIEFEST, Table},
        value::Value,
    },
    model::find,
};

const LEVEL_MAX: u32 = 1000;
const SKILLS_PER_CREATURE_MAX: usize = 64;
const EXPERIENCE_PER_KILL_MAX: u64 = 1_000_000_000;
const LEASH_CELLS: u16 = 25;
const LEASH_CELLS_MAX: u16 = 1024;

/// The classes, the monsters or the props, by key.
pub type Creatures = BTreeMap<String, ArchetypeId>;

/// What a creature's entry can name.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub stats: &'a [Stat],
    pub factions: &'a [Faction],
    pub tags: &'a BTreeSet<&'a str>,
    pub skills: &'a [Skill],
}

pub fn classes(
    file: Value,
    known: Known,
    archetypes: &mut Archetypes,
) -> Result<Creatures, FileError> {
    let classes =
        creatures(file, "class", archetypes, |table| Ok(Kind::Class(class(table, known))))?;
    if classes.is_empty() {
        let none = || file.error("a world needs at least one class");
        return Err(file.faults.why_any_lost("class").unwrap_or_else(none));
    }
    Ok(classes)
}

pub fn monsters(
    file: Value,
    classes: &Creatures,
    known: Known,
    loot: &LootTables,
    archetypes: &mut Archetypes,
) -> Result<Creatures, FileError> {
    creatures(file, "monster", archetypes, |table| {
        let key = table.itself.key;
        if classes.contains_key(key) {
            let error = table.itself.error(format!("{key:?} is already the key of a class"));
            _ = table.note::<()>(Err(error));
        }
        monster(table, known, loot).map(Kind::Monster)
    })
}

pub fn props(
    file: Value,
    others: [&Creatures; 2],
    archetypes: &mut Archetypes,
) -> Result<Creatures, FileError> {
    creatures(file, "prop", archetypes, |table| {
        let prop = Monster { is_solid: table.flag("solid"), ..harmless(table, Nature::Prop, 0) };
        let key = table.itself.key;
        if others.iter().any(|it| it.contains_key(key)) {
            let message = format!("{key:?} is already the key of a class or a monster");
            return Err(table.itself.error(message));
        }
        Ok(Kind::Monster(prop))
    })
}

/// An NPC or a prop that stays where it is.
pub fn harmless(table: &mut Table, nature: Nature, speed: i64) -> Monster {
    Monster {
        nature,
        faction: FactionId::MONSTERS,
        is_solid: true,
        starts_hidden: table.flag("hidden"),
        sees_hidden: table.flag("sees_hidden"),
        immune: Vec::new(),
        stats: Stats::from_iter([(StatId::HEALTH, 100), (StatId::SPEED, speed)]),
        level: 1,
        skills: Vec::new(),
        experience: 0,
        loot: Vec::new(),
        sight_cells: 0,
        chase_cells: 0,
        leash_cells: LEASH_CELLS,
        wander_range_cells: 0,
        wander_interval_ms: 7000,
    }
}

pub fn levels(file: &mut Table) -> Result<Vec<u64>, FileError> {
    let mut previous = 0;
    let totals = file.list("experience", LEVEL_MAX as usize - 1).into_iter();
    let mut total = |value: Value| {
        let total = value.whole(1..=COUNT_MAX as u64)?;
        if total <= previous {
            return Err(value.must_be(format!("a running total, so above {previous}")));
        }
        previous = total;
        Ok(total)
    };
    Ok(totals.filter_map(|value| file.note(total(value)).ok()).collect())
}

fn creatures(
    file: Value,
    word: &str,
    archetypes: &mut Archetypes,
    kind: impl Fn(&mut Table) -> Result<Kind, FileError>,
) -> Result<Creatures, FileError> {
    let ids = file.tables(word, |table| {
        Ok((table.key(), archetypes.add(table.key(), table.name(), kind(table)?)))
    })?;
    Ok(Creatures::from_iter(ids))
}

fn class(table: &mut Table, known: Known) -> Class {
    Class {
        stats: stats::base(table, known.stats),
        per_level: stats::bonus(table, "per_level", known.stats),
        faction: factions::of_creature(table, known.factions, FactionId::PLAYERS),
        skills: known_skills(table, known.skills),
        health_regeneration: stats::amount(table, "health_regeneration"),
        mana_regeneration: stats::amount(table, "mana_regeneration"),
    }
}

fn monster(table: &mut Table, known: Known, loot: &LootTables) -> Result<Monster, FileError> {
    let loot_table = |key: Value| key.reference("loot table", |key| loot.get(key).cloned());
    let wander_cells = table.whole("wander_range", 5, 0..=RANGE_CELLS_MAX);
    let monster = Monster {
        nature: Nature::Monster,
        is_solid: true,
        stats: stats::base(table, known.stats),
        level: table.whole("level", 1, 1..=LEVEL_MAX),
        skills: known_skills(table, known.skills),
        experience: table.whole("experience", 0, 0..=EXPERIENCE_PER_KILL_MAX),
        loot: table.optional("loot", loot_table).unwrap_or_default(),
        sight_cells: table.whole("sight", 0, 0..=RANGE_CELLS_MAX),
        chase_cells: table.whole("chase", 20, 0..=RANGE_CELLS_MAX),
        leash_cells: table.whole("leash", wander_cells.max(LEASH_CELLS), 0..=LEASH_CELLS_MAX),
        wander_range_cells: wander_cells,
        wander_interval_ms: table.time("wander_seconds", 7.0, BRIEFEST),
        faction: factions::of_creature(table, known.factions, FactionId::MONSTERS),
        starts_hidden: table.flag("hidden"),
        sees_hidden: table.flag("sees_hidden"),
        immune: skills::tags(table, "immune", known.tags),
    };
    if monster.leash_cells < wander_cells {
        let message = format!("`leash` is shorter than the `wander_range` of {wander_cells}");
        return Err(table.error("leash", message));
    }
    let mut skills = monster.skills.iter().map(|id| &known.skills[id.index()]);
    if let Some(dash) = skills.find(|skill| matches!(skill.shape, Shape::Dash { .. })) {
        return Err(table.error("skills", format!("a monster cannot use the dash {:?}", dash.key)));
    }
    Ok(monster)
}

fn known_skills(table: &mut Table, skills: &[Skill]) -> Vec<SkillId> {
    let mut known = Vec::new();
    for key in table.list("skills", SKILLS_PER_CREATURE_MAX) {
        let id = key.reference("skill", |key| find(skills, key, |skill| &skill.key).map(SkillId));
        let id = id.and_then(|id| match known.contains(&id) {
            true => Err(key.error(format!("the skill {:?} is listed twice", key.text()?))),
            false => Ok(id),
        });
        known.extend(table.note(id).ok());
    }
    known
}
