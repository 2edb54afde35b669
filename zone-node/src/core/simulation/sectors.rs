//! The spatial index: which entities stand in each sector, and exactly where.

use std::{
    array, hint,
    ops::{Index, IndexMut},
};

use tessera_proto::client::PropertyKey;
use tessera_rules::boundary::Body;
use tessera_world::{Area, Kind, Point, SUBCELLS_PER_CELL, SpaceId, Tiling, World};

use super::scene::Slot;

/// A sector is this much wider than the view range. So the sectors around a player hold all that
/// it sees, and all that it may see before a change of interest has reached a peer.
const SLACK_CELLS: u16 = 4;
/// Keeps the table small on a large map with a short view.
const SIDE_CELLS_MIN: u16 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SectorId {
    pub space: SpaceId,
    pub tile: u32,
}

/// Each layer is indexed apart and has a view cap of its own. So no number of entities in one layer
/// can hide those of another, or slow a search for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layer {
    Creatures,
    Arrows,
    /// The heaps that a player has earned by a kill, even after the reservation has ended.
    Loot,
    /// All other heaps.
    Litter,
}

impl Layer {
    /// All but the creatures, in order.
    pub const THINGS: [Self; 3] = [Self::Arrows, Self::Loot, Self::Litter];
    pub const COUNT: usize = 1 + Self::THINGS.len();

    pub fn of(kind: &Kind) -> Self {
        match kind {
            Kind::Class(_) | Kind::Monster(_) => Self::Creatures,
            Kind::Projectile(_) => Self::Arrows,
            Kind::GroundItem(_) => Self::Litter,
        }
    }

    /// The layer of one entity of an archetype of this layer. It never changes in the entity's life.
    pub fn for_body(self, body: &Body) -> Self {
        let is_earned =
            self == Self::Litter && body.properties.integer(PropertyKey::ReservedFor) != 0;
        if is_earned { Self::Loot } else { self }
    }

    pub fn is_of_heaps(self) -> bool {
        matches!(self, Self::Loot | Self::Litter)
    }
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

#[derive(Clone, Copy)]
pub struct Member {
    pub position: Point,
    pub slot: Slot,
}

const LANES: usize = 8;
/// A search makes room for this many at a time.
const GATHER_ROOM: usize = 8 * LANES;
/// Out of every range, so that a lane that is not in use needs no test of its own.
const NOWHERE: i32 = i32::MIN;

/// Members laid out for vector instructions. A range test touches no entity.
#[derive(Clone, Copy)]
struct Block {
    x: [i32; LANES],
    y: [i32; LANES],
    slots: [Slot; LANES],
}

/// One layer of one sector.
#[derive(Clone, Default)]
pub struct Members {
    blocks: Vec<Block>,
    len: u32,
}

#[derive(Clone, Default)]
pub struct Sector {
    creatures: Members,
    /// In the order of `Layer::THINGS`. None while it has no things, as most sectors do.
    things: Option<Box<[Members; Layer::THINGS.len()]>>,
    /// How many members are not ghosts.
    pub owned: u32,
    /// Players, owned or ghost, in this sector and those around it.
    pub watchers: u32,
}

impl Block {
    /// Puts those that are in the square first in `found`, and counts them. It has no branch, since
    /// which they are cannot be predicted.
    fn within(&self, corner: Point, side: u32, found: &mut [Slot; LANES]) -> usize {
        let is_within = |at: i32, least: i32| at.wrapping_sub(least).cast_unsigned() <= side;
        // Or the compiler merges the two loops, and then tests a lane at a time.
        let hits: [u32; LANES] = hint::black_box(array::from_fn(|lane| {
            (is_within(self.x[lane], corner.x) & is_within(self.y[lane], corner.y)).into()
        }));
        (0..LANES).fold(0, |count, lane| {
            found[count % LANES] = self.slots[lane];
            count + hits[lane] as usize
        })
    }
}

impl Sector {
    /// Of all layers.
    pub fn members(&self) -> impl Iterator<Item = Member> {
        let things = self.things.iter().flat_map(|layers| layers.iter());
        self.creatures.iter().chain(things.flat_map(Members::iter))
    }

