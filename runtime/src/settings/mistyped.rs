//! Finds variables that were meant as settings, and that would otherwise be passed over.

use std::{ffi::OsStr, sync::LazyLock};

use tessera_world::map;

use super::{Settings, layers::variable_of};
use crate::Secret;

/// The most typos in a name that still counts as mistyped. Case and separators are ignored.
const TYPOS_MAX: usize = 1;

/// Each `section.key`, with the letters of its variable.
static KEYS: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let sections = serde_json::to_value(Settings::default()).expect("the defaults are plain data");
    let sections = sections.as_object().into_iter().flatten();
    let keys = sections.flat_map(|(section, values)| {
        values.as_object().into_iter().flatten().map(move |(key, _)| format!("{section}.{key}"))
    });
    // The defaults have no keys in the `map` section, so those are added here.
    let keys = keys.chain(map::Options::keys().map(|key| format!("map.{key}")));
    keys.map(|key| (letters(&variable_of(&key)), key)).collect()
});

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the variable {name} is not a setting, but looks like {key}: write {}, with two underscores \
     after the section, or remove the variable",
    variable_of(key)
)]
pub struct MistypedVariable {
    name: String,
    value: Secret,
    pub(super) key: &'static str,
}

impl MistypedVariable {
    /// For a variable whose name does not have the shape of a setting's.
    pub(super) fn find(name: &str, value: &OsStr) -> Option<Self> {
        // Kubernetes makes such a variable for each service, as for one called `tessera-gateway`.
        if value.as_encoded_bytes().starts_with(b"tcp://") {
            return None;
        }
        let given = letters(name);
        let alike = KEYS.iter().filter(|(it, _)| it.len().abs_diff(given.len()) <= TYPOS_MAX);
        let (typos, key) = alike.map(|(it, key)| (strsim::osa_distance(it, &given), key)).min()?;
        let value = value.to_string_lossy().into_owned().into();
        (typos <= TYPOS_MAX).then(|| Self { name: name.into(), value, key })
    }

    pub(super) fn has_value(&self, value: &str) -> bool {
        self.value.reveal() == value
    }
}

fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|it| it.to_ascii_uppercase()).collect()
}
