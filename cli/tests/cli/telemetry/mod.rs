//! Traces, logs, metrics and probes, from real processes.

mod collector;
mod jaeger;
mod metrics;
mod traces;
mod variables;

/// Two zones, one on each zone node.
const MAP_CELLS: (usize, usize) = (128, 16);
