//! Maps in a world: their objects, their coordinates, and the files that travel with them.

use std::fs;

use tessera_world::{Area, Door};

use super::*;

/// A point in that column of the first row.
fn object(id: u32, column: u32, attributes: &str, pairs: &str) -> String {
    format!(
        "<object id='{id}' x='{column}5' y='5' {attributes}><point/>{}</object>\n",
        properties(pairs)
    )
}

/// Its last cell is a wall, and its first object is on line 3.
fn town(objects: &[String]) -> String {
    let walls = layer("name='Walls'", "0,0,0,0,0,1");
    tmx(6, 1, &format!("{walls}<objectgroup>\n{}</objectgroup>", objects.concat()))
}

fn row(x: i32, width: u16) -> Area {
    Area { x, y: 0, width, height: 1 }
}

#[test]
fn objects_give_the_start_spawners_portals_safe_areas_and_doors() {
    let cellar = town(&[object(1, 3, "name='Stairs'", "")]);
    let town = town(&[
        object(1, 1, "type='Start'", ""),
        object(
            2,
            2,
            "type='spawner' name='rats'",
            "monster=rat count=3 respawnSeconds=2.5 tint=red",
        ),
        object(3, 3, "class='portal'", "to_space=cellar to=stairs"),
        object(4, 4, "type='portal'", "to=1"),
        object(5, 0, "type='portal'", "to_x=2 to_y=0"),
        object(6, 5, "type='door' name='east gate'", "by_hand=False closes_after_seconds=2"),
        "<object id='7' type='SafeArea' x='8' width='20' height='10'/>".into(),
    ]);
    let files = [
        ("world.toml", "[spaces.cellar]\n[spaces.town]"),
        ("maps/town.tmx", &town),
        ("maps/cellar.tmx", &cellar),
    ];
    let world = load(&files).unwrap();
    let (id, town) = (world.space_id("town").unwrap(), &world.spaces[1]);
    assert_eq!(world.start_of(1), (id, Cell::new(1, 0)));
    let [rats] = &world.spawners[..] else { panic!("{:?}", world.spawners) };
    assert_eq!((&rats.key[..], rats.count, rats.respawn_ms), ("town:rats", 3, 2500));
    let portals =
        town.portals.iter().map(|it| (it.area.first().x, &world[it.to_space].key[..], it.to.x));
    assert_eq!(Vec::from_iter(portals), [(3, "cellar", 3), (4, "town", 1), (0, "town", 2)]);
    assert_eq!(town.safe_areas, [row(1, 2).into()]);
    let gate = Door {
        key: "east_gate".into(),
        area: row(5, 1).into(),
        open: false,
        by_hand: false,
        closes_after_ms: Some(2000),
    };
    assert_eq!((&town.doors[..], town.grid().walkable_count()), (&[gate][..], 6));
}

