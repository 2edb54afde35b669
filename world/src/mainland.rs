//! The part of a map for whatever has no place of its own.

use std::{cmp::Reverse, collections::BTreeMap};

use crate::{
    Cell, Footprint,
    path::{Region, Terrain},
};

/// The cells of `ground` that lie in `region`.
#[derive(Clone)]
pub(crate) struct Mainland {
    pub ground: Footprint,
    /// None if nothing is walkable.
    pub region: Option<Region>,
}

impl Mainland {
    /// `drawn` are the cells that have a tile, in a map that has tiles. The empty ones around a
    /// house can be walked on too, and are often the larger region.
    pub fn of(terrain: &Terrain, drawn: Option<Footprint>) -> Self {
        let whole = Footprint::from(terrain.grid().area());
        let Some(drawn) = drawn.filter(|drawn| *drawn != whole) else {
            return Self { ground: whole, region: terrain.largest_region() };
        };
        if let region @ Some(_) = fullest_region(terrain, &drawn) {
            return Self { ground: drawn, region };
        }
        // Only walls are drawn, so the ground is what lies among them.
        let among = fullest_region(terrain, &drawn.bounds().into());
        Self { ground: whole, region: among.or(terrain.largest_region()) }
    }

    pub fn cells(&self, terrain: &Terrain) -> impl Iterator<Item = Cell> {
        self.ground
            .cells()
            .filter(|&cell| self.region.is_some() && terrain.region(cell) == self.region)
    }
}

/// The one with the most cells of `ground`; of equals, the first.
fn fullest_region(terrain: &Terrain, ground: &Footprint) -> Option<Region> {
    let mut counts = BTreeMap::<Region, u32>::new();
    for region in ground.cells().filter_map(|cell| terrain.region(cell)) {
        *counts.entry(region).or_default() += 1;
    }
    counts.into_iter().min_by_key(|&(_, count)| Reverse(count)).map(|(region, _)| region)
}
