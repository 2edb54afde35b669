//! OTLP: one call to a collector, and what its answer means.
//!
//! OpenTelemetry's own exporter tells neither how many spans were rejected nor the collector's reason.

mod grpc;
mod http;

use std::time::Duration;

use anyhow::Context;
use opentelemetry::KeyValue;
use opentelemetry_proto::{
    tonic::{
        collector::trace::v1::{ExportTracePartialSuccess, ExportTraceServiceRequest},
        common::v1::InstrumentationScope,
        resource::v1::Resource,
        trace::v1::{self as wire, SpanFlags, status::StatusCode},
    },
    transform::common::tonic::Attributes,
};
use tokio::time::{Instant, timeout_at};

use self::{grpc::Grpc, http::Http};
use super::{
    NODE,
    plan::{Plan, Protocol},
};
use crate::{
    Secret,
    trace::{Span, SpanKind, trace_id},
};

const USER_AGENT: &str = concat!("tessera/", env!("CARGO_PKG_VERSION"));
/// Leaves time for another try, at an address that is looked up anew.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// In a span's flags.
const SAMPLED: u32 = 1;
/// A shorter word of a header, such as `Bearer`, is no secret.
const SECRET_BYTES_MIN: usize = 8;

#[derive(Debug, PartialEq)]
pub enum Failure {
    /// So many spans are not to be sent again. With none, it is only a warning.
    Rejected(u64),
    Transient,
    /// Nothing is to be sent for this long.
    Throttled(Duration),
}

/// How a call ended, whatever carried it.
enum Answer {
    Taken(ExportTracePartialSuccess),
    Failed(Failure, String),
    Unreached(String),
}

/// Each connects at first use, and again after failing to reach the collector. Hosted collectors
/// disconnect clients that ping, so nothing else would replace a connection that was silently cut.
enum Transport {
    Grpc(Box<Grpc>),
    Http(Box<Http>),
}

pub struct Collector {
    transport: Transport,
    resource: Resource,
    /// The words of the headers, which a collector may quote as it refuses them.
    secrets: Vec<String>,
}

impl Collector {
    pub fn new(plan: &Plan) -> anyhow::Result<Self> {
        let transport = match plan.protocol {
            Protocol::Grpc => Grpc::new(plan).map(Box::new).map(Transport::Grpc),
            _ => Http::new(plan).map(Box::new).map(Transport::Http),
        };
        let transport = transport.context("cannot set up TLS for the collector")?;
        let pairs = plan.resource.clone().into_iter().map(|(key, value)| KeyValue::new(key, value));
        let resource = Resource { attributes: Attributes::from(pairs).0, ..Resource::default() };
        let words = plan.headers.values().flat_map(|it| it.to_str()).flat_map(|it| it.split(' '));
        let secrets = words.filter(|word| word.len() >= SECRET_BYTES_MIN).map(String::from);
        Ok(Self { transport, resource, secrets: secrets.collect() })
    }

    /// A failure comes with its cause.
    pub async fn send(
        &mut self,
        spans: &[wire::Span],
        deadline: Instant,
    ) -> Result<(), (Failure, String)> {
        let (count, request) = (spans.len() as u64, self.request(spans));
        let answer = timeout_at(deadline, self.transport.call(request, count)).await;
        let answer = answer.unwrap_or_else(|_| Answer::Unreached("no answer in time".into()));
        let (failure, cause) = match answer {
            Answer::Taken(part) => {
                match (u64::try_from(part.rejected_spans).unwrap_or(0), part.error_message) {
                    (0, cause) if cause.is_empty() => return Ok(()),
                    (rejected, cause) => (Failure::Rejected(rejected.min(count)), cause),
                }
            }
            Answer::Failed(failure, cause) => (failure, cause),
            Answer::Unreached(cause) => {
                self.transport.hang_up();
                (Failure::Transient, cause)
            }
        };
        Err((
            failure,
            self.secrets.iter().fold(cause, |cause, it| cause.replace(it, Secret::HIDDEN)),
        ))
    }

    fn request(&self, spans: &[wire::Span]) -> ExportTraceServiceRequest {
        let scope = Some(InstrumentationScope { name: "tessera".into(), ..Default::default() });
        let resource_spans = vec![wire::ResourceSpans {
            resource: Some(self.resource.clone()),
            scope_spans: vec![wire::ScopeSpans {
                scope,
                spans: spans.into(),
                ..Default::default()
            }],
            ..Default::default()
        }];
        ExportTraceServiceRequest { resource_spans }
    }
}

impl Transport {
    async fn call(&mut self, request: ExportTraceServiceRequest, spans: u64) -> Answer {
        match self {
            Self::Grpc(grpc) => grpc.call(request, spans).await,
            Self::Http(http) => http.call(&request, spans).await,
        }
    }

    fn hang_up(&mut self) {
        match self {
            Self::Grpc(grpc) => grpc.hang_up(),
            Self::Http(http) => http.hang_up(),
        }
    }
}

pub fn encode(span: Span) -> wire::Span {
    let Span { name, kind, context, parent, start_us, end_us, mut attributes, failure } = span;
    attributes.extend(NODE.get().map(|node| KeyValue::new("tessera.node", node.as_str())));
    let mut flags = SAMPLED | SpanFlags::ContextHasIsRemoteMask as u32;
    if parent != 0 && kind == SpanKind::Server {
        flags |= SpanFlags::ContextIsRemoteMask as u32;
    }
    wire::Span {
        trace_id: trace_id(context).to_bytes().into(),
        span_id: context.span.to_be_bytes().into(),
        parent_span_id: if parent == 0 { Vec::new() } else { parent.to_be_bytes().into() },
        flags,
        name: name.into(),
        kind: wire::span::SpanKind::from(kind).into(),
        start_time_unix_nano: start_us * 1000,
        end_time_unix_nano: end_us * 1000,
        attributes: Attributes::from(attributes).0,
        status: failure
            .map(|why| wire::Status { code: StatusCode::Error.into(), message: why.into() }),
        ..Default::default()
    }
}
