//! What has no place of its own goes where a Tiled map is drawn.

use super::*;

/// The gids of the cells that have one of `marks` in the picture.
fn gids(picture: &str, marks: &str) -> String {
    let cells = picture.chars().filter(|&cell| cell != ' ');
    Vec::from_iter(cells.map(|cell| if marks.contains(cell) { "1" } else { "0" })).join(",")
}

/// The picture has `#` for a wall, `o` for a floor, and `.` for no tile. Gives the map as finite
/// and infinite TMX, and as JSON.
fn forms(picture: &str) -> [String; 3] {
    let (width, height) = (picture.find(' ').unwrap() as u32, picture.split(' ').count() as u32);
    let layers = [("Floor", gids(picture, "o")), ("Walls", gids(picture, "#"))];
    let each = |form: &dyn Fn(&str, &str) -> String| layers.each_ref().map(|it| form(it.0, &it.1));
    let plain = |name: &str, gids: &str| layer(&format!("name='{name}'"), gids);
    let chunked = |name: &str, gids: &str| {
        plain(
            name,
            &format!("<chunk x='-16' y='16' width='{width}' height='{height}'>{gids}</chunk>"),
        )
    };
    let json = each(&|name, gids| format!(r#"{{"name":"{name}","data":[{gids}]}}"#)).join(",");
    [
        tmx(width, height, &each(&plain).concat()),
        tmx(1, 1, &each(&chunked).concat()).replacen("<map", "<map infinite='1'", 1),
        format!(
            r#"{{"orientation":"orthogonal","width":{width},"height":{height},"tilewidth":8,
            "tileheight":8,"layers":[{json}]}}"#
        ),
    ]
}

fn world(map: &str) -> World {
    let rats = ("spawners.toml", "rats.monster = 'rat'");
    load(&[("world.toml", "[spaces.a]"), ("maps/a.tmx", map), rats]).unwrap()
}

#[test]
fn the_start_and_a_spawner_with_no_area_keep_off_cells_with_no_tile() {
    for (picture, expected) in [
        // A house, one with a gap, an island, and the larger of two rooms.
        ("####... #oo#... ####...", "....... .##.... ......."),
        ("####... #ooo... ####...", "....... .###... ......."),
        ("....... ...oo.. .......", "....... ...##.. ......."),
        (".o#oo#. ..####. .......", "...##.. ....... ......."),
        // With no floor, the walls tell.
        ("####... #..#... ####...", "....... .##.... ......."),
        ("####... #...... ####...", "....... .###... ......."),
        ("..#.... ....... ..#....", "##.#### ####### ##.####"),
        ("....... ..#.... .......", "####### ##.#### #######"),
        ("... ...", "### ###"),
    ] {
        for map in forms(picture) {
            let world = world(&map);
            let (space, rats) = (&world.spaces[0], &world.spawners[0].patch);
            assert_eq!(draw(space, |cell| world.start.contains(space, cell)), expected, "{map}");
            assert_eq!(draw(space, |cell| rats.contains(space, cell)), expected, "{map}");
        }
    }
}

#[test]
fn one_tile_among_many_walls_is_no_floor() {
    let picture = "######### #o......# #.......# #.......# #########";
    let world = world(&forms(picture)[0]);
    let start = draw(&world.spaces[0], |cell| world.start.contains(&world.spaces[0], cell));
    assert_eq!(start, "......... .#######. .#######. .#######. .........");
}

#[test]
fn one_who_is_left_in_a_wall_comes_out_on_the_drawn_side() {
    let world = world(&forms("#####... #o###... #####...")[0]);
    assert_eq!(world.spaces[0].nearest_walkable(Cell::new(4, 1)), Cell::new(1, 1));
}

#[test]
fn an_area_that_is_given_may_have_no_tile() {
    let settings = "start.area = { x = 3, y = 1 }\n[spaces.a]";
    let world = load(&[("world.toml", settings), ("maps/a.tmx", &forms("oo.. oo..")[0])]).unwrap();
    assert_eq!(world.start_of(1).1, Cell::new(3, 1));
}
