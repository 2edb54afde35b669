//! All that a script can reach: Luau's pure libraries, the `@tessera` module, and entities.

use mlua::{LightUserData, Lua, LuaOptions, LuaString, StdLib, Table, Value};
use tessera_proto::{
    client::UseDoor,
    game::{ScriptTransaction, Terms, script_command::Kind},
};

use super::{
    acting,
    arguments::{Entity, Name, known, within},
    call::{Call, Subject, define, with_call},
    channels, declaring, fail, querying, reading, spawning, transaction, values,
};
use crate::boundary::{DoorId, Turn};

/// These would reach files, hold state that cannot be frozen, or differ between nodes.
const WITHHELD: [&str; 8] =
    ["_G", "collectgarbage", "gcinfo", "getfenv", "loadstring", "newproxy", "require", "setfenv"];

/// Gives it with the `@tessera` module.
pub fn new_machine() -> mlua::Result<(Lua, Table)> {
    let libraries =
        StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::BIT | StdLib::MATH | StdLib::VECTOR;
    let lua = Lua::new_with(libraries, LuaOptions::default())?;
    let (globals, game) = (lua.globals(), lua.create_table()?);
    lua.load(include_str!("guards.luau"))
        .set_name("=built-in")
        .call::<()>(lua.create_function(log)?)?;
    WITHHELD.iter().try_for_each(|&name| globals.raw_set(name, Value::Nil))?;
    let math: Table = globals.raw_get("math")?;
    math.raw_set("randomseed", Value::Nil)?;
    define(&lua, &math, "random", random)?;

    declaring::add_functions(&lua, &game)?;
    super::warning::add_function(&lua, &game)?;
    super::data::add_functions(&lua, &game)?;
    add_hook_functions(&lua, &game)?;
    querying::add_functions(&lua, &game)?;
    channels::add_functions(&lua, &game)?;
    lua.set_type_metatable::<LightUserData>(Some(entity_metatable(&lua)?));
    Ok((lua, game))
}

fn entity_metatable(lua: &Lua) -> mlua::Result<Table> {
    let (methods, metatable) = (lua.create_table()?, lua.create_table()?);
    reading::add_methods(lua, &methods)?;
    acting::add_methods(lua, &methods)?;
    define(lua, &metatable, "__index", move |lua, call, (entity, name): (Entity, LuaString)| {
        match methods.raw_get(&name)? {
            Value::Nil => reading::field(lua, call, entity, &name.to_str()?),
            method => Ok(method),
        }
    })?;
    define(lua, &metatable, "__newindex", |_, _, ()| {
        fail::<()>("an entity's fields cannot be assigned; a variable is written with `set`")
    })?;
    define(lua, &metatable, "__tostring", |_, call, entity: Entity| {
        Ok(format!("{} {}", call.body(entity).name(call.world), entity.0))
    })?;
    metatable.raw_set("__metatable", "entity")?;
    Ok(metatable)
}

fn add_hook_functions(lua: &Lua, game: &Table) -> mlua::Result<()> {
    define(lua, game, "now", |_, call, ()| Ok(call.began_ms as f64 / 1000.0))?;
    define(lua, game, "entity", |_, call, id: Option<LuaString>| {
        let Subject::Entity { turn, .. } = call.subject else { return Ok(None) };
        Ok(id.and_then(|id| Entity::in_view(turn, id.to_str().ok()?.parse().ok()?)))
    })?;
    define(lua, game, "variable", |lua, call, Name(name)| {
        values::to_lua(lua, call.world_variable(&name))
    })?;
    define(lua, game, "swap", |_, call, (Name(name), from, to, done, data)| {
        let terms =
            Some(Terms { swaps: vec![transaction::swap(name, &from, &to)?], ..Terms::default() });
        let callback = transaction::callback(call, done, &data)?;
        let transaction = ScriptTransaction { terms, callback, ..ScriptTransaction::default() };
        call.order(call.me(), Kind::TransactForWorld(transaction.into()))
    })?;
    define(lua, game, "transact", |lua, call, fields| {
        call.order(
            call.me(),
            Kind::TransactForWorld(transaction::for_world(lua, call, fields)?.into()),
        )
    })?;
    define(lua, game, "spawn", |lua, call, given| spawning::spawn(lua, call, None, given))?;
    define(lua, game, "is_door_open", |_, call, key: String| {
        let turn = call.entity_hook("is_door_open")?;
        Ok(turn.view.is_open(door(turn, &key)?))
    })?;
    define(lua, game, "set_door", |_, call, (key, open): (String, bool)| {
        door(call.entity_hook("set_door")?, &key)?;
        call.order(call.me(), Kind::SetDoor(UseDoor { door: key, open }))
    })
}

fn door(turn: &Turn, key: &str) -> mlua::Result<DoorId> {
    known("door in this space named", key, DoorId::find(turn.world, turn.me.space, key))
}

/// As Luau's, from the node's own generator, so that a simulation can be repeated.
fn random(_: &Lua, call: &Call, bounds: (Option<f64>, Option<f64>)) -> mlua::Result<f64> {
    let whole = |bound| within("a bound", bound, -1e15..=1e15).map(|bound| bound as i64);
    let range = match bounds {
        (None, None) => return Ok(call.rng.borrow_mut().f64()),
        (None, Some(_)) => return fail("the lower bound is nil"),
        (Some(most), None) => 1..=whole(most)?,
        (Some(least), Some(most)) => whole(least)?..=whole(most)?,
    };
    if range.is_empty() {
        return fail("the interval is empty");
    }
    Ok(call.rng.borrow_mut().i64(range) as f64)
}

/// While the scripts load it says nothing, since every service that checks them would repeat it.
fn log(_: &Lua, line: LuaString) -> mlua::Result<()> {
    with_call(|call| call.scripts.faults().print(call.now_ms, &line.to_string_lossy()));
    Ok(())
}
