//! Where an entity is put when the cell that it is sent to is blocked or taken. It never gets
//! through a wall or a closed door that way.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap},
};

use rustc_hash::FxHashSet;
use tessera_world::{
    Area, Cell, Grid, Point, SpaceId, World,
    path::{Region, Terrain},
};

use super::{Slot, holds::Holds};

/// An arrival looks this far for a free cell. If there is none, it shares one.
const ARRIVAL_REACH_CELLS: u32 = 64;
/// An entity that is deeper in a wall than this takes the nearest cell, whichever side that is on.
const WALL_REACH_CELLS_MAX: u32 = 16;

/// One space, with its doors and bodies as they are now.
pub struct Landing<'a> {
    pub world: &'a World,
    pub space: SpaceId,
    pub terrain: &'a Terrain,
    pub holds: &'a Holds,
}

impl Landing<'_> {
    /// `position`, or else the centre of the nearest free cell on the side of `from`.
    pub fn nearest_point(&self, position: Point, from: Option<Cell>) -> Point {
        let cell = self.nearest_free(self.nearest_open(position.cell(), from), None);
        if cell == position.cell() { position } else { cell.centre() }
    }

    /// Of the cells that can be walked to from `cell`, the nearest that nobody but `me` holds.
    pub fn nearest_free(&self, cell: Cell, me: Option<Slot>) -> Cell {
        let start = self.nearest_open(cell, None);
        let is_free = |cell| !self.holds.is_held_by_another(self.space, cell, me);
        if is_free(start) {
            return start;
        }
        // It spreads only from one held cell to the next, so it passes bodies and nothing else.
        let (grid, mut seen) = (self.terrain.grid(), FxHashSet::from_iter([start]));
        let mut frontier = BinaryHeap::from([Reverse((0, start.y, start.x))]);
        while let Some(Reverse((_, y, x))) = frontier.pop() {
            let cell = Cell::new(x, y);
            if is_free(cell) {
                return cell;
            }
            let is_near =
                |it: &Cell| grid.is_walkable(*it) && it.reach(start) <= ARRIVAL_REACH_CELLS;
            for next in neighbours(cell).filter(is_near).filter(|&next| seen.insert(next)) {
                frontier.push(Reverse((distance(next, start), next.y, next.x)));
            }
        }
        start
    }

    /// `cell` or, if a closed door or a wall covers it, a cell beside that. The side is that of
    /// `from` or, failing that, one that players can walk to from where they enter the space.
    pub fn nearest_open(&self, cell: Cell, from: Option<Cell>) -> Cell {
        let (terrain, all_open) = (self.terrain, &self.world[self.space].terrain);
        if terrain.grid().is_walkable(cell) {
            return cell;
        }
        let (own, entered) = (from.and_then(|it| terrain.region(it)), self.entered_regions());
        let rank = |side: Cell, toward: Cell| {
            let region = terrain.region(side);
            let is_entered = region.is_some_and(|it| entered.contains(&it));
            (region != own, !is_entered, distance(side, toward))
        };
        let nearest = self.world[self.space].nearest_walkable(cell);
        let open = if terrain.grid().is_walkable(nearest) {
            let reach_cells = Some(nearest.reach(cell)).filter(|&it| it <= WALL_REACH_CELLS_MAX);
            let around =
                reach_cells.into_iter().flat_map(|it| Area::around(cell, it as u16).cells());
            let is_as_good = |it: &Cell| {
                terrain.grid().is_walkable(*it) && all_open.region(*it) == all_open.region(nearest)
            };
            around.filter(is_as_good).min_by_key(|&side| rank(side, cell)).or(Some(nearest))
        } else {
            let toward = from.unwrap_or(cell);
            beside_doors(all_open.grid(), terrain.grid(), nearest, |side| rank(side, toward))
        };
        let anywhere = || Some(terrain.nearest_in_region(nearest, terrain.largest_region()?));
        open.or_else(anywhere).unwrap_or(nearest)
    }

    /// The regions that hold the world's start, or a place that a portal leads to.
    fn entered_regions(&self) -> BTreeSet<Region> {
        let portals = self.world.declared_spaces().iter().flat_map(|it| &it.portals);
        let entrances = portals.map(|it| (it.to_space, it.to)).chain([self.world.start_of(0)]);
        let here = entrances.filter(|&(to, _)| to == self.world.original(self.space));
        here.filter_map(|(_, cell)| self.terrain.region(cell)).collect()
    }
}

/// `cell` is in a door that `grid` has closed. Of the cells that lead into it, or into closed doors
/// that touch it, the least by `rank` picks the side. Gives that side's nearest to `cell`.
pub fn beside_doors<R: Ord>(
    all_open: &Grid,
    grid: &Grid,
    cell: Cell,
    rank: impl Fn(Cell) -> R,
) -> Option<Cell> {
    let (mut seen, mut inside, mut sides) = (FxHashSet::from_iter([cell]), vec![cell], Vec::new());
    while let Some(cell) = inside.pop() {
        for next in neighbours(cell).filter(|&it| all_open.is_walkable(it) && seen.insert(it)) {
            if grid.is_walkable(next) { &mut sides } else { &mut inside }.push(next);
        }
    }
    let mut best = sides.iter().copied().min_by_key(|&side| (rank(side), side.y, side.x))?;
    while let Some(nearer) = neighbours(best)
        .find(|next| sides.contains(next) && distance(*next, cell) < distance(best, cell))
    {
        best = nearer;
    }
    Some(best)
}

fn neighbours(cell: Cell) -> impl Iterator<Item = Cell> {
    [(0, -1), (-1, 0), (1, 0), (0, 1)].into_iter().map(move |(dx, dy)| cell.offset(dx, dy))
}

/// Squared. Either cell may be far off the map.
fn distance(a: Cell, b: Cell) -> u128 {
    u128::from(a.x.abs_diff(b.x)).pow(2) + u128::from(a.y.abs_diff(b.y)).pow(2)
}
