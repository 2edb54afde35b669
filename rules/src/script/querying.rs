//! The functions that read the database: records, containers and characters.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as CURSOR};
use mlua::{IntoLua, Lua, LuaString, Table, Value};
use tessera_proto::{
    client::{ScriptValue, script_value},
    game::{
        CharacterSummary, Container, Page, PageQuery, found::Kind as Found, query::Kind as Query,
    },
};

use super::{
    arguments::{Character, Fields, List, Name, within},
    call::{Call, define},
    fail, items,
    tables::SORT_FIELDS_MAX,
    values,
};

/// In one read of several records, containers or characters.
const KEYS_MAX: usize = 128;
const PAGE_RECORDS: f64 = 20.0;
const PAGE_RECORDS_MAX: f64 = 100.0;
/// Of a page's bound or cursor, or of a name to look up. Nothing that is stored is as long.
const TERM_BYTES_MAX: usize = 4 << 10;

pub fn add_functions(lua: &Lua, game: &Table) -> mlua::Result<()> {
    define(lua, game, "record", |lua, call, (Name(table), key)| {
        read_one(lua, call, Query::Record(call.scripts.declared.tables.key(&table, key)?))
    })?;
    define(
        lua,
        game,
        "records",
        |lua, call, (Name(table), keys): (Name, List<String, KEYS_MAX>)| {
            let tables = &call.scripts.declared.tables;
            let query = |key: String| Ok((key.clone(), Query::Record(tables.key(&table, key)?)));
            read_all(lua, call, keys.0.into_iter().map(query).collect::<mlua::Result<_>>()?)
        },
    )?;
    define(lua, game, "page", page)?;
    define(lua, game, "container", |lua, call, Name(name)| {
        read_one(lua, call, Query::Container(name))
    })?;
    define(lua, game, "containers", |lua, call, names: List<Name, KEYS_MAX>| {
        let query = |Name(name)| (String::clone(&name), Query::Container(name));
        read_all(lua, call, names.0.into_iter().map(query).collect())
    })?;
    define(lua, game, "character", |lua, call, name: LuaString| match name.to_str() {
        Ok(name) if name.len() <= TERM_BYTES_MAX => {
            read_one(lua, call, Query::CharacterName(name.to_string()))
        }
        _ => Ok(Value::Nil),
    })?;
    define(lua, game, "characters", |lua, call, ids: List<Character, KEYS_MAX>| {
        let query = |Character(id)| (id.to_string(), Query::Character(id));
        read_all(lua, call, ids.0.into_iter().map(query).collect())
    })
}

fn read_one(lua: &Lua, call: &Call, query: Query) -> mlua::Result<Value> {
    to_lua(lua, call, call.reader.read_one(query)?)
}

/// Gives a table of the answers, by the text that goes with each query.
fn read_all(lua: &Lua, call: &Call, queries: Vec<(String, Query)>) -> mlua::Result<Table> {
    let (keys, queries): (Vec<_>, Vec<_>) = queries.into_iter().unzip();
    let table = lua.create_table()?;
    for (key, found) in keys.into_iter().zip(call.reader.read(queries)?) {
        table.raw_set(key, to_lua(lua, call, found)?)?;
    }
    Ok(table)
}

fn page(
    lua: &Lua,
    call: &Call,
    (Name(table), fields): (Name, Option<Fields>),
) -> mlua::Result<Value> {
    let query = page_query(lua, call, &table, fields.unwrap_or_default())?;
    match call.reader.read_one(Query::Page(query))? {
        Some(Found::Page(Page { is_sorting: true, .. })) => {
            fail(format!("the records of `{table}` are still being put into a new sort"))
        }
        found => to_lua(lua, call, found),
    }
}

