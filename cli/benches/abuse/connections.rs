//! `connections`: what misbehaving connections cost the players beside them.

use std::{thread::sleep, time::Duration};

use clap::value_parser;
use serde_json::Value;

use crate::{
    abusive_clients::{AbusiveClient, AbusiveClients},
    harness::{Cluster, Sandbox, memory::anonymous_mb},
    service::Bots,
};

const DEMO_SIDE_CELLS: i32 = 512;
const LATENCY_P99_MS_MAX: f64 = 100.0;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    #[arg(long, default_value_t = 500, value_parser = value_parser!(u32).range(1..=10_000))]
    bots: u32,
    /// What the bots play, on the demo
    #[arg(long, default_value = "hunt")]
    scenario: String,
    /// Misbehaving connections of each of the six kinds
    #[arg(long = "pests", default_value_t = 20)]
    abusive_clients: usize,
    /// Of each phase: before, during and after. Under 30, a slow sender is not yet dropped
    #[arg(long, default_value_t = 60, value_parser = value_parser!(u64).range(2..))]
    seconds: u64,
    /// Of abuse and calm. A second tells a leak from buffers that have grown once
    #[arg(long, default_value_t = 2, value_parser = value_parser!(u32).range(1..))]
    rounds: u32,
}

struct Phase {
    name: &'static str,
    report: Value,
    /// By process, as the phase ends.
    memory_mb: Vec<f64>,
}

/// Returns whether the bots played undisturbed.
pub fn measure(Options { bots, scenario, abusive_clients, seconds, rounds }: Options) -> bool {
    let sandbox = Sandbox::new();
    let cluster = Cluster::start(&sandbox, "dev");
    let nodes = cluster.nodes();
    // Disconnects are counted in the table, and judged below.
    let flags =
        format!("--count {bots} --seconds {seconds} --scenario {scenario} --allow-disconnects");
    let play = |name| {
        let bots = Bots::start(&sandbox, &[cluster.game()], &flags);
        sleep(Duration::from_secs(seconds - 1));
        let memory_mb = nodes.iter().map(|node| anonymous_mb(node.pid).expect("a process ended"));
        Phase { name, memory_mb: memory_mb.collect(), report: bots.finish() }
    };
    let (mut phases, mut answers) = (vec![play("Before")], Default::default());
    for _ in 0..rounds {
        let abusive_clients = AbusiveClients::start(
            cluster.game(),
            &AbusiveClient::ALL.repeat(abusive_clients),
            DEMO_SIDE_CELLS,
        );
        phases.push(play("During"));
        answers = abusive_clients.answers();
        drop(abusive_clients);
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
    println!(
        "\n| Abusive client | The gateway's answer | Times, in the last round |\n|---|---|--:|"
    );
    for ((client, answer), times) in answers {
        println!("| {client:?} | {answer:?} | {times} |");
    }
    eprint!("{}", cluster.log());
    let is_sound = |Phase { report, .. }: &Phase| {
        report["disconnects"] == 0
            && report["latency_ms"]["p99"].as_f64().is_some_and(|ms| ms <= LATENCY_P99_MS_MAX)
    };
    phases.iter().all(is_sound)
}
