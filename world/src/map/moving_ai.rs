//! The `.map` format of the Moving AI benchmarks: `type octile`, `height`, `width`, `map`, and then
//! a character per cell.

use super::{
    SIDE_CELLS_MAX,
    text::{self, quote},
};
use crate::{FileError, Grid};

const WALKABLE: &str = ".GS";
const BLOCKED: &str = "@OTW";

pub fn recognises(file_name: &str, text: &str) -> bool {
    let first_word = text.split_whitespace().next().unwrap_or_default();
    first_word.eq_ignore_ascii_case("type") || file_name.to_ascii_lowercase().ends_with(".map")
}

pub fn parse(file_name: &str, text: &str) -> Result<Grid, FileError> {
    let mut lines = text::lines(text);
    let Header { width, height, mut last_line } = parse_header(file_name, &mut lines)?;
    let mut rows = Vec::new();
    for (line, row) in lines {
        if rows.len() == height as usize {
            let message = format!("more rows than the height of {height}");
            return Err(FileError::at(file_name, line, message));
        }
        check_row(row, width).map_err(|message| FileError::at(file_name, line, message))?;
        rows.push(row.as_bytes());
        last_line = line;
    }
    if rows.len() < height as usize {
        let message = format!("the map ends after {} of its {height} rows", rows.len());
        return Err(FileError::at(file_name, last_line, message));
    }
    Ok(Grid::from_fn(width, height, |cell| is_in(WALKABLE, rows[cell.y as usize][cell.x as usize])))
}

struct Header {
    width: u32,
    height: u32,
    last_line: usize,
}

fn parse_header<'a>(
    file_name: &str,
    lines: impl Iterator<Item = (usize, &'a str)>,
) -> Result<Header, FileError> {
    let (mut width, mut height) = (None, None);
    let mut last_line = None;
    for (line, text) in lines {
        let error = |message: String| FileError::at(file_name, line, message);
        let (key, value) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let is_key = |name: &str| key.eq_ignore_ascii_case(name);
        let value = value.trim_start();
        if last_line.replace(line).is_none() {
            if !is_key("type") || !value.eq_ignore_ascii_case("octile") {
                return Err(error(format!("expected \"type octile\", found {}", quote(text))));
            }
        } else if is_key("height") && height.is_none() {
            height = Some(parse_side("height", value).map_err(error)?);
        } else if is_key("width") && width.is_none() {
            width = Some(parse_side("width", value).map_err(error)?);
        } else {
            let expected = match (height, width) {
                (None, _) => "height ROWS",
                (_, None) => "width COLUMNS",
                (Some(height), Some(width)) if text.eq_ignore_ascii_case("map") => {
                    return Ok(Header { width, height, last_line: line });
                }
                _ => "map",
            };
            return Err(error(format!("expected \"{expected}\", found {}", quote(text))));
        }
    }
    Err(match last_line {
        Some(line) => FileError::at(file_name, line, "the file ends inside its header"),
        None => FileError::new(file_name, "the file is empty"),
    })
}

fn parse_side(name: &str, value: &str) -> Result<u32, String> {
    value.parse().ok().filter(|side| (1..=SIDE_CELLS_MAX).contains(side)).ok_or_else(|| {
        format!("the {name} must be from 1 to {SIDE_CELLS_MAX} cells, not {}", quote(value))
    })
}

fn check_row(row: &str, width: u32) -> Result<(), String> {
    // All before the first unknown byte is ASCII, so its offset is a column and starts a character.
    if let Some(x) = row.bytes().position(|byte| !is_in(WALKABLE, byte) && !is_in(BLOCKED, byte)) {
        let (symbol, column) = (quote(&row[x..row.ceil_char_boundary(x + 1)]), x + 1);
        return Err(format!(
            "unknown terrain {symbol} in column {column} (walkable: {WALKABLE} blocked: {BLOCKED})"
        ));
    }
    if row.len() != width as usize {
        return Err(format!("the row has {} cells, but the width is {width}", row.len()));
    }
    Ok(())
}

fn is_in(symbols: &str, byte: u8) -> bool {
    symbols.bytes().any(|symbol| symbol == byte)
}
