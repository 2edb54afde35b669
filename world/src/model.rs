//! A world once loaded: checked, with its references resolved. It never changes.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Cell, Grid, Patch, Tiling, path::Terrain};

pub struct World {
    pub name: String,
    pub bodies: Bodies,
    pub spaces: Vec<Space>,
    pub archetypes: Vec<Archetype>,
    pub spawners: Vec<Spawner>,
    pub start: Patch,
    pub start_class: ArchetypeId,
}

/// An index into [`World::spaces`]. It holds for one content only: what is stored uses keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpaceId(pub u32);

/// An index into [`World::archetypes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ArchetypeId(pub u32);

pub struct Space {
    pub key: String,
    pub terrain: Terrain,
    pub zones: Tiling,
    pub view_range_cells: u16,
}

/// A class of player or a kind of monster.
pub struct Archetype {
    pub key: String,
    pub name: String,
    /// Subcells per second.
    pub speed: u32,
    pub monster: Option<Monster>,
}

pub struct Monster {
    pub wander_range_cells: u16,
    pub wander_interval_ms: u64,
}

/// The part of a spawner that lies in one zone, so that it has one node.
pub struct Spawner {
    pub key: String,
    pub zone: u32,
    pub patch: Patch,
    pub monster: ArchetypeId,
    pub count: u32,
}

/// Whether creatures block each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Bodies {
    Solid,
    #[default]
    Passable,
}

impl World {
    pub fn space(&self, key: &str) -> Option<&Space> {
        self.space_id(key).map(|id| &self[id])
    }

    pub fn space_id(&self, key: &str) -> Option<SpaceId> {
        self.space_ids().find(|&id| self[id].key == key)
    }

    pub fn space_ids(&self) -> impl Iterator<Item = SpaceId> + use<> {
        (0..self.spaces.len() as u32).map(SpaceId)
    }

    /// Where a character first appears. Its gateway and its zone node both work this out.
    pub fn start_of(&self, character: u64) -> (SpaceId, Cell) {
        let mut rng = fastrand::Rng::with_seed(character);
        let cell = self.start.random_cell(&self[self.start.space], &mut rng, |_| true);
        (self.start.space, cell.expect("a patch is never empty"))
    }
}

impl std::ops::Index<SpaceId> for World {
    type Output = Space;

    fn index(&self, id: SpaceId) -> &Space {
        &self.spaces[id.index()]
    }
}

impl std::ops::Index<ArchetypeId> for World {
    type Output = Archetype;

    fn index(&self, id: ArchetypeId) -> &Archetype {
        &self.archetypes[id.0 as usize]
    }
}

impl SpaceId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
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

impl FromStr for Bodies {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "solid" => Ok(Self::Solid),
            "passable" => Ok(Self::Passable),
            _ => Err("expected `solid` or `passable`"),
        }
    }
}

impl fmt::Display for Bodies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Solid => "solid",
            Self::Passable => "passable",
        })
    }
}
