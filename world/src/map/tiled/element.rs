//! A Tiled file as a tree in the shape of TMX, whichever syntax it is written in.

use std::{fmt::Display, rc::Rc};

use super::{json, xml};
use crate::{
    FileError,
    map::{Files, limits, text::quote},
};

/// Room for a million objects. Each takes some hundred bytes of memory.
pub const ELEMENTS_MAX: usize = 1 << 22;
/// Deeper than any real groups; it keeps the stack small.
pub const DEPTH_MAX: usize = 32;

pub struct Element {
    pub tag: String,
    /// Each name and value, with its line.
    pub attributes: Vec<(String, String, usize)>,
    pub children: Vec<Self>,
    /// Of a layer's or a chunk's tiles, or of a property with several lines.
    pub text: String,
    pub file: Rc<str>,
    pub line: usize,
    pub text_line: usize,
}

impl Element {
    pub fn read(files: &Files, path: &str) -> Result<Self, FileError> {
        let text = files.tiled_text(path)?;
        let source = Source::new(files.shown(path).into(), &text);
        match text.trim_start().chars().next() {
            Some('<') => xml::parse(&source),
            Some(_) => json::parse(&source),
            None => Err(FileError::new(source.file, "the file is empty")),
        }
    }

    pub fn error(&self, message: impl Display) -> FileError {
        FileError::at(&self.file, self.line, message)
    }

    pub fn child(&self, tag: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.tag == tag)
    }

    pub fn children<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.tag == tag)
    }

    /// An empty attribute is as good as none.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.attribute(name).map(|(_, value, _)| &value[..])
    }

    /// At the line of an attribute.
    pub fn error_in(&self, name: &str, message: impl Display) -> FileError {
        FileError::at(
            &self.file,
            self.attribute(name).map_or(self.line, |(.., line)| *line),
            message,
        )
    }

    fn attribute(&self, name: &str) -> Option<&(String, String, usize)> {
        self.attributes.iter().find(|(key, value, _)| key == name && !value.is_empty())
    }

    pub fn number(&self, name: &str) -> Result<Option<f64>, FileError> {
        self.parsed(name, "a number", limits::number)
    }

    pub fn numbers(&self, names: [&str; 2]) -> Result<[f64; 2], FileError> {
        Ok([self.number(names[0])?.unwrap_or(0.0), self.number(names[1])?.unwrap_or(0.0)])
    }

    pub fn whole<T: TryFrom<i64>>(&self, name: &str) -> Result<Option<T>, FileError> {
        let expected = if T::try_from(-1).is_ok() { "a whole number" } else { "a count" };
        self.parsed(name, expected, |text| T::try_from(whole(text)?).ok())
    }

    pub fn required<T: TryFrom<i64>>(&self, name: &str) -> Result<T, FileError> {
        self.whole(name)?.ok_or_else(|| self.error(format!("the {} has no `{name}`", self.tag)))
    }

    fn parsed<T>(
        &self,
        name: &str,
        expected: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<T>, FileError> {
        let wrong =
            |text| self.error_in(name, format!("`{name}` must be {expected}, not {}", quote(text)));
        self.get(name).map(|text| parse(text).ok_or_else(|| wrong(text))).transpose()
    }
}

/// Tools that rewrite JSON may turn 5 into 5.0, or into "5".
pub fn whole(text: &str) -> Option<i64> {
    let text = text.trim().trim_matches('"');
    text.strip_suffix(".0").unwrap_or(text).parse().ok()
}

/// A file's text, which can quickly tell the line of an offset.
pub struct Source<'a> {
    pub file: Rc<str>,
    pub text: &'a str,
    /// The line on which each block starts.
    block_lines: Vec<usize>,
}

const BLOCK_BYTES: usize = 256;

impl<'a> Source<'a> {
    fn new(file: Rc<str>, text: &'a str) -> Self {
        let mut block_lines = vec![1];
        for block in text.as_bytes().chunks(BLOCK_BYTES) {
            block_lines.push(block_lines[block_lines.len() - 1] + line_ends(block));
        }
        Self { file, text, block_lines }
    }

    pub fn line(&self, offset: usize) -> usize {
        let block = offset / BLOCK_BYTES;
        self.block_lines[block] + line_ends(&self.text.as_bytes()[block * BLOCK_BYTES..offset])
    }

    /// A new element, `depth` below the root.
    pub fn element(&self, tag: &str, offset: usize, depth: usize) -> Result<Element, FileError> {
        let line = self.line(offset);
        if depth > DEPTH_MAX {
            return Err(FileError::at(&self.file, line, format!("nested over {DEPTH_MAX} deep")));
        }
        Ok(Element {
            tag: tag.into(),
            attributes: Vec::new(),
            children: Vec::new(),
            text: String::new(),
            file: self.file.clone(),
            line,
            text_line: line,
        })
    }

    /// Refuses a file in which `opener` starts too many elements, before any is built.
    pub fn check_count(&self, opener: u8) -> Result<(), FileError> {
        match self.text.bytes().filter(|&byte| byte == opener).count() {
            ..=ELEMENTS_MAX => Ok(()),
            _ => Err(FileError::new(
                &self.file,
                format!(
                    "over {ELEMENTS_MAX} elements; if they are tiles, save them as CSV or Base64"
                ),
            )),
        }
    }
}

pub fn line_ends(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}
