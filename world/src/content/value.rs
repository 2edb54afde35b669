//! A value in a data file, read as the type that it should have and within its limits.

use std::{fmt::Display, ops::RangeInclusive};

use serde::Deserialize;
use serde_json::Value as Json;
use toml::{
    Spanned,
    de::{DeValue, ValueDeserializer},
};

use super::{faults::Faults, source::Source, table::Table};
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
    raw: &'a Spanned<DeValue<'a>>,
}

impl<'a> Value<'a> {
    pub fn root(source: &'a Source<'a>, faults: &'a Faults, raw: &'a Spanned<DeValue<'a>>) -> Self {
        Self { key: "", faults, source, raw }
    }

    pub fn error(self, message: impl Display) -> FileError {
        self.source.error(self.raw.span(), message)
    }

    pub fn must_be(self, expected: impl Display) -> FileError {
        let found = match self.raw.get_ref() {
            DeValue::Table(_) => "a table".into(),
            DeValue::Array(list) => format!("a list of {}", list.len()),
            DeValue::String(text) => quote(text),
            _ => quote(self.source.text_at(self.raw.span())).replace('"', ""),
        };
        self.error(format!("`{}` must be {expected}, not {found}", self.key))
    }

    pub fn flag(self) -> Result<bool, FileError> {
        self.raw.get_ref().as_bool().ok_or_else(|| self.must_be("true or false"))
    }

    pub fn text(self) -> Result<&'a str, FileError> {
        self.raw.get_ref().as_str().ok_or_else(|| self.must_be("text in quotes"))
    }

    /// Text without its quotes, or a number, as a flag would give it.
    pub fn as_option(self) -> String {
        let as_written = || self.source.text_at(self.raw.span()).into();
        let text = self.raw.get_ref().as_str().map(str::to_owned);
        text.or_else(|| self.number().map(|number| number.to_string())).unwrap_or_else(as_written)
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
        let text = self.raw.get_ref().as_str();
        let chosen = choices.iter().find(|(word, _)| Some(*word) == text);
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
        // Exports write 5 as 5.0. Every limit is below 2^53, where a float is exact.
        self.number()
            .filter(|number| number.fract() == 0.0)
            .and_then(|number| T::try_from(number as i64).ok())
            .filter(|number| limits.contains(number))
            .ok_or_else(|| self.must_be(format!("a whole number from {least} to {most}")))
    }

    pub fn decimal(self, limits: RangeInclusive<f64>) -> Result<f64, FileError> {
        let (least, most) = (limits.start(), limits.end());
        let number = self.number().filter(|number| limits.contains(number));
        number.ok_or_else(|| self.must_be(format!("a number from {least} to {most}")))
    }

    /// Whatever it holds, for a key whose form the world's author chooses. A date becomes text.
    pub fn to_json(self) -> Result<Json, FileError> {
        Ok(match self.raw.get_ref() {
            DeValue::Table(_) => {
                let member = |child: Self| Ok((child.key.to_owned(), child.to_json()?));
                Json::Object(self.children()?.into_iter().map(member).collect::<Result<_, _>>()?)
            }
            DeValue::Array(_) => {
                self.list(usize::MAX)?.into_iter().map(Self::to_json).collect::<Result<_, _>>()?
            }
            DeValue::String(text) => text[..].into(),
            DeValue::Datetime(date) => date.to_string().into(),
            DeValue::Boolean(flag) => (*flag).into(),
            DeValue::Integer(_) | DeValue::Float(_) => {
                let number = self.number().filter(|number| number.is_finite());
                match number.ok_or_else(|| self.must_be("a finite number"))? {
                    // 5 and 5.0 are one number to Luau, to JavaScript and to a spreadsheet.
                    whole if whole.fract() == 0.0 && whole.abs() <= EXACT_MAX => {
                        (whole as i64).into()
                    }
                    other => other.into(),
                }
            }
        })
    }

    pub fn is_text(self) -> bool {
        self.raw.get_ref().is_str()
    }

    pub fn is_list(self) -> bool {
        self.raw.get_ref().is_array()
    }

    pub fn list(self, length_max: usize) -> Result<Vec<Self>, FileError> {
        let list = self.raw.get_ref().as_array().ok_or_else(|| self.must_be("a list"))?;
        if list.len() > length_max {
            return Err(self.must_be(format!("a list of at most {length_max}")));
        }
        Ok(list.iter().map(|raw| Self { raw, ..self }).collect())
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
            let result = entry.check_key(entry.key).and_then(|_| entry.table(&mut read));
            self.faults.keep(kind, entry.key, result)
        };
        Ok(self.children()?.into_iter().filter_map(keep).collect())
    }

    fn children(self) -> Result<Vec<Self>, FileError> {
        let table = self.raw.get_ref().as_table().ok_or_else(|| self.must_be("a table"))?;
        let children = table.iter().map(|(key, raw)| Self { key: key.get_ref(), raw, ..self });
        let mut children = Vec::from_iter(children);
        // The parser's own order depends on the features that other crates turn on.
        children.sort_by_key(|child| child.key);
        Ok(children)
    }

    fn number(self) -> Option<f64> {
        f64::deserialize(ValueDeserializer::from(self.raw.clone())).ok()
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
