//! The tree of values that a data file holds, whether it is TOML or a sheet.

use std::{ops::Range, rc::Rc};

use serde::Deserialize;
use toml::{
    Spanned,
    de::{DeValue, ValueDeserializer},
};

use super::sheet::{Address, Cell};

pub struct Node {
    pub at: At,
    pub shape: Shape,
}

/// Where in its file a value stands.
#[derive(Clone)]
pub enum At {
    Bytes(Range<usize>),
    Sheet(Address),
}

pub enum Shape {
    Text(String),
    Flag(bool),
    /// NaN if it is too large for a float.
    Number(f64),
    Date(String),
    List(Vec<Node>),
    /// In any order.
    Table(Vec<(Rc<str>, Node)>),
    /// It has no type until it is asked for one.
    Cell(Cell),
}

impl Node {
    /// `place` says where a span of the TOML text stands in the file.
    pub fn from_toml(raw: Spanned<DeValue>, place: &impl Fn(Range<usize>) -> At) -> Self {
        let span = raw.span();
        let shape = match raw.into_inner() {
            DeValue::String(text) => Shape::Text(text.into()),
            DeValue::Boolean(flag) => Shape::Flag(flag),
            DeValue::Datetime(date) => Shape::Date(date.to_string()),
            DeValue::Array(list) => {
                Shape::List(list.into_iter().map(|raw| Self::from_toml(raw, place)).collect())
            }
            DeValue::Table(table) => {
                let members = table.into_iter();
                let members = members
                    .map(|(key, raw)| (key.into_inner().into(), Self::from_toml(raw, place)));
                Shape::Table(members.collect())
            }
            number => {
                let number = ValueDeserializer::from(Spanned::new(span.clone(), number));
                Shape::Number(f64::deserialize(number).unwrap_or(f64::NAN))
            }
        };
        Self { at: place(span), shape }
    }
}
