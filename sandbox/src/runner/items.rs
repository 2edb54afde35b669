//! Items as a test reads them, and as it gives them to a new character.

use std::collections::BTreeMap;

use prost::Message;
use tessera_proto::{
    client::{Attributes, ScriptValue, Stack},
    game::Goods,
};
use tessera_world::{GOLD, StatId, World};

use super::fields::{Fields, or_nil, table};

/// Oldest first.
pub fn describe(world: &World, stacks: &[Stack]) -> ScriptValue {
    let describe = |stack: &Stack| {
        let Attributes { data, bonus, bound, .. } = stack.attributes.clone().unwrap_or_default();
        let bonus = bonus.into_iter().map(|(stat, amount)| {
            let amount = amount as f64 / world.stat_id(&stat).map_or(1.0, StatId::scale);
            (stat, amount.into())
        });
        table([
            ("id", ScriptValue::entity(stack.id)),
            ("item", stack.item.as_str().into()),
            ("count", (stack.count as f64).into()),
            ("data", or_nil(data)),
            ("bonus", BTreeMap::from_iter(bonus).into()),
            ("bound", bound.into()),
            ("worn", or_nil(Some(stack.worn.as_str()).filter(|slot| !slot.is_empty()))),
        ])
    };
    Vec::from_iter(stacks.iter().map(describe)).into()
}

/// Reads a character's `items`, and then its `stacks`.
pub fn read(world: &World, character: Fields) -> Result<Vec<Goods>, String> {
    let mut all = Vec::new();
    if let Some(items) = character.0.get("items").map(Fields) {
        for key in character.table("items")?.keys() {
            all.push(goods(world, key, items.whole(key)?)?);
        }
    }
    for stack in character.0.get("stacks").iter().flat_map(|it| it.items()).map(Fields) {
        let count = stack.optional("count", Fields::whole)?.unwrap_or(1);
        let goods = goods(world, stack.text("item")?, count)?;
        all.push(Goods { attributes: attributes(world, &goods, stack)?, ..goods });
    }
    all.retain(|goods| goods.count > 0);

    let stacked = all.iter().filter(|it| it.item != GOLD);
    let slots: u64 = stacked.map(|it| (it.count as u64).div_ceil(it.stack_max.into())).sum();
    let slots_max = world.tuning.inventory_slots;
    if slots > slots_max.into() {
        return Err(format!("these items need {slots} slots, and a bag has {slots_max}"));
    }
    Ok(all)
}

fn goods(world: &World, key: &str, count: i64) -> Result<Goods, String> {
    let item = world.item_id(key).ok_or_else(|| format!("there is no item {key:?}"))?;
    Ok(Goods { item: key.into(), count, stack_max: world[item].stack_max, attributes: None })
}

fn attributes(world: &World, goods: &Goods, stack: Fields) -> Result<Option<Attributes>, String> {
    let attributes = Attributes {
        data: stack.0.get("data").cloned(),
        bonus: bonus(world, stack, "bonus")?,
        bound: stack.optional("bound", Fields::flag)?.unwrap_or(false),
        ..Attributes::default()
    };
    match attributes.encoded_len() {
        0 => Ok(None),
        _ if goods.stack_max == 1 => Ok(Some(attributes)),
        _ => {
            Err(format!("{:?} stacks, so it cannot have data or a bonus, or be bound", goods.item))
        }
    }
}

/// Reads a field that may be missing. Tests give speeds in cells, as scripts do, and the protocol
/// counts in subcells.
pub fn bonus(world: &World, fields: Fields, name: &str) -> Result<BTreeMap<String, i64>, String> {
    let read = |(stat, amount): (&String, &ScriptValue)| {
        let id = world.stat_id(stat).ok_or_else(|| format!("there is no stat {stat:?}"))?;
        let most = id.bonus_max();
        let amount = amount.as_number().filter(|it| it.abs() <= most);
        let amount = amount.ok_or_else(|| format!("`{stat}` must be a number within ±{most}"))?;
        Ok((stat.clone(), (amount * id.scale()).round() as i64))
    };
    fields.optional(name, Fields::table)?.into_iter().flatten().map(read).collect()
}
