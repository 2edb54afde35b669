//! A world's scripts, NPCs and instances, and the checking of it as a whole.

mod checking;
mod instances;
mod locked_rooms;
mod npcs;
mod scripts;
mod sheets;
mod strays;

use std::{collections::BTreeMap, fs};

use tempfile::TempDir;
use tessera_world::{World, content::Content};

/// A wall at x = 6 cuts the town in two. The start is to its left.
const FILES: [(&str, &str); 4] = [
    (
        "world.toml",
        "zone_cells = 16
        start = { space = 'town', area = { x = 0, y = 0 } }
        [spaces.town]
        [spaces.cave]
        map = 'maps/town.map'",
    ),
    ("classes.toml", "[hero]"),
    ("monsters.toml", "[rat]"),
    ("maps/town.map", "type octile\nheight 1\nwidth 20\nmap\n......@............."),
];

/// Each text is added to the end of its file.
fn with(added: &[(&str, &str)]) -> Content {
    let mut files = BTreeMap::<String, Vec<u8>>::new();
    for (name, text) in FILES.iter().chain(added) {
        files.entry(name.to_string()).or_default().extend(format!("{text}\n").bytes());
    }
    Content::from_files(files)
}

#[track_caller]
fn check_errors(content: &Content, expected: &[&str]) {
    let errors = World::check(content).err().unwrap_or_default();
    let errors = Vec::from_iter(errors.iter().map(ToString::to_string));
    let is_as_expected = errors.iter().zip(expected).all(|(error, it)| error.starts_with(it));
    assert!(is_as_expected && errors.len() == expected.len(), "{errors:#?}");
}

fn saved(added: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in with(added).files() {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}
