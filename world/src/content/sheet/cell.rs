//! A cell's text, read as the type that the loader asks for.

use std::cell::OnceCell;

use toml::de::DeValue;

use super::{
    grid::{Stored, trim},
    number::{Notation, Readings},
};
use crate::{
    content::node::{At, Node, Shape},
    map::text::quote,
};

/// A spreadsheet writes them in its user's language: English, German, French, Spanish, Portuguese,
/// Italian, Dutch, Polish, Swedish and Russian.
const TRUE: &str = "TRUE WAHR VRAI VERDADERO VERDADEIRO VERO WAAR PRAWDA SANT ИСТИНА";
const FALSE: &str = "FALSE FALSCH FAUX FALSO ONWAAR FAŁSZ FALSKT ЛОЖЬ";
/// The longest list or table in a cell. Parsing takes many times a text's size in memory.
const SPLIT_BYTES_MAX: usize = 1 << 16;
const DATE_ADVICE: &str = "format the column as text or as a number, and type the value again";

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Whole,
    /// A whole number of hundredths, so that `50%` is 50.
    Percent,
    /// `50%` is 0.5.
    Decimal,
}

pub struct Cell {
    text: String,
    is_date: bool,
    notation: Notation,
    /// The list or the table in it. A key has one type, so it is only ever split in one way.
    parts: OnceCell<Option<Box<Node>>>,
}

impl Cell {
    pub(super) fn new(text: String, stored: Stored, notation: Notation) -> Self {
        let notation = if stored == Stored::Number { Notation::POINT } else { notation };
        Self { text, is_date: stored == Stored::Date, notation, parts: OnceCell::new() }
    }

    /// A date has none, since it no longer shows what was typed.
    pub fn text(&self) -> Option<&str> {
        (!self.is_date).then_some(&self.text)
    }

    /// Ends a message that says what it should have been.
    pub fn describe(&self) -> String {
        match quote(&self.text) {
            text if self.is_date => format!("the date or time {text}; {DATE_ADVICE}"),
            text if looks_like_date(&self.text) => {
                format!("{text}, which looks like a date; {DATE_ADVICE}")
            }
            text => text,
        }
    }

    pub fn flag(&self) -> Option<bool> {
        match &self.text.to_uppercase()[..] {
            "YES" | "Y" | "1" => Some(true),
            "NO" | "N" | "0" => Some(false),
            word => truth(word),
        }
    }

    /// `None` if it is no number. An error says why its value is in doubt.
    pub fn number(&self, wanted: Wanted) -> Result<Option<f64>, String> {
        let (text, shift) = match (self.text.strip_suffix('%'), wanted) {
            (None, _) => (&self.text[..], 0),
            (Some(_), Wanted::Whole) => return Ok(None),
            (Some(text), Wanted::Percent) => (trim(text), 0),
            (Some(text), Wanted::Decimal) => (trim(text), -2),
        };
        let number = self.notation.choose(Readings::of(text, shift), wanted != Wanted::Decimal);
        let number = number.map_err(|[small, large]| {
            format!(
                "{} may be {small} or {large}; write a fourth decimal, or no thousands separator",
                quote(&self.text)
            )
        })?;
        // Excel saves a number of 12 digits or more as it shows it.
        let is_cut = text.contains("E+") && text.contains(['.', ',']);
        if is_cut && number.is_some_and(|number| number.abs() >= 1e11) {
            let text = quote(text);
            return Err(format!("{text} may have lost digits; format the column as a number"));
        }
        Ok(number)
    }

    pub fn is_table(&self) -> bool {
        self.text.starts_with('{')
    }

    /// `{ x = 1, y = 2 }`.
    pub fn table(&self, at: &At) -> Option<&Node> {
        self.parts.get_or_init(|| self.toml(at).map(Box::new)).as_deref()
    }

    /// `slash, mend`, or a list as TOML writes it.
    pub fn list(&self, at: &At) -> Option<&Node> {
        self.split(at, items)
    }

    /// One number, `2-5`, `2..5`, or a list.
    pub fn range(&self, at: &At) -> Option<&Node> {
        self.split(at, |text| {
            let ends = text.split_once("..").or_else(|| text.split_once(['-', '–', '~']));
            let is_number = |text: &str| Readings::of(trim(text), 0).is_number();
            match ends {
                _ if is_number(text) || looks_like_date(text) => vec![text; 2],
                Some((least, most)) if is_number(least) && is_number(most) => vec![least, most],
                _ if text.contains([',', ';']) => items(text),
                _ => vec![text; 2],
            }
        })
    }