    pub fn layer(&self, layer: Layer) -> Option<&Members> {
        match layer {
            Layer::Creatures => Some(&self.creatures),
            _ => Some(&self.things.as_ref()?[layer as usize - 1]),
        }
    }

    /// Returns its place.
    pub fn push(&mut self, layer: Layer, member: Member) -> u32 {
        self.layer_mut(layer).push(member)
    }

    pub fn set(&mut self, layer: Layer, place: u32, member: Member) {
        self.layer_mut(layer).set(place, member);
    }

    /// Returns the one that takes its place, if it was not the last of its layer.
    pub fn swap_remove(&mut self, layer: Layer, place: u32) -> Option<Slot> {
        let swapped = self.layer_mut(layer).swap_remove(place);
        if layer != Layer::Creatures {
            self.things.take_if(|layers| layers.iter().all(|members| members.len == 0));
        }
        swapped
    }

    fn layer_mut(&mut self, layer: Layer) -> &mut Members {
        match layer {
            Layer::Creatures => &mut self.creatures,
            _ => &mut self.things.get_or_insert_default()[layer as usize - 1],
        }
    }
}

impl Members {
    pub fn iter(&self) -> impl Iterator<Item = Member> {
        (0..self.len).map(|place| self.member(place))
    }

    fn push(&mut self, member: Member) -> u32 {
        if self.len as usize == self.blocks.len() * LANES {
            self.blocks.push(Block { x: [NOWHERE; LANES], y: [NOWHERE; LANES], slots: [0; LANES] });
        }
        self.set(self.len, member);
        self.len += 1;
        self.len - 1
    }

    fn set(&mut self, place: u32, Member { position, slot }: Member) {
        let (block, lane) = (&mut self.blocks[place as usize / LANES], place as usize % LANES);
        (block.x[lane], block.y[lane], block.slots[lane]) = (position.x, position.y, slot);
    }

    fn swap_remove(&mut self, place: u32) -> Option<Slot> {
        self.len -= 1;
        let last = self.member(self.len);
        self.set(place, last);
        self.set(self.len, Member { position: Point::new(NOWHERE, NOWHERE), slot: 0 });
        self.blocks.truncate((self.len as usize).div_ceil(LANES));
        (place < self.len).then_some(last.slot)
    }

    fn member(&self, place: u32) -> Member {
        let (block, lane) = (&self.blocks[place as usize / LANES], place as usize % LANES);
        Member { position: Point::new(block.x[lane], block.y[lane]), slot: block.slots[lane] }
    }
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

    /// Whether any player, owned or ghost, is in the space.
    pub fn is_watched(&self, space: SpaceId) -> bool {
        self.sectors.0[space.index()].iter().any(|sector| sector.watchers > 0)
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

    pub fn overlapping(&self, space: SpaceId, area: Area) -> impl Iterator<Item = SectorId> {
        self.tilings[space.index()].tiles_in(area).map(move |tile| SectorId { space, tile })
    }

    /// Appends the layer's entities at most `range_cells` from `centre` on both axes. Returns
    /// whether the sectors that it searched hold any things.
    #[inline]
    pub fn gather_layer(
        &self,
        layer: Layer,
        space: SpaceId,
        centre: Point,
        range_cells: u16,
        found: &mut Vec<Slot>,
    ) -> bool {
        let range = i32::from(range_cells) * SUBCELLS_PER_CELL;
        let (corner, side) = (Point::new(centre.x - range, centre.y - range), 2 * range as u32);
        let area = Area::around(centre.cell(), range_cells);
        let (mut count, mut has_things) = (found.len(), false);
        for row in self.tilings[space.index()].rows_in(area) {
            for sector in &self.sectors.0[space.index()][row.start as usize..row.end as usize] {
                has_things |= sector.things.is_some();
                for block in sector.layer(layer).map_or(&[][..], |members| &members.blocks) {
                    if found.len() < count + LANES {
                        found.resize(count + GATHER_ROOM, 0);
                    }
                    let room = found[count..].first_chunk_mut().expect("it has just been made");
                    count += block.within(corner, side, room);
                }
            }
        }
        found.truncate(count);
        has_things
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
