//! What players and monsters have in common: health, stats, buffs and skills.

mod aim;
mod attacks;
mod buffs;
pub mod memory;
mod packing;
mod skills;
mod stats;

use std::collections::BTreeMap;

use tessera_proto::client::{
    self, CreatureState, Deadlines, Death, Heal, PropertyKey, event::Kind as Event, property::Value,
};
use tessera_world::{BuffId, FactionId, Point, SUBCELLS_PER_CELL, SkillId, Stats, World, path};

pub use self::{aim::Aim, attacks::Attack, skills::Release};
use self::{buffs::ActiveBuff, memory::Memory, skills::Cast};
use crate::boundary::{Action, Body, CharacterId, EntityId, Properties, Turn};

#[derive(Clone)]
pub struct Creature {
    /// Without buffs, and without the bonuses of scripts.
    base: Stats,
    pub stats: Stats,
    /// 0 is dead.
    pub health: i64,
    pub mana: i64,
    pub target: Option<EntityId>,
    /// Clients are not told of the target, which is hidden, or too far away to tell.
    is_target_unseen: bool,
    /// None stands for that of its kind.
    pub faction: Option<FactionId>,
    /// A script or its kind has hidden it. A buff may hide it too.
    pub is_hiding: bool,
    pub memory: Memory,
    /// When each skill that has been used is ready again.
    cooldowns: Vec<(SkillId, u64)>,
    buffs: Vec<ActiveBuff>,
    /// Boxed, since most creatures sleep.
    cast: Option<Box<Cast>>,
    /// A dash or a knock-back moves the creature until this time.
    pushed_until_ms: u64,
    /// Whether that is a dash.
    is_dashing: bool,
    /// Until then an arrow of its own, or a harmful buff that it caused, may last.
    attacks_until_ms: Option<u64>,
    /// When it last looked for a safe area.
    watched_ms: u64,
}

/// What a monster's kind or its owner adds to a creature's own hiding and seeing.
#[derive(Clone, Copy, Default)]
pub struct Senses {
    pub is_hidden: bool,
    pub sees_hidden: bool,
}

/// Who is behind a hit or a buff.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Source {
    pub entity: EntityId,
    pub character: Option<CharacterId>,
}

/// Damage or healing, with what a hook has called it.
#[derive(Default)]
pub struct Amount {
    pub health: i64,
    pub label: String,
}

impl From<i64> for Amount {
    fn from(health: i64) -> Self {
        Self { health, label: String::new() }
    }
}

/// Health that was taken, or an attack that took none.
#[derive(Clone, Copy)]
pub struct Wound {
    pub source: Source,
    pub cause: Cause,
    pub damage: i64,
    pub is_fatal: bool,
    /// If a buff did the damage, the attack that caused the buff.
    pub lingering: Option<Attack>,
}

#[derive(Clone, Copy)]
pub enum Cause {
    Skill(SkillId),
    /// A skill that was evaded or dodged.
    Miss,
    Buff(BuffId),
    Script,
}

impl Source {
    pub fn of(body: &Body) -> Self {
        Self { entity: body.id, character: body.character() }
    }

    pub fn new(entity: EntityId, character: CharacterId) -> Self {
        Self { entity, character: (character != 0).then_some(character) }
    }
}

impl Creature {
    pub fn new(world: &World, base: Stats) -> Self {
        Self::unpack(world, 0, base, None, None)
    }

    pub fn is_alive(&self) -> bool {
        self.health > 0
    }

    pub fn is_casting(&self) -> bool {
        self.cast.is_some()
    }

    pub fn is_pushed(&self, now_ms: u64) -> bool {
        now_ms < self.pushed_until_ms
    }

    pub fn speed(&self) -> u32 {
        self.stats.speed() as u32
    }

    pub fn alarm_ms(&self) -> Option<u64> {
        let buffs = self.buffs.iter().map(ActiveBuff::alarm_ms);
        let cast = self.cast.as_ref().map(|cast| cast.ends_ms);
        buffs.chain(cast).chain(self.watch_ms()).chain(self.memory.alarm_ms()).min()
    }

    pub fn restore(&mut self) {
        (self.health, self.mana) = (self.stats.health(), self.stats.mana());
    }

    pub fn is_hidden(&self, world: &World) -> bool {
        self.is_hiding || self.has_buff_that(world, |buff| buff.hides)
    }

    pub fn reveal(&mut self, world: &World) {
        self.is_hiding = false;
        self.end_buffs(world, |buff| buff.hides);
    }

    /// To be called at the end of each turn, so that its target gives no hidden entity away.
    pub fn check_target(&mut self, turn: &Turn) {
        let is_unseen = |target| turn.view.body(target).is_none_or(Body::is_hidden);
        self.is_target_unseen = self.target.is_some_and(is_unseen);
    }

    /// Pushes it away from `origin`.
    pub fn knock_back(&mut self, turn: &mut Turn, origin: Point, cells: u16) {
        if self.is_alive() && cells > 0 {
            let degrees = origin.facing_toward(turn.position());
            let cells = up_to_safety(turn, degrees, cells);
            self.push(turn, degrees, cells, turn.world.tuning.knock_back_speed);
        }
    }

    pub fn heal(&mut self, turn: &mut Turn, cause: &str, health: i64) {
        if self.is_alive() && health > 0 {
            let health = health.min(self.stats.health() - self.health);
            self.health += health;
            turn.act(Action::Show(Event::Heal(Heal { cause: cause.into(), health })));
        }
    }

    /// Unlike `heal`, it shows clients no event.
    pub fn gain_health(&mut self, health: i64) {
        self.health = (self.health + health).min(self.stats.health());
    }

