//! A player's character: its class, level and equipment, and what happens to it.

mod abandoned;
mod allowances;
mod channels;
mod commands;
mod dispatch;
mod doors;
mod packing;
mod pending_transaction;
mod requests;
mod screening;
mod script_host;
mod skills;
mod steps;
mod uncommitted;
mod valuables;

use std::mem;

use tessera_proto::client::{
    CreatureState, Equipment, Inventory, LevelUp, PropertyKey, Stack, event::Kind as Event,
    property::Value,
};
use tessera_world::{ArchetypeId, Class, Item, Kind, Stats, World};

pub(crate) use self::abandoned::Progress;
pub use self::{
    abandoned::AbandonedCall, pending_transaction::PendingTransaction, uncommitted::Uncommitted,
};
use self::{allowances::Allowances, channels::Channels, skills::Skills};
use crate::{
    bonus,
    boundary::{Action, CharacterId, Effect, Properties, Scripts, Stimulus, Turn},
    creature::{Creature, Senses, Source},
    script::{Audience, HookEvent},
    script_host::{Combat, Commands, ScriptHost},
};

/// What a character was created with.
#[derive(Clone)]
struct Profile {
    character: CharacterId,
    name: String,
    class: ArchetypeId,
    appearance: String,
}

#[derive(Clone)]
pub struct Player {
    profile: Profile,
    pub(crate) creature: Creature,
    experience: u64,
    /// The last level that `on_level` hooks have run for. It is saved, so that they also run for a
    /// level which was committed just before a crash.
    level_announced: u32,
    skills: Skills,
    /// As last committed.
    inventory: Inventory,
    /// The inventory's stacks that are worn. They are compared with what is shown after each turn.
    worn: Vec<Stack>,
    channels: Channels,
    /// None once an alarm has found that the time has passed.
    combat_until_ms: Option<u64>,
    /// None while there is nothing to regain.
    regeneration_ms: Option<u64>,
    /// When a hand-off froze it. None once its steps since then have been checked for portals and
    /// areas.
    frozen_ms: Option<u64>,
    allowances: Allowances,
    uncommitted: Uncommitted,
}

impl Profile {
    /// The stats that its class, its level and its equipment give. Buffs come on top.
    fn base_stats(&self, world: &World, experience: u64, inventory: &Inventory) -> Stats {
        let (class, level) = (self.class(world), world.level_at(experience));
        let mut stats = class.stats.clone();
        stats.add(&class.per_level, i64::from(level) - 1);
        for stack in worn_in(inventory) {
            let Some(item) = world.item_id(&stack.item) else { continue };
            stats.add(&world[item].bonus, 1);
            stack.attributes.iter().for_each(|it| stats.add(&bonus::to_stats(world, &it.bonus), 1));
        }
        stats
    }

    fn class<'a>(&self, world: &'a World) -> &'a Class {
        let Kind::Class(class) = &world[self.class].kind else {
            unreachable!("a player has a class")
        };
        class
    }
}

impl Player {
    pub fn archetype(&self) -> ArchetypeId {
        self.profile.class
    }

    pub fn inventory(&self) -> &Inventory {
        &self.inventory
    }

    pub fn channels(&self) -> Vec<String> {
        self.channels.all(&self.inventory)
    }

    pub fn ignored(&self) -> &[String] {
        self.channels.ignored()
    }

    pub fn is_in_combat(&self) -> bool {
        self.combat_until_ms.is_some()
    }

    /// The properties that never change.
    pub fn show_profile(&self, properties: &mut Properties) {
        let Profile { character, name, appearance, .. } = &self.profile;
        properties.set(PropertyKey::Name, Some(Value::Text(name.clone())));
        properties.set_integer(PropertyKey::Character, *character as i64);
        let appearance = (!appearance.is_empty()).then(|| Value::Text(appearance.clone()));
        properties.set(PropertyKey::Appearance, appearance);
    }

