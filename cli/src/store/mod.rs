//! `tessera store bench`: what a database can carry.

mod character;
mod driver;
mod phases;
mod window;
mod workers;

use std::{process::ExitCode, time::Duration};

use anyhow::{Context, anyhow, ensure};
use clap::value_parser;
use tessera_db_worker::Database;
use tessera_runtime::{
    Settings, Shutdown, process,
    settings::{DatabaseLocation, LogLevel, Telemetry},
};

use self::{phases::Report, window::LATENCY_MAX, workers::Workers};
use crate::{
    flags::{ConfigFlag, DatabaseFlags},
    tool,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Measure how many transactions and saves a second an empty database can carry
    ///
    /// It makes characters with ten stacks each, in 64 zones, and drives a real db-worker: first
    /// with pick-ups, uses and drops in equal parts, then with saves alone. It offers as much as
    /// keeps their p99 within 100 ms. If a stall has pushed the p99 over that, the phase goes on
    /// until it is back, for at most as long again.
    ///
    /// It refuses a database that holds a world, and leaves its own rows for `tessera audit`.
    Bench(Args),
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    database: DatabaseFlags,
    /// The measured time: two thirds for transactions, and one third for saves. The set-up, and
    /// 1.5 s of warm-up before each phase, come on top
    #[arg(long, value_name = "S", default_value_t = 30, allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u32).range(1..=86_400))]
    seconds: u32,
    /// How many characters there are. Each has at most one job in flight
    #[arg(long, value_name = "N", default_value_t = 10_000, allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u32).range(1..=1_000_000))]
    characters: u32,
    /// How many db-workers share the jobs
    #[arg(long, value_name = "N", default_value_t = 1, allow_negative_numbers = true)]
    #[arg(value_parser = value_parser!(u32).range(1..=64))]
    db_workers: u32,
    #[command(flatten)]
    config: ConfigFlag,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self::Bench(Args { database, seconds, characters, db_workers, config, json }) = self;
        let database = database.over(config.layers()).load()?.database;
        refuse_a_world(&database.location()?)?;
        // The other settings may be those of a live cluster, which these db-workers must not join.
        let telemetry = Telemetry { log: LogLevel::Warn, ..Telemetry::default() };
        let settings = Settings { database, telemetry, ..Settings::default() };
        let duration = Duration::from_secs(seconds.into());
        process::run("store bench", &settings.telemetry.clone(), async {
            print(&bench(settings, db_workers, characters, duration).await?, json)
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

/// It only reads. Opening the database would migrate it under the cluster that may be using it.
fn refuse_a_world(location: &DatabaseLocation) -> anyhow::Result<()> {
    if matches!(location, DatabaseLocation::Sqlite(file) if !file.exists()) {
        return Ok(());
    }
    let holds_world = Database::holds_world(location)?;
    ensure!(!holds_world, "{} holds a world already; the bench needs an empty one", name(location));
    Ok(())
}

/// A URL may hold a password.
fn name(location: &DatabaseLocation) -> String {
    match location {
        DatabaseLocation::Sqlite(file) => format!("the database {}", file.display()),
        DatabaseLocation::Postgres(_) => "the database of database.url (--database)".into(),
    }
}

async fn bench(
    settings: Settings,
    db_workers: u32,
    characters: u32,
    duration: Duration,
) -> anyhow::Result<Report> {
    let shutdown = Shutdown::listen(false).context("cannot listen for signals")?;
    let mut workers = Workers::start(settings, db_workers)?;
    let (store, bar) = (workers.connect(), tool::progress_bar());
    let report = tokio::select! {
        report = async { phases::run(&store.await, characters, duration, &bar).await } => report,
        error = workers.failure() => Err(error),
        _ = shutdown.requested() => Err(anyhow!("interrupted")),
    };
    bar.finish_and_clear();
    let stopped = workers.stop().await;
    report.and_then(|report| stopped.map(|()| report))
}

fn print(report: &Report, json: bool) -> anyhow::Result<()> {
    let p99_ms = report.latency_ms.p99;
    if !window::is_within_limit(p99_ms) {
        eprintln!("warning: a transaction's p99 is {p99_ms} ms, and the aim was {LATENCY_MAX:?}");
    }
    tool::print(if json { serde_json::to_string(report)? } else { report.to_string() })
}
