//! Doorways are the cells that doors cover. This knows who walks through them, and from which side.

use std::collections::{BTreeMap, BTreeSet};

use tessera_rules::boundary::{Body, DoorId};
use tessera_world::{
    Cell, Grid, Motion, Point, SUBCELLS_PER_CELL, Space, SpaceId, World, cells_touched,
};

use super::{Slot, landing};

/// The cells of the doors, open or closed, and the walks that lead through them.
pub struct Doorways {
    /// By space. `None` for one without doors.
    grids: Vec<Option<Grids>>,
    /// The owned entities that have set off through each door since it last closed. Some may have
    /// gone elsewhere since. Checking those at a closing is cheaper than updating this at each walk.
    walkers: BTreeMap<DoorId, BTreeSet<Slot>>,
}

#[derive(Clone)]
struct Grids {
    all_open: Grid,
    all_closed: Grid,
}

/// What an entity's motion does not say about its way through doors.
#[derive(Clone, Copy, Default)]
pub struct Passage {
    /// Its last cell outside all doorways, if its motion starts in one.
    pub came_from: Option<Cell>,
    /// Since when its motion has run on unchecked, in a hand-off.
    pub frozen_ms: Option<u64>,
}

impl Grids {
    fn of(space: &Space) -> Self {
        let mut terrain = space.terrain.clone();
        terrain.set_closed_doors(0..space.doors.len());
        Self { all_open: space.grid().clone(), all_closed: terrain.grid().clone() }
    }

    fn is_doorway(&self, cell: Cell) -> bool {
        !self.all_closed.is_walkable(cell) && self.all_open.is_walkable(cell)
    }
}

impl Doorways {
    pub fn new(world: &World) -> Self {
        let declared = world.declared_spaces().iter();
        let declared =
            Vec::from_iter(declared.map(|it| (!it.doors.is_empty()).then(|| Grids::of(it))));
        let grids = world.space_ids().map(|space| declared[world.original(space).index()].clone());
        Self { grids: grids.collect(), walkers: BTreeMap::new() }
    }

    /// Notes the entity as a walker of each door that the way from `from` through `corners` meets.
    pub fn note_walker(
        &mut self,
        world: &World,
        slot: Slot,
        space: SpaceId,
        mut from: Point,
        corners: impl Iterator<Item = Point>,
    ) {
        let Some(grids) = &self.grids[space.index()] else { return };
        for to in corners {
            cells_touched(from, to, |cell| {
                if grids.is_doorway(cell) {
                    self.walkers.entry(door_at(world, space, cell)).or_default().insert(slot);
                }
            });
            from = to;
        }
    }

    pub fn take_walkers(&mut self, door: DoorId) -> BTreeSet<Slot> {
        self.walkers.remove(&door).unwrap_or_default()
    }

    /// If the body is in a doorway at that time, its last cell outside all of them.
    pub fn came_from(&self, body: &Body, passage: Passage, time_ms: u64) -> Option<Cell> {
        let grids = self.grids[body.space.index()].as_ref();
        let grids = grids.filter(|it| it.is_doorway(body.cell_at(time_ms)))?;
        let mut cells = trail(&body.motion, 0, time_ms).rev().map(|(_, cell)| cell);
        cells.find(|&cell| !grids.is_doorway(cell)).or(passage.came_from)
    }

    /// The body's cell or, in a doorway, the nearest on the side that it came from.
    pub fn beside(&self, body: &Body, passage: Passage, now_ms: u64) -> Cell {
        let cell = body.cell_at(now_ms);
        let grids = self.grids[body.space.index()].as_ref();
        let Some(grids) = grids.filter(|it| it.is_doorway(cell)) else { return cell };
        let from = self.came_from(body, passage, now_ms).unwrap_or(cell).centre();
        let rank = |side: Cell| side.centre().distance(from);
        landing::beside_doors(&grids.all_open, &grids.all_closed, cell, rank).unwrap_or(cell)
    }
}

/// The cells of a motion between two times, every half cell, and last the one at `until_ms`.
pub fn trail(
    motion: &Motion,
    since_ms: u64,
    until_ms: u64,
) -> impl DoubleEndedIterator<Item = (u64, Cell)> {
    let step_ms = u64::from((SUBCELLS_PER_CELL as u32 * 500 / motion.speed.max(1)).max(1));
    let first_ms = since_ms.max(motion.start_ms);
    let steps = until_ms.min(motion.end_ms()).saturating_sub(first_ms).div_ceil(step_ms);
    let times = (0..steps).map(move |step| first_ms + step * step_ms).chain([until_ms]);
    times.map(|time_ms| (time_ms, motion.position_at(time_ms).cell()))
}

/// `cell` must be in a doorway.
pub fn door_at(world: &World, space: SpaceId, cell: Cell) -> DoorId {
    let index = world[space].doors.iter().position(|door| door.area.contains(cell));
    DoorId { space, index: index.expect("only a door's cells open and close") }
}
