//! Solid bodies. A creature holds the cells of its next few ticks, and steers round those that
//! another holds. That is exact among owned entities. Against a ghost, the higher id yields.

use tessera_world::{Bodies, Cell, Motion, Point, SUBCELLS_PER_CELL, cells_touched, path::Route};

use super::{Simulation, holds::Cells, route, scene::Slot};

/// Enough to cover a late tick, and for a peer to hear of a step before it is taken.
const LOOKAHEAD_TICKS: u64 = 3;
/// A detour aims to rejoin the route this far on, and may be this long.
const REJOIN_CELLS: usize = 6;
const DETOUR_CELLS_MAX: u16 = 24;
/// Two who steer round each other at the same moments can mirror each other for ever. They do so
/// about once a cell, at any speed. So one that keeps steering more often than once in this far may
/// stand still a moment.
const DODGE_SUBCELLS: u16 = 3 * SUBCELLS_PER_CELL as u16;
const DODGING_MAX: u16 = 3 * DODGE_SUBCELLS;

impl Simulation {
    pub(super) fn keep_bodies_apart(&mut self) {
        if self.world.bodies == Bodies::Passable {
            return;
        }
        let mut active = self.scene.advanced.clone();
        active.retain(|&slot| self.is_solid(slot));
        let (steered, others): (Vec<Slot>, Vec<Slot>) =
            active.iter().partition(|&&slot| self.can_yield(slot));
        others.into_iter().for_each(|slot| self.hold_cells(slot));
        for slot in steered {
            let motion = &self.scene[slot].body.motion;
            let is_blocked = self.is_blocked(slot, motion);
            let step = u64::from(motion.speed) * self.lasting.tick_ms / 1000;
            let dodging = &mut self.actors[slot].dodging;
            *dodging = if is_blocked {
                dodging.saturating_add(DODGE_SUBCELLS)
            } else {
                dodging.saturating_sub(step.try_into().unwrap_or(u16::MAX))
            };
            if is_blocked && *dodging > DODGING_MAX && self.lasting.rng.bool() {
                *dodging = 0;
                self.give_way(slot);
            } else if is_blocked {
                self.steer(slot);
            }
            self.hold_cells(slot);
        }
        active.extend(self.scene.changed().iter().filter(|&&slot| self.is_solid(slot)));
        active.into_iter().for_each(|slot| self.separate(slot));
    }

    pub(super) fn is_solid(&self, slot: Slot) -> bool {
        self.world.bodies == Bodies::Solid
            && !self.scene.changes_of(slot).removed
            && self.scene[slot].is_obstacle
    }

    pub(super) fn hold_cells(&mut self, slot: Slot) {
        let body = &self.scene[slot].body;
        let cells = if self.is_solid(slot) { self.cells_ahead(&body.motion) } else { Cells::new() };
        self.holds.set(slot, body.space, cells);
    }

    /// Whether the entity must not go on with `motion`.
    pub(super) fn is_blocked(&self, slot: Slot, motion: &Motion) -> bool {
        if !self.is_solid(slot) {
            return false;
        }
        let (me, here) = (&self.scene[slot].body, motion.position_at(self.now_ms).cell());
        self.cells_ahead(motion).into_iter().filter(|&cell| cell != here).any(|cell| {
            let holders = self.holds.holders(me.space, cell);
            holders.iter().filter(|&&holder| holder != slot).any(|&holder| {
                let other = &self.scene[holder];
                // Both took the cell at once. The ghost's owner will hear of that, and yield.
                let will_yield =
                    !other.is_owned() && me.id < other.body.id && other.position.cell() != cell;
                !(will_yield && holders.contains(&slot))
            })
        })
    }

    /// Whether another holds any cell on the way through `corners`.
    pub(super) fn meets_a_body(&self, slot: Slot, start: Point, corners: &[Point]) -> bool {
        let (space, mut from, mut meets) = (self.scene[slot].body.space, start, false);
        for &corner in corners {
            cells_touched(from, corner, |cell| {
                meets |=
                    cell != start.cell() && self.holds.is_held_by_another(space, cell, Some(slot))
            });
            from = corner;
        }
        meets
    }

    /// As much of a straight walk as lies before the first body, ending on a cell's centre.
    pub(super) fn up_to_a_body(&self, slot: Slot, corners: Vec<Point>) -> Vec<Point> {
        let position = self.scene[slot].body.motion.position_at(self.now_ms);
        if !self.is_solid(slot) || !self.meets_a_body(slot, position, &corners) {
            return corners;
        }
        route::steps_while(position, &corners, |from, to| !self.meets_a_body(slot, from, &[to]))
    }

    pub(super) fn find_detour(
        &mut self,
        slot: Slot,
        start: Cell,
        goal: Cell,
        beside: bool,
        cells_max: u16,
    ) -> Route {
        let space = self.scene[slot].body.space;
        let is_held = |cell| self.holds.is_held_by_another(space, cell, Some(slot));
        self.routing.detour.find(
            self.doors.grid(space),
            self.world.movement,
            start,
            goal,
            beside,
            cells_max,
            is_held,
        )
    }

    /// `corners` with a way round the bodies at its start; if there is none, as near as it gets.
    pub(super) fn round_bodies(
        &mut self,
        slot: Slot,
        position: Point,
        corners: &[Point],
    ) -> Vec<Point> {
        let space = self.scene[slot].body.space;
        let is_free = |(step, _): &(Point, usize)| {
            !self.holds.is_held_by_another(space, step.cell(), Some(slot))
        };
        let rejoin =
            route::steps(position, corners).skip(REJOIN_CELLS).take(REJOIN_CELLS).find(is_free);
        let last_near = || route::steps(position, corners).take(2 * REJOIN_CELLS).last();
        let Some((step, next_corner)) = rejoin.or_else(last_near) else { return Vec::new() };
        let detour = self.find_detour(slot, position.cell(), step.cell(), false, DETOUR_CELLS_MAX);
        let onward = detour
            .reached
            .then(|| [step].into_iter().chain(corners[next_corner..].iter().copied()));
        detour.corners.into_iter().map(Cell::centre).chain(onward.into_iter().flatten()).collect()
    }

    fn can_yield(&self, slot: Slot) -> bool {
        self.actors.get(slot).is_some() && !self.is_frozen(slot)
    }

    /// Of all who stand in the entity's cell, the lowest id stays. Owned others are moved aside.
    fn separate(&mut self, slot: Slot) {
        let (space, cell) = (self.scene[slot].body.space, self.scene[slot].position.cell());
        let holders = self.holds.holders(space, cell);
        if holders.len() < 2 {
            return;
        }
        let mut sharing = Vec::from_iter(
            holders.iter().copied().filter(|&holder| self.scene[holder].position.cell() == cell),
        );
        sharing.sort_by_key(|&holder| self.scene[holder].body.id);
        for holder in sharing.into_iter().skip(1) {
            if self.can_yield(holder)
                && self.landing(space).nearest_free(cell, Some(holder)) != cell
            {
                self.teleport(holder, space, cell);
            }
        }
    }

    fn cells_ahead(&self, motion: &Motion) -> Cells {
        let (mut from, legs_done) = motion.progress_at(self.now_ms);
        let (end, legs_by_then) =
            motion.progress_at(self.now_ms + LOOKAHEAD_TICKS * self.lasting.tick_ms);
        let mut cells = Cells::from_elem(from.cell(), 1);
        for &to in motion.corners[legs_done..legs_by_then].iter().chain([&end]) {
            cells_touched(from, to, |cell| {
                if !cells.contains(&cell) {
                    cells.push(cell);
                }
            });
            from = to;
        }
        cells
    }
}
