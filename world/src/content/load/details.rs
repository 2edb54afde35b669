//! Collects the keys that any entry may have, as the tables are read.

use std::cell::RefCell;

use super::pictures;
use crate::{
    Details, Entries, FileError,
    content::{faults::Faults, gallery::Gallery, source::Source, table::Table, value::Value},
    map::Marker,
};

const DESCRIPTION_CHARS_MAX: usize = 4096;
/// A script gets a copy each time that it asks.
const FREE_FORM_KIB_MAX: usize = 256;

#[derive(Default)]
pub struct Collector {
    /// `None` where the world is loaded without art.
    pub gallery: Option<Gallery>,
    pub entries: RefCell<Entries>,
    pub warnings: RefCell<Vec<FileError>>,
}

impl Collector {
    /// `kind` is as in [`Entries::TABLES`].
    pub fn collect(&self, kind: &str, key: &str, table: &mut Table) {
        self.add(kind, key, self.read(table));
    }

    /// Adds an entry that every world has.
    pub fn built_in(&self, kind: &str, key: &str) {
        self.add(kind, key, Details::default());
    }

    /// An object's `icon` or `sprite` may be meant for another engine, so a fault is a warning.
    pub fn collect_object(&self, kind: &str, key: &str, file: &str, object: &Marker) {
        let (faults, mut details) = (Faults::default(), Details::default());
        if !object.details.is_empty() {
            let source = Source::of_object(file, object, &as_table(object));
            let read = |table: &mut Table| {
                details = self.read(table);
                Ok(())
            };
            _ = faults.note(source.read(&faults, |it| it.table(read)));
        }
        self.warnings.borrow_mut().extend(faults.into_errors());
        self.add(kind, key, details);
    }

    fn add(&self, kind: &str, key: &str, details: Details) {
        let table = Entries::TABLES.iter().find(|(_, its_kind)| *its_kind == kind);
        let (table, _) = table.expect("every kind of entry has a table");
        self.entries.borrow_mut().insert(table, key.into(), details);
    }

    fn read(&self, table: &mut Table) -> Details {
        let gallery = self.gallery.as_ref();
        let icon = |value| gallery.map(|it| pictures::icon(value, it)).transpose();
        let sprite = |value| gallery.map(|it| pictures::sprite(value, it)).transpose();
        Details {
            description: table.optional("description", description),
            data: table.optional("data", free_form).map(|(data, _)| data),
            client: table.optional("client", free_form).map(|(_, json)| json),
            icon: table.optional("icon", icon).flatten(),
            sprite: table.optional("sprite", sprite).flatten(),
        }
    }
}

pub fn description(value: Value) -> Result<String, FileError> {
    let text = value.text()?.replace("\r\n", "\n");
    let is_odd = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    if text.chars().count() > DESCRIPTION_CHARS_MAX || text.contains(is_odd) {
        return Err(
            value.must_be(format!("plain text of up to {DESCRIPTION_CHARS_MAX} characters"))
        );
    }
    Ok(text)
}

/// The value, and its JSON.
fn free_form(value: Value) -> Result<(serde_json::Value, String), FileError> {
    let tree = value.to_json()?;
    let json = tree.to_string();
    if json.len() > FREE_FORM_KIB_MAX << 10 {
        let key = value.key;
        return Err(value.error(format!("`{key}` is over the limit of {FREE_FORM_KIB_MAX} KiB")));
    }
    Ok((tree, json))
}

/// A dot in a property's name makes a table, as in a spreadsheet's header. A property's type comes
/// from its text.
fn as_table(object: &Marker) -> toml::Table {
    let mut root = toml::Table::new();
    for (name, text) in &object.details {
        let is_text = ["description", "icon", "sprite"].contains(&&name[..]);
        let typed = text.parse().ok().filter(|it: &toml::Value| !is_text && !it.is_datetime());
        let (outer, last) = name.rsplit_once('.').unwrap_or(("", name));
        let table = outer.split_terminator('.').try_fold(&mut root, |table, key| {
            table.entry(key).or_insert_with(|| toml::Table::new().into()).as_table_mut()
        });
        if let Some(table) = table {
            table.insert(last.into(), typed.unwrap_or_else(|| text.clone().into()));
        }
    }
    root
}
