//! `tessera library`, on new worlds and on one that release 0.1.0 wrote.

use std::{collections::BTreeMap, fs, path::Path};

use sha2::{Digest, Sha256};

use super::{check_lines, starter_with};
use crate::harness::Sandbox;

const FIRST_STARTER: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/releases/0.1.0/worlds/starter");
const SHOP: &str = "scripts/lib/shop.luau";
const TYPES: &str = "types/tessera/test.luau";
const PANEL: &str = "scripts/lib/panel.luau";

fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            let inner = files_in(&entry.path()).into_iter();
            files.extend(inner.map(|(path, bytes)| (format!("{name}/{path}"), bytes)));
        } else {
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    files
}

/// In `w`.
fn first_starter() -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, bytes) in files_in(FIRST_STARTER.as_ref()) {
        let path = sandbox.path("w").join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    sandbox
}

fn read(sandbox: &Sandbox, path: &str) -> String {
    fs::read_to_string(sandbox.path("w").join(path)).unwrap()
}

fn edit(sandbox: Sandbox, path: &str, change: impl FnOnce(String) -> String) -> Sandbox {
    let text = change(read(&sandbox, path));
    sandbox.with(&format!("w/{path}"), &text)
}

/// Each file that is not current, as `PATH STATUS`.
fn differing(sandbox: &Sandbox) -> Vec<String> {
    let report = sandbox.json("library w");
    let files = report["files"].as_array().unwrap().iter().filter(|it| it["status"] != "current");
    files.map(|it| format!("{} {}", it["path"], it["status"]).replace('"', "")).collect()
}

#[test]
fn an_old_world_is_shown_its_changes_and_gets_them_only_on_request() {
    let sandbox = first_starter();
    let (status, text) = sandbox.run("library w");
    let expected =
        [format!("--- a/{TYPES}\n+++ b/{TYPES}\n@@"), format!("{PANEL}: new"), "+\tskip: ".into()];
    assert!(status == 0 && expected.iter().all(|part| text.contains(part)), "{text}");
    assert_eq!(files_in(&sandbox.path("w")), files_in(FIRST_STARTER.as_ref()));

    let (status, text) = sandbox.run("library w --update");
    assert!(status == 0 && text.contains(&format!("{TYPES}: updated")), "{text}");
    check_lines(sandbox.run("library w"), 0, &["The library is up to date."]);
    assert_eq!(read(&sandbox, ".tessera-library"), read(&starter_with(&[]), ".tessera-library"));
    assert_eq!(sandbox.json("test w")["failed"], 0);
}

#[test]
fn what_a_studio_wrote_stays_until_it_is_named() {
    let sandbox = edit(first_starter(), TYPES, |text| text + "-- Ours.\n");
    let sandbox = sandbox.with(&format!("w/{PANEL}"), "return 'our own panel'");
    let kept = [format!("{PANEL} conflict"), format!("{TYPES} conflict")];
    for _ in 0..2 {
        assert_eq!(sandbox.run("library w --update").0, 0);
        assert_eq!(differing(&sandbox), kept);
    }
    assert!(read(&sandbox, TYPES).ends_with("-- Ours.\n"));

    let report = sandbox.json(&format!("library w --update --overwrite w/{TYPES}"));
    let files = report["files"].as_array().unwrap();
    let written = Vec::from_iter(files.iter().filter(|it| it["written"] == true));
    assert!(written.len() == 1 && written[0]["diff"].as_str().unwrap().contains("\n--- Ours.\n"));
    assert_eq!(differing(&sandbox), kept[..1]);
}

#[test]
fn the_hashes_tell_a_later_release_from_an_edit_and_a_deletion() {
    let earlier = "-- An earlier panel.\n";
    let sandbox = edit(starter_with(&[(PANEL, earlier)]), ".tessera-library", |hashes| {
        let line = hashes.lines().find(|line| line.ends_with(PANEL)).unwrap();
        hashes.replace(line, &format!("{:x}  {PANEL}", Sha256::digest(earlier)))
    });
    let sandbox = edit(sandbox, SHOP, |text| text + "-- Ours.\n");
    fs::remove_file(sandbox.path("w").join(TYPES)).unwrap();
    let before =
        [format!("{PANEL} outdated"), format!("{SHOP} edited"), format!("{TYPES} deleted")];
    assert_eq!(differing(&sandbox), before);
    assert_eq!(sandbox.run("library w --update").0, 0);
    assert_eq!(differing(&sandbox), before[1..]);
}

#[test]
fn line_ends_and_a_byte_order_mark_are_no_edits() {
    let windows = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let sandbox = edit(first_starter(), TYPES, windows);
    assert_eq!(sandbox.run("library w --update").0, 0);
    assert!(read(&sandbox, TYPES).starts_with("--!strict\r\n"));

    let sandbox = edit(edit(sandbox, PANEL, windows), ".tessera-library", windows);
    check_lines(sandbox.run("library w"), 0, &["The library is up to date."]);
}

#[test]
fn a_wrong_call_names_its_cause_and_writes_nothing() {
    let sandbox = first_starter();
    check_lines(sandbox.run("library . --update"), 1, &["error: . is not a world"]);
    let unknown = "error: invalid value 'shop' for '--overwrite <FILE>': expected a file of";
    check_lines(sandbox.run("library w --update --overwrite shop"), 2, &[unknown]);
    assert_eq!(sandbox.run(&format!("library w --overwrite {SHOP}")).0, 2);

    let sandbox = sandbox.with("w/.tessera-library", "\n<<<<<<< HEAD\n");
    check_lines(sandbox.run("library w --update"), 1, &["error: w/.tessera-library:2: expected"]);
    assert!(!sandbox.path("w").join(PANEL).exists());
}
