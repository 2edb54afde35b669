//! A space as a world's data speaks of it: in its map's coordinates, or by its map's objects.

use std::collections::BTreeMap;

use crate::{
    Area, Cell, FileError, Footprint, Grid, Patch, Space, SpaceId,
    content::{table::Table, value::Value},
    map::{Coordinates, Map, Marker, Role, SIDE_CELLS_MAX, text::quote},
};

const SCENE_UNITS_MAX: f64 = 1e9;
/// The most named areas that `world.toml` may give one space. A map may have more objects.
const NAMED_AREAS_MAX: usize = 4096;

pub struct Site {
    pub id: SpaceId,
    pub key: String,
    /// The map's file, as errors show it.
    pub file: String,
    pub whole: Area,
    coordinates: Coordinates,
    markers: Vec<Marker>,
    /// The first marker of each name, in small letters, and of each id, and the space's `areas`.
    pub areas: BTreeMap<String, Footprint>,
}

impl Site {
    /// Takes the map's markers.
    pub fn new(id: SpaceId, key: String, file: String, map: &mut Map) -> Self {
        let markers = std::mem::take(&mut map.markers);
        let ids = markers
            .iter()
            .filter(|marker| marker.id != 0)
            .map(|marker| (marker.id.to_string(), marker.area.clone()));
        let names = markers.iter().map(|marker| (marker.name.to_lowercase(), marker.area.clone()));
        let areas = names.chain(ids).filter(|(name, _)| !name.is_empty()).rev().collect();
        Self { id, key, file, whole: map.grid.area(), coordinates: map.coordinates, markers, areas }
    }

    /// Reads a space's `areas`.
    pub fn add_areas(&mut self, areas: Value) -> Result<(), FileError> {
        let entries = areas.entries()?;
        if entries.len() > NAMED_AREAS_MAX {
            return Err(areas.error(format!("a space has at most {NAMED_AREAS_MAX} `areas`")));
        }
        for entry in entries {
            let name = entry.key.to_lowercase();
            let area = self.area(entry).and_then(|area| {
                if self.areas.contains_key(&name) {
                    return Err(entry.error(format!("{name:?} already names an area or an object")));
                }
                let off = || format!("the area is off the map of {:?}{}", self.key, self.span());
                area.intersection(self.whole).ok_or_else(|| entry.error(off()))
            });
            if let Some(area) = areas.faults.keep(&self.kind_of_area(), &name, area) {
                self.areas.insert(name, area);
            }
        }
        Ok(())
    }

    pub fn markers(&self, role: Role) -> impl Iterator<Item = &Marker> {
        self.markers.iter().filter(move |marker| marker.role == Some(role))
    }

    /// A rectangle, or the name of an area or an object. It may run off the map.
    pub fn area(&self, value: Value) -> Result<Footprint, FileError> {
        self.place(value, |table| {
            if self.coordinates.are_scene_units {
                let mut side = |key| table.decimal(key, 0.0, 0.0..=SCENE_UNITS_MAX);
                return [side("width"), side("depth")];
            }
            let mut side = |key| table.whole(key, 1, 1..=SIDE_CELLS_MAX);
            [side("width"), side("height")].map(f64::from)
        })
    }

    /// A position, or the middle of the object of that name.
    pub fn cell(&self, value: Value) -> Result<Cell, FileError> {
        let side = if self.coordinates.are_scene_units { 0.0 } else { 1.0 };
        let area = self.place(value, |_| [side; 2])?;
        Ok(area.middle())
    }

    /// The part of `area` that is on the map, if some of it is walkable.
    pub fn ground(&self, area: &Footprint, grid: &Grid) -> Result<Footprint, String> {
        let fault = || format!("the area has no walkable cell of {:?}", self.key);
        let area = area.intersection(self.whole).ok_or_else(|| fault() + &self.span())?;
        let is_walkable = area.cells().any(|cell| grid.is_walkable(cell));
        if is_walkable { Ok(area) } else { Err(fault()) }
    }

    /// The ground of `area`, or else the space's mainland.
    pub fn patch(&self, space: &Space, area: Option<&Footprint>) -> Result<Patch, String> {
        let area = area.map(|area| self.ground(area, space.grid())).transpose()?;
        Patch::new(self.id, space, area)
            .ok_or_else(|| "every walkable cell here is in a door".into())
    }

    /// Ends a message about something that is off the map.
    pub fn span(&self) -> String {
        format!(", which spans {}", self.coordinates.describe(self.whole))
    }

    fn kind_of_area(&self) -> String {
        format!("area of {}", self.key)
    }

    fn place(
        &self,
        value: Value,
        read_size: impl FnOnce(&mut Table) -> [f64; 2],
    ) -> Result<Footprint, FileError> {
        if value.is_text() {
            let name = value.text()?;
            let (small, space) = (name.to_lowercase(), &self.key);
            return self.areas.get(&small).cloned().ok_or_else(|| {
                value.faults.why_lost(&self.kind_of_area(), &small).unwrap_or_else(|| {
                    let name = quote(name);
                    value.error(format!(
                        "there is no object {name} in the map of {space:?}, and no such area"
                    ))
                })
            });
        }
        value.table(|table| {
            let [x, y] =
                self.coordinates.axes().map(|axis| match self.coordinates.are_scene_units {
                    true => {
                        table.required(axis, |it| it.decimal(-SCENE_UNITS_MAX..=SCENE_UNITS_MAX))
                    }
                    false => {
                        table.required(axis, |it| it.whole(i32::MIN..=i32::MAX)).map(f64::from)
                    }
                });
            let size = read_size(table);
            Ok(self.coordinates.area([x?, y?], size).into())
        })
    }
}

/// The space that a table names under `key`.
pub fn site_of<'a>(
    table: &mut Table,
    key: &'static str,
    sites: &'a [Site],
    default: &Result<&'a Site, FileError>,
) -> Result<&'a Site, FileError> {
    let site = table.get(key).map_or_else(|| default.clone(), |value| named(value, sites));
    table.note(site)
}

pub fn named<'a>(value: Value, sites: &'a [Site]) -> Result<&'a Site, FileError> {
    let find = |key: &str| sites.binary_search_by_key(&key, |site| &site.key).ok();
    Ok(&sites[value.reference("space", find)?])
}
