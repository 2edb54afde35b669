//! What passes between Luau and the calls of a game.

use std::collections::BTreeMap;

use tessera_proto::client::{ScriptValue, script_value::Kind};
use tessera_world::COUNT_MAX;

pub type Answer = Result<ScriptValue, String>;

pub fn table<'a>(fields: impl IntoIterator<Item = (&'a str, ScriptValue)>) -> ScriptValue {
    BTreeMap::from_iter(fields.into_iter().map(|(name, value)| (name.to_owned(), value))).into()
}

pub fn or_nil(value: Option<impl Into<ScriptValue>>) -> ScriptValue {
    value.map(Into::into).unwrap_or_default()
}

pub fn whole(value: &ScriptValue) -> Option<i64> {
    let fits = |it: &f64| it.fract() == 0.0 && (0.0..=COUNT_MAX as f64).contains(it);
    Some(value.as_number().filter(fits)? as i64)
}

/// The arguments of a call. Some come from a test as it wrote them.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a ScriptValue);

impl<'a> Fields<'a> {
    pub fn optional<T>(
        self,
        name: &str,
        read: impl FnOnce(Self, &str) -> Result<T, String>,
    ) -> Result<Option<T>, String> {
        self.0.get(name).map(|_| read(self, name)).transpose()
    }

    pub fn text(self, name: &str) -> Result<&'a str, String> {
        self.read(name, "text", ScriptValue::as_text)
    }

    pub fn flag(self, name: &str) -> Result<bool, String> {
        self.read(name, "true or false", ScriptValue::as_flag)
    }

    pub fn number(self, name: &str) -> Result<f64, String> {
        self.read(name, "a number", ScriptValue::as_number)
    }

    pub fn whole(self, name: &str) -> Result<i64, String> {
        self.read(name, "a whole number from 0", whole)
    }

    pub fn id(self, name: &str) -> Result<u64, String> {
        self.read(name, "an id", |it| it.as_text()?.parse().ok())
    }

    pub fn table(self, name: &str) -> Result<&'a BTreeMap<String, ScriptValue>, String> {
        static EMPTY: BTreeMap<String, ScriptValue> = BTreeMap::new();
        self.read(name, "a table with text keys", |value| match &value.kind {
            Some(Kind::Table(table)) => Some(&table.fields),
            Some(Kind::List(list)) if list.items.is_empty() => Some(&EMPTY),
            _ => None,
        })
    }

    fn read<T>(
        self,
        name: &str,
        expected: &str,
        read: impl FnOnce(&'a ScriptValue) -> Option<T>,
    ) -> Result<T, String> {
        self.0.get(name).and_then(read).ok_or_else(|| format!("`{name}` must be {expected}"))
    }
}
