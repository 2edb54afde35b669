//! Every workload on Tessera, on bevy_replicon and on bare sockets, in turns, as the tables of
//! `docs/performance.md`.
//!
//! `cargo bench --bench workloads -- --help` lists the options. It needs Linux and two cores.

#[expect(dead_code, reason = "the benchmark of the store uses the rest")]
mod bots;
mod cases;
#[path = "../../tests/cli/telemetry/collector.rs"]
#[expect(dead_code, reason = "the tests read the spans")]
mod collector;
#[path = "../common/mod.rs"]
mod common;
mod guards;
#[path = "../../tests/cli/harness/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
mod harness;
mod peers;
mod report;
#[path = "../common/target.rs"]
mod target;
mod targets;
#[expect(dead_code, reason = "the benchmark of the store uses the rest")]
mod tessera;
mod tracing;
mod variants;

use std::{path::PathBuf, process::ExitCode};

use clap::{Parser, builder::PossibleValuesParser, value_parser};

use crate::{
    cases::{CASES, CITY, Workload},
    peers::Peers,
    report::Results,
};

#[derive(Parser)]
#[command(bin_name = "cargo bench --bench workloads --")]
struct Options {
    /// The cases to run [default: all]
    #[arg(value_parser = PossibleValuesParser::new(CASES.map(|case| case.name)))]
    cases: Vec<String>,
    /// The map of `hunt`: Berlin_0_1024.map of the Moving AI benchmarks
    #[arg(long, value_name = "FILE", default_value = CITY)]
    city: PathBuf,
    /// Each figure is the median of this many
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u16).range(1..))]
    rounds: u16,
    /// The length of each measurement. Under 20 is only good for a trial
    #[arg(long, default_value_t = 20, value_parser = value_parser!(u16).range(1..))]
    seconds: u16,
    /// Measure what tracing costs at the default sampling, and nothing else
    #[arg(long, conflicts_with = "cases")]
    tracing: bool,
    /// Measure what scripted monsters cost in `hunt`, and nothing else
    #[arg(long, conflicts_with_all = ["cases", "tracing"])]
    scripts: bool,
    /// Measure what declared stats and factions cost in `hunt`, and nothing else
    #[arg(long, conflicts_with_all = ["cases", "tracing", "scripts"])]
    creatures: bool,
    /// `cargo bench` passes this, and `cargo test` does not
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> anyhow::Result<ExitCode> {
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(ExitCode::SUCCESS);
    }
    let options = Options::parse();
    // The peers inherit it.
    tessera_runtime::net::raise_open_file_limit();
    let passed = match options {
        Options { tracing: true, .. } => tracing::compare(&options)?,
        Options { scripts: true, .. } => variants::compare(&options, &variants::SCRIPTS)?,
        Options { creatures: true, .. } => variants::compare(&options, &variants::CREATURES)?,
        _ => compare(&options)?,
    };
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn compare(options: &Options) -> anyhow::Result<bool> {
    let is_wanted = |name| options.cases.is_empty() || options.cases.iter().any(|it| it == name);
    let cases = CASES.iter().filter(|case| is_wanted(case.name));
    let mut results = Vec::from_iter(cases.map(Results::new));
    if results.iter().any(|it| it.case.workload == Workload::Hunt) {
        cases::check_city(&options.city)?;
    }
    let peers = Peers::build()?;
    for round in 1..=options.rounds {
        for Results { case, runs, peer_runs } in &mut results {
            eprintln!("round {round} of {}: {}", options.rounds, case.name);
            runs.push(tessera::measure(case, &options.city, options.seconds, "")?);
            peer_runs.extend(peers.measure(case, options)?);
        }
    }
    Ok(report::print(options, &results))
}
