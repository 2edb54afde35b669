//! Reads the arguments of `transact` and `swap`.

mod goods;
mod records;

use mlua::{FromLua, Lua, Value};
use tessera_proto::game::{Assignment, Callback, Goods, Post, ScriptTransaction, Swap, Terms};

use self::goods::Bag;
use super::{
    acting::{DATA_BYTES_MAX, assignment},
    arguments::{Character, Entity, Fields, List, Name, amount},
    call::Call,
    channels, fail,
    hooks::Hook,
    items, values,
};

/// Of each part of a transaction, but for its records.
const ENTRIES_MAX: usize = 32;

pub fn for_player(
    lua: &Lua,
    call: &Call,
    player: Entity,
    mut fields: Fields,
) -> mlua::Result<ScriptTransaction> {
    let (take, give) =
        (counts(lua, call, &mut fields, "take")?, counts(lua, call, &mut fields, "give")?);
    let set = part(lua, &mut fields, "set")?.map(|(name, value)| assignment(call, name, &value));
    let mut set = set.collect::<mlua::Result<Vec<_>>>()?;
    let List::<Name, ENTRIES_MAX>(unset) = fields.take(lua, "unset")?;
    set.extend(unset.into_iter().map(|Name(name)| Assignment { name, value: None }));
    let experience = fields.take::<Option<f64>>(lua, "experience")?.unwrap_or(0.0);
    let experience = amount("experience", experience)? as u64;
    let once = fields.take::<Option<Name>>(lua, "once")?.map(|name| name.0).unwrap_or_default();

    let own = call.own().inventory.filter(|_| call.is_me(player));
    let bag = own.map_or(Bag::Unseen, |inventory| Bag::Seen(&inventory.stacks));
    let terms = Terms { take, give, once, ..Terms::default() };
    Ok(ScriptTransaction { set, experience, ..read(lua, call, bag, terms, fields)? })
}

pub fn for_world(lua: &Lua, call: &Call, fields: Fields) -> mlua::Result<ScriptTransaction> {
    read(lua, call, Bag::Absent, Terms::default(), fields)
}

/// Adds to `terms` the parts that every transaction can have.
fn read(
    lua: &Lua,
    call: &Call,
    bag: Bag,
    mut terms: Terms,
    mut fields: Fields,
) -> mlua::Result<ScriptTransaction> {
    terms.reason = fields.take::<Option<Name>>(lua, "reason")?.map(|it| it.0).unwrap_or_default();
    goods::take(lua, call, bag, &mut fields, &mut terms)?;
    terms.writes = records::take(lua, call, &mut fields)?;
    fields.take_each::<ENTRIES_MAX>(lua, "post", |entry| {
        let Character(character) = entry.take(lua, "to")?;
        let message = channels::message(call, entry.take(lua, "name")?, &entry.take(lua, "data")?)?;
        terms.posts.push(Post { character, message: Some(message) });
        Ok(())
    })?;
    for (name, change) in part(lua, &mut fields, "swap")? {
        let mut change = Fields::from_lua(change, lua)?;
        terms.swaps.push(swap(name, &change.take(lua, "from")?, &change.take(lua, "to")?)?);
        change.finish()?;
    }
    let callback = callback(call, fields.take(lua, "done")?, &fields.take(lua, "data")?)?;
    fields.finish()?;
    Ok(ScriptTransaction { terms: Some(terms), callback, ..ScriptTransaction::default() })
}

pub fn swap(name: String, from: &Value, to: &Value) -> mlua::Result<Swap> {
    let read =
        |value| values::read(&format_args!("the world variable `{name}`"), value, DATA_BYTES_MAX);
    Ok(Swap { from: read(from)?, to: read(to)?, name })
}

pub fn callback(call: &Call, name: Option<Name>, data: &Value) -> mlua::Result<Option<Callback>> {
    let Some(Name(name)) = name else { return Ok(None) };
    call.entity_hook("done")?;
    if call.scripts.declared.hooks.get(Hook::Done, &name).is_empty() {
        return fail(format!("no `on_done` hook is named `{name}`"));
    }
    let data = values::read(&format_args!("the data for `{name}`"), data, DATA_BYTES_MAX)?;
    Ok(Some(Callback { name, data }))
}

/// Takes a table of counts by item.
fn counts(lua: &Lua, call: &Call, fields: &mut Fields, key: &str) -> mlua::Result<Vec<Goods>> {
    let goods = part(lua, fields, key)?
        .map(|(item, count)| items::goods(call.world, item, f64::from_lua(count, lua)?));
    goods.filter_map(Result::transpose).collect()
}

/// Takes a table whose keys are text.
fn part(
    lua: &Lua,
    fields: &mut Fields,
    key: &str,
) -> mlua::Result<impl Iterator<Item = (String, Value)> + use<>> {
    let entries = fields.take::<Option<Fields>>(lua, key)?.unwrap_or_default().0;
    if entries.len() > ENTRIES_MAX {
        return fail(format!(
            "`{key}` can have at most {ENTRIES_MAX} entries, not {}",
            entries.len()
        ));
    }
    Ok(entries.into_iter())
}
