//! The figures as Markdown, and whether they count.

use crate::{
    Options,
    bots::BotsReport,
    cases::Case,
    common::median,
    guards,
    peers::PeerRun,
    target, targets,
    tessera::{ROLES, Run},
};

const SECONDS_MIN: u16 = 20;

pub struct Results {
    pub case: &'static Case,
    pub runs: Vec<Run>,
    pub peer_runs: Vec<PeerRun>,
}

impl Results {
    pub fn new(case: &'static Case) -> Self {
        Self { case, runs: Vec::new(), peer_runs: Vec::new() }
    }

    pub fn median(&self, figure: impl Fn(&Run) -> f64) -> f64 {
        median(&self.runs, figure)
    }

    pub fn peer_per_core(&self) -> Option<f64> {
        self.case.peer.map(|_| median(&self.peer_runs, |run| run.players_per_core_20hz))
    }
}

/// Returns whether every guard held in every round, and every target was met.
pub fn print(options: &Options, results: &[Results]) -> bool {
    println!("Medians of {} x {} s.\n", options.rounds, options.seconds);
    let mut passed = target::print(&targets::all(results));
    print_play(results);
    print_costs(results);
    for Results { case, runs, .. } in results {
        for (number, run) in (1..).zip(runs) {
            if run.held_back {
                println!("In run {number} of {}, a zone node held work back.", case.name);
            }
            for guard in guards::broken(case, run) {
                println!("FAILED: run {number} of {} does not count: {guard}.", case.name);
                passed = false;
            }
        }
    }
    if options.seconds < SECONDS_MIN {
        println!("This was a trial: figures to quote need at least {SECONDS_MIN} s.");
    }
    passed
}

fn print_play(results: &[Results]) {
    println!(
        "| Case | Players per core | The peer's | In view | Bytes per client per s | Latency p50, p99, ms | View delay p50, p99, ms |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for it in results.iter().filter(|it| it.case.players > 0) {
        let bots = |figure: fn(&BotsReport) -> f64| it.median(|run| run.of_bots(figure));
        let peer = it.case.peer.zip(it.peer_per_core());
        println!(
            "| `{}` | {:.0} | {} | {:.1} | {:.0} | {:.0}, {:.0} | {:.0}, {:.0} |",
            it.case.name,
            f64::from(it.case.players) / it.median(Run::cores),
            peer.map_or(String::new(), |(peer, figure)| format!("{} {figure:.0}", peer.name())),
            bots(|bots| bots.mean_in_view),
            bots(|bots| bots.bytes_per_client_s),
            bots(|bots| bots.latency_ms.p50),
            bots(|bots| bots.latency_ms.p99),
            bots(|bots| bots.view_delay_ms.p50),
            bots(|bots| bots.view_delay_ms.p99),
        );
    }
    println!();
}

fn print_costs(results: &[Results]) {
    println!(
        "| CPU, % of a core | {} | Of all that, the kernel's | The bots | RSS, MB | Ghosts | Hand-offs per s |",
        ROLES.join(" | ")
    );
    println!("|---|{}", "--:|".repeat(ROLES.len() + 5));
    for it in results {
        let percent = |role| format!("{:.1}", 100.0 * it.median(|run| run.cores_of(role)));
        println!(
            "| `{}` | {} | {:.0}% | {:.0} | {:.0} | {:.0} | {:.0} |",
            it.case.name,
            ROLES.map(percent).join(" | "),
            100.0 * it.median(Run::kernel_share),
            100.0 * it.median(|run| run.bots_cores),
            it.median(Run::rss_mb),
            it.median(|run| run.ghosts),
            it.median(|run| run.hand_offs_per_s),
        );
    }
    println!();
}
