//! The small worlds in `tests/faults`, each of which once showed a fault.

mod bots;
mod checks;
mod potions;

use std::fs;

use crate::harness::Sandbox;

const FAULTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/faults");

#[test]
fn each_world_passes_its_tests() {
    let folders = fs::read_dir(FAULTS).unwrap().map(|entry| entry.unwrap().path());
    let worlds = Vec::from_iter(folders.filter(|folder| folder.join("tests").is_dir()));
    assert!(!worlds.is_empty());
    for world in worlds {
        let output = Sandbox::new().command("test").arg(&world).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success(), "{}: {printed}", world.display());
    }
}