    /// The value that it looks like, for a key that has no type.
    pub fn by_look(&self, at: &At) -> Result<Node, String> {
        let text = &self.text[..];
        let shape = if let Some(node) = self.toml(at) {
            return Ok(node);
        } else if [('[', ']'), ('{', '}')]
            .iter()
            .any(|it| text.starts_with(it.0) && text.ends_with(it.1))
        {
            let (text, kib) = (quote(text), SPLIT_BYTES_MAX >> 10);
            return Err(format!(
                "{text} is no list or table in TOML of up to {kib} KiB; put text in quotes"
            ));
        } else if let Some(flag) = text.to_lowercase().parse().ok().or_else(|| truth(text)) {
            Shape::Flag(flag)
        } else if !looks_like_code(text)
            && let Some(number) = self.number(Wanted::Decimal)?
        {
            Shape::Number(number)
        } else {
            Shape::Text(text.into())
        };
        Ok(Node { at: at.clone(), shape })
    }

    fn split(&self, at: &At, split: impl FnOnce(&str) -> Vec<&str>) -> Option<&Node> {
        let part = |text: &str| {
            let cell = Self::new(trim(text).into(), Stored::Text, self.notation);
            Node { at: at.clone(), shape: Shape::Cell(cell) }
        };
        let parse = || {
            let text = self.text().filter(|text| text.len() <= SPLIT_BYTES_MAX)?;
            let written = self.toml(at).filter(|node| !matches!(node.shape, Shape::Text(_)));
            let parts = || Shape::List(split(text).into_iter().map(part).collect());
            Some(Box::new(written.unwrap_or_else(|| Node { at: at.clone(), shape: parts() })))
        };
        self.parts.get_or_init(parse).as_deref()
    }

    fn toml(&self, at: &At) -> Option<Node> {
        let is_toml = self.text.starts_with(['[', '{', '"']) && self.text.len() <= SPLIT_BYTES_MAX;
        let raw = is_toml.then(|| DeValue::parse(&self.text))?.ok()?;
        Some(Node::from_toml(raw, &|_| at.clone()))
    }
}

/// What a formula that failed leaves in its cell: `#N/A`, `#DIV/0!`, `#NAME?`, `Err:502`.
pub fn is_error(text: &str) -> bool {
    let is_capitals = |it: &str| it.chars().all(|c| c.is_uppercase() || "/0_¡¿".contains(c));
    let name = text.strip_prefix('#').and_then(|rest| rest.strip_suffix(['!', '?']));
    name.is_some_and(|name| name.len() > 1 && is_capitals(name))
        || ["#N/A", "#NV", "#N/D", "#Н/Д", "#GETTING_DATA"].contains(&text)
        || text.strip_prefix("Err:").is_some_and(|code| code.parse::<u16>().is_ok())
}

fn truth(word: &str) -> Option<bool> {
    let has = |words: &str| words.split(' ').any(|it| it == word);
    (has(TRUE) || has(FALSE)).then(|| has(TRUE))
}

/// Also takes `[slash, mend]`, and the curly quotes that a spreadsheet puts in as one types.
fn items(text: &str) -> Vec<&str> {
    let inside = text.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(text);
    let items = inside.split([',', ';', '|', '\n']).map(trim).filter(|item| !item.is_empty());
    items.map(|item| item.trim_matches(['"', '\'', '“', '”', '„', '‘', '’'])).collect()
}

/// What a spreadsheet makes of `2-5`: `05-Feb`, `02. Mai`, `2/5/2027`.
fn looks_like_date(text: &str) -> bool {
    let parts = Vec::from_iter(text.splitn(4, ['-', '/', '.']).map(trim));
    let is_number = |part: &str| part.parse::<u16>().is_ok();
    let is_month = |part: &str| part.chars().count() == 3 && part.chars().all(char::is_alphabetic);
    match parts[..] {
        [one, other] => is_number(one) && is_month(other) || is_month(one) && is_number(other),
        [_, _, _] => parts.iter().all(|it| is_number(it)) && !Readings::of(text, 0).is_number(),
        _ => false,
    }
}

/// Digits that a number would not keep: `007`, the colour `12e345`, `1_000`, a long id.
fn looks_like_code(text: &str) -> bool {
    let digit_after = |at: usize| text.as_bytes().get(at + 1).is_some_and(u8::is_ascii_digit);
    text.starts_with('0') && digit_after(0)
        || text.find(['e', 'E']).is_some_and(digit_after)
        || text.contains(['_', ' ']) && !text.ends_with('%')
        || text.len() > 15 && text.bytes().all(|byte| byte.is_ascii_digit())
}
