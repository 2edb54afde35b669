use std::fs;

use super::Content;
use crate::{Bodies, Cell, World};

const FILES: [(&str, &str); 5] = [
    (
        "world.toml",
        "name = 'Test'\nzone_cells = 16\n[start]\nclass = 'hero'\nspace = 'town'\n[spaces.town]\nmap = 'maps/town.map'\nview_range = 8\n",
    ),
    ("classes.toml", "[hero]\nname = 'Hero'\nspeed = 5\n"),
    ("monsters.toml", "[rat]\nname = 'Rat'\nspeed = 2.5\nwander_range = 3\nwander_seconds = 7\n"),
    ("spawners.toml", "[rats]\nmonster = 'rat'\ncount = 10\nspace = 'town'\n"),
    ("maps/town.map", "type octile\nheight 1\nwidth 24\nmap\n..@.@@@@................\n"),
];

fn edited(edit: impl Fn(&str) -> String) -> Content {
    Content::from_files(
        FILES.iter().map(|(name, text)| (name.to_string(), edit(text).into_bytes())).collect(),
    )
}

#[track_caller]
fn check_error(old: &str, new: &str, expected: &str) {
    let error =
        World::load(&edited(|text| text.replace(old, new))).err().expect("refused").to_string();
    assert!(error.starts_with(expected) && !error.contains('\n'), "{error}");
}

#[test]
fn a_mistake_is_named_with_its_file_and_line() {
    check_error("speed = 2.5", "sped = 2.5", "monsters.toml:3: unknown key \"sped\"");
}

#[test]
fn a_world_saved_on_windows_reads_the_same() {
    let windows = |text: &str| {
        format!("\u{feff}{}\r\n", text.replace('\n', "\r\n").replace("maps/town", "Maps\\Town"))
    };
    let world = World::load(&edited(windows)).unwrap();
    assert_eq!((world.spawners.len(), world.spaces[0].grid().walkable_count()), (2, 19));
}

#[test]
fn a_spawner_is_shared_among_zones_and_keeps_to_the_largest_region() {
    let world = World::load(&edited(str::to_owned)).unwrap();
    assert_eq!(
        Vec::from_iter(world.spawners.iter().map(|spawner| (spawner.zone, spawner.count))),
        [(0, 5), (1, 5)]
    );
    assert!((0..100).all(|character| world.start_of(character).1.x >= 8));
    let (patch, mut rng) = (world.spawners[0].patch, fastrand::Rng::with_seed(1));
    assert_eq!(
        patch.random_cell(&world.spaces[0], &mut rng, |cell| cell.x == 9),
        Some(Cell::new(9, 0))
    );
    assert_eq!(patch.random_cell(&world.spaces[0], &mut rng, |_| false), None);
}

#[test]
fn a_folder_gives_its_data_and_maps_and_flags_derive_other_worlds() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("maps")).unwrap();
    for (name, text) in FILES.into_iter().chain([("notes.txt", "?"), (".#world.toml", "?")]) {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let content = Content::read_dir(folder.path()).unwrap();
    assert_eq!(content.files(), edited(str::to_owned).files());

    let derived = content
        .on_one_map(&folder.path().join("maps/town.map"), 77)
        .unwrap()
        .with_bodies(Bodies::Solid)
        .unwrap();
    let world = World::load(&derived).unwrap();
    let monsters: u32 = world.spawners.iter().map(|spawner| spawner.count).sum();
    assert_eq!((monsters, world.bodies, world.spaces[0].view_range_cells), (77, Bodies::Solid, 32));
}
