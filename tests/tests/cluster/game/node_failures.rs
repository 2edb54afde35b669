//! The game while its nodes stall, drain and die.

use tessera_proto::{
    client::{Drop, ResultCode as Code},
    cluster::Holding,
};
use tessera_tests::{Host, Message};

use super::*;
use crate::population;

fn monsters(cluster: &Cluster) -> usize {
    cluster.zones.values().map(|core| core.stats().monsters).sum()
}

/// The other node keeps one far zone, and so is the heir if this one dies.
fn place_all_on(cluster: &mut Cluster, node: u64) {
    let mut zones = cluster.setup.holdings.concat();
    let far = Holding { node: 3 - node, zones: zones.split_off(zones.len() - 1) };
    cluster.place(vec![Holding { node, zones }, far]);
}

/// Nothing gets to the node or from it, as if its process had stopped.
fn stall(cluster: &mut Cluster, node: u64) {
    for other in [Host::Zone(3 - node), Host::Gateway(1), Host::Database] {
        cluster.network.hold(other, Host::Zone(node));
        cluster.network.hold(Host::Zone(node), other);
    }
}

/// Ada, whom a hand-off is to take from node 1 to node 2, or the dummy, whose spawn group it takes.
fn start_hand_off(cluster: &mut Cluster, of_spawn_group: bool, held: (Host, Host)) -> (Who, u64) {
    let ada = cluster.enter_at("Ada", if of_spawn_group { 64 } else { 63 }, 20);
    let entity =
        if of_spawn_group { seen(cluster, ada, "dummy")[0] } else { cluster.entity_of(ada) };
    cluster.run_ms(1000);
    if of_spawn_group {
        place_all_on(cluster, 2);
        cluster.run_until("both knew", |cluster| cluster.zones[&1].stats().zones == 1);
    } else {
        cluster.set_off(ada, 69, 20);
        cluster.run_until("she was at the margin", |cluster| {
            cluster.position_of(ada).x > 68 * 256 - 60
        });
    }
    cluster
        .run_until("no job was in flight", |cluster| cluster.zones[&1].stats().jobs_in_flight == 0);
    cluster.network.hold(held.0, held.1);
    (ada, entity)
}

fn with_dummy() -> Cluster {
    split_at_64(arena().monster_at("dummy", Cell::new(62, 20))).start()
}

/// A job is sent until it is decided, so the source never resumes on a time-out. What can come
/// late is a copy of the commit, after the source has been refused or the entity has come back.
#[test]
fn b4_a_commit_that_comes_late_makes_no_second_copy() {
    for of_spawn_group in [false, true] {
        let mut cluster = with_dummy();
        cluster.network.log = Some(Vec::new());
        let (ada, entity) =
            start_hand_off(&mut cluster, of_spawn_group, (Host::Zone(1), Host::Database));
        cluster.run_ms(8000);
        assert_eq!(cluster.owners_of(entity).len(), 1);
        cluster.network.release_all();
        cluster.run_ms(1000);
        let epoch = cluster.owners_of(entity)[0].1;
        place_all_on(&mut cluster, 1);
        cluster.run_ms(6000);

        for (from, to, message) in cluster.network.log.take().unwrap() {
            if matches!((from, &message), (Host::Zone(_), Message::Jobs(_))) {
                cluster.send(from, to, message);
            }
        }
        cluster.run_ms(2000);
        assert_eq!((cluster.owners_of(entity), monsters(&cluster)), (vec![(1, epoch + 1)], 1));
        cluster.assert_true_view(ada);
    }
}

