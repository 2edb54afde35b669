//! Map files, and the scenario files that benchmark them.

mod moving_ai;
pub mod scenario;
pub(crate) mod text;

use std::path::Path;

use crate::{FileError, Grid};

/// The longest side of a map. Its cells are then numbered in 26 bits, and its grid takes 8 MiB.
pub const SIDE_CELLS_MAX: u32 = 8192;

/// Reads a map file in any supported format.
pub fn read(path: &Path) -> Result<Grid, FileError> {
    parse(&path.display().to_string(), &text::read_bytes(path)?)
}

/// Parses a map in any supported format, told apart by its content or else by its name.
pub fn parse(file_name: &str, bytes: &[u8]) -> Result<Grid, FileError> {
    let text = text::decode(bytes);
    if moving_ai::recognises(file_name, &text) {
        moving_ai::parse(file_name, &text)
    } else {
        Err(FileError::new(file_name, "not a map in a supported format (Moving AI .map)"))
    }
}
