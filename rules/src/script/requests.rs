//! A request that scripts have declared, against which a client's is checked before they see it.

use std::{collections::BTreeMap, fmt, ops::RangeInclusive};

use mlua::{FromLua, IntoLua, Lua, Table, Value};
use tessera_proto::client::{Custom, ResultCode, ScriptValue, script_value::Kind as Given};

use super::{
    arguments::{Entity, Fields, within},
    fail, values,
};
use crate::boundary::Turn;

const PER_SECOND: f64 = 5.0;
const TEXT_BYTES: f64 = 256.0;
/// Past this, not every whole number can be told from the next.
const WHOLE_MAX: f64 = (1u64 << 53) as f64;

pub struct Request {
    fields: BTreeMap<String, Field>,
    pub per_second: f64,
}

struct Field {
    kind: Kind,
    /// Of a number, or of the bytes of a text.
    range: RangeInclusive<f64>,
    is_optional: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Flag,
    Integer,
    Number,
    Text,
    Entity,
}

impl Request {
    pub fn check(&self, turn: &Turn, custom: &Custom) -> Result<(), ResultCode> {
        self.find_fault(Some(turn), custom).map_or(Ok(()), |(_, code)| Err(code))
    }

    /// For an operator's call. The error says what is wrong.
    pub(super) fn check_call(&self, call: &Custom) -> Result<(), String> {
        let Some((name, _)) = self.find_fault(None, call) else { return Ok(()) };
        Err(match self.fields.get(name) {
            None => format!("`{}` has no field `{name}`", call.name),
            Some(_) if !call.fields.contains_key(name) => format!("the field `{name}` is missing"),
            Some(field) => format!("the field `{name}` must be {field}"),
        })
    }

    pub(super) fn names_an_entity(&self) -> bool {
        self.fields.values().any(|field| field.kind == Kind::Entity)
    }

    /// The first field that is wrong. With no turn, no entity is in view.
    fn find_fault<'a>(
        &'a self,
        turn: Option<&Turn>,
        custom: &'a Custom,
    ) -> Option<(&'a str, ResultCode)> {
        if let Some(name) = custom.fields.keys().find(|name| !self.fields.contains_key(*name)) {
            return Some((name, ResultCode::Malformed));
        }
        self.fields.iter().find_map(|(name, field)| match custom.fields.get(name) {
            Some(value) => Some((name.as_str(), field.check(turn, value).err()?)),
            None => (!field.is_optional).then_some((name.as_str(), ResultCode::Malformed)),
        })
    }

    /// The fields of one that has passed the check.
    pub(super) fn to_lua(&self, lua: &Lua, custom: &Custom) -> mlua::Result<Table> {
        let table = lua.create_table()?;
        for (name, value) in &custom.fields {
            let value = match self.fields[name].kind {
                Kind::Entity => entity_id(value).map(Entity).into_lua(lua)?,
                _ => values::to_lua(lua, Some(value))?,
            };
            table.raw_set(name.as_str(), value)?;
        }
        Ok(table)
    }
}

impl Field {
    fn check(&self, turn: Option<&Turn>, value: &ScriptValue) -> Result<(), ResultCode> {
        let is_sound = match (self.kind, &value.kind) {
            (Kind::Flag, Some(Given::Flag(_))) => true,
            (Kind::Number, Some(Given::Number(number))) => self.range.contains(number),
            (Kind::Integer, Some(Given::Number(number))) => {
                self.range.contains(number) && number.fract() == 0.0
            }
            (Kind::Text, Some(Given::Text(text))) if text.len() as f64 > *self.range.end() => {
                return Err(ResultCode::TooLong);
            }
            (Kind::Text, Some(Given::Text(text))) => self.range.contains(&(text.len() as f64)),
            (Kind::Entity, _) => {
                let id = entity_id(value).ok_or(ResultCode::Malformed)?;
                let entity = turn.and_then(|turn| Entity::in_view(turn, id));
                return entity.map(|_| ()).ok_or(ResultCode::NoTarget);
            }
            _ => false,
        };
        if is_sound { Ok(()) } else { Err(ResultCode::Malformed) }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (least, most) = (self.range.start(), self.range.end());
        match self.kind {
            Kind::Flag => write!(f, "true or false"),
            Kind::Integer => write!(f, "a whole number from {least} to {most}"),
            Kind::Number => write!(f, "a number from {least:?} to {most:?}"),
            Kind::Text => write!(f, "a text of {least} to {most} bytes"),
            Kind::Entity => write!(f, "an entity"),
        }
    }
}

fn entity_id(value: &ScriptValue) -> Option<u64> {
    value.as_text()?.parse().ok()
}

impl FromLua for Request {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        let mut table = Fields::from_lua(value, lua)?;
        let mut declared = table.take::<Option<Fields>>(lua, "fields")?.unwrap_or_default();
        let per_second = table.take::<Option<f64>>(lua, "per_second")?.unwrap_or(PER_SECOND);
        table.finish()?;
        let names = Vec::from_iter(declared.0.keys().cloned());
        let fields = names.into_iter().map(|name| declared.take(lua, &name).map(|it| (name, it)));
        Ok(Self {
            fields: fields.collect::<mlua::Result<_>>()?,
            per_second: within("`per_second`", per_second, 0.001..=100.0)?,
        })
    }
}

impl FromLua for Field {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Self> {
        let mut table = match value {
            Value::String(_) => Fields([("kind".into(), value)].into()),
            _ => Fields::from_lua(value, lua)?,
        };
        let (kind, least, most) = match table.take::<String>(lua, "kind")?.as_str() {
            "flag" => (Kind::Flag, 0.0, 0.0),
            "integer" => (Kind::Integer, -WHOLE_MAX, WHOLE_MAX),
            "number" => (Kind::Number, f64::MIN, f64::MAX),
            "text" => (Kind::Text, 0.0, TEXT_BYTES),
            "entity" => (Kind::Entity, 0.0, 0.0),
            other => {
                return fail(format!("`{other}` is not flag, integer, number, text or entity"));
            }
        };
        let mut bound =
            |key, default| values::finite(table.take::<Option<f64>>(lua, key)?.unwrap_or(default));
        let range = bound("min", least)?..=bound("max", most)?;
        if range.is_empty() {
            return fail("`min` is above `max`");
        }
        let is_optional = table.take(lua, "optional")?;
        table.finish().map(|()| Self { kind, range, is_optional })
    }
}