    /// Brings up to date what only its own client may see.
    pub fn show_to_owner(
        &self,
        world: &World,
        scripts: Option<&Scripts>,
        properties: &mut Properties,
    ) {
        self.creature.show_to_owner(world, properties);
        self.channels.show_to_owner(properties);
        self.skills.show_to_owner(world, self.profile.class(world), properties);
        properties
            .set_integer(PropertyKey::Experience, self.experience.min(i64::MAX as u64) as i64);
        if let Some(names) = scripts.map(|scripts| scripts.properties(Audience::Owner)) {
            self.creature.memory.show(names, PropertyKey::OwnScripted, properties);
        }
    }

    pub(crate) fn show(&self, world: &World, properties: &mut Properties) {
        self.creature.show(
            world,
            properties,
            self.level(world),
            CreatureState::Idle,
            Senses::default(),
        );
        let party = self.inventory.party.as_ref().map(|party| Value::Integer(party.id as i64));
        properties.set(PropertyKey::Party, party);
        let shown = match properties.get(PropertyKey::Equipment) {
            Some(Value::Equipment(equipment)) => equipment.stacks.as_slice(),
            _ => &[],
        };
        let state = |it: &Stack| (it.id, it.count, it.attributes.as_ref().map(|it| it.revision));
        if !self.worn.iter().map(state).eq(shown.iter().map(state)) {
            let equipment = Value::Equipment(Equipment { stacks: self.worn.clone() });
            properties.set(PropertyKey::Equipment, (!self.worn.is_empty()).then_some(equipment));
        }
    }

    pub(crate) fn alarm_ms(&self) -> Option<u64> {
        [self.creature.alarm_ms(), self.combat_until_ms, self.regeneration_ms, self.frozen_ms]
            .into_iter()
            .flatten()
            .min()
    }

    pub(crate) fn react(&mut self, turn: &mut Turn, stimulus: Stimulus) {
        match stimulus {
            Stimulus::Alarm => self.catch_up(turn),
            Stimulus::Effect(Effect::Hit(hit)) => self.take_hit(turn, &hit),
            Stimulus::Effect(Effect::ScriptCommand(command)) => self.perform(turn, command),
            Stimulus::Effect(Effect::AttackLastsUntilMs(until_ms)) => {
                self.creature.note_attack(turn.world, until_ms)
            }
            Stimulus::Effect(Effect::Reward(reward)) => {
                self.gain_experience(turn, reward.experience);
                self.hook(turn, &HookEvent::Kill(&reward.monster));
            }
            Stimulus::Stepped { .. } | Stimulus::Placed if self.frozen_ms.is_some() => {
                self.retrace_frozen_steps(turn)
            }
            Stimulus::Stepped { from, since_ms } => self.retrace(turn, from, since_ms),
            Stimulus::Placed => self.note_areas(turn, turn.cell()),
            Stimulus::Entered => _ = self.hook(turn, &HookEvent::Enter),
            Stimulus::Respawned => _ = self.hook(turn, &HookEvent::Respawn),
            Stimulus::Leaving => _ = self.hook(turn, &HookEvent::Leave),
            Stimulus::Reloaded => _ = self.hook(turn, &HookEvent::Reload),
            Stimulus::Message(message) => {
                let event = HookEvent::Message(&message);
                if let Some(scripts) = turn.scripts
                    && turn.handlers(&event).is_empty()
                {
                    scripts.complain(format!(
                        "no `on_message` hook is named `{}`, so a message was lost",
                        message.name
                    ));
                }
                self.hook(turn, &event);
            }
            Stimulus::Signal(message) => _ = self.hook(turn, &HookEvent::Signal(&message)),
            Stimulus::Inventory(inventory) => self.take_inventory(turn, inventory),
            Stimulus::Thawed { frozen_ms } => {
                self.frozen_ms = Some(frozen_ms);
                return;
            }
            Stimulus::Decided { transaction, code, is_fresh } => {
                self.finish_transaction(turn, *transaction, code, is_fresh)
            }
            Stimulus::Routed { .. }
            | Stimulus::TargetHidden
            | Stimulus::Spawned { .. }
            | Stimulus::Owner { .. } => {}
        }
        self.end_turn(turn);
    }

