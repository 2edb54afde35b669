//! The tables of records that scripts declare.

use std::collections::BTreeMap;

use mlua::{FromLua, Lua, Value};
use tessera_proto::game::{RecordKey, Sort, Table};

use super::{
    arguments::{Fields, List, Name},
    fail, values,
};

const TABLES_MAX: usize = 64;
/// Each costs a row for each record.
const SORTS_MAX: usize = 8;
/// These two keep a sort's rows within what PostgreSQL can index.
pub const SORT_FIELDS_MAX: usize = 4;
const KEY_BYTES_MAX: usize = 256;
/// The database keeps the world variables in it.
const BUILT_IN: &str = "variables";

/// By name.
#[derive(Default)]
pub struct Tables(BTreeMap<String, Sorts>);

/// One table's, by name.
#[derive(Default)]
pub struct Sorts(BTreeMap<String, Sort>);

impl Tables {
    pub fn declare(&mut self, name: String, sorts: Sorts) -> mlua::Result<()> {
        if name == BUILT_IN {
            return fail(format!("the table `{BUILT_IN}` is built in: choose another name"));
        }
        if self.0.len() == TABLES_MAX {
            return fail(format!("there can be at most {TABLES_MAX} tables"));
        }
        if sorts.0.len() > SORTS_MAX {
            let count = sorts.0.len();
            return fail(format!("`{name}` has {count} sorts, and the limit is {SORTS_MAX}"));
        }
        match self.0.insert(name.clone(), sorts) {
            Some(_) => fail(format!("the table `{name}` is declared twice")),
            None => Ok(()),
        }
    }

    pub fn all(&self) -> Vec<Table> {
        let table = |(name, Sorts(sorts)): (&String, &Sorts)| {
            let mut sorts = Vec::from_iter(sorts.values().cloned());
            sorts.sort_by(|a, b| a.fields.cmp(&b.fields));
            sorts.dedup();
            Table { name: name.clone(), sorts }
        };
        self.0.iter().map(table).collect()
    }

    /// None is the order of the keys.
    pub fn sort(&self, table: &str, name: Option<&str>) -> mlua::Result<Option<&Sort>> {
        let Some(Sorts(sorts)) = self.0.get(table) else {
            return fail(format!("no `game.table` declares the table `{table}`"));
        };
        let find = |name| {
            sorts.get(name).map_or_else(|| fail(format!("`{table}` has no sort `{name}`")), Ok)
        };
        name.map(find).transpose()
    }

    pub fn key(&self, table: &str, key: String) -> mlua::Result<RecordKey> {
        self.sort(table, None)?;
        values::check_bytes(
            &format_args!("a key of the table `{table}`"),
            key.len(),
            KEY_BYTES_MAX,
        )?;
        Ok(RecordKey { table: table.into(), key })
    }
}

impl FromLua for Sorts {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        let mut table = Fields::from_lua(value, lua)?;
        let declared = table.take::<Option<Fields>>(lua, "sorts")?.unwrap_or_default().0;
        table.finish()?;
        let sorts = declared.into_iter().map(|(name, fields)| Ok((name, sort(lua, fields)?)));
        sorts.collect::<mlua::Result<_>>().map(Self)
    }
}

fn sort(lua: &Lua, fields: Value) -> mlua::Result<Sort> {
    let List::<Name, SORT_FIELDS_MAX>(fields) = List::from_lua(fields, lua)?;
    if fields.is_empty() {
        return fail("a sort needs at least one field");
    }
    Ok(Sort { fields: fields.into_iter().map(|Name(field)| field).collect() })
}
