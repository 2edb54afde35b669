use tessera_world::{Area, Cell, Kind, World};

use super::{check_errors, with};

#[track_caller]
fn check_npc(world: &World, index: usize, key: &str, name: &str, x: i32, wander_cells: u16) {
    let spawner = &world.spawners[index];
    let archetype = &world[spawner.monster];
    let Kind::Monster(npc) = &archetype.kind else { panic!("{archetype:?}") };
    assert_eq!((&archetype.key[..], &archetype.name[..], spawner.count), (key, name, 1));
    assert!(
        npc.nature == tessera_world::Nature::Npc
            && npc.skills.is_empty()
            && npc.wander_range_cells == wander_cells
    );
    let is_home = |x| spawner.patch.contains(&world[spawner.patch.space], Cell::new(x, 0));
    assert_eq!(Vec::from_iter((0..20).filter(|&x| is_home(x))), [x]);
    assert_eq!(spawner.zone, x as u32 / 16);
}

#[test]
fn an_npc_stands_at_a_position_or_in_the_middle_of_an_area() {
    let world = World::load(&with(&[
        ("world.toml", "areas.Hall = { x = 15, y = 0, width = 9 }"),
        ("npcs.toml", "elder = { name = 'Old Marta', at = { x = 2, y = 0 } }"),
        ("npcs.toml", "guard = { space = 'cave', at = 'HALL', wander_range = 30 }"),
    ]))
    .unwrap();
    check_npc(&world, 0, "elder", "Old Marta", 2, 0);
    check_npc(&world, 1, "guard", "guard", 17, 30);
    assert_eq!(world.spaces[0].areas["hall"], Area { x: 15, y: 0, width: 5, height: 1 }.into());
}

#[test]
fn an_object_is_an_npc_in_each_space_that_has_its_map() {
    let map = r#"<map orientation="orthogonal" width="4" height="1" tilewidth="16" tileheight="16">
        <objectgroup><object id="1" name="Old Marta" class="npc" x="40" y="8"><point/></object>
        <object id="2" name="smith" class="npc" x="8" y="8"><properties><property name="name"
        value="7"/><property name="wander_range" value="2"/></properties><point/></object>
        </objectgroup></map>"#;
    let spaces = "[spaces.inn]\n[spaces.pub]\nmap = 'maps/inn.tmx'";
    let world = World::load(&with(&[("world.toml", spaces), ("maps/inn.tmx", map)])).unwrap();
    check_npc(&world, 0, "Old_Marta", "Old Marta", 2, 0);
    check_npc(&world, 1, "smith", "7", 0, 2);
    assert_eq!(world.spawners[0].monster, world.spawners[2].monster);
    assert!(world.space("pub").unwrap().areas.contains_key("old marta"));

    let clash = [("world.toml", spaces), ("world.toml", "areas.Smith = { x = 1, y = 0 }")];
    let content = with(&[clash[0], clash[1], ("maps/inn.tmx", map)]);
    check_errors(&content, &["world.toml:9: \"smith\" already names an area or an object"]);
}

#[test]
fn an_npc_needs_a_key_and_a_cell_of_its_own() {
    let npcs = "a = { space = 'town' }
        b.at = { x = 6, y = 0 }
        c.at = { x = 1, y = 0 }
        d.at = { x = 1, y = 0 }
        e.at = 'nowhere'
        f.at = { x = 3, y = 0 }
        g = { space = 'cave', at = 'sky' }
        rat.at = { x = 2, y = 0 }";
    let content = with(&[
        ("npcs.toml", npcs),
        ("doors.toml", "gate.area = { x = 3, y = 0 }"),
        ("spawners.toml", "more.monster = 'c'"),
        ("world.toml", "areas.sky = { x = 0, y = -1 }"),
    ]);
    let expected = [
        "npcs.toml:1: `at` is missing",
        "npcs.toml:2: `at` is not a walkable cell of \"town\"",
        "npcs.toml:4: another NPC stands on the same cell",
        "npcs.toml:5: there is no object \"nowhere\"",
        "npcs.toml:6: `at` lies in a door",
        "npcs.toml:8: \"rat\" is already the key of",
        "spawners.toml:1: there is no monster \"c\"",
        "world.toml:6: the area is off the map of \"cave\"",
    ];
    check_errors(&content, &expected);
}
