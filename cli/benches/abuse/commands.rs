//! The default run: each kind of command in turn, with quiet phases between.

use std::{
    ops::Range,
    sync::mpsc,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, ensure};
use clap::{ValueEnum, value_parser};
use tessera_client::bots::{self, Progress, Report, Scenario, StartError};
use tessera_test_postgres::{Postgres, Proxy};
use tokio::{
    runtime::{Builder, Runtime},
    task::{JoinHandle, JoinSet},
};
use tokio_util::sync::CancellationToken;

use crate::{
    abuser::{Abuser, Results},
    harness::{Cluster, Sandbox},
    honest::{self, Record, Samples, Shared},
    kinds::Kind,
    yard::{self, ABUSERS},
};

const RATIO_MAX: f64 = 1.2;
/// After the abusers have logged in, and before the quiet phase.
const SETTLING: Duration = Duration::from_secs(1);
/// For litter to expire, and for the victims to read what they are behind with.
const RECOVERY_MAX: Duration = Duration::from_secs(120);

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// By default, all
    #[arg(long, value_delimiter = ',')]
    kinds: Vec<Kind>,
    /// Of each kind's abuse. The quiet phases before and after it last half as long each
    #[arg(long, default_value_t = 10, value_parser = value_parser!(u64).range(1..=600))]
    seconds: u64,
    /// Goes through the kinds this often, and pools each one's samples
    #[arg(long, default_value_t = 1, value_parser = value_parser!(u32).range(1..=100))]
    rounds: u32,
    #[arg(long, default_value_t = 500, value_parser = value_parser!(u32).range(1..=10_000))]
    hunters: u32,
    /// For the hunters to spread out from the town, before anything is measured
    #[arg(long, default_value_t = 30)]
    warm_up_seconds: u64,
    /// The round trip to PostgreSQL
    #[arg(long, default_value_t = 2)]
    delay_ms: u64,
}

/// All rounds of one kind.
struct Trial {
    kind: Kind,
    abuse: Vec<Range<Instant>>,
    quiet: Vec<Range<Instant>>,
    lost_sight: u64,
    results: Results,
}

/// Returns whether every kind kept within the limits.
pub fn measure(options: &Options) -> anyhow::Result<bool> {
    let (server, sandbox) = (Postgres::start_with_defaults(), Sandbox::new());
    let proxy = Proxy::start(&server, Duration::from_millis(options.delay_ms));
    yard::write_world(&sandbox.path("world"))?;
    let cluster =
        Cluster::start(&sandbox, &format!("dev --world world --database {}", proxy.url()));
    // A thread for each group, so that none waits for another's work.
    let [hunting, watching, abusing] = [runtime()?, runtime()?, runtime()?];
    let (record, stop) = (Shared::default(), CancellationToken::new());

    let mut honest = watching.block_on(honest::enter(cluster.game(), &record))?;
    let hunters = start_hunters(&hunting, cluster.game(), options.hunters, &record, &stop)?;
    sleep(Duration::from_secs(options.warm_up_seconds));

    let kinds = if options.kinds.is_empty() { Kind::value_variants() } else { &options.kinds };
    let mut trials = Vec::from_iter(kinds.iter().map(|&kind| Trial::new(kind)));
    let length = Duration::from_secs(options.seconds);
    let mut last: Option<usize> = None;
    for serial in 0..kinds.len() * options.rounds as usize {
        let (index, lost_before) = (serial % kinds.len(), record.lock().lost_sight);
        let kind = kinds[index];
        eprintln!("{}", kind.name());
        let phases = abusing.block_on(abuse(cluster.game(), kind, serial, length));
        let (quiet, abuse, results) = phases.with_context(|| cluster.log()).context(kind.name())?;
        let deadline = Instant::now() + RECOVERY_MAX;
        while !record.lock().has_recovered() && Instant::now() < deadline {
            sleep(Duration::from_millis(50));
        }
        if let Some(ended) = honest.try_join_next() {
            ended?.context(kind.name())?;
        }
        ensure!(Instant::now() < deadline, "the victims did not recover from {}", kind.name());
        last.replace(index).into_iter().for_each(|last| trials[last].quiet.push(quiet.clone()));
        let trial = &mut trials[index];
        trial.quiet.push(quiet);
        trial.abuse.push(abuse);
        trial.lost_sight += record.lock().lost_sight - lost_before;
        add_up(&mut trial.results, results);
    }
    let start = Instant::now() + SETTLING;
    last.into_iter().for_each(|last| trials[last].quiet.push(start..start + length / 2));
    sleep(2 * SETTLING + length / 2);
    stop.cancel();
    let report = hunting.block_on(hunters)??;

    let are_met = print(&trials, &record.lock());
    println!("\nThe hunters, over the whole run:\n\n```\n{report}\n```");
    report.complaints().iter().for_each(|it| println!("\n**Failed:** {it}"));
    eprint!("{}", cluster.log());
    Ok(are_met && report.is_clean())
}

