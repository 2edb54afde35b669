//! What each fault costs hunting bots, with the database 2 ms away, as a Markdown table.
//!
//! `cargo bench --bench faults -- --help` lists the options. It needs Linux, PostgreSQL and
//! `redis-server`, and for the partitions iproute2, nftables and root.

mod bunched;
#[path = "../../tests/cli/harness/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
mod harness;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../../runtime/tests/runtime/redis_server.rs"]
mod redis_server;
#[path = "../../tests/cli/service.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod service;
#[path = "../../tests/cli/faults/suite/mod.rs"]
mod suite;

use std::{path::PathBuf, process::ExitCode, time::Duration};

use clap::{Parser, builder::PossibleValuesParser, value_parser};

use crate::suite::{Fault, Load, Outcome, catalogue::*};

/// The bots run in this process, and must cost what they do in `tessera bots`.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const FAULTS: [Fault; 17] = [
    NO_FAULT,
    SCALING,
    ROLLING_RESTART,
    ZONE_NODE_KILLED,
    ZONE_NODE_FROZEN,
    GATEWAY_STOPPED,
    GATEWAY_KILLED,
    GATEWAY_FROZEN,
    PATHFIND_NODE_KILLED,
    PATHFIND_NODE_FROZEN,
    DB_WORKER_KILLED,
    DB_WORKER_FROZEN,
    WRONG_DATABASE,
    REDIS_AWAY,
    POSTGRES_AWAY,
    CUT_FROM_PEERS,
    CUT_FROM_ALL,
];
const BUNCHED: &str = "bunched";

#[derive(Parser)]
#[command(bin_name = "cargo bench --bench faults --")]
struct Options {
    /// The rows to run [default: all]
    #[arg(value_parser = PossibleValuesParser::new(FAULTS.map(|it| it.name).into_iter().chain([BUNCHED])))]
    rows: Vec<String>,
    #[arg(long, default_value_t = 500, value_parser = value_parser!(u32).range(1..=10_000))]
    bots: u32,
    /// Play the `hunt` workload on this map, with 7,000 monsters and solid bodies [default: the demo]
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    let Options { rows, bots, map, bench } = Options::parse();
    if !bench {
        return ExitCode::SUCCESS;
    }
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let is_wanted = |name: &str| rows.is_empty() || rows.iter().any(|row| row == name);
    let map = map.map(|map| map.canonicalize().expect("--map names a file"));
    let world = map.map(|map| format!("--map {} --monsters 7000 --bodies solid", map.display()));
    let load = Load {
        world: world.unwrap_or_default().leak(),
        hunters: bots,
        traders: 0,
        outage_max: Duration::MAX,
    };
    println!(
        "| Fault | Disconnects | Longest stall: walking, fighting | across a change of node | valuables | Latency p99 | Longest resume | Audit | Owned |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    let mut is_sound = true;
    for fault in FAULTS.iter().filter(|fault| is_wanted(fault.name)) {
        let outcome = fault.run(&load);
        println!("| `{}` | {} |", fault.name, cells(&outcome).join(" | "));
        outcome.complaints.iter().for_each(|line| eprintln!("{}: {line}", fault.name));
        is_sound &= outcome.complaints.is_empty();
    }
    if is_wanted(BUNCHED) {
        println!("\n`{BUNCHED}`: {}", bunched::run(bots));
    }
    if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn cells(Outcome { reports, complaints }: &Outcome) -> [String; 8] {
    let report = &reports[0];
    let time = |ms: f64| if ms > 0.0 { format!("{ms:.0} ms") } else { String::new() };
    let verdict = |topic: &str, good: &str| {
        let is_bad = complaints.iter().any(|line| line.starts_with(topic));
        if is_bad { "**wrong**" } else { good }.to_owned()
    };
    [
        report.disconnects.to_string(),
        time(report.longest_action_stall_ms),
        time(report.longest_hand_off_stall_ms),
        time(report.longest_valuable_stall_ms),
        time(report.latency_ms.p99),
        time(report.longest_resume_ms),
        verdict("audit:", "clean"),
        verdict("owned:", "all stored"),
    ]
}
