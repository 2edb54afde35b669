//! `prune`: hunters on PostgreSQL at a distance, first with nothing due and then with a backlog.

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::ensure;

use crate::{
    database::Database,
    guards,
    harness::Cluster,
    results::Results,
    rig::Rig,
    target::Bound::{AtLeast, AtMost},
    tessera,
};

const SECONDS: u16 = 15;
/// A db-worker takes up to this long to notice a backlog.
const NOTICE_SECONDS: u16 = 10;
const SAMPLE_INTERVAL: Duration = Duration::from_millis(250);
/// For each hunter, so that all 2,500 have some 900,000 entries.
const BACKLOG_KILLS: u64 = 90;
const DAY_SECONDS: f64 = 86_400.0;
const TABLES: [&str; 2] = ["ledger", "receipts"];

pub fn measure(rig: &Rig, results: &mut Results) -> anyhow::Result<()> {
    let (case, seconds) = (rig.hunt(), rig.seconds_or(SECONDS));
    let (scratch, route) = (rig.scratch(), rig.route(rig.delay()));
    let (sandbox, mut dev) = rig.prepare(&case, Some(scratch.url_like(&route.url)));
    let cluster = Cluster::spawn(&sandbox, &mut dev);
    let database = Database::postgres(&scratch.direct_url())?;

    let windows = database.windows()?;
    let mut growth = [[0.0; 2]; 2];
    let calm = tessera::play_while(&case, seconds, &sandbox, &cluster, |duration| {
        let before = TABLES.map(|table| database.rows_and_bytes(table));
        sleep(duration);
        for ((growth, table), before) in growth.iter_mut().zip(TABLES).zip(before) {
            let (before, after) = (before?, database.rows_and_bytes(table)?);
            *growth = [0, 1].map(|it| (after[it] - before[it]) / duration.as_secs_f64());
        }
        Ok(())
    })?;

    database.set_windows([0.0; 2])?;
    database.add_backlog(case.players, BACKLOG_KILLS)?;
    let mut samples = Vec::new();
    let longer = seconds + NOTICE_SECONDS;
    let busy = tessera::play_while(&case, longer, &sandbox, &cluster, |duration| {
        let start = Instant::now();
        database.set_windows(windows)?;
        while start.elapsed() < duration {
            samples.push((database.pruned()?, start.elapsed().as_secs_f64()));
            sleep(SAMPLE_INTERVAL);
        }
        Ok(())
    })?;
    guards::broken(&case, &busy).iter().for_each(|guard| results.fail(guard));

    let mut kept_bytes = 0.0;
    for (index, table) in TABLES.into_iter().enumerate() {
        let [written_per_s, bytes_per_s] = growth[index];
        // From the first sample that shows a step to the first that shows the last.
        let mut changes = Vec::from_iter(samples.iter().map(|(pruned, at)| (pruned[index], *at)));
        changes.dedup_by_key(|(pruned, _)| *pruned);
        ensure!(changes.len() > 2, "the backlog of {table} went too soon, or not at all");
        let ((first, since), (last, until)) = (changes[1], changes[changes.len() - 1]);
        let pruned_per_s = (last - first) / (until - since);
        results.figure(format!("{table}: rows written a second"), written_per_s);
        results.figure(format!("{table}: rows pruned a second"), pruned_per_s);
        let margin = pruned_per_s / written_per_s;
        results.target(format!("{table}: pruned, times written"), AtLeast(2.0), margin);
        let bytes_per_day = bytes_per_s * DAY_SECONDS / f64::from(case.players);
        results.figure(format!("{table}: MB for each hunter and day"), bytes_per_day / 1e6);
        kept_bytes += bytes_per_day * windows[index];
    }
    results.figure("MB for each hunter, once both windows are full", kept_bytes / 1e6);
    let [calm_ms, busy_ms] = [calm, busy].map(|run| run.of_bots(|it| it.latency_ms.p99));
    results.figure("latency p99 with nothing due, ms", calm_ms);
    results.figure("latency p99 with a backlog, ms", busy_ms);
    results.target("latency p99, times that with nothing due", AtMost(1.5), busy_ms / calm_ms);
    let audit = sandbox.json(&format!("audit --database {}", scratch.direct_url()));
    results.forbid("discrepancies", audit["discrepancies"].as_f64().unwrap_or(1.0));
    Ok(())
}
