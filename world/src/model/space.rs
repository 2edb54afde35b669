//! Places, and what is fixed in them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::find;
use crate::{
    ArchetypeId, Cell, Footprint, Grid, Patch, SpaceId, Tiling,
    mainland::Mainland,
    map::{Coordinates, Frame},
    path::{Region, Terrain},
};

/// A client is told the state of every door of its space.
pub const DOORS_PER_SPACE_MAX: usize = 1024;
/// Wide enough for a city's gate or a drawbridge.
pub const DOOR_SIDE_CELLS_MAX: u16 = 32;

pub struct Space {
    /// A copy's key is its original's key, `#`, and a number from 1.
    pub key: String,
    pub sharing: Sharing,
    pub coordinates: Coordinates,
    /// The places that scripts can name, in small letters. A copy has its original's.
    pub areas: Arc<BTreeMap<String, Footprint>>,
    pub terrain: Terrain,
    /// Only clients need this and the heights, to draw.
    pub frame: Option<Frame>,
    /// In subcells, row by row. Empty if the map is flat, and in a copy.
    pub heights: Vec<i32>,
    pub zones: Tiling,
    pub view_range_cells: u16,
    /// The most that a player is shown at once, beside itself.
    pub view_cap: u16,
    /// Whether players can hurt each other.
    pub pvp: bool,
    /// Whether, with `pvp`, the members of a party can too.
    pub friendly_fire: bool,
    pub safe_areas: Vec<Footprint>,
    pub portals: Vec<Portal>,
    /// In the order of their keys. No two share a cell.
    pub doors: Vec<Door>,
    /// With the locked doors closed: those that start so, and that players cannot work.
    pub(crate) locked: Terrain,
    /// Of `locked`.
    pub(crate) mainland: Mainland,
    /// The destination when only the space is named. It may be blocked.
    pub middle: Cell,
    /// The regions that have the mainland or the start, or that a portal leads to.
    pub(crate) entered_regions: BTreeSet<Region>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    Shared,
    /// Nobody enters the space itself: each party gets one of its copies, which follow one another.
    Instanced {
        first_copy: SpaceId,
        copies: u32,
        closes_after_ms: u64,
    },
    /// It is a single zone, so that it has one node.
    Copy {
        original: SpaceId,
    },
}

/// Cells that block while it is closed. The space's grid has them all as walkable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Door {
    pub key: String,
    pub area: Footprint,
    /// Whether it is open at first.
    pub open: bool,
    /// Whether players may work it.
    pub by_hand: bool,
    /// How long after it was opened it closes by itself.
    pub closes_after_ms: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Portal {
    /// That of its entry among [`crate::Entries`].
    pub key: String,
    pub area: Footprint,
    /// A copy only if the portal is in that same copy.
    pub to_space: SpaceId,
    /// Walkable, and in no portal.
    pub to: Cell,
}

/// The part of a spawner that lies in one zone, so that it has one node. An instanced space has
/// none: each of its copies has them all, under the same keys.
#[derive(Clone, Debug)]
pub struct Spawner {
    pub key: String,
    pub zone: u32,
    pub patch: Patch,
    pub monster: ArchetypeId,
    pub count: u32,
    /// Counted from a monster's death.
    pub respawn_ms: u64,
}

impl Space {
    pub fn grid(&self) -> &Grid {
        self.terrain.grid()
    }

    pub fn is_shared(&self) -> bool {
        self.sharing == Sharing::Shared
    }

    /// How many zones it has in the placement. A copy goes where its instance is instead.
    pub fn placed_zones(&self) -> u32 {
        if self.is_shared() { self.zones.count() } else { 0 }
    }

    /// An index into [`Self::doors`].
    pub fn door_index(&self, key: &str) -> Option<usize> {
        find(&self.doors, key, |door| &door.key).map(|index| index as usize)
    }

    /// `cell`, or if that is blocked (the map has changed) the nearest that is in no sealed pocket:
    /// one of the mainland's region, or of a region that players enter.
    pub fn nearest_walkable(&self, cell: Cell) -> Cell {
        if self.grid().is_walkable(cell) {
            return cell;
        }
        let nearest =
            self.entered_regions.iter().map(|&region| self.terrain.nearest_in_region(cell, region));
        let square = |a: i32, b: i32| u128::from(a.abs_diff(b)).pow(2);
        let nearest = nearest.min_by_key(|it| square(it.x, cell.x) + square(it.y, cell.y));
        nearest.expect("a space has a walkable cell")
    }
}
