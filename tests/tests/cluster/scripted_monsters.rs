//! The benchmark's script must do a monster's whole work, or its cost would mean nothing.

use tessera_proto::client::PropertyKey;
use tessera_tests::{Cluster, Setup};
use tessera_world::{Nature, World, content::Content};

const SCRIPT: &str = include_str!("../../../cli/benches/workloads/scripted_monsters.luau");

/// The demo, with one such monster in its eastern street.
fn with_one(monster: &str) -> Cluster {
    let mut files = tessera_worlds::demo().files().clone();
    files.retain(|path, _| !path.starts_with("scripts/") && path != "npcs.toml");
    files.insert("scripts/monsters.luau".into(), SCRIPT.into());
    let spawner = format!("one = {{ monster = '{monster}', area = {{ x = 290, y = 255 }} }}");
    files.insert("spawners.toml".into(), spawner.into());
    Setup::new(World::load(&Content::from_files(files)).unwrap(), 1).start()
}

#[test]
fn it_knows_every_monster_of_the_demo() {
    for archetype in World::load(&tessera_worlds::demo()).unwrap().archetypes {
        if archetype.nature() == Some(Nature::Monster) {
            assert!(
                SCRIPT.contains(&format!("\t{} = habits(", archetype.key)),
                "{}",
                archetype.key
            );
        }
    }
}

#[test]
fn a_rat_wanders() {
    let mut cluster = with_one("rat");
    cluster.enter_at("Ada", 280, 255);
    let has_moved = (0..60).any(|_| {
        cluster.run_ms(1000);
        let mut bodies = cluster.bodies().into_values();
        bodies.any(|it| it.character().is_none() && it.motion.end_ms() > cluster.now_ms)
    });
    assert!(has_moved && cluster.script_log.is_empty());
}

#[test]
fn a_wolf_sees_chases_and_bites() {
    let mut cluster = with_one("wolf");
    let ada = cluster.enter_at("Ada", 287, 255);
    cluster.run_until("she was bitten", |cluster| {
        let properties = &cluster.bodies()[&cluster.entity_of(ada)].properties;
        properties.integer(PropertyKey::Health) < properties.integer(PropertyKey::HealthMax)
    });
    assert!(cluster.script_log.is_empty());
}