#[test]
fn b4_a_target_that_stalls_until_it_is_dead_wakes_and_does_nothing() {
    for of_spawn_group in [false, true] {
        let mut cluster = with_dummy();
        let (ada, _) =
            start_hand_off(&mut cluster, of_spawn_group, (Host::Database, Host::Zone(1)));
        cluster.run_ms(200);
        stall(&mut cluster, 2);
        cluster.network.release(Host::Database, Host::Zone(1));
        // It lies unread, to be applied when the node wakes.
        let dummy = seen(&cluster, ada, "dummy")[0];
        let hit = cluster.command(ada, at("smite", if of_spawn_group { dummy } else { 0 }));
        cluster.result(ada, hit);
        cluster.run_ms(5000);
        assert_eq!((cluster.roster().living, cluster[ada].mirror.node()), (vec![1], Some(1)));

        cluster[ada].messages.clear();
        cluster.network.release_all();
        cluster.run_ms(3000);
        assert!(!cluster.zones.contains_key(&2), "it exits");
        assert_eq!((population(&cluster).0, monsters(&cluster)), (1, 1));
        assert!(cluster[ada].messages.iter().all(|(_, body)| matches!(body, Body::Ping(_))));
        assert_eq!(
            (
                own(&cluster, ada, PropertyKey::Experience),
                cluster.database.audit_now().unwrap().items
            ),
            (0, 0)
        );
    }
}

#[test]
fn m2_a_monster_that_is_going_home_carries_on_when_its_spawner_moves() {
    let world = arena().add(
        "monsters.toml",
        "stag = { speed = 4, skills = ['bite'], wander_range = 0, leash = 6, experience = 100 }",
    );
    let mut cluster = split_at_64(world.monster_at("stag", Cell::new(60, 20))).start();
    let (ada, bo) = (cluster.enter_at("Ada", 68, 20), cluster.enter_at("Bo", 63, 23));
    let stag = seen(&cluster, ada, "stag")[0];
    cluster.perform(ada, at("lob", stag));
    cluster.run_until("it left home", |cluster| cell(cluster, stag).x > 65);
    cluster.run_until("it turned home", |cluster| {
        cluster.bodies()[&stag].motion.end().cell() == Cell::new(60, 20)
    });
    assert_eq!(
        [at("chill", stag), at("smite", stag)].map(|action| cluster.perform(ada, action)),
        [Code::Ok; 2]
    );
    place_all_on(&mut cluster, 2);

    let mut x = cell(&cluster, stag).x;
    while property(&cluster, bo, stag, PropertyKey::Health) != Some(Value::Integer(100)) {
        cluster.run_ms(100);
        let now_x = cluster[bo].mirror.entity(stag).unwrap().position_at(cluster.now_ms).cell().x;
        assert!(now_x <= std::mem::replace(&mut x, now_x), "it never pursues while it evades");
        assert_eq!(property(&cluster, bo, stag, PropertyKey::Target), None);
    }
    assert_eq!((cell(&cluster, stag), cluster.owners_of(stag)), (Cell::new(60, 20), vec![(2, 1)]));
    cluster.perform(bo, at("smite", stag));
    cluster.run_ms(300);
    assert_eq!([ada, bo].map(|who| own(&cluster, who, PropertyKey::Experience)), [0, 100]);
}

#[test]
fn m4_a_spawner_keeps_its_number_whichever_node_goes_and_however() {
    for (node, is_killed) in [(1, false), (1, true), (2, false), (2, true)] {
        let pack = "pack = { monster = 'gnat', count = 3, respawn_seconds = 4, area = { x = 60, y = 19, width = 3, height = 3 } }";
        let mut setup = split_at_64(arena().solid().add("spawners.toml", pack));
        setup.zone.plans_placement = true;
        let mut cluster = setup.start();
        let ada = cluster.enter_at("Ada", 69, 20);
        cluster.run_ms(4000);
        let lured = seen(&cluster, ada, "gnat");
        assert!(lured.iter().all(|&gnat| cell(&cluster, gnat).x > 64));
        cluster.perform(ada, at("smite", lured[0]));
        cluster.run_ms(300);

        if is_killed {
            cluster.kill_node(node)
        } else {
            cluster.stop_node(node)
        }
        for _ in 0..100 {
            cluster.run_ms(100);
            assert!(
                cluster
                    .bodies()
                    .values()
                    .filter(|body| body.character().is_none() && body.is_alive())
                    .count()
                    <= 3
            );
        }
        let after = seen(&cluster, ada, "gnat");
        assert_eq!((cluster.zones.len(), monsters(&cluster), after.len()), (1, 3, 3));
        assert_eq!(after.contains(&lured[1]), (node, is_killed) != (1, true));
    }
}

