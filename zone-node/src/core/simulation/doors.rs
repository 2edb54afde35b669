//! Which doors are open, and how walkers are kept out of the closed ones.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use tessera_proto::cluster::{ClosedDoors, PathQuery};
use tessera_rules::boundary::{Body, DoorId};
use tessera_world::{Cell, Grid, Point, SpaceId, World, path::Terrain};

use super::{
    Alarm, Event, Layer, Passage, Simulation, Slot,
    actors::Role,
    doorways::{Doorways, door_at, trail},
    route,
    surroundings::INDEX_SLACK_CELLS,
};
use crate::core::timers::TimerId;

/// How soon a door that is due to close, and has not, is looked at again.
const CLOSE_RETRY_MS: u64 = 500;

pub struct Doors {
    /// By space.
    terrains: Vec<Terrain>,
    /// The doors that have ever moved, or are about to.
    moved: BTreeMap<DoorId, Moved>,
    ways: Doorways,
}

#[derive(Default)]
struct Moved {
    /// It has been told to open or close, and has yet to.
    is_moving: bool,
    close_timer: Option<TimerId>,
    /// When this simulation last heard that it had closed.
    closed_ms: u64,
}

impl Doors {
    pub(super) fn new(world: &World) -> Self {
        let terrains = world.spaces.iter().map(|space| {
            let mut terrain = space.terrain.clone();
            terrain.set_closed_doors((0..space.doors.len()).filter(|&it| !space.doors[it].open));
            terrain
        });
        Self { terrains: terrains.collect(), moved: BTreeMap::new(), ways: Doorways::new(world) }
    }

    /// With its doors as they are now.
    pub fn terrain(&self, space: SpaceId) -> &Terrain {
        &self.terrains[space.index()]
    }

    pub fn grid(&self, space: SpaceId) -> &Grid {
        self.terrain(space).grid()
    }

    pub fn is_open(&self, door: DoorId) -> bool {
        !self.terrain(door.space).is_door_closed(door.index)
    }

    pub fn is_moving(&self, door: DoorId) -> bool {
        self.moved.get(&door).is_some_and(|moved| moved.is_moving)
    }

    /// The doors of the space that are not as its map has them.
    pub fn changed(&self, world: &World, space: SpaceId) -> impl Iterator<Item = DoorId> {
        self.moved_in(space).filter(|&door| self.is_open(door) != door.data(world).open)
    }

    /// See [`Doorways::beside`].
    pub(super) fn beside(&self, body: &Body, passage: Passage, now_ms: u64) -> Cell {
        self.ways.beside(body, passage, now_ms)
    }

    /// What a pathfind node must know to answer `queries`.
    pub(super) fn closed_for(&self, world: &World, queries: &[PathQuery]) -> Vec<ClosedDoors> {
        let spaces =
            BTreeSet::from_iter(queries.iter().filter_map(|query| world.space_id(&query.space)));
        let closed = spaces.into_iter().map(|space| ClosedDoors {
            space: world[space].key.clone(),
            doors: self.terrain(space).closed_doors().map(|door| door as u32).collect(),
        });
        closed.filter(|closed| !closed.doors.is_empty()).collect()
    }

    fn moved_in(&self, space: SpaceId) -> impl Iterator<Item = DoorId> {
        let in_space = DoorId { space, index: 0 }..DoorId { space, index: usize::MAX };
        self.moved.range(in_space).map(|(&door, _)| door)
    }

    fn closed_ms(&self, door: DoorId) -> u64 {
        self.moved.get(&door).map_or(0, |moved| moved.closed_ms)
    }

    fn entry(&mut self, door: DoorId) -> &mut Moved {
        self.moved.entry(door).or_default()
    }
}

impl Simulation {
    pub fn set_door_moving(&mut self, door: DoorId, is_moving: bool) {
        self.doors.entry(door).is_moving = is_moving;
    }

    /// The door was opened or closed at `moved_ms`. Returns whether that changes it.
    pub fn set_door(&mut self, door: DoorId, open: bool, moved_ms: u64) -> bool {
        self.timers.clear(&mut self.doors.entry(door).close_timer);
        if let Some(after_ms) = door.data(&self.world).closes_after_ms.filter(|_| open) {
            self.plan_closing(door, moved_ms + after_ms);
        }
        if self.doors.is_open(door) == open {
            return false;
        }
        self.doors.terrains[door.space.index()].set_door_closed(door.index, !open);
        if !open {
            self.doors.entry(door).closed_ms = self.now_ms;
            self.clear_doorway(door);
        }
        true
    }

    /// Puts the doors of a copy back as its map has them, once its instance has closed.
    pub fn reset_doors(&mut self, space: SpaceId) {
        for door in Vec::from_iter(self.doors.moved_in(space)) {
            self.timers.clear(&mut self.doors.entry(door).close_timer);
            let is_closed = !door.data(&self.world).open;
            self.doors.terrains[space.index()].set_door_closed(door.index, is_closed);
        }
    }

    /// Every simulation keeps a door's timer, so that the timer needs no hand-off.
    pub(super) fn report_door_due(&mut self, door: DoorId) {
        self.events.push_back(Event::DoorDue(door));
        self.plan_closing(door, self.now_ms + CLOSE_RETRY_MS);
    }

    fn plan_closing(&mut self, door: DoorId, due_ms: u64) {
        self.timers.reset(&mut self.doors.entry(door).close_timer, due_ms, Alarm::CloseDoor(door));
    }

    /// Whether a living player stands in it, owned or ghost. Monsters do not count, since one might
    /// sleep there, and nor does a hidden player, whom the open door would give away.
    pub fn is_doorway_taken(&self, door: DoorId) -> bool {
        let mut bodies = self.in_doorway(door).into_iter().map(|slot| &self.scene[slot].body);
        bodies.any(|body| body.character().is_some() && body.is_obstacle(&self.world))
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
    fn clear_doorway(&mut self, door: DoorId) {
        let mut slots = self.doors.ways.take_walkers(door);
        slots.extend(self.in_doorway(door));
        slots.into_iter().for_each(|slot| self.check_doors(slot));
    }

    /// Makes sure that the entity's walk is checked when a door on it closes.
    pub(super) fn note_doors_ahead(&mut self, slot: Slot) {
        let Body { space, ref motion, .. } = self.scene[slot].body;
        if !self.world[space].doors.is_empty() {
            let from = motion.position_at(self.now_ms);
            let ahead =
                motion.corners_after(self.now_ms).iter().chain(&self.actors[slot].walk.rest);
            self.doors.ways.note_walker(&self.world, slot, space, from, ahead.copied());
        }
    }

    /// See [`Doorways::came_from`].
    pub(super) fn came_from(&self, slot: Slot) -> Option<Cell> {
        self.doors.ways.came_from(&self.scene[slot].body, self.actors[slot].passage, self.now_ms)
    }

    /// Puts the entity back if it is in a closed door, or ran into one while it was frozen. Returns
    /// whether it was put back.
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
    /// for another way.
    pub(super) fn check_doors(&mut self, slot: Slot) {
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
