//! What scripts declare as they load: hooks, requests, properties, tables and schedules.

use std::collections::{BTreeMap, BTreeSet};

use mlua::{FromLuaMulti, Function, Lua, Table, Value};
use tessera_world::{FileError, Footprint, SpaceId, World};

use super::{
    arguments::{self, Name, known},
    before::ACTIONS,
    fail,
    hooks::{Hook, Hooks},
    loading::with_loading,
    requests::Request,
    tables::{Sorts, Tables},
    world_hooks::{self, Schedule},
};

/// Of each audience. They are compared with what is shown after each turn.
const PROPERTIES_MAX: usize = 32;

#[derive(Clone, Copy)]
pub enum Audience {
    Public,
    Owner,
}

#[derive(Default)]
pub struct Declarations {
    pub hooks: Hooks,
    pub requests: BTreeMap<String, Request>,
    /// Operators'.
    pub calls: BTreeMap<String, Request>,
    pub schedules: BTreeMap<String, Schedule>,
    pub tables: Tables,
    /// By audience, and sorted.
    pub properties: [Vec<String>; 2],
    pub areas: BTreeMap<SpaceId, Vec<(String, Footprint)>>,
    pub warnings: BTreeSet<FileError>,
    pub outline: super::lint::Outline,
}

/// The keys that a hook can have: every key of a table, which of them fit, and what those are called.
type Keys = (fn(&World) -> Vec<&String>, fn(&World, &str) -> Option<bool>, &'static str);

const SKILLS: Keys = (skills, |world, key| world.skill_id(key).map(|_| true), "skill");
const HEALS: Keys =
    (skills, |world, key| Some(world[world.skill_id(key)?].heal > 0), "skill with `heal` named");
const PULSES: Keys = (
    |world| world.buffs.iter().map(|it| &it.key).collect(),
    |world, key| Some(world[world.buff_id(key)?].damage > 0),
    "buff with `damage` named",
);
const USABLE_ITEMS: Keys = (
    items,
    |world, key| Some(world[world.item_id(key)?].is_usable),
    "item with a use, or with `usable = true`, named",
);
const EQUIPMENT: Keys = (
    items,
    |world, key| Some(world[world.item_id(key)?].slot.is_some()),
    "item with a `slot` named",
);
const MONSTERS: Keys = (
    kinds,
    |world, key| Some(world[arguments::kind(world, key)?].nature().is_some()),
    "monster or NPC",
);
const CREATURES: Keys =
    (kinds, |world, key| arguments::kind(world, key).map(|_| true), "class, monster or NPC");

fn skills(world: &World) -> Vec<&String> {
    world.skills.iter().map(|it| &it.key).collect()
}

fn items(world: &World) -> Vec<&String> {
    world.items.iter().map(|it| &it.key).collect()
}

fn kinds(world: &World) -> Vec<&String> {
    world.archetypes.iter().filter(|it| it.faction().is_some()).map(|it| &it.key).collect()
}

pub fn add_functions(lua: &Lua, game: &Table) -> mlua::Result<()> {
    for (name, hook) in [
        ("on_enter", Hook::Enter),
        ("on_leave", Hook::Leave),
        ("on_reload", Hook::Reload),
        ("on_respawn", Hook::Respawn),
        ("on_level", Hook::Level),
    ] {
        declare(lua, game, name, move |_, declared, function| {
            declared.hooks.add(hook, vec![String::new()], function);
            Ok(())
        })?;
    }
    for (name, hook) in
        [("on_timer", Hook::Timer), ("on_done", Hook::Done), ("on_message", Hook::Message)]
    {
        declare(lua, game, name, move |_, declared, (Name(key), function)| {
            declared.hooks.add(hook, vec![key], function);
            Ok(())
        })?;
    }
    for (name, hook, (keys, fits, what)) in [
        ("on_interact", Hook::Interact, MONSTERS),
        ("on_use", Hook::Use, USABLE_ITEMS),
        ("on_equip", Hook::Equip, EQUIPMENT),
        ("on_unequip", Hook::Unequip, EQUIPMENT),
        ("on_kill", Hook::Kill, MONSTERS),
        ("on_cast", Hook::Cast, SKILLS),
        ("on_heal", Hook::Heal, HEALS),
        ("on_pulse", Hook::Pulse, PULSES),
        ("on_damage", Hook::Damage, SKILLS),
        ("on_hit", Hook::Hit, SKILLS),
        ("on_hurt", Hook::Hurt, CREATURES),
        ("on_death", Hook::Death, CREATURES),
        ("on_loot", Hook::Loot, MONSTERS),
        ("on_spawn", Hook::Spawn, MONSTERS),
        ("on_home", Hook::Home, MONSTERS),
        ("on_think", Hook::Think, MONSTERS),
    ] {
        declare(lua, game, name, move |world, declared, (key, function): (String, Function)| {
            let named = if key == "*" { keys(world) } else { vec![&key] };
            let meant = Vec::from_iter(
                named.into_iter().filter(|it| fits(world, it) == Some(true)).cloned(),
            );
            known(what, &key, (key == "*" || !meant.is_empty()).then_some(()))?;
            declared.hooks.add(hook, meant, function);
            Ok(())
        })?;
    }
    for (name, hook) in [("on_area", Hook::Area), ("on_area_left", Hook::AreaLeft)] {
        declare(lua, game, name, move |world, declared, (name, function): (String, Function)| {
            let (space, area) = arguments::area(world, &name)?;
            let (key, watched) = (name.to_lowercase(), declared.areas.entry(space).or_default());
            if watched.iter().all(|(other, _)| *other != key) {
                watched.push((key.clone(), area));
            }
            declared.hooks.add(hook, vec![key], function);
            Ok(())
        })?;
    }
    declare(lua, game, "on_request", |_, declared, (Name(name), request, function)| {
        if declared.requests.insert(name.clone(), request).is_some() {
            return fail(format!("the request `{name}` is declared twice"));
        }
        declared.hooks.add(Hook::Request, vec![name], function);
        Ok(())
    })?;
    declare(lua, game, "before", |_, declared, (action, function): (String, Function)| {
        if !ACTIONS.contains(&&*action) {
            return fail(format!("an action is one of {}, not `{action}`", ACTIONS.join(", ")));
        }
        declared.hooks.add(Hook::Before, vec![action], function);
        Ok(())
    })?;
    declare(lua, game, "on_command", |_, declared, (Name(name), allow, function)| {
        declared.add_command(name.to_lowercase(), allow, function)
    })?;
    declare(lua, game, "every", |_, declared, given| {
        world_hooks::declare_schedule(declared, given)
    })?;
    declare(lua, game, "on_operator", |_, declared, given| {
        world_hooks::declare_call(declared, given)
    })?;
    declare(lua, game, "table", |_, declared, (Name(name), table): (Name, Option<Sorts>)| {
        declared.tables.declare(name, table.unwrap_or_default())
    })?;
    declare(lua, game, "property", |_, declared, (Name(name), audience): (Name, String)| {
        declared.add_property(name, &audience)
    })
}

impl Declarations {
    fn add_command(
        &mut self,
        name: String,
        allow: Value,
        hook: Option<Function>,
    ) -> mlua::Result<()> {
        if name.contains(|it: char| it == '/' || it.is_whitespace()) {
            return fail(format!("a command's name is one word with no slash, not `{name}`"));
        }
        if !self.hooks.get(Hook::Command, &name).is_empty() {
            return fail(format!("the command `{name}` is declared twice"));
        }
        let (allow, hook) = match (allow, hook) {
            (Value::Function(allow), Some(hook)) => (Some(allow), hook),
            (Value::String(word), Some(hook)) if word == "everyone" => (None, hook),
            _ => {
                return fail(
                    "say who may give the command, before its hook: \"everyone\", or a function",
                );
            }
        };
        allow.into_iter().for_each(|it| self.hooks.add(Hook::Allow, vec![name.clone()], it));
        self.hooks.add(Hook::Command, vec![name], hook);
        Ok(())
    }

    fn add_property(&mut self, name: String, audience: &str) -> mlua::Result<()> {
        let [public, owner] = &mut self.properties;
        let (names, others) = match audience {
            "public" => (public, owner),
            "owner" => (owner, public),
            _ => return fail(format!("a property is \"public\" or \"owner\", not `{audience}`")),
        };
        match names.binary_search(&name) {
            _ if others.contains(&name) => fail(format!("`{name}` is both public and owner-only")),
            Err(_) if names.len() == PROPERTIES_MAX => {
                fail(format!("there can be at most {PROPERTIES_MAX} {audience} properties"))
            }
            Err(place) => {
                names.insert(place, name);
                Ok(())
            }
            Ok(_) => Ok(()),
        }
    }
}

fn declare<A: FromLuaMulti>(
    lua: &Lua,
    game: &Table,
    name: &'static str,
    body: impl Fn(&World, &mut Declarations, A) -> mlua::Result<()> + Send + 'static,
) -> mlua::Result<()> {
    let function = lua.create_function(move |_, arguments| {
        with_loading(|loading| body(loading.world, &mut loading.declared.borrow_mut(), arguments))
            .unwrap_or_else(|| fail(format!("`{name}` can be called only as the scripts load")))
    })?;
    game.raw_set(name, function)
}
