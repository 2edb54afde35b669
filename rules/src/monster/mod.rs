//! A monster's life: it idles and wanders, fights, goes home, and dies.

mod fight;
mod packing;
mod pet;
mod script_host;
mod skills;
mod spoils;

use tessera_proto::{client::CreatureState, game::Spawn, stored::Owner};
use tessera_world::{self as world, ArchetypeId, Area, Attitude, Cell, Kind, World};

use self::fight::Fight;
use crate::{
    boundary::{Action, Body, Effect, EntityId, Properties, Stimulus, Turn},
    creature::{Creature, Senses},
    script::HookEvent,
    script_host::{Combat, Commands, ScriptHost},
};

/// A walk that fell short is tried again this much later.
const RETRY_MS: u64 = 600;
/// A monster counts as home within this distance, since another body may stand on its home cell.
const HOME_REACH_CELLS: u32 = 2;
/// A monster that is not home after this long recovers where it is, so that it does not stay
/// immune.
const HOMING_MS_MAX: u64 = 30_000;
/// An idle monster regains all its mana in this long.
const RECOVERY_MS: u64 = 20_000;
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
    /// It vanishes then, whatever it is doing.
    ends_ms: Option<u64>,
    /// Of a pet.
    owner: Option<Box<Owner>>,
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
        let data = data(world, archetype);
        let mut creature = Creature::new(world, data.stats.clone());
        creature.is_hiding = data.starts_hidden;
        Self {
            archetype,
            creature,
            home,
            mode: Mode::Asleep,
            doing: CreatureState::Idle,
            next_think_ms: 0,
            has_woken: false,
            followed: None,
            ends_ms: None,
            owner: None,
        }
    }

    /// Makes a new monster what a script has asked for.
    pub fn spawned(
        mut self,
        world: &World,
        now_ms: u64,
        spawn: &Spawn,
        owner: Option<&Body>,
    ) -> Self {
        spawn.set.iter().for_each(|set| self.creature.memory.set(set.clone()));
        self.creature.faction = world.faction_id(&spawn.faction);
        self.ends_ms = spawn.lifetime_ms.map(|ms| now_ms + ms);
        owner.into_iter().for_each(|owner| self.bind_to(world, owner));
        self
    }

    pub fn is_asleep(&self) -> bool {
        matches!(self.mode, Mode::Asleep)
    }

    pub fn archetype(&self) -> ArchetypeId {
        self.archetype
    }

    pub fn home(&self) -> Cell {
        self.home
    }

    pub(crate) fn alarm_ms(&self) -> Option<u64> {
        let own_ms = match self.mode {
            Mode::Asleep => None,
            Mode::Dead { gone_ms } => Some(gone_ms),
            _ => Some(
                self.creature
                    .alarm_ms()
                    .map_or(self.next_think_ms, |due_ms| due_ms.min(self.next_think_ms)),
            ),
        };
        own_ms.into_iter().chain(self.ends_ms).min()
    }

    pub(crate) fn show(&self, world: &World, properties: &mut Properties) {
        let data = data(world, self.archetype);
        let is_hidden = self.owner.as_ref().is_some_and(|owner| owner.is_hidden);
        let senses = Senses { is_hidden, sees_hidden: data.sees_hidden };
        self.creature.show(world, properties, data.level, self.doing, senses);
        self.owner.iter().for_each(|owner| pet::show(owner, properties));
    }

    pub(crate) fn react(&mut self, turn: &mut Turn, stimulus: Stimulus) {
        let is_over = |it: &Self, now_ms| it.ends_ms.is_some_and(|ends_ms| ends_ms <= now_ms);
        if !is_over(self, turn.now_ms) {
            self.respond(turn, stimulus);
            self.creature.check_target(turn);
        }
        if is_over(self, turn.now_ms) {
            turn.act(Action::Vanish);
        }
    }

    /// It vanishes at the end of this turn. For its spawner and its pets, that counts as its death.
    fn remove(&mut self, turn: &Turn) {
        self.creature.health = 0;
        self.creature.break_cast();
        (self.mode, self.ends_ms) = (Mode::Dead { gone_ms: turn.now_ms }, Some(turn.now_ms));
    }

    fn respond(&mut self, turn: &mut Turn, stimulus: Stimulus) {
        match (&self.mode, &stimulus) {
            (_, Stimulus::Reloaded) => return self.recover_if_idle(),
            (_, &Stimulus::Owner { entity, has_jumped }) => {
                self.heed(turn, entity, has_jumped);
                return;
            }
            (&Mode::Dead { gone_ms }, _) if gone_ms <= turn.now_ms => return self.remove(turn),
            // A corpse still gets script commands, such as the result of its last `swap`.
            (Mode::Dead { .. }, Stimulus::Effect(Effect::ScriptCommand(_))) => {}
            (Mode::Dead { .. }, _) => return,
            (Mode::Asleep, _) => self.wake(turn),
            _ => {}
        }
        match stimulus {
            Stimulus::Alarm => {
                self.fight_on(turn);
                if self.creature.is_alive() {
                    self.fire_timers(turn);
                }
                if self.creature.is_alive() && self.next_think_ms <= turn.now_ms {
                    self.think(turn);
                }
            }
            Stimulus::Spawned { foe: Some(foe) } => self.set_upon(turn, foe),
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
                let is_following =
                    matches!(self.mode, Mode::Idle { .. }) && self.followed == self.owner();
                if let Some(owner) = self.owner().filter(|_| is_following && !reaches) {
                    self.heed(turn, owner, true);
                }
            }
            // The other stimuli are for players, or need only the turn itself.
            _ => {}
        }
    }

    fn recover_if_idle(&mut self) {
        if matches!(self.mode, Mode::Asleep | Mode::Idle { .. }) && self.owner.is_none() {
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
        let owner = match self.owner().map(|owner| self.heed(turn, owner, false)) {
            Some(None) => return,
            owner => owner.flatten(),
        };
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
        if decides
            && (self.hook(turn, &HookEvent::Think)
                || self.creature.is_alive() && self.support(turn))
        {
            return;
        }
        if let Mode::Idle { .. } = self.mode {
            self.idle(turn, owner);
        }
        if was_idle {
            self.review_fight(turn);
        }
        match self.mode {
            Mode::Fighting(_) if let Some(owner) = owner.filter(|_| self.is_unarmed(turn)) => {
                self.follow(turn, owner)
            }
            Mode::Fighting(_) => self.fight(turn),
            Mode::Homing { .. } => self.head_home(turn),
            _ => {}
        }
    }

    /// A timer keeps it awake, and so does a buff.
    fn may_sleep(&self, turn: &Turn) -> bool {
        !turn.is_watched && is_at_rest(turn) && self.creature.alarm_ms().is_none()
    }

    fn idle(&mut self, turn: &mut Turn, owner: Option<&Body>) {
        let data = data(turn.world, self.archetype);
        self.rest(turn);
        if let Some(prey) = self.look_for_prey(turn, owner) {
            self.mode = Mode::Fighting(Fight::against(prey).into());
        } else if let Some(owner) = owner {
            self.follow(turn, owner);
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

    /// Only a pet regains health this way, since it has no home to recover at.
    fn rest(&mut self, turn: &Turn) {
        let share = |all: i64| {
            (all as u64).saturating_mul(turn.world.tuning.think_ms).div_ceil(RECOVERY_MS) as i64
        };
        self.creature.gain_mana(share(self.creature.stats.mana()));
        if self.owner.is_some() {
            self.creature.gain_health(share(self.creature.stats.health()));
        }
    }

    fn is_unarmed(&self, turn: &Turn) -> bool {
        data(turn.world, self.archetype).skills.iter().all(|&id| turn.world[id].is_for_friends)
    }

    fn look_for_prey(&self, turn: &Turn, owner: Option<&Body>) -> Option<EntityId> {
        let (world, data) = (turn.world, data(turn.world, self.archetype));
        if (data.sight_cells == 0 && owner.is_none())
            || self.is_unarmed(turn)
            || self.must_keep_peace(turn)
        {
            return None;
        }
        let assisted = owner.and_then(|owner| self.foe_of_owner(turn, owner));
        if assisted.is_some() || data.sight_cells == 0 {
            return assisted;
        }
        let (here, faction) = (turn.cell(), &world[self.creature.faction.unwrap_or(data.faction)]);
        let is_enemy = |body: &Body| {
            let attitude = |theirs| faction.attitude(theirs, body.acts_for().is_some());
            body.faction(world).map(attitude) == Some(Attitude::Hostile)
        };
        let near = turn.view.near(turn.me.space, here, data.sight_cells.min(turn.view_cells()));
        let prey = near.into_iter().filter(|body| {
            is_enemy(body)
                && body.is_alive()
                && turn.me.perceives(body)
                && turn.may_hunt(body)
                && turn.has_sight(here, body.cell_at(turn.now_ms))
        });
        prey.min_by_key(|body| body.cell_at(turn.now_ms).reach(here)).map(|body| body.id)
    }

    /// It goes home. A pet just follows its owner again.
    fn end_fight(&mut self, turn: &mut Turn) {
        self.mode = match self.owner {
            Some(_) => Mode::Idle { wander_ms: 0 },
            None => Mode::Homing { retry_ms: 0, until_ms: turn.now_ms + HOMING_MS_MAX },
        };
        self.creature.target = None;
        turn.act(Action::Halt);
    }

    fn head_home(&mut self, turn: &mut Turn) {
        let Mode::Homing { retry_ms, until_ms } = &mut self.mode else { return };
        let is_home = is_at_rest(turn) && turn.cell().reach(self.home) <= HOME_REACH_CELLS;
        if is_home || *until_ms <= turn.now_ms {
            self.creature.end_buffs(turn.world, |_| true);
            self.creature.restore();
            self.creature.is_hiding |= data(turn.world, self.archetype).starts_hidden;
            self.mode = Mode::Idle {
                wander_ms: turn.now_ms + data(turn.world, self.archetype).wander_interval_ms,
            };
            self.hook(turn, &HookEvent::Home);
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