    fn end_turn(&mut self, turn: &mut Turn) {
        // A respawn ends the entity, so the hooks wait for the new one's first turn.
        let has_ended = matches!(turn.actions.last(), Some(Action::Respawn { .. }));
        while !has_ended && self.level_announced < self.level(turn.world) {
            self.level_announced += 1;
            self.hook(turn, &HookEvent::Level(self.level_announced));
        }
        self.creature.check_target(turn);
        self.plan_regeneration(turn.world, turn.now_ms);
    }

    fn take_inventory(&mut self, turn: &mut Turn, inventory: Inventory) {
        self.channels.change_party(turn, &self.inventory, &inventory);
        let before = mem::replace(&mut self.worn, worn_in(&inventory).cloned().collect());
        self.inventory = inventory;
        self.update_stats(turn.world);
        let only_in = |these: &[Stack], those: &[Stack]| {
            Vec::from_iter(
                these.iter().filter(|it| those.iter().all(|other| other.id != it.id)).cloned(),
            )
        };
        let (taken_off, put_on) = (only_in(&before, &self.worn), only_in(&self.worn, &before));
        taken_off.iter().for_each(|stack| _ = self.hook(turn, &HookEvent::Unequip(stack)));
        put_on.iter().for_each(|stack| _ = self.hook(turn, &HookEvent::Equip(stack)));
    }

    fn catch_up(&mut self, turn: &mut Turn) {
        let now_ms = turn.now_ms;
        self.retrace_frozen_steps(turn);
        self.fight_on(turn);
        self.fire_timers(turn);
        if self.combat_until_ms.take_if(|until_ms| *until_ms <= now_ms).is_some() {
            self.creature.target = None;
        }
        if self.regeneration_ms.take_if(|due_ms| *due_ms <= now_ms).is_some()
            && self.creature.is_alive()
        {
            let (health, mana) = self.regeneration(turn.world);
            self.creature.health += health;
            self.creature.mana += mana;
        }
    }

    fn enter_combat(&mut self, turn: &Turn) {
        self.combat_until_ms =
            self.creature.is_alive().then_some(turn.now_ms + turn.world.tuning.combat_ms);
    }

    fn benefit_from(&mut self, turn: &mut Turn, item: &Item) {
        if self.creature.is_alive() {
            if let Some(buff) = item.buff {
                self.creature.add_buff(turn, buff, Source::of(turn.me));
            }
            self.creature.heal(turn, &item.key, item.heal);
            self.creature.gain_mana(item.mana);
        }
    }

    fn gain_experience(&mut self, turn: &mut Turn, experience: u64) {
        let before = self.level(turn.world);
        self.experience = self.experience.saturating_add(experience);
        let level = self.level(turn.world);
        if level > before {
            self.update_stats(turn.world);
            if self.creature.is_alive() {
                self.creature.restore();
            }
            turn.act(Action::Show(Event::LevelUp(LevelUp { level })));
        }
    }

    /// The health and mana that a pulse would give now.
    fn regeneration(&self, world: &World) -> (i64, i64) {
        let (class, creature) = (self.profile.class(world), &self.creature);
        let health = if self.is_in_combat() { 0 } else { class.health_regeneration };
        (
            health.min(creature.stats.health() - creature.health),
            class.mana_regeneration.min(creature.stats.mana() - creature.mana),
        )
    }

    fn plan_regeneration(&mut self, world: &World, now_ms: u64) {
        let is_due = self.creature.is_alive() && self.regeneration(world) != (0, 0);
        self.regeneration_ms =
            is_due.then(|| self.regeneration_ms.unwrap_or(now_ms + world.tuning.regeneration_ms));
    }

    fn update_stats(&mut self, world: &World) {
        let base = self.profile.base_stats(world, self.experience, &self.inventory);
        self.creature.set_base(world, base);
    }

    fn level(&self, world: &World) -> u32 {
        world.level_at(self.experience)
    }
}

fn worn_in(inventory: &Inventory) -> impl Iterator<Item = &Stack> {
    inventory.stacks.iter().filter(|stack| !stack.worn.is_empty())
}
