//! What a Tiled map shows.

use tessera_world::{Scenery, SceneryTile, World};

use super::{check_warnings, with_images};

/// Three columns and two rows of 8 pixels, with a margin of 1 and a spacing of 2.
const SHEET: &str = "<tileset firstgid='1' tilewidth='8' tileheight='8' margin='1' spacing='2'>
    <image source='sheet.png' trans='ff00ff'/>
    <tile id='2'><animation><frame tileid='0' duration='100'/><frame tileid='5' duration='50'/>
    </animation></tile></tileset>";
const TREES: &str = "<tileset tilewidth='16' tileheight='24'><tileoffset x='-4' y='2'/>
    <tile id='0'><image source='../maps/tree.png'/></tile>
    <tile id='7' x='8' y='4' width='8' height='12'><image source='../maps/tree.png'/></tile>
    </tileset>";
const ACROSS: u32 = 1 << 31;
const DOWN: u32 = 1 << 30;
const DIAGONALLY: u32 = 1 << 29;

fn world(map: &str) -> World {
    let files = [
        ("world.toml", "[spaces.yard]\nmap = 'maps/yard'\ncollision = 'none'"),
        ("maps/yard", map),
        ("tilesets/trees.tsx", TREES),
    ];
    let images = [("maps/sheet.png", 30, 20), ("maps/tree.png", 16, 24)];
    World::load(&with_images(&files, &images)).unwrap()
}

#[track_caller]
fn scenery(map: &str) -> Scenery {
    let mut world = world(map);
    check_warnings(&world, &[]);
    world.art.sceneries.remove("yard").unwrap()
}

fn tmx(attributes: &str, layers: &str) -> String {
    format!(
        "<map width='4' height='1' tilewidth='8' tileheight='8' {attributes}>{SHEET}
        <tileset firstgid='10' source='../tilesets/trees.tsx'/>{layers}</map>"
    )
}

fn layer(attributes: &str, gids: [u32; 4]) -> String {
    let gids = gids.map(|it| it.to_string()).join(",");
    format!("<layer {attributes}><data encoding='csv'>{gids}</data></layer>")
}

/// Each frame's corner and size in its image, and its time.
fn frames(tile: &SceneryTile) -> Vec<([u32; 2], [u32; 2], u32)> {
    tile.frames.iter().map(|(picture, ms)| (picture.corner, picture.size, *ms)).collect()
}

fn placements(scenery: &Scenery) -> Vec<[i32; 6]> {
    scenery.tiles.iter().map(|tile| tile.placement.map(|it| it.round() as i32)).collect()
}

#[test]
fn tiles_are_cut_from_sheets_and_collections() {
    let layers = layer("", [5, 5, 9, 3]) + &layer("", [10, 17, 0, 5]);
    let scenery = scenery(&tmx("backgroundcolor='#102030' renderorder='left-up'", &layers));
    assert_eq!((scenery.cell_size, scenery.background_argb), ([8, 8], 0xff10_2030));
    assert!(scenery.draws_upward && scenery.draws_leftward);
    assert_eq!(scenery.layers[0].runs, [[0, 0, 2, 0], [0, 3, 1, 1]]);
    assert_eq!(scenery.layers[1].runs, [[0, 0, 1, 2], [0, 1, 1, 3], [0, 3, 1, 0]]);
    assert_eq!(
        Vec::from_iter(scenery.tiles.iter().map(frames)),
        [
            vec![([11, 11], [8, 8], 0)],
            vec![([1, 1], [8, 8], 100), ([21, 11], [8, 8], 50)],
            vec![([0, 0], [16, 24], 0)],
            vec![([8, 4], [8, 12], 0)],
        ]
    );
    assert_eq!(scenery.tiles[0].frames[0].0.transparent_rgb, Some(0xff_00ff));
    assert_eq!(
        placements(&scenery)[1..],
        [[8, 0, 0, 8, 0, 0], [16, 0, 0, 24, -4, -14], [8, 0, 0, 12, -4, -2]]
    );
}

#[test]
fn flips_are_in_the_placement() {
    let gids = [1 | ACROSS, 1 | DOWN, 1 | DIAGONALLY | ACROSS, 10 | DIAGONALLY];
    assert_eq!(
        placements(&scenery(&tmx("", &layer("", gids)))),
        [[-8, 0, 0, 8, 8, 0], [8, 0, 0, -8, 0, 8], [0, 8, -8, 0, 8, 0], [0, 16, 24, 0, -4, -6]]
    );
}

#[test]
fn groups_pass_on_their_effects() {
    let layers = format!(
        "<group opacity='0.5' offsetx='3' tintcolor='#ff8000' parallaxx='0.5'>{}</group>
        <group visible='0'>{}</group>",
        layer("opacity='0.5' offsetx='1' offsety='-2' tintcolor='#80ffff'", [1; 4]),
        layer("", [2; 4]),
    );
    let scenery = scenery(&tmx("parallaxoriginx='4'", &layers));
    let [layer] = &scenery.layers[..] else { panic!("{scenery:?}") };
    assert_eq!((layer.opacity, layer.tint_rgb), (0.25, 0x80_8000));
    assert_eq!((layer.offset, layer.lag, scenery.tiles.len()), ([2.0, -2.0], [0.5, 0.0], 1));
}

