use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use tessera_proto::client::Walk;
use tessera_tests::TICK_MS;

use super::*;

fn swarm(
    world: TestWorld,
    monster: &str,
    cells: impl IntoIterator<Item = (i32, i32)>,
) -> TestWorld {
    cells
        .into_iter()
        .fold(world.solid(), |world, (x, y)| world.monster_at(monster, Cell::new(x, y)))
}

#[test]
fn twelve_monsters_surround_a_player_and_the_rest_wait_on_the_nearest_cells() {
    let pack = (0..12).map(|index| (if index < 8 { 69 } else { 57 }, 17 + index % 8));
    let distances = twice(
        || swarm(arena(), "gnat", pack.clone()),
        |cluster| {
            let ada = cluster.enter_at("Ada", 63, 20);
            cluster.run_ms(12_000);
            let gnats = seen(cluster, ada, "gnat");
            let cells = BTreeSet::from_iter(gnats.iter().map(|&gnat| cell(cluster, gnat)));
            // They have settled.
            cluster.run_ms(3000);
            assert_eq!(BTreeSet::from_iter(gnats.iter().map(|&gnat| cell(cluster, gnat))), cells);
            let mut distances = Vec::from_iter(
                cells.iter().map(|cell| (cell.x - 63).pow(2) + (cell.y - 20).pow(2)),
            );
            distances.sort();
            distances
        },
    );
    assert_eq!(distances, [1, 1, 1, 1, 2, 2, 2, 2, 4, 4, 4, 4]);
}

#[test]
fn a_monster_that_is_blocked_in_a_corridor_takes_another_way() {
    let block = |cell: Cell| (63..=66).contains(&cell.x) && ![20, 24].contains(&cell.y);
    twice(
        || swarm(arena_with(block), "gnat", [(69, 20)]).monster_at("statue", Cell::new(64, 20)),
        |cluster| {
            let ada = cluster.enter_at("Ada", 60, 20);
            let gnat = seen(cluster, ada, "gnat")[0];
            cluster.run_until("it took the other corridor", |cluster| {
                cell(cluster, gnat) == Cell::new(64, 24)
            });
            cluster.run_ms(3000);
            assert_eq!(cell(cluster, gnat).reach(Cell::new(60, 20)), 1);
        },
    );
}

#[test]
fn a_player_steers_round_bodies_and_a_held_key_or_a_dash_stops_at_them() {
    twice(
        || swarm(arena(), "statue", (18..=22).map(|y| (64, y))),
        |cluster| {
            let ada = cluster.enter_at("Ada", 58, 20);
            cluster.perform(ada, Action::Walk(Walk { direction: 0 }));
            cluster.run_ms(2000);
            assert_eq!(cluster.position_of(ada).cell(), Cell::new(63, 20));
            cluster.walk(ada, 68, 20);
            cluster.perform(ada, toward("dash", 60, 20));
            cluster.run_ms(1000);
            assert_eq!(cluster.position_of(ada).cell(), Cell::new(65, 20));
        },
    );
}

#[test]
fn a_creature_whose_spawn_cell_is_taken_is_never_invisible() {
    twice(
        || swarm(arena(), "dummy", [(64, 20)]),
        |cluster| {
            // A player appears beside the monster that has its place.
            let ada = cluster.enter_at("Ada", 64, 20);
            assert_eq!(cluster.position_of(ada).cell().reach(Cell::new(64, 20)), 1);
            cluster.perform(ada, at("smite", seen(cluster, ada, "dummy")[0]));

            // A monster waits for its one cell: until then it does not exist.
            cluster.walk(ada, 64, 20);
            cluster.run_ms(25_000);
            assert_eq!(cluster.zones.values().map(|core| core.stats().monsters).sum::<usize>(), 0);
            cluster.walk(ada, 62, 20);
            cluster.run_ms(10_500);
            assert_eq!(seen(cluster, ada, "dummy").len(), 1);
            cluster.assert_true_view(ada);
        },
    );
}

#[test]
fn spawning_ends_when_there_are_more_monsters_than_cells() {
    let world = TestWorld::open(6, 6, 10).solid().monsters_anywhere("statue", 1000);
    let mut cluster = Setup::new(world.load(), 1).start();
    cluster.run_ms(30_000);
    assert_eq!(
        BTreeSet::from_iter(cluster.bodies().values().map(|body| body.motion.end())).len(),
        36
    );
    assert_eq!(cluster.zones[&1].stats().monsters, 36);
}

/// A scrum on the border. Returns the longest, in ms, that any two creatures shared a cell.
fn longest_sharing(seed: u64, nodes: u32, movement: &str) -> u64 {
    let mut rng = Rng::with_seed(seed);
    let scrum = tessera_world::Area { x: 57, y: 14, width: 14, height: 12 };
    let pillars = Vec::from_iter((0..12).map(|_| scrum.random_cell(&mut rng)));
    let world = arena_with(|cell| pillars.contains(&cell))
        .solid()
        .pvp()
        .add("world.toml", &format!("movement = '{movement}'"))
        .add("classes.toml", "defence = 100")
        .add("spawners.toml", "pack = { monster = 'gnat', count = 16, area = { x = 57, y = 14, width = 14, height = 12 } }");
    let setup = if nodes == 1 { Setup::new(world.load(), 1) } else { split_at_64(world) };
    let mut cluster = Setup { seed, ..setup }.start();
    let players =
        Vec::from_iter((0..8).map(|index| cluster.enter_at(&format!("P{index}"), 60 + index, 20)));

    let (mut shared_since, mut longest_ms) = (BTreeMap::new(), 0);
    for _ in 0..1500 {
        let (who, goal) = (players[rng.usize(..8)], scrum.random_cell(&mut rng));
        match rng.u32(..40) {
            0..3 => _ = cluster.set_off(who, goal.x, goal.y),
            3 => {
                _ = cluster.command(
                    who,
                    Action::Walk(Walk {
                        direction: cluster.position_of(who).facing_toward(goal.centre()).into(),
                    }),
                )
            }
            4 => _ = cluster.command(who, toward("dash", goal.x, goal.y)),
            5 => _ = cluster.command(who, at("shove", cluster.entity_of(players[rng.usize(..8)]))),
            6 => _ = cluster.command(who, Action::Stop(Default::default())),
            _ => {}
        }
        cluster.run_ms(rng.u64(1..20));
        let (mut standing, mut shared) = (BTreeMap::new(), BTreeMap::new());
        for body in cluster.bodies().values().filter(|body| body.is_alive()) {
            if let Some(other) = standing.insert(body.cell_at(cluster.now_ms), body.id) {
                let since_ms = *shared_since.get(&(other, body.id)).unwrap_or(&cluster.now_ms);
                shared.insert((other, body.id), since_ms);
                longest_ms = longest_ms.max(cluster.now_ms - since_ms + 1);
            }
        }
        shared_since = shared;
    }
    longest_ms
}

#[test]
fn no_two_creatures_share_a_cell_but_for_two_ticks_at_a_border() {
    for (seed, movement) in (0..12).zip(["eight-way", "four-way", "any-angle"].into_iter().cycle())
    {
        assert_eq!(longest_sharing(seed, 1, movement), 0, "seed {seed}");
        assert!(longest_sharing(seed, 2, movement) <= 2 * TICK_MS, "seed {seed}");
    }
}
