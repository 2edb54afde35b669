//! Turns routes, held keys and pushes into published motions.

use std::mem;

use tessera_rules::boundary::Body;
use tessera_world::{Cell, Motion, Point, SpaceId, path};

use super::{Alarm, PlayerEvent, Simulation, Slot, route, routing::Request};
use crate::core::timers::TimerId;

/// A long route is published a stretch at a time. The next stretch is published this long
/// before the last runs out, which covers a hand-off.
const STRETCH_OVERLAP_MS: u64 = 2000;
/// How far ahead a held key is published.
const HEADING_CELLS: u16 = 48;
/// How soon a held key is tried again, once a wall or a body has stopped it.
const HEADING_RETRY_MS: u64 = 250;
const GIVE_WAY_MS: u64 = 250;

/// The part of a walk that is not in the published motion. At most one of its parts is set.
#[derive(Default)]
pub struct Walk {
    /// The corners that follow the motion's last.
    pub rest: Vec<Point>,
    pub request: Option<Request>,
    /// The direction of a held key.
    pub heading: Option<u16>,
    /// For the next stretch, or the request's time-out.
    pub timer: Option<TimerId>,
}

impl Simulation {
    /// Finishes the published motion, then walks through `further`.
    pub(super) fn walk_on(&mut self, slot: Slot, further: Vec<Point>) {
        let ahead = self.scene[slot].body.motion.corners_after(self.now_ms);
        self.follow(slot, ahead.iter().copied().chain(further).collect());
    }

    /// Walks through `corners` from where the entity is, round any body in the way.
    pub(super) fn follow(&mut self, slot: Slot, corners: Vec<Point>) {
        self.abandon_walk(slot);
        let position = self.scene[slot].body.motion.position_at(self.now_ms);
        let corners = route::straighten(position, corners);
        let corners = self.up_to_a_door(self.scene[slot].body.space, position, corners);
        if !self.try_walk(slot, position, &corners) {
            let detour = self.round_bodies(slot, position, &corners);
            if !self.try_walk(slot, position, &route::straighten(position, detour)) {
                self.halt(slot);
            }
        }
    }

    /// Publishes the first stretch, unless a body is in the way.
    fn try_walk(&mut self, slot: Slot, position: Point, corners: &[Point]) -> bool {
        let speed = self.actors[slot].mind.speed();
        let (stretch, rest) = corners.split_at(route::stretch_len(position, corners, speed));
        let motion = self.scene[slot].body.motion.then_walk(self.now_ms, stretch.to_vec(), speed);
        if self.is_blocked(slot, &motion) {
            return false;
        }
        self.publish(slot, motion);
        self.resume_route(slot, rest.to_vec());
        true
    }

    pub(super) fn resume_route(&mut self, slot: Slot, rest: Vec<Point>) {
        // A rooted entity keeps its route, for when it can move again.
        if !rest.is_empty() && self.actors[slot].mind.speed() > 0 {
            self.plan_next_stretch(slot, 0);
        }
        if !rest.is_empty() {
            self.actors[slot].walk.rest = rest;
            self.note_doors_ahead(slot);
        }
    }

    pub(super) fn head(&mut self, slot: Slot, degrees: u16) {
        self.go_straight(slot, degrees, HEADING_CELLS, self.actors[slot].mind.speed(), true);
        self.resume_heading(slot, degrees);
    }

    pub(super) fn resume_heading(&mut self, slot: Slot, degrees: u16) {
        self.actors[slot].walk.heading = Some(degrees);
        self.plan_next_stretch(slot, HEADING_RETRY_MS);
    }

    pub(super) fn push(&mut self, slot: Slot, degrees: u16, cells: u16, speed: u32) {
        self.go_straight(slot, degrees, cells, speed, false);
    }

    fn go_straight(&mut self, slot: Slot, degrees: u16, cells: u16, speed: u32, slide: bool) {
        self.abandon_walk(slot);
        let body = &self.scene[slot].body;
        let position = body.motion.position_at(self.now_ms);
        let ray = path::ray(
            self.doors.grid(body.space),
            self.world.movement,
            position,
            degrees,
            cells,
            slide,
        );
        self.publish(slot, body.motion.then_walk(self.now_ms, self.up_to_a_body(slot, ray), speed));
    }

    pub(super) fn publish_next_stretch(&mut self, slot: Slot) {
        let walk = &mut self.actors[slot].walk;
        match (walk.heading, mem::take(&mut walk.rest)) {
            (Some(degrees), _) => self.head(slot, degrees),
            (None, rest) => self.walk_on(slot, rest),
        }
    }

    /// A body or a door has come into the way of the published motion.
    pub(super) fn steer(&mut self, slot: Slot) {
        let Body { motion, space, .. } = &self.scene[slot].body;
        if motion.speed != self.actors[slot].mind.speed() {
            let corners = self.up_to_a_body(slot, motion.corners_after(self.now_ms).to_vec());
            let corners = self.up_to_a_door(*space, motion.position_at(self.now_ms), corners);
            return self.publish(slot, motion.then_walk(self.now_ms, corners, motion.speed));
        }
        self.walk_afresh(slot);
    }

