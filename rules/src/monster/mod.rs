//! A monster's life: it idles and wanders, fights, goes home, and dies.

mod fight;
mod packing;
mod script_host;
mod spoils;

use tessera_proto::client::CreatureState;
use tessera_world::{self as world, ArchetypeId, Area, Cell, Kind, World};

use self::fight::Fight;
use crate::{
    boundary::{Action, Effect, EntityId, Properties, Stimulus, Turn},
    creature::Creature,
    script::HookEvent,
    script_host::ScriptHost,
    standing::Standing,
};

/// A walk that fell short is tried again this much later.
const RETRY_MS: u64 = 600;
/// A monster counts as home within this distance, since another body may stand on its home cell.
const HOME_REACH_CELLS: u32 = 2;
/// A monster that is not home after this long recovers where it is, so that it does not stay
/// immune.
const HOMING_MS_MAX: u64 = 30_000;
/// On an overloaded server, a monster leaves this many times as long between its decisions.
const OVERLOADED_SLOWNESS: u64 = 4;
const OVERLOADED_FIGHTING_SLOWNESS: u64 = 2;

#[derive(Clone)]
pub struct Monster {
    archetype: ArchetypeId,
    pub(crate) creature: Creature,
    home: Cell,
    mode: Mode,
    /// What it shows while it lives.
    doing: CreatureState,
    next_think_ms: u64,
    /// `on_spawn` runs when the monster first wakes.
    has_woken: bool,
    /// The entity that a script last told it to `chase` outside a fight. Wandering clears it.
    followed: Option<EntityId>,
}

#[derive(Clone)]
enum Mode {
    Asleep,
    Idle {
        wander_ms: u64,
    },
    Fighting(Box<Fight>),
    /// It is going home. It evades every attack, and starts no fight.
    Homing {
        retry_ms: u64,
        until_ms: u64,
    },
    Dead {
        gone_ms: u64,
    },
}

impl Monster {
    /// It sleeps until its first alarm.
    pub fn new(world: &World, archetype: ArchetypeId, home: Cell) -> Self {
        let creature = Creature::new(world, data(world, archetype).stats.clone());
        Self {
            archetype,
            creature,
            home,
            mode: Mode::Asleep,
            doing: CreatureState::Idle,
            next_think_ms: 0,
            has_woken: false,
            followed: None,
        }
    }

    pub fn archetype(&self) -> ArchetypeId {
        self.archetype
    }

    pub fn home(&self) -> Cell {
        self.home
    }

    pub(crate) fn alarm_ms(&self) -> Option<u64> {
        match self.mode {
            Mode::Asleep => None,
            Mode::Dead { gone_ms } => Some(gone_ms),
            _ => Some(
                self.creature
                    .alarm_ms()
                    .map_or(self.next_think_ms, |due_ms| due_ms.min(self.next_think_ms)),
            ),
        }
    }

    pub(crate) fn show(&self, world: &World, properties: &mut Properties) {
        self.creature.show(world, properties, data(world, self.archetype).level, self.doing);
    }

    pub(crate) fn react(&mut self, turn: &mut Turn, stimulus: Stimulus) {
        match self.mode {
            _ if matches!(stimulus, Stimulus::Reloaded) => return self.recover_if_idle(),
            Mode::Dead { gone_ms } if gone_ms <= turn.now_ms => return turn.act(Action::Vanish),
            // A corpse still gets script commands, such as the result of its last `swap`.
            Mode::Dead { .. } if matches!(stimulus, Stimulus::Effect(Effect::ScriptCommand(_))) => {
            }
            Mode::Dead { .. } => return,
            Mode::Asleep => self.wake(turn),
            _ => {}
        }
        match stimulus {
            Stimulus::Alarm => {
                let mode = &self.mode;
                for wound in self.creature.catch_up(turn, None, |source| mode.evades(source)) {
                    self.take_wound(turn, wound);
                }
                if self.creature.is_alive() {
                    self.fire_timers(turn);
                }
                if self.creature.is_alive() && self.next_think_ms <= turn.now_ms {
                    self.think(turn);
                }
            }
            Stimulus::Effect(Effect::Hit(hit)) => self.take_hit(turn, &hit),
            Stimulus::Effect(Effect::ScriptCommand(command)) => self.perform(turn, command),
            Stimulus::Effect(Effect::AttackLastsUntilMs(until_ms)) => {
                self.creature.note_attack(turn.world, until_ms)
            }
            Stimulus::Routed { reaches } => {
                if let Mode::Fighting(fight) = &mut self.mode {
                    fight.routed(turn.now_ms, reaches);
                }
                self.doing = movement_state(turn);
            }
            // The other stimuli are for players.
            _ => {}
        }
    }

    fn recover_if_idle(&mut self) {
        if let Mode::Asleep | Mode::Idle { .. } = self.mode {
            self.creature.restore();
        }
    }

    /// The delays are random, so that monsters which wake together do not all think or walk in one
    /// tick.
    fn wake(&mut self, turn: &mut Turn) {
        let wander_interval_ms = data(turn.world, self.archetype).wander_interval_ms;
        self.mode = Mode::Idle { wander_ms: turn.now_ms + turn.rng.u64(..wander_interval_ms) };
        self.next_think_ms = turn.now_ms + turn.rng.u64(1..=turn.world.tuning.think_ms);
        if !std::mem::replace(&mut self.has_woken, true) {
            self.hook(turn, &HookEvent::Spawn);
        }
    }

