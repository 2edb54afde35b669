//! Litter and arrows hide nothing that matters, and one character can leave only so much lying.

use fastrand::Rng;
use tessera_proto::client::{Drop, PickUp, ResultCode as Code};
use tessera_tests::TICK_MS;

use super::super::*;

/// With the arena's three slots.
const HEAPS_MAX: usize = 103;

fn capped(cap: usize) -> TestWorld {
    arena().add("world.toml", &format!("spaces.field.view_cap = {cap}"))
}

fn drop_one(cluster: &mut Cluster, who: Who, stack: u64) -> Code {
    let code = cluster.perform(who, Action::Drop(Drop { stack, count: 1 }));
    // Slowly enough that no rate is reached.
    cluster.run_ms(2 * TICK_MS);
    code
}

/// A new player, who has dropped that many coins there.
fn litterer(cluster: &mut Cluster, name: &str, x: i32, coins: usize) -> Who {
    let who = cluster.enter_with(name, x, 20, &[("gold", 1000), ("pelt", 5)]);
    (0..coins).for_each(|_| assert_eq!(drop_one(cluster, who, 0), Code::Ok));
    who
}

#[test]
fn litter_hides_no_creature_and_delays_none() {
    let world = || capped(5).monster_at("dummy", Cell::new(70, 20));
    twice(world, |cluster| {
        let (ada, bo) = (cluster.enter_at("Ada", 63, 20), cluster.enter_at("Bo", 75, 20));
        let cy = litterer(cluster, "Cy", 64, 20);
        cluster.run_ms(3000);
        assert_eq!(seen(cluster, ada, "dummy").len(), 1);
        assert!(cluster.view_of(ada).contains(&cluster.entity_of(cy)));
        assert_eq!(seen(cluster, ada, "item:gold").len(), 5);
        cluster.assert_true_view(ada);

        let bo_id = cluster.entity_of(bo);
        for x in [72, 75].repeat(4) {
            cluster.set_off(bo, x, 20);
            for _ in 0..23 {
                cluster.run_ms(TICK_MS);
                let was_in_range = cell(cluster, bo_id).x <= 72;
                assert!(!was_in_range || cluster.view_of(ada).contains(&bo_id));
            }
        }
    });
}

#[test]
fn arrows_hide_no_creature_and_litter_hides_no_arrow() {
    let world = || {
        let skill = "drift = { shape = 'arrow', damage = 1, range = 8, speed = 1 }";
        let world = capped(2).add("skills.toml", skill).monster_at("dummy", Cell::new(55, 20));
        world.set("classes.toml", "walker = { skills = ['drift'] }")
    };
    twice(world, |cluster| {
        let (ada, bo) = (cluster.enter_at("Ada", 63, 20), litterer(cluster, "Bo", 64, 5));
        for _ in 0..6 {
            assert_eq!(cluster.perform(bo, toward("drift", 64, 28)), Code::Ok);
        }
        cluster.run_ms(1000);
        let counts = ["walker", "dummy", "item:gold"].map(|it| seen(cluster, ada, it).len());
        assert_eq!((counts, cluster.view_of(ada).len()), ([2, 1, 2], 7));
    });
}

#[test]
fn litter_hides_neither_a_players_loot_nor_what_it_has_just_dropped() {
    let world = || capped(5).monster_at("dummy", Cell::new(69, 20));
    twice(world, |cluster| {
        let ada = cluster.enter_with("Ada", 63, 20, &[("sword", 1)]);
        litterer(cluster, "Bo", 63, 20);
        cluster.perform(ada, at("smite", seen(cluster, ada, "dummy")[0]));
        assert_eq!(drop_one(cluster, ada, stack_of(cluster, ada, "sword")), Code::Ok);
        cluster.run_ms(600);
        assert_eq!(["item:pelt", "item:sword"].map(|it| seen(cluster, ada, it).len()), [1, 1]);
    });
}

#[test]
fn a_character_has_only_so_many_heaps_lying_wherever_and_whatever_they_are() {
    let world = || arena().monster_at("dummy", Cell::new(70, 21));
    twice(world, |cluster| {
        let ada = litterer(cluster, "Ada", 58, 50);
        cluster.walk(ada, 70, 20);
        let codes = Vec::from_iter((50..250).map(|_| drop_one(cluster, ada, 0)));
        let (done, refused) = codes.split_at(HEAPS_MAX - 50);
        assert!(done.iter().all(|&code| code == Code::Ok), "{done:?}");
        assert!(refused.iter().all(|&code| code == Code::TooMany), "{refused:?}");

        log_out(cluster, ada);
        let ada = cluster.enter("Ada");
        let pelts = stack_of(cluster, ada, "pelt");
        assert_eq!(drop_one(cluster, ada, pelts), Code::TooMany);
        assert_eq!(holdings(cluster, ada), format!("5 pelt, {} gold", 1000 - HEAPS_MAX));

        // Her loot still falls, and so does what another drops.
        cluster.perform(ada, at("smite", seen(cluster, ada, "dummy")[0]));
        let bo = litterer(cluster, "Bo", 70, 1);
        assert_eq!(seen(cluster, ada, "item:pelt").len(), 1);

        // A heap that is taken, or that expires, makes room.
        let entity = seen(cluster, bo, "item:gold")[0];
        assert_eq!(cluster.perform(bo, Action::PickUp(PickUp { entity })), Code::Ok);
        assert_eq!([0, 0].map(|it| drop_one(cluster, ada, it)), [Code::Ok, Code::TooMany]);
        cluster.run_ms(61_000);
        assert_eq!(drop_one(cluster, ada, pelts), Code::Ok);
    });
}

#[test]
fn the_largest_bag_can_be_emptied() {
    let world = TestWorld::open(64, 64, 10)
        .add("world.toml", "tuning = { inventory_slots = 256 }")
        .add("items.toml", ITEMS);
    let mut cluster = Setup::new(world.load(), 1).start();
    let ada = cluster.enter_with("Ada", 20, 20, &[("sword", 256), ("gold", 1)]);
    let stacks = Vec::from_iter(inventory(&cluster, ada).stacks.iter().map(|stack| stack.id));
    assert_eq!(stacks.len(), 256);
    for stack in stacks.into_iter().chain([0]) {
        assert_eq!(drop_one(&mut cluster, ada, stack), Code::Ok);
    }
    assert_eq!(holdings(&cluster, ada), "");
}

#[test]
fn views_among_heaps_that_come_and_go_settle_on_the_nearest_of_each_kind() {
    for seed in 0..6 {
        let rng = &mut Rng::with_seed(seed);
        let world = (60..68).fold(capped(rng.usize(1..12)), |world, x| {
            world.monster_at("dummy", Cell::new(x, rng.i32(18..23)))
        });
        let mut cluster = Setup { seed, ..split_at_64(world) }.start();
        let players =
            ["Ada", "Bo", "Cy"].map(|it| cluster.enter_with(it, 63, 20, &[("gold", 1000)]));
        for _round in 0..3 {
            for _ in 0..40 {
                let who = players[rng.usize(..3)];
                let any = rng.choice(cluster.view_of(who)).unwrap();
                match rng.u8(..8) {
                    0 => _ = cluster.set_off(who, rng.i32(52..76), rng.i32(16..24)),
                    1 => _ = cluster.perform(who, at("smite", any)),
                    2 | 3 => _ = cluster.perform(who, Action::PickUp(PickUp { entity: any })),
                    _ => _ = drop_one(&mut cluster, who, 0),
                }
            }
            cluster.run_ms(13_000);
            players.iter().for_each(|&who| cluster.assert_true_view(who));
        }
    }
}
