//! A table in a data file. Its values come out in the units of the model.
//!
//! A value that is at fault is noted and reads as if left out, so that the rest can be checked.

use std::{collections::BTreeSet, fmt::Display, ops::RangeInclusive};

use smallvec::{SmallVec, smallvec};

use super::value::Value;
use crate::{CELLS_PER_SECOND_MAX, FileError, SUBCELLS_PER_CELL, map::text::quote};

/// 30 days, whose milliseconds fit the 32 bits that clients are sent.
const SECONDS_MAX: f64 = 2_592_000.0;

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
    /// The keys that were asked for, each followed by a comma and a space.
    known_keys: String,
    /// For each of `values` that was asked for, where in `known_keys` that key starts.
    asked_as: SmallVec<[Option<u32>; 16]>,
    missing: Vec<FileError>,
    /// The first error in any of its values.
    flaw: Option<FileError>,
}

impl<'a> Table<'a> {
    pub fn new(itself: Value<'a>, values: Vec<Value<'a>>) -> Self {
        let (known_keys, asked_as) = (String::new(), smallvec![None; values.len()]);
        Self { itself, values, known_keys, asked_as, missing: Vec::new(), flaw: None }
    }

    pub fn key(&self) -> String {
        self.itself.key.into()
    }

    pub fn get(&mut self, key: &str) -> Option<Value<'a>> {
        let start = self.known_keys.len() as u32;
        self.known_keys.extend([key, ", "]);
        let exact = self.values.iter().position(|value| value.key == key);
        let place = exact.or_else(|| self.values.iter().position(|value| value.is_headed(key)))?;
        let (value, first) = (self.values[place], *self.asked_as[place].get_or_insert(start));
        // Two stats may differ only in letter case, which a heading does not tell apart.
        let other = self.known_keys[first as usize..].split(',').next().unwrap_or_default();
        if other != key {
            let message =
                format!("this heading fits both `{other}` and `{key}`; rename one of them");
            _ = self.note::<()>(Err(value.key_error(message)));
        }
        Some(value)
    }

    pub fn required<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(Value<'a>) -> Result<T, FileError>,
    ) -> Result<T, FileError> {
        match self.get(key) {
            Some(value) => self.note(read(value)),
            None => Err(self.lacks(key, "")),
        }
    }

    pub fn optional<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(Value<'a>) -> Result<T, FileError>,
    ) -> Option<T> {
        self.get(key).and_then(|value| self.note(read(value)).ok())
    }

    /// Notes that it has no `key`.
    pub fn lacks(&mut self, key: &str, hint: &str) -> FileError {
        self.missing.push_mut(self.itself.error(format!("`{key}` is missing{hint}"))).clone()
    }

    /// Notes an error that stands whatever else is wrong with the table.
    pub fn note<T>(&mut self, result: Result<T, FileError>) -> Result<T, FileError> {
        self.itself.faults.note(result).inspect_err(|error| {
            self.flaw.get_or_insert_with(|| error.clone());
        })
    }

    /// Notes an [`error`](Self::error).
    pub fn refuse(&mut self, key: &str, message: impl Display) -> FileError {
        let error = self.error(key, message);
        _ = self.note::<()>(Err(error.clone()));
        error
    }

    /// An error at the line of `key`, or of the table if the key was left out.
    pub fn error(&mut self, key: &str, message: impl Display) -> FileError {
        self.get(key).unwrap_or(self.itself).error(message)
    }

    /// Its `name`, or else its key.
    pub fn name(&mut self) -> String {
        self.optional("name", Value::name).unwrap_or_else(|| self.key())
    }

    pub fn whole<T: TryFrom<i64> + PartialOrd + Display>(
        &mut self,
        key: &str,
        default: T,
        limits: RangeInclusive<T>,
    ) -> T {
        self.optional(key, |value| value.whole(limits)).unwrap_or(default)
    }

    pub fn decimal(&mut self, key: &str, default: f64, limits: RangeInclusive<f64>) -> f64 {
        self.optional(key, |value| value.decimal(limits)).unwrap_or(default)
    }

    /// A flag that is left out is false.
    pub fn flag(&mut self, key: &str) -> bool {
        self.optional(key, Value::flag).unwrap_or(false)
    }

    /// From seconds to milliseconds.
    pub fn time(&mut self, key: &str, default: f64, least: f64) -> u64 {
        (self.decimal(key, default, least..=SECONDS_MAX) * 1000.0).round() as u64
    }

    /// From cells per second to subcells per second.
    pub fn speed(&mut self, key: &str, default: f64, least: f64) -> i64 {
        let cells_per_second = self.decimal(key, default, least..=CELLS_PER_SECOND_MAX);
        (cells_per_second * f64::from(SUBCELLS_PER_CELL)).round() as i64
    }

    /// A list that is left out is empty.
    pub fn list(&mut self, key: &str, length_max: usize) -> Vec<Value<'a>> {
        self.optional(key, |list| list.list(length_max)).unwrap_or_default()
    }

    /// Reads each entry of a list. Those that are at fault are left out.
    pub fn each<T>(
        &mut self,
        key: &str,
        length_max: usize,
        read: impl Fn(Value<'a>) -> Result<T, FileError>,
    ) -> Vec<T> {
        self.list(key, length_max).into_iter().filter_map(|it| self.note(read(it)).ok()).collect()
    }

    /// A table that is left out is empty.
    pub fn table<T>(
        &mut self,
        key: &str,
        read: impl FnOnce(&mut Self) -> Result<T, FileError>,
    ) -> Result<T, FileError> {
        let result = match self.get(key) {
            Some(value) => value.table(read),
            None => read(&mut Self::new(self.itself, Vec::new())),
        };
        self.note(result)
    }

    /// Reports the keys that were not asked for. The first error in a value takes precedence over
    /// an error in `result`, which it may have caused.
    pub fn finish<T>(mut self, result: Result<T, FileError>) -> Result<T, FileError> {
        let unknown = self.values.iter().zip(&self.asked_as);
        let unknown = unknown.filter(|(value, key)| key.is_none() && !value.is_note());
        let unknown = Vec::from_iter(unknown.map(|(value, _)| {
            let mut seen = BTreeSet::new();
            let known = self.known_keys.split_terminator(", ").filter(|&key| seen.insert(key));
            let (key, known) = (quote(value.key), Vec::from_iter(known).join(", "));
            let hint =
                if value.is_in_sheet() { "; a heading of notes starts with `#`" } else { "" };
            value.key_error(format!("unknown key {key}; the keys here are {known}{hint}"))
        }));
        // A misspelt key is both unknown and missing, but one mistake.
        let errors = if unknown.is_empty() { std::mem::take(&mut self.missing) } else { unknown };
        errors.into_iter().for_each(|error| _ = self.note::<()>(Err(error)));
        self.flaw.map_or(result, Err)
    }
}
