//! What a world, a flag or a setting may say about how to read a map.

use std::{collections::BTreeMap, ops::RangeInclusive};

use serde::{Deserialize, Serialize};

use super::{Format, limits, rule::Rule, text::quote};

const MESH: &[Format] = &[Format::Mesh];
const KEYS: [(&str, &[Format]); 10] = [
    ("collision", &[Format::Tiled, Format::Image]),
    ("empty_cells", &[Format::Tiled]),
    ("cell_size", MESH),
    ("slope", MESH),
    ("step", MESH),
    ("agent_radius", MESH),
    ("agent_height", MESH),
    ("min_y", MESH),
    ("max_y", MESH),
    ("handedness", MESH),
];

/// Lengths are in a mesh's own units.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "toml::Table", into = "toml::Table")]
pub struct Options {
    given: BTreeMap<&'static str, String>,
    pub(super) collision: Option<Rule>,
    pub(super) empty_cells_block: bool,
    pub(super) cell_size: f64,
    pub(super) slope_degrees: f64,
    pub(super) step: f64,
    pub(super) agent_radius: f64,
    pub(super) agent_height: f64,
    pub(super) min_y: f64,
    pub(super) max_y: f64,
    pub(super) is_left_handed: bool,
}

/// The default agent is the size of a person, in metres.
impl Default for Options {
    fn default() -> Self {
        Self {
            given: BTreeMap::new(),
            collision: None,
            empty_cells_block: false,
            cell_size: 0.5,
            slope_degrees: 45.0,
            step: 0.75,
            agent_radius: 0.5,
            agent_height: 2.0,
            min_y: f64::NEG_INFINITY,
            max_y: f64::INFINITY,
            is_left_handed: false,
        }
    }
}

impl Options {
    pub fn keys() -> [&'static str; KEYS.len()] {
        KEYS.map(|(key, _)| key)
    }

    pub fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let Some(key) = Self::keys().into_iter().find(|&known| known == key) else {
            return Err(format!(
                "unknown key {}; the keys are {}",
                quote(key),
                Self::keys().join(", ")
            ));
        };
        let must_be = |expected| format!("`{key}` must be {expected}, not {}", quote(value));
        let number = |range: RangeInclusive<f64>| {
            let number = limits::number(value).filter(|number| range.contains(number));
            number.ok_or_else(|| {
                must_be(format!("a number from {} to {}", range.start(), range.end()))
            })
        };
        let is_second = |words: [&str; 2]| {
            let index = words.iter().position(|word| word.eq_ignore_ascii_case(value));
            index.map(|index| index == 1).ok_or_else(|| must_be(words.map(quote).join(" or ")))
        };
        match key {
            "collision" => {
                self.collision = Some(value.parse().map_err(|why| format!("`{key}`: {why}"))?);
            }
            "empty_cells" => self.empty_cells_block = is_second(["walkable", "blocked"])?,
            "cell_size" => self.cell_size = number(0.001..=1e5)?,
            "slope" => self.slope_degrees = number(0.0..=85.0)?,
            "step" => self.step = number(0.0..=1e5)?,
            "agent_radius" => self.agent_radius = number(0.0..=1e5)?,
            "agent_height" => self.agent_height = number(0.001..=1e5)?,
            "min_y" => self.min_y = number(-1e9..=1e9)?,
            "max_y" => self.max_y = number(-1e9..=1e9)?,
            _ => self.is_left_handed = is_second(["right", "left"])?,
        }
        self.given.insert(key, value.into());
        Ok(())
    }

    /// `defaults`, but for what was set here.
    pub(super) fn over(&self, mut defaults: Self) -> Self {
        for (key, value) in &self.given {
            defaults.set(key, value).expect("it was taken once");
        }
        defaults
    }

    /// Refuses an option that has no effect on this format.
    pub(super) fn check_for(&self, format: Format) -> Result<(), String> {
        let keys =
            KEYS.iter().filter(|(key, its)| self.given.contains_key(key) && !its.contains(&format));
        let terms =
            self.collision.iter().flat_map(|rule| &rule.0).filter(|it| it.format() != format);
        match keys.map(|(key, _)| key.to_string()).chain(terms.map(ToString::to_string)).next() {
            Some(misfit) => Err(format!("`{misfit}` does not apply to this format ({format})")),
            None => Ok(()),
        }
    }
}

impl TryFrom<toml::Table> for Options {
    type Error = String;

    fn try_from(table: toml::Table) -> Result<Self, String> {
        let mut options = Self::default();
        for (key, value) in &table {
            options.set(key, &value.as_str().map_or_else(|| value.to_string(), str::to_owned))?;
        }
        Ok(options)
    }
}

impl From<Options> for toml::Table {
    fn from(options: Options) -> Self {
        options.given.into_iter().map(|(key, value)| (key.into(), value.into())).collect()
    }
}
