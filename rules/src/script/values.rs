//! Between Luau's values and those that are stored and sent.

use std::collections::BTreeMap;

use mlua::{Lua, Table, Value};
use prost::Message;
use tessera_proto::client::{ScriptValue, script_value::Kind};

use super::{arguments::Entity, fail};

/// Well within what a protobuf decoder takes. It also ends a table that holds itself.
const DEPTH_MAX: usize = 8;

pub fn to_lua(lua: &Lua, value: Option<&ScriptValue>) -> mlua::Result<Value> {
    Ok(match value.and_then(|value| value.kind.as_ref()) {
        None => Value::Nil,
        Some(Kind::Flag(flag)) => Value::Boolean(*flag),
        Some(Kind::Number(number)) => Value::Number(unsigned_zero(*number)),
        Some(Kind::Text(text)) => Value::String(lua.create_string(text)?),
        Some(Kind::List(list)) => {
            let table = lua.create_table_with_capacity(list.items.len(), 0)?;
            list.items.iter().try_for_each(|item| table.raw_push(to_lua(lua, Some(item))?))?;
            Value::Table(table)
        }
        Some(Kind::Table(fields)) => {
            let table = lua.create_table_with_capacity(0, fields.fields.len())?;
            for (name, field) in &fields.fields {
                table.raw_set(name.as_str(), to_lua(lua, Some(field))?)?;
            }
            Value::Table(table)
        }
    })
}

/// None for nil.
pub fn from_lua(value: &Value, bytes_max: usize) -> mlua::Result<Option<ScriptValue>> {
    if value.is_nil() {
        return Ok(None);
    }
    let mut reader = Reader { bytes_max, bytes_min: 0 };
    let value = reader.read(value, 0)?;
    reader.bytes_min = 0;
    reader.count(value.encoded_len())?;
    Ok(Some(value))
}

pub fn finite(number: f64) -> mlua::Result<f64> {
    if number.is_finite() { Ok(number) } else { fail(format!("{number} is not a finite number")) }
}

/// -0 equals 0, and would be printed with its sign.
fn unsigned_zero(number: f64) -> f64 {
    number + 0.0
}

/// It counts as it goes, since a few tables that share one another can stand for a huge value.
struct Reader {
    bytes_max: usize,
    bytes_min: usize,
}

impl Reader {
    fn read(&mut self, value: &Value, depth: usize) -> mlua::Result<ScriptValue> {
        self.count(2)?;
        Ok(match value {
            Value::Boolean(flag) => (*flag).into(),
            Value::Integer(whole) => (*whole as f64).into(),
            Value::Number(number) => unsigned_zero(finite(*number)?).into(),
            Value::String(text) => Kind::Text(self.text(text)?).into(),
            Value::LightUserData(data) => ScriptValue::entity(Entity::from(*data).0),
            Value::Table(_) if depth == DEPTH_MAX => {
                return fail(format!("tables are nested more than {DEPTH_MAX} deep"));
            }
            Value::Table(table) => self.table(table, depth + 1)?,
            other => return fail(format!("a {} cannot be stored or sent", other.type_name())),
        })
    }

    fn table(&mut self, table: &Table, depth: usize) -> mlua::Result<ScriptValue> {
        let (mut items, mut fields) = (BTreeMap::new(), BTreeMap::new());
        table.for_each(|key: Value, value: Value| {
            match (&key, key.as_integer()) {
                (Value::String(name), _) => {
                    _ = fields.insert(self.text(name)?, self.read(&value, depth)?)
                }
                (_, Some(index)) => _ = items.insert(index, self.read(&value, depth)?),
                _ => return fail(format!("a {} cannot be a key here", key.type_name())),
            }
            Ok(())
        })?;
        match (fields.is_empty(), items.is_empty()) {
            (false, true) => Ok(fields.into()),
            (true, _) if items.keys().copied().eq((1..).take(items.len())) => {
                Ok(Vec::from_iter(items.into_values()).into())
            }
            _ => fail("a table here must be a list with no gaps, or have only text as keys"),
        }
    }

    fn text(&mut self, text: &mlua::LuaString) -> mlua::Result<String> {
        self.count(text.as_bytes().len())?;
        text.to_str().map(|text| text.to_string()).or_else(|_| fail("text must be valid UTF-8"))
    }

    fn count(&mut self, bytes: usize) -> mlua::Result<()> {
        self.bytes_min += bytes;
        if self.bytes_min > self.bytes_max {
            return fail(format!("the value is too large: the limit is {} bytes", self.bytes_max));
        }
        Ok(())
    }
}
