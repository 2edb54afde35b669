//! What is written, or left out, becomes the right model.

use super::{FILES, edited};
use crate::{content::Content, *};

fn world() -> World {
    World::load(&edited(str::to_owned)).unwrap()
}

#[test]
fn the_least_world_is_a_space_and_a_class() {
    let files = [("world.toml", "[spaces.vault]"), ("classes.toml", "[hero]"), FILES[11]];
    let files = files.map(|(name, text)| (name.into(), text.into()));
    let world = World::load(&Content::from_files(files.into())).unwrap();
    let Archetype { name, kind: Kind::Class(hero), .. } = &world[world.start_class] else {
        panic!("not a class")
    };
    assert_eq!(
        (&name[..], hero.stats.clone()),
        ("hero", Stats::from_iter([(StatId::HEALTH, 100), (StatId::SPEED, 1280)]))
    );
    assert_eq!((world.movement, world.spaces[0].view_range_cells), (Movement::EightWay, 24));
    assert_eq!(world.item_id(GOLD), Some(ItemId(0)));
    let tuning = Tuning {
        inventory_slots: 24,
        pick_up_range_cells: 2,
        trade_range_cells: 5,
        interact_range_cells: 3,
        party_size: 5,
        loot_reserved_ms: 15_000,
        ground_item_ms: 60_000,
        corpse_ms: 2000,
        combat_ms: 8000,
        regeneration_ms: 2000,
        think_ms: 200,
        give_up_ms: 3000,
        knock_back_speed: 4096,
    };
    assert_eq!(world.tuning, tuning);
}

#[test]
fn creatures_have_their_stats_skills_and_loot() {
    let world = world();
    let Kind::Class(hero) = &world[world.class_id("hero").unwrap()].kind else { panic!() };
    assert_eq!((hero.stats.health(), hero.mana_regeneration), (120, 3));
    assert_eq!(hero.per_level, Stats::from_iter([(StatId::ATTACK, 2), (StatId::SPEED, -128)]));
    assert_eq!(Vec::from_iter(hero.skills.iter().map(|&id| &world[id].key)), ["shoot", "leap"]);
    assert_eq!((world.class_id("rat"), &world.level_experience[..]), (None, &[10, 30][..]));

    let Kind::Monster(rat) = &world[world.spawners[0].monster].kind else { panic!() };
    assert_eq!((rat.stats.speed(), rat.level, rat.wander_interval_ms), (640, 1, 7000));
    assert_eq!((rat.sight_cells, rat.chase_cells, rat.leash_cells), (4, 20, 25));
    let row = |key, chance, count| Loot { item: world.item_id(key).unwrap(), chance, count };
    assert_eq!(
        rat.loot,
        [row(GOLD, 1.0, 2..=1_000_000_000), row("tonic", 0.25, 5..=5), row("axe", 1.0, 1..=1)]
    );
}

#[test]
fn skills_have_their_shapes_in_the_units_of_the_model() {
    let world = world();
    let [bite, shoot, blast, rest, leap] =
        ["bite", "shoot", "blast", "rest", "leap"].map(|key| &world[world.skill_id(key).unwrap()]);
    assert_eq!((bite.shape, bite.range_cells, bite.cooldown_ms), (Shape::Strike, 1, 1500));
    assert_eq!(blast.shape, Shape::Area { radius_cells: 2 });
    assert_eq!((blast.cast_ms, blast.knock_back_cells), (250, 3));
    assert_eq!((rest.shape, rest.range_cells, rest.heal, rest.mana), (Shape::Own, 0, 9, 4));
    assert_eq!(leap.shape, Shape::Dash { speed: 4096 });

    let Shape::Arrow { speed: 5120, archetype } = shoot.shape else { panic!("{shoot:?}") };
    assert_eq!(world[archetype].key, "skill:shoot");
    assert!(matches!(world[archetype].kind, Kind::Projectile(id) if world[id].key == "shoot"));

    let poison = &world[bite.buff.unwrap()];
    assert_eq!((poison.duration_ms, poison.pulse_ms, poison.speed_percent), (6000, 1000, 80));
}

#[test]
fn each_item_has_a_form_on_the_ground_and_gold_may_be_renamed() {
    let renamed = edited(|text| text.replace("axe = ", "gold.name = '골드'\naxe = "));
    let world = World::load(&renamed).unwrap();
    let items = world.items.iter().map(|item| (&item.name[..], item.stack_max));
    assert_eq!(Vec::from_iter(items), [("axe", 1), ("골드", 1_000_000_000), ("tonic", 5)]);
    for item in &world.items {
        let Archetype { key, kind, .. } = &world[item.archetype];
        assert_eq!(*key, format!("item:{}", item.key));
        assert!(matches!(kind, Kind::GroundItem(id) if world.item_id(&item.key) == Some(*id)));
    }
}

#[test]
fn areas_are_cut_to_the_map_and_portals_join_spaces() {
    let world = world();
    let [town, vault] = &world.spaces[..] else { panic!("not two spaces") };
    assert_eq!((town.pvp, vault.pvp), (false, true));
    assert_eq!(town.safe_areas, [Area { x: 20, y: 0, width: 4, height: 1 }.into()]);
    let area = Area { x: 23, y: 0, width: 1, height: 1 };
    assert_eq!(
        town.portals,
        [Portal {
            key: "down".into(),
            area: area.into(),
            to_space: SpaceId(1),
            to: Cell::new(1, 0)
        }]
    );
}
