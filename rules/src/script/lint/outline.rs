//! What exists once the scripts have run: the globals, and what each module has.

use std::collections::{BTreeMap, BTreeSet};

use mlua::{Lua, Value};

/// A larger table is data, and the lint does not look into it.
const MEMBERS_MAX: usize = 1024;

pub type Members = BTreeSet<String>;

/// Tables are frozen after the load, so no hook can find more than this.
#[derive(Default)]
pub struct Outline {
    /// A library, such as `math`, has members.
    pub globals: BTreeMap<String, Option<Members>>,
    /// By path, those that return a plain table.
    pub modules: BTreeMap<String, Members>,
}

impl Outline {
    pub fn of<'a>(lua: &Lua, modules: impl Iterator<Item = (&'a String, &'a Value)>) -> Self {
        let globals = lua.globals();
        let globals = globals.pairs::<String, Value>().flatten();
        let modules = modules.filter_map(|(path, it)| Some((path.clone(), members(it)?)));
        Self {
            globals: globals.map(|(name, value)| (name, members(&value))).collect(),
            modules: modules.collect(),
        }
    }

    pub fn is_string_method(&self, name: &str) -> bool {
        self.globals.get("string").into_iter().flatten().any(|it| it.contains(name))
    }
}

fn members(value: &Value) -> Option<Members> {
    let table = value.as_table().filter(|it| it.metatable().is_none())?;
    let keys = Vec::from_iter(table.pairs::<Value, Value>().take(MEMBERS_MAX + 1).flatten());
    let names = keys.iter().filter_map(|(key, _)| Some(key.as_string()?.to_string_lossy()));
    (keys.len() <= MEMBERS_MAX).then(|| names.collect())
}
