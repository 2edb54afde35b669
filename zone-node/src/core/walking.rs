//! From a destination to published motions. Nothing moves without a route.

use std::{collections::BTreeMap, mem};

use tessera_proto::cluster::{PathAnswer, PathQuery};
use tessera_world::{
    Cell, Motion, Point,
    path::{Search, TICK_BUDGET},
};

use super::{Alarm, ZoneCore, route, scene::Slot, timers::TimerId};

/// A player's search is tried in the tick up to here, where it costs less than a round trip.
const TICK_SEARCH_CELLS: u32 = 32;
/// How far a walker goes on while a pathfind node works, so that it need not pause.
const COAST_MS: u64 = 150;
const ROUTE_TIMEOUT_MS: u64 = 1000;
/// The next stretch is published this long before the last runs out, which covers a hand-off.
const STRETCH_OVERLAP_MS: u64 = 2000;

/// The part of a walk that is not in the published motion.
#[derive(Default)]
pub struct Walk {
    /// The corners that follow the motion's last.
    pub rest: Vec<Point>,
    pub request: Option<Request>,
    /// For the next stretch, or the request's time-out.
    timer: Option<TimerId>,
}

#[derive(Clone, Copy)]
pub struct Request {
    id: u64,
    pub goal: Cell,
}

#[derive(Default)]
pub struct Routing {
    search: Search,
    /// At most one per entity.
    awaited: BTreeMap<u64, Slot>,
    unsent: Vec<PathQuery>,
    last_id: u64,
}

impl Routing {
    pub fn take_queries(&mut self) -> Vec<PathQuery> {
        self.unsent.retain(|query| self.awaited.contains_key(&query.id));
        mem::take(&mut self.unsent)
    }
}

impl ZoneCore {
    /// Sets off at once if the search is short.
    pub(super) fn walk_to(&mut self, slot: Slot, goal: Cell) {
        let body = &self.scene[slot].body;
        let (terrain, position) =
            (&self.world[body.space].terrain, body.motion.position_at(self.now_ms));
        let start = route::first_cell(terrain.grid(), position, goal);
        if start.reach(goal) <= TICK_SEARCH_CELLS
            && let Ok(Some(found)) =
                self.routing.search.route_within(terrain, start, goal, TICK_BUDGET)
        {
            self.follow(slot, found.corners.into_iter().map(Cell::centre).collect());
        } else {
            self.request_route(slot, goal);
        }
    }

    pub(super) fn request_route(&mut self, slot: Slot, goal: Cell) {
        self.abandon_walk(slot);
        let motion = &self.scene[slot].body.motion;
        let coast = route::cut_short(motion, self.now_ms, self.now_ms + COAST_MS);
        if coast != motion.corners_after(self.now_ms) {
            self.follow(slot, coast);
        }

        let body = &self.scene[slot].body;
        let space = &self.world[body.space];
        let start = route::first_cell(space.grid(), body.motion.end(), goal);
        self.routing.last_id += 1;
        let id = self.routing.last_id;
        self.routing.awaited.insert(id, slot);
        self.routing.unsent.push(PathQuery {
            id,
            space: space.key.clone(),
            start: Some(start.into()),
            goal: Some(goal.into()),
        });
        let walk = &mut self.actors[slot].walk;
        walk.request = Some(Request { id, goal });
        self.timers.reset(
            &mut walk.timer,
            self.now_ms + ROUTE_TIMEOUT_MS,
            Alarm::RouteOverdue(slot),
        );
    }

    pub(super) fn receive_route(&mut self, answer: PathAnswer) {
        if let Some(&slot) = self.routing.awaited.get(&answer.id) {
            self.walk_on(
                slot,
                answer.corners.into_iter().map(|cell| Cell::from(cell).centre()).collect(),
            );
        }
    }

    /// A player still wants to go there. A monster will think again.
    pub(super) fn route_overdue(&mut self, slot: Slot) {
        match self.actors[slot].walk.request {
            Some(request) if self.actors.character_of(slot).is_some() => {
                self.request_route(slot, request.goal)
            }
            _ => self.abandon_walk(slot),
        }
    }

    pub(super) fn publish_next_stretch(&mut self, slot: Slot) {
        let rest = mem::take(&mut self.actors[slot].walk.rest);
        self.walk_on(slot, rest);
    }

    pub(super) fn stop(&mut self, slot: Slot, facing: Option<u16>) {
        self.abandon_walk(slot);
        let motion = &self.scene[slot].body.motion;
        let facing = facing.unwrap_or_else(|| motion.facing_at(self.now_ms));
        if !motion.corners_after(self.now_ms).is_empty() || facing != motion.facing {
            self.publish(slot, motion.then_stop(self.now_ms, facing));
        }
    }

    /// Lets the published motion run out, and gives back what was to follow it.
    pub(super) fn suspend_walk(&mut self, slot: Slot) -> (Vec<Point>, Option<Cell>) {
        let Walk { rest, request, mut timer } = mem::take(&mut self.actors[slot].walk);
        self.timers.clear(&mut timer);
        if let Some(request) = request {
            self.routing.awaited.remove(&request.id);
        }
        (rest, request.map(|request| request.goal))
    }

    pub(super) fn abandon_walk(&mut self, slot: Slot) {
        self.suspend_walk(slot);
    }

    pub(super) fn resume_walk(&mut self, slot: Slot, rest: Vec<Point>, goal: Option<Cell>) {
        match goal {
            Some(goal) => self.request_route(slot, goal),
            None => self.keep_for_later(slot, rest),
        }
    }

    /// Finishes the published motion, then walks through `further`.
    fn walk_on(&mut self, slot: Slot, further: Vec<Point>) {
        let ahead = self.scene[slot].body.motion.corners_after(self.now_ms);
        self.follow(slot, ahead.iter().copied().chain(further).collect());
    }

    fn follow(&mut self, slot: Slot, corners: Vec<Point>) {
        self.abandon_walk(slot);
        let body = &self.scene[slot].body;
        let (position, speed) = (
            body.motion.position_at(self.now_ms),
            match &self.world[body.archetype].kind {
                tessera_world::Kind::Class(class) => class.stats.speed as u32,
                tessera_world::Kind::Monster(monster) => monster.stats.speed as u32,
                _ => 0,
            },
        );
        let mut corners = route::straighten(position, corners);
        let rest = corners.split_off(route::stretch_len(position, &corners, speed));
        if corners != body.motion.corners_after(self.now_ms) {
            self.publish(slot, body.motion.then_walk(self.now_ms, corners, speed));
        }
        if speed > 0 {
            self.keep_for_later(slot, rest);
        }
    }

    fn keep_for_later(&mut self, slot: Slot, rest: Vec<Point>) {
        if !rest.is_empty() {
            let left_ms = self.scene[slot].body.motion.end_ms().saturating_sub(self.now_ms);
            let due_ms = self.now_ms + left_ms - (left_ms / 2).min(STRETCH_OVERLAP_MS);
            let walk = &mut self.actors[slot].walk;
            walk.rest = rest;
            self.timers.reset(&mut walk.timer, due_ms, Alarm::NextStretch(slot));
        }
    }

    fn publish(&mut self, slot: Slot, motion: Motion) {
        if let Some(player) =
            self.actors.character_of(slot).and_then(|character| self.players.get_mut(&character))
        {
            player.honesty.allow_motion(&motion);
        }
        self.scene.set_motion(self.now_ms, slot, self.scene[slot].body.space, motion);
    }
}
