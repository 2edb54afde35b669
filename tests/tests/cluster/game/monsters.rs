use tessera_proto::client::{CreatureState, ResultCode as Code};
use tessera_tests::{Host, Message};

use super::*;

fn state(cluster: &Cluster, entity: u64) -> CreatureState {
    CreatureState::try_from(cluster.bodies()[&entity].properties.integer(PropertyKey::State) as i32)
        .unwrap()
}

#[test]
fn a_monster_sees_a_player_chases_and_strikes_at_range_one() {
    twice(
        || arena().monster_at("wolf", Cell::new(70, 20)),
        |cluster| {
            let ada = cluster.enter_at("Ada", 61, 20);
            let wolf = seen(cluster, ada, "wolf")[0];
            cluster.run_ms(2000);
            assert_eq!(state(cluster, wolf), CreatureState::Idle);
            cluster.set_off(ada, 62, 20);
            cluster.run_until("it gave chase", |cluster| {
                state(cluster, wolf) == CreatureState::Moving
            });
            cluster.run_until("it bit", |cluster| own(cluster, ada, PropertyKey::Health) < 100);
            cluster.run_ms(3700);
            assert_eq!(
                (cell(cluster, wolf), state(cluster, wolf)),
                (Cell::new(63, 20), CreatureState::Skill)
            );
            assert_eq!(
                property(cluster, ada, wolf, PropertyKey::Target),
                Some(Value::Entity(cluster.entity_of(ada)))
            );
            assert_eq!(events(cluster, ada, cluster.entity_of(ada)), ["bite -3"; 4]);
        },
    );
}

#[test]
fn threat_decides_the_target() {
    twice(
        || arena().monster_at("boar", Cell::new(64, 21)),
        |cluster| {
            let (ada, bo) = pair(cluster, 63, 65);
            let boar = seen(cluster, ada, "boar")[0];
            for (who, skill, target) in [(ada, "slash", ada), (bo, "jab", ada), (bo, "lob", bo)] {
                cluster.perform(who, at(skill, boar));
                cluster.run_ms(500);
                assert_eq!(
                    property(cluster, ada, boar, PropertyKey::Target),
                    Some(Value::Entity(cluster.entity_of(target)))
                );
            }
        },
    );
}

#[test]
fn past_its_leash_a_monster_goes_home_evading_and_heals() {
    twice(
        || arena().monster_at("boar", Cell::new(70, 20)),
        |cluster| {
            let ada = cluster.enter_at("Ada", 63, 20);
            let boar = seen(cluster, ada, "boar")[0];
            cluster.perform(ada, at("lob", boar));
            for x in (42..63).rev().step_by(4) {
                cluster.walk(ada, x, 20);
                cluster.run_ms(600);
            }
            cluster.run_until("it turned home", |cluster| {
                cluster.bodies()[&boar].motion.end().cell() == Cell::new(70, 20)
            });
            assert_eq!(cluster.perform(ada, at("smite", boar)), Code::Ok);
            cluster.run_ms(200);
            assert_eq!(
                (events(cluster, ada, boar).last().unwrap().as_str(), health(cluster, boar)),
                ("smite -0", 75)
            );
            cluster.run_ms(10_000);
            assert_eq!(
                (cell(cluster, boar), health(cluster, boar), state(cluster, boar)),
                (Cell::new(70, 20), 100, CreatureState::Idle)
            );
        },
    );
}

#[test]
fn a_monster_that_respawns_in_view_is_a_new_entity_at_full_health() {
    twice(
        || arena().monster_at("dummy", Cell::new(64, 20)),
        |cluster| {
            let ada = cluster.enter_at("Ada", 60, 20);
            let first = seen(cluster, ada, "dummy")[0];
            cluster.perform(ada, at("smite", first));
            cluster.run_ms(500);
            assert_eq!(integer(cluster, ada, first, PropertyKey::Health), 0);
            cluster.run_ms(9000);
            assert!(seen(cluster, ada, "dummy").is_empty());
            cluster.run_ms(1000);
            let [second] = seen(cluster, ada, "dummy")[..] else { panic!("one has respawned") };
            assert_ne!(second, first);
            assert_eq!(integer(cluster, ada, second, PropertyKey::Health), 50);
        },
    );
}

