//! A map prepared for searching, with its doors as they stand.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use super::{
    budget::Budget,
    regions::{Region, Regions},
    stops::Stops,
    tables::Tables,
};
use crate::{Area, Cell, Footprint, Grid};

/// A clone is cheap, and has doors of its own: it copies only the parts that they change.
#[derive(Clone)]
pub struct Terrain {
    pub(super) layout: Arc<Layout>,
    is_closed: Vec<bool>,
    grid: Grid,
    pub(super) regions: Regions,
    pub(super) stops: Stops,
}

/// What a terrain has in common with its clones.
pub(super) struct Layout {
    /// With every door open.
    pub grid: Grid,
    pub doors: Vec<Footprint>,
    pub tables: OnceLock<Tables>,
}

impl Terrain {
    pub fn new(grid: Grid) -> Self {
        Self::with_doors(grid, Vec::<Area>::new())
    }

    /// Each door starts open, and is named by its index. A cell is blocked if it is in `grid`, or
    /// while any door over it is closed.
    pub fn with_doors(grid: Grid, doors: Vec<impl Into<Footprint>>) -> Self {
        let doors = Vec::from_iter(doors.into_iter().map(Into::into));
        Self {
            is_closed: vec![false; doors.len()],
            regions: Regions::new(&grid, &parts(&doors)),
            stops: Stops::new(&grid),
            layout: Arc::new(Layout { grid: grid.clone(), doors, tables: OnceLock::new() }),
            grid,
        }
    }

    /// Makes long eight-way and any-angle searches quicker, on this terrain and all its clones,
    /// which other threads may go on searching meanwhile. Gives the bytes that it took, or `None`
    /// if `bytes_max` is too few. Routes stay as short, but may be others of that length.
    pub fn build_tables(&self, bytes_max: usize) -> Option<usize> {
        if self.layout.tables.get().is_some() {
            return Some(0);
        }
        let tables = Tables::new(&self.layout.grid, &parts(&self.layout.doors), bytes_max)?;
        Some(self.layout.tables.get_or_init(|| tables).bytes())
    }

    /// With the closed doors blocked.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    pub fn doors(&self) -> &[Footprint] {
        &self.layout.doors
    }

    pub fn is_door_closed(&self, door: usize) -> bool {
        self.is_closed[door]
    }

    pub fn closed_doors(&self) -> impl Iterator<Item = usize> {
        (0..self.is_closed.len()).filter(|&door| self.is_closed[door])
    }

    /// The cost follows the door's size and the number of doors, not the size of the map.
    pub fn set_door_closed(&mut self, door: usize, is_closed: bool) {
        if self.move_door(door, is_closed) {
            self.regions.rejoin(&self.grid);
        }
    }

    /// Closes those doors and opens the rest. An index that names no door is ignored.
    pub fn set_closed_doors(&mut self, doors: impl IntoIterator<Item = usize>) {
        let mut wanted = vec![false; self.is_closed.len()];
        for door in doors.into_iter().filter(|&door| door < self.is_closed.len()) {
            wanted[door] = true;
        }
        if wanted != self.is_closed {
            for (door, is_closed) in wanted.into_iter().enumerate() {
                self.move_door(door, is_closed);
            }
            self.regions.rejoin(&self.grid);
        }
    }

    /// Updates the grid, but not the regions. False if there was nothing to change.
    fn move_door(&mut self, door: usize, is_closed: bool) -> bool {
        if self.is_closed[door] == is_closed {
            return false;
        }
        self.is_closed[door] = is_closed;
        let Layout { grid: open, doors, .. } = &*self.layout;
        let Some(own) = doors[door].intersection(open.area()) else { return false };
        if is_closed {
            own.parts().iter().for_each(|&part| self.grid.block(part));
        } else {
            own.parts().iter().for_each(|&part| self.grid.restore(part, open));
            let closed = doors.iter().zip(&self.is_closed).filter(|(_, is_closed)| **is_closed);
            for overlap in closed.filter_map(|(other, _)| other.intersection(own.bounds())) {
                overlap.parts().iter().for_each(|&part| self.grid.block(part));
            }
        }
        self.stops.repair(&self.grid, &own.bounds().into());
        true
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
    /// order. The goal may be blocked or off the map, but the region must be of this terrain, with
    /// its doors as they are now.
    pub fn nearest_in_region(&self, goal: Cell, region: Region) -> Cell {
        Budget::unlimited(|budget| self.regions.nearest(goal, region, budget))
    }
}

fn parts(doors: &[Footprint]) -> Vec<Area> {
    doors.iter().flat_map(Footprint::parts).copied().collect()
}

impl fmt::Debug for Terrain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Terrain").field("grid", &self.grid).finish_non_exhaustive()
    }
}
