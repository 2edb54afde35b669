//! The classes and enums of a Tiled project.

use std::fs;

use serde_json::{Value, json};

use super::*;

const PROJECT: &str = "game.tiled-project";

fn project(types: &[Value]) -> String {
    json!({ "folders": ["."], "propertyTypes": types }).to_string()
}

/// A member's name may end in `:TYPE`.
fn class(name: &str, members: Value) -> Value {
    let members =
        members.as_object().unwrap().iter().map(|(name, value)| match name.split_once(':') {
            Some((name, kind)) => json!({ "name": name, "propertyType": kind, "value": value }),
            None => json!({ "name": name, "value": value }),
        });
    json!({ "name": name, "type": "class", "members": Vec::from_iter(members),
        "useAs": ["property", "layer", "object", "tile"] })
}

fn five_rats() -> String {
    project(&[class("spawner", json!({ "monster": "rat", "count": 5 }))])
}

fn objects(objects: &str) -> String {
    tmx(4, 1, &format!("<objectgroup>{objects}</objectgroup>"))
}

fn world(project: &str, map: &str, others: &[(&str, &str)]) -> World {
    let own = [("world.toml", "[spaces.a]"), (PROJECT, project), ("maps/a.tmx", map)];
    load(&[&own, others].concat()).unwrap()
}

/// Such as `5 rat, 2 wolf`.
fn spawned(world: &World) -> String {
    let each = world.spawners.iter().map(|it| format!("{} {}", it.count, world[it.monster].key));
    Vec::from_iter(each).join(", ")
}

#[test]
fn an_object_goes_before_its_template_its_tile_its_class_and_its_layer() {
    let count = |count: u32| properties(&format!("count={count}"));
    let tileset = format!(
        "<tileset tilewidth='10' tileheight='10'><tile id='0' type='spawner'>{}</tile>
        <tile id='1' type='spawner'/></tileset>",
        count(3)
    );
    let linked = "<tileset firstgid='1' source='set.tsx'/>";
    let counted = format!("<template>{linked}<object gid='1'>{}</object></template>", count(2));
    let body = format!(
        "{linked}<objectgroup>{}<object y='10' template='counted.tx'>{}</object>
        <object y='10' template='counted.tx'/><object y='10' gid='1'/><object y='10' gid='2'/>
        <object template='plain.tx'/><object template='plain.tx' type='pack'/><object class='spawner'/>
        </objectgroup><objectgroup class='spawner'><object/></objectgroup>",
        count(9),
        count(1)
    );
    let others = [
        ("maps/set.tsx", &tileset[..]),
        ("maps/counted.tx", &counted),
        ("maps/plain.tx", "<template><object type='spawner'/></template>"),
    ];
    let world = world(&five_rats(), &tmx(4, 1, &body), &others);
    assert_eq!(spawned(&world), "1 rat, 2 rat, 3 rat, 5 rat, 5 rat, 5 rat, 5 rat");
}

#[test]
fn classes_nest_and_an_enum_that_is_saved_as_a_number_gives_its_name() {
    let project = project(&[
        class("spawner", json!({ "pack:Pack": { "count": 4 } })),
        class("Pack", json!({ "count": 2, "monster:Beast": 1, "again:spawner": {} })),
        json!({ "name": "Beast", "type": "enum", "storageType": "int", "values": ["rat", "wolf"] }),
    ]);
    let with = |property: &str| {
        format!("<object type='spawner'><properties>{property}</properties></object>")
    };
    let map = objects(
        &[
            with(""),
            with("<property name='monster' type='int' propertytype='Beast' value='0'/>"),
            with("<property name='pack' type='class' propertytype='Pack'/>"),
        ]
        .concat(),
    );
    assert_eq!(spawned(&world(&project, &map, &[])), "4 wolf, 4 rat, 2 wolf");

    let map = json!({ "orientation": "orthogonal", "width": 1, "height": 1, "tilewidth": 8,
        "tileheight": 8, "layers": [{ "type": "objectgroup", "objects": [{ "type": "spawner",
        "properties": [{ "name": "pack", "type": "class", "propertytype": "Pack",
        "value": { "monster": 0 } }] }] }] });
    assert_eq!(spawned(&world(&project, &map.to_string(), &[])), "2 rat");
}

#[test]
fn tiles_layers_and_objects_block_by_their_class_if_it_is_for_them() {
    let mut for_maps = class("Cliff", json!({ "collides": true }));
    for_maps["useAs"] = json!(["map"]);
    let project = project(&[class("Rock", json!({ "collides": true })), for_maps]);
    let tiles = format!(
        "<tileset firstgid='1'><tile id='0' type='Rock'/><tile id='1' type='Cliff'/>
        <tile id='2' type='Rock'>{}</tile></tileset>{}",
        properties("collides=false"),
        layer("", "1,2,3,0")
    );
    for (map, picture) in [
        (tmx(4, 1, &tiles), "#..."),
        (
            tmx(4, 1, &(layer("class='Rock'", "0,1,0,0") + &layer("class='Cliff'", "1,0,0,0"))),
            ".#..",
        ),
        (objects("<object type='Rock' x='20' width='10' height='10'/>"), "..#."),
    ] {
        check_grid(&read(&[("a.tmx", &map), (PROJECT, &project)], "").unwrap(), picture);
    }
}

