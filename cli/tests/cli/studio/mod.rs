//! `tessera new`, `check` and `test`, as a designer uses them.

mod library;

use std::fs;

use serde_json::Value;

use crate::harness::Sandbox;

const WORLD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/studio/world");

/// The starter in `w`, with these files added.
fn starter_with(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run("new w").0, 0);
    files.iter().fold(sandbox, |sandbox, (name, text)| sandbox.with(&format!("w/{name}"), text))
}

#[track_caller]
fn check_lines((status, text): (i32, String), expected_status: i32, starts: &[&str]) {
    let lines = Vec::from_iter(text.lines().map(str::trim));
    let are_as_expected = lines.iter().zip(starts).all(|(line, start)| line.starts_with(start));
    assert!(are_as_expected && lines.len() == starts.len() && status == expected_status, "{text}");
}

#[test]
fn a_new_world_passes_its_check_and_its_tests() {
    let sandbox = starter_with(&[]);
    check_lines(sandbox.run("check w --strict"), 0, &["0 errors, 0 warnings"]);
    assert!(sandbox.json("test w")["passed"].as_u64() > Some(0));

    let settings: Value =
        serde_json::from_slice(&fs::read(sandbox.path("w/.luaurc")).unwrap()).unwrap();
    let types = sandbox.path("w").join(settings["aliases"]["tessera"].as_str().unwrap());
    assert!(types.join("init.luau").is_file() && types.join("test.luau").is_file());
}

#[test]
fn new_leaves_alone_what_is_there() {
    let sandbox = Sandbox::new().with("notes", "mine");
    check_lines(sandbox.run("new ."), 1, &["error: . is not empty"]);
    check_lines(sandbox.run("new notes"), 1, &["error: cannot use notes as a folder"]);
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 1);
    fs::create_dir(sandbox.path("empty")).unwrap();
    assert_eq!(sandbox.run("new empty").0, 0);
}

#[test]
fn check_lists_the_errors_of_data_and_scripts_together() {
    let sandbox = starter_with(&[
        ("npcs.toml", "[cook]\nat = 'kitchen'\nspeed = -1"),
        ("scripts/a.luau", "\u{feff}local a = 1\r\nlocal b = )\r\n"),
        ("scripts/b.luau", "\n\nrequire('@tessera').on_interact('cook', print)"),
    ]);
    let expected = ["w/npcs.toml:2: ", "w/npcs.toml:3: ", "w/scripts/a.luau:2: ", "3 errors, 0 w"];
    check_lines(sandbox.run("check w"), 1, &expected);
    check_lines(sandbox.run("test w"), 1, &[&expected[..3], &["3 errors; no test"]].concat());

    fs::remove_file(sandbox.path("w/npcs.toml")).unwrap();
    let (status, text) = sandbox.run("check w --json");
    let errors = &serde_json::from_str::<Value>(&text).unwrap()["errors"];
    assert_eq!((status, &errors[0]["line"], &errors[1]["line"]), (1, &2.into(), &3.into()));
    check_lines(sandbox.run("check nowhere"), 1, &["nowhere: ", "1 error, 0 warnings"]);
}

#[test]
fn a_wrong_name_in_a_hook_fails_the_check_but_the_world_still_runs() {
    let script = "require('@tessera').on_timer('never', function(me)\nme:count('potoin') end)";
    let sandbox = starter_with(&[("scripts/a.luau", script)]);
    let finding = "w/scripts/a.luau:2: the world has no item `potoin`; did you mean `potion`?";
    check_lines(sandbox.run("check w"), 1, &[finding, "1 error, 0 warnings"]);
    assert_eq!(sandbox.run("test w").0, 0);
}

#[test]
fn what_nobody_can_reach_fails_only_a_strict_check() {
    let sandbox = starter_with(&[
        (
            "world.toml",
            "[spaces.village]\n[spaces.isle]\nmap = 'maps/village.tmx'\nobjects = false",
        ),
        ("spawners.toml", "\nlost = { monster = 'slime', space = 'isle' }"),
    ]);
    let expected = ["warning: w/spawners.toml:2: nobody can reach", "0 errors, 1 warning"];
    check_lines(sandbox.run("check w"), 0, &expected);
    check_lines(sandbox.run("check w --strict"), 1, &expected);
}

#[test]
fn every_call_of_the_api_works_on_one_node_and_with_hand_offs() {
    let sandbox = Sandbox::new();
    let output = sandbox.command("test --json").arg(WORLD).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["passed"], 12);
    for test in report["tests"].as_array().unwrap() {
        let [alone, apart] = [0, 1].map(|run| test["runs"][run]["hand_offs"].as_u64().unwrap());
        assert!(alone == 0 && apart > 0, "{test}");
    }
}

#[test]
fn a_test_reads_creatures_and_aims_skills() {
    let world = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/studio/creatures");
    let output = Sandbox::new().command("test").arg(world).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && text.contains("4 passed"), "{text}");
}

#[test]
fn a_test_uses_the_panels_of_the_library() {
    let sandbox = starter_with(&[
        ("scripts/stall.luau", include_str!("panel/script.luau")),
        ("tests/stall.luau", include_str!("panel/test.luau")),
    ]);
    check_lines(sandbox.run("test w stall.luau"), 0, &["ok ", "ok ", "2 passed"]);
}

