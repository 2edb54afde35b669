//! Long walks across the whole space.

use std::time::{Duration, Instant};

use fastrand::Rng;
use tessera_world::{Cell, path::Terrain};

use super::{Behaviour, Plan, Turn};
use crate::{Event, Mirror, ViewEvent};

const PATIENCE: Duration = Duration::from_secs(20);
/// A long walk is published a stretch at a time, so the end of a motion means nothing. A rest this
/// long means that bodies, a portal or a death have ended the walk.
const STANDSTILL: Duration = Duration::from_secs(2);
/// Keeps a bot in a tiny region, which arrives at once, from flooding the server.
const TRIP_MIN: Duration = Duration::from_millis(200);
/// If none of this many random cells can be reached, the nearest to another will do.
const DRAWS_MAX: usize = 1000;

pub struct Travel {
    first_walk_at: Instant,
    trip: Option<Trip>,
}

struct Trip {
    destination: Option<Cell>,
    started_at: Instant,
    /// The same, in cluster time.
    started_ms: u64,
}

impl Travel {
    pub fn new(first_walk_at: Instant) -> Self {
        Self { first_walk_at, trip: None }
    }
}

impl Trip {
    /// When it is over, unless another motion comes.
    fn end_at(&self, turn: &Turn<'_>) -> Instant {
        let length = turn.session.view().player().map_or(PATIENCE, |player| {
            let walk_ms = player.motion.end_ms().saturating_sub(self.started_ms);
            let arrives = Some(player.motion.end().cell()) == self.destination;
            let rest = if arrives { Duration::ZERO } else { STANDSTILL };
            Duration::from_millis(walk_ms) + rest
        });
        self.started_at + length.clamp(TRIP_MIN, PATIENCE)
    }
}

impl Behaviour for Travel {
    fn plan(&mut self, turn: Turn<'_>) -> Plan {
        let leave_at = self.trip.as_ref().map_or(self.first_walk_at, |trip| trip.end_at(&turn));
        if turn.now < leave_at {
            return Plan::wait_until(leave_at);
        }
        let destination = turn.place().and_then(|(space, here)| {
            reachable_cell(turn.world.terrains.get(space)?, here, turn.rng)
        });
        let started_ms = turn.session.time_ms(turn.now);
        self.trip = Some(Trip { destination, started_at: turn.now, started_ms });
        turn.walk(destination, turn.now + TRIP_MIN)
    }

    fn needs_new_plan(&mut self, event: &Event, view: &Mirror) -> bool {
        matches!(
            event,
            &Event::View(ViewEvent::Changed { entity, motion: true, .. })
                if Some(entity) == view.you()
        )
    }
}

pub fn reachable_cell(terrain: &Terrain, here: Cell, rng: &mut Rng) -> Option<Cell> {
    let region = terrain.region(here)?;
    let mut draw = || terrain.grid().area().random_cell(rng);
    let drawn = (0..DRAWS_MAX).map(|_| draw()).find(|&cell| terrain.region(cell) == Some(region));
    Some(drawn.unwrap_or_else(|| terrain.nearest_in_region(draw(), region)))
}
