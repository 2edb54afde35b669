//! The parts of a transaction that write records.

use mlua::{Lua, Value};
use tessera_proto::{
    client::ScriptValue,
    game::{Add, RecordKey, Write, write::Change},
};

use crate::script::{
    arguments::{Character, Fields, Name},
    call::Call,
    fail, values,
};

/// Of `put`, of `add` and of `remove`. That is enough to write back a page.
const WRITES_MAX: usize = 128;
/// A page of a hundred such records still fits in a message.
const VALUE_BYTES_MAX: usize = 8 << 10;

/// Takes `put`, `add` and `remove`, which are applied in that order.
pub fn take(lua: &Lua, call: &Call, fields: &mut Fields) -> mlua::Result<Vec<Write>> {
    type Read = fn(&Lua, &RecordKey, &mut Fields) -> mlua::Result<Option<Change>>;
    let parts: [(&str, Read); 3] = [("put", put), ("add", add), ("remove", |_, _, _| Ok(None))];
    let mut writes = Vec::new();
    for (part, read) in parts {
        fields.take_each::<WRITES_MAX>(lua, part, |entry| {
            let Name(table) = entry.take(lua, "table")?;
            let record = call.scripts.declared.tables.key(&table, entry.take(lua, "key")?)?;
            let change = read(lua, &record, entry)?;
            let owner = if change.is_some() { entry.take(lua, "owner")? } else { None };
            let owner = owner.map_or(0, |Character(id)| id);
            writes.push(Write { record: Some(record), owner, change });
            Ok(())
        })?;
    }
    Ok(writes)
}

fn put(lua: &Lua, record: &RecordKey, entry: &mut Fields) -> mlua::Result<Option<Change>> {
    match value(record, &entry.take(lua, "value")?)? {
        Some(value) => Ok(Some(Change::Put(value))),
        None => fail("`value` is missing"),
    }
}

fn add(lua: &Lua, record: &RecordKey, entry: &mut Fields) -> mlua::Result<Option<Change>> {
    let (Name(field), amount) =
        (entry.take(lua, "field")?, values::finite(entry.take(lua, "amount")?)?);
    let initial = value(record, &entry.take(lua, "initial")?)?;
    Ok(Some(Change::Add(Add { field, amount, initial })))
}

fn value(RecordKey { table, key }: &RecordKey, value: &Value) -> mlua::Result<Option<ScriptValue>> {
    values::read(&format_args!("the record `{key}` of the table `{table}`"), value, VALUE_BYTES_MAX)
}
