//! Reads the arguments of `transact` and `swap`.

use mlua::{FromLua, Lua, Table, Value};
use tessera_proto::game::{Assignment, Callback, Goods, ScriptTransaction, Swap, Terms};
use tessera_world::COUNT_MAX;

use super::{
    acting::{DATA_BYTES_MAX, assignment},
    arguments::{Fields, Name, amount, known, within},
    call::Call,
    fail,
    hooks::Hook,
    values,
};

/// Of each part of a transaction.
const ENTRIES_MAX: usize = 32;

pub fn read(lua: &Lua, call: &Call, mut fields: Fields) -> mlua::Result<ScriptTransaction> {
    let mut part = |key| {
        let entries = fields.take::<Option<Fields>>(lua, key)?.unwrap_or_default().0;
        check_length(key, entries.len()).map(|()| entries.into_iter())
    };
    let mut goods = |key| {
        let goods = part(key)?.map(|(item, count)| goods(lua, call, item, count));
        goods.filter_map(Result::transpose).collect::<mlua::Result<_>>()
    };
    let (take, give) = (goods("take")?, goods("give")?);
    let set = part("set")?.map(|(name, value)| assignment(call, name, &value));
    let mut set = set.collect::<mlua::Result<Vec<_>>>()?;
    let swaps = part("swap")?.map(|(name, change)| {
        let mut change = Fields::from_lua(change, lua)?;
        let swap = swap(name, &change.take(lua, "from")?, &change.take(lua, "to")?)?;
        change.finish().map(|()| swap)
    });
    let swaps = swaps.collect::<mlua::Result<_>>()?;

    if let Some(unset) = fields.take::<Option<Table>>(lua, "unset")? {
        check_length("unset", unset.raw_len())?;
        for index in 1..=unset.raw_len() {
            set.push(Assignment { name: unset.raw_get::<Name>(index)?.0, value: None });
        }
    }
    let experience = fields.take::<Option<f64>>(lua, "experience")?.unwrap_or(0.0);
    let once = fields.take::<Option<Name>>(lua, "once")?.map(|name| name.0).unwrap_or_default();
    let callback = callback(call, fields.take(lua, "done")?, &fields.take(lua, "data")?)?;
    fields.finish()?;
    Ok(ScriptTransaction {
        terms: Some(Terms { take, give, once, swaps, ..Terms::default() }),
        set,
        experience: amount("experience", experience)? as u64,
        callback,
    })
}

pub fn swap(name: String, from: &Value, to: &Value) -> mlua::Result<Swap> {
    let read = |value| values::from_lua(value, DATA_BYTES_MAX);
    Ok(Swap { name, from: read(from)?, to: read(to)? })
}

pub fn callback(call: &Call, name: Option<Name>, data: &Value) -> mlua::Result<Option<Callback>> {
    let Some(Name(name)) = name else { return Ok(None) };
    if call.scripts.declared.hooks.get(Hook::Done, &name).is_empty() {
        return fail(format!("no `on_done` hook is named `{name}`"));
    }
    Ok(Some(Callback { name, data: values::from_lua(data, DATA_BYTES_MAX)? }))
}

/// None for a count of 0, which a price may well come to.
fn goods(lua: &Lua, call: &Call, item: String, count: Value) -> mlua::Result<Option<Goods>> {
    let world = call.turn.world;
    let stack_max = world[known("item", &item, world.item_id(&item))?].stack_max;
    let what = format!("the count of `{item}`");
    let count = within(&what, f64::from_lua(count, lua)?, 0.0..=COUNT_MAX as f64)?;
    if count.fract() != 0.0 {
        return fail(format!("{what} must be whole, not {count}"));
    }
    Ok((count > 0.0).then_some(Goods { item, count: count as i64, stack_max, attributes: None }))
}

fn check_length(key: &str, length: usize) -> mlua::Result<()> {
    if length > ENTRIES_MAX {
        return fail(format!("`{key}` can have at most {ENTRIES_MAX} entries"));
    }
    Ok(())
}
