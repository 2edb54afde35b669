//! What scripts declare as they load: hooks, requests, properties, tables and schedules.

use std::collections::{BTreeMap, BTreeSet};

use mlua::{FromLuaMulti, Function, Lua, Table};
use tessera_world::{FileError, Footprint, Kind, SpaceId, World};

use super::{
    arguments::{self, Name, known},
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
}

/// What a hook's key is taken from, and what that is called.
type Keys = (fn(&World) -> Vec<&String>, &'static str);

const SKILLS: Keys = (|world| world.skills.iter().map(|it| &it.key).collect(), "skill");
const USABLE_ITEMS: Keys = (
    |world| world.items.iter().filter(|it| it.is_usable).map(|it| &it.key).collect(),
    "item with a use, or with `usable = true`, named",
);
const MONSTERS: Keys =
    (|world| kinds(world, |it| matches!(it, Kind::Monster(_))), "monster or NPC");
const CREATURES: Keys = (
    |world| kinds(world, |it| matches!(it, Kind::Monster(_) | Kind::Class(_))),
    "class, monster or NPC",
);

fn kinds(world: &World, is_wanted: fn(&Kind) -> bool) -> Vec<&String> {
    world.archetypes.iter().filter(|it| is_wanted(&it.kind)).map(|it| &it.key).collect()
}

pub fn add_functions(lua: &Lua, game: &Table) -> mlua::Result<()> {
    for (name, hook) in
        [("on_enter", Hook::Enter), ("on_leave", Hook::Leave), ("on_reload", Hook::Reload)]
    {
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
    for (name, hook, (keys, what)) in [
        ("on_interact", Hook::Interact, MONSTERS),
        ("on_use", Hook::Use, USABLE_ITEMS),
        ("on_kill", Hook::Kill, MONSTERS),
        ("on_damage", Hook::Damage, SKILLS),
        ("on_hit", Hook::Hit, SKILLS),
        ("on_hurt", Hook::Hurt, CREATURES),
        ("on_death", Hook::Death, CREATURES),
        ("on_loot", Hook::Loot, MONSTERS),
        ("on_spawn", Hook::Spawn, MONSTERS),
        ("on_think", Hook::Think, MONSTERS),
    ] {
        declare(lua, game, name, move |world, declared, (key, function): (String, Function)| {
            let meant = keys(world).into_iter().filter(|&it| key == "*" || *it == key);
            let meant = Vec::from_iter(meant.cloned());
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
