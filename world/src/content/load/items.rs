//! Reads `items.toml` and `loot.toml`.

use std::{collections::BTreeMap, ops::RangeInclusive};

use super::{Archetypes, skills::given_buff, stats};
use crate::{
    ArchetypeId, Buff, FileError, GOLD, Item, ItemId, Kind, Loot, Stat, Stats,
    content::{table::Table, value::Value},
    model::find,
};

const STACK_MAX: u32 = 1_000_000_000;
const LOOT_ROWS_MAX: usize = 64;

pub type LootTables = BTreeMap<String, Vec<Loot>>;

pub fn read(file: Value, stats: &[Stat], buffs: &[Buff]) -> Result<Vec<Item>, FileError> {
    file.tables("item", |table| match table.itself.key {
        GOLD => Ok(gold(table.name())),
        _ => item(table, stats, buffs),
    })
}

/// Adds gold, and gives each its form on the ground.
pub fn complete(mut items: Vec<Item>, archetypes: &mut Archetypes) -> Vec<Item> {
    if let Err(place) = items.binary_search_by_key(&GOLD, |item| &item.key) {
        items.insert(place, gold("Gold".into()));
    }
    for (item, id) in items.iter_mut().zip((0..).map(ItemId)) {
        let key = format!("item:{}", item.key);
        item.archetype = archetypes.add(key, item.name.clone(), Kind::GroundItem(id));
    }
    items
}

/// An item's archetype holds its id, which is known only once gold has its place among them.
const ARCHETYPE_TO_COME: ArchetypeId = ArchetypeId(u32::MAX);

fn gold(name: String) -> Item {
    Item {
        key: GOLD.into(),
        name,
        archetype: ARCHETYPE_TO_COME,
        stack_max: STACK_MAX,
        slot: None,
        bonus: Stats::default(),
        heal: 0,
        mana: 0,
        buff: None,
        is_usable: false,
    }
}

fn item(table: &mut Table, stats: &[Stat], buffs: &[Buff]) -> Result<Item, FileError> {
    let mut item = Item {
        key: table.key(),
        name: table.name(),
        archetype: ARCHETYPE_TO_COME,
        stack_max: table.whole("stack", 1, 1..=STACK_MAX),
        slot: table.optional("slot", Value::identifier),
        bonus: stats::bonus(table, "bonus", stats),
        heal: stats::amount(table, "heal"),
        mana: stats::amount(table, "mana"),
        buff: given_buff(table, buffs),
        is_usable: table.flag("usable"),
    };
    item.is_usable |= item.heal > 0 || item.mana > 0 || item.buff.is_some();
    if item.slot.is_some() && item.stack_max > 1 {
        return Err(table.error("stack", "an item with a `slot` does not stack"));
    }
    if item.slot.is_none() && !item.bonus.is_zero() {
        return Err(table.error("bonus", "`bonus` is only for an item with a `slot`"));
    }
    Ok(item)
}

pub fn loot_tables(file: Value, items: &[Item]) -> Result<LootTables, FileError> {
    let tables = file.entries()?.into_iter().filter_map(|table| {
        let rows = file.faults.keep("loot table", table.key, table.list(LOOT_ROWS_MAX))?;
        let read = |(row, number): (Value, u32)| {
            let row = row.table(|row| {
                let loot = loot(row, items);
                file.faults.details.collect("row of loot", &format!("{}/{number}", table.key), row);
                loot
            });
            file.faults.note(row).ok()
        };
        Some((table.key.into(), rows.into_iter().zip(1..).filter_map(read).collect()))
    });
    Ok(tables.collect())
}

fn loot(row: &mut Table, items: &[Item]) -> Result<Loot, FileError> {
    let find = |key: &str| find(items, key, |item| &item.key).map(ItemId);
    let item = row.required("item", |key| key.reference("item", find));
    let stack_max = item.as_ref().map_or(STACK_MAX, |id| items[id.index()].stack_max).into();
    let chance = row.decimal("chance", 1.0, 0.0..=1.0);
    let count = row.optional("count", |value| count(value, stack_max)).unwrap_or(1..=1);
    Ok(Loot { item: item?, chance, count })
}

fn count(value: Value, stack_max: i64) -> Result<RangeInclusive<i64>, FileError> {
    let [least, most] = value.ends()?;
    let least = least.whole(1..=STACK_MAX.into())?;
    let most = most.whole(least..=STACK_MAX.into())?;
    if most > stack_max {
        return Err(value.error(format!("`count` is over the item's `stack` of {stack_max}")));
    }
    Ok(least..=most)
}
