//! The kinds of entity: classes of player, monsters, NPCs and props, projectiles and ground items.

use crate::{FactionId, ItemId, Loot, SkillId, Stats};

#[derive(Clone, Debug)]
pub struct Archetype {
    /// A class's or monster's is as written, a projectile's is `skill:KEY` and a ground item's
    /// is `item:KEY`.
    pub key: String,
    pub name: String,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Class(Class),
    Monster(Monster),
    Projectile(SkillId),
    GroundItem(ItemId),
}

impl Archetype {
    /// Only a creature has one.
    pub fn faction(&self) -> Option<FactionId> {
        match &self.kind {
            Kind::Class(class) => Some(class.faction),
            Kind::Monster(monster) => Some(monster.faction),
            Kind::Projectile(_) | Kind::GroundItem(_) => None,
        }
    }

    /// None unless it is a monster, an NPC or a prop.
    pub fn nature(&self) -> Option<Nature> {
        if let Kind::Monster(monster) = &self.kind { Some(monster.nature) } else { None }
    }
}

#[derive(Clone, Debug)]
pub struct Class {
    /// At level 1. Health is above 0.
    pub stats: Stats,
    pub per_level: Stats,
    pub faction: FactionId,
    pub skills: Vec<SkillId>,
    /// Per pulse, out of combat only.
    pub health_regeneration: i64,
    /// Per pulse.
    pub mana_regeneration: i64,
}

/// NPCs and props are monsters that never fight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nature {
    Monster,
    Npc,
    /// It never moves either.
    Prop,
}

#[derive(Clone, Debug)]
pub struct Monster {
    pub nature: Nature,
    pub faction: FactionId,
    /// Whether it takes up its cell, where bodies are solid.
    pub is_solid: bool,
    pub starts_hidden: bool,
    pub sees_hidden: bool,
    /// It never gets a buff with one of these tags.
    pub immune: Vec<String>,
    /// Health is above 0.
    pub stats: Stats,
    pub level: u32,
    /// It uses the first that is ready and in range. None is a dash. With none, it never fights.
    pub skills: Vec<SkillId>,
    pub experience: u64,
    pub loot: Vec<Loot>,
    /// It attacks its enemies this near unprovoked; with 0, only in answer. At most the view range
    /// of any space where it spawns.
    pub sight_cells: u16,
    /// Measured along the path.
    pub chase_cells: u16,
    /// Measured from home. At least `wander_range_cells`.
    pub leash_cells: u16,
    pub wander_range_cells: u16,
    pub wander_interval_ms: u64,
}
