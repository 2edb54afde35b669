//! Fixed seeds of the simulator, and the scenarios about long runs and clocks. The example
//! `simulate` runs more.

mod regressions;

use std::{mem, thread};

use tessera_proto::client::{ResultCode, UseSkill, command::Action};
use tessera_tests::{
    Host, Setup, TICK_MS, TestWorld,
    simulation::{Plan, Simulation, Tally},
};
use tessera_world::Cell;

use crate::split_at_64;

#[track_caller]
fn run(plan: Plan) -> Tally {
    plan.run().unwrap_or_else(|failure| panic!("{failure}"))
}

/// They must also have done all that the checks are about.
#[test]
fn seeds_0_to_60_pass() {
    let halves = [0..30, 30..60]
        .map(|seeds| thread::spawn(|| Vec::from_iter(seeds.map(|seed| run(Plan::of_seed(seed))))));
    let tallies = halves.map(|half| half.join().expect("a seed has failed")).concat();
    macro_rules! sums {
        ($($count:ident),*) => {
            [$((stringify!($count), tallies.iter().map(|it| it.$count).sum::<u64>())),*]
        };
    }
    let common = sums![faults, hand_offs, hand_offs_in_bursts, transactions, trades, loot_drops];
    let upsets = sums![stale_jobs, resends, reloads, expired_heaps, repeated_orders];
    let chat = sums![near_lines, party_lines, whispers, world_lines, announcements, muted_lines];
    let orders = sums![grants, takes, teleports, kicks];
    let views = sums![views_short_of_creatures, views_short_of_heaps];
    let economy = sums![refinements, withdrawals, sales, letters, bound_refusals, lost_races];
    let scripts = sums![named_lines, calls, world_hook_faults];
    let pets = sums![pet_hand_offs, pet_journeys, kept_pets];
    let spawns = sums![kept_spawns, passed_spawns, drained_spawns, spawned_heaps, removed_heaps];
    let play = sums![mined_veins, claims_lost_to_other_nodes, hidden_moves, unknown_commands];
    let skills = sums![lessons, stuns, heals, sweeping_hits, hits_by_guards];
    let creatures = [&pets[..], &spawns, &play, &skills].concat();
    let sums =
        [&common[..], &upsets, &chat, &orders, &views, &economy, &scripts, &creatures].concat();
    assert!(sums.iter().all(|&(_, sum)| sum >= 10), "{sums:?}");
}

#[test]
fn the_same_seed_gives_the_same_run() {
    let [first, again, other] = [2, 2, 1].map(|seed| run(Plan::of_seed(seed)));
    assert_eq!(first, again);
    assert_ne!(first.digest, other.digest);
}

/// Without instances, which would keep the actors away from the border.
fn calm(seed: u64) -> Plan {
    Plan {
        nodes: 2,
        fault_interval_ms: None,
        skew_ms_max: 0,
        has_instances: false,
        has_creatures: false,
        ..Plan::of_seed(seed)
    }
}

/// What the cores hold after that much play, found by dropping them.
fn bytes_held_after(play_ms: u64) -> i64 {
    let mut simulation = Simulation::start(Plan { play_ms, ground_item_seconds: 5, ..calm(3) });
    simulation.play();
    simulation.leave();
    let cores =
        (mem::take(&mut simulation.cluster.zones), mem::take(&mut simulation.cluster.gateways));
    -allocation_counter::measure(|| drop(cores)).bytes_current
}

/// Leaving checks that players, timers, jobs and connections are back at their idle values.
#[test]
fn o3_memory_levels_off_and_counts_return_to_idle() {
    let (early, late) = (bytes_held_after(60_000), bytes_held_after(240_000));
    assert!(early > 0 && late < early * 5 / 4, "{early} bytes, then {late}");
}

/// Milliseconds, and then ticks.
const LIMITS_MS: [u64; 4] = [1 << 16, 1 << 32, TICK_MS << 16, TICK_MS << 32];

#[test]
fn o4_play_goes_on_past_16_and_32_bits_with_clocks_that_differ_by_seconds() {
    for (seed, limit_ms) in (0..).zip(LIMITS_MS) {
        let last_command = (1 << [16, 32][seed as usize % 2]) - 5;
        let (start_ms, play_ms) = (limit_ms - 12_000, 20_000);
        let tally = run(Plan { start_ms, play_ms, last_command, skew_ms_max: 3000, ..calm(seed) });
        assert!(tally.hand_offs > 0 && tally.transactions > 0, "{tally:?}");
    }
}

/// The client checks for itself that no motion jumps.
#[test]
fn o4_no_cooldown_or_lease_ends_early_or_hangs_when_the_clock_steps_back() {
    for (limit_ms, ahead_ms) in LIMITS_MS.into_iter().zip([3000, -3000, -3000, 3000]) {
        let world = TestWorld::open(128, 64, 10)
            .set("classes.toml", "walker = { speed = 5, skills = ['rest'] }")
            .add("skills.toml", "rest = { shape = 'self', heal = 1, cooldown_seconds = 10 }");
        let mut cluster = Setup { start_ms: limit_ms - 8000, ..split_at_64(world) }.start();
        cluster.read_clock(Host::Zone(1), 0);
        cluster.read_clock(Host::Zone(2), ahead_ms);
        // A core's time stands still until its clock is past the last that it was told.
        cluster.run_ms(3000);
        let (ada, idler) = (cluster.enter_at("Ada", 62, 20), cluster.enter_at("Bo", 62, 22));
        let rest = || Action::UseSkill(UseSkill { skill: "rest".into(), aim: None });
        assert_eq!(cluster.perform(ada, rest()), ResultCode::Ok);
        let used_ms = cluster.now_ms;

        cluster.walk(ada, 70, 20);
        cluster.read_clock(Host::Zone(2), ahead_ms - 5000);
        while cluster.perform(ada, rest()) == ResultCode::TooEarly {
            assert!(cluster.now_ms < used_ms + 11_000, "the cooldown hangs");
        }
        assert!(cluster.now_ms >= used_ms + 10_000, "{} ms", cluster.now_ms - used_ms);
        assert_eq!((cluster[ada].nodes(), cluster.roster().living), (vec![1, 2], vec![1, 2]));

        cluster.walk(idler, 63, 25);
        let seen = cluster[ada].mirror.entity(cluster.entity_of(idler)).unwrap();
        assert_eq!(seen.motion.end().cell(), Cell::new(63, 25));
    }
}
