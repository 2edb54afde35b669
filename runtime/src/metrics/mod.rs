//! This process's metrics. Each name is registered once, and gains the prefix `tessera_`.

mod queues;

use std::sync::{LazyLock, Mutex, MutexGuard};

pub use prometheus_client::metrics::{counter::Counter, gauge::Gauge, histogram::Histogram};
use prometheus_client::{
    encoding::text,
    metrics::{family::Family, info::Info},
    registry::{Metric, Registry},
};

pub use self::queues::{QueueStats, publish_queues, queue_loads, watch_channel, watch_queue};

/// Finest around the default tick.
const BUCKETS_SECONDS: [f64; 14] =
    [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.02, 0.035, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0];

static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(|| {
    let mut registry = Registry::with_prefix("tessera");
    registry.register_collector(Box::new(queues::Queues));
    Mutex::new(registry)
});

/// One label, whose values are fixed in the code so that there cannot be one per player.
pub type Label = [(&'static str, &'static str); 1];

pub type Histograms = Family<Label, Histogram>;

/// Its name gains `_total`.
pub fn counter(name: &str, help: &str) -> Counter {
    register(name, help, Counter::default())
}

pub fn gauge(name: &str, help: &str) -> Gauge {
    register(name, help, Gauge::default())
}

/// Of durations, in seconds.
pub fn histogram(name: &str, help: &str) -> Histogram {
    register(name, help, Histogram::new(BUCKETS_SECONDS))
}

pub fn histograms(name: &str, help: &str) -> Histograms {
    let one: fn() -> Histogram = || Histogram::new(BUCKETS_SECONDS);
    register(name, help, Family::new_with_constructor(one))
}

/// Of the times that the limit with this name has turned a client down.
pub fn refusals(limit: &'static str) -> Counter {
    static ALL: LazyLock<Family<Label, Counter>> =
        LazyLock::new(|| register("refusals", "Refusals, by limit", Family::default()));
    ALL.get_or_create(&[("limit", limit)]).clone()
}

/// Brings a counter up to what a core has counted.
pub fn catch_up(counter: &Counter, total: u64) {
    counter.inc_by(total.saturating_sub(counter.get()));
}

/// Ties what Prometheus calls an instance to what `tessera status` calls a node.
pub(crate) fn name_node(id: &str) {
    let labels = [("node", id.to_owned()), ("version", env!("CARGO_PKG_VERSION").into())];
    registry().register("node", "This process", Info::new(labels));
}

/// In the OpenMetrics text format.
pub(crate) fn render() -> String {
    let mut page = String::new();
    text::encode(&mut page, &registry()).expect("a string takes any text");
    page
}

fn register<M: Metric + Clone>(name: &str, help: &str, metric: M) -> M {
    registry().register(name, help, metric.clone());
    metric
}

fn registry() -> MutexGuard<'static, Registry> {
    REGISTRY.lock().expect("a panic ends the process")
}
