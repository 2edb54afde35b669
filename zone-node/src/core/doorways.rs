//! Keeps walkers out of closed doors, and on the side that they came from.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use tessera_rules::boundary::{Body, DoorId};
use tessera_world::{
    Cell, Grid, Motion, Point, SUBCELLS_PER_CELL, Space, SpaceId, World, cells_touched,
};

use super::{
    ZoneCore, actors::Role, landing, route, scene::Slot, sectors::Layer,
    surroundings::INDEX_SLACK_CELLS,
};

/// The cells of the doors, open or closed, and the walks that lead through them.
pub struct Doorways {
    /// By space. `None` for one without doors.
    grids: Vec<Option<Grids>>,
    /// The own entities that have set off through each door since it last closed. Some may have
    /// gone elsewhere since, which costs a closing less than it would cost each walk to say so.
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
fn trail(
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
fn door_at(world: &World, space: SpaceId, cell: Cell) -> DoorId {
    let index = world[space].doors.iter().position(|door| door.area.contains(cell));
    DoorId { space, index: index.expect("only a door's cells open and close") }
}

impl ZoneCore {
    /// Whether a living player stands in it, of this node or another. A monster might sleep there.
    pub(super) fn is_doorway_taken(&self, door: DoorId) -> bool {
        let mut bodies = self.in_doorway(door).into_iter().map(|slot| &self.scene[slot].body);
        bodies.any(|body| body.character().is_some() && body.is_alive())
    }

    fn in_doorway(&self, door: DoorId) -> Vec<Slot> {
        let (area, mut near) = (&door.data(&self.world).area, Vec::new());
        let bounds = area.bounds();
        let reach_cells = bounds.width.max(bounds.height) / 2 + INDEX_SLACK_CELLS;
        let (sectors, middle) = (&self.scene.sectors, bounds.middle().centre());
        sectors.gather_layer(Layer::Creatures, door.space, middle, reach_cells, &mut near);
        near.retain(|&slot| area.contains(self.scene[slot].body.cell_at(self.now_ms)));
        near
    }

    /// The door has just closed.
    pub(super) fn clear_doorway(&mut self, door: DoorId) {
        let mut slots = self.doors.ways.walkers.remove(&door).unwrap_or_default();
        slots.extend(self.in_doorway(door));
        slots.into_iter().for_each(|slot| self.heed_doors(slot));
    }

    /// Has the doors on the entity's walk tell it when they close.
    pub(super) fn note_doors_ahead(&mut self, slot: Slot) {
        let Body { space, ref motion, .. } = self.scene[slot].body;
        let Doorways { grids, walkers } = &mut self.doors.ways;
        let Some(grids) = &grids[space.index()] else { return };
        let mut from = motion.position_at(self.now_ms);
        for &to in motion.corners_after(self.now_ms).iter().chain(&self.actors[slot].walk.rest) {
            cells_touched(from, to, |cell| {
                if grids.is_doorway(cell) {
                    walkers.entry(door_at(&self.world, space, cell)).or_default().insert(slot);
                }
            });
            from = to;
        }
    }

    /// See [`Doorways::came_from`].
    pub(super) fn came_from(&self, slot: Slot) -> Option<Cell> {
        self.doors.ways.came_from(&self.scene[slot].body, self.actors[slot].passage, self.now_ms)
    }

    /// Puts the entity back if it is in a closed door, or ran into one while it was frozen. Says
    /// whether it did.
    pub(super) fn back_out_of_doors(&mut self, slot: Slot) -> bool {
        let since_ms = self.actors[slot].passage.frozen_ms.take().unwrap_or(self.now_ms);
        let body = &self.scene[slot].body;
        let caught = trail(&body.motion, since_ms, self.now_ms).find(|&(time_ms, cell)| {
            self.is_in_closed_door(body.space, cell)
                && self.doors.closed_ms(door_at(&self.world, body.space, cell)) <= time_ms
        });
        let Some((time_ms, cell)) = caught else { return false };
        let from = self.doors.ways.came_from(body, self.actors[slot].passage, time_ms);
        self.jump(slot, body.space, cell, from);
        true
    }

    /// Moves the entity out of a closed door, or ends its walk short of one. A player then looks
    /// for another way. To be called for one that thaws, too.
    pub(super) fn heed_doors(&mut self, slot: Slot) {
        let walks = self.actors.get(slot).is_some_and(|it| !matches!(it.role, Role::Projectile));
        if !walks || self.is_frozen(slot) || self.back_out_of_doors(slot) {
            return;
        }
        let (actor, body) = (&self.actors[slot], &self.scene[slot].body);
        let (space, position) = (body.space, body.motion.position_at(self.now_ms));
        let ahead = || body.motion.corners_after(self.now_ms).iter().chain(&actor.walk.rest);
        if !self.meets_a_door(space, position, ahead().copied()) {
            return self.note_doors_ahead(slot);
        }
        let is_pushed = body.motion.speed != actor.mind.speed();
        let is_routed = actor.walk.heading.is_none() && actor.walk.request.is_none();
        match ahead().last() {
            Some(goal) if matches!(actor.role, Role::Player(_)) && is_routed && !is_pushed => {
                self.walk_to(slot, goal.cell());
            }
            _ => self.steer(slot),
        }
        self.note_doors_ahead(slot);
    }

    pub(super) fn meets_a_door(
        &self,
        space: SpaceId,
        start: Point,
        corners: impl IntoIterator<Item = Point>,
    ) -> bool {
        let (now, all_open) = (self.doors.grid(space), self.world[space].grid());
        let mut from = start;
        !self.world[space].doors.is_empty()
            && corners.into_iter().any(|to| {
                let from = mem::replace(&mut from, to);
                !now.line_is_clear(from, to) && all_open.line_is_clear(from, to)
            })
    }

    /// As much of a walk as lies before the first closed door.
    pub(super) fn up_to_a_door(
        &self,
        space: SpaceId,
        start: Point,
        corners: Vec<Point>,
    ) -> Vec<Point> {
        if !self.meets_a_door(space, start, corners.iter().copied()) {
            return corners;
        }
        route::steps_while(start, &corners, |from, to| !self.meets_a_door(space, from, [to]))
    }

    fn is_in_closed_door(&self, space: SpaceId, cell: Cell) -> bool {
        !self.doors.grid(space).is_walkable(cell) && self.world[space].grid().is_walkable(cell)
    }
}
