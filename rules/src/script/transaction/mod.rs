//! Reads the arguments of `transact` and `swap`.

mod goods;
mod records;

use mlua::{FromLua, Lua, Value};
use tessera_proto::game::{
    Assignment, Callback, Goods, Post, ScriptCommand, ScriptTransaction, Swap, Terms,
    script_command::Kind,
};

use self::goods::Bag;
use super::{
    acting::{DATA_BYTES_MAX, assignment, set_bonus, skill},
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
    let claim = fields.take::<Option<Entity>>(lua, "claim")?;
    if claim.is_some_and(|it| call.body(it).character().is_some()) {
        return fail("a player cannot be claimed");
    }
    let commands = commands(lua, call, &mut fields)?;

    let own = call.own().inventory.filter(|_| call.is_me(player));
    let bag = own.map_or(Bag::Unseen, |inventory| Bag::Seen(&inventory.stacks));
    let claims = Vec::from_iter(claim.map(|it| it.0));
    let terms = Terms { take, give, once, claims, ..Terms::default() };
    Ok(ScriptTransaction { set, experience, commands, ..read(lua, call, bag, terms, fields)? })
}

/// Takes `forget`, `learn` and `bonuses`.
fn commands(lua: &Lua, call: &Call, fields: &mut Fields) -> mlua::Result<Vec<ScriptCommand>> {
    let mut kinds = Vec::new();
    for (key, kind) in [("forget", Kind::Forget as fn(_) -> _), ("learn", Kind::Learn)] {
        for key in fields.take::<List<String, ENTRIES_MAX>>(lua, key)?.0 {
            kinds.push(kind(skill(call, key)?));
        }
    }
    for (name, bonus) in part(lua, fields, "bonuses")? {
        kinds.push(set_bonus(lua, call, name, FromLua::from_lua(bonus, lua)?)?);
    }
    Ok(kinds
        .into_iter()
        .map(|it| ScriptCommand { kind: Some(it), ..ScriptCommand::default() })
        .collect())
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
