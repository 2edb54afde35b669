//! `bench`: `tessera store bench` against pgbench, and two db-workers against one.

use std::{process::Command, time::Duration};

use anyhow::{Context, ensure};
use serde::Deserialize;
use tessera_client::bots::Percentiles;
use tessera_test_postgres::{program, psql};

use crate::{
    common::json_of, harness::Sandbox, results::Results, rig::Rig, target::Bound::AtLeast,
};

const SECONDS: u16 = 9;
const LATENCY_P99_MS_MAX: f64 = 100.0;

#[derive(Deserialize)]
struct Report {
    transactions_per_s: f64,
    saves_per_s: f64,
    latency_ms: Percentiles,
}

pub fn measure(rig: &Rig, results: &mut Results) -> anyhow::Result<()> {
    let (near_pgbench_per_s, _) = compare(rig, results, Duration::ZERO, 2.0)?;
    if !rig.delay().is_zero() {
        let (_, far) = compare(rig, results, rig.delay(), 8.0)?;
        let name = format!("{:?} away: saves, times pgbench with no delay", rig.delay());
        results.target(name, AtLeast(5.0), far.saves_per_s / near_pgbench_per_s);
    }
    Ok(())
}

/// Gives pgbench's transactions a second, and the report of one db-worker.
fn compare(
    rig: &Rig,
    results: &mut Results,
    delay: Duration,
    times_pgbench_min: f64,
) -> anyhow::Result<(f64, Report)> {
    let place = if delay.is_zero() { "no delay".into() } else { format!("{delay:?} away") };
    let route = rig.route(delay);
    let pgbench_per_s = pgbench_per_s(rig, &route.url)?;
    results.figure(format!("{place}, pgbench: transactions a second"), pgbench_per_s);
    let mut bench = |db_workers| {
        let report = store_bench(rig, &route.url, db_workers)?;
        let (name, p99) = (format!("{place}, db-workers {db_workers}"), report.latency_ms.p99);
        results.figure(format!("{name}: transactions a second"), report.transactions_per_s);
        results.figure(format!("{name}: their p99, ms"), p99);
        results.figure(format!("{name}: saves a second"), report.saves_per_s);
        if p99 > LATENCY_P99_MS_MAX {
            results.fail(format!("{name}: the p99 is {p99} ms"));
        }
        anyhow::Ok(report)
    };
    let (one, two) = (bench(1)?, bench(2)?);
    results.target(
        format!("{place}: transactions, times pgbench"),
        AtLeast(times_pgbench_min),
        one.transactions_per_s / pgbench_per_s,
    );
    results.target(
        format!("{place}: transactions of two db-workers, times those of one"),
        AtLeast(1.0),
        two.transactions_per_s / one.transactions_per_s,
    );
    Ok((pgbench_per_s, one))
}

fn store_bench(rig: &Rig, url: &str, db_workers: u8) -> anyhow::Result<Report> {
    let (scratch, sandbox) = (rig.scratch(), Sandbox::new());
    let mut command = sandbox.command(&format!(
        "store bench --json --seconds {} --characters {} --db-workers {db_workers}",
        rig.seconds_or(SECONDS),
        rig.options.characters,
    ));
    json_of(command.arg("--database").arg(scratch.url_like(url)))
}

fn pgbench_per_s(rig: &Rig, url: &str) -> anyhow::Result<f64> {
    if rig.has_pgbench_tables.set(()).is_ok() {
        pgbench(&rig.server.url(), &format!("-i -s {}", rig.options.scale))?;
        // Or the first measurement would pay for writing them out.
        psql(&rig.server.url(), "CHECKPOINT");
    }
    let report = pgbench(url, &format!("-M prepared -c 16 -j 2 -T {}", rig.seconds_or(SECONDS)))?;
    let figure = report.lines().find_map(|line| line.strip_prefix("tps = ")?.split(' ').next());
    Ok(figure.context("pgbench gave no figure")?.parse()?)
}

fn pgbench(url: &str, flags: &str) -> anyhow::Result<String> {
    let output = Command::new(program("pgbench")).args(flags.split(' ')).arg(url).output();
    let output = output.context("cannot run pgbench")?;
    ensure!(output.status.success(), "pgbench: {}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
