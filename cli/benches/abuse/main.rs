//! What misbehaving connections cost the players beside them, as Markdown tables.
//!
//! `cargo bench --bench abuse -- --help` lists the options. It needs Linux.

#[path = "../../tests/cli/harness/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
mod harness;
#[path = "../../tests/cli/pests.rs"]
mod pests;
#[path = "../../tests/cli/service.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod service;

use std::{process::ExitCode, thread::sleep, time::Duration};

use clap::{Parser, value_parser};
use serde_json::Value;

use crate::{
    harness::{Cluster, Sandbox, memory::anonymous_mb},
    pests::{Pest, Pests},
    service::Bots,
};

const DEMO_SIDE_CELLS: i32 = 512;
const LATENCY_P99_MS_MAX: f64 = 100.0;

#[derive(Parser)]
#[command(bin_name = "cargo bench --bench abuse --")]
struct Options {
    #[arg(long, default_value_t = 500, value_parser = value_parser!(u32).range(1..=10_000))]
    bots: u32,
    /// What the bots play, on the demo
    #[arg(long, default_value = "hunt")]
    scenario: String,
    /// Misbehaving connections of each of the six kinds
    #[arg(long, default_value_t = 20)]
    pests: usize,
    /// Of each phase: before, during and after. Under 30, a slow sender is not yet dropped
    #[arg(long, default_value_t = 60, value_parser = value_parser!(u64).range(2..))]
    seconds: u64,
    /// Of abuse and calm. A second tells a leak from buffers that have grown once
    #[arg(long, default_value_t = 2, value_parser = value_parser!(u32).range(1..))]
    rounds: u32,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

struct Phase {
    name: &'static str,
    report: Value,
    /// By process, as the phase ends.
    memory_mb: Vec<f64>,
}

fn main() -> ExitCode {
    let Options { bots, scenario, pests, seconds, rounds, bench } = Options::parse();
    if !bench {
        return ExitCode::SUCCESS;
    }
    tessera_runtime::net::raise_open_file_limit();
    let sandbox = Sandbox::new();
    let cluster = Cluster::start(&sandbox, "dev");
    let nodes = cluster.nodes();
    let flags = format!("--count {bots} --seconds {seconds} --scenario {scenario}");
    let play = |name| {
        let bots = Bots::start(&sandbox, &[cluster.game()], &flags);
        sleep(Duration::from_secs(seconds - 1));
        let memory_mb = nodes.iter().map(|node| anonymous_mb(node.pid).expect("a process ended"));
        Phase { name, memory_mb: memory_mb.collect(), report: bots.finish() }
    };
    let (mut phases, mut answers) = (vec![play("Before")], Default::default());
    for _ in 0..rounds {
        let pests = Pests::start(cluster.game(), &Pest::ALL.repeat(pests), DEMO_SIDE_CELLS);
        phases.push(play("During"));
        answers = pests.answers();
        drop(pests);
        phases.push(play("After"));
    }

    let roles = String::from_iter(nodes.iter().map(|node| format!(" {}, MB |", node.role)));
    println!("| Phase | Disconnects | Latency p50, ms | p99, ms |{roles}");
    println!("|---|{}", "--:|".repeat(3 + nodes.len()));
    for Phase { name, report, memory_mb } in &phases {
        let (disconnects, latency) = (&report["disconnects"], &report["latency_ms"]);
        let memory = String::from_iter(memory_mb.iter().map(|mb| format!(" {mb:.1} |")));
        println!("| {name} | {disconnects} | {} | {} |{memory}", latency["p50"], latency["p99"]);
    }
    println!("\n| Pest | The gateway's answer | Times, in the last round |\n|---|---|--:|");
    for ((pest, answer), times) in answers {
        println!("| {pest:?} | {answer:?} | {times} |");
    }
    eprint!("{}", cluster.log());
    let is_sound = |Phase { report, .. }: &Phase| {
        report["disconnects"] == 0
            && report["latency_ms"]["p99"].as_f64().is_some_and(|ms| ms <= LATENCY_P99_MS_MAX)
    };
    if phases.iter().all(is_sound) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