    pub fn gain_mana(&mut self, mana: i64) {
        self.mana = (self.mana + mana).min(self.stats.mana());
    }

    pub fn show(
        &self,
        world: &World,
        properties: &mut Properties,
        level: u32,
        doing: CreatureState,
        by_nature: Senses,
    ) {
        // This runs after every turn. Only tests and the simulator check, since a wrong number does
        // less harm to a live game than a node that ends.
        debug_assert!((0..=self.stats.health()).contains(&self.health), "health is out of range");
        debug_assert!((0..=self.stats.mana()).contains(&self.mana), "mana is out of range");
        let state = match () {
            () if !self.is_alive() => CreatureState::Dead,
            () if self.is_casting() => CreatureState::Skill,
            () => doing,
        };
        properties.set_integer(PropertyKey::Health, self.health);
        properties.set_integer(PropertyKey::HealthMax, self.stats.health());
        properties.set_integer(PropertyKey::Level, level.into());
        properties.set_integer(PropertyKey::State, state as i64);
        let target = self.target.filter(|_| !self.is_target_unseen);
        properties.set(PropertyKey::Target, target.map(Value::Entity));
        properties.set_flag(PropertyKey::Hidden, by_nature.is_hidden || self.is_hidden(world));
        let sees_hidden = by_nature.sees_hidden || self.has_buff_that(world, |it| it.sees_hidden);
        properties.set_flag(PropertyKey::SeesHidden, sees_hidden);
        let faction = self.faction.map(|id| Value::Text(world[id].key.clone()));
        properties.set(PropertyKey::Faction, faction);
        let stacked = self.buffs.iter().filter(|buff| buff.stacks > 1);
        let stacks = BTreeMap::from_iter(stacked.map(|it| (&world[it.id].key, it.stacks.into())));
        properties.set_numbers(PropertyKey::BuffStacks, stacks.iter().map(|(&key, &it)| (key, it)));
        properties.set(
            PropertyKey::Buffs,
            deadlines(self.buffs.iter().map(|buff| (&world[buff.id].key, buff.ends_ms))),
        );
    }

    pub fn show_to_owner(&self, world: &World, properties: &mut Properties) {
        properties.set_integer(PropertyKey::Mana, self.mana);
        properties.set_integer(PropertyKey::ManaMax, self.stats.mana());
        properties.set_integer(PropertyKey::Attack, self.stats.attack());
        properties.set_integer(PropertyKey::Defence, self.stats.defence());
        properties.set_integer(PropertyKey::Speed, self.stats.speed());
        let declared = world.declared_stats().map(|(id, stat)| (&stat.key, self.stats[id] as f64));
        properties.set_numbers(PropertyKey::Stats, declared);
        let cooldowns =
            self.cooldowns.iter().map(|&(skill, ready_ms)| (&world[skill].key, ready_ms));
        properties.set(PropertyKey::Cooldowns, deadlines(cooldowns));
    }

    /// Clients are told `key` as the cause.
    pub fn hurt(
        &mut self,
        turn: &mut Turn,
        source: Source,
        cause: Cause,
        key: &str,
        Amount { health: damage, label }: Amount,
    ) -> Wound {
        // Whoever caused a buff may be far away by now, and hidden there.
        let is_unknown = matches!(cause, Cause::Buff(_)) && turn.view.body(source.entity).is_none();
        let shown = if is_unknown { 0 } else { turn.public_id(source.entity) };
        let missed = matches!(cause, Cause::Miss);
        let hit = client::Hit { source: shown, cause: key.into(), damage, missed, label };
        turn.act(Action::Show(Event::Hit(hit)));
        let damage = damage.min(self.health);
        self.health -= damage;
        if !self.is_alive() {
            self.reveal(turn.world);
            (self.target, self.cast, self.pushed_until_ms) = (None, None, 0);
            self.end_buffs(turn.world, |buff| !buff.outlasts_death);
            turn.act(Action::Stop { facing: None });
            turn.act(Action::Show(Event::Death(Death { killer: shown })));
        } else if damage > 0 {
            self.end_buffs(turn.world, |buff| buff.breaks_on_damage);
        }
        Wound { source, cause, damage, is_fatal: !self.is_alive(), lingering: None }
    }

    fn push(&mut self, turn: &mut Turn, degrees: u16, cells: u16, speed: u32) {
        (self.cast, self.is_dashing) = (None, false);
        self.pushed_until_ms =
            turn.now_ms + u64::from(cells) * SUBCELLS_PER_CELL as u64 * 1000 / u64::from(speed);
        turn.act(Action::Push { degrees, cells, speed });
    }
}

/// How many cells a knock-back goes, at most `cells`. It ends on entering a safe area, so that it
/// moves nobody within a safe area or out of one.
fn up_to_safety(turn: &Turn, degrees: u16, cells: u16) -> u16 {
    let (grid, start) = (turn.view.grid(turn.me.space), turn.position());
    let ends_in_safety = |&cells: &u16| {
        let way = path::ray(grid, turn.world.movement, start, degrees, cells, false);
        way.last().is_some_and(|end| turn.is_safe(end.cell()))
    };
    (1..cells).find(ends_in_safety).unwrap_or(cells)
}

fn deadlines<'a>(entries: impl Iterator<Item = (&'a String, u64)>) -> Option<Value> {
    let ends_ms: BTreeMap<_, _> = entries.map(|(key, ends_ms)| (key.clone(), ends_ms)).collect();
    (!ends_ms.is_empty()).then_some(Value::Deadlines(Deadlines { ends_ms }))
}
