//! What scripts cost: `hunt` with the built-in monsters and with scripted ones, in turns.

use std::fs;

use anyhow::ensure;
use tessera_world::Bodies;

use crate::{
    Options,
    cases::{HUNT, HUNTED_MONSTERS},
    common::median,
    guards,
    harness::{Cluster, Endpoint, Sandbox},
    tessera::{self, Run, ZONE_NODE},
};

const SCRIPT: &str = include_str!("scripted_monsters.luau");
const RATIO_MAX: f64 = 1.5;

/// Returns whether every guard held in every run, and the target was met.
pub fn compare(options: &Options) -> anyhow::Result<bool> {
    let mut pairs = Vec::new();
    for round in 1..=options.rounds {
        eprintln!("round {round} of {}", options.rounds);
        // Each goes first in turn, so that a drift of the machine favours neither.
        let is_scripted_first = round % 2 == 0;
        let mut runs =
            [measure(options, is_scripted_first)?, measure(options, !is_scripted_first)?];
        runs.rotate_left(is_scripted_first.into());
        pairs.push(runs);
    }
    Ok(print(options, &pairs))
}

fn measure(options: &Options, is_scripted: bool) -> anyhow::Result<Run> {
    let sandbox = Sandbox::new().with("a.toml", Endpoint::SETTINGS);
    let content = tessera_worlds::demo()
        .on_one_map(&options.city, &Default::default(), Some(HUNTED_MONSTERS))?
        .with_bodies(Bodies::Solid)?;
    let folder = sandbox.path("world");
    fs::create_dir_all(folder.join("scripts"))?;
    content.files().iter().try_for_each(|(name, bytes)| fs::write(folder.join(name), bytes))?;
    if is_scripted {
        fs::write(folder.join("scripts/monsters.luau"), SCRIPT)?;
    }
    let words = format!("dev --config a.toml --world world --zone-nodes {}", HUNT.zone_nodes);
    let cluster = Cluster::spawn(&sandbox, &mut sandbox.command(&words));
    let run = tessera::play(&HUNT, options.seconds, &sandbox, &cluster)?;
    // A script that fails would leave the built-in mind to do its work.
    ensure!(!cluster.log().contains("monsters.luau"), "the script has failed");
    Ok(run)
}

fn print(options: &Options, pairs: &[[Run; 2]]) -> bool {
    let (players, seconds) = (HUNT.players, options.seconds);
    println!("`hunt`, {players} players, {seconds} s a run. CPU is in % of a core.\n");
    println!(
        "| Monsters | CPU | Zone nodes' | Kills per s | Latency p99, ms |\n|---|--:|--:|--:|--:|"
    );
    let mut failures = Vec::new();
    for (monsters, run) in pairs.iter().flat_map(|pair| ["Built-in", "Scripted"].iter().zip(pair)) {
        println!(
            "| {monsters} | {:.1} | {:.1} | {:.0} | {:.0} |",
            100.0 * run.cores(),
            100.0 * run.cores_of(ZONE_NODE),
            run.of_bots(|bots| bots.kills) / run.played_seconds as f64,
            run.of_bots(|bots| bots.latency_ms.p99),
        );
        failures.extend(guards::broken(&HUNT, run).iter().map(|it| format!("{monsters}: {it}")));
    }
    let ratio =
        |cores: fn(&Run) -> f64| median(pairs, |[own, scripted]| cores(scripted) / cores(own));
    let (all, nodes) = (ratio(Run::cores), ratio(|run| run.cores_of(ZONE_NODE)));
    println!(
        "\nThe median ratio is {all:.2}, and {nodes:.2} for zone nodes. The target is {RATIO_MAX}."
    );
    failures.extend((all > RATIO_MAX).then(|| "the target is missed".into()));
    failures.iter().for_each(|failure| println!("FAILED: {failure}."));
    failures.is_empty()
}
