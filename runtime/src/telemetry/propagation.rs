//! Carries a trace from one service to the next, in a call's metadata.

use opentelemetry::propagation::{Extractor, Injector, TextMapPropagator};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tonic::{
    Request,
    metadata::{MetadataKey, MetadataMap},
};
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

const TRACE_PARENT: &str = "traceparent";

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
