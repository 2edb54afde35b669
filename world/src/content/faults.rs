//! What is wrong with a world, gathered as its files are read.
//!
//! Whatever fails because of an earlier error fails with that same error, which is listed once. So
//! one mistake gives one line.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
};

use super::load::Collector;
use crate::FileError;

#[derive(Default)]
pub struct Faults {
    /// It is here since every value can reach this.
    pub details: Collector,
    errors: RefCell<Vec<FileError>>,
    /// Why a definition could not be read, by its kind and key. An empty key means the whole kind.
    lost: RefCell<BTreeMap<(String, String), FileError>>,
}

impl Faults {
    pub fn note<T>(&self, result: Result<T, FileError>) -> Result<T, FileError> {
        result.inspect_err(|error| self.errors.borrow_mut().push(error.clone()))
    }

    /// The value of `result`. An error is noted, and remembered as the reason why the `kind` named
    /// `key` is missing.
    pub fn keep<T>(&self, kind: &str, key: &str, result: Result<T, FileError>) -> Option<T> {
        let lose = |error| self.lost.borrow_mut().insert((kind.into(), key.into()), error);
        self.note(result).map_err(lose).ok()
    }

    /// As [`Self::keep`], for an error that loses every definition of that kind.
    pub fn keep_all<T: Default>(&self, kind: &str, result: Result<T, FileError>) -> T {
        self.keep(kind, "", result).unwrap_or_default()
    }

    pub fn why_lost(&self, kind: &str, key: &str) -> Option<FileError> {
        let lost = self.lost.borrow();
        [key, ""].iter().find_map(|&key| lost.get(&(kind.into(), key.into()))).cloned()
    }

    pub fn why_any_lost(&self, kind: &str) -> Option<FileError> {
        let lost = self.lost.borrow();
        let first = lost.range((kind.into(), String::new())..).next();
        first.filter(|((of, _), _)| of == kind).map(|(_, error)| error.clone())
    }

    /// In the order in which they were found.
    pub fn into_errors(self) -> Vec<FileError> {
        let (mut errors, mut seen) = (self.errors.into_inner(), BTreeSet::new());
        errors.retain(|error| seen.insert(error.clone()));
        errors
    }
}
