//! One TOML file of a world, and errors that point into it.

use std::{
    borrow::Cow,
    fmt::Display,
    ops::{Range, RangeInclusive},
};

use serde::de::DeserializeOwned;
use toml::Spanned;

use super::Content;
use crate::{FileError, map::text};

pub struct Source<'a> {
    shown_path: String,
    text: Cow<'a, str>,
}

impl<'a> Source<'a> {
    pub fn required(content: &'a Content, path: &str) -> Result<Self, FileError> {
        match content.file(path) {
            Some(_) => Ok(Self::optional(content, path)),
            None => Err(FileError::new(content.shown_path(path), "every world needs this file")),
        }
    }

    /// A missing file reads as an empty one.
    pub fn optional(content: &'a Content, path: &str) -> Self {
        let text = text::decode(content.file(path).unwrap_or_default());
        Self { shown_path: content.shown_path(path), text }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, FileError> {
        toml::from_str(&self.text).map_err(|error| {
            let message = error.message().lines().collect::<Vec<_>>().join("; ");
            self.error(error.span().unwrap_or_default(), message)
        })
    }

    pub fn error(&self, span: Range<usize>, message: impl Display) -> FileError {
        let before = self.text.bytes().take(span.start);
        FileError::at(&self.shown_path, 1 + before.filter(|&byte| byte == b'\n').count(), message)
    }

    /// The value of `key`, if it lies within `limits`.
    pub fn within<T: Copy + PartialOrd + Display>(
        &self,
        key: &str,
        value: &Spanned<T>,
        limits: RangeInclusive<T>,
    ) -> Result<T, FileError> {
        let (found, least, most) = (*value.get_ref(), limits.start(), limits.end());
        if limits.contains(&found) {
            return Ok(found);
        }
        Err(self
            .error(value.span(), format!("`{key}` is {found}, and must be from {least} to {most}")))
    }

    /// Where `reference` stands among the `keys` of all the things of its `kind`.
    pub fn resolve<'k>(
        &self,
        kind: &str,
        reference: &Spanned<String>,
        keys: impl IntoIterator<Item = &'k String>,
    ) -> Result<usize, FileError> {
        let key = reference.get_ref();
        let index = keys.into_iter().position(|known| known == key);
        index.ok_or_else(|| self.error(reference.span(), format!("there is no {kind} {key:?}")))
    }
}
