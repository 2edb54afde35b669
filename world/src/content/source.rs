//! One data file of a world, and errors that point into it.

use std::{borrow::Cow, cell::OnceCell, fmt::Display};

use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{
    Content,
    faults::Faults,
    node::{At, Node},
    sheet,
    value::Value,
};
use crate::{
    FileError,
    map::{Marker, Role},
};

/// Room for some 100,000 entries. Parsing takes many times a file's size in memory.
const DATA_FILE_MIB_MAX: usize = 16;
/// Between double quotes, TOML reads the `\t` of `maps\town.txt` as a tab.
pub const BACKSLASH_HINT: &str = "; for a `\\` in a path, write / or use single quotes";

pub struct Source<'a> {
    shown_path: String,
    /// Empty for a sheet.
    text: Cow<'a, str>,
    /// Its path and its bytes, if the file is no TOML.
    sheet: Option<(String, &'a [u8])>,
    line_ends: OnceCell<Vec<usize>>,
    /// The object in a map that the text stands for.
    object: Option<&'a Marker>,
}

impl<'a> Source<'a> {
    pub fn required(content: &'a Content, path: &str) -> Result<Self, FileError> {
        match sheet::find(content, path)? {
            Some(_) => Self::optional(content, path),
            None => Err(FileError::new(content.files.shown(path), "every world needs this file")),
        }
    }

    /// `toml` is the file's name as TOML, for which a sheet may stand. A missing file reads as an
    /// empty one.
    pub fn optional(content: &'a Content, toml: &str) -> Result<Self, FileError> {
        let path = &sheet::find(content, toml)?.unwrap_or(toml.into());
        let (shown_path, bytes) =
            (content.files.shown(path), content.files.get(path).unwrap_or_default());
        if bytes.len() > DATA_FILE_MIB_MAX << 20 {
            let message = format!("larger than the limit of {DATA_FILE_MIB_MAX} MiB");
            return Err(FileError::new(shown_path, message));
        }
        let sheet = (path != toml).then(|| (path.clone(), bytes));
        let text = if sheet.is_some() { "".into() } else { content.files.text(path, bytes)? };
        Ok(Self { shown_path, text, sheet, line_ends: OnceCell::new(), object: None })
    }

    /// `table` says what an object in the map `file` does.
    pub fn of_object(file: &str, object: &'a Marker, table: &toml::Table) -> Self {
        let (shown_path, text) = (file.into(), table.to_string().into());
        Self { shown_path, text, sheet: None, line_ends: OnceCell::new(), object: Some(object) }
    }

    /// Hands the whole file, a table, to `read`.
    pub fn read<T>(
        &self,
        faults: &Faults,
        read: impl FnOnce(Value) -> Result<T, FileError>,
    ) -> Result<T, FileError> {
        let tree = match &self.sheet {
            Some((path, bytes)) => sheet::read(path, bytes).map_err(|found| {
                let errors = found.into_iter().map(|fault| fault.in_file(&self.shown_path));
                let noted = errors.filter_map(|error| faults.note::<()>(Err(error)).err());
                noted.reduce(|first, _| first).expect("a sheet is refused for some fault")
            }),
            None => self.parse_toml(faults),
        };
        read(Value::root(self, faults, &tree?))
    }

    fn parse_toml(&self, faults: &Faults) -> Result<Node, FileError> {
        let (table, mut errors) = DeTable::parse_recoverable(&self.text);
        // After an unclosed bracket, the parser also reports lines that are correct.
        let mentions = |it: &&str| errors.iter().any(|error| error.message().contains(it));
        if ["array", "inline table"].iter().any(mentions) {
            errors.truncate(1);
        }
        errors.sort_by_key(|error| error.span().map(|span| span.start));
        let mut last: Option<FileError> = None;
        for error in &errors {
            let found = self.syntax_error(error);
            if last.as_ref().is_none_or(|last| last.line != found.line) {
                last = faults.note::<()>(Err(found)).err();
            }
        }
        let table = Spanned::new(0..0, DeValue::Table(table.into_inner()));
        last.map_or_else(|| Ok(Node::from_toml(table, &At::Bytes)), Err)
    }

    /// A TOML file in a form that can be edited and written again.
    pub fn to_table(&self) -> Result<toml::Table, FileError> {
        toml::from_str(&self.text).map_err(|error| self.syntax_error(&error))
    }

    pub fn text_at(&self, at: &At) -> &str {
        match at {
            At::Bytes(span) => self.text.get(span.clone()).unwrap_or_default(),
            At::Sheet(_) => "",
        }
    }

    pub fn error(&self, at: &At, message: impl Display) -> FileError {
        let span = match at {
            At::Bytes(span) => span,
            At::Sheet(address) => return address.fault(message).in_file(&self.shown_path),
        };
        if let Some(object) = self.object {
            return object_error(&self.shown_path, object, message);
        }
        let find_ends = || self.text.match_indices('\n').map(|(at, _)| at).collect();
        let before = self.line_ends.get_or_init(find_ends).partition_point(|&end| end < span.start);
        FileError::at(&self.shown_path, 1 + before, message)
    }

    fn syntax_error(&self, error: &toml::de::Error) -> FileError {
        let span = error.span().unwrap_or_default();
        let mut message = error.message().lines().collect::<Vec<_>>().join("; ");
        // A no-break space or a curly quote, pasted from a document, looks like the real thing.
        let found = self.text_at(&At::Bytes(span.start..self.text.len())).chars().next();
        if let Some(odd) = found.filter(|c| !c.is_ascii()) {
            message += &format!(" (found the character U+{:04X})", u32::from(odd));
        }
        if message.contains("escape") || message.contains("unicode") {
            message += BACKSLASH_HINT;
        }
        self.error(&At::Bytes(span), message)
    }
}

pub fn object_error(file: &str, object: &Marker, message: impl Display) -> FileError {
    let class = object.role.map_or("object", Role::class);
    FileError::at(file, object.line, format!("the {class} with id {}: {message}", object.id))
}
