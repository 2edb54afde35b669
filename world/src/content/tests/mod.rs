mod refusals;
mod values;

use std::fs;

use super::Content;
use crate::{Bodies, Cell, Movement, World};

const WORLD: &str = "name = 'Test'
zone_cells = 16
movement = 'four-way'
start = { class = 'hero', space = 'town' }
tuning = { think_seconds = 0.1 }
[spaces.town]
map = 'maps/town.map'
view_range = 8
safe_areas = [{ x = 20, y = 0, width = 9, height = 9 }]
[spaces.vault]
pvp = true
";
const CLASSES: &str = "[hero]
name = 'Héros'
health = 120
per_level = { attack = 2, speed = -0.5 }
skills = ['shoot', 'leap']
mana_regeneration = 3
";
const MONSTERS: &str = "[rat]
speed = 2.5
skills = ['bite']
loot = 'scraps'
sight = 4
wander_range = 3
";
const SKILLS: &str = "bite = { damage = 3, cooldown_seconds = 1.5, buff = 'poison' }
shoot = { shape = 'arrow', range = 8, speed = 20 }
blast = { shape = 'area', range = 5, radius = 2, knock_back = 3, cast_seconds = 0.25 }
rest = { shape = 'self', heal = 9, mana = 4 }
leap = { shape = 'dash', range = 4 }
";
const ITEMS: &str = "tonic = { stack = 5, heal = 20, buff = 'poison' }
axe = { slot = 'hand', bonus = { attack = 4 } }
";
const LOOT: &str = "scraps = [
    { item = 'gold', count = [2, 1_000_000_000] },
    { item = 'tonic', chance = 0.25, count = 5 },
    { item = 'axe' },
]
";
const PORTALS: &str = "[down]
area = { x = 23, y = 0 }
to_space = 'vault'
to = { x = 1, y = 0 }
[up]
space = 'vault'
area = { x = 0, y = 0 }
to_space = 'town'
to = { x = 22, y = 0 }
";
const FILES: [(&str, &str); 12] = [
    ("world.toml", WORLD),
    ("classes.toml", CLASSES),
    ("monsters.toml", MONSTERS),
    ("skills.toml", SKILLS),
    ("buffs.toml", "[poison]\nseconds = 6\ndamage = 2\nspeed_percent = 80\n"),
    ("items.toml", ITEMS),
    ("loot.toml", LOOT),
    ("levels.toml", "experience = [\n10,\n30,\n]\n"),
    ("spawners.toml", "[rats]\nmonster = 'rat'\ncount = 10\nrespawn_seconds = 2.5\n"),
    ("portals.toml", PORTALS),
    ("maps/town.map", "type octile\nheight 1\nwidth 24\nmap\n..@.@@@@................\n"),
    ("maps/vault.map", "type octile\nheight 1\nwidth 3\nmap\n..@\n"),
];

fn saved(save: impl Fn(&str) -> Vec<u8>) -> Content {
    Content::from_files(FILES.iter().map(|(name, text)| (name.to_string(), save(text))).collect())
}

fn edited(edit: impl Fn(&str) -> String) -> Content {
    saved(|text| edit(text).into_bytes())
}

#[test]
fn a_world_saved_on_windows_reads_the_same() {
    let windows = |text: &str| {
        format!("\u{feff}{}\r\n", text.replace('\n', "\r\n").replace("maps/town", "Maps\\Town"))
    };
    let utf16 = |text: &str| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let summary = |content: Content| {
        let world = World::load(&content).unwrap();
        format!("{:?}", (&world.archetypes, &world.skills, world.spaces[0].grid().to_bits()))
    };
    let expected = summary(edited(str::to_owned));
    assert_eq!(summary(edited(windows)), expected);
    assert_eq!(summary(saved(utf16)), expected);
}

#[test]
fn a_spawner_is_shared_among_zones_and_keeps_to_the_largest_region() {
    let world = World::load(&edited(str::to_owned)).unwrap();
    assert_eq!(
        Vec::from_iter(world.spawners.iter().map(|spawner| (spawner.zone, spawner.count))),
        [(0, 5), (1, 5)]
    );
    assert!((0..100).all(|character| world.start_of(character).1.x >= 8));
    let (patch, mut rng) = (&world.spawners[0].patch, fastrand::Rng::with_seed(1));
    assert_eq!(
        patch.random_cell(&world[patch.space], &mut rng, |cell| cell.x == 9),
        Some(Cell::new(9, 0))
    );
    assert_eq!(patch.random_cell(&world[patch.space], &mut rng, |_| false), None);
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
        .on_one_map(&folder.path().join("maps/town.map"), &Default::default(), Some(77))
        .unwrap()
        .with_bodies(Bodies::Solid)
        .unwrap();
    let world = World::load(&derived).unwrap();
    let monsters: u32 = world.spawners.iter().map(|spawner| spawner.count).sum();
    assert_eq!((monsters, world.bodies, world.spaces[0].view_range_cells), (77, Bodies::Solid, 32));
    let [space] = &world.spaces[..] else { panic!("more than one space") };
    assert!(space.portals.is_empty() && space.safe_areas.is_empty());
    assert!(world.spawners.iter().all(|spawner| spawner.respawn_ms == 2500));
    assert_eq!((world.movement, world.tuning.think_ms), (Movement::FourWay, 100));
}

#[test]
fn with_no_count_monsters_take_a_small_share_of_the_largest_region() {
    let folder = tempfile::tempdir().unwrap();
    let map = folder.path().join("a.txt");
    for (rows, expected) in [(2, 10), (101, 500)] {
        let row = format!("{}1{}\n", "0".repeat(100), "0".repeat(49));
        fs::write(&map, format!("1\n150\n1\n{rows}\n{}", row.repeat(rows))).unwrap();
        let content = edited(str::to_owned).on_one_map(&map, &Default::default(), None).unwrap();
        let spawners = World::load(&content).unwrap().spawners;
        assert_eq!(spawners.iter().map(|spawner| spawner.count).sum::<u32>(), expected);
    }
}
