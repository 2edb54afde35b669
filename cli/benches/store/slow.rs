//! `slow`: the database under the hunters is far away for a while, and then near again.

use std::{
    ops::Range,
    thread::{self, sleep},
    time::Duration,
};

use anyhow::ensure;
use tessera_client::bots::PERIOD;
use tessera_test_postgres::Proxy;

use crate::{
    bots::Bots,
    database::Database,
    harness::{Cluster, Sandbox},
    results::Results,
    rig::Rig,
    target::Bound::AtMost,
};

const SECONDS: u16 = 60;
const SLOW_ROUND_TRIP: Duration = Duration::from_millis(50);
/// The run's course, in the periods for which the bots report their latency.
const BEFORE: Range<u32> = 1..3;
const RECOVERY_PERIODS: u32 = 2;
const AFTER_PERIODS: u32 = 2;
/// For each so many hunters, one more logs in while the database is slow.
const HUNTERS_PER_NEWCOMER: u16 = 50;
/// Latency counts as being as before within this factor, since a p99 of 5 s varies by itself.
const LATENCY_RATIO_MAX: f64 = 1.25;

pub fn measure(rig: &Rig, results: &mut Results) -> anyhow::Result<()> {
    let slow_periods = u32::from(rig.seconds_or(SECONDS)).div_ceil(PERIOD.as_secs() as u32);
    let during = BEFORE.end..BEFORE.end + slow_periods;
    let recovery = during.end..during.end + RECOVERY_PERIODS;
    let after = recovery.end..recovery.end + AFTER_PERIODS;

    let (scratch, proxy) = (rig.scratch(), Proxy::start(&rig.server, rig.delay()));
    let (sandbox, mut dev) = rig.prepare(&rig.hunt(), Some(scratch.url_like(&proxy.url())));
    let cluster = Cluster::spawn(&sandbox, &mut dev);
    let flags = format!("--scenario hunt --seconds {}", (PERIOD * after.end).as_secs());
    let bots = Bots::enter(&sandbox, &cluster, rig.options.players, &flags)?;
    sleep(PERIOD * during.start);
    proxy.set_round_trip(SLOW_ROUND_TRIP);
    let entry_seconds = thread::scope(|scope| {
        scope.spawn(|| {
            sleep(PERIOD * slow_periods);
            proxy.set_round_trip(rig.delay());
        });
        // By then any backlog has built up.
        sleep(PERIOD * slow_periods / 3);
        let_newcomers_in(rig, &sandbox, &cluster)
    });
    let report = bots.finish()?;

    let periods = &report.latency_ms_by_period;
    ensure!(periods.len() >= after.end as usize, "the bots got no results in the end");
    let mut worst_p99_ms = |name, range: Range<u32>| {
        let p99_ms = range.map(|period| periods[period as usize].p99).fold(0.0, f64::max);
        results.figure(format!("latency p99 {name}, in the worst {PERIOD:?}, ms"), p99_ms);
        p99_ms
    };
    let before_ms = worst_p99_ms("before", BEFORE);
    worst_p99_ms("during", during);
    worst_p99_ms("in the 10 s after", recovery);
    let ratio = worst_p99_ms("from 10 s after", after) / before_ms;
    results.target("latency p99 from 10 s after, times before", AtMost(LATENCY_RATIO_MAX), ratio);
    results.forbid("disconnects", report.disconnects);
    results.forbid("bots lost, and violations", report.lost + report.violations);
    let database = Database::postgres(&scratch.direct_url())?;
    results.forbid("nodes declared dead", database.ended_nodes()?);
    let rest = PERIOD * slow_periods * 2 / 3;
    let name = "seconds for newcomers to log in, before it is over";
    results.target(name, AtMost(rest.as_secs_f64().round()), entry_seconds?);
    Ok(())
}

/// New characters enter and leave. Gives the seconds until all had entered.
fn let_newcomers_in(rig: &Rig, sandbox: &Sandbox, cluster: &Cluster) -> anyhow::Result<f64> {
    let count = rig.options.players.div_ceil(HUNTERS_PER_NEWCOMER);
    let newcomers = Bots::enter(sandbox, cluster, count, "--scenario idle --seconds 0 --seed 2")?;
    let entry_seconds = newcomers.entry_seconds;
    ensure!(newcomers.finish()?.disconnects == 0.0, "a newcomer was disconnected");
    Ok(entry_seconds)
}
