//! What a feature costs: `hunt` without it and with it, in turns.

use std::{fs, path::Path};

use anyhow::ensure;
use tessera_world::Bodies;
use toml::{Table, toml};

use crate::{
    Options,
    cases::{HUNT, HUNTED_MONSTERS},
    common::median,
    guards,
    harness::{Cluster, Endpoint, Sandbox},
    tessera::{self, Run, ZONE_NODE},
};

/// A change to the world of `hunt`.
pub struct Variant {
    name: &'static str,
    apply: fn(&Path) -> anyhow::Result<()>,
    ratio_max: f64,
}

pub const SCRIPTS: Variant = Variant { name: "Scripted", apply: add_script, ratio_max: 1.5 };
pub const CREATURES: Variant =
    Variant { name: "With stats and factions", apply: add_stats_and_factions, ratio_max: 1.1 };

fn add_script(world: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(world.join("scripts"))?;
    Ok(fs::write(world.join("scripts/monsters.luau"), include_str!("scripted_monsters.luau"))?)
}

/// Every class and monster gets twenty stats, and the plain monsters are dealt out to three factions.
/// They all still hunt players, so the game stays the same.
fn add_stats_and_factions(world: &Path) -> anyhow::Result<()> {
    const FACTIONS: [&str; 3] = ["fur", "fang", "claw"];
    let stats = Vec::from_iter((0..20).map(|number| format!("stat_{number}")));
    let edit = |file: &str, change: &dyn Fn(&mut Table)| -> anyhow::Result<()> {
        let mut table = fs::read_to_string(world.join(file)).unwrap_or_default().parse()?;
        change(&mut table);
        Ok(fs::write(world.join(file), table.to_string())?)
    };
    edit("stats.toml", &|file| {
        file.extend(stats.iter().map(|it| (it.clone(), Table::new().into())))
    })?;
    edit("factions.toml", &|file| {
        file.extend(FACTIONS.map(|it| (it.into(), toml! { hostile = ["players"] }.into())))
    })?;
    for (name, factions) in [("classes.toml", &[][..]), ("monsters.toml", &FACTIONS)] {
        edit(name, &|file| {
            let mut factions = factions.iter().cycle();
            for entry in file.iter_mut().filter_map(|(_, entry)| entry.as_table_mut()) {
                entry.extend(stats.iter().map(|it| (it.clone(), 10.into())));
                if let Some(&faction) = factions.next() {
                    entry.entry("faction").or_insert(faction.into());
                }
            }
        })?;
    }
    Ok(())
}

/// Returns whether every guard held in every run, and the target was met.
pub fn compare(options: &Options, variant: &Variant) -> anyhow::Result<bool> {
    let mut pairs = Vec::new();
    for round in 1..=options.rounds {
        eprintln!("round {round} of {}", options.rounds);
        // Each goes first in turn, so that a drift of the machine favours neither.
        let is_variant_first = round % 2 == 0;
        let run = |is_variant: bool| measure(options, is_variant.then_some(variant));
        let mut runs = [run(is_variant_first)?, run(!is_variant_first)?];
        runs.rotate_left(is_variant_first.into());
        pairs.push(runs);
    }
    Ok(print(options, variant, &pairs))
}

fn measure(options: &Options, variant: Option<&Variant>) -> anyhow::Result<Run> {
    let sandbox = Sandbox::new().with("a.toml", Endpoint::SETTINGS);
    let content = tessera_worlds::demo()
        .on_one_map(&options.city, &Default::default(), Some(HUNTED_MONSTERS))?
        .with_bodies(Bodies::Solid)?;
    let folder = sandbox.path("world");
    for (name, bytes) in content.files() {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().expect("it is in the folder"))?;
        fs::write(path, bytes)?;
    }
    variant.map_or(Ok(()), |variant| (variant.apply)(&folder))?;
    let words = format!("dev --config a.toml --world world --zone-nodes {}", HUNT.zone_nodes);
    let cluster = Cluster::spawn(&sandbox, &mut sandbox.command(&words));
    let run = tessera::play(&HUNT, options.seconds, &sandbox, &cluster)?;
    // A script that fails would leave the built-in mind to do its work.
    ensure!(!cluster.log().contains("monsters.luau"), "the script has failed");
    Ok(run)
}

fn print(
    options: &Options,
    &Variant { name, ratio_max, .. }: &Variant,
    pairs: &[[Run; 2]],
) -> bool {
    let (players, seconds) = (HUNT.players, options.seconds);
    println!("`hunt`, {players} players, {seconds} s a run. CPU is in % of a core.\n");
    println!(
        "| Monsters | CPU | Zone nodes' | Kills per s | Latency p99, ms |\n|---|--:|--:|--:|--:|"
    );
    let mut failures = Vec::new();
    for (monsters, run) in pairs.iter().flat_map(|pair| ["Built-in", name].into_iter().zip(pair)) {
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
        |cores: fn(&Run) -> f64| median(pairs, |[own, variant]| cores(variant) / cores(own));
    let (all, nodes) = (ratio(Run::cores), ratio(|run| run.cores_of(ZONE_NODE)));
    println!(
        "\nThe median ratio is {all:.2}, and {nodes:.2} for zone nodes. The target is {ratio_max}."
    );
    failures.extend((all > ratio_max).then(|| "the target is missed".into()));
    failures.iter().for_each(|failure| println!("FAILED: {failure}."));
    failures.is_empty()
}
