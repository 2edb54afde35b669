//! The figures that Tessera is held to.

use crate::{
    cases::*,
    report::Results,
    target::{Bound, Target},
    tessera::Run,
};

/// Those whose cases were run.
pub fn all(results: &[Results]) -> Vec<Target> {
    use Bound::{AtLeast, AtMost};

    let find = |case: &Case| results.iter().find(|it| it.case.name == case.name);
    let of = |case: &Case, figure: fn(&Run) -> f64| Some(find(case)?.median(figure));
    let times_peer = |case: &Case, cores: fn(&Run) -> f64| {
        Some(f64::from(case.players) / of(case, cores)? / find(case)?.peer_per_core()?)
    };
    let ratio = |one: Option<f64>, other: Option<f64>| Some(one? / other?);
    let per_player = |case: &Case| Some(of(case, Run::cores)? / f64::from(case.players));
    let added_kb = |from: &Case, to: &Case, count: u32| {
        Some((of(to, Run::rss_mb)? - of(from, Run::rss_mb)?) * 1024.0 / f64::from(count))
    };
    let bytes = |case: &Case| of(case, |run| run.of_bots(|bots| bots.bytes_per_client_s));
    let busiest = Run::busiest_zone_node_cores;
    let added_players = (FIELD_5000.players - FIELD_1000.players).into();
    let targets = [
        ("`field`, 1,000: times bevy_replicon", AtLeast(8.0), times_peer(&FIELD_1000, Run::cores)),
        ("`field`, 5,000: times floor(0.5)", AtLeast(0.75), times_peer(&FIELD_5000, Run::cores)),
        ("The same, the zone node alone", AtLeast(5.0), times_peer(&FIELD_5000, busiest)),
        (
            "The same on 4 zone nodes: all CPU, times that on 1",
            AtMost(1.25),
            ratio(of(&FOUR_NODES, Run::cores), of(&FIELD_5000, Run::cores)),
        ),
        (
            "The same: the busiest node's CPU, times the one node's",
            AtMost(0.4),
            ratio(of(&FOUR_NODES, busiest), of(&FIELD_5000, busiest)),
        ),
        (
            "`field`, 10,000: the zone node's ticks per second",
            AtLeast(19.9),
            of(&FIELD_10000, |run| run.tick_hz),
        ),
        ("`crowd`, 200: times bevy_replicon", AtLeast(3.0), times_peer(&CROWD_200, Run::cores)),
        ("`crowd`, 2,000: times floor(1)", AtLeast(0.6), times_peer(&CROWD_2000, Run::cores)),
        (
            "The same: CPU per player, times that at 500",
            AtMost(1.5),
            ratio(per_player(&CROWD_2000), per_player(&CROWD_500)),
        ),
        ("`hunt`: times floor(0.5)", AtLeast(0.35), times_peer(&HUNT, Run::cores)),
        (
            "`field`: kB per player added from 1,000 to 5,000",
            AtMost(16.0),
            added_kb(&FIELD_1000, &FIELD_5000, added_players),
        ),
        ("`field`, 5,000: bytes to a client per second", AtMost(1000.0), bytes(&FIELD_5000)),
        ("`crowd`, 2,000: the same", AtMost(16_000.0), bytes(&CROWD_2000)),
        (
            "100,000 monsters and no player: % of a core, all processes",
            AtMost(1.0),
            of(&ASLEEP, |run| 100.0 * run.cores()),
        ),
        ("The same: kB per monster", AtMost(1.0), added_kb(&EMPTY, &ASLEEP, SLEEPERS)),
    ];
    let measured = |(measure, bound, figure): (&str, _, Option<f64>)| {
        Some(Target { measure: measure.into(), bound, figure: figure? })
    };
    targets.into_iter().filter_map(measured).collect()
}
