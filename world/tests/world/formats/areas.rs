//! The cells that an object marks for the game.

use super::*;

const DIAMOND: &str = "><polygon points='25,0 50,25 25,50 0,25'/>";

fn field(objects: &str) -> String {
    tmx(6, 5, &format!("<objectgroup>{objects}</objectgroup>"))
}

fn world(map: &str) -> World {
    load(&[("world.toml", "[spaces.a]"), ("maps/a.tmx", map)]).unwrap()
}

/// Tries the object in each role.
#[track_caller]
fn check(map: impl Fn(&str) -> String, shape: &str, picture: &str) {
    for class in ["", "start", "spawner", "portal", "safe_area", "door"] {
        let pairs = properties("monster=rat to_x=5 to_y=4");
        let world =
            world(&map(&format!("<object name='it' type='{class}' {shape}{pairs}</object>")));
        let space = &world.spaces[0];
        let mut closed = space.terrain.clone();
        closed.set_closed_doors([0]);
        let found = draw(space, |cell| match class {
            "start" => world.start.contains(space, cell),
            "spawner" => world.spawners[0].patch.contains(space, cell),
            "portal" => space.portals[0].area.contains(cell),
            "safe_area" => space.safe_areas[0].contains(cell),
            "door" => !closed.grid().is_walkable(cell),
            _ => space.areas["it"].contains(cell),
        });
        assert_eq!(found, picture, "{class} {shape}");
        assert!(space.areas["it"].contains(space.areas["it"].middle()), "{shape}");
    }
}

#[test]
fn an_object_covers_its_shape() {
    for (shape, picture) in [
        (DIAMOND, "..#... .###.. #####. .###.. ..#..."),
        ("width='50' height='50'><ellipse/>", ".###.. #####. #####. #####. .###.."),
        ("x='25' width='35' height='35' rotation='45'>", "..#... .###.. #####. .###.. ..#..."),
        ("x='30' width='30' height='10' rotation='90'>", "..#... ..#... ..#... ...... ......"),
        (
            "><polygon points='0,0 50,0 50,40 40,40 40,10 10,10 10,40 0,40'/>",
            "#####. #...#. #...#. #...#. ......",
        ),
        // A rectangle keeps its size wherever it lies.
        ("x='5' y='5' width='20' height='10'>", "##.... ...... ...... ...... ......"),
    ] {
        check(field, shape, picture);
    }
}

#[test]
fn a_thin_object_covers_a_line_with_no_gap() {
    for (shape, picture) in [
        ("><polyline points='5,5 35,5 35,25'/>", "####.. ...#.. ...#.. ...... ......"),
        ("><polyline points='0,10 30,10'/>", "...... ###... ...... ...... ......"),
        ("><polyline points='5,5 25,5 25,25 5,25 5,5'/>", "###... ###... ###... ...... ......"),
        ("x='8' y='2' width='38' height='1' rotation='45'>", "##.... .##... ..##.. ...... ......"),
        ("><polygon points='1,3 1,7 59,27 59,23'/>", "##.... .####. ....## ...... ......"),
        ("x='11' y='11' width='2' height='2'><ellipse/>", "...... .#.... ...... ...... ......"),
    ] {
        check(field, shape, picture);
    }
}

#[test]
fn on_an_isometric_map_an_object_turns_on_the_screen() {
    let isometric = |objects: &str| {
        field(objects).replacen("tilewidth='10'", "tilewidth='20' orientation='isometric'", 1)
    };
    check(isometric, DIAMOND, "..#... .###.. #####. .###.. ..#...");
    check(isometric, "x='10' width='20' height='10'>", ".##... ...... ...... ...... ......");
    // In cells, its corners are then (3, 2), (4.5, 4.5), (2, 3) and (0.5, 0.5).
    let turned = "x='30' y='20' width='20' height='20' rotation='90'>";
    check(isometric, turned, "#..... .#.... ..#... ...#.. ....#.");
}

#[test]
fn a_door_opens_only_its_own_cells_of_a_wall() {
    let walls = layer("name='Walls'", &format!("{}0", "1,".repeat(29)));
    let door = format!("<objectgroup><object type='door' {DIAMOND}</object></objectgroup>");
    let world = world(&tmx(6, 5, &(walls + &door)));
    let space = &world.spaces[0];
    let walkable = draw(space, |cell| space.grid().is_walkable(cell));
    assert_eq!(walkable, "..#... .###.. #####. .###.. ..#..#");
}

#[test]
fn the_corners_of_a_shapes_box_are_free_for_other_things() {
    let to_corner = properties("to_x=0 to_y=0");
    world(&field(&format!("<object type='portal' {DIAMOND}{to_corner}</object>")));
    world(&field(&format!(
        "<object id='1' type='door' {DIAMOND}</object><object id='2' type='door' x='5' y='5'/>
        <object id='3' type='npc' x='45' y='5'/>"
    )));
}

#[test]
fn a_shape_is_cut_to_the_map_and_to_each_zone() {
    let spawner = format!(
        "<objectgroup><object type='spawner' x='-200' y='-200' width='400' height='400'><ellipse/>{}
        </object></objectgroup>",
        properties("monster=rat count=100")
    );
    let files =
        [("world.toml", "zone_cells = 16\n[spaces.a]"), ("maps/a.tmx", &tmx(32, 32, &spawner))];
    let (world, mut rng) = (load(&files).unwrap(), fastrand::Rng::with_seed(1));
    assert_eq!(Vec::from_iter(world.spawners.iter().map(|it| it.zone)), [0, 1, 2]);
    assert_eq!(world.spawners.iter().map(|it| it.count).sum::<u32>(), 100);
    for spawner in world.spawners.iter().cycle().take(300) {
        let cell = spawner.patch.random_cell(&world.spaces[0], &mut rng, |_| true).unwrap();
        assert!((f64::from(cell.x) + 0.5).hypot(f64::from(cell.y) + 0.5) <= 20.0, "{cell:?}");
    }
}
