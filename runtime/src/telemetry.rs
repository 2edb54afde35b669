//! Logs to standard error, and spans to a collector if one is set.
//!
//! With no collector no layer wants spans, so making one costs a load and a branch.

use std::{fmt, io, time::Duration};

use anyhow::Context;
use opentelemetry::{
    propagation::{Extractor, Injector, TextMapPropagator},
    trace::TracerProvider,
};
use opentelemetry_otlp::{RetryPolicy, SpanExporter, WithExportConfig, WithTonicConfig};
use opentelemetry_sdk::{
    Resource,
    propagation::TraceContextPropagator,
    trace::{Sampler, SdkTracerProvider},
};
use tonic::{
    Request,
    metadata::{MetadataKey, MetadataMap},
};
use tracing::{Event, Level, Metadata, Span, Subscriber};
use tracing_opentelemetry::OpenTelemetrySpanExt;
use tracing_subscriber::{
    filter::filter_fn,
    fmt::{
        FmtContext, FormatEvent, FormatFields,
        format::Writer,
        time::{FormatTime, SystemTime},
    },
    prelude::*,
    registry::LookupSpan,
};

use crate::settings::{self, CollectorUrl, LogLevel};

/// The longest that a slow collector can delay an exit.
const EXPORT_TIMEOUT: Duration = Duration::from_secs(2);
const TRACE_PARENT: &str = "traceparent";

pub(crate) struct Telemetry(Option<SdkTracerProvider>);

impl Telemetry {
    /// Call it once, inside the runtime that is to carry the exports.
    pub fn start(subcommand: &'static str, settings: &settings::Telemetry) -> anyhow::Result<Self> {
        let own_level = match settings.log {
            LogLevel::Error => Level::ERROR,
            LogLevel::Warn => Level::WARN,
            LogLevel::Info => Level::INFO,
            LogLevel::Debug => Level::DEBUG,
        };
        let logs = tracing_subscriber::fmt::layer()
            .event_format(LogLine { subcommand })
            .with_writer(io::stderr)
            // Reporting a closed standard error on standard error would panic.
            .log_internal_errors(false)
            .with_filter(filter_fn(move |site| {
                let level = if is_ours(site) { own_level } else { own_level.min(Level::WARN) };
                site.is_event() && *site.level() <= level
            }));
        let export = |url| provider(subcommand, url, settings.sample_ratio.0);
        let provider = settings.otlp.as_ref().map(export).transpose()?;
        let spans = provider.as_ref().map(|provider| {
            tracing_opentelemetry::layer()
                .with_tracer(provider.tracer("tessera"))
                .with_filter(filter_fn(|site| is_ours(site) && *site.level() <= Level::INFO))
        });
        tracing_subscriber::registry().with(logs).with(spans).try_init()?;
        Ok(Self(provider))
    }

    /// Sends the spans that still wait for their batch.
    pub async fn flush(self) {
        let Some(provider) = self.0 else { return };
        // It blocks, while the export needs this thread.
        let flush =
            tokio::task::spawn_blocking(move || provider.shutdown_with_timeout(EXPORT_TIMEOUT));
        if let Ok(Err(error)) = flush.await {
            tracing::warn!(%error, "the last spans did not reach the collector");
        }
    }
}

fn is_ours(site: &Metadata<'_>) -> bool {
    site.target().starts_with("tessera")
}

/// Its queue is bounded, and drops spans when the collector falls behind.
fn provider(subcommand: &str, url: &CollectorUrl, ratio: f64) -> anyhow::Result<SdkTracerProvider> {
    let exporter = SpanExporter::builder()
        .with_tonic()
        .with_endpoint(url.to_string())
        .with_timeout(EXPORT_TIMEOUT)
        .with_retry_policy(RetryPolicy::disabled())
        .build()
        .with_context(|| format!("cannot export spans to {url}"))?;
    Ok(SdkTracerProvider::builder()
        .with_batch_exporter(exporter)
        .with_sampler(Sampler::ParentBased(Box::new(Sampler::TraceIdRatioBased(ratio))))
        .with_resource(
            Resource::builder().with_service_name(format!("tessera-{subcommand}")).build(),
        )
        .build())
}

/// Names the service on each line, since a supervisor's children share one standard error.
struct LogLine {
    subcommand: &'static str,
}

impl<S, N> FormatEvent<S, N> for LogLine
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut line: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        SystemTime.format_time(&mut line)?;
        write!(line, " {:>5} {}: ", event.metadata().level(), self.subcommand)?;
        context.format_fields(line.by_ref(), event)?;
        writeln!(line)
    }
}

/// A request that carries the current span, if there is one, to its receiver.
pub fn traced<T>(message: T) -> Request<T> {
    let mut request = Request::new(message);
    let context = Span::current().context();
    TraceContextPropagator::new().inject_context(&context, &mut Outgoing(request.metadata_mut()));
    request
}

/// A span under the caller's. What the caller does not trace, such as a poll, gets none.
pub fn continue_trace<T>(request: &Request<T>, span: impl FnOnce() -> Span) -> Span {
    if !request.metadata().contains_key(TRACE_PARENT) {
        return Span::none();
    }
    let span = span();
    // This fails only if this process has no collector.
    let _ = span.set_parent(TraceContextPropagator::new().extract(&Incoming(request.metadata())));
    span
}

struct Outgoing<'a>(&'a mut MetadataMap);

impl Injector for Outgoing<'_> {
    fn set(&mut self, key: &str, value: String) {
        if let (Ok(key), Ok(value)) = (MetadataKey::from_bytes(key.as_bytes()), value.parse()) {
            self.0.insert(key, value);
        }
    }
}

struct Incoming<'a>(&'a MetadataMap);

impl Extractor for Incoming<'_> {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.to_str().ok()
    }

    fn keys(&self) -> Vec<&str> {
        self.0.as_ref().keys().map(|key| key.as_str()).collect()
    }
}