#[test]
fn a_fault_in_an_object_is_named_unless_objects_are_turned_off() {
    for (column, class, pairs, expected) in [
        (0, "spawner", "", "`monster` is missing"),
        (0, "spawner", "monster=bat", r#"there is no monster "bat""#),
        (0, "spawner", "monster=rat count=many", "`count` must be a whole number"),
        (0, "portal", "to=attic", r#"there is no object "attic" in the map of "town""#),
        (0, "portal", "", "`to` is missing; if the map's objects are not meant for Tessera, give"),
        (0, "portal", "to=9", "`to` lies in a portal"),
        (5, "start", "", r#"the area has no walkable cell of "town""#),
        (
            7,
            "safe_area",
            "",
            r#"the area has no walkable cell of "town", which spans x 0 to 5, y 0 to 0"#,
        ),
        (7, "door", "", "the door runs off the map"),
    ] {
        let map = town(&[object(9, column, &format!("type='{class}'"), pairs)]);
        let with = |world| load(&[("world.toml", world), ("maps/town.tmx", &map)]);
        check_refused(
            with("[spaces.town]"),
            &format!("maps/town.tmx:3: the {class} with id 9: {expected}"),
        );
        assert!(with("spaces.town.objects = false").is_ok());
    }
}

#[test]
fn doors_are_in_the_order_of_their_keys_and_keep_apart() {
    let map = town(&[
        object(1, 0, "type='door' name='b'", ""),
        object(2, 1, "type='door' name='b'", ""),
        object(3, 2, "type='door'", ""),
    ]);
    let with = |doors| {
        load(&[("world.toml", "[spaces.town]"), ("maps/town.tmx", &map), ("doors.toml", doors)])
    };
    let world = with("c = { area = { x = 5, y = 0 }, open = true }").unwrap();
    let doors = world.spaces[0].doors.iter().map(|door| (&door.key[..], door.open));
    assert_eq!(
        Vec::from_iter(doors),
        [("b-1", false), ("b-2", false), ("c", true), ("door-3", false)]
    );
    check_refused(
        with("c.area = { x = 2, y = 0 }"),
        "maps/town.tmx:5: the door with id 3: the door shares a cell",
    );
    check_refused(
        with("b-1.area = { x = 4, y = 0 }"),
        r#"maps/town.tmx:3: the door with id 1: "b-1" is already"#,
    );
    check_refused(
        with("\nc.area = { x = 4, y = 0, width = 33 }"),
        "doors.toml:2: a door is at most 32 cells",
    );
    check_refused(with("[c]"), "doors.toml:1: `area` is missing");
}

#[test]
fn positions_are_in_the_coordinates_of_the_map() {
    let check = |file, text: &str, options, area, expected: [i32; 4]| {
        let world = format!("spaces.a = {{ {options} safe_areas = [{{ {area} }}] }}");
        let Area { x, y, width, height } =
            load(&[("world.toml", &world), (file, text)]).unwrap().spaces[0].safe_areas[0].bounds();
        assert_eq!([x, y, width.into(), height.into()], expected);
    };
    let unity = "-2\n0\n-1\n1\n000\n000\n000";
    check("maps/a.txt", unity, "", "x = -2, y = 1", [0, 0, 1, 1]);
    check("maps/a.txt", unity, "", "x = -1, y = -1, width = 2, height = 2", [1, 1, 2, 2]);
    let infinite =
        tmx(9, 9, &layer("", "<chunk x='-16' y='32' width='2' height='2'>1,1,1,1</chunk>"));
    check(
        "maps/a.tmx",
        &infinite.replace("<map", "<map infinite='1'"),
        "",
        "x = -15, y = 32",
        [1, 0, 1, 1],
    );
    let mesh = "v 100 0 -8\nv 100 0 0\nv 108 0 0\nv 108 0 -8\nf 1 2 3 4";
    check("maps/a.obj", mesh, "cell_size = 2,", "x = 103.9, z = -8", [1, 0, 1, 1]);
    check(
        "maps/a.obj",
        mesh,
        "cell_size = 2, handedness = 'left',",
        "x = 102, z = -8, width = 4, depth = 2",
        [1, 3, 2, 1],
    );
}

#[test]
fn a_world_names_its_rule_and_keeps_its_warnings() {
    let map = tmx(2, 1, &layer("name='Trees'", "1,0"));
    let with = |world| load(&[("world.toml", world), ("maps/a.tmx", &map)]);
    assert_eq!(with("[spaces.a]").unwrap().warnings.len(), 1);
    let world = with("spaces.a.collision = 'tile-layer:Trees'").unwrap();
    assert_eq!((world.spaces[0].grid().walkable_count(), world.warnings.len()), (1, 0));
    check_refused(
        with("[spaces.a]\nslope = 90"),
        "world.toml:2: `slope` must be a number from 0 to 85",
    );
}

#[test]
fn tilesets_and_templates_travel_with_a_world_and_art_does_not() {
    let map =
        tmx(2, 1, "<objectgroup><object template='..\\..\\shared\\rock.tx' y='10'/></objectgroup>");
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in [
        ("world/World.toml", "[spaces.a]"),
        ("world/classes.toml", "[hero]"),
        ("world/secrets.toml", ""),
        ("world/maps/a.TMX", &map),
        ("world/maps/a.png", ""),
        ("world/maps/draft.tmx", &map),
        (
            "Shared/Rock.tx",
            "<template><tileset firstgid='1' source='set.tsx'/><object gid='1'/></template>",
        ),
        (
            "Shared/set.tsx",
            "<tileset tilewidth='10' tileheight='10'><image source='set.png'/><tile id='0' type='solid'/></tileset>",
        ),
        ("Shared/set.png", ""),
    ] {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let content = Content::read_dir(&folder.path().join("world")).unwrap();
    let paths =
        ["../shared/rock.tx", "../shared/set.tsx", "classes.toml", "maps/a.tmx", "world.toml"];
    assert_eq!(Vec::from_iter(content.files().keys()), paths);
    let on_one_map = content
        .on_one_map(&folder.path().join("world/maps/draft.tmx"), &options(""), Some(0))
        .unwrap();
    drop(folder);
    for content in [content, on_one_map] {
        let world = World::load(&Content::from_files(content.files().clone())).unwrap();
        assert_eq!(*world.spaces[0].grid(), Grid::from_ascii("#."));
    }
}

#[test]
fn a_missing_tileset_on_a_windows_drive_is_shown_as_the_map_names_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.tmx");
    fs::write(&path, tmx(1, 1, "<tileset source='C:/Art/set.tsx'/>")).unwrap();
    let error = Map::read(&path, &options("")).unwrap_err();
    assert_eq!(error.message, "the tileset C:/Art/set.tsx is missing");
}
