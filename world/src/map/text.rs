//! What the readers of maps share: bounded files, lines and names.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use crate::FileError;

/// Holds the largest map, even in UTF-16.
const FILE_MIB_MAX: u64 = 160;
const QUOTED_CHARS_MAX: usize = 40;

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, FileError> {
    let read = || {
        let check_size = |size_bytes: u64| match size_bytes > FILE_MIB_MAX << 20 {
            true => Err(io::Error::other(format!("larger than the limit of {FILE_MIB_MAX} MiB"))),
            false => Ok(()),
        };
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        check_size(file.metadata()?.len())?;
        // A pipe has no size until it is read.
        file.take((FILE_MIB_MAX << 20) + 1).read_to_end(&mut bytes)?;
        check_size(bytes.len() as u64).map(|()| bytes)
    };
    read().map_err(|error| FileError::new(path.display(), error))
}

/// The lines that are not blank, trimmed, each with its number from 1.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let line_end = if text.contains('\n') { '\n' } else { '\r' };
    (1..).zip(text.split(line_end).map(str::trim)).filter(|(_, line)| !line.is_empty())
}

/// A piece of a file, made short and harmless for an error message.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(QUOTED_CHARS_MAX) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// Whether two names differ only in letter case.
pub fn same(name: &str, other: &str) -> bool {
    name.chars().flat_map(char::to_lowercase).eq(other.chars().flat_map(char::to_lowercase))
}
