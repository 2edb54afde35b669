//! Between Luau's values and those that are stored and sent.

use std::{collections::BTreeMap, fmt::Display};

use mlua::{Lua, Table, Value};
use prost::Message;
use tessera_proto::client::{ScriptValue, script_value::Kind};

use super::{arguments::Entity, fail};

/// Well within what a protobuf decoder takes. It also ends a table that holds itself.
const DEPTH_MAX: usize = 8;
/// A value is read up to this many times its limit, so that the error can give its size.
const MEASURED_LIMITS: usize = 8;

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
    read(&"the value", value, bytes_max)
}

/// The same. `what` names the value if it is too large.
pub fn read(
    what: &dyn Display,
    value: &Value,
    bytes_max: usize,
) -> mlua::Result<Option<ScriptValue>> {
    if value.is_nil() {
        return Ok(None);
    }
    let value = Reader { what, bytes_max, bytes_min: 0 }.read(value, 0)?;
    check_bytes(what, value.encoded_len(), bytes_max).map(|()| Some(value))
}

pub fn check_bytes(what: &dyn Display, bytes: usize, bytes_max: usize) -> mlua::Result<()> {
    if bytes > bytes_max { too_large(what, bytes, bytes_max) } else { Ok(()) }
}

fn too_large(what: &dyn Display, bytes: impl Display, bytes_max: usize) -> mlua::Result<()> {
    fail(format!("{what} is too large: it has {bytes} bytes, and the limit is {bytes_max} bytes"))
}

pub fn finite(number: f64) -> mlua::Result<f64> {
    if number.is_finite() { Ok(number) } else { fail(format!("{number} is not a finite number")) }
}

/// -0 equals 0, and would be printed with its sign.
fn unsigned_zero(number: f64) -> f64 {
    number + 0.0
}

/// It counts as it goes, since a few tables that share one another can stand for a huge value.
struct Reader<'a> {
    what: &'a dyn Display,
    bytes_max: usize,
    bytes_min: usize,
}

impl Reader<'_> {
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
        if self.bytes_min > MEASURED_LIMITS * self.bytes_max {
            return too_large(
                self.what,
                format_args!("at least {}", self.bytes_min),
                self.bytes_max,
            );
        }
        Ok(())
    }
}