fn page_query(lua: &Lua, call: &Call, table: &str, mut fields: Fields) -> mlua::Result<PageQuery> {
    let sort = fields.take::<Option<String>>(lua, "sort")?;
    let sort = call.scripts.declared.tables.sort(table, sort.as_deref())?.cloned();
    let equal = fields.take::<List<Value, SORT_FIELDS_MAX>>(lua, "equal")?.0;
    if equal.len() > sort.as_ref().map_or(0, |sort| sort.fields.len()) {
        return fail("`equal` has more values than the sort has fields");
    }
    let equal = equal.iter().filter_map(|value| term(table, "equal", value).transpose());
    let mut bound = |key| term(table, key, &fields.take(lua, key)?);
    let (min, max) = (bound("min")?, bound("max")?);
    let mut text = |key| {
        let text = fields.take::<Option<String>>(lua, key)?.unwrap_or_default();
        let what = format_args!("`{key}` for the table `{table}`");
        values::check_bytes(&what, text.len(), TERM_BYTES_MAX).map(|()| text)
    };
    // A client may have made the cursor up. One that cannot be read starts from the top.
    let (prefix, after) = (text("prefix")?, CURSOR.decode(text("after")?).unwrap_or_default());
    let limit = fields.take::<Option<f64>>(lua, "limit")?.unwrap_or(PAGE_RECORDS);
    let limit =
        within(&format!("the `limit` of a page of `{table}`"), limit, 1.0..=PAGE_RECORDS_MAX)?;
    let query = PageQuery {
        table: table.into(),
        sort,
        equal: equal.collect::<mlua::Result<_>>()?,
        prefix,
        min,
        max,
        is_descending: fields.take(lua, "descending")?,
        after,
        limit: limit as u32,
    };
    fields.finish().map(|()| query)
}

/// A value that a field is compared with.
fn term(table: &str, key: &str, value: &Value) -> mlua::Result<Option<ScriptValue>> {
    let term =
        values::read(&format_args!("`{key}` for the table `{table}`"), value, TERM_BYTES_MAX)?;
    match term.as_ref().and_then(|term| term.kind.as_ref()) {
        Some(script_value::Kind::List(_) | script_value::Kind::Table(_)) => {
            fail(format!("`{key}` needs a boolean, a number or a text, not a table"))
        }
        _ => Ok(term),
    }
}

fn to_lua(lua: &Lua, call: &Call, found: Option<&Found>) -> mlua::Result<Value> {
    match found {
        None => Ok(Value::Nil),
        Some(Found::Record(record)) => values::to_lua(lua, record.value.as_ref()),
        Some(Found::Page(page)) => page_to_lua(lua, page)?.into_lua(lua),
        Some(Found::Container(container)) => container_to_lua(lua, container)?.into_lua(lua),
        Some(Found::Character(character)) => character_to_lua(lua, call, character)?.into_lua(lua),
    }
}

fn page_to_lua(lua: &Lua, page: &Page) -> mlua::Result<Table> {
    let records = lua.create_table_with_capacity(page.records.len(), 0)?;
    for record in &page.records {
        let entry = lua.create_table_from([("key", record.key.as_str())])?;
        entry.raw_set("value", values::to_lua(lua, record.value.as_ref())?)?;
        records.raw_push(entry)?;
    }
    let table = lua.create_table_from([("records", records)])?;
    table.raw_set("next", (!page.next.is_empty()).then(|| CURSOR.encode(&page.next)))?;
    Ok(table)
}

fn container_to_lua(lua: &Lua, container: &Container) -> mlua::Result<Table> {
    let Container { name, owner, size, gold, stacks } = container;
    let table = lua.create_table_from([("name", name.as_str())])?;
    table.raw_set("owner", (*owner != 0).then(|| owner.to_string()))?;
    table.raw_set("size", *size)?;
    table.raw_set("gold", *gold as f64)?;
    table.raw_set("items", items::stacks_to_lua(lua, stacks)?)?;
    Ok(table)
}

fn character_to_lua(lua: &Lua, call: &Call, character: &CharacterSummary) -> mlua::Result<Table> {
    let (world, CharacterSummary { id, name, class, experience, is_online, is_muted }) =
        (call.world, character);
    let kind = &world[world.class_id(class).unwrap_or(world.start_class)].key;
    let table =
        lua.create_table_from([("id", &*id.to_string()), ("name", name), ("kind", kind)])?;
    table.raw_set("level", world.level_at(*experience))?;
    table.raw_set("is_online", *is_online)?;
    table.raw_set("is_muted", *is_muted)?;
    Ok(table)
}
