//! A map prepared for searching.

use std::fmt;

use super::{
    budget::Budget,
    regions::{Region, Regions},
    stops::Stops,
};
use crate::{Cell, Grid};

/// Read-only, so any number of threads can search one.
pub struct Terrain {
    grid: Grid,
    pub(super) regions: Regions,
    pub(super) stops: Stops,
}

impl Terrain {
    pub fn new(grid: Grid) -> Self {
        Self { regions: Regions::new(&grid), stops: Stops::new(&grid), grid }
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// `None` if the cell is blocked or off the map.
    pub fn region(&self, cell: Cell) -> Option<Region> {
        self.regions.of(cell)
    }

    /// The region with the most cells; of equals, the first in reading order. `None` if no cell is
    /// walkable.
    pub fn largest_region(&self) -> Option<Region> {
        self.regions.largest()
    }

    /// The cell of `region` nearest to `goal` in a straight line; of equals, the first in reading
    /// order. The goal may be blocked or off the map, but the region must be of this terrain.
    pub fn nearest_in_region(&self, goal: Cell, region: Region) -> Cell {
        Budget::unlimited(|budget| self.regions.nearest(goal, region, budget))
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Terrain").field("grid", &self.grid).finish_non_exhaustive()
    }
}
