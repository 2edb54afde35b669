//! The store on PostgreSQL that is 2 ms away, against pgbench and against SQLite, as Markdown.
//!
//! `cargo bench --bench store -- --help` lists the options. It needs Linux, two cores and
//! PostgreSQL's programs.

#[path = "../workloads/bots.rs"]
#[expect(dead_code, reason = "the workloads use the rest")]
mod bots;
#[path = "../workloads/cases.rs"]
#[expect(dead_code, reason = "the workloads use the rest")]
mod cases;
#[path = "../common/mod.rs"]
#[expect(dead_code, reason = "the workloads use the rest")]
mod common;
mod database;
#[path = "../workloads/guards.rs"]
mod guards;
#[path = "../../tests/cli/harness/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
mod harness;
mod hunt;
mod idle;
mod prune;
mod results;
mod rig;
mod saves;
mod slow;
#[path = "../common/target.rs"]
mod target;
#[path = "../workloads/tessera.rs"]
#[expect(dead_code, reason = "the workloads use the rest")]
mod tessera;
mod throughput;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    process::ExitCode,
    time::Instant,
};

use anyhow::anyhow;
use clap::{Parser, builder::PossibleValuesParser, value_parser};

use crate::{results::Results, rig::Rig};

type Measure = fn(&Rig, &mut Results) -> anyhow::Result<()>;

const CASES: [(&str, Measure); 5] = [
    ("bench", throughput::measure),
    ("hunt", hunt::measure),
    ("prune", prune::measure),
    ("slow", slow::measure),
    ("idle", idle::measure),
];

#[derive(Parser)]
#[command(bin_name = "cargo bench --bench store --")]
struct Options {
    /// The cases to run [default: all]
    #[arg(value_parser = PossibleValuesParser::new(CASES.map(|(name, _)| name)))]
    cases: Vec<String>,
    /// Each figure is the median of this many
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u16).range(1..))]
    runs: u16,
    /// The length of each measurement [default: bench 9, hunt 20, prune 15, slow 60, idle 15]
    #[arg(long, value_parser = value_parser!(u16).range(1..=3600))]
    seconds: Option<u16>,
    /// The round trip to PostgreSQL. With 0 there is no proxy, except in `slow`
    #[arg(long, value_name = "MS", default_value_t = 2)]
    delay_ms: u16,
    /// The hunters of `hunt`, `prune` and `slow`
    #[arg(long, default_value_t = cases::HUNT.players, value_parser = value_parser!(u16).range(1..))]
    players: u16,
    /// The characters of `store bench`
    #[arg(long, default_value_t = 10_000, value_parser = value_parser!(u32).range(1..))]
    characters: u32,
    /// The scale of pgbench's tables
    #[arg(long, default_value_t = 20, value_parser = value_parser!(u16).range(1..))]
    scale: u16,
    /// The `tessera` that runs the clusters, such as an earlier release. The bots and `store bench`
    /// are always this build's
    #[arg(long, value_name = "FILE", value_parser = existing_file)]
    binary: Option<PathBuf>,
    /// The map of `hunt`: Berlin_0_1024.map of the Moving AI benchmarks
    #[arg(long, value_name = "FILE", default_value = cases::CITY)]
    city: PathBuf,
    /// `cargo bench` passes this, and `cargo test` does not
    #[arg(long, hide = true)]
    bench: bool,
}

fn existing_file(path: &str) -> std::io::Result<PathBuf> {
    std::fs::canonicalize(path)
}

fn main() -> anyhow::Result<ExitCode> {
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(ExitCode::SUCCESS);
    }
    let options = Options::parse();
    let is_wanted =
        |name: &str| options.cases.is_empty() || options.cases.iter().any(|it| it == name);
    let wanted = Vec::from_iter(CASES.into_iter().filter(|(name, _)| is_wanted(name)));
    if wanted.iter().any(|(name, _)| *name != "bench") {
        cases::check_city(&options.city)?;
    }
    let (rig, mut results) = (Rig::new(options), Results::default());
    let runs = rig.options.runs;
    for run in 1..=runs {
        for (name, measure) in &wanted {
            eprintln!("run {run} of {runs}: {name}");
            let start = Instant::now();
            results.begin(name, run);
            // The harness panics where a test would fail. The other runs' figures are still good.
            let outcome = catch_unwind(AssertUnwindSafe(|| measure(&rig, &mut results)));
            if let Err(error) = outcome.unwrap_or_else(|_| Err(anyhow!("it panicked"))) {
                results.fail(format!("{error:#}"));
            }
            eprintln!("{name} took {:.0?}", start.elapsed());
        }
    }
    println!("Medians of {runs} runs.\n");
    Ok(if results.print() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
