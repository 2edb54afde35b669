//! The occasions on which scripts are called, and what they are passed.

use std::collections::BTreeMap;

use mlua::{Function, Lua, Table, Value};
use tessera_proto::{
    client::{Custom, ResultCode, ScriptValue, Stack, command::Action as Command},
    game::{Callback, Goods, Hit},
    stored::ScriptMessage,
};

use super::{Own, arguments::Entity, before, items, requests::Request, values};
use crate::{
    boundary::{Body, EntityId, Turn},
    creature::Release,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hook {
    Enter,
    Leave,
    Reload,
    Respawn,
    Level,
    Equip,
    Unequip,
    Before,
    Allow,
    Command,
    Area,
    AreaLeft,
    Interact,
    Use,
    Request,
    Kill,
    Cast,
    Damage,
    Heal,
    Pulse,
    Hit,
    Hurt,
    Death,
    Loot,
    Spawn,
    Home,
    Think,
    Timer,
    Done,
    Message,
    Schedule,
    Operator,
}

#[derive(Clone)]
pub struct Handler {
    pub(super) function: Function,
    /// Counts those that have been added.
    pub(super) number: usize,
}

#[derive(Default)]
pub struct Hooks {
    /// By key, in the order that they were added.
    handlers: BTreeMap<Hook, BTreeMap<String, Vec<Handler>>>,
    pub functions: Vec<Function>,
}

/// Something that has happened, with what its hooks are passed.
pub enum HookEvent<'a> {
    Enter,
    Leave,
    Reload,
    Respawn,
    Level(u32),
    Equip(&'a Stack),
    Unequip(&'a Stack),
    Before(&'a Command),
    /// Whether the player may give the chat command of this name.
    Allow(&'a str),
    Command {
        name: &'a str,
        text: &'a str,
    },
    Area(&'a str),
    AreaLeft(&'a str),
    Interact(&'a Body),
    Use(&'a str),
    Request(&'a Request, &'a Custom),
    Kill(&'a str),
    Cast(Release),
    Damage {
        hit: &'a Hit,
        damage: i64,
        base: i64,
        defence: i64,
    },
    Heal {
        hit: &'a Hit,
        heal: i64,
    },
    Pulse(HitDetails<'a>),
    Hit(HitDetails<'a>),
    Hurt(HitDetails<'a>),
    Death {
        killer: EntityId,
    },
    Loot {
        goods: &'a [Goods],
        killer: EntityId,
    },
    Spawn,
    Home,
    Think,
    Timer(&'a str, Option<&'a ScriptValue>),
    Done(&'a Callback, ResultCode),
    /// For this character alone.
    Message(&'a ScriptMessage),
    /// For all in a channel.
    Signal(&'a ScriptMessage),
}

#[derive(Clone, Copy)]
pub struct HitDetails<'a> {
    pub source: EntityId,
    pub cause: &'a str,
    pub damage: i64,
}

impl Hooks {
    pub fn keys(&self, hook: Hook) -> impl Iterator<Item = &String> {
        self.handlers.get(&hook).into_iter().flat_map(BTreeMap::keys)
    }

    pub fn add(&mut self, hook: Hook, keys: Vec<String>, function: Function) {
        let handler = Handler { function: function.clone(), number: self.functions.len() };
        self.functions.push(function);
        for key in keys {
            self.handlers.entry(hook).or_default().entry(key).or_default().push(handler.clone());
        }
    }

    pub fn has_any(&self, hook: Hook) -> bool {
        self.handlers.contains_key(&hook)
    }

    pub fn get(&self, hook: Hook, key: &str) -> &[Handler] {
        self.handlers.get(&hook).and_then(|by_key| by_key.get(key)).map_or(&[], Vec::as_slice)
    }
}

impl<'a> HookEvent<'a> {
    pub(super) fn address(&self, turn: &Turn<'a>) -> (Hook, &'a str) {
        let kind = |body: &Body| turn.world[body.archetype].key.as_str();
        match *self {
            Self::Enter => (Hook::Enter, ""),
            Self::Leave => (Hook::Leave, ""),
            Self::Reload => (Hook::Reload, ""),
            Self::Respawn => (Hook::Respawn, ""),
            Self::Level(_) => (Hook::Level, ""),
            Self::Equip(stack) => (Hook::Equip, &stack.item),
            Self::Unequip(stack) => (Hook::Unequip, &stack.item),
            Self::Before(command) => (Hook::Before, before::action_of(command)),
            Self::Allow(name) => (Hook::Allow, name),
            Self::Command { name, .. } => (Hook::Command, name),
            Self::Area(area) => (Hook::Area, area),
            Self::AreaLeft(area) => (Hook::AreaLeft, area),
            Self::Interact(other) => (Hook::Interact, kind(other)),
            Self::Use(item) => (Hook::Use, item),
            Self::Request(_, custom) => (Hook::Request, &custom.name),
            Self::Kill(monster) => (Hook::Kill, monster),
            Self::Cast(release) => (Hook::Cast, &turn.world[release.skill].key),
            Self::Damage { hit, .. } => (Hook::Damage, &hit.skill),
            Self::Heal { hit, .. } => (Hook::Heal, &hit.skill),
            Self::Pulse(hit) => (Hook::Pulse, hit.cause),
            Self::Hit(hit) => (Hook::Hit, hit.cause),
            Self::Hurt(_) => (Hook::Hurt, kind(turn.me)),
            Self::Death { .. } => (Hook::Death, kind(turn.me)),
            Self::Loot { .. } => (Hook::Loot, kind(turn.me)),
            Self::Spawn => (Hook::Spawn, kind(turn.me)),
            Self::Home => (Hook::Home, kind(turn.me)),
            Self::Think => (Hook::Think, kind(turn.me)),
            Self::Timer(name, _) => (Hook::Timer, name),
            Self::Done(callback, _) => (Hook::Done, &callback.name),
            Self::Message(message) | Self::Signal(message) => (Hook::Message, &message.name),
        }
    }

    /// Whether the entity is giving or taking a hit. A cast in answer could go back and forth without end.
    pub(super) fn is_of_a_hit(&self) -> bool {
        use HookEvent::{Cast, Damage, Heal, Hit, Hurt, Pulse};
        matches!(self, Cast(_) | Damage { .. } | Heal { .. } | Pulse(_) | Hit(_) | Hurt(_))
    }

    /// Whether its hooks wait behind a player's earlier hook that waits for the database. Commands,
    /// messages and the results of transactions have their place in the player's queue anyway.
    pub(crate) fn keeps_its_turn(&self) -> bool {
        use HookEvent::{
            Area, AreaLeft, Equip, Kill, Leave, Level, Reload, Respawn, Signal, Timer, Unequip,
        };
        matches!(self, Leave | Reload | Area(_) | AreaLeft(_) | Kill(_) | Timer(..) | Signal(_))
            || matches!(self, Respawn | Level(_) | Equip(_) | Unequip(_))
    }

    /// Such a hook decides what happens next, and so cannot wait for the database.
    pub(super) fn is_of_combat(&self) -> bool {
        self.is_of_a_hit() || matches!(self, Self::Death { .. } | Self::Before(_) | Self::Allow(_))
    }

    pub(super) fn pass_to(
        &self,
        lua: &Lua,
        turn: &Turn,
        own: Own,
        function: &Function,
    ) -> mlua::Result<(Value, Value)> {
        let me = Entity(turn.me.id);
        match *self {
            Self::Enter
            | Self::Leave
            | Self::Reload
            | Self::Respawn
            | Self::Allow(_)
            | Self::Area(_)
            | Self::AreaLeft(_)
            | Self::Spawn
            | Self::Home
            | Self::Think => function.call(me),
            Self::Interact(other) => function.call((me, Entity(other.id))),
            Self::Use(text) | Self::Kill(text) | Self::Command { text, .. } => {
                function.call((me, text))
            }
            Self::Level(level) => function.call((me, level)),
            Self::Equip(stack) | Self::Unequip(stack) => {
                function.call((me, items::stack_to_lua(lua, stack)?))
            }
            Self::Before(command) => function.call((me, before::to_lua(lua, turn, own, command)?)),
            Self::Cast(Release { aim, point, .. }) => {
                function.call((me, before::aim_to_lua(lua, turn, aim, point)?))
            }
            Self::Request(request, custom) => function.call((me, request.to_lua(lua, custom)?)),
            Self::Damage { hit, damage, base, defence } => {
                let amounts = [
                    ("damage", damage),
                    ("base", base),
                    ("attack", hit.attack),
                    ("defence", defence),
                ];
                function.call((me, skill_to_lua(lua, turn, hit, &amounts)?))
            }
            Self::Heal { hit, heal } => {
                function.call((me, skill_to_lua(lua, turn, hit, &[("heal", heal)])?))
            }
            Self::Hit(hit) | Self::Hurt(hit) | Self::Pulse(hit) => {
                function.call((me, hit.to_lua(lua, turn)?))
            }
            Self::Death { killer } => function.call((me, Entity::in_view(turn, killer))),
            Self::Loot { goods, killer } => {
                function.call((me, items::loot_to_lua(lua, goods)?, Entity::in_view(turn, killer)))
            }
            Self::Message(message) | Self::Signal(message) => {
                function.call((me, values::to_lua(lua, message.data.as_ref())?))
            }
            Self::Timer(_, data) => function.call((me, values::to_lua(lua, data)?)),
            Self::Done(callback, code) => {
                let refusal = (code != ResultCode::Ok)
                    .then(|| code.as_str_name().trim_start_matches("RESULT_CODE_").to_lowercase());
                function.call((me, refusal, values::to_lua(lua, callback.data.as_ref())?))
            }
        }
    }
}

impl HitDetails<'_> {
    fn to_lua(self, lua: &Lua, turn: &Turn) -> mlua::Result<Table> {
        let table = lua.create_table()?;
        table.raw_set("source", Entity::in_view(turn, self.source))?;
        table.raw_set("cause", self.cause)?;
        table.raw_set("damage", self.damage as f64)?;
        Ok(table)
    }
}

/// A skill that is landing, with every stat of its user.
fn skill_to_lua(lua: &Lua, turn: &Turn, hit: &Hit, amounts: &[(&str, i64)]) -> mlua::Result<Table> {
    let table = lua.create_table_from(amounts.iter().map(|&(name, it)| (name, it as f64)))?;
    let stats = turn.world.stats.iter().map(|it| (&it.key, hit.stats.get(&it.key).unwrap_or(&0)));
    table.raw_set("stats", items::bonus_to_lua(lua, stats)?)?;
    table.raw_set("source", Entity::in_view(turn, hit.source))?;
    table.raw_set("cause", hit.skill.as_str())?;
    Ok(table)
}
