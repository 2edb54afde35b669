//! What players and monsters have in common: health, stats, buffs and skills.

mod attacks;
mod buffs;
pub mod memory;
mod packing;
mod skills;

use std::collections::BTreeMap;

use tessera_proto::{
    client::{
        self, CreatureState, Deadlines, Death, Heal, Inventory, PropertyKey, event::Kind as Event,
        property::Value,
    },
    game::Hit,
};
use tessera_world::{BuffId, Point, SUBCELLS_PER_CELL, SkillId, StatId, Stats, World, path};

pub use self::{attacks::Attack, skills::Aim};
use self::{buffs::ActiveBuff, memory::Memory, skills::Cast};
use crate::boundary::{Action, Body, CharacterId, EntityId, Properties, Turn};

/// The most that the data allows any one speed, and so the most that bonuses may add up to.
const SPEED_MAX: i64 = 50 * SUBCELLS_PER_CELL as i64;

#[derive(Clone)]
pub struct Creature {
    /// Without buffs.
    base: Stats,
    pub stats: Stats,
    /// 0 is dead.
    pub health: i64,
    pub mana: i64,
    pub target: Option<EntityId>,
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

/// Who is behind a hit or a buff.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Source {
    pub entity: EntityId,
    pub character: Option<CharacterId>,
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

    pub fn set_base(&mut self, world: &World, base: Stats) {
        self.base = base;
        self.update_stats(world);
    }

    pub fn restore(&mut self) {
        (self.health, self.mana) = (self.stats.health(), self.stats.mana());
    }

    /// Does what has fallen due. `evades` says whose damage over time does nothing.
    pub fn catch_up(
        &mut self,
        turn: &mut Turn,
        inventory: Option<&Inventory>,
        evades: impl Fn(EntityId) -> bool,
    ) -> Vec<Wound> {
        self.watch(turn, inventory);
        let wounds = self.run_buffs(turn, evades);
        if let Some(cast) = self.cast.take_if(|cast| cast.ends_ms <= turn.now_ms) {
            self.finish_cast(turn, *cast);
        }
        wounds
    }

    /// A hit that is evaded still applies its skill's buff.
    pub fn take_hit(
        &mut self,
        turn: &mut Turn,
        id: SkillId,
        hit: &Hit,
        damage: i64,
        is_evaded: bool,
    ) -> Wound {
        let (skill, source) = (&turn.world[id], Source::new(hit.source, hit.source_character));
        let wound = self.hurt(turn, source, Cause::Skill(id), &skill.key, damage);
        if self.is_alive() {
            if let Some(buff) = skill.buff {
                self.add_buff(turn, buff, source);
            }
            if skill.knock_back_cells > 0 && !is_evaded {
                let degrees =
                    Point::from(hit.origin.unwrap_or_default()).facing_toward(turn.position());
                let cells = up_to_safety(turn, degrees, skill.knock_back_cells);
                self.push(turn, degrees, cells, turn.world.tuning.knock_back_speed);
            }
        }
        wound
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
        properties.set(PropertyKey::Target, self.target.map(Value::Entity));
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
        let cooldowns =
            self.cooldowns.iter().map(|&(skill, ready_ms)| (&world[skill].key, ready_ms));
        properties.set(PropertyKey::Cooldowns, deadlines(cooldowns));
    }

    /// Clients are told `label` as the cause.
    pub fn hurt(
        &mut self,
        turn: &mut Turn,
        source: Source,
        cause: Cause,
        label: &str,
        damage: i64,
    ) -> Wound {
        turn.act(Action::Show(Event::Hit(client::Hit {
            missed: Default::default(),
            source: source.entity,
            cause: label.into(),
            damage,
        })));
        let damage = damage.min(self.health);
        self.health -= damage;
        if !self.is_alive() {
            (self.target, self.cast, self.pushed_until_ms) = (None, None, 0);
            self.buffs.clear();
            self.update_stats(turn.world);
            turn.act(Action::Stop { facing: None });
            turn.act(Action::Show(Event::Death(Death { killer: source.entity })));
        }
        Wound { source, cause, damage, is_fatal: !self.is_alive(), lingering: None }
    }

    fn push(&mut self, turn: &mut Turn, degrees: u16, cells: u16, speed: u32) {
        (self.cast, self.is_dashing) = (None, false);
        self.pushed_until_ms =
            turn.now_ms + u64::from(cells) * SUBCELLS_PER_CELL as u64 * 1000 / u64::from(speed);
        turn.act(Action::Push { degrees, cells, speed });
    }

    fn update_stats(&mut self, world: &World) {
        let buffs = || self.buffs.iter().map(|buff| &world[buff.id]);
        let mut sum = self.base.clone();
        buffs().for_each(|buff| sum.add(&buff.bonus, 1));
        let speed = buffs()
            .fold(sum.speed(), |speed, buff| (speed * buff.speed_percent / 100).min(SPEED_MAX));
        sum[StatId::HEALTH] = sum.health().max(1);
        sum[StatId::MANA] = sum.mana().max(0);
        sum[StatId::SPEED] = speed.clamp(0, SPEED_MAX);
        self.stats = sum;
        (self.health, self.mana) =
            (self.health.min(self.stats.health()), self.mana.min(self.stats.mana()));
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
