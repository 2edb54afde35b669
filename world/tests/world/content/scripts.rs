use tessera_world::{
    World,
    content::{Content, read_tests},
};

use super::{check_errors, saved, with};

#[test]
fn scripts_are_content_and_tests_and_types_are_not() {
    let folder = saved(&[
        ("Scripts/town.luau", "\u{feff}local a\r\nlocal b\r"),
        ("Scripts/lib/shop.luau", "return {}"),
        ("Scripts/.#town.luau", "?"),
        ("Scripts/types.d.luau", "?"),
        ("Scripts/notes.md", "?"),
        ("types/tessera.luau", "?"),
        ("tests/town.luau", "-- A test"),
        ("npcs.toml", "elder.at = { x = 2, y = 0 }"),
    ]);
    let content = Content::read_dir(folder.path()).unwrap();
    let scripts = World::load(&content).unwrap().scripts;
    assert_eq!(
        Vec::from_iter(scripts.iter().map(|it| (&it.path[..], &it.text[..]))),
        [("scripts/lib/shop.luau", "return {}\n"), ("scripts/town.luau", "local a\nlocal b\n")]
    );
    assert_eq!(content.files().len(), super::FILES.len() + 3);
    let [test] = &read_tests(folder.path()).unwrap()[..] else { panic!("not one test") };
    assert_eq!(test.shown_path, folder.path().join("tests/town.luau").display().to_string());

    let map = folder.path().join("maps/town.map");
    let bare = World::load(&content.on_one_map(&map, &Default::default(), None).unwrap()).unwrap();
    assert!(bare.scripts.is_empty() && bare.spawners.is_empty());
}

#[test]
fn a_script_that_would_not_be_read_is_refused() {
    for name in ["scripts/town.lua", "scripts/town.luau.txt", "scripts/town.LUAU"] {
        let error = Content::read_dir(saved(&[(name, "")]).path()).unwrap_err();
        assert!(error.file.ends_with(name) && error.message.contains("end its name in .luau"));
    }
}

#[test]
fn scripts_have_their_limits() {
    let (large, nul) = (" ".repeat(1 << 20), "local a\n\0");
    check_errors(
        &with(&[("scripts/a.luau", &large), ("scripts/b.luau", nul)]),
        &[
            "scripts/a.luau: larger than the limit of 1024 KiB",
            "scripts/b.luau:2: this is not UTF-8",
        ],
    );
    let names = Vec::from_iter((0..1025).map(|number| format!("scripts/{number}.luau")));
    let many = Vec::from_iter(names.iter().map(|name| (&name[..], "")));
    check_errors(&with(&many), &["scripts: over the limit of 1024 files"]);
}

#[cfg(unix)]
#[test]
fn a_loop_of_links_ends() {
    let folder = saved(&[("scripts/a.luau", "")]);
    std::os::unix::fs::symlink(".", folder.path().join("scripts/again")).unwrap();
    assert!(Content::read_dir(folder.path()).unwrap_err().message.contains("16 folders deep"));
}
