//! What creatures do to each other and to themselves.

use crate::{ArchetypeId, BuffId, Stats};

#[derive(Clone, Debug)]
pub struct Skill {
    pub key: String,
    pub name: String,
    pub shape: Shape,
    /// It helps its user's friends, and its user. It then does no damage.
    pub is_for_friends: bool,
    /// With the radius, at most the world's smallest view range, as ghosts reach no farther.
    /// 0 for [`Shape::Own`].
    pub range_cells: u16,
    pub cast_ms: u64,
    pub cooldown_ms: u64,
    pub mana: i64,
    /// A hit takes `max(1, damage + attack - defence)`, or nothing if this is 0.
    pub damage: i64,
    /// Only if it [helps](Self::helps).
    pub heal: i64,
    /// Goes on whoever is hit; with [`Shape::Own`] and [`Shape::Dash`], on the user.
    pub buff: Option<BuffId>,
    /// It ends the buffs with one of these tags, on whoever gets `buff`.
    pub dispels: Vec<String>,
    pub knock_back_cells: u16,
    /// It needs no line of sight to where it is aimed.
    pub over_walls: bool,
}

impl Skill {
    /// If not, it acts on its user, or round it.
    pub fn needs_aim(&self) -> bool {
        self.range_cells > 0
    }

    /// If not, it is an attack.
    pub fn helps(&self) -> bool {
        self.is_for_friends || matches!(self.shape, Shape::Own | Shape::Dash { .. })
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
    /// It opens from the user toward the aim. `degrees` is its whole angle.
    Cone {
        degrees: u16,
    },
    /// It runs from the user toward the aim, for the whole range.
    Line {
        width_cells: u16,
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
    /// At least 1. `bonus`, `damage` and `heal` count once for each stack.
    pub stacks_max: u32,
    pub prevents: Vec<Ability>,
    /// What it is dispelled by, and what makes a creature immune to it. See [`Self::has_tag`].
    pub tags: Vec<String>,
    /// While it lasts, the creature gets no buff with one of these tags.
    pub immune: Vec<String>,
    pub outlasts_death: bool,
    pub breaks_on_damage: bool,
    pub hides: bool,
    pub sees_hidden: bool,
}

/// What a buff can prevent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ability {
    Move,
    Cast,
    /// Using items, doors, NPCs and props, and picking items up.
    Use,
}

impl Ability {
    /// As files and clients call them.
    pub const WORDS: [(&str, Self); 3] =
        [("move", Self::Move), ("cast", Self::Cast), ("use", Self::Use)];
}

impl Buff {
    pub const BUILT_IN_TAGS: [&str; 2] = ["harmful", "helpful"];

    /// Whether it has any drawback.
    pub fn is_harmful(&self) -> bool {
        let lowers_a_stat = self.bonus.iter().any(|(_, amount)| amount < 0);
        self.damage > 0 || self.speed_percent < 100 || lowers_a_stat || !self.prevents.is_empty()
    }

    /// Whether it has any benefit. It may be harmful too.
    pub fn is_helpful(&self) -> bool {
        let raises_a_stat = self.bonus.iter().any(|(_, amount)| amount > 0);
        let empowers = self.hides || self.sees_hidden || !self.immune.is_empty();
        self.heal > 0 || self.speed_percent > 100 || raises_a_stat || empowers
    }

    /// Beside its `tags`, it has `harmful` and `helpful` if it is so.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|it| it == tag)
            || (tag == "harmful" && self.is_harmful())
            || (tag == "helpful" && self.is_helpful())
    }

    pub fn has_any_tag(&self, tags: &[String]) -> bool {
        tags.iter().any(|tag| self.has_tag(tag))
    }
}
