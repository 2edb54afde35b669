//! Many real clients in one process, which play a scenario, check all they receive, and measure.

mod bot;
mod entering;
mod meter;
mod owned;
mod report;
mod scenario;
mod swarm;

use std::{future, sync::Arc, time::Duration};

pub use owned::{Owned, OwnedStack};
pub use report::{PERIOD, Percentiles, Report, Waits};
pub use scenario::{Scenario, UnknownScenario};
use tokio::{task::JoinSet, time};

use self::{scenario::SharedWorld, swarm::Swarm};
use crate::{Client, Content, Error, Outcome, Tls, connection::now};

/// More would make the longest guest name too long.
pub const COUNT_MAX: u32 = 1_000_000;
const GREETING_TIMEOUT: Duration = Duration::from_secs(10);
const CONTENT_TIMEOUT: Duration = Duration::from_secs(60);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Clone, Debug)]
pub struct Options {
    /// Each is `HOST:PORT`. Bots are assigned to them in turn, and resume on any.
    pub gateways: Vec<String>,
    /// For all gateways, if they speak it.
    pub tls: Option<Tls>,
    /// From 1 to [`COUNT_MAX`].
    pub count: u32,
    /// Counts from when all have entered.
    pub duration: Duration,
    pub scenario: Scenario,
    /// Gives the bots their names and all their choices.
    pub seed: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    Entering {
        entered: u32,
    },
    /// Measuring starts.
    AllEntered,
    Playing {
        elapsed: Duration,
    },
    /// One line on a violation or a lost bot. Only the first few of each are told.
    Trouble(String),
}

/// Why no bot was started.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("a run needs a gateway, and from 1 to {COUNT_MAX} bots")]
    BadOptions,
    #[error(transparent)]
    Unreachable(Error),
    #[error("{address}: {cause}")]
    Gateway { address: String, cause: Error },
    #[error("{address}: no gateway answered within {} s", waited.as_secs())]
    Silent { address: String, waited: Duration },
}

/// Plays one run, on tasks that end with it. A bot that cannot enter ends the run early.
pub async fn run(
    options: &Options,
    on_progress: impl FnMut(Progress),
) -> Result<Report, StartError> {
    run_until(options, future::pending(), on_progress).await
}

/// As [`run`], but once `stop` is ready the bots log out as if their time were up.
pub async fn run_until(
    options: &Options,
    stop: impl Future<Output = ()>,
    on_progress: impl FnMut(Progress),
) -> Result<Report, StartError> {
    run_observed(options, stop, on_progress, |_| {}).await
}

/// As [`run_until`], for a caller that measures parts of a run by itself. The bots' tasks call
/// `on_outcome` with each result that counts in [`Report::latency_ms`].
pub async fn run_observed(
    options: &Options,
    stop: impl Future<Output = ()>,
    mut on_progress: impl FnMut(Progress),
    on_outcome: impl Fn(&Outcome) + Send + Sync + 'static,
) -> Result<Report, StartError> {
    let (Some(first), 1..=COUNT_MAX) = (options.gateways.first(), options.count) else {
        return Err(StartError::BadOptions);
    };
    let tls = options.tls.as_ref();
    let mut addresses = Vec::new();
    for gateway in &options.gateways {
        addresses.push(ask(gateway, GREETING_TIMEOUT, resolve(gateway, tls)).await?);
    }
    let content = fetch_content(first, tls, guest_name(options.seed, 0));
    let world =
        SharedWorld::new(ask(first, CONTENT_TIMEOUT, content).await?, options.scenario, None);
    let mut swarm = Swarm::new(&Options { gateways: addresses.clone(), ..options.clone() }, world);
    swarm.on_outcome = Box::new(on_outcome);
    let swarm = Arc::new(swarm);

    let mut rng = fastrand::Rng::with_seed(options.seed);
    let mut bots = JoinSet::new();
    for (index, address) in (0..options.count).zip(addresses.iter().cycle()) {
        let name = guest_name(options.seed, index);
        bots.spawn(bot::run(swarm.clone(), address.clone(), name, rng.fork()));
    }
    let stopping = async {
        stop.await;
        swarm.stop();
        future::pending().await
    };
    tokio::select! {
        biased;
        () = stopping => {}
        () = supervise(&swarm, bots, &mut on_progress) => {}
    }
    Ok(swarm.report())
}

/// At most 24 letters, digits and hyphens.
fn guest_name(seed: u64, index: u32) -> String {
    format!("b{seed:x}-{index}")
}

/// Shows that the gateway is there, and spares each bot a name look-up. TLS needs the name.
async fn resolve(gateway: &str, tls: Option<&Tls>) -> Result<String, Error> {
    let resolved = Client::open(gateway, tls).await?.gateway()?;
    Ok(if tls.is_some() { gateway.to_owned() } else { resolved.to_string() })
}

async fn fetch_content(gateway: &str, tls: Option<&Tls>, name: String) -> Result<Content, Error> {
    let mut client = Client::open(gateway, tls).await?;
    entering::log_in(&mut client, &name).await?;
    client.fetch_content().await
}

async fn ask<T>(
    gateway: &str,
    limit: Duration,
    question: impl Future<Output = Result<T, Error>>,
) -> Result<T, StartError> {
    let address = gateway.to_owned();
    match time::timeout(limit, question).await {
        Ok(Ok(answer)) => Ok(answer),
        Ok(Err(cause @ Error::Connect { .. })) => Err(StartError::Unreachable(cause)),
        Ok(Err(cause)) => Err(StartError::Gateway { address, cause }),
        Err(_) => Err(StartError::Silent { address, waited: limit }),
    }
}

/// Tells of progress until every bot has ended.
async fn supervise(swarm: &Swarm, mut bots: JoinSet<()>, tell: &mut impl FnMut(Progress)) {
    let mut ticks = time::interval(PROGRESS_INTERVAL);
    let mut window = None;
    while !bots.is_empty() {
        tokio::select! {
            biased;
            opened = swarm.window.wait(), if window.is_none() => {
                window = Some(opened);
                if swarm.all_entered() {
                    tell(Progress::AllEntered);
                }
            }
            Some(ended) = bots.join_next() => ended.expect("a bot does not panic"),
            _ = ticks.tick() => tell(match window {
                None => Progress::Entering { entered: swarm.entered() },
                Some(window) => Progress::Playing { elapsed: window.overlap(window.start, now()) },
            }),
        }
        swarm.take_troubles().into_iter().for_each(|line| tell(Progress::Trouble(line)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_name_fits() {
        assert_eq!(guest_name(1, 42), "b1-42");
        assert_eq!(guest_name(u64::MAX, COUNT_MAX - 1), "bffffffffffffffff-999999");
        assert_eq!(guest_name(u64::MAX, COUNT_MAX - 1).len(), 24);
    }
}
