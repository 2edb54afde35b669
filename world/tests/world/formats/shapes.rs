//! Tiled's objects and tiles' collision shapes.

use super::*;

const ACROSS: u32 = 1 << 31;
const DOWN: u32 = 1 << 30;
const DIAGONAL: u32 = 1 << 29;

fn collision(objects: &str) -> String {
    format!("<objectgroup name='Collision'>{objects}</objectgroup>")
}

/// Its one tile is 3 cells wide and 2 high, and solid in the first two cells of its top row.
fn tileset(attributes: &str, children: &str) -> String {
    format!(
        "<tileset firstgid='1' tilewidth='99' tileheight='99' {attributes}>{children}<tile id='0'>
        <image width='30' height='20'/><objectgroup><object width='20' height='10'/></objectgroup>
        </tile></tileset>"
    )
}

#[track_caller]
fn check(body: &str, picture: &str) {
    check_grid(&read(&[("a.tmx", tmx(4, 3, body))], "").unwrap(), picture);
}

#[track_caller]
fn check_isometric(body: &str, picture: &str) {
    let file =
        tmx(4, 3, body).replacen("tilewidth='10'", "tilewidth='20' orientation='isometric'", 1);
    check_grid(&read(&[("a.tmx", file)], "").unwrap(), picture);
}

#[test]
fn a_shape_blocks_the_cells_whose_centres_it_holds() {
    for (object, picture) in [
        ("x='5' y='5' width='20' height='10'>", "###. ###. ...."),
        ("x='-99' y='20' width='999' height='999'>", ".... .... ####"),
        ("x='30' width='30' height='10' rotation='90'>", "..#. ..#. ..#."),
        ("y='-3' width='50' height='4' rotation='45'>", "#... .#.. ..#."),
        ("width='40' height='30'><ellipse/>", ".##. #### .##."),
        ("x='40' width='30' height='8' rotation='90'><ellipse/>", "...# ...# ...#"),
        ("x='-8' width='48' height='30'><capsule/>", "#### #### ####"),
        ("x='3' width='34' height='30'><capsule/>", ".##. #### .##."),
        (
            "x='10'><polygon points='0,0 30,0 30,30 20,30 20,10 10,10 10,30 0,30'/>",
            ".### .#.# .#.#",
        ),
        ("x='5' y='5' width='20' height='20'><point/>", ".... .... ...."),
        ("width='20' height='20'><text>Keep out</text>", ".... .... ...."),
    ] {
        check(&collision(&format!("<object {object}</object>")), picture);
    }
}

#[test]
fn an_edge_through_a_centre_counts_on_every_side() {
    for (object, picture) in [
        ("x='5' y='5' width='20' height='20'>", "###. ###. ###."),
        ("x='25' y='25' width='20' height='20' rotation='180'>", "###. ###. ###."),
        ("x='5' y='5' width='20' height='20'><ellipse/>", ".#.. ###. .#.."),
        ("x='25' y='5' width='20' height='20' rotation='90'><ellipse/>", ".#.. ###. .#.."),
        ("x='5' y='5' width='30' height='20'><capsule/>", ".##. #### .##."),
        ("><polygon points='15,5 25,15 15,25 5,15'/>", ".#.. ###. .#.."),
        ("><polygon points='5,5 35,25 25,25'/>", "#... .#.. ..##"),
        ("><polygon points='5,5 25,25 25,5 5,25'/>", "#.#. ###. #.#."),
        // These have no inside.
        ("x='5' y='5'>", ".... .... ...."),
        ("x='5' y='5' width='20'>", ".... .... ...."),
        ("x='5' y='5' height='20'><ellipse/>", ".... .... ...."),
        ("><polygon points='5,5 25,25 15,15'/>", ".... .... ...."),
    ] {
        check(&collision(&format!("<object {object}</object>")), picture);
    }
}

