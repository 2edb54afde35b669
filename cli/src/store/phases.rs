//! The course of a bench: the set-up, then transactions, then saves.

use std::{
    fmt,
    time::{Duration, Instant},
};

use indicatif::ProgressBar;
use serde::Serialize;
use tessera_client::bots::{Percentiles, Waits};
use tessera_runtime::store::Store;

use super::{
    character::{Character, Work},
    driver::Driver,
    window::{LATENCY_MAX, Window, is_within_limit},
};

const WARM_UP: Duration = Duration::from_millis(1500);
/// Large batches make the set-up quick, but one that takes much longer is sent a second time.
const SET_UP_LATENCY_MAX: Duration = Duration::from_millis(400);

#[derive(Serialize)]
pub struct Report {
    /// With those of the set-up and the warm-up.
    transactions: u64,
    transactions_per_s: f64,
    saves_per_s: f64,
    pub latency_ms: Percentiles,
    save_latency_ms: Percentiles,
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "transactions   {:.0} a second", self.transactions_per_s)?;
        writeln!(f, "  latency      {}", self.latency_ms)?;
        writeln!(f, "  in all       {}", self.transactions)?;
        writeln!(f, "saves          {:.0} a second", self.saves_per_s)?;
        write!(f, "  latency      {}", self.save_latency_ms)
    }
}

pub async fn run(
    store: &Store,
    characters: u32,
    duration: Duration,
    bar: &ProgressBar,
) -> anyhow::Result<Report> {
    let mut driver = Driver::start(store, characters).await?;
    set_up(&mut driver, bar).await?;
    bar.set_message("seconds of transactions");
    let (transactions_per_s, latency_ms) =
        measure(&mut driver, Work::Advance, duration * 2 / 3, bar).await?;
    bar.set_message("seconds of saves");
    let (saves_per_s, save_latency_ms) =
        measure(&mut driver, Work::Save, duration / 3, bar).await?;
    let transactions = driver.characters().iter().map(Character::transactions).sum();
    driver.retire().await?;
    Ok(Report { transactions, transactions_per_s, saves_per_s, latency_ms, save_latency_ms })
}

async fn set_up(driver: &mut Driver, bar: &ProgressBar) -> anyhow::Result<()> {
    let mut window = Window::new(SET_UP_LATENCY_MAX, driver.characters().len(), Instant::now());
    bar.set_message("jobs of the set-up");
    bar.set_length(driver.characters().iter().map(Character::set_up_jobs).sum());
    loop {
        driver.send(Work::Advance, window.size());
        if !driver.has_jobs_in_flight() {
            return Ok(());
        }
        let goes_on = |character: &Character, latency, now| {
            window.handle_job(latency, now);
            bar.inc(1);
            !character.is_set_up()
        };
        driver.receive(Work::Advance, goes_on).await?;
    }
}

/// Gives the jobs a second, and their latency.
async fn measure(
    driver: &mut Driver,
    work: Work,
    duration: Duration,
    bar: &ProgressBar,
) -> anyhow::Result<(f64, Percentiles)> {
    driver.line_up();
    bar.reset();
    bar.set_length(duration.as_secs_f64().ceil() as u64);
    let mut now = Instant::now();
    let mut window = Window::new(LATENCY_MAX, driver.characters().len(), now);
    let warm = now + WARM_UP;
    while now < warm {
        now = turn(driver, work, &mut window, |_| {}).await?;
    }
    window.end_warm_up();

    let (start, mut jobs, mut waits) = (now, 0u64, Waits::default());
    let is_over = |elapsed: Duration, waits: &Waits| {
        elapsed >= duration && (elapsed >= 2 * duration || is_within_limit(waits.percentiles().p99))
    };
    while !is_over(now - start, &waits) {
        let record = |latency| {
            jobs += 1;
            waits.record(latency);
        };
        now = turn(driver, work, &mut window, record).await?;
        bar.set_position((now - start).min(duration).as_secs());
    }
    while driver.has_jobs_in_flight() {
        driver.receive(work, |_, _, _| false).await?;
    }
    Ok(((jobs as f64 / (now - start).as_secs_f64()).round(), waits.percentiles()))
}

/// Fills the window, and takes one batch of outcomes. Gives the time at which that came.
async fn turn(
    driver: &mut Driver,
    work: Work,
    window: &mut Window,
    mut record: impl FnMut(Duration),
) -> anyhow::Result<Instant> {
    driver.send(work, window.size());
    let goes_on = |_: &Character, latency, now| {
        window.handle_job(latency, now);
        record(latency);
        true
    };
    driver.receive(work, goes_on).await
}