fn runtime() -> anyhow::Result<Runtime> {
    Ok(Builder::new_multi_thread().worker_threads(1).enable_all().build()?)
}

/// Returns once all have entered. They play until they are stopped.
fn start_hunters(
    runtime: &Runtime,
    game: &str,
    count: u32,
    record: &Shared,
    stop: &CancellationToken,
) -> anyhow::Result<JoinHandle<Result<Report, StartError>>> {
    let (gateways, duration) = (vec![game.into()], Duration::from_hours(24 * 30));
    let options =
        bots::Options { gateways, tls: None, count, duration, scenario: Scenario::Hunt, seed: 1 };
    let (record, stopped) = (record.clone(), stop.clone().cancelled_owned());
    let (entered, all_entered) = mpsc::channel();
    let hunters = runtime.spawn(async move {
        let on_progress = |progress| match progress {
            Progress::AllEntered => _ = entered.send(()),
            Progress::Trouble(line) => eprintln!("{line}"),
            _ => {}
        };
        bots::run_observed(&options, stopped, on_progress, move |outcome| {
            record.lock().latencies.add(outcome.sent_at, outcome.latency);
        })
        .await
    });
    ensure!(all_entered.recv().is_ok(), "not all hunters entered");
    Ok(hunters)
}

/// New abusers enter, stand still for a quiet phase, abuse, and leave. Gives those two phases.
async fn abuse(
    game: &str,
    kind: Kind,
    serial: usize,
    length: Duration,
) -> anyhow::Result<(Range<Instant>, Range<Instant>, Results)> {
    let entering = (0..ABUSERS).map(|index| Abuser::enter(game.into(), kind, serial, index));
    let abusers = JoinSet::from_iter(entering).join_all().await;
    let abusers = abusers.into_iter().collect::<anyhow::Result<Vec<_>>>()?;
    let quiet_start = Instant::now() + SETTLING;
    let start = quiet_start + length / 2;
    let running = abusers.into_iter().map(|abuser| abuser.run(start, start + length));
    let mut total = Results::new();
    for results in JoinSet::from_iter(running).join_all().await {
        add_up(&mut total, results?);
    }
    Ok((quiet_start..start, start..start + length, total))
}

fn add_up(total: &mut Results, results: Results) {
    results.into_iter().for_each(|(answer, count)| *total.entry(answer).or_default() += count);
}

impl Trial {
    fn new(kind: Kind) -> Self {
        Self { kind, abuse: Vec::new(), quiet: Vec::new(), lost_sight: 0, results: Results::new() }
    }

    /// Three cells of the table, and whether the ratio is within the limit.
    fn compare(&self, samples: &Samples) -> (String, bool) {
        let ((quiet, _), (abused, count)) =
            (samples.p99_within(&self.quiet), samples.p99_within(&self.abuse));
        let ratio = abused / quiet;
        let is_met = count > 0 && ratio <= RATIO_MAX;
        (
            format!("{quiet:.1}, {abused:.1} | {} | {count}", mark(format!("{ratio:.2}"), is_met)),
            is_met,
        )
    }
}

fn print(trials: &[Trial], record: &Record) -> bool {
    println!(
        "| Kind | Victims' view delay p99, ms: quiet, abused | Ratio | Samples \
         | Hunters' latency p99, ms: quiet, abused | Ratio | Samples | Lost sight | The abusers' results |"
    );
    println!("|---|{}---|", "--:|".repeat(7));
    let mut are_met = true;
    for trial @ Trial { kind, lost_sight, results, .. } in trials {
        let (view, is_view_met) = trial.compare(&record.view_delays);
        let (latency, is_latency_met) = trial.compare(&record.latencies);
        // A kind that is always refused would pass without having been tried.
        let was_tried =
            *kind == Kind::Nothing || results.contains_key(&format!("{:?}", kind.aim()));
        let results =
            Vec::from_iter(results.iter().map(|(answer, count)| format!("{count} {answer}")));
        let (lost, results) =
            (mark(lost_sight.to_string(), *lost_sight == 0), mark(results.join(", "), was_tried));
        println!("| `{}` | {view} | {latency} | {lost} | {results} |", kind.name());
        // The control shows the noise, which is no fault of the server's.
        let is_quick = *kind == Kind::Nothing || (is_view_met && is_latency_met);
        are_met &= is_quick && *lost_sight == 0 && was_tried;
    }
    println!(
        "\nIn bold: a ratio over {RATIO_MAX}, a lost creature, or a kind that never succeeded."
    );
    are_met
}

fn mark(text: String, is_met: bool) -> String {
    if is_met { text } else { format!("**{text}**") }
}