    fn think(&mut self, turn: &mut Turn) {
        let slowness = match self.mode {
            _ if !turn.is_overloaded => 1,
            Mode::Fighting(_) => OVERLOADED_FIGHTING_SLOWNESS,
            _ => OVERLOADED_SLOWNESS,
        };
        let (now_ms, think_ms) = (turn.now_ms, turn.world.tuning.think_ms * slowness);
        self.next_think_ms += think_ms * (1 + (now_ms - self.next_think_ms) / think_ms);
        if self.creature.is_casting() || self.creature.is_pushed(now_ms) {
            return;
        }
        self.doing = movement_state(turn);
        match self.mode {
            Mode::Idle { .. } if self.may_sleep(turn) => self.mode = Mode::Asleep,
            Mode::Fighting(_) => self.review_fight(turn),
            _ => {}
        }
        let was_idle = matches!(self.mode, Mode::Idle { .. });
        let decides = was_idle || matches!(self.mode, Mode::Fighting(_));
        if decides && self.hook(turn, &HookEvent::Think) {
            return;
        }
        if let Mode::Idle { .. } = self.mode {
            self.idle(turn);
        }
        if was_idle {
            self.review_fight(turn);
        }
        match self.mode {
            Mode::Fighting(_) => self.fight(turn),
            Mode::Homing { .. } => self.head_home(turn),
            _ => {}
        }
    }

    /// A timer keeps it awake, and so does a buff.
    fn may_sleep(&self, turn: &Turn) -> bool {
        !turn.is_watched && is_at_rest(turn) && self.creature.alarm_ms().is_none()
    }

    fn idle(&mut self, turn: &mut Turn) {
        let data = data(turn.world, self.archetype);
        if let Some(prey) = self.look_for_prey(turn) {
            self.mode = Mode::Fighting(Fight::against(prey).into());
        } else if let Mode::Idle { wander_ms } = &mut self.mode
            && *wander_ms <= turn.now_ms
            && data.wander_range_cells > 0
        {
            *wander_ms = turn.now_ms + data.wander_interval_ms;
            self.followed = None;
            let goal = Area::around(self.home, data.wander_range_cells).random_cell(turn.rng);
            // Behind a wall, a near cell can be a long way round.
            turn.act(Action::Approach {
                goal,
                beside: false,
                path_cells_max: 3 * data.wander_range_cells,
            });
        }
    }

    fn look_for_prey(&self, turn: &Turn) -> Option<EntityId> {
        let data = data(turn.world, self.archetype);
        if data.sight_cells == 0 || data.skills.is_empty() {
            return None;
        }
        let (here, standing) = (turn.cell(), Standing::of(turn.me, turn));
        let prey =
            turn.view.near(turn.me.space, here, data.sight_cells).into_iter().filter(|body| {
                body.character().is_some()
                    && body.is_alive()
                    && standing.may_hunt(Standing::of(body, turn))
                    && turn.has_sight(here, body.cell_at(turn.now_ms))
            });
        prey.min_by_key(|body| body.cell_at(turn.now_ms).reach(here)).map(|body| body.id)
    }

    fn turn_home(&mut self, turn: &mut Turn) {
        self.mode = Mode::Homing { retry_ms: 0, until_ms: turn.now_ms + HOMING_MS_MAX };
        self.creature.target = None;
        turn.act(Action::Halt);
    }

    fn head_home(&mut self, turn: &mut Turn) {
        let Mode::Homing { retry_ms, until_ms } = &mut self.mode else { return };
        let is_home = is_at_rest(turn) && turn.cell().reach(self.home) <= HOME_REACH_CELLS;
        if is_home || *until_ms <= turn.now_ms {
            self.creature.clear_buffs(turn);
            self.creature.restore();
            self.mode = Mode::Idle {
                wander_ms: turn.now_ms + data(turn.world, self.archetype).wander_interval_ms,
            };
        } else if is_at_rest(turn) && *retry_ms <= turn.now_ms {
            *retry_ms = turn.now_ms + RETRY_MS;
            turn.act(Action::WalkTo(self.home));
        }
    }
}

impl Mode {
    fn evades(&self, source: EntityId) -> bool {
        match self {
            Self::Homing { .. } => true,
            Self::Fighting(fight) => fight.cannot_reach(source),
            _ => false,
        }
    }
}

fn data(world: &World, archetype: ArchetypeId) -> &world::Monster {
    let Kind::Monster(data) = &world[archetype].kind else {
        unreachable!("spawners make only monsters")
    };
    data
}

fn is_moving(turn: &Turn) -> bool {
    turn.now_ms < turn.me.motion.end_ms()
}

fn is_at_rest(turn: &Turn) -> bool {
    !is_moving(turn) && !turn.awaits_route
}

fn movement_state(turn: &Turn) -> CreatureState {
    if is_moving(turn) { CreatureState::Moving } else { CreatureState::Idle }
}
