//! A world's scripts, NPCs and instances, and the checking of it as a whole.

mod assets;
mod checking;
mod creatures;
mod details;
mod instances;
mod locked_rooms;
mod npcs;
mod scenery;
mod scripts;
mod sheets;
mod strays;
mod texts;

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

/// A black image.
fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, width, height).write_header().unwrap();
    writer.write_image_data(&vec![0; (width * height) as usize]).unwrap();
    writer.finish().unwrap();
    bytes
}

/// As [`with`], and with an image of that width and height at each path.
fn with_images(added: &[(&str, &str)], images: &[(&str, u32, u32)]) -> Content {
    let mut files = with(added).into_files();
    files.extend(images.iter().map(|&(path, width, height)| (path.into(), png(width, height))));
    Content::from_files(files)
}

#[track_caller]
fn check_warnings(world: &World, expected: &[&str]) {
    let warnings = Vec::from_iter(world.warnings.iter().map(ToString::to_string));
    let is_as_expected = warnings.iter().zip(expected).all(|(warning, it)| warning.contains(it));
    assert!(is_as_expected && warnings.len() == expected.len(), "{warnings:#?}");
}
