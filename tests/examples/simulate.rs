//! Runs the deterministic simulator over a range of seeds.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
    num::{NonZeroUsize, ParseIntError},
    ops::Range,
    process::ExitCode,
    sync::Mutex,
    thread,
    time::Instant,
};

use clap::Parser;
use tessera_tests::simulation::Plan;

/// Runs a simulated cluster through random faults, once for each seed.
#[derive(Parser)]
struct Options {
    /// One seed, or a range such as 0..10000
    #[arg(long, default_value = "0..1000", value_parser = parse_seeds)]
    seeds: Range<u64>,
    /// Threads [default: one per core]
    #[arg(long)]
    jobs: Option<NonZeroUsize>,
    /// Play for this long, and not for the seed's own 10 to 15 s
    #[arg(long)]
    seconds: Option<u32>,
    /// Go on after a seed has failed
    #[arg(long)]
    keep_going: bool,
    /// Print the digest of each seed, to find which of them a change has affected
    #[arg(long)]
    digests: bool,
    /// Print what each seed did, to see whether the checks had anything to check
    #[arg(long)]
    tallies: bool,
}

fn parse_seeds(text: &str) -> Result<Range<u64>, String> {
    let number = |text: &str| text.parse().map_err(|error: ParseIntError| error.to_string());
    let seeds: Range<u64> = match text.split_once("..") {
        Some((first, end)) => number(first)?..number(end)?,
        None => number(text).map(|seed: u64| seed..seed.saturating_add(1))?,
    };
    if seeds.is_empty() { Err("it holds no seed".into()) } else { Ok(seeds) }
}

struct Progress {
    unstarted: Range<u64>,
    /// By seed, the digest of what the clients received.
    passed: BTreeMap<u64, u64>,
    failed: Vec<u64>,
}

fn work(options: &Options, progress: &Mutex<Progress>) {
    let progress = || progress.lock().expect("no seed runs under the lock");
    let next_seed = || progress().unstarted.next();
    while let Some(seed) = next_seed() {
        let mut plan = Plan::of_seed(seed);
        plan.play_ms = options.seconds.map_or(plan.play_ms, |seconds| u64::from(seconds) * 1000);
        let (outcome, mut progress) = (plan.run(), progress());
        match outcome {
            Ok(tally) => {
                if options.tallies {
                    println!("{seed} {tally:?}");
                }
                progress.passed.insert(seed, tally.digest);
            }
            Err(failure) => {
                println!("{failure}\n");
                progress.failed.push(seed);
                if !options.keep_going {
                    progress.unstarted = 0..0;
                }
            }
        }
    }
}

fn main() -> ExitCode {
    let (options, start) = (Options::parse(), Instant::now());
    let jobs = options.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
    let unstarted = options.seeds.clone();
    let progress = Mutex::new(Progress { unstarted, passed: BTreeMap::new(), failed: Vec::new() });
    thread::scope(|scope| (0..jobs).for_each(|_| _ = scope.spawn(|| work(&options, &progress))));

    let Progress { passed, mut failed, .. } =
        progress.into_inner().expect("the threads have ended");
    if options.digests {
        passed.iter().for_each(|(seed, digest)| println!("{seed} {digest:016x}"));
    }
    let (seconds, mut digest) = (start.elapsed().as_secs_f64(), DefaultHasher::new());
    passed.hash(&mut digest);
    println!("{} seeds passed in {seconds:.1} s, digest {:016x}", passed.len(), digest.finish());
    if failed.is_empty() {
        return ExitCode::SUCCESS;
    }
    failed.sort_unstable();
    println!("{} failed: {failed:?}", failed.len());
    ExitCode::FAILURE
}
