//! A projectile. Its motion ends at a wall or at its range, and it takes up no cell.

use tessera_proto::game::Hit;
use tessera_world::{ArchetypeId, SUBCELLS_PER_CELL};

use crate::{
    boundary::{Action, Body, Effect, Turn},
    standing::Standing,
};

/// In subcells. It is over half a cell, so that no arrow slips between two bodies side by side. It
/// is under half a diagonal, so that a diagonal shot passes the bodies beside its line.
const HIT_RADIUS: u32 = 154;
/// How finely its flight is followed, in subcells.
const STEP: u64 = 64;

#[derive(Clone, Debug)]
pub struct Arrow {
    archetype: ArchetypeId,
    hit: Hit,
    /// The shooter's standing at the time of the shot.
    standing: Standing,
    /// The flight has been checked up to this time, and met nobody.
    flown_ms: u64,
}

impl Arrow {
    pub(crate) fn new(archetype: ArchetypeId, hit: Hit, standing: Standing, now_ms: u64) -> Self {
        Self { archetype, hit, standing, flown_ms: now_ms }
    }

    pub(crate) fn archetype(&self) -> ArchetypeId {
        self.archetype
    }

    pub(crate) fn alarm_ms(&self) -> u64 {
        self.flown_ms + 1
    }

    pub(crate) fn fly(&mut self, turn: &mut Turn) {
        let end_ms = turn.me.motion.end_ms();
        let until_ms = turn.now_ms.min(end_ms);
        let met = self.first_body(turn, until_ms);
        if let Some(body) = met.filter(|body| self.may_hit(turn, body)) {
            turn.act(Action::Send { target: body.id, effect: Effect::Hit(self.hit.clone()) });
        }
        if met.is_some() || until_ms == end_ms {
            turn.act(Action::Vanish);
        }
        self.flown_ms = until_ms;
    }

    fn may_hit(&self, turn: &Turn, body: &Body) -> bool {
        self.standing.may_splash(Standing::of(body, turn), turn.world)
    }

    fn first_body<'a>(&self, turn: &Turn<'a>, until_ms: u64) -> Option<&'a Body> {
        let motion = &turn.me.motion;
        let (from, to) = (motion.position_at(self.flown_ms), motion.position_at(until_ms));
        let range_cells = (from.reach(to) / SUBCELLS_PER_CELL as u32) as u16 + 3;
        let mut bodies = turn.view.near(turn.me.space, to.cell(), range_cells);
        let is_open = |body: &Body| !body.is_hidden() || self.standing.target == Some(body.id);
        bodies.retain(|body| {
            let is_prey = || body.is_alive() && is_open(body) && self.may_hit(turn, body);
            body.id != self.hit.source && (body.is_obstacle(turn.world) || is_prey())
        });
        let step_ms = (STEP * 1000 / u64::from(motion.speed.max(1))).max(1);
        (self.flown_ms..until_ms).step_by(step_ms as usize).chain([until_ms]).find_map(|time_ms| {
            let distance = |body: &&Body| {
                body.motion.position_at(time_ms).distance(motion.position_at(time_ms))
            };
            bodies.iter().copied().min_by_key(distance).filter(|body| distance(body) <= HIT_RADIUS)
        })
    }
}
