//! The worlds that are compiled into Tessera.

use include_dir::{Dir, include_dir};
use tessera_world::content::Content;

static DEMO: Dir = include_dir!("$CARGO_MANIFEST_DIR/demo");

/// The sample world.
pub fn demo() -> Content {
    let files = DEMO.files().chain(DEMO.dirs().flat_map(Dir::files));
    let named = files
        .map(|file| (file.path().to_string_lossy().replace('\\', "/"), file.contents().to_vec()));
    Content::from_files(named.collect())
}

#[cfg(test)]
mod tests;
