//! Files that an operator names and that are read whole: settings, secrets, keys and certificates.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use tessera_world::text;

/// A file in PEM, as UTF-8. Tools write labels in any encoding between its blocks.
pub fn read(path: &Path, bytes_max: usize) -> io::Result<Vec<u8>> {
    Ok(text::decode_lossy(&read_bytes(path, bytes_max)?).as_bytes().into())
}

pub fn read_text(path: &Path, bytes_max: usize) -> io::Result<String> {
    text::decode(&read_bytes(path, bytes_max)?).map(String::from).map_err(io::Error::other)
}

fn read_bytes(path: &Path, bytes_max: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(bytes_max as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > bytes_max {
        return Err(io::Error::other(format!("the file is over the limit of {bytes_max} bytes")));
    }
    Ok(bytes)
}
