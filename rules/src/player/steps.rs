//! What a player walks into: portals, and the areas that scripts watch.

use std::mem;

use tessera_world::{Cell, SUBCELLS_PER_CELL};

use super::Player;
use crate::{
    boundary::{Action, Turn},
    script::HookEvent,
    script_host::ScriptHost,
};

impl Player {
    /// Checks the steps that the player took while a hand-off had it frozen. This must come before
    /// any later step, or an area would be entered twice.
    pub(super) fn retrace_frozen_steps(&mut self, turn: &mut Turn) {
        if let Some(frozen_ms) = self.frozen_ms.take() {
            self.retrace(turn, turn.me.cell_at(frozen_ms), frozen_ms);
        }
    }

    /// Checks each cell that the player has walked since it was at `from`, up to the first portal.
    /// Only stepping into a portal counts, so that a player who arrives in one is not sent on.
    pub(super) fn retrace(&mut self, turn: &mut Turn, mut from: Cell, since_ms: u64) {
        let (portals, motion) = (&turn.world[turn.me.space].portals, &turn.me.motion);
        let cell_ms = (SUBCELLS_PER_CELL as u32 * 1000 / motion.speed.max(1)).max(1);
        let walked = since_ms.max(motion.start_ms)..turn.now_ms.min(motion.end_ms());
        for time_ms in walked.step_by(cell_ms as usize).chain([turn.now_ms]) {
            let here = turn.me.cell_at(time_ms);
            let before = mem::replace(&mut from, here);
            self.note_areas(turn, here);
            if turn.has_jumped() {
                return;
            }
            let entered =
                portals.iter().find(|it| it.area.contains(here) && !it.area.contains(before));
            if let Some(portal) = entered.filter(|_| self.creature.is_alive()) {
                return turn.act(Action::Teleport { space: portal.to_space, cell: portal.to });
            }
        }
    }

    pub(super) fn note_areas(&mut self, turn: &mut Turn, here: Cell) {
        let Some(scripts) = turn.scripts else { return };
        let watched = scripts.areas(turn.world.original(turn.me.space));
        let names = || watched.iter().filter(|(_, area)| area.contains(here)).map(|(name, _)| name);
        if names().eq(self.creature.memory.areas()) {
            return;
        }
        let before = self.creature.memory.replace_areas(names().cloned().collect());
        for left in before.iter().filter(|&name| names().all(|other| other != name)) {
            self.hook(turn, &HookEvent::AreaLeft(left));
        }
        for entered in names().filter(|name| !before.contains(name)) {
            self.hook(turn, &HookEvent::Area(entered));
        }
    }
}