#[test]
fn half_a_tile_blocks_however_it_is_flipped() {
    for shape in [
        "width='10' height='5'>",
        "width='5' height='5'>",
        "><polygon points='0,0 10,0 0,10'/>",
        "><polygon points='0,0 10,0 5,5'/>",
        "width='10' height='5'><ellipse/>",
        "x='10' width='10' height='5' rotation='90'>",
    ] {
        let tileset = format!(
            "<tileset firstgid='1' tilewidth='10' tileheight='10'>
            <tile id='0'><objectgroup><object {shape}</object></objectgroup></tile></tileset>"
        );
        let gids = Vec::from_iter((0..8).map(|flips| (flips * DIAGONAL + 1).to_string()));
        check(&(tileset + &layer("", &(gids.join(",") + ",0,0,0,0"))), "#### #### ....");
    }
}

#[test]
fn json_has_the_same_shapes() {
    let file = r#"{"orientation":"orthogonal","width":3,"height":2,"tilewidth":10,"tileheight":10,
        "layers":[{"type":"group","offsety":10,"layers":[{"type":"objectgroup","name":"walls","objects":[
        {"x":0,"y":-10,"polygon":[{"x":0,"y":0},{"x":12,"y":0},{"x":0,"y":12}]},
        {"x":10,"y":0,"width":20,"height":10,"ellipse":true,"point":false}]}]}]}"#;
    check_grid(&read(&[("a.json", file)], "").unwrap(), "#.. .##");
}

#[test]
fn an_object_that_blocks_nothing_gets_a_warning() {
    let objects =
        "\n<object><polyline points='0,0 40,0 40,30'/></object><object width='40' height='2'/>";
    let map = read(&[("a.tmx", tmx(4, 3, &collision(objects)))], "").unwrap();
    check_warnings(&map, &["a.tmx:3: this collision object (and 1 more) holds no cell's centre"]);
}

#[test]
fn an_object_blocks_by_its_own_class_or_property() {
    let square = |x, rest: &str| format!("<object x='{x}' width='10' height='10' {rest}</object>");
    let solid = format!(">{}", properties("collides=true"));
    let objects = [
        square(0, "type='wall'>"),
        square(10, "class='Collision'>"),
        square(20, ">"),
        square(30, &solid),
    ];
    check(&format!("<objectgroup>{}</objectgroup>", objects.concat()), "##.# .... ....");
}

#[test]
fn the_shapes_of_a_tile_turn_with_it() {
    for (flags, picture) in [
        (0, ".... ##.. ...."),
        (ACROSS, ".... .##. ...."),
        (DOWN, ".... .... ##.."),
        (DIAGONAL, "#... #... ...."),
        (DIAGONAL | ACROSS, ".#.. .#.. ...."),
        (DIAGONAL | ACROSS | DOWN, ".... .#.. .#.."),
    ] {
        check(
            &(tileset("", "") + &layer("", &format!("0,0,0,0,0,0,0,0,{},0,0,0", flags | 1))),
            picture,
        );
    }
}

#[test]
fn the_shapes_of_a_tile_follow_its_tileset() {
    let tiles = layer("", "0,0,0,0,0,0,0,0,1,1,0,0");
    check(&(tileset("", "<tileoffset x='10' y='-10'/>") + &tiles), ".### .... ....");
    let fitted = tileset("tilerendersize='grid'", "").replace("height='10'", "height='12'");
    check(&(fitted + &tiles), ".... .... ##..");
}

#[test]
fn a_tile_object_stands_on_its_position() {
    let with = |attributes, object| {
        tileset(attributes, "") + &format!("<objectgroup><object {object}/></objectgroup>")
    };
    check(&with("", "gid='1' x='10' y='20'"), ".##. .... ....");
    check(&with("", "gid='2147483649' x='10' y='20'"), "..## .... ....");
    check(&with("", "gid='1' y='40' width='15' height='40'"), "#... #... ....");
    check(&with("", "gid='1' rotation='90'"), ".#.. .#.. ....");
    check(&with("objectalignment='topright'", "gid='1' x='40' y='20'"), ".... .... .##.");
}

