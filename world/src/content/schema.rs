//! The data files, as they are written. A value is `Spanned` where an error may point at it.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use crate::{Area, Bodies};

/// A file, or part of one, whose keys name things.
pub type Keyed<T> = BTreeMap<String, Spanned<T>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WorldFile {
    pub name: String,
    #[serde(default)]
    pub bodies: Bodies,
    pub zone_cells: Option<Spanned<u16>>,
    pub start: Spanned<Start>,
    pub spaces: Keyed<Space>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Start {
    pub class: Spanned<String>,
    pub space: Spanned<String>,
    pub area: Option<Area>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Space {
    pub map: Spanned<String>,
    pub view_range: Spanned<u16>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Class {
    pub name: String,
    pub speed: Spanned<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Monster {
    pub name: String,
    pub speed: Spanned<f64>,
    pub wander_range: Spanned<u16>,
    pub wander_seconds: Spanned<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spawner {
    pub monster: Spanned<String>,
    pub count: Spanned<u32>,
    pub space: Spanned<String>,
    pub area: Option<Area>,
}
