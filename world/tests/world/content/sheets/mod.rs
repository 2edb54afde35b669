//! Data tables that are saved from spreadsheets.

mod cells;
mod delimited;
mod workbooks;

use std::fs;

use tessera_world::{Kind, World, content::Content};

use super::{check_errors, saved, with};

/// Each table as TOML and as CSV.
const TABLES: [(&str, &str, &str); 14] = [
    (
        "stats",
        "Str = { name = 'Strength', gives = { attack = 1.5, health = 10 } }\nluck = {}",
        "key,name,gives.attack,Gives.Health\nStr,Strength,1.5,10\nluck",
    ),
    (
        "factions",
        "guards = { hostile = ['monsters'], friendly = ['players'] }",
        "key,hostile,friendly\nguards,monsters,[\"players\"]",
    ),
    (
        "buffs",
        "daze = { seconds = 2.5, speed_percent = 50, tags = ['1-2', 'mind'], hides = true }",
        "key,seconds,Speed Percent,tags,hides\ndaze,2.5,50%,\"1-2, mind\",TRUE",
    ),
    (
        "skills",
        "slash = { damage = 5, buff = 'daze' }\nmend = { shape = 'self', heal = 9 }",
        "key,shape,damage,heal,buff\nslash,,5.0,,daze\nmend,Self,,9,",
    ),
    (
        "items",
        "007 = { name = '123', stack = 9 }\naxe = { name = 'true', slot = 'hand', bonus = { attack = 4, Str = -1 } }",
        "key,name,stack,slot,bonus.attack,BONUS.STR\n007,123,9,,,\naxe,true,,hand,4,-1",
    ),
    (
        "loot",
        "a = [{ item = '007', count = [2, 5], chance = 0.125 }, { item = 'axe' }]\nb = [{ item = 'gold', count = 7 }]",
        "key,item,count,chance\na,007,2-5,12.5%\nb,gold,7,\na,axe,,",
    ),
    (
        "classes",
        "hero = { skills = ['slash', 'mend'], Str = 3, per_level = { luck = 1 } }",
        "key,skills,str,per_level\nhero,\"slash, mend\",3,{ luck = 1 }",
    ),
    (
        "monsters",
        "rat = { loot = 'a', faction = 'guards', speed = 2.5 }",
        "key,loot,faction,speed\nrat,a,guards,2.5",
    ),
    ("props", "vein = { solid = true }", "key,solid\nvein,yes"),
    ("levels", "experience = [10, 30]", "key,experience\n3,30\n1,0\n2,10"),
    (
        "spawners",
        "rats = { monster = 'rat', count = 2, area = { x = 1, y = 0, width = 3 } }",
        "key,monster,count,area.x,area.y,area.width\nrats,rat,2,1,0,3",
    ),
    (
        "doors",
        "gate = { area = { x = 6, y = 0 }, open = true }",
        "key,area.x,area.y,open\ngate,6,0,1",
    ),
    (
        "portals",
        "down = { area = { x = 5, y = 0 }, to_space = 'cave', to = { x = 1, y = 0 } }",
        "key,area,to_space,to.x,to.y\ndown,\"{ x = 5, y = 0 }\",cave,1,0",
    ),
    ("npcs", "smith = { at = { x = 2, y = 0 } }", "key,at.x,at.y\nsmith,2,0"),
];

/// The usual world, with each of these files in place of its table's TOML.
fn replacing<P: AsRef<str>, B: AsRef<[u8]>>(tables: impl IntoIterator<Item = (P, B)>) -> Content {
    let mut files = with(&[]).files().clone();
    for (path, bytes) in tables {
        files.remove(&format!("{}.toml", path.as_ref().split('.').next().unwrap()));
        files.insert(path.as_ref().into(), bytes.as_ref().into());
    }
    Content::from_files(files)
}

#[track_caller]
fn load(path: &str, bytes: impl AsRef<[u8]>) -> World {
    World::load(&replacing([(path, bytes)])).unwrap()
}

#[track_caller]
fn check_refused(path: &str, bytes: impl AsRef<[u8]>, expected: &str) {
    check_errors(&replacing([(path, bytes)]), &[&format!("{path}{expected}")]);
}