#[test]
fn a_bosss_respawn_time_outlasts_its_node() {
    let boss = "boss = { monster = 'dummy', respawn_seconds = 100, area = { x = 62, y = 20, width = 1, height = 1 } }";
    let mut cluster = split_at_64(arena().add("spawners.toml", boss)).start();
    let ada = cluster.enter_at("Ada", 64, 20);
    cluster.perform(ada, at("smite", seen(&cluster, ada, "dummy")[0]));
    cluster.run_ms(700);
    cluster.kill_node(1);
    cluster.run_ms(98_000);
    assert_eq!(monsters(&cluster), 0);
    cluster.run_ms(2000);
    assert_eq!(seen(&cluster, ada, "dummy").len(), 1);
}

#[test]
fn ground_items_stay_in_view_when_their_zone_moves() {
    let mut cluster = split_at_64(arena()).start();
    let ada = cluster.enter_with("Ada", 62, 20, &[("sword", 1)]);
    cluster.perform(ada, Action::Drop(Drop { stack: stack_of(&cluster, ada, "sword"), count: 1 }));
    cluster.run_ms(200);
    let sword = seen(&cluster, ada, "item:sword")[0];
    for node in [2, 1] {
        place_all_on(&mut cluster, node);
        cluster.run_ms(6000);
        assert_eq!(
            (cluster.owners_of(sword)[0].0, cluster[ada].sightings(sword).1.len()),
            (node, 0)
        );
    }
}

#[test]
fn i2_a_drop_at_a_border_happens_once_whatever_dies_and_when() {
    for (is_committed, node_dies) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut cluster = split_at_64(arena()).start();
        let ada = cluster.enter_with("Ada", 63, 20, &[("sword", 1)]);
        cluster.walk(ada, 67, 20);
        let dropping = Action::Drop(Drop { stack: stack_of(&cluster, ada, "sword"), count: 1 });
        cluster.run_until("no job was in flight", |cluster| {
            cluster.zones[&1].stats().jobs_in_flight == 0
        });
        let wire = if is_committed {
            (Host::Database, Host::Zone(1))
        } else {
            (Host::Zone(1), Host::Database)
        };
        cluster.network.hold(wire.0, wire.1);
        cluster.network.log = Some(Vec::new());
        let number = cluster.command_as(ada, dropping.clone(), 77);
        cluster.set_off(ada, 72, 20);
        cluster.run_ms(600);
        if node_dies {
            cluster.kill_node(1);
            cluster.run_ms(3000);
        }
        // A db-worker's death makes the caller send its jobs again.
        let sent = cluster
            .network
            .log
            .take()
            .unwrap()
            .into_iter()
            .filter(|(from, to, _)| (*from, *to) == (Host::Zone(1), Host::Database));
        sent.for_each(|(from, to, message)| cluster.send(from, to, message));
        cluster.network.release_all();
        assert_eq!(
            cluster.result(ada, number).code(),
            if node_dies { Code::Interrupted } else { Code::Ok }
        );

        let places = |cluster: &mut Cluster| {
            cluster.run_ms(3000);
            let audit = cluster.database.audit_now().unwrap();
            assert_eq!((audit.items, audit.discrepancies), (1, 0));
            (inventory(cluster, ada).stacks.len(), seen(cluster, ada, "item:sword").len())
        };
        assert_eq!(places(&mut cluster), if node_dies && !is_committed { (1, 0) } else { (0, 1) });
        let retry = cluster.command_as(ada, dropping, 77);
        assert_eq!((cluster.result(ada, retry).code(), places(&mut cluster)), (Code::Ok, (0, 1)));
        assert_eq!(cluster[ada].mirror.node(), Some(2));
    }
}
