//! The row that names a sheet's columns.

use std::{collections::BTreeMap, rc::Rc};

use super::{
    cell::is_error,
    grid::{Fault, Filled, Stored, letters, trim},
};
use crate::map::text::quote;

/// How far down the header is looked for.
pub const HEADER_ROW_MAX: u32 = 100;
/// The loader looks for a key among all the values of a row.
const COLUMNS_MAX: usize = 1024;
const HEADING_CHARS_MAX: usize = 200;
/// Each part of a heading such as `sprite.walk.row` makes a table in every row.
const DEPTH_MAX: usize = 4;

pub enum Column {
    Key,
    Notes,
    /// The keys that lead to its value. Paths that start alike are spelled alike.
    Values(Vec<Rc<str>>),
}

pub struct Header {
    pub row: u32,
    pub key_column: u32,
    pub columns: BTreeMap<u32, Column>,
}

impl Header {
    /// `None` if the row is no header.
    pub fn read(cells: &[Filled]) -> Option<Result<Self, Fault>> {
        let key = cells.iter().find(|cell| is_key(&cell.text))?;
        let header = |columns| Self { row: key.row, key_column: key.column, columns };
        (key.row <= HEADER_ROW_MAX).then(|| columns(cells).map(header))
    }
}

fn columns(cells: &[Filled]) -> Result<BTreeMap<u32, Column>, Fault> {
    if let Some(cell) = cells.get(COLUMNS_MAX) {
        return Err(cell.address().fault(format!("a sheet has at most {COLUMNS_MAX} columns")));
    }
    let (mut spellings, mut taken) = (BTreeMap::<_, Rc<str>>::new(), BTreeMap::new());
    let mut column = |cell: &Filled| {
        if is_note(&cell.text) {
            return Ok(Column::Notes);
        }
        let (parts, heading) = (Vec::from_iter(cell.text.split('.').map(trim)), quote(&cell.text));
        let is_long = parts.len() > DEPTH_MAX || cell.text.chars().count() > HEADING_CHARS_MAX;
        if is_long || parts.contains(&"") || cell.stored == Stored::Formula || is_error(&cell.text)
        {
            return Err(cell.address().fault(format!(
                "a heading is 1 to {DEPTH_MAX} names with dots between them, in at most \
                 {HEADING_CHARS_MAX} characters, not {heading}; start that of your notes with `#`"
            )));
        }
        let mut prefix = String::new();
        let path = Vec::from_iter(parts.into_iter().map(|part| {
            prefix.extend(plain(part).chain(['.']));
            spellings.entry(prefix.clone()).or_insert_with(|| on_one_line(part)).clone()
        }));
        match taken.insert(prefix, cell.column).map(letters) {
            Some(other) => Err(cell
                .address()
                .fault(format!("{heading} is already the heading of column {other}"))),
            None if is_key(&cell.text) => Ok(Column::Key),
            None => Ok(Column::Values(path)),
        }
    };
    cells.iter().map(|cell| Ok((cell.column, column(cell)?))).collect()
}

pub fn is_key(text: &str) -> bool {
    trim(text).trim_matches('"').eq_ignore_ascii_case("key")
}

/// Whether it starts a column or a row that is only for people.
pub fn is_note(text: &str) -> bool {
    trim(text).starts_with('#') && !is_error(trim(text))
}

/// Whether a column that the table has no use for is plainly one of notes, and no misspelt key.
pub fn is_notes_heading(heading: &str) -> bool {
    let words = ["note", "notes", "comment", "comments", "remark", "remarks", "memo"];
    words.iter().any(|word| heading.eq_ignore_ascii_case(word))
}

/// `Cooldown Seconds` is `cooldown_seconds`.
pub fn is_same_heading(heading: &str, key: &str) -> bool {
    plain(heading).eq(plain(key))
}

/// A long heading may be broken over lines, and errors show it.
fn on_one_line(name: &str) -> Rc<str> {
    name.replace(char::is_control, " ").into()
}

fn plain(heading: &str) -> impl Iterator<Item = char> {
    let kept = heading.chars().filter(|&c| !c.is_whitespace() && c != '_' && c != '-');
    kept.flat_map(char::to_lowercase)
}
