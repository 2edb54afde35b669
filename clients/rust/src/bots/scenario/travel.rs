//! Long walks across the whole space.

use std::time::{Duration, Instant};

use tessera_world::Cell;

use super::{Behaviour, Plan, Turn};
use crate::{Event, Mirror, ViewEvent};

const PATIENCE: Duration = Duration::from_secs(20);
/// Keeps a bot in a tiny region, which arrives at once, from flooding the server.
const TRIP_MIN: Duration = Duration::from_millis(200);
/// If none of this many random cells can be reached, the nearest to another will do.
const DRAWS_MAX: usize = 1000;

pub struct Travel {
    destination: Option<Cell>,
    rest_until: Instant,
    give_up_at: Instant,
}

impl Travel {
    pub fn new(first_walk_at: Instant) -> Self {
        Self { destination: None, rest_until: first_walk_at, give_up_at: first_walk_at }
    }

    /// When the present motion ends, if that is at the destination. A long walk is published a
    /// stretch at a time, so the end of any other motion means nothing.
    fn arrival_at(&self, turn: &Turn<'_>) -> Option<Instant> {
        let motion = &turn.session.view().player()?.motion;
        let left_ms = motion.end_ms().saturating_sub(turn.session.time_ms(turn.now));
        let left = Duration::from_millis(left_ms).min(PATIENCE);
        (Some(motion.end().cell()) == self.destination).then(|| turn.now + left)
    }
}

impl Behaviour for Travel {
    fn plan(&mut self, turn: Turn<'_>) -> Plan {
        let now = turn.now;
        let has_arrived = turn.place().is_some_and(|(_, here)| Some(here) == self.destination);
        let arrival_at = if has_arrived { Some(now) } else { self.arrival_at(&turn) };
        let leave_at =
            arrival_at.unwrap_or(self.give_up_at).clamp(self.rest_until, self.give_up_at);
        if now < leave_at {
            return Plan::wait_until(leave_at);
        }
        let destination = reachable_cell(turn);
        *self = Self { destination, rest_until: now + TRIP_MIN, give_up_at: now + PATIENCE };
        Plan::walk(destination, self.rest_until)
    }

    fn is_roused_by(&mut self, event: &Event, view: &Mirror) -> bool {
        matches!(event, &Event::View(ViewEvent::Changed { entity, .. }) if Some(entity) == view.you())
    }
}

fn reachable_cell(turn: Turn<'_>) -> Option<Cell> {
    let (space, here) = turn.place()?;
    let terrain = turn.atlas.terrains.get(space)?;
    let region = terrain.region(here)?;
    let mut draw = || terrain.grid().area().random_cell(turn.rng);
    let drawn = (0..DRAWS_MAX).map(|_| draw()).find(|&cell| terrain.region(cell) == Some(region));
    Some(drawn.unwrap_or_else(|| terrain.nearest_in_region(draw(), region)))
}
