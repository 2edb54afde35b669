//! The spatial index: which entities stand in each sector, and exactly where.

use std::ops::{Index, IndexMut};

use tessera_world::{Area, Point, SUBCELLS_PER_CELL, SpaceId, Tiling, World};

use super::scene::Slot;

/// A sector is this much wider than the view range. So the sectors around a player hold all that
/// it sees, and all that it may see before a change of interest has reached a peer.
const SLACK_CELLS: u16 = 4;
/// Keeps the table small on a large map with a short view.
const SIDE_CELLS_MIN: u16 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SectorId {
    pub space: SpaceId,
    pub tile: u32,
}

/// One value per sector of every space.
#[derive(Clone)]
pub struct PerSector<T>(Vec<Vec<T>>);

impl<T> PerSector<T> {
    pub fn get_mut(&mut self, id: SectorId) -> Option<&mut T> {
        self.0.get_mut(id.space.index())?.get_mut(id.tile as usize)
    }
}

impl<T> Index<SectorId> for PerSector<T> {
    type Output = T;

    fn index(&self, id: SectorId) -> &T {
        &self.0[id.space.index()][id.tile as usize]
    }
}

impl<T> IndexMut<SectorId> for PerSector<T> {
    fn index_mut(&mut self, id: SectorId) -> &mut T {
        &mut self.0[id.space.index()][id.tile as usize]
    }
}

/// Positions sit beside the slots, so that a range test touches no entity.
#[derive(Clone, Copy)]
pub struct Member {
    pub position: Point,
    pub slot: Slot,
}

#[derive(Clone, Default)]
pub struct Sector {
    pub members: Vec<Member>,
    /// How many members this node owns.
    pub owned: u32,
    /// Players, own or ghost, in this sector and those around it.
    pub watchers: u32,
}

pub struct Sectors {
    tilings: Vec<Tiling>,
    sectors: PerSector<Sector>,
}

impl Sectors {
    pub fn new(world: &World) -> Self {
        let side_cells = |range_cells: u16| (range_cells + SLACK_CELLS).max(SIDE_CELLS_MIN);
        let spaces = world.spaces.iter();
        let tilings: Vec<_> = spaces
            .map(|space| Tiling::new(space.grid().area(), side_cells(space.view_range_cells)))
            .collect();
        Self { sectors: table(&tilings), tilings }
    }

    pub fn table<T: Clone + Default>(&self) -> PerSector<T> {
        table(&self.tilings)
    }

    pub fn ids(&self) -> impl Iterator<Item = SectorId> {
        let spaces = (0..).map(SpaceId).zip(&self.tilings);
        spaces.flat_map(|(space, tiling)| {
            (0..tiling.count()).map(move |tile| SectorId { space, tile })
        })
    }

    pub fn at(&self, space: SpaceId, position: Point) -> SectorId {
        SectorId { space, tile: self.tilings[space.index()].tile_of(position.cell()) }
    }

    pub fn area_of(&self, id: SectorId) -> Area {
        self.tilings[id.space.index()].area_of(id.tile)
    }

    /// The sector and those that touch it.
    pub fn around(&self, id: SectorId) -> impl Iterator<Item = SectorId> + use<> {
        self.tilings[id.space.index()]
            .tiles_around(id.tile)
            .map(move |tile| SectorId { tile, ..id })
    }

    /// Appends the entities at most `range_cells` from `centre` on both axes.
    pub fn gather(&self, space: SpaceId, centre: Point, range_cells: u16, found: &mut Vec<Slot>) {
        let range = u32::from(range_cells) * SUBCELLS_PER_CELL as u32;
        let sectors = &self.sectors.0[space.index()];
        self.tilings[space.index()].tiles_in(Area::around(centre.cell(), range_cells)).for_each(
            |tile| {
                let members = &sectors[tile as usize].members;
                // Written first and kept or not afterwards: a branch here would be a coin toss.
                let mut kept = found.len();
                found.resize(kept + members.len(), 0);
                for member in members {
                    found[kept] = member.slot;
                    kept += usize::from(member.position.reach(centre) <= range);
                }
                found.truncate(kept);
            },
        );
    }
}

impl Index<SectorId> for Sectors {
    type Output = Sector;

    fn index(&self, id: SectorId) -> &Sector {
        &self.sectors[id]
    }
}

impl IndexMut<SectorId> for Sectors {
    fn index_mut(&mut self, id: SectorId) -> &mut Sector {
        &mut self.sectors[id]
    }
}

fn table<T: Clone + Default>(tilings: &[Tiling]) -> PerSector<T> {
    PerSector(tilings.iter().map(|tiling| vec![T::default(); tiling.count() as usize]).collect())
}
