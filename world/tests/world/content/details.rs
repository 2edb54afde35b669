//! `description`, `data`, `client`, `icon` and `sprite`.

use serde_json::json;
use tessera_world::{Entries, Sprite, World};

use super::{check_errors, check_warnings, with, with_images};

const IMAGES: [(&str, u32, u32); 4] = [
    ("assets/Potion.png", 16, 24),
    ("assets/icons.png", 64, 32),
    ("assets/people/hero.png", 48, 96),
    ("maps/tiles.png", 16, 16),
];

fn sprite(text: &str) -> Sprite {
    let world = World::load(&with_images(&[("classes.toml", text)], &IMAGES)).unwrap();
    world.entries.details("classes", "hero").unwrap().sprite.clone().unwrap()
}

fn animations(sprite: &Sprite) -> Vec<String> {
    let all = sprite.animations.iter();
    all.map(|it| format!("{} {:?} {:?} {}", it.name, it.rows, it.columns, it.frame_ms)).collect()
}

#[test]
fn an_entry_of_every_table_may_have_details() {
    let details = "description = 'Words.', data = { n = 1 }, client = ['x']";
    let entry = |keys: &str| format!("a = {{ {keys} {details} }}");
    let creature = |key: &str| format!("[{key}]\n{}", details.replace(", ", "\n"));
    let mut files = with(&[
        ("buffs.toml", &entry("")),
        ("classes.toml", &details.replace(", ", "\n")),
        ("doors.toml", &entry("area = { x = 6, y = 0 },")),
        ("factions.toml", &entry("")),
        ("items.toml", &creature("gold")),
        ("loot.toml", &format!("a = [{{ item = 'gold' }}, {{ item = 'gold', {details} }}]")),
        ("monsters.toml", &creature("wolf")),
        ("npcs.toml", &creature("guide")),
        ("portals.toml", &entry("area = { x = 1, y = 0 }, to = { x = 2, y = 0 },")),
        ("props.toml", &entry("")),
        ("skills.toml", &entry("")),
        ("spawners.toml", &entry("monster = 'rat',")),
        ("stats.toml", &entry("")),
        ("world.toml", &details.replace(", ", "\n")),
    ])
    .into_files();
    files.get_mut("world.toml").unwrap().splice(..0, (details.replace(", ", "\n") + "\n").bytes());
    let world = World::load(&super::Content::from_files(files)).unwrap();
    let mut found = Vec::new();
    for (table, _) in Entries::TABLES {
        for key in world.entries.keys(table) {
            let Some(it) = world.entries.details(table, key) else { continue };
            assert_eq!(it.description.as_deref(), Some("Words."));
            assert_eq!(
                (&it.data, it.client.as_deref()),
                (&Some(json!({ "n": 1 })), Some("[\"x\"]"))
            );
            found.push(format!("{table}:{key}"));
        }
    }
    assert_eq!(
        found.join(" "),
        "buffs:a classes:hero doors:a factions:a items:gold loot:a/2 monsters:wolf npcs:guide \
        portals:a props:a skills:a spaces:cave spawners:a stats:a world:"
    );
    assert_eq!(Vec::from_iter(world.entries.keys("factions")), ["a", "monsters", "players"]);
}

#[test]
fn an_object_has_details_and_a_fault_in_them_is_only_a_warning() {
    let long = "x".repeat(300);
    let map = format!(
        "<map width='4' height='1' tilewidth='1' tileheight='1'><objectgroup>
        <object id='1' name='smith' type='npc' x='1'><properties>
          <property name='Description'>Two\nlines {long}</property>
          <property name='data.shop.rate' value='1.5'/><property name='data.id' value='007'/>
          <property name='database' value='other'/>
          <property name='icon' value='../assets/Potion.png'/></properties></object>
        <object id='2' name='gate' type='door' x='2'><properties>
          <property name='client.open' value='true'/><property name='sprite' value='Gate_03'/>
        </properties></object></objectgroup></map>"
    );
    let files = [("world.toml", "[spaces.yard]\ncollision = 'none'"), ("maps/yard.tmx", &map)];
    let world = World::load(&with_images(&files, &IMAGES)).unwrap();
    let smith = world.entries.details("npcs", "smith").unwrap();
    assert_eq!(smith.description, Some(format!("Two\nlines {long}")));
    assert_eq!(smith.data, Some(json!({ "shop": { "rate": 1.5 }, "id": "007" })));
    assert_eq!(smith.icon.as_ref().unwrap().size, [16, 24]);
    assert_eq!(Vec::from_iter(world.entries.keys("doors")), ["yard/gate"]);
    let gate = world.entries.details("doors", "yard/gate").unwrap();
    assert_eq!(gate.client.as_deref(), Some("{\"open\":true}"));
    check_warnings(&world, &["maps/yard.tmx:8: the door with id 2: cannot use the image"]);
}

