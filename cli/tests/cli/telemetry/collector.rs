//! A collector of OTLP, over gRPC or HTTP, that keeps what it is sent. The `field` benchmark uses it too.

use std::{
    collections::BTreeMap,
    io::Read,
    sync::{Arc, Mutex},
};

use axum::{Router, body::Bytes, http::HeaderMap, routing::post};
use flate2::read::GzDecoder;
use opentelemetry_proto::tonic::{
    collector::trace::v1::{
        ExportTraceServiceRequest, ExportTraceServiceResponse,
        trace_service_server::{TraceService, TraceServiceServer},
    },
    common::v1::{KeyValue, any_value::Value},
    trace::v1::ResourceSpans,
};
use prost::Message;
use tokio::{net::TcpListener, runtime::Runtime};
use tonic::{
    Request, Response, Status,
    transport::{Server, server::TcpIncoming},
};

/// Ids are in hexadecimal.
#[derive(Clone, Debug)]
pub struct Span {
    pub trace: String,
    pub id: String,
    /// Empty for a root.
    pub parent: String,
    pub name: String,
    pub start_us: u64,
    pub duration_us: u64,
    /// With those of its resource.
    pub tags: BTreeMap<String, String>,
}

pub struct Collector {
    /// For gRPC.
    pub url: String,
    #[allow(dead_code, reason = "the benchmark has no use for it")]
    pub http_url: String,
    received: Received,
    _runtime: Runtime,
}

impl Collector {
    pub fn start() -> Self {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
        let (runtime, received) = (runtime.unwrap(), Received::default());
        let [(listener, url), (http_listener, http_url)] = [(); 2].map(|()| {
            let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
            let url = format!("http://{}", listener.local_addr().unwrap());
            (listener, url)
        });
        let server = Server::builder().add_service(TraceServiceServer::new(received.clone()));
        runtime.spawn(server.serve_with_incoming(TcpIncoming::from(listener)));
        let keeper = received.clone();
        let take = move |headers, body: Bytes| async move { keeper.keep(decode(&headers, &body)) };
        let routes = Router::new().route("/v1/traces", post(take));
        runtime.spawn(axum::serve(http_listener, routes).into_future());
        Self { url, http_url, received, _runtime: runtime }
    }

    pub fn spans(&self) -> Vec<Span> {
        self.received.0.lock().unwrap().clone()
    }
}

#[derive(Clone, Default)]
struct Received(Arc<Mutex<Vec<Span>>>);

#[tonic::async_trait]
impl TraceService for Received {
    async fn export(
        &self,
        request: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        self.keep(request.into_inner());
        Ok(Response::new(ExportTraceServiceResponse::default()))
    }
}

impl Received {
    fn keep(&self, request: ExportTraceServiceRequest) {
        for ResourceSpans { resource, scope_spans, .. } in request.resource_spans {
            let shared = resource.unwrap().attributes;
            let spans = scope_spans.into_iter().flat_map(|scope| scope.spans).map(|span| Span {
                trace: hex(&span.trace_id),
                id: hex(&span.span_id),
                parent: hex(&span.parent_span_id),
                name: span.name,
                start_us: span.start_time_unix_nano / 1000,
                duration_us: (span.end_time_unix_nano - span.start_time_unix_nano) / 1000,
                tags: shared.iter().chain(&span.attributes).map(tag).collect(),
            });
            self.0.lock().unwrap().extend(spans);
        }
    }
}

fn decode(headers: &HeaderMap, body: &[u8]) -> ExportTraceServiceRequest {
    let mut plain = Vec::new();
    match headers.get("content-encoding").map(|it| it.as_bytes()) {
        Some(b"gzip") => _ = GzDecoder::new(body).read_to_end(&mut plain).unwrap(),
        _ => plain.extend(body),
    }
    match headers["content-type"].to_str().unwrap() {
        "application/x-protobuf" => Message::decode(&plain[..]).unwrap(),
        "application/json" => serde_json::from_slice(&plain).unwrap(),
        other => panic!("a body of the type {other}"),
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn tag(attribute: &KeyValue) -> (String, String) {
    let value = match attribute.value.clone().and_then(|value| value.value) {
        Some(Value::StringValue(text)) => text,
        Some(Value::IntValue(number)) => number.to_string(),
        other => format!("{other:?}"),
    };
    (attribute.key.clone(), value)
}
