//! The worlds that are compiled into Tessera.

use std::collections::BTreeMap;

use include_dir::{Dir, DirEntry, include_dir};
use tessera_world::content::Content;

static DEMO: Dir = include_dir!("$CARGO_MANIFEST_DIR/demo");
static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/starter");

/// The sample world, without its tests.
pub fn demo() -> Content {
    Content::from_files(files(&DEMO).filter(|(path, _)| !path.starts_with("tests/")).collect())
}

/// The files that a new world begins with, by their paths within it. Its library is the demo's.
pub fn starter() -> BTreeMap<String, Vec<u8>> {
    files(&STARTER).chain(library()).collect()
}

/// The Luau library's files, with their paths within a world.
pub fn library() -> impl Iterator<Item = (String, Vec<u8>)> {
    files(&DEMO).filter(|(path, _)| path.starts_with("scripts/lib/"))
}

fn files(folder: &'static Dir) -> Box<dyn Iterator<Item = (String, Vec<u8>)>> {
    Box::new(folder.entries().iter().flat_map(|entry| match entry {
        DirEntry::Dir(folder) => files(folder).collect(),
        DirEntry::File(file) => {
            vec![(file.path().to_string_lossy().replace('\\', "/"), file.contents().to_vec())]
        }
    }))
}

#[cfg(test)]
mod tests;
