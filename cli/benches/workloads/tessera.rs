//! One run of a case under `tessera dev`, with the cost of each of its processes.

use std::{
    fs,
    path::Path,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use anyhow::Context;

use crate::{
    bots::{Bots, BotsReport},
    cases::{Case, HUNTED_MONSTERS, Workload},
    harness::{Cluster, Endpoint, Sandbox, memory::status_mb, sum},
};

pub const ZONE_NODE: &str = "zone-node";
pub const ROLES: [&str; 5] = ["gateway", ZONE_NODE, "pathfind-node", "db-worker", "supervisor"];
pub const WARM_UP_SECONDS: u64 = 5;
/// The unit of CPU times in `/proc` (Linux's `USER_HZ`).
const CLOCK_HZ: f64 = 100.0;

#[derive(Default)]
pub struct Run {
    processes: Vec<ProcessCost>,
    pub bots: Option<BotsReport>,
    pub bots_cores: f64,
    /// From starting the bots until all had entered.
    pub entry_seconds: f64,
    /// How long the bots played, which their counts cover.
    pub played_seconds: u64,
    /// The mean of the zone nodes.
    pub tick_hz: f64,
    /// These are their sums.
    pub hand_offs_per_s: f64,
    pub ghosts: f64,
    /// Whether any shed work at any time in the measurement, or put off updates for a budget.
    pub held_back: bool,
    /// The zone nodes' metrics, before and after the measurement.
    pages: [String; 2],
}

struct ProcessCost {
    role: String,
    /// CPU seconds per second.
    user_cores: f64,
    kernel_cores: f64,
    rss_mb: f64,
}

impl ProcessCost {
    fn cores(&self) -> f64 {
        self.user_cores + self.kernel_cores
    }
}

impl Run {
    pub fn cores(&self) -> f64 {
        self.processes.iter().map(ProcessCost::cores).sum()
    }

    pub fn cores_of(&self, role: &str) -> f64 {
        self.each_of(role).sum()
    }

    pub fn busiest_zone_node_cores(&self) -> f64 {
        self.each_of(ZONE_NODE).fold(0.0, f64::max)
    }

    pub fn kernel_share(&self) -> f64 {
        self.processes.iter().map(|it| it.kernel_cores).sum::<f64>() / self.cores()
    }

    pub fn rss_mb(&self) -> f64 {
        self.processes.iter().map(|it| it.rss_mb).sum()
    }

    pub fn of_bots(&self, figure: impl Fn(&BotsReport) -> f64) -> f64 {
        self.bots.as_ref().map_or(0.0, figure)
    }

    /// The mean time from a zone node's asking for a job of this kind to its commit.
    pub fn job_wait_ms(&self, kind: &str) -> f64 {
        let [seconds, jobs] = ["sum", "count"].map(|part| {
            let series = format!("tessera_job_seconds_{part}{{kind=\"{kind}\"}}");
            sum(&self.pages[1], &series) - sum(&self.pages[0], &series)
        });
        1000.0 * seconds / jobs
    }

    fn each_of(&self, role: &str) -> impl Iterator<Item = f64> {
        self.processes.iter().filter(move |it| it.role == role).map(ProcessCost::cores)
    }
}

pub fn measure(case: &Case, city: &Path, seconds: u16, dev_flags: &str) -> anyhow::Result<Run> {
    let (sandbox, mut dev) = prepare(case, city, dev_flags);
    play(case, seconds, &sandbox, &Cluster::spawn(&sandbox, &mut dev))
}

/// Gives the `tessera dev` of a case, and the folder that it runs in.
pub fn prepare(case: &Case, city: &Path, dev_flags: &str) -> (Sandbox, Command) {
    let side = if case.workload == Workload::Crowd { 48 } else { 1024 };
    let sandbox = Sandbox::new().with_open_map(side, side).with("a.toml", Endpoint::SETTINGS);
    let (monsters, bodies) = match case.workload {
        Workload::Field | Workload::Crowd => (0, "passable"),
        Workload::Hunt => (HUNTED_MONSTERS, "solid"),
        Workload::Asleep(monsters) => (monsters, "solid"),
    };
    let map = if case.workload == Workload::Hunt { city } else { Path::new("open.map") };
    let mut dev = sandbox.command(&format!(
        "dev --config a.toml --zone-nodes {} --monsters {monsters} --bodies {bodies} {dev_flags}",
        case.zone_nodes
    ));
    dev.arg("--map").arg(map);
    (sandbox, dev)
}

/// The cluster runs with [`Endpoint::SETTINGS`].
pub fn play(
    case: &Case,
    seconds: u16,
    sandbox: &Sandbox,
    cluster: &Cluster,
) -> anyhow::Result<Run> {
    play_while(case, seconds, sandbox, cluster, |duration| {
        thread::sleep(duration);
        Ok(())
    })
}

/// As [`play`]. `meanwhile` is given the measured time, and must return when that is over.
pub fn play_while(
    case: &Case,
    seconds: u16,
    sandbox: &Sandbox,
    cluster: &Cluster,
    meanwhile: impl FnOnce(Duration) -> anyhow::Result<()>,
) -> anyhow::Result<Run> {
    let meanwhile = || meanwhile(Duration::from_secs(seconds.into()));
    let scenario = match case.workload {
        Workload::Field | Workload::Crowd => "roam",
        Workload::Hunt => "hunt",
        Workload::Asleep(_) => return watch(cluster, None, meanwhile),
    };

    // The last second keeps their leaving out of the measurement.
    let played_seconds = WARM_UP_SECONDS + u64::from(seconds) + 1;
    let flags = format!("--seconds {played_seconds} --scenario {scenario}");
    let bots = Bots::enter(sandbox, cluster, case.players, &flags)?;
    let run = watch(cluster, Some(bots.pid()), meanwhile);
    let (entry_seconds, report) = (bots.entry_seconds, bots.finish());
    let log = cluster.log();
    log.lines().filter(|line| !line.contains("\"INFO\"")).for_each(|line| eprintln!("{line}"));
    Ok(Run { bots: Some(report?), entry_seconds, played_seconds, ..run? })
}

fn watch(
    cluster: &Cluster,
    bots: Option<u32>,
    meanwhile: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<Run> {
    let mut processes = vec![("supervisor".to_owned(), cluster.pid())];
    processes.extend(cluster.nodes().into_iter().map(|node| (node.role, node.pid)));
    processes.extend(bots.map(|pid| ("bots".to_owned(), pid)));
    let mut zone_nodes = Endpoint::all_of(cluster);
    zone_nodes.retain(|endpoint| endpoint.service == ZONE_NODE);
    thread::sleep(Duration::from_secs(WARM_UP_SECONDS));

    let sample = || {
        let metrics = Endpoint::scrape(&zone_nodes);
        let cpu = processes.iter().map(|(_, pid)| cpu_seconds(*pid));
        anyhow::Ok((Instant::now(), cpu.collect::<Result<Vec<_>, _>>()?, metrics))
    };
    let log_bytes = cluster.log().len();
    let (start, cpu_before, metrics_before) = sample()?;
    meanwhile()?;
    let (end, cpu, metrics) = sample()?;

    let rate = |before: f64, after: f64| (after - before) / (end - start).as_secs_f64();
    let rate_of = |series| rate(sum(&metrics_before, series), sum(&metrics, series));
    let mut costs = Vec::new();
    for ((role, pid), (before, after)) in processes.into_iter().zip(cpu_before.iter().zip(cpu)) {
        let [user_cores, kernel_cores] = [0, 1].map(|index| rate(before[index], after[index]));
        let rss_mb =
            status_mb(pid, "VmRSS:").with_context(|| format!("process {pid} has ended"))?;
        costs.push(ProcessCost { role, user_cores, kernel_cores, rss_mb });
    }
    Ok(Run {
        bots_cores: costs.pop_if(|_| bots.is_some()).map_or(0.0, |cost| cost.cores()),
        processes: costs,
        tick_hz: rate_of("tessera_tick_seconds_count") / zone_nodes.len() as f64,
        hand_offs_per_s: rate_of("tessera_hand_offs_total"),
        ghosts: sum(&metrics, "tessera_ghosts"),
        held_back: rate_of("tessera_deferred_updates_total") > 0.0
            || sum(&metrics_before, "tessera_strain") > 0.0
            || cluster.log()[log_bytes..].contains("overloaded"),
        pages: [metrics_before, metrics],
        ..Run::default()
    })
}

/// User and system.
pub fn cpu_seconds(pid: u32) -> anyhow::Result<[f64; 2]> {
    let stat = read_proc(pid, "stat")?;
    let (_, after_name) = stat.rsplit_once(')').context("a process has no name")?;
    let mut fields = after_name.split_whitespace().skip(11);
    let mut next = || anyhow::Ok(fields.next().context("no CPU time")?.parse::<f64>()? / CLOCK_HZ);
    Ok([next()?, next()?])
}

fn read_proc(pid: u32, file: &str) -> anyhow::Result<String> {
    fs::read_to_string(format!("/proc/{pid}/{file}"))
        .with_context(|| format!("process {pid} has ended"))
}