#[test]
fn names_properties_and_order_say_what_is_drawn_and_what_is_above() {
    let flagged = |name, property, value| {
        let flag =
            format!("<properties><property name='{property}' value='{value}'/></properties>");
        layer(&format!("name='{name}'"), [1; 4]).replace("<data", &(flag + "<data"))
    };
    let named = |name| flagged(name, "other", true);
    for (layers, expected) in [
        (
            named("Ground") + &named("Above Player") + &named("Overgrowth"),
            &[false, true, false][..],
        ),
        (named("Collision") + &flagged("Collision", "art", true), &[false]),
        (flagged("Notes", "art", false) + &flagged("Roofs", "Above", true), &[true]),
        (format!("<objectgroup name='Objects'/>{}", named("Ground")), &[false]),
        (
            format!(
                "<objectgroup name='Characters'/>{}{}",
                named("A"),
                flagged("B", "above", false)
            ),
            &[true, false],
        ),
    ] {
        let above = scenery(&tmx("", &layers)).layers.into_iter().map(|it| it.is_above);
        assert_eq!(Vec::from_iter(above), expected, "{layers}");
    }
}

#[test]
fn tile_objects_and_images_are_drawn_but_spawners_are_not() {
    let layers = "<imagelayer offsetx='5' repeatx='1'><image source='tree.png'/></imagelayer>
        <objectgroup>
        <object gid='1' x='16' y='8' width='16' height='8' rotation='90'/>
        <object gid='2' x='0' y='4'/>
        <object gid='4' visible='0'/>
        <object x='1' y='1' width='8' height='8'/>
        <object gid='5' type='spawner' y='8'><properties><property name='monster' value='rat'/>
        </properties></object></objectgroup>";
    let scenery = scenery(&tmx("", layers));
    let [image, objects] = &scenery.layers[..] else { panic!("{scenery:?}") };
    assert_eq!(
        (&image.objects[..], image.offset, image.repeats),
        (&[0][..], [5.0, 0.0], [true, false])
    );
    assert_eq!(objects.objects, [1, 2]);
    assert_eq!(
        placements(&scenery),
        [[16, 0, 0, 24, 0, 0], [8, 0, 0, 8, 0, -4], [0, 16, -8, 0, 24, 8]]
    );
}

#[test]
fn an_infinite_map_starts_at_its_first_cell_and_json_reads_as_tmx() {
    let chunks = "<layer><data encoding='csv'>
        <chunk x='0' y='-2' width='2' height='2'>3,0,1,1</chunk>
        <chunk x='-2' y='-2' width='2' height='2'>0,1,0,1</chunk></data></layer>
        <imagelayer><image source='tree.png' trans='000001'/></imagelayer>";
    let from_tmx = scenery(&tmx("infinite='1'", chunks));
    assert_eq!(from_tmx.layers[0].runs, [[0, 1, 1, 1], [0, 2, 1, 0], [1, 1, 1, 1], [1, 2, 2, 1]]);
    assert_eq!(placements(&from_tmx)[2], [16, 0, 0, 24, 16, 16]);
    let json = r##"{ "type": "map", "infinite": true, "tilewidth": 8, "tileheight": 8,
        "tilesets": [{ "firstgid": 1, "tilewidth": 8, "tileheight": 8, "margin": 1, "spacing": 2,
            "image": "sheet.png", "transparentcolor": "#ff00ff", "tiles": [{ "id": 2, "animation":
            [{ "tileid": 0, "duration": 100 }, { "tileid": 5, "duration": 50 }] }] }],
        "layers": [{ "type": "tilelayer", "visible": true, "chunks": [
            { "x": 0, "y": -2, "width": 2, "height": 2, "data": [3, 0, 1, 1] },
            { "x": -2, "y": -2, "width": 2, "height": 2, "data": [0, 1, 0, 1] }] },
            { "type": "imagelayer", "image": "tree.png", "transparentcolor": "#000001" },
            { "type": "imagelayer", "image": "gone.png", "visible": false }] }"##;
    assert_eq!(scenery(json), from_tmx);
}

#[test]
fn an_isometric_tile_is_placed_from_the_top_corner_of_its_cell() {
    let scenery = scenery(&tmx("orientation='isometric'", &layer("", [1; 4])));
    assert!(scenery.is_isometric);
    assert_eq!(placements(&scenery), [[8, 0, 0, 8, -4, 0]]);
}

#[test]
fn a_fault_that_concerns_only_drawing_is_a_warning() {
    for (map, warning) in [
        (tmx("", &layer("tintcolor='red'", [1; 4])), "`tintcolor` must be a colour"),
        (tmx("", &layer("", [1; 4])).replace("margin='1'", "margin='-1'"), "`margin` must be"),
    ] {
        let world = world(&map);
        check_warnings(&world, &[warning]);
        assert!(world.art.sceneries.is_empty());
    }
}
