//! Walking into a portal.

use std::mem;

use tessera_world::{Cell, SUBCELLS_PER_CELL};

use super::Player;
use crate::boundary::{Action, Turn};

impl Player {
    /// Takes the first portal on its way since it was at `from`, which may be several cells back.
    /// Only stepping in counts, so that one who arrives in a portal is not sent on.
    pub(super) fn take_portal(&self, turn: &mut Turn, mut from: Cell, since_ms: u64) {
        let (portals, motion) = (&turn.world[turn.me.space].portals, &turn.me.motion);
        let cell_ms = (SUBCELLS_PER_CELL as u32 * 1000 / motion.speed.max(1)).max(1);
        let walked = since_ms.max(motion.start_ms)..turn.now_ms.min(motion.end_ms());
        let entered = walked.step_by(cell_ms as usize).chain([turn.now_ms]).find_map(|time_ms| {
            let here = turn.me.cell_at(time_ms);
            let before = mem::replace(&mut from, here);
            portals
                .iter()
                .find(|portal| portal.area.contains(here) && !portal.area.contains(before))
        });
        if let Some(portal) = entered.filter(|_| self.creature.is_alive()) {
            turn.act(Action::Teleport { space: portal.to_space, cell: portal.to });
        }
    }
}
