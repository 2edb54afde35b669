//! The main walkable area of a map. Whatever is given no area of its own is placed there.

use std::{cmp::Reverse, collections::BTreeMap};

use crate::{
    Cell, Footprint,
    path::{Region, Terrain},
};

/// Walkable tiles count as decoration, not as a floor, if walls and empty cells each outnumber them
/// by this factor.
const STRAY_RATIO: usize = 16;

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
        let bounds = drawn.bounds();
        let (floor, among) =
            (fullest_region(terrain, &drawn), fullest_region(terrain, &bounds.into()));
        let dwarfing_cells = drawn.cells().count().min(among.map_or(0, |(_, cells)| cells));
        if let Some((region, _)) = floor.filter(|&(_, cells)| cells * STRAY_RATIO >= dwarfing_cells)
        {
            return Self { ground: drawn, region: Some(region) };
        }
        // Only walls are drawn, so the ground is what lies among them.
        let region = among.map(|(region, _)| region);
        let ground = if region.is_some() && is_a_house(&drawn) { bounds.into() } else { whole };
        Self { ground, region: region.or(terrain.largest_region()) }
    }

    pub fn cells(&self, terrain: &Terrain) -> impl Iterator<Item = Cell> {
        self.ground
            .cells()
            .filter(|&cell| self.region.is_some() && terrain.region(cell) == self.region)
    }
}

/// Whether walls line most of the box around them. Trees on a field do not.
fn is_a_house(walls: &Footprint) -> bool {
    let (bounds, first, last) = (walls.bounds(), walls.bounds().first(), walls.bounds().last());
    let is_on_edge =
        |it: &Cell| [first.x, last.x].contains(&it.x) || [first.y, last.y].contains(&it.y);
    let half_edge = usize::from(bounds.width) + usize::from(bounds.height) - 2;
    bounds.width.min(bounds.height) > 2
        && 2 * walls.cells().filter(is_on_edge).count() > 3 * half_edge
}

/// The region with the most cells of `ground`, and how many it has. The first wins a tie.
fn fullest_region(terrain: &Terrain, ground: &Footprint) -> Option<(Region, usize)> {
    let mut counts = BTreeMap::<Region, usize>::new();
    for region in ground.cells().filter_map(|cell| terrain.region(cell)) {
        *counts.entry(region).or_default() += 1;
    }
    counts.into_iter().min_by_key(|&(_, count)| Reverse(count))
}
