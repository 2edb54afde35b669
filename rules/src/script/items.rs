//! Items and their attributes, as scripts read and make them.

use std::collections::BTreeMap;

use mlua::{FromLua, Lua, Table, Value};
use tessera_proto::{
    client::{Attributes, PropertyKey, Stack, property},
    game::Goods,
};
use tessera_world::{COUNT_MAX, StatId, World};

use super::{
    arguments::{Fields, List, known, within},
    before::set_place,
    fail, values,
};
use crate::boundary::{Body, Turn};

/// An inventory is sent whole, and what is worn goes to all who see the player.
const DATA_BYTES_MAX: usize = 1 << 10;
/// Each entry is a ground item.
const LOOT_MAX: usize = 256;

pub fn stacks_to_lua(lua: &Lua, stacks: &[Stack]) -> mlua::Result<Table> {
    let list = lua.create_table_with_capacity(stacks.len(), 0)?;
    stacks.iter().try_for_each(|stack| list.raw_push(stack_to_lua(lua, stack)?))?;
    Ok(list)
}

pub fn stack_to_lua(lua: &Lua, stack: &Stack) -> mlua::Result<Table> {
    let Stack { id, item, count, worn, attributes } = stack;
    let table = to_lua(lua, item, *count, attributes.as_ref())?;
    table.raw_set("id", (*id != 0).then(|| id.to_string()))?;
    table.raw_set("worn", (!worn.is_empty()).then_some(worn.as_str()))?;
    Ok(table)
}

/// `heap` must be a ground item.
pub fn heap_to_lua(lua: &Lua, turn: &Turn, heap: &Body) -> mlua::Result<Table> {
    let item = &turn.world[heap.item(turn.world).expect("it is a ground item")];
    let attributes = match heap.properties.get(PropertyKey::Attributes) {
        Some(property::Value::Attributes(attributes)) => Some(&**attributes),
        _ => None,
    };
    let table = to_lua(lua, &item.key, heap.properties.integer(PropertyKey::Count), attributes)?;
    table.raw_set("id", heap.id.to_string())?;
    set_place(&table, turn, heap.motion.start).map(|()| table)
}

pub fn loot_to_lua(lua: &Lua, loot: &[Goods]) -> mlua::Result<Table> {
    let tables = loot.iter().map(|it| to_lua(lua, &it.item, it.count, it.attributes.as_ref()));
    lua.create_sequence_from(tables.collect::<mlua::Result<Vec<_>>>()?)
}

pub fn loot_from_lua(lua: &Lua, world: &World, value: Value) -> mlua::Result<Vec<Goods>> {
    let entries = List::<Fields, LOOT_MAX>::from_lua(value, lua)?.0.into_iter().map(|mut entry| {
        let goods = new_goods(lua, world, &mut entry)?;
        entry.finish().map(|()| goods)
    });
    entries.filter_map(Result::transpose).collect()
}

fn to_lua(
    lua: &Lua,
    item: &str,
    count: i64,
    attributes: Option<&Attributes>,
) -> mlua::Result<Table> {
    let amounts = attributes.iter().flat_map(|it| &it.bonus);
    let table = lua.create_table_from([("item", item)])?;
    table.raw_set("count", count as f64)?;
    table.raw_set("data", values::to_lua(lua, attributes.and_then(|it| it.data.as_ref()))?)?;
    table.raw_set("bonus", bonus_to_lua(lua, amounts)?)?;
    table.raw_set("bound", attributes.is_some_and(|it| it.bound))?;
    Ok(table)
}

/// None for a count of 0, which a price may well come to.
pub fn goods(world: &World, item: String, count: f64) -> mlua::Result<Option<Goods>> {
    let stack_max = world[known("item", &item, world.item_id(&item))?].stack_max;
    let count = whole_count(&item, count)?;
    Ok((count > 0).then_some(Goods { item, count, stack_max, attributes: None }))
}

pub fn whole_count(item: &str, count: f64) -> mlua::Result<i64> {
    let what = format!("the count of `{item}`");
    if within(&what, count, 0.0..=COUNT_MAX as f64)?.fract() != 0.0 {
        return fail(format!("{what} must be whole, not {count}"));
    }
    Ok(count as i64)
}

/// Takes the keys of goods that are to be made.
pub fn new_goods(lua: &Lua, world: &World, fields: &mut Fields) -> mlua::Result<Option<Goods>> {
    let item = fields.take::<String>(lua, "item")?;
    let count = fields.take::<Option<f64>>(lua, "count")?.unwrap_or(1.0);
    let attributes = change(lua, world, &item, Attributes::default(), fields)?;
    let attributes = (attributes != Attributes::default()).then_some(attributes);
    if attributes.is_some() {
        check_single(world, &item)?;
    }
    Ok(goods(world, item, count)?.map(|goods| Goods { attributes, ..goods }))
}

pub fn check_single(world: &World, item: &str) -> mlua::Result<()> {
    if world.item_id(item).is_some_and(|id| world[id].stack_max > 1) {
        return fail(format!(
            "`{item}` stacks, so it cannot have `data` or a `bonus`, or be `bound`"
        ));
    }
    Ok(())
}

/// Takes `data`, `bonus` and `bound`. Each that is left out stays as in `before`.
pub fn change(
    lua: &Lua,
    world: &World,
    item: &str,
    before: Attributes,
    fields: &mut Fields,
) -> mlua::Result<Attributes> {
    let what = format_args!("the `data` of the item `{item}`");
    let data = values::read(&what, &fields.take(lua, "data")?, DATA_BYTES_MAX)?.or(before.data);
    let bonus =
        fields.take::<Option<Fields>>(lua, "bonus")?.map(|it| bonus(lua, world, it)).transpose()?;
    let bound = fields.take::<Option<bool>>(lua, "bound")?.unwrap_or(before.bound);
    if before.bound && !bound {
        return fail(format!("this `{item}` is bound, and nothing can free it"));
    }
    Ok(Attributes { data, bonus: bonus.unwrap_or(before.bonus), bound, revision: before.revision })
}

pub fn bonus(lua: &Lua, world: &World, fields: Fields) -> mlua::Result<BTreeMap<String, i64>> {
    let read = |(key, amount): (String, Value)| {
        let Some(id) = world.stat_id(&key) else {
            let stats = Vec::from_iter(world.stats.iter().map(|stat| &*stat.key)).join(", ");
            return fail(format!("a bonus is to one of {stats}, not to `{key}`"));
        };
        let (what, most) = (format!("a bonus to `{key}`"), id.bonus_max());
        let amount = within(&what, f64::from_lua(amount, lua)?, -most..=most)?;
        Ok((key, (amount * id.scale()).round() as i64))
    };
    fields.0.into_iter().map(read).collect()
}

pub fn bonus_to_lua<'a>(
    lua: &Lua,
    amounts: impl IntoIterator<Item = (&'a String, &'a i64)>,
) -> mlua::Result<Table> {
    let scale = |stat: &str| if stat == "speed" { StatId::SPEED.scale() } else { 1.0 };
    lua.create_table_from(amounts.into_iter().map(|(it, &sum)| (&**it, sum as f64 / scale(it))))
}
