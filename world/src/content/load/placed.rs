//! Spawners, NPCs, portals and doors, which stand either in a data file or as objects in a map.
//!
//! An object is read as the table that would say the same, so both meet the same checks.

use std::collections::BTreeMap;

use super::site::{Site, site_of};
use crate::{
    Area, Entries, FileError, Footprint,
    content::{Content, faults::Faults, source::Source, table::Table, value::Value},
    map::{Marker, Role},
};

/// Short enough that a number can be appended to make a key.
const NAME_CHARS_MAX: usize = 40;

pub struct Places<'a> {
    pub content: &'a Content,
    pub faults: &'a Faults,
    pub sites: &'a [Site],
    /// The space of an entry that names no space.
    pub start: Result<&'a Site, FileError>,
}

pub struct Place<'a> {
    pub site: Result<&'a Site, FileError>,
    /// It may run off the map.
    pub area: Option<Footprint>,
    pub object: Option<&'a Marker>,
    /// The key that gives the area.
    key: &'static str,
}

impl<'a> Places<'a> {
    /// Visits each table of the file at `path`, and then each object that has that `role`.
    pub fn each(
        &self,
        path: &str,
        role: Role,
        mut visit: impl FnMut(&mut Table, Place<'a>) -> Result<(), FileError>,
    ) {
        let key = if role == Role::Npc { "at" } else { "area" };
        let mut read = |table: &mut Table| {
            let site = site_of(table, "space", self.sites, &self.start);
            let area = table.optional(key, |value| match role {
                Role::Npc => Ok(Area::around(site.clone()?.cell(value)?, 0).into()),
                _ => site.clone()?.area(value),
            });
            visit(table, Place { site, area, object: None, key })
        };
        _ = self.faults.note(Source::optional(self.content, path).and_then(|source| {
            source.read(self.faults, |file| file.tables(role.class(), &mut read))
        }));
        for site in self.sites {
            for (marker, name) in site.markers(role).zip(keys(site, role)) {
                let entry_key = match role {
                    Role::Npc => name.clone(),
                    _ => Entries::object_key(&site.key, &name),
                };
                self.faults.details.collect_object(role.class(), &entry_key, &site.file, marker);
                let tables = toml::Table::from_iter([(name, as_table(marker).into())]);
                let (area, object) = (|| Some(marker.area.clone()), Some(marker));
                let read =
                    |it: &mut Table| visit(it, Place { site: Ok(site), area: area(), object, key });
                let source = Source::of_object(&site.file, marker, &tables);
                _ = self.faults.note(source.read(self.faults, |it| it.children()?[0].table(read)));
            }
        }
    }
}

impl Place<'_> {
    /// The key of a spawner, a portal or a door among [`Entries`].
    pub fn entry_key(&self, table: &Table) -> String {
        match (&self.site, self.object) {
            (Ok(site), Some(_)) => Entries::object_key(&site.key, table.itself.key),
            _ => table.key(),
        }
    }

    /// Reads a key that must be there. A map object that lacks it may be meant for another engine,
    /// so the error says how to ignore objects.
    pub fn required<'t, T>(
        &self,
        table: &mut Table<'t>,
        key: &'static str,
        read: impl FnOnce(Value<'t>) -> Result<T, FileError>,
    ) -> Result<T, FileError> {
        let hint =
            "; if the map's objects are not meant for Tessera, give the space `objects = false`";
        match table.get(key) {
            None if self.object.is_some() => Err(table.lacks(key, hint)),
            _ => table.required(key, read),
        }
    }

    pub fn required_area(&self, table: &mut Table) -> Result<Footprint, FileError> {
        self.area.clone().ok_or_else(|| match table.get(self.key) {
            Some(value) => value.must_be("a place"),
            None => table.lacks(self.key, ""),
        })
    }
}

/// A key for each object, made from its name. The id is added if the name is shared or missing.
fn keys(site: &Site, role: Role) -> Vec<String> {
    let stem = |marker: &Marker| {
        let fit = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
        String::from_iter(marker.name.chars().take(NAME_CHARS_MAX).map(fit))
    };
    let mut counts = BTreeMap::<_, usize>::new();
    site.markers(role).for_each(|marker| *counts.entry(stem(marker)).or_default() += 1);
    let keys = site.markers(role).zip(1..).map(|(marker, ordinal)| {
        // Objects had no ids before Tiled 0.11.
        let id = if marker.id == 0 { ordinal } else { marker.id };
        match stem(marker) {
            stem if stem.is_empty() => format!("{}-{id}", role.class()),
            stem if counts[&stem] > 1 => format!("{stem}-{id}"),
            stem => stem,
        }
    });
    keys.collect()
}

/// A property's type comes from its text, not from the type that it was given in the editor.
fn as_table(marker: &Marker) -> toml::Table {
    let (mut table, mut to) = (toml::Table::new(), toml::Table::new());
    for (key, text) in &marker.properties {
        let value = text.to_lowercase().parse().ok().filter(|_| !Marker::is_text(key));
        let value = value.unwrap_or_else(|| toml::Value::String(text.clone()));
        match *key {
            "to_x" | "to_y" => to.insert(key["to_".len()..].into(), value),
            _ => table.insert((*key).into(), value),
        };
    }
    if !to.is_empty() {
        table.insert("to".into(), to.into());
    }
    table
}
