//! The second example world, Cinder Vale.

use std::{fs, path::Path};

use crate::harness::Sandbox;

const WORLD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../worlds/cinder");

#[test]
fn it_passes_its_check_and_its_tests_on_one_node_and_with_borders() {
    for command in ["check --strict", "test"] {
        let output = Sandbox::new().command(command).arg(WORLD).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    }
}

#[test]
fn its_part_of_the_library_is_current() {
    let library = Path::new(WORLD).join("../demo/scripts/lib");
    for copy in fs::read_dir(Path::new(WORLD).join("scripts/lib")).unwrap() {
        let copy = copy.unwrap();
        let original = library.join(copy.file_name());
        assert!(
            fs::read(copy.path()).unwrap() == fs::read(&original).unwrap(),
            "copy {} to worlds/cinder/scripts/lib",
            original.display()
        );
    }
}
