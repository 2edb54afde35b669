//! Places, and what is fixed in them.

use crate::{ArchetypeId, Area, Cell, Grid, Patch, SpaceId, Tiling, path::Terrain};

pub struct Space {
    pub key: String,
    pub terrain: Terrain,
    pub zones: Tiling,
    pub view_range_cells: u16,
    /// Whether players can hurt each other.
    pub pvp: bool,
    pub safe_areas: Vec<Area>,
    pub portals: Vec<Portal>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Portal {
    pub area: Area,
    pub to_space: SpaceId,
    /// Walkable, and in no portal.
    pub to: Cell,
}

/// The part of a spawner that lies in one zone, so that it has one node.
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

    /// `cell`, or if that is blocked (the map has changed) the nearest of the largest region.
    pub fn nearest_walkable(&self, cell: Cell) -> Cell {
        if self.grid().is_walkable(cell) {
            return cell;
        }
        let region = self.terrain.largest_region().expect("a space has a walkable cell");
        self.terrain.nearest_in_region(cell, region)
    }
}