#[test]
fn a_member_that_was_left_blank_says_nothing() {
    let project = project(&[
        class("portal", json!({ "to_space": "", "to": 0, "to_x": 0, "to_y": 0 })),
        class("door", json!({ "open": true, "closes_after_seconds": 0 })),
    ]);
    let map = objects(&format!(
        "<object id='1' x='35'/><object type='door' x='5'/><object type='portal' x='15'>{}</object>
        <object type='portal' x='25'>{}</object>",
        properties("to=1"),
        properties("to_x=3")
    ));
    let world = world(&project, &map, &[]);
    let Space { portals, doors, .. } = &world.spaces[0];
    assert_eq!(Vec::from_iter(portals.iter().map(|it| it.to.x)), [3, 3]);
    assert_eq!((doors[0].open, doors[0].closes_after_ms), (true, None));
}

#[test]
fn the_project_is_found_on_disk_and_travels_with_the_world() {
    let listing = five_rats().replace(r#"["."]"#, r#"["../maps"]"#);
    let old = |file: &str| json!({ "objectTypesFile": file }).to_string();
    let xml = "<objecttypes><objecttype name='spawner'><property name='monster' default='rat'/>
        <property name='count' type='int' default='5'/></objecttype></objecttypes>";
    let json = r#"[{"name":"spawner","properties":[{"name":"monster","value":"rat"},
        {"name":"count","type":"int","value":5}]}]"#;
    for added in [
        vec![("world/a.tiled-project", five_rats())],
        vec![("world/maps/A.Tiled-Project", format!("\u{feff}{}", five_rats()))],
        vec![("a.tiled-project", five_rats())],
        vec![("a.tiled-project", project(&[])), ("world/b.tiled-project", five_rats())],
        vec![("world/art/a.tiled-project", project(&[])), ("world/tiled/a.tiled-project", listing)],
        vec![("world/a.tiled-project", old("../types.xml")), ("types.xml", xml.into())],
        vec![("world/a.tiled-project", old("types.json")), ("world/types.json", json.into())],
    ] {
        let folder = tempfile::tempdir().unwrap();
        let own =
            [("world.toml", "[spaces.a]"), ("maps/a.tmx", &objects("<object type='spawner'/>"))];
        let own = RULES.iter().chain(&own).map(|(name, text)| (format!("world/{name}"), *text));
        for (name, text) in own.chain(added.iter().map(|(name, text)| ((*name).into(), &text[..])))
        {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let content = Content::read_dir(&folder.path().join("world")).unwrap();
        for content in [Content::from_files(content.files().clone()), content] {
            let world = World::load(&content).unwrap();
            assert_eq!(spawned(&world), "5 rat", "{added:?}");
            assert!(world.warnings.iter().all(|it| it.message.starts_with("no collision")));
        }
    }
}

#[test]
fn what_is_wrong_with_a_project_is_named() {
    let map = tmx(2, 1, &layer("name='Walls'", "1,0"));
    let with = |project: &str| read(&[("a.tmx", &map[..]), (PROJECT, project)], "");
    check_refused(with("{\n<<<<<<< HEAD"), "game.tiled-project:2: not a valid Tiled project");
    let lost = with(r#"{"objectTypesFile":"gone.xml"}"#).unwrap();
    check_warnings(&lost, &["game.tiled-project: its object types, gone.xml, are missing"]);
    let two = read(&[("a.tmx", &map[..]), ("a.tiled-project", "{}"), (PROJECT, "{}")], "").unwrap();
    check_warnings(&two, &["game.tiled-project: this project is not read for a.tmx"]);
}

#[test]
fn a_tiles_collision_shape_has_the_defaults_of_its_class() {
    let project = project(&[class("Sensor", json!({ "collides": false }))]);
    let tile = |id, class| {
        format!(
            "<tile id='{id}'><objectgroup><object type='{class}' width='10' height='10'/></objectgroup></tile>"
        )
    };
    let tiles = format!(
        "<tileset firstgid='1' tilewidth='10' tileheight='10'>{}{}</tileset>{}",
        tile(0, ""),
        tile(1, "Sensor"),
        layer("", "1,2,0,0")
    );
    check_grid(&read(&[("a.tmx", &tmx(4, 1, &tiles)), (PROJECT, &project)], "").unwrap(), "#...");
}

#[test]
fn a_project_elsewhere_in_the_world_counts_if_no_other_does() {
    let (map, project) = (objects("<object type='spawner'/>"), five_rats());
    let files =
        [("world.toml", "[spaces.a]"), ("tiled/a.tiled-project", &project), ("maps/a.tmx", &map)];
    assert_eq!(spawned(&load(&files).unwrap()), "5 rat");
}