#[test]
fn a_sheet_gives_the_details_of_its_toml() {
    let details = |file, text| {
        let world = World::load(&with_images(&[(file, text)], &IMAGES)).unwrap();
        world.entries.details("items", "gem").cloned().unwrap()
    };
    let sheet = "key,Description,Icon,data.price,client.tag,sprite.image,Sprite.Width,sprite.walk,sprite.idle.row
gem,Red.,Potion.png,2.5,rare,icons.png,16,\"0, 2\",1";
    let toml = "[gem]
        description = 'Red.'
        icon = 'Potion.png'
        data.price = 2.5
        client.tag = 'rare'
        sprite = { image = 'icons.png', width = 16, walk = [0, 2], idle.row = 1 }";
    assert_eq!(details("items.csv", sheet), details("items.toml", toml));
}

#[test]
fn an_icon_is_an_image_or_a_cell() {
    for (icon, corner, size) in [
        ("'Potion.png'", [0, 0], [16, 24]),
        ("'assets\\potion.PNG'", [0, 0], [16, 24]),
        ("{ image = 'icons.png', width = 16, cell = 5 }", [16, 16], [16, 16]),
        ("{ image = 'icons.png', width = 32, height = 8, column = 1, row = 3 }", [32, 24], [32, 8]),
    ] {
        let content = with_images(&[("items.toml", &format!("a.icon = {icon}"))], &IMAGES);
        let world = World::load(&content).unwrap();
        let picture = world.entries.details("items", "a").unwrap().icon.as_ref().unwrap();
        assert_eq!((picture.corner, picture.size), (corner, size), "{icon}");
    }
}

#[test]
fn a_sprite_has_the_frames_of_the_usual_sheets() {
    let plain = sprite("sprite = 'Potion.png'");
    assert_eq!((plain.first_frame.size, &plain.directions[..]), ([16, 24], &["down"][..]));
    assert_eq!(animations(&plain), ["idle [0] [0] 150", "walk [0] [0] 150"]);

    let three = sprite("sprite = { image = 'people/hero.png', width = 16, height = 24 }");
    assert_eq!(three.directions, ["down", "left", "right", "up"]);
    assert_eq!(
        animations(&three),
        ["idle [0, 1, 2, 3] [1] 150", "walk [0, 1, 2, 3] [0, 1, 2, 1] 150"]
    );

    let own = sprite(
        "[hero.sprite]
        image = 'people/hero.png'
        width = 12
        directions = ['left', 'right']
        idle = [3]
        attack = { row = 2, frames = [1, 2], seconds = 0.05 }
        death = { row = 7, turns = false }
        cells = 1.5
        offset = [0, -2]",
    );
    assert_eq!((own.first_frame.size, own.width_cells, own.offset), ([12, 12], Some(1.5), [0, -2]));
    assert_eq!(
        animations(&own),
        [
            "idle [0, 1] [3] 150",
            "walk [0, 1] [0, 1, 2, 3] 150",
            "attack [2, 3] [1, 2] 50",
            "death [7, 7] [0, 1, 2, 3] 150"
        ]
    );
}

#[test]
fn a_fault_is_one_error_at_its_line() {
    let sheet = |keys| format!("sprite = {{ image = 'icons.png', width = 16, {keys} }}");
    let image = |path, why| format!("cannot use the image \"{path}\" in assets/: {why}");
    for (text, error) in [
        ("icon = 'gone.png'".into(), image("gone.png", "there is no such file")),
        (
            "icon = '../maps/tiles.png'".into(),
            image("../maps/tiles.png", "it lies outside assets/"),
        ),
        ("icon = 'a.svg'".into(), image("a.svg", "it is not a PNG")),
        ("icon = 'fake.png'".into(), image("fake.png", "it is not a PNG")),
        ("sprite = { image = 'gone.png', width = 8, idle = [0] }".into(), image("gone.png", "")),
        ("icon = { image = 'icons.png', width = 16, cell = 8 }".into(), "`cell` must be".into()),
        ("icon = { image = 'icons.png', cell = 0, row = 0 }".into(), "give `cell`, or".into()),
        ("icon = { image = 'icons.png', width = 65 }".into(), "`width` must be".into()),
        ("sprite = { image = 'Potion.png', width = 16 }".into(), "give `height`".into()),
        (sheet("walk = [4]"), "`walk` must be a whole number from 0 to 3".into()),
        (sheet("walk = []"), "`walk` must be a list of at least one".into()),
        (sheet("death = { row = 2 }"), "`row` must be a whole number from 0 to 1".into()),
        (
            sheet("directions = ['up', 'down', 'left']"),
            "`directions` must be a list of 1 to 2".into(),
        ),
        (sheet("run = [1]"), "unknown key \"run\"".into()),
        (format!("description = '{}'", "x".repeat(4097)), "`description` must be".into()),
        (format!("data = '{}'", "x".repeat(256 << 10)), "`data` is over the limit".into()),
    ] {
        let files = [("items.toml", &format!("[a]\n{text}")[..]), ("assets/fake.png", "text")];
        check_errors(&with_images(&files, &IMAGES), &[&format!("items.toml:2: {error}")]);
    }
}
