//! Brings a fault on a cluster of real processes while bots play, and judges what came of it.
//! The tests and the benchmark share it.

pub mod catalogue;
mod crowd;
mod fleet;
mod network;
mod store;

use std::time::Duration;

use tessera_client::bots::{Report, Scenario};

use self::network::Network;
pub use self::{crowd::Crowd, fleet::Fleet};
use crate::harness::Sandbox;

pub struct Fault {
    pub name: &'static str,
    /// At the start. Every other role has two.
    zone_nodes: usize,
    /// Whether each zone node has a network namespace of its own.
    has_islands: bool,
    /// Whether a gateway goes, so that its clients must resume on the other.
    disconnects: bool,
    /// How many zone nodes leave, drained or dead.
    departures: usize,
    outage: Duration,
    /// Is given the outage, and returns when the cluster has recovered.
    strike: fn(&mut Fleet, Duration),
}

pub struct Load {
    /// Flags for the db-workers. `open.map` is four zones of the demo's size.
    pub world: &'static str,
    pub hunters: u32,
    pub traders: u32,
    pub outage_max: Duration,
}

pub struct Outcome {
    /// One for each kind of bot.
    pub reports: Vec<Report>,
    /// Promises that were broken, a line each.
    pub complaints: Vec<String>,
}

impl Fault {
    /// It strikes once there is loot to lose, and ends once play is seen to go on.
    pub fn run(&self, load: &Load) -> Outcome {
        let (sandbox, network) =
            (Sandbox::new().with_open_map(128, 128), self.has_islands.then(Network::enter));
        let mut fleet = Fleet::start(sandbox, network, load.world, self.zone_nodes);
        let kinds = [(Scenario::Hunt, load.hunters), (Scenario::Trade, load.traders)];
        let kinds = kinds.into_iter().filter(|&(_, count)| count > 0);
        let crowds = Vec::from_iter(kinds.map(|(kind, count)| Crowd::enter(&fleet, kind, count)));
        fleet.store.await_pick_up();

        (self.strike)(&mut fleet, self.outage.min(load.outage_max));
        fleet.store.await_pick_up();

        crowds.iter().for_each(Crowd::stop);
        let (reports, troubles): (Vec<_>, Vec<_>) = crowds.into_iter().map(Crowd::finish).unzip();
        let complaints = [troubles.concat(), self.judge(&fleet, &reports)].concat();
        if !complaints.is_empty() {
            fleet.print_log();
        }
        Outcome { reports, complaints }
    }

    fn judge(&self, fleet: &Fleet, reports: &[Report]) -> Vec<String> {
        let sum = |count: fn(&Report) -> u64| reports.iter().map(count).sum::<u64>();
        let disconnects = sum(|report| report.disconnects);
        let told = Vec::from_iter(reports.iter().flat_map(Report::owned));
        let counts = [
            ("bots: lost", sum(|report| report.lost), 0),
            ("bots: violations", sum(|report| report.violations), 0),
            ("bots: any disconnects", (disconnects > 0).into(), self.disconnects.into()),
            ("bots: resumes", sum(|report| report.resumes), disconnects),
            ("nodes: ended", fleet.store.nodes_ended(), self.departures as u64),
            ("nodes: commits after the end", fleet.store.commits_of_the_dead(), 0),
            ("audit: discrepancies", fleet.discrepancies(), 0),
            ("owned: inventories", told.len() as u64, sum(|report| report.count.into())),
        ];
        let wrong = counts.into_iter().filter(|(_, found, expected)| found != expected);
        let wrong = wrong.map(|(what, found, expected)| format!("{what}: {found}, not {expected}"));
        wrong.chain(fleet.store.differences(told)).collect()
    }
}
