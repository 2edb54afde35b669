//! The choices that hold throughout a world.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tuning {
    pub inventory_slots: u32,
    pub pick_up_range_cells: u16,
    pub trade_range_cells: u16,
    pub interact_range_cells: u16,
    /// The most members that a party has.
    pub party_size: u32,
    /// How long loot is the killer's alone.
    pub loot_reserved_ms: u64,
    /// How long an item lies on the ground before it is gone.
    pub ground_item_ms: u64,
    /// How long a dead monster lies.
    pub corpse_ms: u64,
    /// How long after a hit a player counts as fighting.
    pub combat_ms: u64,
    /// Between a player's regeneration pulses. Above 0.
    pub regeneration_ms: u64,
    /// Between a monster's decisions. Above 0.
    pub think_ms: u64,
    /// How long a monster tries for a target that it cannot reach.
    pub give_up_ms: u64,
    /// Above 0.
    pub knock_back_speed: u32,
}

/// The directions in which creatures walk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Movement {
    FourWay,
    #[default]
    EightWay,
    AnyAngle,
}

/// Whether creatures block each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Bodies {
    Solid,
    #[default]
    Passable,
}

impl fmt::Display for Bodies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Solid => "solid",
            Self::Passable => "passable",
        })
    }
}
