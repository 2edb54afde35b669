//! Logs to standard error, spans to a collector, and metrics and probes to whoever asks.

mod collector;
pub mod endpoints;
mod export;
mod logs;
mod plan;
#[cfg(test)]
mod tests;
mod variables;

use std::{
    env,
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    time::UNIX_EPOCH,
};

use tessera_proto::cluster::TraceContext;

use self::{export::Export, plan::Plan, variables::Variables};
use crate::{
    metrics, settings,
    trace::{Span, SpanKind, Tracer},
};

/// Empty unless there is a collector.
static EXPORT: OnceLock<Export> = OnceLock::new();
/// This process's id in the registry.
static NODE: OnceLock<String> = OnceLock::new();
static IS_SUPERVISED: AtomicBool = AtomicBool::new(false);

/// Call it once, outside any runtime. No fault in tracing stops a service.
pub(crate) fn start(
    subcommand: &'static str,
    settings: &settings::Telemetry,
) -> anyhow::Result<()> {
    logs::start(subcommand, settings)?;
    let (plan, mut warnings) = Plan::new(subcommand, settings, Variables::new(env::vars_os()));
    match plan.map(Export::start) {
        Some(Ok(export)) => _ = EXPORT.set(export),
        Some(Err(error)) => warnings.push(format!("{error:#}; {}", plan::NO_TRACES)),
        None => {}
    }
    for warning in warnings {
        if IS_SUPERVISED.load(Ordering::Relaxed) {
            tracing::debug!("{warning}");
        } else {
            tracing::warn!("{warning}");
        }
    }
    Ok(())
}

/// A supervisor has its children's variables, and has said what is wrong with them.
pub fn leave_warnings_to_supervisor() {
    IS_SUPERVISED.store(true, Ordering::Relaxed);
}

/// Sends the spans that still wait for their batch. None is sent after it.
pub(crate) fn flush() {
    EXPORT.get().into_iter().for_each(Export::finish);
}

pub(crate) fn name_node(id: &str) {
    if NODE.set(id.into()).is_ok() {
        metrics::name_node(id);
    }
}

pub fn has_collector() -> bool {
    EXPORT.get().is_some()
}

/// Switches a core's tracer on, if there is a collector.
pub fn start_tracer<W: Ord>(tracer: &mut Tracer<W>) {
    if let Some(export) = EXPORT.get() {
        tracer.start(export.sampling, fastrand::u64(..));
    }
}

pub fn tell_time<W: Ord>(tracer: &mut Tracer<W>) {
    if tracer.is_on() {
        tracer.set_time(now_us());
    }
}

/// For a core that has done its last.
pub fn stop_tracer<W: Ord>(tracer: &mut Tracer<W>) {
    export(tracer.collect(|_, span| {
        span.fail("the process ended first");
        true
    }));
}

/// Never waits.
pub fn export(spans: impl IntoIterator<Item = Span>) {
    if let Some(export) = EXPORT.get() {
        spans.into_iter().for_each(|span| export.submit(span));
    }
}

/// Begins a span for a service that has no core, if the request is traced.
pub fn begin_serving(name: &'static str, caller: Option<TraceContext>) -> Option<Span> {
    let span = Span::new(name, caller.filter(|_| has_collector())?, fastrand::u64(1..), now_us());
    Some(Span { kind: SpanKind::Server, ..span })
}

pub fn end_serving(span: Span) {
    export([span.ended(now_us())]);
}

fn now_us() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64
}