    /// Stands still, and then walks on. An entity that follows no route only steers.
    pub(super) fn give_way(&mut self, slot: Slot) {
        let (actor, motion) = (&self.actors[slot], &self.scene[slot].body.motion);
        let Walk { rest, request: None, heading: None, .. } = &actor.walk else {
            return self.steer(slot);
        };
        if motion.speed != actor.mind.speed() {
            return self.steer(slot);
        }
        let route = [motion.corners_after(self.now_ms), rest].concat();
        self.stop(slot, None);
        self.actors[slot].walk.rest = route;
        self.plan_next_stretch(slot, GIVE_WAY_MS);
    }

    /// Keeps a walk going at the entity's present speed. A push has a speed of its own.
    pub(super) fn change_speed(&mut self, slot: Slot, former_speed: u32) {
        let motion = &self.scene[slot].body.motion;
        let is_pushed = motion.speed != former_speed && self.now_ms < motion.end_ms();
        if self.actors[slot].mind.speed() != former_speed && !is_pushed {
            self.walk_afresh(slot);
        }
    }

    fn walk_afresh(&mut self, slot: Slot) {
        let request = self.actors[slot].walk.request;
        self.publish_next_stretch(slot);
        // The route that it awaited may no longer start where its walk ends.
        if let Some(request) = request {
            self.request_route(slot, request.goal, request.limit);
        }
    }

    pub fn stop(&mut self, slot: Slot, facing: Option<u16>) {
        self.abandon_walk(slot);
        let motion = &self.scene[slot].body.motion;
        self.publish(
            slot,
            motion.then_stop(self.now_ms, facing.unwrap_or_else(|| motion.facing_at(self.now_ms))),
        );
    }

    /// Ends any walk at the centre of the present cell.
    pub fn halt(&mut self, slot: Slot) {
        self.abandon_walk(slot);
        let motion = &self.scene[slot].body.motion;
        if self.now_ms < motion.end_ms() {
            let centre = motion.position_at(self.now_ms).cell().centre();
            self.publish(
                slot,
                motion.then_walk(self.now_ms, vec![centre], self.actors[slot].mind.speed()),
            );
        }
    }

    pub fn teleport(&mut self, slot: Slot, space: SpaceId, cell: Cell) {
        let body = &self.scene[slot].body;
        let from = self.came_from(slot).unwrap_or_else(|| body.cell_at(self.now_ms));
        self.jump(slot, space, cell, (space == body.space).then_some(from));
    }

    /// If `cell` is in a doorway, the entity belongs on the side of `from`.
    pub(super) fn jump(&mut self, slot: Slot, space: SpaceId, cell: Cell, from: Option<Cell>) {
        self.abandon_walk(slot);
        self.actors[slot].passage.came_from = from;
        let landing = self.landing(space);
        let cell = landing.nearest_free(landing.nearest_open(cell, from), Some(slot));
        let body = &self.scene[slot].body;
        let motion = body.motion.then_jump(self.now_ms, cell.centre());
        if let Some(avatar) = &mut self.actors[slot].avatar {
            let ends = [body.motion.position_at(self.now_ms), motion.start];
            avatar.validator.allow(self.now_ms, ends, self.now_ms);
        }
        if space != body.space {
            self.emit_for_player(slot, PlayerEvent::ChangedSpace);
        }
        self.scene.set_motion(self.now_ms, slot, space, motion);
        self.hold_cells(slot);
        self.note_placed(slot);
        self.call_pets(slot, true);
    }

    /// Lets the published motion run out, and gives back what was to follow it.
    pub(super) fn abandon_walk(&mut self, slot: Slot) -> Walk {
        let mut walk = mem::take(&mut self.actors[slot].walk);
        self.timers.clear(&mut walk.timer);
        if let Some(request) = walk.request {
            self.routing.forget(request);
        }
        walk
    }

    fn plan_next_stretch(&mut self, slot: Slot, wait_ms_min: u64) {
        let left_ms = self.scene[slot].body.motion.end_ms().saturating_sub(self.now_ms);
        let wait_ms = (left_ms - (left_ms / 2).min(STRETCH_OVERLAP_MS)).max(wait_ms_min);
        self.timers.reset(
            &mut self.actors[slot].walk.timer,
            self.now_ms + wait_ms,
            Alarm::NextStretch(slot),
        );
    }

    /// Does nothing if the published motion already says the same.
    fn publish(&mut self, slot: Slot, motion: Motion) {
        let body = &self.scene[slot].body;
        let is_same_way = motion.corners[..] == *body.motion.corners_after(self.now_ms);
        if is_same_way
            && if motion.corners.is_empty() {
                motion.facing == body.motion.facing
            } else {
                motion.speed == body.motion.speed
            }
        {
            return;
        }
        if let Some(avatar) = &mut self.actors[slot].avatar {
            avatar.validator.allow_motion(&motion);
            self.set_off.push(slot);
        }
        self.actors[slot].passage.came_from = self.came_from(slot);
        self.scene.set_motion(self.now_ms, slot, body.space, motion);
        self.hold_cells(slot);
        self.note_doors_ahead(slot);
    }
}
