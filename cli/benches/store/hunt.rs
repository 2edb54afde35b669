//! `hunt`: that workload on SQLite and on PostgreSQL at a distance, which then gets a SIGTERM.

use std::{
    collections::BTreeMap,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::ensure;
use rustix::process::Signal;

use crate::{
    bots::Bots,
    database::Database,
    guards,
    harness::{Cluster, Sandbox},
    results::Results,
    rig::Rig,
    saves,
    target::Bound::{AtLeast, AtMost},
    tessera::{self, ROLES, cpu_seconds},
};

const SECONDS: u16 = 20;
const DAY_SECONDS: f64 = 86_400.0;
/// To watch them loads the database, so that is done apart from the other figures.
const WATCHING_SAVES: Duration = Duration::from_secs(10);

/// Those by which the stores are compared.
struct Figures {
    pick_ups_per_s: f64,
    latency_p99_ms: f64,
    entry_seconds: f64,
    save_wait_ms: f64,
}

pub fn measure(rig: &Rig, results: &mut Results) -> anyhow::Result<()> {
    let sqlite = {
        let (sandbox, mut dev) = rig.prepare(&rig.hunt(), None);
        let cluster = Cluster::spawn(&sandbox, &mut dev);
        let database = Database::sqlite(&sandbox.path("tessera-data/tessera.sqlite"))?;
        play(rig, results, "SQLite", &sandbox, &cluster, &database)?
    };
    let (scratch, route) = (rig.scratch(), rig.route(rig.delay()));
    let (sandbox, mut dev) = rig.prepare(&rig.hunt(), Some(scratch.url_like(&route.url)));
    let mut cluster = Cluster::spawn(&sandbox, &mut dev);
    let database = Database::postgres(&scratch.direct_url())?;
    let store = format!("PostgreSQL {} ms away", rig.options.delay_ms);
    let postgres = play(rig, results, &store, &sandbox, &cluster, &database)?;

    let mut target =
        |name, bound, figure| results.target(format!("{store}: {name}"), bound, figure);
    let times_sqlite = |figure: fn(&Figures) -> f64| figure(&postgres) / figure(&sqlite);
    target("pick-ups, times SQLite's", AtLeast(0.9), times_sqlite(|it| it.pick_ups_per_s));
    target("latency p99, times SQLite's", AtMost(1.5), times_sqlite(|it| it.latency_p99_ms));
    target(
        "time for all to log in, as a share of twice SQLite's or 5 s, whichever is more",
        AtMost(1.0),
        postgres.entry_seconds / f64::max(2.0 * sqlite.entry_seconds, 5.0),
    );

    let players = rig.options.players;
    let _bots = Bots::enter(&sandbox, &cluster, players, "--scenario hunt --seconds 3600")?;
    let stale = saves::longest_stale(&database, WATCHING_SAVES)?;
    // A state is already that old when it appears in the database.
    target("the oldest save, s", AtMost(2.0), stale.as_secs_f64() + postgres.save_wait_ms / 1000.0);
    terminate(players, results, &mut cluster, &database)
}

fn play(
    rig: &Rig,
    results: &mut Results,
    store: &str,
    sandbox: &Sandbox,
    cluster: &Cluster,
    database: &Database,
) -> anyhow::Result<Figures> {
    let (case, seconds) = (rig.hunt(), rig.seconds_or(SECONDS));
    let (mut grown_bytes, mut server_cpu_seconds) = (0.0, 0.0);
    let run = tessera::play_while(&case, seconds, sandbox, cluster, |duration| {
        let (bytes, cpu_before) = (database.bytes()?, server_cpu(database)?);
        sleep(duration);
        grown_bytes = database.bytes()? - bytes;
        for (pid, after) in server_cpu(database)? {
            server_cpu_seconds += after - cpu_before.get(&pid).unwrap_or(&0.0);
        }
        Ok(())
    })?;
    guards::broken(&case, &run).iter().for_each(|guard| results.fail(format!("{store}: {guard}")));

    let played_seconds = run.played_seconds as f64;
    let (kills_per_s, save_wait_ms) =
        (run.of_bots(|it| it.kills) / played_seconds, run.job_wait_ms("checkpoint"));
    let figures = Figures {
        pick_ups_per_s: run.of_bots(|it| it.items_picked) / played_seconds,
        latency_p99_ms: run.of_bots(|it| it.latency_ms.p99),
        entry_seconds: run.entry_seconds,
        save_wait_ms,
    };
    let mut figure = |name: &str, figure| results.figure(format!("{store}: {name}"), figure);
    figure("pick-ups a second", figures.pick_ups_per_s);
    figure("kills a second", kills_per_s);
    figure("latency p99, ms", figures.latency_p99_ms);
    figure("time for all to log in, s", figures.entry_seconds);
    figure("mean wait of a save, ms", save_wait_ms);
    figure("mean wait of a transaction, ms", run.job_wait_ms("transact"));
    figure("CPU of Tessera in all, % of a core", 100.0 * run.cores());
    ROLES.iter().for_each(|role| figure(&format!("CPU of {role}"), 100.0 * run.cores_of(role)));
    figure("CPU of the bots", 100.0 * run.bots_cores);
    if server_cpu_seconds > 0.0 {
        figure("CPU of PostgreSQL", 100.0 * server_cpu_seconds / f64::from(seconds));
    }
    let bytes_per_s = grown_bytes / f64::from(seconds);
    figure("bytes per kill or pick-up", bytes_per_s / (kills_per_s + figures.pick_ups_per_s));
    let bytes_per_hunter_day = bytes_per_s * DAY_SECONDS / f64::from(case.players);
    figure("GB a day for 500 hunters", 500.0 * bytes_per_hunter_day / 1e9);
    Ok(figures)
}

/// The CPU seconds of each of the server's processes.
fn server_cpu(database: &Database) -> anyhow::Result<BTreeMap<u32, f64>> {
    let seconds = |pid| Some((pid, cpu_seconds(pid).ok()?.iter().sum()));
    Ok(database.server_pids()?.into_iter().filter_map(seconds).collect())
}

/// The cluster is stopped under the hunters.
fn terminate(
    players: u16,
    results: &mut Results,
    cluster: &mut Cluster,
    database: &Database,
) -> anyhow::Result<()> {
    let held = database.held_characters()?.len();
    ensure!(held == usize::from(players), "{held} characters are in the world, and not {players}");
    let start = Instant::now();
    let status = cluster.end(Signal::TERM);
    results.target("SIGTERM: seconds until it exits", AtMost(5.0), start.elapsed().as_secs_f64());
    results.forbid("SIGTERM: exits that are not 0", f64::from(!status.success()));
    // Only the job that stores a character's last state leaves it with no owner.
    results.forbid("SIGTERM: characters not saved", database.held_characters()?.len() as f64);
    Ok(())
}
