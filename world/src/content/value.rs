//! A value in a data file, read as the type that it should have and within its limits.

use std::{fmt::Display, ops::RangeInclusive};

use serde_json::Value as Json;

use super::{
    faults::Faults,
    node::{At, Node, Shape},
    sheet::{Wanted, is_notes_heading, is_same_heading},
    source::Source,
    table::Table,
};
use crate::{FileError, map::text::quote};

const KEY_CHARS_MAX: usize = 64;
const NAME_CHARS_MAX: usize = 200;
/// A float holds every whole number up to this.
const EXACT_MAX: f64 = (1u64 << 53) as f64;

#[derive(Clone, Copy)]
pub struct Value<'a> {
    /// The key that it, or the list that it is in, stands under. Empty for a whole file.
    pub key: &'a str,
    pub faults: &'a Faults,
    source: &'a Source<'a>,
    raw: &'a Node,
}

impl<'a> Value<'a> {
    pub fn root(source: &'a Source<'a>, faults: &'a Faults, raw: &'a Node) -> Self {
        Self { key: "", faults, source, raw }
    }

    pub fn error(self, message: impl Display) -> FileError {
        self.source.error(&self.raw.at, message)
    }

    /// An error in its key. In a sheet that is one error, in the header, however many rows have it.
    pub fn key_error(self, message: impl Display) -> FileError {
        match self.raw.at {
            At::Sheet(at) => self.source.error(&At::Sheet(at.heading()), message),
            At::Bytes(_) => self.error(message),
        }
    }

    /// Whether it stands under a heading that spells `key` in some other way.
    pub fn is_headed(self, key: &str) -> bool {
        self.is_in_sheet() && is_same_heading(self.key, key)
    }

    /// Whether it may be passed over if nothing asks for it.
    pub fn is_note(self) -> bool {
        matches!(self.raw.shape, Shape::Cell(_)) && is_notes_heading(self.key)
    }

    pub fn is_in_sheet(self) -> bool {
        matches!(self.raw.at, At::Sheet(_))
    }

    pub fn must_be(self, expected: impl Display) -> FileError {
        let found = match &self.raw.shape {
            Shape::Table(_) => "a table".into(),
            Shape::List(list) => format!("a list of {}", list.len()),
            Shape::Text(text) => quote(text),
            Shape::Cell(cell) => cell.describe(),
            Shape::Flag(flag) => flag.to_string(),
            Shape::Date(date) => date.clone(),
            Shape::Number(number) if self.is_in_sheet() => number.to_string(),
            Shape::Number(_) => quote(self.source.text_at(&self.raw.at)).replace('"', ""),
        };
        self.error(format!("`{}` must be {expected}, not {found}", self.key))
    }

    pub fn flag(self) -> Result<bool, FileError> {
        let flag = match &self.raw.shape {
            Shape::Flag(flag) => Some(*flag),
            Shape::Cell(cell) => cell.flag(),
            _ => None,
        };
        flag.ok_or_else(|| self.must_be("true or false"))
    }

