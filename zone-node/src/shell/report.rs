//! Publishes the core's figures: to the registry, as metrics, and as the node's health.

use std::mem;

use tessera_proto::cluster::Role;
use tessera_runtime::{
    TickMeter, health,
    metrics::{self, Counter, Gauge},
    registry::Discovery,
};

use crate::core::{LoadLevel, Stats, ZoneCore};

/// For the figures that take a look at every player, or at every recent tick.
const CENSUS_INTERVAL_MS: u64 = 1000;

pub struct Reporter {
    discovery: Discovery,
    gauges: [(Gauge, Figure); 7],
    capped_views: Gauge,
    hand_offs: Counter,
    script_errors: Counter,
    refused_walks: Counter,
    throttled_commands: Counter,
    deferred_updates: Counter,
    load_level: LoadLevel,
    census_due_ms: u64,
}

type Figure = fn(&Stats) -> usize;

impl Reporter {
    pub fn new(discovery: &Discovery) -> Self {
        let gauge = |name, help, figure: Figure| (metrics::gauge(name, help), figure);
        Self {
            discovery: discovery.clone(),
            gauges: [
                gauge("edition", "The edition of the world that it runs", |it| it.edition as usize),
                gauge("zones", "Zones placed on this node", |it| it.zones),
                gauge("players", "Players that this node owns", |it| it.players),
                gauge("monsters", "Monsters that this node owns", |it| it.monsters),
                gauge("ghosts", "Copies of other nodes' entities", |it| it.ghosts),
                gauge("jobs_in_flight", "Jobs that await the database", |it| it.jobs_in_flight),
                gauge("strain", "0 at ease, 1 sheds work, 2 log-ins wait", |it| {
                    it.load_level as usize
                }),
            ],
            capped_views: metrics::gauge("capped_views", "Clients with more in range than shown"),
            deferred_updates: metrics::counter("deferred_updates", "Updates that had to wait"),
            load_level: LoadLevel::Normal,
            hand_offs: metrics::counter("hand_offs", "Players handed to another node"),
            script_errors: metrics::counter("script_errors", "Calls of a script that failed"),
            refused_walks: metrics::refusals("path_queries"),
            throttled_commands: metrics::refusals("allowances"),
            census_due_ms: 0,
        }
    }

    pub fn end_tick(&mut self, core: &ZoneCore, meter: &TickMeter, now_ms: u64) {
        let stats = core.stats();
        for (gauge, figure) in &self.gauges {
            gauge.set(figure(&stats) as i64);
        }
        metrics::catch_up(&self.hand_offs, stats.hand_offs);
        metrics::catch_up(&self.script_errors, stats.script_errors);
        metrics::catch_up(&self.refused_walks, stats.refused_walks);
        metrics::catch_up(&self.throttled_commands, stats.throttled_commands);
        metrics::catch_up(&self.deferred_updates, stats.deferred_updates);
        match (mem::replace(&mut self.load_level, stats.load_level), stats.load_level) {
            (LoadLevel::Normal, LoadLevel::Overloaded) => {
                tracing::warn!("overloaded: shedding work")
            }
            (LoadLevel::Overloaded, LoadLevel::Full) => {
                tracing::warn!("still overloaded: log-ins wait")
            }
            (LoadLevel::Overloaded, LoadLevel::Normal) => tracing::info!("no longer overloaded"),
            _ => {}
        }
        self.discovery.update_load(|load| {
            load.edition = stats.edition;
            load.zones = stats.zones as u64;
            load.players = stats.players as u64;
            load.monsters = stats.monsters as u64;
            load.ghosts = stats.ghosts as u64;
            load.hand_offs = stats.hand_offs;
        });
        if self.census_due_ms <= now_ms {
            self.census_due_ms = now_ms + CENSUS_INTERVAL_MS;
            self.take_census(core);
            self.discovery.update_load(|load| load.tick_ms_p99 = meter.p99_ms());
        }
        self.discovery.set_ready(stats.is_serving && self.discovery.knows_of(Role::PathfindNode));
        if stats.is_draining {
            health::start_draining();
        }
    }

    fn take_census(&self, core: &ZoneCore) {
        metrics::publish_queues(core.queues());
        self.capped_views.set(core.capped_views() as i64);
        let lists = (core.zone_players(), core.recent_hand_offs());
        self.discovery.update_load(|load| (load.zone_players, load.recent_hand_offs) = lists);
    }
}
