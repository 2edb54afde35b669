//! A table in a data file. Its values come out in the units of the model.

use std::{fmt::Display, ops::RangeInclusive};

use super::value::Value;
use crate::{FileError, SUBCELLS_PER_CELL, map::text::quote};

/// 30 days, whose milliseconds fit the 32 bits that clients are sent.
const SECONDS_MAX: f64 = 2_592_000.0;
const CELLS_PER_SECOND_MAX: f64 = 50.0;

/// The least time, in seconds, of something that must take some.
pub const BRIEFEST: f64 = 0.05;
/// The least speed, in cells per second, of something that must move.
pub const SLOWEST: f64 = 0.1;
/// The least speed of a bonus, which may take any speed away.
pub const ANY_PENALTY: f64 = -CELLS_PER_SECOND_MAX;

pub struct Table<'a> {
    /// The table as a whole.
    pub itself: Value<'a>,
    values: Vec<Value<'a>>,
    known_keys: Vec<&'static str>,
}

impl<'a> Table<'a> {
    pub fn new(itself: Value<'a>, values: Vec<Value<'a>>) -> Self {
        Self { itself, values, known_keys: Vec::new() }
    }

    pub fn key(&self) -> String {
        self.itself.key.into()
    }

    pub fn get(&mut self, key: &'static str) -> Option<Value<'a>> {
        if !self.known_keys.contains(&key) {
            self.known_keys.push(key);
        }
        self.values.iter().find(|value| value.key == key).copied()
    }

    pub fn required(&mut self, key: &'static str) -> Result<Value<'a>, FileError> {
        self.get(key).ok_or_else(|| self.itself.error(format!("`{key}` is missing")))
    }

    pub fn optional<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(Value<'a>) -> Result<T, FileError>,
    ) -> Result<Option<T>, FileError> {
        self.get(key).map(read).transpose()
    }

    /// An error at the line of `key`, or of the table if the key was left out.
    pub fn error(&mut self, key: &'static str, message: impl Display) -> FileError {
        self.get(key).unwrap_or(self.itself).error(message)
    }

    /// Its `name`, or else its key.
    pub fn name(&mut self) -> Result<String, FileError> {
        Ok(self.optional("name", Value::name)?.unwrap_or_else(|| self.key()))
    }

    pub fn whole<T: TryFrom<i64> + PartialOrd + Display>(
        &mut self,
        key: &'static str,
        default: T,
        limits: RangeInclusive<T>,
    ) -> Result<T, FileError> {
        self.get(key).map_or(Ok(default), |value| value.whole(limits))
    }

    pub fn decimal(
        &mut self,
        key: &'static str,
        default: f64,
        limits: RangeInclusive<f64>,
    ) -> Result<f64, FileError> {
        self.get(key).map_or(Ok(default), |value| value.decimal(limits))
    }

    /// From seconds to milliseconds.
    pub fn time(&mut self, key: &'static str, default: f64, least: f64) -> Result<u64, FileError> {
        Ok((self.decimal(key, default, least..=SECONDS_MAX)? * 1000.0).round() as u64)
    }

    /// From cells per second to subcells per second.
    pub fn speed(&mut self, key: &'static str, default: f64, least: f64) -> Result<i64, FileError> {
        let cells_per_second = self.decimal(key, default, least..=CELLS_PER_SECOND_MAX)?;
        Ok((cells_per_second * f64::from(SUBCELLS_PER_CELL)).round() as i64)
    }

    /// A list that is left out is empty.
    pub fn list(
        &mut self,
        key: &'static str,
        length_max: usize,
    ) -> Result<Vec<Value<'a>>, FileError> {
        Ok(self.optional(key, |list| list.list(length_max))?.unwrap_or_default())
    }

    /// A table that is left out is empty.
    pub fn table<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&mut Self) -> Result<T, FileError>,
    ) -> Result<T, FileError> {
        match self.get(key) {
            Some(value) => value.table(read),
            None => read(&mut Self::new(self.itself, Vec::new())),
        }
    }

    pub fn refuse_unknown_keys(&self) -> Result<(), FileError> {
        let Some(unknown) = self.values.iter().find(|value| !self.known_keys.contains(&value.key))
        else {
            return Ok(());
        };
        let (key, known) = (quote(unknown.key), self.known_keys.join(", "));
        Err(unknown.error(format!("unknown key {key}; the keys here are {known}")))
    }
}
