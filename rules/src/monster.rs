//! What a monster does with its time.

use tessera_world::{Area, Cell};

use crate::boundary::{Action, Turn};

const THINK_INTERVAL_MS: u64 = 200;

pub struct Monster {
    home: Cell,
    /// None while asleep.
    next_wander_ms: Option<u64>,
}

impl Monster {
    pub fn new(home: Cell) -> Self {
        Self { home, next_wander_ms: None }
    }

    pub fn think(&mut self, turn: &mut Turn) {
        if !turn.watched && turn.me.motion.end_ms() <= turn.now_ms {
            self.next_wander_ms = None;
            return;
        }
        let tessera_world::Kind::Monster(habits) = &turn.world[turn.me.archetype].kind else {
            return;
        };
        let delay_ms = match self.next_wander_ms {
            // Those that wake together must not think, or set off, together.
            None => {
                self.next_wander_ms = Some(turn.now_ms + turn.rng.u64(..habits.wander_interval_ms));
                turn.rng.u64(1..=THINK_INTERVAL_MS)
            }
            Some(due_ms) if due_ms <= turn.now_ms => {
                self.next_wander_ms = Some(turn.now_ms + habits.wander_interval_ms);
                let goal = Area::around(self.home, habits.wander_range_cells).random_cell(turn.rng);
                turn.actions.push(Action::WalkTo(goal));
                THINK_INTERVAL_MS
            }
            Some(_) => THINK_INTERVAL_MS,
        };
        turn.actions.push(Action::ThinkAfter { delay_ms });
    }
}
