//! A data table that is saved from a spreadsheet. It becomes the same tree of values as its TOML.
//!
//! `delimited` and `workbook` give a `Grid` of text, `header` names its columns, and `rows` builds
//! the tree. A `Cell` gets its type only when the loader asks for one.

mod cell;
mod delimited;
mod grid;
mod header;
mod layout;
mod number;
mod rows;
mod workbook;

pub use self::{
    cell::{Cell, Wanted},
    grid::{Address, Fault},
    header::{is_notes_heading, is_same_heading},
};
use super::{Content, WORLD_FILE, node::Node, source::Source};
use crate::FileError;

pub const ENDINGS: [&str; 3] = ["csv", "tsv", "xlsx"];

/// The names that a data file may have, given its name as TOML, which comes first.
pub fn paths(toml: &str) -> impl Iterator<Item = String> {
    let stem = toml.strip_suffix(".toml").filter(|_| toml != WORLD_FILE);
    let sheets = stem.into_iter().flat_map(|stem| ENDINGS.map(|it| format!("{stem}.{it}")));
    [toml.to_owned()].into_iter().chain(sheets)
}

/// Which of its [`paths`] the data file has in this world.
pub fn find(content: &Content, toml: &str) -> Result<Option<String>, FileError> {
    let mut found = paths(toml).filter(|path| {
        content.files.get(path).is_some() && (path == toml || !is_map(content, path))
    });
    match (found.next(), found.next()) {
        (Some(first), Some(second)) => {
            let message = format!(
                "{first} holds the same table; remove one of the two, or move it to another folder"
            );
            Err(FileError::new(content.files.shown(&second), message))
        }
        (only, _) => Ok(only),
    }
}

/// A map may have any name, and release 0.1.0 stored one called `levels.csv` like any other.
fn is_map(content: &Content, path: &str) -> bool {
    let world = Source::optional(content, WORLD_FILE).and_then(|it| it.to_table());
    let world = world.unwrap_or_default();
    let spaces = world.get("spaces").and_then(|it| it.as_table()).into_iter().flatten();
    let mut maps = spaces.filter_map(|(_, space)| space.get("map")?.as_str());
    let file = |path| content.files.get(path).map(<[u8]>::as_ptr);
    maps.any(|map| file(map) == file(path))
}

/// The whole file as a table, or all that is wrong with its form. `path` is one of [`paths`].
pub fn read(path: &str, bytes: &[u8]) -> Result<Node, Vec<Fault>> {
    let (table, ending) = path.split_once('.').expect("each of `paths` has an ending");
    let grid = match ending {
        "xlsx" => workbook::read(bytes, table.rsplit('/').next().unwrap_or(table)),
        _ => delimited::read(bytes, ending == "tsv"),
    };
    rows::tree(grid.map_err(|fault| vec![fault])?, table)
}
