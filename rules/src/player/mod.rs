//! A player's character: its class, level and equipment, and what befalls it.

mod allowances;
mod commands;
mod dispatch;
mod doors;
mod pending_transaction;
mod requests;
mod script_host;
mod steps;
mod uncommitted;
mod valuables;

use tessera_proto::{
    client::{
        CreatureState, Inventory, LevelUp, PropertyKey, event::Kind as Event, property::Value,
    },
    stored::{Activity, Vitals},
};
use tessera_world::{ArchetypeId, Class, Item, Kind, Stats, World};

use self::allowances::Allowances;
pub(crate) use self::uncommitted::Uncommitted;
pub use self::{dispatch::Answer, pending_transaction::PendingTransaction};
use crate::{
    Properties, Scripts,
    boundary::{Action, CharacterId, Effect, Stimulus, Turn},
    creature::{Creature, Source, add_stats},
    script::{Audience, HookEvent},
    script_host::ScriptHost,
};

/// What a character was created with.
#[derive(Clone)]
pub struct Profile {
    pub character: CharacterId,
    pub name: String,
    pub class: ArchetypeId,
    pub appearance: String,
}

#[derive(Clone)]
pub struct Player {
    profile: Profile,
    pub(crate) creature: Creature,
    experience: u64,
    /// As last committed.
    inventory: Inventory,
    /// None once it has been seen to pass.
    combat_until_ms: Option<u64>,
    /// None while there is nothing to regain.
    regeneration_ms: Option<u64>,
    /// When a hand-off froze it, until the steps that it has taken since are made up for.
    frozen_ms: Option<u64>,
    allowances: Allowances,
    uncommitted: Uncommitted,
}

impl Profile {
    /// The properties that never change.
    pub fn show(&self, properties: &mut Properties) {
        properties.set(PropertyKey::Name, Some(Value::Text(self.name.clone())));
        properties.set_integer(PropertyKey::Character, self.character as i64);
        properties.set(
            PropertyKey::Appearance,
            (!self.appearance.is_empty()).then(|| Value::Text(self.appearance.clone())),
        );
    }
}

impl Player {
    /// Without `vitals` it is new. With `activity` it carries on from a hand-off.
    pub fn unpack(
        world: &World,
        now_ms: u64,
        profile: Profile,
        inventory: Inventory,
        vitals: Option<&Vitals>,
        activity: Option<&Activity>,
    ) -> Self {
        let after =
            |remaining_ms: u64| (remaining_ms > 0).then(|| now_ms.saturating_add(remaining_ms));
        let mut player = Self {
            creature: Creature::new(world, Stats::default()),
            profile,
            experience: vitals.map_or(0, |vitals| vitals.experience),
            inventory,
            combat_until_ms: vitals.and_then(|vitals| after(vitals.combat_remaining_ms)),
            regeneration_ms: activity
                .and_then(|activity| after(activity.regeneration_remaining_ms)),
            frozen_ms: activity.map(|activity| activity.frozen_ms.min(now_ms)),
            allowances: vitals.map(|it| Allowances::unpack(now_ms, it)).unwrap_or_default(),
            uncommitted: Uncommitted::default(),
        };
        player.restat(world);
        match vitals {
            Some(vitals) => player.creature.unpack_vitals(world, now_ms, vitals),
            None => player.creature.restore(),
        }
        if let Some(activity) = activity {
            player.creature.unpack_activity(world, now_ms, activity);
        }
        player.plan_regeneration(world, now_ms);
        player
    }

    pub fn pack_vitals(&self, world: &World, now_ms: u64) -> Vitals {
        let combat_remaining_ms =
            self.combat_until_ms.map_or(0, |until_ms| until_ms.saturating_sub(now_ms));
        let vitals = Vitals {
            experience: self.experience,
            combat_remaining_ms,
            ..self.creature.pack_vitals(world, now_ms)
        };
        self.allowances.pack(now_ms, vitals)
    }