    pub fn text(self) -> Result<&'a str, FileError> {
        match &self.raw.shape {
            Shape::Text(text) => Ok(text),
            Shape::Cell(cell) => cell.text().ok_or_else(|| self.must_be("text")),
            _ => Err(self.must_be("text in quotes")),
        }
    }

    /// Text without its quotes, or a number, as a flag would give it.
    pub fn as_option(self) -> String {
        match &self.raw.shape {
            Shape::Number(number) if !number.is_nan() => number.to_string(),
            _ => self.text().unwrap_or(self.source.text_at(&self.raw.at)).into(),
        }
    }

    /// Text that players are shown.
    pub fn name(self) -> Result<String, FileError> {
        let name = self.text()?;
        let fits = (1..=NAME_CHARS_MAX).contains(&name.chars().count());
        if !fits || name.contains(char::is_control) {
            return Err(self.must_be(format!("one line of 1 to {NAME_CHARS_MAX} characters")));
        }
        Ok(name.into())
    }

    /// Text that is stored and sent as an identifier.
    pub fn identifier(self) -> Result<String, FileError> {
        self.check_key(self.text()?).map(str::to_owned)
    }

    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T, FileError> {
        let text = self.text().unwrap_or_default();
        // A spreadsheet capitalises a word as it is typed.
        let is_it = |word: &str| word == text || self.is_in_sheet() && is_same_heading(text, word);
        let chosen = choices.iter().find(|(word, _)| is_it(word));
        chosen.map(|&(_, choice)| choice).ok_or_else(|| {
            let words = Vec::from_iter(choices.iter().map(|(word, _)| quote(word)));
            self.must_be(format!("one of {}", words.join(", ")))
        })
    }

    /// The thing of that `kind` which it names.
    pub fn reference<T>(
        self,
        kind: &str,
        find: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T, FileError> {
        let key = self.text()?;
        let unknown = || self.error(format!("there is no {kind} {}", quote(key)));
        find(key).ok_or_else(|| self.faults.why_lost(kind, key).unwrap_or_else(unknown))
    }

    pub fn whole<T>(self, limits: RangeInclusive<T>) -> Result<T, FileError>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        let (least, most) = (limits.start(), limits.end());
        let is_percent = self.is_in_sheet() && self.key.to_lowercase().ends_with("percent");
        // Exports write 5 as 5.0. Every limit is below 2^53, where a float is exact.
        self.number(if is_percent { Wanted::Percent } else { Wanted::Whole })?
            .filter(|number| number.fract() == 0.0)
            .and_then(|number| T::try_from(number as i64).ok())
            .filter(|number| limits.contains(number))
            .ok_or_else(|| self.must_be(format!("a whole number from {least} to {most}")))
    }

    pub fn decimal(self, limits: RangeInclusive<f64>) -> Result<f64, FileError> {
        let (least, most) = (limits.start(), limits.end());
        let number = self.number(Wanted::Decimal)?.filter(|number| limits.contains(number));
        number.ok_or_else(|| self.must_be(format!("a number from {least} to {most}")))
    }

    /// Whatever it holds, for a key whose form the world's author chooses. A date becomes text.
    pub fn to_json(self) -> Result<Json, FileError> {
        Ok(match &self.raw.shape {
            Shape::Table(_) => {
                let member = |child: Self| Ok((child.key.to_owned(), child.to_json()?));
                Json::Object(self.children()?.into_iter().map(member).collect::<Result<_, _>>()?)
            }
            Shape::List(_) => {
                self.list(usize::MAX)?.into_iter().map(Self::to_json).collect::<Result<_, _>>()?
            }
            Shape::Cell(cell) => {
                let raw = &cell.by_look(&self.raw.at).map_err(|why| self.error(why))?;
                Value { raw, ..self }.to_json()?
            }
            Shape::Text(text) | Shape::Date(text) => text[..].into(),
            Shape::Flag(flag) => (*flag).into(),
            Shape::Number(number) if !number.is_finite() => Err(self.must_be("a finite number"))?,
            // 5 and 5.0 are one number to Luau, to JavaScript and to a spreadsheet.
            &Shape::Number(whole) if whole.fract() == 0.0 && whole.abs() <= EXACT_MAX => {
                (whole as i64).into()
            }
            &Shape::Number(number) => number.into(),
        })
    }

    /// A cell can be read as text, or as a list, unless it holds a table.
    pub fn is_text(self) -> bool {
        matches!(self.raw.shape, Shape::Text(_)) || self.is_plain_cell()
    }

    pub fn is_list(self) -> bool {
        matches!(self.raw.shape, Shape::List(_)) || self.is_plain_cell()
    }

    pub fn list(self, length_max: usize) -> Result<Vec<Self>, FileError> {
        match &self.raw.shape {
            Shape::List(list) if list.len() > length_max => {
                Err(self.must_be(format!("a list of at most {length_max}")))
            }
            Shape::List(list) => Ok(list.iter().map(|raw| Self { raw, ..self }).collect()),
            Shape::Cell(cell) => self.inner(cell.list(&self.raw.at), "a list")?.list(length_max),
            _ => Err(self.must_be("a list")),
        }
    }

    /// The ends of a range, which one value gives both of.
    pub fn ends(self) -> Result<[Self; 2], FileError> {
        let expected = "a number or [LEAST, MOST]";
        match &self.raw.shape {
            Shape::Cell(cell) => self.inner(cell.range(&self.raw.at), expected)?.ends(),
            _ if self.is_list() => self.list(2)?.try_into().map_err(|_| self.must_be(expected)),
            _ => Ok([self; 2]),
        }
    }

    /// A table with a fixed set of keys. A key that `read` does not ask for is an error, so `read`
    /// must ask for every key before it fails.
    pub fn table<T>(
        self,
        read: impl FnOnce(&mut Table<'a>) -> Result<T, FileError>,
    ) -> Result<T, FileError> {
        let mut table = Table::new(self, self.children()?);
        let result = read(&mut table);
        table.finish(result)
    }

    /// A table whose keys the world's author chooses, in the order of those keys.
    pub fn entries(self) -> Result<Vec<Self>, FileError> {
        let mut entries = self.children()?;
        entries.retain(|entry| self.faults.note(entry.check_key(entry.key)).is_ok());
        Ok(entries)
    }

    /// Reads each of its [`entries`](Self::entries) as a [`table`](Self::table) that describes one
    /// thing of that `kind`. Those that are at fault are left out.
    pub fn tables<T>(
        self,
        kind: &str,
        mut read: impl FnMut(&mut Table<'a>) -> Result<T, FileError>,
    ) -> Result<Vec<T>, FileError> {
        let keep = |entry: Self| {
            let read = |table: &mut Table<'a>| {
                let result = read(table);
                self.faults.details.collect(kind, entry.key, table);
                result
            };
            let result = entry.check_key(entry.key).and_then(|_| entry.table(read));
            self.faults.keep(kind, entry.key, result)
        };
        Ok(self.children()?.into_iter().filter_map(keep).collect())
    }

    /// The values of a table whose keys may be any text.
    pub fn children(self) -> Result<Vec<Self>, FileError> {
        let table = match &self.raw.shape {
            Shape::Table(table) => table,
            Shape::Cell(cell) => {
                let expected = format!("a table in TOML, or columns named `{}.NAME`", self.key);
                return self.inner(cell.table(&self.raw.at), &expected)?.children();
            }
            _ => return Err(self.must_be("a table")),
        };
        let children = table.iter().map(|(key, raw)| Self { key, raw, ..self });
        let mut children = Vec::from_iter(children);
        // The parser's own order depends on the features that other crates turn on.
        children.sort_by_key(|child| child.key);
        Ok(children)
    }

    fn number(self, wanted: Wanted) -> Result<Option<f64>, FileError> {
        match &self.raw.shape {
            Shape::Number(number) => Ok(Some(*number)),
            Shape::Cell(cell) => cell.number(wanted).map_err(|why| self.error(why)),
            _ => Ok(None),
        }
    }

    fn is_plain_cell(self) -> bool {
        matches!(&self.raw.shape, Shape::Cell(cell) if !cell.is_table())
    }

    /// The list or the table that a cell was found to hold.
    fn inner(self, found: Option<&'a Node>, expected: &str) -> Result<Self, FileError> {
        found.map(|raw| Self { raw, ..self }).ok_or_else(|| self.must_be(expected))
    }

    fn check_key(self, key: &str) -> Result<&str, FileError> {
        let is_allowed = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
        if (1..=KEY_CHARS_MAX).contains(&key.chars().count()) && key.chars().all(is_allowed) {
            return Ok(key);
        }
        let key = quote(key);
        Err(self.error(format!("{key} must be 1 to {KEY_CHARS_MAX} letters, digits, `_` or `-`")))
    }
}
