//! The numbers that describe a creature.

use std::ops::{Index, IndexMut};

use smallvec::{SmallVec, smallvec};

use crate::{SUBCELLS_PER_CELL, StatId};

/// The stats that every world has, in the order of their ids.
pub const BUILT_IN_STATS: [&str; 5] = ["health", "mana", "attack", "defence", "speed"];
/// The most that data or a script can give of a stat at once. A thousand levels of it fit the 32
/// bits that clients are sent.
pub const STAT_MAX: i64 = 1_000_000;
pub const CELLS_PER_SECOND_MAX: f64 = 50.0;

#[derive(Clone, Debug)]
pub struct Stat {
    pub key: String,
    pub name: String,
    /// What each point of it adds to other stats. None of those gives anything itself.
    pub gives: Vec<(StatId, f64)>,
}

impl StatId {
    pub const HEALTH: Self = Self(0);
    pub const MANA: Self = Self(1);
    pub const ATTACK: Self = Self(2);
    pub const DEFENCE: Self = Self(3);
    pub const SPEED: Self = Self(4);

    /// The rules' units in one of the data's. Data and scripts give speeds in cells.
    pub fn scale(self) -> f64 {
        if self == Self::SPEED { SUBCELLS_PER_CELL.into() } else { 1.0 }
    }

    /// The most that one bonus may add or take, in the data's units.
    pub fn bonus_max(self) -> f64 {
        if self == Self::SPEED { CELLS_PER_SECOND_MAX } else { STAT_MAX as f64 }
    }
}

/// What a creature has, or what something adds to that, by [`StatId`]. Those past its end are 0.
#[derive(Clone, Debug)]
pub struct Stats(SmallVec<[i64; BUILT_IN_STATS.len()]>);

impl Stats {
    pub fn health(&self) -> i64 {
        self[StatId::HEALTH]
    }

    pub fn mana(&self) -> i64 {
        self[StatId::MANA]
    }

    pub fn attack(&self) -> i64 {
        self[StatId::ATTACK]
    }

    pub fn defence(&self) -> i64 {
        self[StatId::DEFENCE]
    }

    pub fn speed(&self) -> i64 {
        self[StatId::SPEED]
    }

    /// Those that are not 0.
    pub fn iter(&self) -> impl Iterator<Item = (StatId, i64)> {
        (0..).map(StatId).zip(self.0.iter().copied()).filter(|&(_, amount)| amount != 0)
    }

    pub fn is_zero(&self) -> bool {
        self.iter().next().is_none()
    }

    /// Adds `bonus`, `times` times.
    pub fn add(&mut self, bonus: &Self, times: i64) {
        bonus.iter().for_each(|(id, amount)| self[id] += amount * times);
    }
}

impl Default for Stats {
    fn default() -> Self {
        Self(smallvec![0; BUILT_IN_STATS.len()])
    }
}

impl PartialEq for Stats {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl Index<StatId> for Stats {
    type Output = i64;

    fn index(&self, id: StatId) -> &i64 {
        self.0.get(id.index()).unwrap_or(&0)
    }
}

impl IndexMut<StatId> for Stats {
    fn index_mut(&mut self, id: StatId) -> &mut i64 {
        if self.0.len() <= id.index() {
            self.0.resize(id.index() + 1, 0);
        }
        &mut self.0[id.index()]
    }
}

impl FromIterator<(StatId, i64)> for Stats {
    fn from_iter<I: IntoIterator<Item = (StatId, i64)>>(amounts: I) -> Self {
        let mut stats = Self::default();
        amounts.into_iter().filter(|&(_, it)| it != 0).for_each(|(id, it)| stats[id] += it);
        stats
    }
}
