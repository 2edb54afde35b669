//! What a db-worker does between batches: it watches the disk, and prunes.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tessera_runtime::{
    metrics::{self, Gauge},
    settings,
};
use tokio::time::sleep;

use super::lanes::Lanes;
use crate::{Database, error::Result, prune::Horizons};

/// For the disk and the change feed.
const CHECK_INTERVAL: Duration = Duration::from_secs(2);
const CHECKS_PER_RECLAIM: u32 = 3;
/// While nothing is due.
const PRUNE_INTERVAL: Duration = Duration::from_secs(60);
/// After each step of a backlog, jobs have the database for this many times as long.
const REST_PER_STEP: u32 = 4;
const DAY_MS: u64 = 24 * 60 * 60 * 1000;

pub struct Upkeep {
    retention: Retention,
    /// As it was last logged.
    is_full: Gauge,
}

impl Upkeep {
    pub fn new(settings: &settings::Database) -> Self {
        let is_full =
            metrics::gauge("storage_full", "1 while valuables are refused for want of room");
        Self { retention: Retention::new(settings), is_full }
    }

    /// It never ends.
    pub async fn run(self, lanes: Arc<Lanes>) {
        tokio::join!(check(&lanes, self.is_full), prune(&lanes, self.retention));
    }
}

async fn check(lanes: &Lanes, is_full: Gauge) {
    for round in (1..=CHECKS_PER_RECLAIM).cycle() {
        let is_full = is_full.clone();
        let checked = lanes.run(move |database| {
            report_room(database, &is_full);
            database.connection.check_room();
            report_room(database, &is_full);
            database.prune_feed()?;
            if round == CHECKS_PER_RECLAIM { database.connection.reclaim() } else { Ok(()) }
        });
        warn_of(checked.await);
        sleep(CHECK_INTERVAL).await;
    }
}

fn report_room(database: &Database, is_full: &Gauge) {
    let shortage = database.connection.shortage();
    match (is_full.set(shortage.is_some().into()), shortage) {
        (0, Some(cause)) => tracing::error!(
            cause,
            "the database's disk is full; valuables are refused until there is room"
        ),
        (1, None) => tracing::info!("the database's disk has room again"),
        _ => {}
    }
}

async fn prune(lanes: &Lanes, mut retention: Retention) {
    loop {
        let start = Instant::now();
        let step = async {
            let horizons = retention.horizons(lanes.run(Database::time_ms).await?, Instant::now());
            lanes.run(move |database| database.prune(horizons)).await
        };
        let has_more = warn_of(step.await);
        sleep(if has_more { start.elapsed() * REST_PER_STEP } else { PRUNE_INTERVAL }).await;
    }
}

fn warn_of<T: Default>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| {
        // Of an outage, the jobs have told already.
        if !error.is_transient() {
            tracing::warn!(cause = error.to_string(), "cannot prune the database");
        }
        T::default()
    })
}

struct Retention {
    receipts_days: u32,
    ledger_days: u32,
    /// The first reading of the database's clock, and when that was.
    first_reading: Option<(u64, Instant)>,
}

impl Retention {
    fn new(settings: &settings::Database) -> Self {
        let (receipts_days, ledger_days) =
            (settings.keep_receipts_days.0, settings.keep_ledger_days.0);
        Self { receipts_days, ledger_days, first_reading: None }
    }

    /// A clock that leaps ahead is not followed, or the receipts of jobs in flight would go.
    fn horizons(&mut self, clock_ms: u64, now: Instant) -> Horizons {
        let (first_ms, then) = *self.first_reading.get_or_insert((clock_ms, now));
        let now_ms = clock_ms.min(first_ms + (now - then).as_millis() as u64);
        let horizon = |days| match days {
            0 => 0,
            days => now_ms.saturating_sub(u64::from(days) * DAY_MS),
        };
        Horizons { receipts_ms: horizon(self.receipts_days), ledger_ms: horizon(self.ledger_days) }
    }
}

#[cfg(test)]
mod tests {
    use tessera_proto::cluster::{Join, job};

    use super::*;
    use crate::tests::Scratch;

    #[test]
    fn old_receipts_go_by_themselves_between_jobs() {
        let scratch = Scratch::new();
        let mut watcher = scratch.open();
        watcher.change(
            "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 3000)
             INSERT INTO receipts (subject, operation, time_ms) SELECT 1, n, n FROM numbers",
        );
        let (lanes, runtime) =
            (Lanes::start(scratch.open()).unwrap(), tokio::runtime::Runtime::new().unwrap());
        runtime.spawn(Upkeep::new(&Default::default()).run(lanes.clone()));
        // Less than the pause that follows a step with nothing more to do.
        let deadline = Instant::now() + Duration::from_secs(50);
        while watcher.number("SELECT COUNT(*) FROM receipts") > 0 {
            assert!(Instant::now() < deadline);
            lanes
                .decide(vec![job::Kind::Join(Join { nonce: 1 }).into()], None)
                .blocking_recv()
                .unwrap();
        }
        runtime.block_on(lanes.close());
    }

    #[test]
    fn by_default_receipts_are_kept_for_30_days_that_have_really_passed_and_the_ledger_for_good() {
        let (mut retention, start) = (Retention::new(&Default::default()), Instant::now());
        for (clock_day, days_passed, horizon_day) in [(100, 0, 70), (900, 1, 71), (50, 2, 20)] {
            let now = start + Duration::from_millis(days_passed * DAY_MS);
            assert_eq!(
                retention.horizons(clock_day * DAY_MS, now),
                Horizons { receipts_ms: horizon_day * DAY_MS, ledger_ms: 0 }
            );
        }
    }
}
