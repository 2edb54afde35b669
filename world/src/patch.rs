//! Ground on which creatures appear.

use std::collections::BTreeSet;

use crate::{Area, Cell, Footprint, Space, SpaceId, path::Region};

/// Random cells that are tried before the free ones are counted. Only a patch that is nearly all
/// wall needs the count.
const RANDOM_TRIES: usize = 64;

/// Some walkable cells of a space: at least one.
#[derive(Clone, Debug)]
pub struct Patch {
    pub space: SpaceId,
    /// Its cells are those of `ground` that lie in `area`.
    ground: Footprint,
    area: Area,
    /// A region of the space as it is with its locked doors closed.
    region: Option<Region>,
}

impl Patch {
    /// The walkable cells of `area` or, without one, those of the space's mainland.
    pub(crate) fn new(id: SpaceId, space: &Space, area: Option<Footprint>) -> Option<Self> {
        let (ground, region) = match area {
            Some(area) => (area, None),
            None => (space.mainland.ground.clone(), space.mainland.region),
        };
        let area = ground.bounds().intersection(space.grid().area())?;
        Some(Self { space: id, ground, area, region }).filter(|it| it.cells(space).next().is_some())
    }

    pub fn contains(&self, space: &Space, cell: Cell) -> bool {
        self.area.contains(cell) && self.admits(space, cell)
    }

    /// One of its cells that `is_free`, each as likely.
    pub fn random_cell(
        &self,
        space: &Space,
        rng: &mut fastrand::Rng,
        is_free: impl Fn(Cell) -> bool,
    ) -> Option<Cell> {
        let mut tries = (0..RANDOM_TRIES).map(|_| self.area.random_cell(rng));
        tries.find(|&cell| self.admits(space, cell) && is_free(cell)).or_else(|| {
            let mut free = self.cells(space).filter(|&cell| is_free(cell));
            let count = free.clone().count() as u64;
            free.nth(rng.u64(..count.max(1)) as usize)
        })
    }

    /// Cuts it at the zone edges, and shares `count` among the pieces by their size.
    pub(crate) fn share_by_zone(
        &self,
        space: &Space,
        count: u32,
    ) -> impl Iterator<Item = (u32, Self, u32)> {
        let piece = |zone| {
            Some((
                zone,
                Self { area: space.zones.area_of(zone).intersection(self.area)?, ..self.clone() },
            ))
        };
        let pieces: Vec<_> = space.zones.tiles_in(self.area).filter_map(piece).collect();
        let sizes = pieces.iter().map(|(_, piece)| piece.cells(space).count() as u64).collect();
        let shares = pieces.into_iter().zip(apportion(count, sizes));
        shares.filter(|(_, count)| *count > 0).map(|((zone, piece), count)| (zone, piece, count))
    }

    /// The regions that it touches when every door is open.
    pub(crate) fn regions(&self, space: &Space) -> BTreeSet<Region> {
        // Opening doors never splits a region, so one cell is enough if the patch lies in one.
        let cells = self.cells(space).take(if self.region.is_some() { 1 } else { usize::MAX });
        let mut regions = BTreeSet::new();
        regions.extend(cells.filter_map(|cell| space.terrain.region(cell)));
        regions
    }

    fn cells(&self, space: &Space) -> impl Iterator<Item = Cell> + Clone {
        self.area.cells().filter(move |&cell| self.admits(space, cell))
    }

    fn admits(&self, space: &Space, cell: Cell) -> bool {
        space.grid().is_walkable(cell)
            && self.ground.contains(cell)
            && self.region.is_none_or(|region| space.locked.region(cell) == Some(region))
    }
}

/// Shares out exactly `count`, in proportion to `weights`.
pub(crate) fn apportion(count: u32, weights: Vec<u64>) -> impl Iterator<Item = u32> {
    let total = weights.iter().sum::<u64>().max(1);
    let (mut weight_so_far, mut given) = (0, 0);
    weights.into_iter().map(move |weight| {
        weight_so_far += weight;
        let share = ((weight_so_far * u64::from(count) + total / 2) / total) as u32 - given;
        given += share;
        share
    })
}
