//! The demo's own tests, a file at a time so that they run side by side.

use std::{fs, path::Path};

use crate::harness::Sandbox;

const DEMO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../worlds/demo");

fn check(file: &str) {
    let output = Sandbox::new().command("test").args([DEMO, file]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

macro_rules! files {
    ($($name:ident),*) => {
        $(#[test]
        fn $name() {
            check(concat!("tests/", stringify!($name), ".luau"));
        })*

        const FILES: &[&str] = &[$(concat!(stringify!($name), ".luau")),*];
    };
}

files! {
    auction, bank, barrow, cleric, commands, crafting, daily_quests, dialogue, escort, friends,
    granary, guards, guild, hound, leaderboard, mail, mining, panel, potion, quests, rogue, shop,
    targets, trainer
}

#[test]
fn no_file_is_left_out() {
    let files = fs::read_dir(Path::new(DEMO).join("tests")).unwrap();
    let mut names = Vec::from_iter(files.map(|file| file.unwrap().file_name()));
    // The files in `lib` are shared by the others, and declare no tests.
    names.retain(|name| name != "lib");
    names.sort();
    assert_eq!(names, FILES);
}

#[test]
fn it_passes_its_check_with_no_warning() {
    let output = Sandbox::new().command("check --strict").arg(DEMO).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "0 errors, 0 warnings\n");
}
