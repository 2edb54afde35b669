//! `tessera bots`: real clients over real sockets.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    thread,
    time::Duration,
};

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::ProgressBar;
use tessera_client::{
    Tls,
    bots::{self, COUNT_MAX, Options, Progress, Scenario},
};
use tessera_runtime::net;
use tokio::runtime::Builder;

use crate::{flags::host_and_port, tool};

/// Open files besides the bots' sockets: the standard streams and the runtime's own.
const SPARE_FILES: u64 = 32;

#[derive(clap::Args)]
pub struct Args {
    /// A gateway's game port. Repeat it to deal the bots among several, and resume on any
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:7777")]
    #[arg(value_parser = host_and_port)]
    gateway: Vec<String>,
    /// Connect over TLS, trusting the system's certificate authorities
    #[arg(long)]
    tls: bool,
    /// Connect over TLS, trusting only the authorities in this PEM file
    #[arg(long, value_name = "FILE")]
    tls_ca: Option<PathBuf>,
    /// How many bots play
    #[arg(long, value_name = "N", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(COUNT_MAX)))]
    count: u32,
    /// How long they play, from when all have entered
    #[arg(long, value_name = "S", default_value_t = 30)]
    seconds: u32,
    /// What they do
    #[arg(long, value_name = "NAME", default_value = "roam", value_parser = scenario())]
    scenario: Scenario,
    /// The same seed logs in the same characters, and makes the same choices
    #[arg(long, value_name = "K", default_value_t = 1)]
    seed: u64,
    /// Write what each character was last told that it owns, as JSON
    #[arg(long, value_name = "FILE")]
    owned: Option<PathBuf>,
    /// Pass in spite of disconnects, as when a gateway is stopped on purpose. Each bot must still get back in
    #[arg(long)]
    allow_disconnects: bool,
    /// Fail if a greater share of the commands is refused [default: 10 for hunt and trade, else 2]
    #[arg(long, value_name = "PERCENT", value_parser = clap::value_parser!(u8).range(..=100))]
    refused_max: Option<u8>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let Self {
            gateway: gateways,
            tls,
            tls_ca,
            count,
            seconds,
            scenario,
            seed,
            owned,
            json,
            ..
        } = self;
        let tls = match tls_ca {
            Some(path) => Some(private_authorities(&path)?),
            None => tls.then(Tls::system).transpose()?,
        };
        let cannot_write = |path: &PathBuf| format!("cannot write {}", path.display());
        // Made first, so that a wrong path does not waste the run.
        let owned_file =
            owned.as_ref().map(|path| File::create(path).with_context(|| cannot_write(path)));
        let owned_file = owned_file.transpose()?;
        allow_sockets(count)?;
        let duration = Duration::from_secs(seconds.into());
        let options = Options { gateways, tls, count, duration, scenario, seed };
        let mut runtime = Builder::new_multi_thread();
        let runtime = runtime.worker_threads(threads(count)).enable_all().build()?;
        let bar = tool::progress_bar().with_message("bots entered");
        bar.set_length(count.into());
        let report = runtime.block_on(bots::run(&options, |step| show(step, &options, &bar)));
        bar.finish_and_clear();

        let mut report = report?;
        report.allows_disconnects = self.allow_disconnects;
        report.refused_percent_max = self.refused_max.map_or(report.refused_percent_max, f64::from);
        if let Some((mut file, path)) = owned_file.zip(owned) {
            let text = serde_json::to_string(&report.owned())?;
            writeln!(file, "{text}").with_context(|| cannot_write(&path))?;
        }
        let text = if json { serde_json::to_string(&report)? } else { report.to_string() };
        tool::print(text)?;
        for complaint in report.complaints() {
            show(Progress::Trouble(format!("the run failed: {complaint}")), &options, &bar);
        }
        Ok(tool::exit_code(report.is_clean()))
    }
}

/// One thread for each 1,000 bots, but at most half the cores. A busier thread would fall behind,
/// and its delay would count as the server's latency. More cores would be taken from a server on
/// the same machine.
fn threads(count: u32) -> usize {
    const BOTS_PER_THREAD: u32 = 1000;
    let cores = thread::available_parallelism().map_or(1, usize::from);
    cores.div_ceil(2).min(count.div_ceil(BOTS_PER_THREAD) as usize)
}

fn show(progress: Progress, options: &Options, bar: &ProgressBar) {
    // A reader that has closed standard error is no reason to end the run.
    let say = |line: &str| drop(bar.suspend(|| writeln!(io::stderr(), "{line}")));
    match progress {
        Progress::Entering { entered } => bar.set_position(entered.into()),
        Progress::AllEntered => {
            say(&format!("all {} bots entered", options.count));
            bar.reset();
            bar.set_length(options.duration.as_secs());
            bar.set_message("seconds played");
        }
        Progress::Playing { elapsed } => bar.set_position(elapsed.as_secs()),
        Progress::Trouble(line) => say(&line),
    }
}

fn private_authorities(path: &Path) -> anyhow::Result<Tls> {
    let pem = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Tls::with_authorities(&pem).with_context(|| path.display().to_string())
}

fn allow_sockets(count: u32) -> anyhow::Result<()> {
    let limit = net::raise_open_file_limit().context("cannot raise the file limit")?;
    let needed = u64::from(count) + SPARE_FILES;
    ensure!(needed <= limit, "--count {count} needs {needed} open files, and the limit is {limit}");
    Ok(())
}

fn scenario() -> impl TypedValueParser<Value = Scenario> {
    PossibleValuesParser::new(Scenario::ALL.map(Scenario::name)).try_map(|name| name.parse())
}