#[test]
fn m1_an_attacker_that_no_path_reaches_gets_no_free_kill() {
    let island = |cell: Cell| cell.reach(Cell::new(60, 20)) == 2;
    twice(
        || arena_with(island).monster_at("boar", Cell::new(68, 20)),
        |cluster| {
            let ada = cluster.enter_at("Ada", 60, 20);
            let boar = seen(cluster, ada, "boar")[0];
            cluster.network.log = Some(Vec::new());
            for _ in 0..6 {
                assert_eq!(cluster.perform(ada, at("lob", boar)), Code::Ok);
                cluster.run_ms(450);
            }
            assert_eq!(
                (cell(cluster, boar).reach(Cell::new(60, 20)), health(cluster, boar)),
                (3, 75),
                "it comes as near as it can, and evades"
            );
            // Three seconds to give up, and three to get home.
            cluster.run_ms(4000);
            assert_eq!((cell(cluster, boar), health(cluster, boar)), (Cell::new(68, 20), 100));
            cluster.run_ms(20_000);
            let queries = cluster
                .network
                .log
                .iter()
                .flatten()
                .filter(|(_, _, message)| matches!(message, Message::Paths(_)));
            assert!(queries.count() <= 6);
        },
    );
}

#[test]
fn m1_a_monster_that_cannot_walk_is_no_free_kill_from_afar() {
    let world = || {
        let plant = "plant = { health = 100, speed = 0, skills = ['bite'], wander_range = 0 }";
        arena().add("monsters.toml", plant).monster_at("plant", Cell::new(66, 20))
    };
    twice(world, |cluster| {
        let ada = cluster.enter_at("Ada", 60, 20);
        let plant = seen(cluster, ada, "plant")[0];
        for _ in 0..6 {
            assert_eq!(cluster.perform(ada, at("lob", plant)), Code::Ok);
            cluster.run_ms(450);
        }
        assert_eq!(health(cluster, plant), 75);
    });
}

#[test]
fn m1_an_attacker_tight_against_a_wall_is_fought_normally() {
    let nook = |cell: Cell| cell.x == 59 || (cell.x == 60 && cell.y != 20);
    twice(
        || arena_with(nook).solid().monster_at("boar", Cell::new(67, 23)),
        |cluster| {
            let ada = cluster.enter_at("Ada", 60, 20);
            let boar = seen(cluster, ada, "boar")[0];
            cluster.perform(ada, at("lob", boar));
            cluster.run_ms(8000);
            assert_eq!(cluster.perform(ada, at("slash", boar)), Code::Ok);
            cluster.run_ms(200);
            assert!(own(cluster, ada, PropertyKey::Health) < 90);
            assert_eq!((cell(cluster, boar), health(cluster, boar)), (Cell::new(61, 20), 65));
        },
    );
}

/// Every client checks each motion against the walls.
#[test]
fn m3_without_a_route_a_monster_waits_and_never_takes_a_straight_line() {
    // A thin wall, and then a diagonal one whose gaps no walker fits through.
    let walls = |cell: Cell| {
        (cell.x == 66 && (16..=21).contains(&cell.y))
            || ((67..=70).contains(&cell.x) && cell.y == cell.x - 45)
    };
    twice(
        || arena_with(walls).monster_at("hound", Cell::new(68, 19)),
        |cluster| {
            let nodes = Vec::from_iter(cluster.zones.keys().map(|&node| Host::Zone(node)));
            nodes.iter().for_each(|&node| cluster.network.hold(Host::Pathfinder, node));
            let ada = cluster.enter_at("Ada", 62, 20);
            let hound = seen(cluster, ada, "hound")[0];
            cluster.run_ms(5000);
            cluster.perform(ada, at("lob", hound));
            cluster.run_ms(5000);
            assert_eq!(cluster.bodies()[&hound].motion.revision, 0);

            nodes.iter().for_each(|&node| cluster.network.delay(Host::Pathfinder, node, 1500));
            cluster.network.release_all();
            cluster.run_until("it came round the wall", |cluster| {
                cell(cluster, hound).reach(Cell::new(62, 20)) == 1
            });
            cluster.close(ada);
            let watcher = cluster.enter_at("Bo", 83, 20);
            cluster.run_until("it was home and healed", |cluster| health(cluster, hound) == 100);
            assert!(cell(cluster, hound).reach(Cell::new(68, 19)) <= 2 && cluster[watcher].is_open);
        },
    );
}

#[test]
fn m1_two_attackers_that_no_path_reaches_cannot_take_turns_at_a_free_kill() {
    let island = |cell: Cell| cell.reach(Cell::new(63, 20)) == 2;
    twice(
        || arena_with(island).monster_at("boar", Cell::new(68, 20)),
        |cluster| {
            let (ada, bo) = pair(cluster, 63, 64);
            let boar = seen(cluster, ada, "boar")[0];
            for round in 0..60 {
                cluster.perform(ada, at("lob", boar));
                if round > 2 {
                    cluster.perform(bo, at("lob", boar));
                }
                cluster.run_ms(400);
                assert!(health(cluster, boar) >= 50, "each lands one hit at most");
            }
        },
    );
}
