//! Objects of a Tiled map that are no rectangles, and cells with no tile.

use tessera_proto::client::{ResultCode as Code, UseDoor};

use super::super::*;

/// The arena, as a Tiled map of one pixel to a cell.
fn tiled(body: &str) -> TestWorld {
    let map = format!("<map width='128' height='64' tilewidth='1' tileheight='1'>{body}</map>");
    arena().set("field.map", &map)
}

/// Has the cells whose distances from (64, 20) along both axes add up to 4 or less.
fn diamond(class: &str, properties: &str) -> TestWorld {
    tiled(&format!(
        "<objectgroup><object name='it' type='{class}' x='64.5' y='20.5'>
        <polygon points='0,-4 4,0 0,4 -4,0'/><properties>{properties}</properties></object>
        <object name='bend' x='10' y='10'><polygon points='0,0 9,0 9,1 1,1 1,9 0,9'/></object>
        </objectgroup>"
    ))
}

#[test]
fn a_safe_area_shelters_only_within_its_shape() {
    let world = || diamond("safe_area", "").pvp();
    twice(world, |cluster| {
        let ada = cluster.enter_at("Ada", 58, 20);
        let harmed = [("Bo", 65, 23), ("Cy", 66, 23)].map(|(name, x, y)| {
            let victim = cluster.enter_at(name, x, y);
            cluster.run_ms(300);
            cluster.perform(ada, at("lob", cluster.entity_of(victim)));
            cluster.run_ms(1500);
            health(cluster, cluster.entity_of(victim)) < 100
        });
        assert_eq!(harmed, [false, true]);
    });
}

#[test]
fn a_portal_takes_only_those_who_step_into_its_shape() {
    let world = || diamond("portal", "<property name='to' value='bend'/>");
    twice(world, |cluster| {
        let ada = cluster.enter_at("Ada", 58, 23);
        cluster.walk(ada, 62, 23);
        cluster.set_off(ada, 63, 23);
        cluster.run_ms(1000);
        let Cell { x, y } = cluster.position_of(ada).cell();
        assert_eq!(x.min(y), 10, "she is in the bend, whose box has its middle outside it");
    });
}

#[test]
fn scripts_see_an_areas_shape() {
    let world = || {
        diamond("", "").script(
            "game.on_area('field/it', function(player) player:tell(`in {player.x}`) end)
            game.on_area_left('field/it', function(player) player:tell('out') end)
            game.on_request('where', {}, function(player)
                player:tell(`{player:is_in('field/it')} {player:is_in('field/bend')}`)
            end)
            game.on_request('go', {}, function(player) player:teleport('field/bend') end)",
        )
    };
    twice(world, |cluster| {
        let ada = cluster.enter_at("Ada", 58, 23);
        for x in [62, 63, 66] {
            cluster.walk(ada, x, 23);
            cluster.perform(ada, request("where", []));
        }
        for name in ["go", "where"] {
            cluster.perform(ada, request(name, []));
            cluster.run_ms(1000);
        }
        let expected = ["false false", "in 63", "true false", "out", "false false", "false true"];
        assert_eq!(notices(cluster, ada), expected);
    });
}

#[test]
fn a_door_blocks_only_its_shape_and_closes_beside_one_in_a_corner_of_its_box() {
    twice(
        || diamond("door", ""),
        |cluster| {
            let ada = cluster.enter_at("Ada", 58, 23);
            cluster.walk(ada, 61, 23);
            for open in [true, false] {
                let action = Action::UseDoor(UseDoor { door: "it".into(), open });
                assert_eq!(cluster.perform(ada, action), Code::Ok);
                cluster.run_until("it moved", |cluster| cluster[ada].sees_open("it") == open);
                cluster.run_ms(2000);
                assert_eq!(cluster.position_of(ada).cell(), Cell::new(61, 23));
            }
            cluster.set_off(ada, 67, 23);
            cluster.run_until("she went round", |cluster| {
                let Cell { x, y } = cluster.position_of(ada).cell();
                assert!((x - 64).abs() + (y - 20).abs() > 4, "she is in the door, at {x}, {y}");
                (x, y) == (67, 23)
            });
        },
    );
}

#[test]
fn newcomers_monsters_the_respawned_and_the_teleported_appear_on_tiles() {
    let floor = "<layer x='100' y='10' width='3' height='2'><data>1,1,1,1,1,1</data></layer>";
    let world = || {
        tiled(floor).monsters_anywhere("dummy", 3).script(
            "game.on_request('go', {}, function(player) player:teleport('field') end)
            game.on_request('die', {}, function(player) player:hurt(1000) end)",
        )
    };
    twice(world, |cluster| {
        let ada = cluster.enter("Ada");
        let (bo, cy) = (cluster.enter_at("Bo", 5, 5), cluster.enter_at("Cy", 5, 6));
        cluster.perform(bo, request("go", []));
        cluster.perform(cy, request("die", []));
        cluster.run_ms(500);
        assert_eq!(cluster.perform(cy, Action::Respawn(Default::default())), Code::Ok);
        cluster.run_ms(1000);
        assert_eq!(seen(cluster, ada, "dummy").len(), 3);
        for body in cluster.bodies().values() {
            let Cell { x, y } = body.cell_at(cluster.now_ms);
            assert!((100..103).contains(&x) && (10..12).contains(&y), "{x}, {y}");
        }
    });
}
