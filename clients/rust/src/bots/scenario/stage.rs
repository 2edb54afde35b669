//! For tests: one bot's behaviour, with the test as its server.

use fastrand::Rng;
use tessera_world::{Cell, Grid, Motion};

use super::{Behaviour, Plan, Scenario, SharedWorld, Turn};
use crate::script::{Script, content, snapshot};

pub struct Stage {
    pub script: Script,
    pub behaviour: Box<dyn Behaviour>,
    world: SharedWorld,
    rng: Rng,
}

impl Stage {
    pub fn new(scenario: Scenario, grid: &Grid, start: Cell) -> Self {
        let (mut script, mut rng) = (Script::new(), Rng::with_seed(7));
        script.hear(0, snapshot(1, &Motion::resting(0, start.centre(), 0), &[]));
        let behaviour = scenario.behaviour(script.at(0), &mut rng);
        Self { script, world: SharedWorld::new(content(grid), scenario, None), rng, behaviour }
    }

    pub fn plan(&mut self, time_ms: u64) -> Plan {
        let (now, session) = (self.script.at(time_ms), &self.script.session);
        self.behaviour.plan(Turn { now, session, world: &self.world, rng: &mut self.rng })
    }
}
