//! The functions by which scripts read the world's tables. Each call gives a new copy.

use mlua::{IntoLua, Lua, Table, Value};
use serde_json::{Value as Json, json};
use tessera_world::{Ability, BuffId, Entries, Kind, Nature, Shape, SkillId, Stats, World};

use super::{arguments, call::with_call, loading::with_loading};

/// An entry's table, and its fields.
type Entry = Option<(&'static str, Json)>;

pub fn add_functions(lua: &Lua, game: &Table) -> mlua::Result<()> {
    let define = |name: &str, read: fn(&World, &str) -> Entry| {
        let function = move |lua: &Lua, key: String| {
            with_world(|world| {
                let Some((table, fields)) = read(world, &key) else { return Ok(None) };
                let Value::Table(entry) = to_lua(lua, &fields)? else {
                    unreachable!("it has fields")
                };
                entry.raw_set("key", &key[..])?;
                if let Some(details) = world.entries.details(table, &key) {
                    entry.raw_set("description", details.description.as_deref())?;
                    entry.raw_set("data", data(lua, world, table, &key)?)?;
                }
                Ok(Some(entry))
            })
        };
        game.raw_set(name, lua.create_function(function)?)
    };
    define("item", item)?;
    define("kind", kind)?;
    define("skill", skill)?;
    define("buff", buff)?;
    define("stat", |world, key| {
        Some(("stats", json!({ "name": world[world.stat_id(key)?].name })))
    })?;
    define("faction", |world, key| {
        Some(("factions", json!({ "name": world[world.faction_id(key)?].name })))
    })?;
    let data = |lua: &Lua, (table, key): (String, Option<String>)| {
        check_table(&table)?;
        if key.is_none() && table != Entries::WORLD {
            return Err(mlua::Error::runtime(format!("game.data needs a key of {table:?}")));
        }
        with_world(|world| data(lua, world, &table, key.as_deref().unwrap_or_default()))
    };
    game.raw_set("data", lua.create_function(data)?)?;
    let keys = |lua: &Lua, table: String| {
        check_table(&table)?;
        with_world(|world| lua.create_sequence_from(world.entries.keys(&table)))
    };
    game.raw_set("keys", lua.create_function(keys)?)
}

fn with_world<T>(read: impl Fn(&World) -> T) -> T {
    with_call(|call| read(call.world))
        .or_else(|| with_loading(|loading| read(loading.world)))
        .expect("scripts run only as they load, and in hooks")
}

fn check_table(table: &str) -> mlua::Result<()> {
    let names = Entries::TABLES.map(|(name, _)| name);
    if names.contains(&table) {
        return Ok(());
    }
    let (table, names) = (String::from_iter(table.chars().take(64)), names.join(", "));
    Err(mlua::Error::runtime(format!("there is no table {table:?}; the tables are {names}")))
}

fn data(lua: &Lua, world: &World, table: &str, key: &str) -> mlua::Result<Value> {
    let data = world.entries.details(table, key).and_then(|it| it.data.as_ref());
    to_lua(lua, data.unwrap_or(&Json::Null))
}

fn item(world: &World, key: &str) -> Entry {
    let item = &world[world.item_id(key)?];
    let fields = json!({
        "name": item.name,
        "stack": item.stack_max,
        "slot": item.slot,
        "bonus": amounts(world, &item.bonus),
        "heal": item.heal,
        "mana": item.mana,
        "buff": buff_key(world, item.buff),
        "usable": item.is_usable,
    });
    Some(("items", fields))
}

fn kind(world: &World, key: &str) -> Entry {
    let (archetype, none) = (&world[arguments::kind(world, key)?], &Stats::default());
    let (word, stats, per_level, skills, level, experience): (_, _, _, &[SkillId], _, _) =
        match &archetype.kind {
            Kind::Class(class) => ("class", &class.stats, &class.per_level, &class.skills, 1, 0),
            Kind::Monster(it) => {
                let word = match it.nature {
                    Nature::Monster => "monster",
                    Nature::Npc => "npc",
                    Nature::Prop => "prop",
                };
                (word, &it.stats, none, &it.skills, it.level, it.experience)
            }
            Kind::Projectile(_) | Kind::GroundItem(_) => return None,
        };
    let faction = archetype.faction().filter(|_| ["class", "monster"].contains(&word));
    let fields = json!({
        "name": archetype.name,
        "type": word,
        "level": level,
        "faction": faction.map(|id| &world[id].key),
        "stats": amounts(world, stats),
        "per_level": amounts(world, per_level),
        "skills": Vec::from_iter(skills.iter().map(|&id| &world[id].key)),
        "experience": experience,
    });
    Some((archetype.table()?, fields))
}

fn skill(world: &World, key: &str) -> Entry {
    let skill = &world[world.skill_id(key)?];
    let (shape, radius) = match skill.shape {
        Shape::Strike => ("strike", 0),
        Shape::Arrow { .. } => ("arrow", 0),
        Shape::Area { radius_cells } => ("area", radius_cells),
        Shape::Cone { .. } => ("cone", 0),
        Shape::Line { .. } => ("line", 0),
        Shape::Own => ("self", 0),
        Shape::Dash { .. } => ("dash", 0),
    };
    let fields = json!({
        "name": skill.name,
        "shape": shape,
        "targets": if skill.helps() { "friends" } else { "foes" },
        "range": skill.range_cells,
        "radius": radius,
        "damage": skill.damage,
        "heal": skill.heal,
        "mana": skill.mana,
        "buff": buff_key(world, skill.buff),
        "cast_seconds": seconds(skill.cast_ms),
        "cooldown_seconds": seconds(skill.cooldown_ms),
    });
    Some(("skills", fields))
}

fn buff(world: &World, key: &str) -> Entry {
    let buff = &world[world.buff_id(key)?];
    let prevented = Ability::WORDS.iter().filter(|(_, it)| buff.prevents.contains(it));
    let fields = json!({
        "name": buff.name,
        "seconds": seconds(buff.duration_ms),
        "bonus": amounts(world, &buff.bonus),
        "speed_percent": buff.speed_percent,
        "damage": buff.damage,
        "heal": buff.heal,
        "stacks": buff.stacks_max,
        "prevents": Vec::from_iter(prevented.map(|(word, _)| word)),
        "tags": buff.tags,
        "harmful": buff.is_harmful(),
    });
    Some(("buffs", fields))
}

/// Those that are not 0, in the units of the data files.
fn amounts(world: &World, stats: &Stats) -> Json {
    stats.iter().map(|(id, amount)| (&world[id].key[..], amount as f64 / id.scale())).collect()
}

fn buff_key(world: &World, buff: Option<BuffId>) -> Option<&str> {
    buff.map(|id| &world[id].key[..])
}

fn seconds(milliseconds: u64) -> f64 {
    milliseconds as f64 / 1000.0
}

/// The loader has limited its size and its depth.
fn to_lua(lua: &Lua, value: &Json) -> mlua::Result<Value> {
    match value {
        Json::Null => Ok(Value::Nil),
        Json::Bool(flag) => Ok(Value::Boolean(*flag)),
        Json::Number(number) => number.as_f64().into_lua(lua),
        Json::String(text) => text.as_str().into_lua(lua),
        Json::Array(list) => {
            let table = lua.create_table_with_capacity(list.len(), 0)?;
            list.iter().try_for_each(|it| table.raw_push(to_lua(lua, it)?))?;
            Ok(Value::Table(table))
        }
        Json::Object(fields) => {
            let table = lua.create_table_with_capacity(0, fields.len())?;
            fields.iter().try_for_each(|(key, it)| table.raw_set(&key[..], to_lua(lua, it)?))?;
            Ok(Value::Table(table))
        }
    }
}
