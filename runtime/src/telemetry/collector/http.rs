//! OTLP over HTTP, in protobuf or JSON. A redirect is not followed: it would take the headers
//! to a host that nobody named.

use std::{
    io::Write,
    time::{Duration, SystemTime},
};

use flate2::{Compression, write::GzEncoder};
use http_body_util::{BodyExt, Full, Limited};
use hyper::{
    HeaderMap, Request, Uri,
    body::Bytes,
    header::{self, HeaderValue},
    http::response,
};
use hyper_rustls::HttpsConnector;
use hyper_util::{
    client::legacy::{Client, connect::HttpConnector},
    rt::TokioExecutor,
};
use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTracePartialSuccess, ExportTraceServiceRequest, ExportTraceServiceResponse,
};
use prost::Message;
use rustls::{
    ClientConfig, RootCertStore,
    crypto::ring,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use serde_json::Value;

use super::{Answer, CONNECT_TIMEOUT, Failure, USER_AGENT};
use crate::telemetry::plan::{Plan, Protocol, Tls};

const PROTOBUF: &str = "application/x-protobuf";
const JSON: &str = "application/json";
/// A longer answer counts by its status alone.
const ANSWER_BYTES_MAX: usize = 64 << 10;

pub struct Http {
    connector: HttpsConnector<HttpConnector>,
    client: Option<Client<HttpsConnector<HttpConnector>, Full<Bytes>>>,
    url: Uri,
    headers: HeaderMap,
    is_json: bool,
    gzip: bool,
}

impl Http {
    pub fn new(plan: &Plan) -> anyhow::Result<Self> {
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
        let connector = HttpsConnector::from((tcp, tls_config(plan.tls.as_ref())?));
        let (mut headers, is_json) = (plan.headers.clone(), plan.protocol == Protocol::HttpJson);
        let content_type = if is_json { JSON } else { PROTOBUF };
        headers.insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
        headers.entry(header::USER_AGENT).or_insert(HeaderValue::from_static(USER_AGENT));
        if plan.gzip {
            headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
        }
        let url = plan.collector.clone();
        Ok(Self { connector, client: None, url, headers, is_json, gzip: plan.gzip })
    }

    pub async fn call(&mut self, message: &ExportTraceServiceRequest, spans: u64) -> Answer {
        let (head, body) = match self.post(message).await {
            Ok(response) => response,
            Err(error) => return Answer::Unreached(format!("{error:#}")),
        };
        if head.status.is_success() {
            return Answer::Taken(rejected_part(&head, &body).unwrap_or_default());
        }
        let cause = match reason(&head, &body).filter(|reason| !reason.is_empty()) {
            Some(reason) => format!("{}: {reason}", head.status),
            None => head.status.to_string(),
        };
        Answer::Failed(judge(&head, spans), cause)
    }

    pub fn hang_up(&mut self) {
        self.client = None;
    }

    async fn post(
        &mut self,
        message: &ExportTraceServiceRequest,
    ) -> anyhow::Result<(response::Parts, Bytes)> {
        let mut body =
            if self.is_json { serde_json::to_vec(message)? } else { message.encode_to_vec() };
        if self.gzip {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
            encoder.write_all(&body)?;
            body = encoder.finish()?;
        }
        let mut request = Request::post(&self.url).body(Full::from(body))?;
        *request.headers_mut() = self.headers.clone();
        let new = || Client::builder(TokioExecutor::new()).build(self.connector.clone());
        let (head, body) = self.client.get_or_insert_with(new).request(request).await?.into_parts();
        let body = Limited::new(body, ANSWER_BYTES_MAX).collect().await;
        Ok((head, body.map(|body| body.to_bytes()).unwrap_or_default()))
    }
}

/// By the table in OTLP's specification.
fn judge(head: &response::Parts, spans: u64) -> Failure {
    match (head.status.as_u16(), retry_after(head)) {
        (429 | 502..=504, Some(delay)) if !delay.is_zero() => Failure::Throttled(delay),
        (429 | 502..=504, _) => Failure::Transient,
        _ => Failure::Rejected(spans),
    }
}

/// In seconds, or as a date.
fn retry_after(head: &response::Parts) -> Option<Duration> {
    let text = head.headers.get(header::RETRY_AFTER)?.to_str().ok()?;
    let until_date =
        || httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok();
    text.parse().ok().map(Duration::from_secs).or_else(until_date)
}

/// A proxy may answer with anything, so the answer's own type counts.
fn is_of_type(head: &response::Parts, wanted: &str) -> bool {
    let found = head.headers.get(header::CONTENT_TYPE);
    found.is_some_and(|found| found.as_bytes().starts_with(wanted.as_bytes()))
}

fn rejected_part(head: &response::Parts, body: &[u8]) -> Option<ExportTracePartialSuccess> {
    if is_of_type(head, PROTOBUF) {
        return ExportTraceServiceResponse::decode(body).ok()?.partial_success;
    }
    let part = &serde_json::from_slice::<Value>(body).ok()?["partialSuccess"];
    // The count may be a string, which the generated type does not take.
    let count = &part["rejectedSpans"];
    Some(ExportTracePartialSuccess {
        rejected_spans: count.as_i64().or_else(|| count.as_str()?.parse().ok()).unwrap_or(0),
        error_message: part["errorMessage"].as_str().unwrap_or_default().into(),
    })
}

fn reason(head: &response::Parts, body: &[u8]) -> Option<String> {
    if is_of_type(head, PROTOBUF) {
        return Some(tonic_types::Status::decode(body).ok()?.message);
    }
    Some(serde_json::from_slice::<Value>(body).ok()?["message"].as_str()?.into())
}

/// For a plain URL it trusts nobody, and is never used.
fn tls_config(tls: Option<&Tls>) -> anyhow::Result<ClientConfig> {
    let certificates = |pem| CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>();
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(match tls.map(|tls| &tls.authority) {
        Some(Some(authority)) => certificates(authority)?,
        Some(None) => rustls_native_certs::load_native_certs().certs,
        None => Vec::new(),
    });
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds anywhere")]
    let provider = ring::default_provider();
    let config = ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots);
    Ok(match tls.and_then(|tls| tls.identity.as_ref()) {
        Some((certificate, key)) => config.with_client_auth_cert(
            certificates(certificate)?,
            PrivateKeyDer::from_pem_slice(key)?,
        )?,
        None => config.with_no_client_auth(),
    })
}
