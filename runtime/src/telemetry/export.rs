//! Sends spans to a collector, from threads of its own. The queue is bounded, and drops spans
//! when the collector falls behind.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use anyhow::Context;
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{RetryPolicy, WithExportConfig, WithTonicConfig};
use opentelemetry_sdk::{
    Resource,
    error::OTelSdkResult,
    trace::{Sampler, SdkTracer, SdkTracerProvider, SpanData, SpanExporter},
};
use tokio::runtime::{self, Runtime};

use crate::settings::CollectorUrl;

/// Also the longest that a slow collector can delay an exit.
const TIMEOUT: Duration = Duration::from_secs(2);

pub struct Export {
    provider: SdkTracerProvider,
    /// Outlives the service's own, whose unfinished spans end as it is dropped.
    runtime: Runtime,
}

impl Export {
    pub fn start(subcommand: &str, url: &CollectorUrl, sample_ratio: f64) -> anyhow::Result<Self> {
        let runtime =
            runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let _inside = runtime.enter();
        let exporter = opentelemetry_otlp::SpanExporter::builder()
            .with_tonic()
            .with_endpoint(url.to_string())
            .with_timeout(TIMEOUT)
            .with_retry_policy(RetryPolicy::disabled())
            .build()
            .with_context(|| format!("cannot export spans to {url}"))?;
        let service = Resource::builder().with_service_name(format!("tessera-{subcommand}"));
        let provider = SdkTracerProvider::builder()
            .with_batch_exporter(Watched { exporter, failing: AtomicBool::new(false) })
            .with_sampler(Sampler::ParentBased(Box::new(Sampler::TraceIdRatioBased(sample_ratio))))
            .with_resource(service.build())
            .build();
        Ok(Self { provider, runtime })
    }

    pub fn tracer(&self) -> SdkTracer {
        self.provider.tracer("tessera")
    }

    pub fn finish(self) {
        // The exporter reports its own failures.
        let _ = self.provider.shutdown_with_timeout(TIMEOUT);
        self.runtime.shutdown_background();
    }
}

/// Warns once each time that exports start to fail.
#[derive(Debug)]
struct Watched {
    exporter: opentelemetry_otlp::SpanExporter,
    failing: AtomicBool,
}

impl SpanExporter for Watched {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let result = self.exporter.export(batch).await;
        let was_failing = self.failing.swap(result.is_err(), Ordering::Relaxed);
        if !was_failing && let Err(error) = &result {
            tracing::warn!(
                cause = error.to_string(),
                "spans do not reach the collector of telemetry.otlp"
            );
        }
        result
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.exporter.set_resource(resource);
    }
}
