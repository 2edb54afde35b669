//! The `.scen` format of the Moving AI benchmarks: path queries with their shortest lengths.

use std::{path::Path, str::FromStr};

use super::text::{self, quote};
use crate::{Cell, FileError, Grid, text::decode_lossy};

/// One row of a scenario file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Query {
    /// Where it is in the file, from 1.
    pub line: usize,
    pub start: Cell,
    pub goal: Cell,
    /// In cells. The files give 0 where there is no path.
    pub length: f64,
}

impl Query {
    /// Whether `length` is the published one, which may be rounded to two decimals or six digits.
    pub fn has_length(&self, length: f64) -> bool {
        (length - self.length).abs() <= 0.0051 + 1e-6 * self.length
    }
}

/// Reads a scenario file that was made for `grid`.
pub fn read(path: &Path, grid: &Grid) -> Result<Vec<Query>, FileError> {
    parse(&path.display().to_string(), &text::read_bytes(path)?, grid)
}

/// Parses a scenario that was made for `grid`. It has at least one row.
pub fn parse(file_name: &str, bytes: &[u8], grid: &Grid) -> Result<Vec<Query>, FileError> {
    let text = decode_lossy(bytes);
    let mut lines = text::lines(&text);
    let (line, header) =
        lines.next().ok_or_else(|| FileError::new(file_name, "the file is empty"))?;
    if !is_version_1(header) {
        let message = format!("expected \"version 1\", found {}", quote(header));
        return Err(FileError::at(file_name, line, message));
    }
    let queries = lines.map(|(line, row)| {
        parse_row(line, row, grid).map_err(|message| FileError::at(file_name, line, message))
    });
    let queries: Vec<_> = queries.collect::<Result<_, _>>()?;
    if queries.is_empty() {
        return Err(FileError::new(file_name, "the scenario has no rows"));
    }
    Ok(queries)
}

fn is_version_1(header: &str) -> bool {
    header.split_once(char::is_whitespace).is_some_and(|(key, value)| {
        key.eq_ignore_ascii_case("version") && matches!(value.trim_start(), "1" | "1.0")
    })
}

fn parse_row(line: usize, row: &str, grid: &Grid) -> Result<Query, String> {
    const FIELDS: usize = 9;
    // Counted from the end, since the map's name may have spaces.
    let fields: Vec<_> = row.split_whitespace().rev().take(FIELDS).collect();
    let [length, goal_y, goal_x, start_y, start_x, height, width, _, _] = fields[..] else {
        return Err(format!(
            "expected {FIELDS} fields split by tabs or spaces (bucket, map, width, height, \
             start x and y, goal x and y, length), found {}",
            fields.len()
        ));
    };
    let (width, height): (u32, u32) = (whole("width", width)?, whole("height", height)?);
    if (width, height) != (grid.width(), grid.height()) {
        return Err(format!(
            "the row is for a map of {width} x {height} cells, but this one is {} x {}",
            grid.width(),
            grid.height()
        ));
    }
    let start = Cell::new(whole("start x", start_x)?, whole("start y", start_y)?);
    let goal = Cell::new(whole("goal x", goal_x)?, whole("goal y", goal_y)?);
    for (name, cell) in [("start", start), ("goal", goal)] {
        if !grid.contains(cell) {
            return Err(format!("the {name} ({}, {}) is off the map", cell.x, cell.y));
        }
    }
    match length.parse() {
        Ok(length @ 0.0..f64::INFINITY) => Ok(Query { line, start, goal, length }),
        _ => Err(format!("the length must be a number such as 12.5, not {}", quote(length))),
    }
}

fn whole<T: FromStr>(name: &str, field: &str) -> Result<T, String> {
    field.parse().map_err(|_| format!("the {name} must be a whole number, not {}", quote(field)))
}
