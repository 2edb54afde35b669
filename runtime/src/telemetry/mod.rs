//! Logs to standard error, and spans to a collector if one is set.
//!
//! With no collector no layer wants spans, so making one costs a load and a branch.

mod export;
mod propagation;

use std::{fmt, io};

use tracing::{Event, Level, Metadata, Subscriber};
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

use self::export::Export;
pub use self::propagation::{continue_trace, traced};
use crate::settings::{self, LogLevel};

pub(crate) struct Telemetry(Option<Export>);

impl Telemetry {
    /// Call it once, outside any runtime.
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
        let start_export = |url| Export::start(subcommand, url, settings.sample_ratio.0);
        let export = settings.otlp.as_ref().map(start_export).transpose()?;
        let spans = export.as_ref().map(|export| {
            tracing_opentelemetry::layer()
                .with_tracer(export.tracer())
                .with_filter(filter_fn(|site| is_ours(site) && *site.level() <= Level::INFO))
        });
        tracing_subscriber::registry().with(logs).with(spans).try_init()?;
        Ok(Self(export))
    }

    /// Sends the spans that still wait for their batch.
    pub fn flush(self) {
        if let Some(export) = self.0 {
            export.finish();
        }
    }
}

fn is_ours(site: &Metadata<'_>) -> bool {
    site.target().starts_with("tessera")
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
