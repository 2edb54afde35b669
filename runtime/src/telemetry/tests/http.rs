//! The same over HTTP.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use axum::{
    Router,
    http::{HeaderMap, Response},
    routing::post,
};
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceResponse;
use prost::Message;
use rustls::{
    RootCertStore, ServerConfig,
    crypto::ring,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::WebPkiClientVerifier,
};
use serde_json::{Value, json};
use tokio::{net::TcpListener, time::Instant};
use tokio_rustls::TlsAcceptor;

use super::{Collector, Failure, Keys, listen, partly, plan_for, send};
use crate::{http, net};

const PROTOBUF: (&str, &str) = ("content-type", "application/x-protobuf");
const JSON: (&str, &str) = ("content-type", "application/json; charset=utf-8");

type Answer = Response<axum::body::Body>;

fn answer(status: u16, (name, value): (&str, &str), body: impl Into<Vec<u8>>) -> Answer {
    Response::builder().status(status).header(name, value).body(body.into().into()).unwrap()
}

/// Once the answers run out, it takes everything. It gives each request's headers and body.
fn serve(
    listener: TcpListener,
    tls: Option<TlsAcceptor>,
    answers: Vec<Answer>,
) -> flume::Receiver<(HeaderMap, Vec<u8>)> {
    let ((calls, called), (script, scripted)) = (flume::unbounded(), flume::unbounded());
    answers.into_iter().for_each(|answer| script.send(answer).unwrap());
    let take = move |headers: HeaderMap, body: axum::body::Bytes| async move {
        let _ = calls.send((headers, body.to_vec()));
        scripted.try_recv().unwrap_or_default()
    };
    let routes = Router::new().route("/v1/traces", post(take));
    tokio::spawn(async move {
        loop {
            let ((mut tcp, _), tls, routes) =
                (listener.accept().await.unwrap(), tls.clone(), routes.clone());
            tokio::spawn(async move {
                match tls {
                    Some(tls) => http::converse(&mut tls.accept(tcp).await.ok()?, routes).await,
                    None => http::converse(&mut tcp, routes).await,
                }
            });
        }
    });
    called
}

fn collector(url: &str, protocol: &str) -> Collector {
    let variables =
        format!("EXPORTER_OTLP_PROTOCOL={protocol} EXPORTER_OTLP_HEADERS=key=Bearer%20open-sesame");
    Collector::new(&plan_for(url, &variables)).unwrap()
}

#[tokio::test]
async fn each_answer_means_what_the_specification_says_and_keeps_its_reason() {
    use Failure::*;
    let part = |count, why| ExportTraceServiceResponse::encode_to_vec(&partly(count, why).unwrap());
    let status = |why: &str| tonic_types::Status { message: why.into(), ..Default::default() };
    let html = ("content-type", "text/html");
    let cases = [
        (answer(200, PROTOBUF, ""), None),
        (answer(202, html, "OK"), None),
        (answer(200, JSON, r#"{"partialSuccess":{}}"#), None),
        (answer(200, PROTOBUF, vec![0; 1 << 20]), None),
        (answer(200, PROTOBUF, part(1, "too old")), Some((Rejected(1), "too old"))),
        (answer(200, JSON, r#"{"partialSuccess":{"rejectedSpans":"1"}}"#), Some((Rejected(1), ""))),
        (
            answer(401, PROTOBUF, status("bad key open-sesame").encode_to_vec()),
            Some((Rejected(2), "401 Unauthorized: bad key (hidden)")),
        ),
        (answer(400, JSON, r#"{"message":"bad"}"#), Some((Rejected(2), "400 Bad Request: bad"))),
        (
            answer(307, ("location", "/v1/traces"), ""),
            Some((Rejected(2), "307 Temporary Redirect")),
        ),
        (answer(500, html, "<p>"), Some((Rejected(2), "500 Internal Server Error"))),
        (answer(429, html, ""), Some((Transient, "429 Too Many Requests"))),
        (answer(502, html, ""), Some((Transient, "502 Bad Gateway"))),
        (answer(504, ("retry-after", "soon"), ""), Some((Transient, "504 Gateway Timeout"))),
        (
            answer(503, ("retry-after", "7"), ""),
            Some((Throttled(Duration::from_secs(7)), "503 Service Unavailable")),
        ),
    ];
    let (mut answers, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let in_a_day = httpdate::fmt_http_date(SystemTime::now() + Duration::from_hours(24));
    answers.push(answer(429, ("retry-after", &in_a_day), ""));
    let (listener, address) = listen();
    serve(listener, None, answers);
    let mut collector = collector(&format!("http://{address}"), "http/protobuf");
    for expected in expected {
        assert_eq!(send(&mut collector).await.err(), expected.map(|(it, why)| (it, why.into())));
    }
    let failure = send(&mut collector).await.unwrap_err().0;
    assert!(matches!(failure, Throttled(pause) if pause > Duration::from_hours(23)), "{failure:?}");
}

#[tokio::test]
async fn json_has_ids_in_hexadecimal_and_enums_as_numbers() {
    let (listener, address) = listen();
    let called = serve(listener, None, Vec::new());
    assert_eq!(send(&mut collector(&format!("http://{address}"), "http/json")).await, Ok(()));
    let (headers, body) = called.try_recv().unwrap();
    assert_eq!(headers["content-type"], "application/json");
    let sent: Value = serde_json::from_slice(&body).unwrap();
    let span = &sent["resourceSpans"][0]["scopeSpans"][0]["spans"][0];
    assert_eq!(
        json!(["traceId", "spanId", "kind", "startTimeUnixNano"].map(|key| &span[key])),
        json!(["00000000000000010000000000000002", "0000000000000003", 1, "4000"])
    );
}

#[tokio::test]
async fn a_connection_that_gives_no_answer_is_replaced() {
    let (listener, address) = listen();
    let mut collector = collector(&format!("http://{address}"), "http/protobuf");
    let deadline = Instant::now() + Duration::from_secs(1);
    let (failure, _held) = tokio::join!(collector.send(&[], deadline), net::accept(&listener));
    assert_eq!(failure, Err((Failure::Transient, "no answer in time".into())));
    serve(listener, None, Vec::new());
    assert_eq!(send(&mut collector).await, Ok(()));
}

#[tokio::test]
async fn a_hosted_collector_gets_tls_headers_and_gzip() {
    let keys = Keys::new();
    let certificate = |pem: &str| CertificateDer::from_pem_slice(pem.as_bytes()).unwrap();
    let mut clients = RootCertStore::empty();
    clients.add(certificate(&keys.client.0)).unwrap();
    #[expect(deprecated, reason = "it is the provider that the product uses")]
    let provider = Arc::new(ring::default_provider());
    let verifier = WebPkiClientVerifier::builder_with_provider(clients.into(), provider.clone());
    let key = PrivateKeyDer::from_pem_slice(keys.own.1.as_bytes()).unwrap();
    let tls = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(verifier.build().unwrap())
        .with_single_cert(vec![certificate(&keys.own.0)], key);
    let (listener, address) = listen();
    let called = serve(listener, Some(Arc::new(tls.unwrap()).into()), Vec::new());

    assert_eq!(send(&mut keys.collector(address, "http/protobuf", Some("own.crt"))).await, Ok(()));
    let (headers, _) = called.try_recv().unwrap();
    let sent = ["authorization", "team", "content-encoding"].map(|key| &headers[key]);
    assert_eq!(sent, ["Basic YQ==", "a", "gzip"]);
    keys.check_others_are_not_trusted(address, "http/protobuf").await;
}
