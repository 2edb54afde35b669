//! Publishes the core's figures: to the registry, and as metrics.

use tessera_runtime::{
    TickMeter,
    metrics::{self, Counter, Gauge},
    registry::{Bus, Discovery},
};

use crate::core::{GatewayCore, Refusals};

/// How often to update the costly figures, which scan every connection or every recent tick.
const SCAN_INTERVAL_MS: u64 = 1000;

pub struct Reporter {
    discovery: Discovery,
    connections: Gauge,
    sessions: Gauge,
    jobs_in_flight: Gauge,
    edition: Gauge,
    commands: Counter,
    refusals: [(Counter, Figure); 5],
    scan_due_ms: u64,
}

type Figure = fn(&Refusals) -> u64;

impl Reporter {
    pub fn new(discovery: &Discovery) -> Self {
        let refusals = |limit, figure: Figure| (metrics::refusals(limit), figure);
        Self {
            discovery: discovery.clone(),
            connections: metrics::gauge("connections", "Clients connected"),
            sessions: metrics::gauge("sessions", "Clients that are in the world"),
            jobs_in_flight: metrics::gauge("jobs_in_flight", "Jobs that await the database"),
            edition: metrics::gauge("edition", "The edition of the world that it runs"),
            commands: metrics::counter("commands", "Commands received from players"),
            refusals: [
                refusals("bad_frame", |it| it.bad_frame),
                refusals("commands", |it| it.commands),
                refusals("messages", |it| it.messages),
                refusals("log_in_time", |it| it.log_in_time),
                refusals("anonymous", |it| it.anonymous),
            ],
            scan_due_ms: 0,
        }
    }

    pub fn end_tick(&mut self, core: &GatewayCore, bus: &Bus, meter: &TickMeter, now_ms: u64) {
        let stats = core.stats();
        self.connections.set(stats.connections as i64);
        self.sessions.set(stats.players as i64);
        self.jobs_in_flight.set(stats.jobs_in_flight as i64);
        self.edition.set(stats.edition as i64);
        metrics::catch_up(&self.commands, stats.commands);
        for (counter, figure) in &self.refusals {
            metrics::catch_up(counter, figure(&stats.refusals));
        }
        self.discovery.update_load(|load| {
            load.connections = stats.connections as u64;
            load.edition = stats.edition;
            load.dropped_slow = stats.dropped_slow;
            load.dropped_chat = stats.dropped_chat + bus.dropped();
        });
        if self.scan_due_ms <= now_ms {
            self.scan_due_ms = now_ms + SCAN_INTERVAL_MS;
            metrics::publish_queues(core.queues());
            self.discovery.update_load(|load| load.tick_ms_p99 = meter.p99_ms());
        }
        self.discovery.set_ready(stats.ready);
    }
}
