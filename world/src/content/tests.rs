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
    check_error("speed = 2.5", "sped = 2.5", "monsters.toml:3: unknown field `sped`");
    check_error(
        "speed = 2.5",
        "speed = nan",
        "monsters.toml:3: `speed` is NaN, and must be from 0 to 50",
    );
    check_error("count = 10", "count = -1", "spawners.toml:3: invalid value");
    check_error(
        "monster = 'rat'",
        "monster = 'hero'",
        "spawners.toml:2: there is no monster \"hero\"",
    );
    check_error("[rat]", "[hero]", "monsters.toml:1: \"hero\" is already the key of a class");
    check_error("view_range = 8", "view_range = 0", "world.toml:8: `view_range` is 0");
    check_error("maps/town.map", "town.map", "world.toml:7: there is no map \"town.map\"");
    check_error(
        "count = 10",
        "count = 1\narea = { x = 2147483647, y = 0, width = 9, height = 1 }",
        "spawners.toml:5: `area` has no",
    );
    check_error("..@.@", "..@@", "maps/town.map:5:");
}

#[test]
fn a_world_saved_on_windows_reads_the_same() {
    let windows = |text: &str| {
        format!("\u{feff}{}\r\n", text.replace('\n', "\r\n").replace("maps/town", "Maps\\Town"))
    };
    let world = World::load(&edited(windows)).unwrap();
    assert_eq!(
        (world[world.spawners[0].monster].speed, world.spaces[0].grid().walkable_count()),
        (640, 19)
    );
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