    /// The same player in another edition of the world.
    pub fn translate(&self, old: &World, new: &World, now_ms: u64) -> Self {
        let class = new.class_id(&old[self.profile.class].key).unwrap_or(new.start_class);
        let (vitals, activity) = (self.pack_vitals(old, now_ms), self.pack_activity(old, now_ms));
        let profile = Profile { class, ..self.profile.clone() };
        let inventory = self.inventory.clone();
        let same = Self::unpack(new, now_ms, profile, inventory, Some(&vitals), Some(&activity));
        Self { uncommitted: self.uncommitted.clone(), ..same }
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    pub fn pack_activity(&self, world: &World, now_ms: u64) -> Activity {
        let regeneration_remaining_ms =
            self.regeneration_ms.map_or(0, |due_ms| due_ms.saturating_sub(now_ms).max(1));
        Activity {
            regeneration_remaining_ms,
            frozen_ms: now_ms,
            ..self.creature.pack_activity(world, now_ms)
        }
    }

    /// For one whose hand-off was called off. Its motion has run on since it was packed.
    pub fn thaw(&mut self, packed: &Activity) {
        self.frozen_ms = Some(packed.frozen_ms);
    }

    pub fn inventory(&self) -> &Inventory {
        &self.inventory
    }

    pub fn is_in_combat(&self) -> bool {
        self.combat_until_ms.is_some()
    }

    pub fn set_inventory(&mut self, turn: &Turn, inventory: Inventory) {
        self.inventory = inventory;
        self.restat(turn.world);
        self.plan_regeneration(turn.world, turn.now_ms);
    }

    /// Brings up to date what only its own client may see.
    pub fn show_to_owner(
        &self,
        world: &World,
        scripts: Option<&Scripts>,
        properties: &mut Properties,
    ) {
        self.creature.show_to_owner(world, properties);
        properties
            .set_integer(PropertyKey::Experience, self.experience.min(i64::MAX as u64) as i64);
        if let Some(names) = scripts.map(|scripts| scripts.properties(Audience::Owner)) {
            self.creature.memory.show(names, PropertyKey::OwnScripted, properties);
        }
    }

    pub(crate) fn show(&self, world: &World, properties: &mut Properties) {
        self.creature.show(world, properties, self.level(world), CreatureState::Idle);
        let party = self.inventory.party.as_ref().map(|party| Value::Integer(party.id as i64));
        properties.set(PropertyKey::Party, party);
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
                self.make_up_steps(turn)
            }
            Stimulus::Stepped { from, since_ms } => self.retrace(turn, from, since_ms),
            Stimulus::Placed => self.note_areas(turn, turn.cell()),
            Stimulus::Entered => _ = self.hook(turn, &HookEvent::Enter),
            Stimulus::Leaving => _ = self.hook(turn, &HookEvent::Leave),
            Stimulus::Reloaded => _ = self.hook(turn, &HookEvent::Reload),
            Stimulus::Routed { .. } => {}
        }
        self.plan_regeneration(turn.world, turn.now_ms);
    }

    fn catch_up(&mut self, turn: &mut Turn) {
        let now_ms = turn.now_ms;
        self.make_up_steps(turn);
        for wound in self.creature.catch_up(turn, Some(&self.inventory), |_| false) {
            self.take_wound(turn, wound);
        }
        self.ring_timers(turn);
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
            self.restat(turn.world);
            if self.creature.is_alive() {
                self.creature.restore();
            }
            turn.act(Action::Show(Event::LevelUp(LevelUp { level })));
        }
    }

    /// The health and mana that a pulse would give now.
    fn regeneration(&self, world: &World) -> (i64, i64) {
        let (class, creature) = (self.class(world), &self.creature);
        let health = if self.is_in_combat() { 0 } else { class.health_regeneration };
        (
            health.min(creature.stats.health - creature.health),
            class.mana_regeneration.min(creature.stats.mana - creature.mana),
        )
    }

    fn plan_regeneration(&mut self, world: &World, now_ms: u64) {
        let is_due = self.creature.is_alive() && self.regeneration(world) != (0, 0);
        self.regeneration_ms =
            is_due.then(|| self.regeneration_ms.unwrap_or(now_ms + world.tuning.regeneration_ms));
    }

    fn restat(&mut self, world: &World) {
        let class = self.class(world);
        let bare = add_stats(class.stats, class.per_level, i64::from(self.level(world)) - 1);
        let worn = self.inventory.stacks.iter().filter(|stack| !stack.worn.is_empty());
        let equipped = worn
            .filter_map(|stack| world.item_id(&stack.item))
            .fold(bare, |sum, item| add_stats(sum, world[item].bonus, 1));
        self.creature.set_base(world, equipped);
    }

    fn level(&self, world: &World) -> u32 {
        world.level_at(self.experience)
    }

    fn class<'a>(&self, world: &'a World) -> &'a Class {
        let Kind::Class(class) = &world[self.profile.class].kind else {
            unreachable!("a player has a class")
        };
        class
    }
}
