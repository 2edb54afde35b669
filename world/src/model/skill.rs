//! What creatures do to each other and to themselves.

use crate::{ArchetypeId, BuffId, Stats};

#[derive(Clone, Debug)]
pub struct Skill {
    pub key: String,
    pub name: String,
    pub shape: Shape,
    /// With the radius, at most the world's smallest view range, as ghosts reach no farther.
    /// 0 for [`Shape::Own`].
    pub range_cells: u16,
    pub cast_ms: u64,
    pub cooldown_ms: u64,
    pub mana: i64,
    /// A hit takes `max(1, damage + attack - defence)`, or nothing if this is 0.
    pub damage: i64,
    /// Only with [`Shape::Own`].
    pub heal: i64,
    /// Goes on whoever is hit; with [`Shape::Own`] and [`Shape::Dash`], on the user.
    pub buff: Option<BuffId>,
    pub knock_back_cells: u16,
    /// It needs no line of sight to where it is aimed.
    pub over_walls: bool,
}

impl Skill {
    /// If not, it acts on its user, or round it.
    pub fn needs_aim(&self) -> bool {
        self.range_cells > 0
    }
}

/// Speeds are above 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Strike,
    Arrow {
        speed: u32,
        archetype: ArchetypeId,
    },
    /// With a range of 0, it is centred on the user.
    Area {
        radius_cells: u16,
    },
    /// Acts on the user. Files call it `self`.
    Own,
    Dash {
        speed: u32,
    },
}

/// A timed change to a creature, for better or worse.
#[derive(Clone, Debug)]
pub struct Buff {
    pub key: String,
    pub name: String,
    pub duration_ms: u64,
    pub bonus: Stats,
    /// From 0 to 1,000.
    pub speed_percent: i64,
    /// Per pulse.
    pub damage: i64,
    /// Per pulse.
    pub heal: i64,
    /// Above 0. The last pulse falls at the end of the duration, if this divides it.
    pub pulse_ms: u64,
}

impl Buff {
    /// Whether it has any drawback.
    pub fn is_harmful(&self) -> bool {
        let Stats { health, mana, attack, defence, speed } = self.bonus;
        let lowers_a_stat = [health, mana, attack, defence, speed].iter().any(|&it| it < 0);
        self.damage > 0 || self.speed_percent < 100 || lowers_a_stat
    }

    /// Whether it has any benefit. It may be harmful too.
    pub fn is_helpful(&self) -> bool {
        let Stats { health, mana, attack, defence, speed } = self.bonus;
        let raises_a_stat = [health, mana, attack, defence, speed].iter().any(|&it| it > 0);
        self.heal > 0 || self.speed_percent > 100 || raises_a_stat
    }
}
