//! The demo is the benchmarks' workload too, so its balance is pinned.

use std::{collections::BTreeSet, path::Path};

use tessera_world::{
    Class, FactionId, Kind, Monster, Nature, SUBCELLS_PER_CELL, SkillId, Stats, World,
};

use super::demo;

fn start_class(world: &World) -> &Class {
    let Kind::Class(class) = &world[world.start_class].kind else { panic!("not a class") };
    class
}

/// Each monster of the start space, as often as it spawns.
fn population(world: &World) -> Vec<&Monster> {
    let spawners = world.spawners.iter().filter(|it| it.patch.space == world.start.space);
    let monsters = spawners.flat_map(|spawner| match &world[spawner.monster].kind {
        Kind::Monster(monster) => vec![monster; spawner.count as usize],
        _ => panic!("not a monster"),
    });
    monsters.filter(|monster| monster.nature == Nature::Monster).collect()
}

fn damage(world: &World, skill: SkillId, user: &Stats, target: &Stats) -> u64 {
    (world[skill].damage + user.attack() - target.defence()).max(1) as u64
}

#[test]
fn a_new_character_beats_any_common_monster_in_seconds_with_its_first_skill() {
    let world = World::load(&demo()).unwrap();
    let Class { stats: hero, skills, .. } = start_class(&world);
    let (mut fights_ms, mut drop_chances) = (Vec::new(), Vec::new());
    // The others are guards and a boss, and are in no benchmark.
    for monster in population(&world).into_iter().filter(|it| it.faction == FactionId::MONSTERS) {
        let hits = (monster.stats.health() as u64).div_ceil(damage(
            &world,
            skills[0],
            hero,
            &monster.stats,
        ));
        let fight_ms = (hits - 1) * world[skills[0]].cooldown_ms;
        let wounds = monster.skills.iter().map(|&skill| {
            (1 + fight_ms / world[skill].cooldown_ms) * damage(&world, skill, &monster.stats, hero)
        });
        assert!(wounds.sum::<u64>() < hero.health() as u64 / 3, "{monster:?}");
        fights_ms.push(fight_ms);
        drop_chances.push(1.0 - monster.loot.iter().map(|row| 1.0 - row.chance).product::<f64>());
    }
    assert!(fights_ms.iter().all(|fight_ms| (3000..=6000).contains(fight_ms)), "{fights_ms:?}");
    assert!(drop_chances.iter().all(|&chance| chance > 0.7), "{drop_chances:?}");
}

#[test]
fn every_portal_can_be_walked_to_from_where_players_arrive() {
    let world = World::load(&demo()).unwrap();
    let portals = world.declared_spaces().iter().flat_map(|space| &space.portals);
    let arrivals = portals.map(|portal| (portal.to_space, portal.to)).chain([world.start_of(1)]);
    let mut reached = BTreeSet::new();
    for (space, cell) in arrivals {
        let terrain = &world[space].terrain;
        for portal in &world[space].portals {
            assert_eq!(terrain.region(portal.area.first()), terrain.region(cell));
            reached.insert(portal.to_space);
        }
    }
    let declared = Vec::from_iter(world.space_ids().take(world.declared_spaces().len()));
    assert_eq!(Vec::from_iter(reached), declared);
}

#[test]
fn on_one_map_the_overworld_keeps_its_mix_and_players_walk_five_cells_a_second() {
    let map = Path::new(env!("CARGO_MANIFEST_DIR")).join("demo/maps/crypt.map");
    let world =
        World::load(&demo().on_one_map(&map, &Default::default(), Some(1250)).unwrap()).unwrap();
    let monsters = population(&world);
    let rats = monsters.iter().filter(|monster| monster.level == 1).count();
    assert_eq!((monsters.len(), rats), (1250, 600));
    assert!(monsters.iter().all(|monster| monster.faction == FactionId::MONSTERS));
    assert!(world.spawners.iter().all(|spawner| spawner.respawn_ms == 10_000));
    assert_eq!(start_class(&world).stats.speed(), 5 * i64::from(SUBCELLS_PER_CELL));
}
