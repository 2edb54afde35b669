//! The cluster, and the passing of its time.

mod editions;
mod members;
mod setup;
mod shells;
mod stand_ins;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use tessera_db_worker::Database;
use tessera_gateway::core::GatewayCore;
use tessera_proto::cluster::{Job, job, outcome};
use tessera_runtime::trace::Span;
use tessera_world::{ClockOffset, World, path::Search};
use tessera_zone_node::core::{ScriptLog, ZoneCore};

pub use self::setup::Setup;
use crate::{Host, Message, Network, TestClient};

pub const TICK_MS: u64 = 50;
/// A gateway ticks this long before the zone nodes.
const GATEWAY_LEAD_MS: u64 = 5;

pub struct Cluster {
    pub setup: Setup,
    pub now_ms: u64,
    pub network: Network,
    pub database: Database,
    pub zones: BTreeMap<u64, ZoneCore>,
    pub gateways: BTreeMap<u64, GatewayCore>,
    /// The processes whose clocks do not show `now_ms`.
    pub clocks: BTreeMap<Host, ClockOffset>,
    /// What a zone node is told that each of its ticks took, if not nothing.
    pub work_per_tick: BTreeMap<u64, Duration>,
    /// Gateways have time for only this many shares of their writes, at the end of each period.
    pub write_shares: Option<u32>,
    /// Those that the cores have finished.
    pub spans: Vec<Span>,
    /// Nodes that have ended by themselves, and have yet to retire.
    pub exited: Vec<u64>,
    pub clients: Vec<TestClient>,
    /// What the zone nodes have logged of scripts: errors, and prints.
    pub script_log: Vec<ScriptLog>,
    /// The last time at which a schedule ran for a due time that was over a second ago.
    pub last_late_schedule_ms: u64,
    /// By number. The newest is `setup.world` too.
    editions: BTreeMap<u64, Arc<World>>,
    search: Search,
    next_tick_ms: u64,
    gateways_have_ticked: bool,
    joins: u64,
}

impl Cluster {
    pub fn run_ms(&mut self, duration_ms: u64) {
        let end_ms = self.now_ms + duration_ms;
        while self.next_step_ms() <= end_ms {
            self.step();
        }
        self.now_ms = end_ms;
    }

    /// Stops at the very step after which `is_done` holds.
    #[track_caller]
    pub fn run_until(&mut self, what: &str, mut is_done: impl FnMut(&Self) -> bool) {
        let limit_ms = self.now_ms + 300_000;
        while !is_done(self) {
            assert!(self.now_ms < limit_ms, "it never happened that {what}");
            self.step();
        }
    }

    /// Delivers one message, or runs one tick.
    pub fn step(&mut self) {
        if let Some((from, to, message)) = self.advance() {
            self.deliver(from, to, message);
        }
        self.retire_exited();
    }

    /// Runs one tick, or gives the message that is next to be delivered.
    pub fn advance(&mut self) -> Option<(Host, Host, Message)> {
        self.now_ms = self.now_ms.max(self.next_step_ms());
        if self.now_ms < self.next_timer_ms() {
            return self.network.deliver();
        }
        let is_gateways_turn = !self.gateways_have_ticked;
        for host in self.processes() {
            let now_ms = self.time_at(host);
            match host {
                _ if self.network.is_paused(host) => {}
                Host::Gateway(id) if is_gateways_turn => {
                    let shares = self.write_shares.unwrap_or(0);
                    self.with_gateway(id, |core, sockets| {
                        (0..shares).for_each(|_| core.write_share(now_ms, sockets));
                        core.tick(now_ms, sockets)
                    })
                }
                Host::Zone(id) if !is_gateways_turn => {
                    let work = self.work_per_tick.get(&id).copied().unwrap_or_default();
                    self.with_zone(id, |core| {
                        core.tick(now_ms);
                        core.note_work(work);
                    })
                }
                _ => {}
            }
        }
        if is_gateways_turn {
            self.clients.iter_mut().for_each(|client| client.writes_this_tick = 0);
        } else {
            self.next_tick_ms += TICK_MS;
        }
        self.gateways_have_ticked = is_gateways_turn;
        None
    }

    /// Time passes with no ticks, as if every machine were suspended.
    pub fn skip_ticks(&mut self, ticks: u64) {
        self.now_ms += ticks * TICK_MS;
        self.next_tick_ms += ticks * TICK_MS;
    }

    pub fn time_at(&self, host: Host) -> u64 {
        self.clocks.get(&host).map_or(self.now_ms, |clock| clock.cluster_ms(self.now_ms))
    }

    /// The process learns that the database's clock is this far ahead of `now_ms`. It steps to the
    /// first such reading, and slews to later ones.
    pub fn read_clock(&mut self, host: Host, ahead_ms: i64) {
        let clock = self.clocks.entry(host).or_default();
        clock.observe(self.now_ms, self.now_ms.saturating_add_signed(ahead_ms), 0);
        clock.settle();
    }

    /// Applies a job at once, from outside the cluster.
    pub fn apply(&mut self, kind: job::Kind) -> outcome::Kind {
        self.database.apply(&[Job::from(kind)]).remove(0).kind.expect("every job has an outcome")
    }

    pub fn send(&mut self, from: Host, to: Host, message: Message) {
        self.network.send(self.now_ms, from, to, message);
    }

    fn next_timer_ms(&self) -> u64 {
        self.next_tick_ms - if self.gateways_have_ticked { 0 } else { GATEWAY_LEAD_MS }
    }

    pub fn next_step_ms(&self) -> u64 {
        self.network.next_arrival_ms().unwrap_or(u64::MAX).min(self.next_timer_ms())
    }
}
