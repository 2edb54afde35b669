//! The export against a collector on loopback that answers as it is told.

mod http;

use std::{
    collections::VecDeque,
    fs,
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

use opentelemetry_proto::tonic::{
    collector::trace::v1::{
        ExportTracePartialSuccess, ExportTraceServiceRequest, ExportTraceServiceResponse,
        trace_service_server::{TraceService, TraceServiceServer},
    },
    trace::v1 as wire,
};
use rcgen::CertifiedKey;
use tessera_proto::cluster::TraceContext;
use tokio::{
    net::TcpListener,
    time::{Instant, timeout},
};
use tonic::{
    Code, Request, Response, Status,
    codec::CompressionEncoding,
    metadata::MetadataMap,
    transport::{Certificate, Identity, Server, ServerTlsConfig, server::TcpIncoming},
};
use tonic_types::{ErrorDetails, StatusExt};

use super::{
    collector::{Collector, Failure, encode},
    export::Export,
    plan::{self, Plan},
};
use crate::{net, trace::Span};

const PATIENCE: Duration = Duration::from_secs(60);

type Answer = Result<ExportTraceServiceResponse, Status>;

struct Call {
    at: Instant,
    headers: MetadataMap,
    spans: Vec<wire::Span>,
}

struct StandIn {
    /// Once these run out, it takes everything.
    answers: Mutex<VecDeque<Answer>>,
    calls: flume::Sender<Call>,
}

#[tonic::async_trait]
impl TraceService for StandIn {
    async fn export(
        &self,
        request: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        let (headers, _, mut message) = request.into_parts();
        let spans = message.resource_spans.remove(0).scope_spans.remove(0).spans;
        let _ = self.calls.send(Call { at: Instant::now(), headers, spans });
        let answer = self.answers.lock().unwrap().pop_front();
        answer.unwrap_or_else(|| Ok(Default::default())).map(Response::new)
    }
}

fn listen() -> (TcpListener, SocketAddr) {
    let listener = net::listen(([127, 0, 0, 1], 0).into()).unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

fn serve(mut server: Server, listener: TcpListener, answers: Vec<Answer>) -> flume::Receiver<Call> {
    let (calls, called) = flume::unbounded();
    let stand_in = Arc::new(StandIn { answers: Mutex::new(answers.into()), calls });
    let service =
        TraceServiceServer::from_arc(stand_in).accept_compressed(CompressionEncoding::Gzip);
    tokio::spawn(server.add_service(service).serve_with_incoming(TcpIncoming::from(listener)));
    called
}

fn plan_for(url: &str, variables: &str) -> Plan {
    plan::tests::plan(&format!("otlp = '{url}'"), variables).0.unwrap()
}

fn start(answers: Vec<Answer>, variables: &str) -> (Export, flume::Receiver<Call>) {
    let (listener, address) = listen();
    let variables = format!("{variables} EXPORTER_OTLP_TIMEOUT=60000");
    let export = Export::start(plan_for(&format!("http://{address}"), &variables)).unwrap();
    (export, serve(Server::builder(), listener, answers))
}

fn span(name: &'static str) -> Span {
    Span::new(name, TraceContext { trace_high: 1, trace_low: 2, span: 0 }, 3, 4)
}

async fn next(calls: &flume::Receiver<Call>) -> Call {
    timeout(PATIENCE, calls.recv_async()).await.unwrap().unwrap()
}

async fn send(collector: &mut Collector) -> Result<(), (Failure, String)> {
    collector.send(&["a", "b"].map(span).map(encode), Instant::now() + PATIENCE).await
}

fn throttle(code: Code, delay: Duration) -> Answer {
    Err(Status::with_error_details(code, "slow down", ErrorDetails::with_retry_info(Some(delay))))
}

fn partly(rejected_spans: i64, why: &str) -> Answer {
    let part = ExportTracePartialSuccess { rejected_spans, error_message: why.into() };
    Ok(ExportTraceServiceResponse { partial_success: Some(part) })
}

#[tokio::test]
async fn each_answer_means_what_the_specification_says_and_keeps_its_reason() {
    use Failure::*;
    let second = Duration::from_secs(1);
    let cases = [
        (partly(0, ""), None),
        (partly(1, "too old"), Some((Rejected(1), "too old"))),
        (partly(-1, "deprecated"), Some((Rejected(0), "deprecated"))),
        (partly(99, ""), Some((Rejected(2), ""))),
        (Err(Status::unauthenticated("bad key")), Some((Rejected(2), "Unauthenticated: bad key"))),
        (Err(Status::internal("oops")), Some((Rejected(2), "Internal: oops"))),
        (Err(Status::resource_exhausted("big")), Some((Rejected(2), "ResourceExhausted: big"))),
        (Err(Status::unavailable("soon")), Some((Transient, "Unavailable: soon"))),
        (Err(Status::aborted("again")), Some((Transient, "Aborted: again"))),
        (throttle(Code::Unavailable, second), Some((Throttled(second), "Unavailable: slow down"))),
        (
            throttle(Code::ResourceExhausted, second),
            Some((Throttled(second), "ResourceExhausted: slow down")),
        ),
    ];
    let (listener, address) = listen();
    serve(Server::builder(), listener, cases.iter().map(|(answer, _)| answer.clone()).collect());
    let mut collector = Collector::new(&plan_for(&format!("http://{address}"), "")).unwrap();
    for (_, expected) in cases {
        assert_eq!(send(&mut collector).await.err(), expected.map(|(it, why)| (it, why.into())));
    }
}

#[tokio::test]
async fn a_batch_is_sent_again_only_if_it_may_be_and_not_before_the_collector_says() {
    let pause = Duration::from_millis(300);
    let answers = vec![
        Err(Status::unavailable("")),
        throttle(Code::ResourceExhausted, pause),
        Ok(Default::default()),
        Err(Status::invalid_argument("")),
        partly(1, "too old"),
    ];
    let (export, called) = start(answers, "BSP_MAX_EXPORT_BATCH_SIZE=1");
    ["kept", "refused", "rejected", "last"].into_iter().for_each(|name| export.submit(span(name)));
    let mut calls = Vec::new();
    for expected in ["kept", "kept", "kept", "refused", "rejected", "last"] {
        calls.push(next(&called).await);
        assert_eq!(calls.last().unwrap().spans[0].name, expected);
    }
    assert!(calls[2].at >= calls[1].at + pause);
    assert_eq!(export.drops.get(), 2);
}

#[tokio::test]
async fn a_batch_stays_within_what_a_collector_takes() {
    let (export, called) =
        start(Vec::new(), "BSP_MAX_EXPORT_BATCH_SIZE=50 BSP_SCHEDULE_DELAY=1000000");
    for _ in 0..50 {
        let mut large = span("large");
        large.text("filler", "a".repeat(100_000));
        export.submit(large);
    }
    let mut count = 0;
    while count < 50 {
        count += next(&called).await.spans.len();
    }
    assert_eq!((count, export.drops.get()), (50, 0));
}

#[tokio::test]
async fn a_connection_that_gives_no_answer_is_replaced() {
    let (listener, address) = listen();
    let mut collector = Collector::new(&plan_for(&format!("http://{address}"), "")).unwrap();
    let deadline = Instant::now() + Duration::from_secs(1);
    let (failure, _held) = tokio::join!(collector.send(&[], deadline), net::accept(&listener));
    assert_eq!(failure, Err((Failure::Transient, "no answer in time".into())));
    serve(Server::builder(), listener, Vec::new());
    assert_eq!(send(&mut collector).await, Ok(()));
}

/// Certificates and keys in PEM, each pair also in files of the name that it has here.
struct Keys {
    folder: tempfile::TempDir,
    own: (String, String),
    client: (String, String),
}

impl Keys {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let [own, client, _] = ["own", "client", "other"].map(|name| {
            let CertifiedKey { cert, signing_key } =
                rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
            let (certificate, key) = (cert.pem(), signing_key.serialize_pem());
            fs::write(folder.path().join(format!("{name}.crt")), &certificate).unwrap();
            fs::write(folder.path().join(format!("{name}.key")), &key).unwrap();
            (certificate, key)
        });
        Self { folder, own, client }
    }

    /// With a client's certificate, headers and gzip.
    fn collector(&self, address: SocketAddr, protocol: &str, authority: Option<&str>) -> Collector {
        let file =
            |key, name| format!("EXPORTER_OTLP_{key}={}", self.folder.path().join(name).display());
        let variables = [
            "EXPORTER_OTLP_HEADERS=Authorization=Basic%20YQ==,team=a EXPORTER_OTLP_COMPRESSION=gzip",
            &format!("EXPORTER_OTLP_PROTOCOL={protocol}"),
            &file("CLIENT_CERTIFICATE", "client.crt"),
            &file("CLIENT_KEY", "client.key"),
            &authority.map(|name| file("CERTIFICATE", name)).unwrap_or_default(),
        ];
        Collector::new(&plan_for(&format!("https://{address}"), &variables.join(" "))).unwrap()
    }

    async fn check_others_are_not_trusted(&self, address: SocketAddr, protocol: &str) {
        for authority in [None, Some("other.crt")] {
            let (_, cause) =
                send(&mut self.collector(address, protocol, authority)).await.unwrap_err();
            assert!(cause.contains("invalid peer certificate"), "{cause}");
        }
    }
}

#[tokio::test]
async fn a_hosted_collector_gets_tls_headers_and_gzip() {
    let keys = Keys::new();
    let tls = ServerTlsConfig::new()
        .identity(Identity::from_pem(&keys.own.0, &keys.own.1))
        .client_ca_root(Certificate::from_pem(&keys.client.0));
    let (listener, address) = listen();
    let called = serve(Server::builder().tls_config(tls).unwrap(), listener, Vec::new());

    assert_eq!(send(&mut keys.collector(address, "grpc", Some("own.crt"))).await, Ok(()));
    let Call { headers, .. } = next(&called).await;
    let sent = ["authorization", "team", "grpc-encoding"].map(|key| headers.get(key).unwrap());
    assert_eq!(sent, ["Basic YQ==", "a", "gzip"]);
    keys.check_others_are_not_trusted(address, "grpc").await;
}

#[test]
fn half_an_identity_or_a_wrong_one_sends_nothing() {
    let keys = Keys::new();
    let [certificate, key] =
        [("CERTIFICATE", "client.crt"), ("KEY", "other.key")].map(|(it, name)| {
            format!("EXPORTER_OTLP_CLIENT_{it}={}", keys.folder.path().join(name).display())
        });
    for alone in [&certificate, &key] {
        let (plan, warnings) = plan::tests::plan("otlp = 'https://collector'", alone);
        assert!(plan.is_none() && warnings[0].contains("must both be set"), "{warnings:?}");
    }
    for protocol in ["grpc", "http/protobuf"] {
        let variables = format!("{certificate} {key} EXPORTER_OTLP_PROTOCOL={protocol}");
        assert!(Collector::new(&plan_for("https://collector", &variables)).is_err());
    }
}