#[test]
fn a_mistake_in_a_call_is_named() {
    let cases = [
        ("t.set_clock(1800000000000)", "1800000000000 s from 1970 is not in the years"),
        ("t.wait(1) t.skip(-5)", "only a test's first call can put the clock back"),
        ("t.record('stok', 'a')", "there is no table \"stok\""),
        ("t.page('stock', { sort = 'a' })", "a page's query has no \"sort\""),
        (
            "t.put('stock', { a = string.rep('a', 9000) })",
            "the record \"a\" was refused as \"too_long",
        ),
        (
            "t.player('Ada', { stacks = { { item = 'potion', bound = true } } })",
            "\"potion\" stacks",
        ),
        ("t.player('Ada'):equip({})", "{} is neither the key of an item nor a stack"),
        ("t.wiat(1)", "attempt to call a nil value: `t.test` or `t.wiat` is nil"),
        ("t.together({ 1 }, function() t.equal(1, 2) end)", "expected 2, but got 1"),
    ];
    let tests = cases.map(|(body, _)| format!("\nt.test({body:?}, function() {body} end)"));
    let sandbox = starter_with(&[
        ("scripts/stock.luau", "require('@tessera').table('stock')"),
        ("tests/bad.luau", &format!("local t = require('@tessera/test'){}", tests.concat())),
    ]);
    let (status, text) = sandbox.run("test w bad.luau");
    for ((_, message), line) in cases.iter().zip(2..) {
        assert!(status == 1 && text.contains(&format!("bad.luau:{line}: {message}")), "{text}");
    }
}

#[test]
fn a_failure_names_its_line_and_its_cause() {
    let tests = r#"local t = require("@tessera/test")
        local helper = require("./helper")
        t.test("a", function() print("hi", { 1 }) t.equal({ a = 1 }, { a = 2 }) end)
        t.test("b", function() helper(t.player("Ada")) end)
        t.test("c", function() while true do pcall(function() while true do end end) end end)
        t.test("d", function() pcall(t.player("Ada").use, t.player("Bob", { items = { potion = 1 } }), "potion") end)
        t.test("e", function() t.player("Ada"):expect_event("none", 1) end)
        t.test("f", function() t.refused("dead", function() t.player("Ada"):respawn() end) end)
        t.test("g", function() t.player("Ada", { items = { sword = 25 } }) end)
        t.test("h", function() t.player("Ada"):near("slim") end)
        t.test("i", function() assert(os or io) end)
        t.test("j", function() while true do pcall(t.wait, 60) end end)"#;
    let sandbox = starter_with(&[
        ("tests/bad.luau", tests),
        ("tests/helper.luau", "return function(player)\nplayer:use('potion')\nend"),
        ("scripts/bad.luau", "require('@tessera').on_use('potion', function()\nerror('oh') end)"),
    ]);
    let expected = [
        "FAIL  tests/bad.luau: a",
        "w/tests/bad.luau:3: expected { a = 2 }, but got { a = 1 }",
        "printed: hi { 1 }",
        "FAIL  tests/bad.luau: b",
        "w/tests/helper.luau:2: Ada's use was refused as \"not_owned\"",
        "called from w/tests/bad.luau:4",
        "FAIL  tests/bad.luau: c",
        "w/tests/bad.luau:5: this was cut off as an endless loop",
        "FAIL  tests/bad.luau: d",
        "w/tests/bad.luau:6: a script failed: scripts/bad.luau:2: oh",
        "FAIL  tests/bad.luau: e",
        "w/tests/bad.luau:7: Ada got no event \"none\"",
        "FAIL  tests/bad.luau: f",
        "w/tests/bad.luau:8: Ada's respawn was refused as \"not_dead\", not as \"dead\"",
        "FAIL  tests/bad.luau: g",
        "w/tests/bad.luau:9: these items need 25 slots, and a bag has 24",
        "FAIL  tests/bad.luau: h",
        "w/tests/bad.luau:10: there is no kind \"slim\"",
        "FAIL  tests/bad.luau: i",
        "w/tests/bad.luau:11: assertion failed",
        "FAIL  tests/bad.luau: j",
        "w/tests/bad.luau:12: the test was cut off after 15 minutes",
        "0 passed, 10 failed",
    ];
    check_lines(sandbox.run("test w bad.luau"), 1, &expected);
}

#[test]
fn tests_that_cannot_be_loaded_or_found_are_no_pass() {
    let sandbox = starter_with(&[]);
    check_lines(sandbox.run("test w zzz"), 1, &["w/tests: no test has \"zzz\"", "1 error; "]);
    let sandbox = sandbox
        .with("w/tests/a.luau", "\nrequire('../scripts/village')")
        .with("w/tests/b.luau", "\n\nlocal = 1")
        .with("w/tests/c.luau", "require('./b')");
    let expected = ["w/tests/a.luau:2: there is no file", "w/tests/b.luau:3: ", "2 errors; "];
    check_lines(sandbox.run("test w"), 1, &expected);
}
