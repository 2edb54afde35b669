//! What `tessera check` and a start say of a world's files.

use std::fs;

use super::FAULTS;
use crate::harness::{Cluster, Sandbox, eventually};

/// Whether it succeeded, and all that it printed.
fn run(sandbox: &Sandbox, words: &str) -> (bool, String) {
    let (code, text) = sandbox.run(words);
    (code == 0, text)
}

/// Has the starter in `world`.
fn starter() -> Sandbox {
    let sandbox = Sandbox::new();
    assert!(run(&sandbox, "new world").0);
    assert_eq!(run(&sandbox, "check world --strict"), (true, "0 errors, 0 warnings\n".into()));
    sandbox
}

#[test]
fn four_half_tiles_block_four_cells() {
    let sandbox = Sandbox::new();
    fs::copy(format!("{FAULTS}/half-tile-shapes/rock.tmx"), sandbox.path("rock.tmx")).unwrap();
    assert_eq!(sandbox.json("map info rock.tmx")["walkable"], 12);
}

#[test]
fn a_stray_file_fails_a_strict_check() {
    let check = |flags: &str| {
        let world = format!("{FAULTS}/stray-data-file");
        Sandbox::new().command(&format!("check {flags}")).arg(world).output().unwrap()
    };
    let (usual, strict) = (check(""), check("--strict"));
    assert!(usual.status.success() && !strict.status.success());
    let printed = String::from_utf8(strict.stdout).unwrap();
    assert!(
        printed.contains("spawner.toml: this file is not read; put what it holds in spawners.toml")
    );
}

#[test]
fn a_stray_file_is_named_beside_the_errors_that_it_causes() {
    for (right, wrong) in [("monsters.toml", "monster.toml"), ("world.toml", "wrold.toml")] {
        let sandbox = starter();
        fs::rename(sandbox.path("world").join(right), sandbox.path("world").join(wrong)).unwrap();
        for words in ["check world", "dev --world world"] {
            let (has_passed, printed) = run(&sandbox, words);
            assert!(!has_passed && printed.contains(&format!("{wrong}: this file")), "{printed}");
        }
    }
}

#[test]
fn a_stray_file_is_named_at_a_start_at_a_reload_and_when_it_is_saved() {
    let sandbox = starter().with("world/spawner.toml", "");
    let cluster = Cluster::start(&sandbox, "dev --world world --watch --zone-nodes 1");
    assert!(cluster.log().contains("spawner.toml: this file is not read"));
    fs::write(sandbox.path("world/door.toml"), "").unwrap();
    eventually("it is named", || cluster.log().contains("door.toml: this file").then_some(()));
    let reload = format!("reload world --admin {}", cluster.addresses("admin")[0]);
    let (has_passed, printed) = run(&sandbox, &reload);
    assert!(has_passed && printed.contains("door.toml: this file is not read"), "{printed}");
}

#[test]
fn goods_that_sell_for_more_than_they_cost_get_a_warning() {
    let shop = |(kind, prices): (&str, &str)| {
        format!(
            "shop.add('{kind}', {{ title = 'Stall', wares = {{ {{ item = 'jelly', {prices} }} }} }})\n"
        )
    };
    let sandbox =
        starter().with("world/npcs.toml", "a.at = { x = 11, y = 10 }\nb.at = { x = 11, y = 11 }");
    for (shops, is_warned) in [
        ([("a", "buy = 3"), ("guide", "buy = 9"), ("b", "sell = 5")], true),
        ([("b", "buy = 8, sell = 5"), ("guide", "sell = 1"), ("a", "buy = 3, sell = 1")], true),
        ([("a", "buy = 5"), ("guide", "buy = 9, sell = 2"), ("b", "sell = 5")], false),
    ] {
        let script = "local shop = require('./lib/shop')\n".to_owned() + &shops.map(shop).concat();
        fs::write(sandbox.path("world/scripts/village.luau"), script).unwrap();
        let (has_passed, printed) = run(&sandbox, "check world --strict");
        let warning = r#"village.luau:4: a sells "jelly" for 3, and b pays 5 for it"#;
        assert_eq!((!has_passed, printed.contains(warning)), (is_warned, is_warned), "{printed}");
        assert!(printed.contains("0 errors"), "{printed}");
    }
}

#[test]
fn a_script_may_warn_as_it_loads() {
    let script = "local game = require('@tessera')\nfor _ = 1, 3 do game.warn('odd\\nprices') end";
    let sandbox = starter().with("world/scripts/odd.luau", script);
    let warnings = &sandbox.json("check world")["warnings"];
    let expected = serde_json::json!([
        { "file": "world/scripts/odd.luau", "line": 2, "message": "odd\\nprices" }
    ]);
    assert_eq!(*warnings, expected);
}
