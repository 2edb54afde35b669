//! What a db-worker does between batches: it watches the disk, and prunes.

use std::{
    ops::RangeInclusive,
    sync::Arc,
    time::{Duration, Instant},
};

use tessera_runtime::{
    metrics::{self, Gauge},
    settings,
};
use tokio::time::sleep;

use super::lanes::Lanes;
use crate::{
    Database,
    batch::{Attempt, Rows},
    error::Result,
    prune::Horizons,
    sql::Dialect,
    tables::{ONLY, ledger::Pruning},
};

/// For the disk and the change feed.
const CHECK_INTERVAL: Duration = Duration::from_secs(2);
const CHECKS_PER_RECLAIM: u32 = 3;
/// While nothing is due.
const PRUNE_INTERVAL: Duration = Duration::from_secs(10);
const ENTRIES_PER_STEP: RangeInclusive<u64> = 256..=8192;

pub struct Upkeep {
    windows: Windows,
    /// As it was last logged.
    is_full: Gauge,
}

impl Upkeep {
    pub fn new(settings: &settings::Database) -> Self {
        let is_full =
            metrics::gauge("storage_full", "1 while valuables are refused for want of room");
        Self { windows: Windows::new(settings), is_full }
    }

    /// It never ends.
    pub async fn run(self, lanes: Arc<Lanes>) {
        tokio::join!(check(&lanes, self.is_full), prune(&lanes, self.windows));
    }
}

async fn check(lanes: &Lanes, is_full: Gauge) {
    for round in (1..=CHECKS_PER_RECLAIM).cycle() {
        let is_full = is_full.clone();
        let checked = lanes.run(move |database| {
            report_room(database, &is_full);
            database.connection.check_log_in();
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

async fn prune(lanes: &Lanes, windows: Windows) {
    // To prune by the stored windows meanwhile could remove what the settings keep.
    while !warn_of(lanes.run(move |database| windows.store(database).map(|()| true)).await) {
        sleep(PRUNE_INTERVAL).await;
    }
    let mut pruner = Pruner::new();
    loop {
        let step = lanes.run(move |database| pruner.step(database).map(|rest| (pruner, rest)));
        match warn_of(step.await.map(Some)) {
            Some((next, rest)) => {
                pruner = next;
                sleep(rest).await;
            }
            None => {
                pruner.entries_max = *ENTRIES_PER_STEP.start();
                sleep(PRUNE_INTERVAL).await;
            }
        }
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

/// Those that the settings give, in days.
#[derive(Clone, Copy, Default, PartialEq)]
struct Windows {
    receipts: Option<u32>,
    ledger: Option<u32>,
}

impl Windows {
    fn new(settings: &settings::Database) -> Self {
        let [receipts, ledger] = [settings.keep_receipts_days, settings.keep_ledger_days];
        Self { receipts: receipts.map(|it| it.0), ledger: ledger.map(|it| it.0) }
    }

    fn store(self, database: &mut Database) -> Result<()> {
        if self == Self::default() {
            return Ok(());
        }
        let stored = database.exclusively(|rows| self.replace(rows))?;
        for (setting, was, given) in [
            ("database.keep_receipts_days", stored.receipts_days, self.receipts),
            ("database.keep_ledger_days", stored.ledger_days, self.ledger),
        ] {
            if let Some(days) = given.filter(|&days| days != was) {
                tracing::info!(setting, was, days, "stored a new window of history; 0 is for good");
            }
        }
        Ok(())
    }

    /// Gives what was stored.
    fn replace(self, rows: &mut Rows) -> Attempt<Pruning> {
        let stored = rows.expect::<Pruning>(ONLY)?;
        let receipts_days = self.receipts.unwrap_or(stored.receipts_days);
        let ledger_days = self.ledger.unwrap_or(stored.ledger_days);
        rows.put(Pruning { receipts_days, ledger_days, ..stored }).map(|()| stored)
    }
}

#[derive(Clone, Copy)]
struct Pruner {
    /// The first reading of the database's clock, and when that was.
    first_reading: Option<(u64, Instant)>,
    /// It grows for as long as a backlog lasts and the steps are short.
    entries_max: u64,
}

impl Pruner {
    fn new() -> Self {
        Self { first_reading: None, entries_max: *ENTRIES_PER_STEP.start() }
    }

    /// Gives the time until the next.
    fn step(&mut self, database: &mut Database) -> Result<Duration> {
        let (step_max, rests_per_step) = match database.connection.dialect() {
            // Jobs wait while a step lasts.
            Dialect::Sqlite => (Duration::from_millis(20), 4),
            // Only support's searches do.
            Dialect::Postgres => (Duration::from_millis(250), 2),
        };
        // Each time, since another db-worker may have stored other windows.
        let (stored, clock_ms) =
            database.read(|rows| Ok((rows.one(Pruning::unlocked())?, rows.now_ms)))?;
        let start = Instant::now();
        let has_more = database.prune(self.horizons(&stored, clock_ms, start))?;
        let took = start.elapsed();
        let entries_max = match has_more {
            true if took < step_max / 2 => self.entries_max * 2,
            true if took <= step_max => self.entries_max,
            true => self.entries_max / 2,
            false => 0,
        };
        self.entries_max = entries_max.clamp(*ENTRIES_PER_STEP.start(), *ENTRIES_PER_STEP.end());
        Ok(if has_more { took * rests_per_step } else { PRUNE_INTERVAL })
    }

    /// A clock that leaps ahead is not followed, or the receipts of jobs in flight would go.
    fn horizons(&mut self, stored: &Pruning, clock_ms: u64, now: Instant) -> Horizons {
        let (first_ms, then) = *self.first_reading.get_or_insert((clock_ms, now));
        let now_ms = clock_ms.min(first_ms + (now - then).as_millis() as u64);
        Horizons::at(now_ms, stored, self.entries_max)
    }
}

#[cfg(test)]
mod tests {
    use tessera_proto::cluster::{Join, job};

    use super::*;
    use crate::{prune::DAY_MS, tests::Scratch};

    #[test]
    fn old_receipts_go_by_themselves_between_jobs() {
        let scratch = Scratch::new();
        let mut watcher = scratch.open();
        watcher.change(
            "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 5000)
             INSERT INTO receipts (subject, operation, time_ms) SELECT 1, n, n FROM numbers",
        );
        let (lanes, runtime) =
            (Lanes::start(scratch.open()).unwrap(), tokio::runtime::Runtime::new().unwrap());
        runtime.spawn(Upkeep::new(&Default::default()).run(lanes.clone()));
        // Less than it would take with a pause after each step.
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
    fn by_default_the_windows_are_30_and_90_days_that_have_really_passed() {
        let stored = Scratch::new().open().read(|rows| rows.one(Pruning::unlocked())).unwrap();
        let (mut pruner, start) = (Pruner::new(), Instant::now());
        for (clock_day, days_passed, days) in
            [(100, 0, [70, 10]), (900, 1, [71, 11]), (50, 2, [20, 0])]
        {
            let now = start + Duration::from_millis(days_passed * DAY_MS);
            let found = pruner.horizons(&stored, clock_day * DAY_MS, now);
            assert_eq!([found.receipts_ms, found.ledger_ms], days.map(|it| it * DAY_MS));
        }
    }
}