fn summary(world: &World) -> String {
    let places = Vec::from_iter(world.spaces.iter().map(|it| (&it.doors, &it.portals)));
    let World { archetypes, stats, factions, skills, buffs, items, .. } = world;
    let rest = (&world.spawners, &world.level_experience, places);
    format!("{:#?}", (archetypes, stats, factions, skills, buffs, items, rest))
}

#[test]
fn every_table_gives_the_same_world_as_its_toml() {
    let toml = replacing(TABLES.map(|(name, toml, _)| (format!("{name}.toml"), toml)));
    let csv = replacing(TABLES.map(|(name, _, csv)| (format!("{name}.csv"), csv)));
    let [toml, csv] = [toml, csv].map(|content| World::load(&content).unwrap());
    assert_eq!(summary(&csv), summary(&toml));
    assert_eq!((&csv.items[0].key[..], &csv.items[0].name[..]), ("007", "123"));
    let Kind::Monster(rat) = &csv[csv.archetype_id("rat").unwrap()].kind else { panic!() };
    assert_eq!((rat.loot.len(), rat.loot[0].chance, rat.loot[0].count.clone()), (2, 0.125, 2..=5));
    for (archetype, index) in csv.archetypes.iter().zip(0..) {
        assert_eq!(csv.archetype_id(&archetype.key).map(|id| id.0), Some(index));
    }
}

#[test]
fn a_folder_gives_its_sheets_to_be_stored_and_to_another_map() {
    let spawners = "key,monster,respawn_seconds\nrats,rat,3";
    let folder = saved(&[("Items.CSV", "key,stack\nore,7"), ("spawners.csv", spawners)]);
    let read = Content::read_dir(folder.path()).unwrap();
    assert_eq!(read.strays(), []);
    let map = folder.path().join("maps/town.map");
    let derived = read.on_one_map(&map, &Default::default(), Some(4)).unwrap();
    for (content, monsters) in [(read, 1), (derived, 4)] {
        let world = World::load(&Content::from_files(content.files().clone())).unwrap();
        assert_eq!(world[world.item_id("ore").unwrap()].stack_max, 7);
        assert_eq!(world.spawners.iter().map(|it| it.count).sum::<u32>(), monsters);
    }
    fs::write(folder.path().join("buffs.csv.txt"), "").unwrap();
    let error = Content::read_dir(folder.path()).unwrap_err();
    assert!(error.message.contains("name it buffs.csv"), "{error}");
}

#[test]
fn two_files_for_one_table_are_one_error() {
    let loot = ("loot.toml", "a = [{ item = 'ore' }]");
    let content = with(&[("items.toml", "[ore]"), ("items.xlsx", ""), loot]);
    check_errors(&content, &["items.xlsx: items.toml holds the same table"]);
}

#[test]
fn a_map_that_is_named_like_a_sheet_stays_a_map() {
    let content = with(&[
        ("world.toml", "[spaces.pit]\nmap = './Levels.csv'"),
        ("levels.csv", "type octile\nheight 1\nwidth 2\nmap\n.."),
        ("levels.toml", "experience = [5]"),
    ]);
    let world = World::load(&content).unwrap();
    assert_eq!(world.space("pit").unwrap().grid().width(), 2);
    assert_eq!(world.level_experience, [5]);
}

#[test]
fn levels_have_a_row_each() {
    assert_eq!(
        load("levels.csv", "key,experience,Notes\n1,,new\n2,5\n3,9,top").level_experience,
        [5, 9]
    );
    for (rows, expected) in [
        ("2,5\n4,9", ":3: cell A3: level 3 has no row"),
        ("3,5", ":2: cell A2: level 2 has no row"),
        ("2,5\n2,9", ":3: cell A3: level 2 has two rows"),
        ("1,5\n2,9", ":2: cell A2: level 1 takes no `experience`"),
        ("2,\n3,9", ":2: cell A2: `experience` is missing"),
        ("two,5", ":2: cell A2: `key` must be a level"),
        ("2,5\n3,4", ":3: cell B3: `experience` must be a running total"),
    ] {
        check_refused("levels.csv", format!("key,experience\n{rows}"), expected);
    }
}
