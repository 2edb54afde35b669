//! Which files of a world's folder may be served, and how many.

use std::{fs, path::Path};

use tempfile::TempDir;
use tessera_world::{World, content::Content};

use super::{check_errors, check_warnings, png, saved, with, with_images};

const SPACE: (&str, &str) = ("world.toml", "[spaces.yard]\ncollision = 'none'");

fn map_showing(image: &str) -> String {
    format!(
        "<map width='1' height='1' tilewidth='8' tileheight='8'>
        <tileset firstgid='1' tilewidth='8' tileheight='8'><image source='{image}'/></tileset>
        <layer><data encoding='csv'>1</data></layer></map>"
    )
}

fn put(folder: &TempDir, path: &str, bytes: &[u8]) {
    let path = folder.path().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

/// It takes no room on the disk.
fn put_zeros(folder: &TempDir, path: &str, bytes: u64) {
    put(folder, path, &[]);
    fs::File::create(folder.path().join(path)).unwrap().set_len(bytes).unwrap();
}

fn load(folder: &Path) -> World {
    World::load(&Content::read_dir(folder).unwrap()).unwrap()
}

fn assets(world: &World) -> Vec<&str> {
    world.art.assets.iter().map(|file| &file.path[..]).collect()
}

#[test]
fn all_under_assets_is_served_but_for_hidden_files_and_what_maps_are_made_of() {
    let folder = saved(&[
        ("world.toml", "[spaces.yard]\nmap = 'assets/Yard.map'"),
        ("assets/yard.map", "type octile\nheight 1\nwidth 1\nmap\n."),
        ("assets/draft.tmx", "<map"),
        ("assets/draft.json", r#"{ "orientation": "orthogonal" }"#),
        ("assets/game.tiled-project", r#"{ "objectTypesFile": "types.json" }"#),
        ("assets/types.json", "[]"),
        ("assets/atlas.json", r#"{ "frames": {} }"#),
        ("assets/page.html", &"<br>".repeat(100_000)),
        ("assets/sounds/ding.ogg", "OggS"),
        ("assets/.DS_Store", ""),
        ("assets/.git/config", ""),
        ("notes/plan.png", ""),
    ]);
    let served = ["assets/atlas.json", "assets/page.html", "assets/sounds/ding.ogg"];
    assert_eq!(assets(&load(folder.path())), served);
    // An upload may have any paths.
    let upload =
        with(&[("assets/../x", ""), ("assets/.env", ""), ("assets\\y", ""), ("assets/z", "")]);
    assert_eq!(assets(&World::load(&upload).unwrap()), ["assets/z"]);
}

#[test]
fn the_assets_of_a_unity_project_are_not_served() {
    let world = load(saved(&[("Assets/Player.cs", "")]).path());
    assert_eq!(assets(&world), [""; 0]);
    check_warnings(&world, &["Assets: this folder is not served"]);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_only_to_another_asset() {
    let folder = saved(&[("assets/a.txt", ""), ("assets/.secret", "")]);
    for (link, target) in [
        ("b.txt", "a.txt"),
        ("c.txt", "../classes.toml"),
        ("d", ".."),
        ("e", ".secret"),
        ("f", "gone"),
    ] {
        std::os::unix::fs::symlink(target, folder.path().join("assets").join(link)).unwrap();
    }
    let world = load(folder.path());
    assert_eq!(assets(&world), ["assets/a.txt", "assets/b.txt"]);
    let whys = ["a file outside assets/", "a link to a folder", "a hidden file", "no such file"];
    check_warnings(&world, &whys);

    let folder = saved(&[]);
    std::os::unix::fs::symlink(".", folder.path().join("assets")).unwrap();
    let world = load(folder.path());
    assert_eq!(assets(&world), [""; 0]);
    check_warnings(&world, &["assets: this is not served, as it is a link to a folder"]);
}

#[test]
fn a_map_loads_without_an_image_that_cannot_be_served() {
    let outside = tempfile::tempdir().unwrap();
    put(&outside, "far.png", &png(8, 8));
    let far = outside.path().join("far.png");
    let beside = format!("../../{}/far.png", outside.path().file_name().unwrap().display());
    let mut cases = vec![
        ("gone.png", "there is no such file"),
        ("../classes.toml", "it is not a PNG"),
        ("database.png", "it is not a PNG"),
        ("lfs.png", "it is a Git LFS pointer"),
        ("huge.png", "it is larger than the limit of 16 MiB"),
        (".drafts/a.png", "it is a hidden file"),
        (far.to_str().unwrap(), "it lies outside the world's folder"),
        (&beside, "it lies outside the world's folder"),
    ];
    cases.extend(cfg!(unix).then_some(("link.png", "it lies outside the world's folder")));
    for (image, why) in cases {
        let folder = saved(&[
            SPACE,
            ("maps/yard.tmx", &map_showing(image)),
            ("maps/database.png", "SQLite format 3"),
            ("maps/lfs.png", "version https://git-lfs.github.com/spec/v1"),
        ]);
        put(&folder, "maps/.drafts/a.png", &png(8, 8));
        put_zeros(&folder, "maps/huge.png", (16 << 20) + 1);
        #[cfg(unix)]
        std::os::unix::fs::symlink(&far, folder.path().join("maps/link.png")).unwrap();
        let content = Content::read_dir(folder.path()).unwrap();
        assert!(!content.files().keys().any(|path| path.ends_with(".png")), "{image}");
        let world = World::load(&content).unwrap();
        assert!(world.art.sceneries.is_empty());
        check_warnings(&world, &[why]);
        assert_eq!(world.warnings[0].line, Some(2));
    }
}

#[test]
fn a_maps_image_is_read_unless_its_space_has_no_art() {
    for (setting, count) in [("", 1), ("art = false", 0)] {
        let map = map_showing("..\\Art\\tiles.PNG");
        let folder = saved(&[SPACE, ("world.toml", setting), ("maps/yard.tmx", &map)]);
        put(&folder, "art/tiles.png", &png(8, 8));
        let content = Content::read_dir(folder.path()).unwrap();
        assert_eq!(content.files().keys().filter(|it| it.starts_with("Art/")).count(), count);
        let stored = World::load(&Content::from_files(content.into_files())).unwrap();
        assert_eq!((stored.art.sceneries.len(), stored.art.assets.len()), (count, 0));
        check_warnings(&stored, &[]);
    }
}

#[test]
fn assets_past_a_limit_are_refused() {
    let refusal = |sizes: &[u64]| {
        let folder = saved(&[]);
        (0..).zip(sizes).for_each(|(at, &size)| put_zeros(&folder, &format!("assets/{at}"), size));
        Content::read_dir(folder.path()).err().unwrap().message
    };
    assert_eq!(refusal(&[1 << 40]), "it is larger than the limit of 16 MiB");
    assert!(refusal(&[15 << 20; 9]).ends_with("limited to 10000 files and 128 MiB"));

    let mut files = with(&[]).into_files();
    files.extend((0..10_000).map(|number| (format!("assets/{number}"), Vec::new())));
    assert_eq!(World::load(&Content::from_files(files.clone())).unwrap().art.assets.len(), 10_000);
    files.insert("assets/z".into(), Vec::new());
    check_errors(&Content::from_files(files), &["assets/z: a world's assets and images are"]);
}

#[test]
fn without_art_a_world_keeps_its_rules_and_its_data() {
    let content = with_images(
        &[
            ("world.toml", "[spaces.yard]\nmap = 'assets/yard.tmx'\ncollision = 'none'"),
            ("assets/yard.tmx", &map_showing("../tiles.png")),
            ("items.toml", "gem = { icon = 'gem.png', data = 5 }"),
            ("texts/ko.toml", ""),
        ],
        &[("assets/gem.png", 8, 8), ("tiles.png", 8, 8)],
    );
    assert_eq!(World::load(&content).unwrap().art.sceneries.len(), 1);
    let content = content.without_art();
    assert_eq!(
        Vec::from_iter(content.files().keys()),
        [
            "assets/yard.tmx",
            "classes.toml",
            "items.toml",
            "maps/town.map",
            "monsters.toml",
            "world.toml"
        ]
    );
    let world = World::load(&content).unwrap();
    assert_eq!(world.entries.details("items", "gem").unwrap().data, Some(5.into()));
    check_warnings(&world, &[]);
}
