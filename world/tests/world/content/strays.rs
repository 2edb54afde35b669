//! Files that look like a world's own, but are not read.

use tessera_world::{World, content::Content};

use super::saved;

const SCRIPT: &str = "local game = require('@tessera')";

fn warnings(added: &[(&str, &str)]) -> Vec<String> {
    let folder = saved(added);
    let world = World::check(&Content::read_dir(folder.path()).unwrap()).unwrap();
    let root = format!("{}/", folder.path().display());
    Vec::from_iter(world.warnings.iter().map(|it| it.to_string().replace(&root, "")))
}

#[test]
fn a_file_that_looks_like_misnamed_data_is_named() {
    for (path, text, advice) in [
        ("spawner.toml", "", "spawners.toml"),
        ("Class.TOML", "", "classes.toml"),
        ("NPC.toml", "", "npcs.toml"),
        ("loots.toml", "", "loot.toml"),
        ("spwaners.toml", "", "spawners.toml"),
        ("spawns.toml", "", "spawners.toml"),
        ("skils.toml", "", "skills.toml"),
        ("monsters (1).toml", "", "monsters.toml"),
        ("forest_monsters.toml", "", "monsters.toml"),
        ("items2.toml", "", "items.toml"),
        ("buffs .toml", "", "buffs.toml"),
        ("buffs.toml.toml", "", "buffs.toml"),
        ("buff.toml.txt", "", "buffs.toml"),
        ("buffs.toml.bak", "", "buffs.toml"),
        ("buffs.tml", "", "buffs.toml"),
        ("buffs.tmol", "", "buffs.toml"),
        ("buffs.yaml", "", "buffs.toml"),
        ("buff.json", "{}", "buffs.toml"),
        ("buffs.txt", "", "buffs.toml"),
        ("buffs.txt", "Key\tName", "buffs.tsv"),
        ("buff.csv", "", "buffs.csv"),
        ("buffs.ods", "", "buffs.xlsx"),
        ("buffs.csv.csv", "", "buffs.csv"),
        ("My game - Buffs.csv", "", "buffs.csv"),
        ("data/buffs.xlsx", "", "buffs.xlsx"),
        ("buffs", "", "buffs.toml"),
        ("data/buffs.toml", "", "buffs.toml"),
        ("maps/town/doors.toml", "", "doors.toml"),
        ("scripts/items.toml", "", "items.toml"),
        ("enemies.toml", "[bat]\nhealth = 3", "monsters.toml"),
        ("zones/cave.toml", "den = { monster = 'rat' }", "spawners.toml"),
        ("main.luau", "", "scripts/"),
        ("main.lua", "", "scripts/"),
        ("script/main.luau", "", "scripts/"),
        ("Scirpts/lib/main.lua", "", "scripts/"),
        ("src/main.luau", SCRIPT, "scripts/"),
        ("scripts/main.luua", "", "scripts/"),
        ("scripts/main.txt", SCRIPT, "scripts/"),
        ("test/main.luau", "", "tests/"),
        ("tests/main.lua", "", "tests/"),
        ("specs/main.luau", "require('@tessera/test')", "tests/"),
    ] {
        let found = warnings(&[(path, text)]);
        let start = format!("{path}: this file is not read");
        let is_it = |it: &str| it.strip_prefix(&start).is_some_and(|rest| rest.contains(advice));
        assert!(matches!(&found[..], [one] if is_it(one)), "{path}: {found:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn of_two_names_that_differ_in_case_the_one_that_is_not_read_is_named() {
    let found = warnings(&[("buffs.toml", ""), ("Buffs.toml", "")]);
    assert!(matches!(&found[..], [one] if one.starts_with("Buffs.toml: ")), "{found:?}");
}

#[test]
fn other_files_are_passed_over() {
    let files = [
        ("README.md", SCRIPT),
        ("LICENSE", ""),
        ("notes.txt", ""),
        ("root.txt", ""),
        ("buffs.md", ""),
        ("buffs.png", ""),
        ("buffs.tsx", ""),
        ("buffs.json", r#"{"tilewidth":16,"type":"tileset"}"#),
        ("Cargo.toml", "[dependencies]\nstack = '1'"),
        ("stylua.toml", "column_width = 120"),
        ("rokit.toml", "[tools]\nlune = '1'"),
        ("settings.toml", "[world]\nmonsters = 5"),
        ("Levels.TOML", ""),
        ("classes.ods", ""),
        ("~$monsters.xlsx", ""),
        (".~lock.items.csv#", ""),
        ("design/classes.xlsx", ""),
        ("prices.csv", ""),
        ("classes.toml.bak", "[hero]\nhealth = 3"),
        ("classes.toml~", ""),
        ("#classes.toml#", ""),
        (".classes.toml.swp", ""),
        (".old/items.toml", ""),
        ("world.world", ""),
        ("world.tiled-session", ""),
        ("town.lua", "return { tiledversion = '1.10' }"),
        ("maps/items.txt", ""),
        ("client/main.lua", "love.draw = nil"),
        ("node_modules/a/items.toml", ""),
        ("scripts/main.luau", SCRIPT),
        ("scripts/main.luau~", SCRIPT),
        ("scripts/README.md", SCRIPT),
        ("Tests/main.luau", SCRIPT),
        ("types/tessera/init.luau", SCRIPT),
        ("globals.d.luau", ""),
        ("another/world.toml", ""),
        ("another/items.toml", ""),
    ];
    assert_eq!(warnings(&files), [""; 0]);
}