#[test]
fn a_tile_object_that_blocks_does_so_with_its_shapes_or_else_its_box() {
    let tree = collision("<object gid='1' x='10' y='20'/>");
    check(&(tileset("", "") + &tree), ".##. .... ....");
    let marked = tileset("", "").replace("height='10'/>", "height='10'><point/></object>");
    check(&(marked + &tree), ".### .### ....");
}

#[test]
fn tiles_whose_shapes_block_nothing_get_a_warning() {
    for thin in ["width='4' height='10'>", "><polyline points='0,0 10,10'/>"] {
        let body = format!(
            "<tileset firstgid='1' tilewidth='10' tileheight='10'>
            <tile id='0'><objectgroup><object width='10' height='10'/></objectgroup></tile>
            <tile id='1'><objectgroup><object {thin}</object></objectgroup></tile></tileset>{}{}",
            layer("", "1,0,0,0,0,0"),
            layer("", "2,0,0,0,2,2")
        );
        for rule in ["", "collision=tile-shapes"] {
            let map = read(&[("a.tmx", tmx(3, 2, &body))], rule).unwrap();
            check_grid(&map, "#.. ...");
            let warning = "a.tmx: the collision shapes of 2 tiles hold no cell's centre, so block \
                           nothing; the first is at x 1, y 1";
            check_warnings(&map, &[warning]);
        }
    }
}

#[test]
fn an_object_does_not_block_if_it_says_so_or_its_layer_only_shares_a_name() {
    let square = |x, class, pairs| {
        let pairs = properties(pairs);
        format!("<object x='{x}0' width='10' height='10' type='{class}'>{pairs}</object>")
    };
    let group = |pairs, objects: &[String]| {
        format!("<objectgroup name='a'>{}{}</objectgroup>", properties(pairs), objects.concat())
    };
    let solid = [square(0, "", "wall=false"), square(1, "", "collides=false")];
    let plain = [square(2, "wall", "walkable=true"), square(3, "wall", "")];
    check(&(group("collides=true", &solid) + &group("", &plain)), "#..# .... ....");
}

#[test]
fn an_object_takes_from_its_template_what_it_does_not_say() {
    let objects = "<objectgroup><object template='t/rock.tx'/><object template='t/rock.tx' y='20' width='40'/>
        <object template='t/tree.tj' x='20' y='30'/></objectgroup>";
    let files = [
        ("a.tmx", tmx(4, 3, objects)),
        ("t/rock.tx", "<template><object type='solid' width='10' height='10'/></template>".into()),
        (
            "t/tree.tj",
            r#"{"object":{"gid":9},"tileset":{"firstgid":9,"source":"../set.tsx"}}"#.into(),
        ),
        ("set.tsx", tileset("", "")),
    ];
    check_grid(&read(&files, "").unwrap(), "#... ..## ####");
}

#[test]
fn on_an_isometric_map_objects_lie_along_the_cells_and_offsets_along_the_screen() {
    check_isometric(&collision("<object x='10' width='20' height='10'/>"), ".##. .... ....");
    check_isometric(
        &layer("name='Collision' offsety='10'", "1,0,0,0,0,0,0,0,0,0,0,0"),
        ".... .#.. ....",
    );
    let moved = "<objectgroup name='Collision' offsetx='10' offsety='5'><object width='10' height='10'/></objectgroup>";
    check_isometric(moved, ".#.. .... ....");
    let diamond = "<tileset firstgid='1' tilewidth='20' tileheight='40'><grid orientation='isometric' width='20' height='10'/>
        <tile id='0'><objectgroup><object width='10' height='10'/></objectgroup></tile></tileset>";
    check_isometric(
        &(diamond.to_owned() + &layer("", "0,0,0,0,0,0,1,0,0,0,0,0")),
        ".... ..#. ....",
    );
    let standing = "<objectgroup><object gid='1' x='20' y='30'/></objectgroup>";
    check_isometric(&(diamond.to_owned() + standing), ".... .... .#..");
}
