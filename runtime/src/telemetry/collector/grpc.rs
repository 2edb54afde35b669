//! OTLP over gRPC.

use std::error::Error;

use opentelemetry_proto::tonic::collector::trace::v1::{
    ExportTraceServiceRequest, trace_service_client::TraceServiceClient,
};
use tonic::{
    Code, Extensions, Request, Status,
    codec::CompressionEncoding,
    metadata::MetadataMap,
    transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity},
};
use tonic_types::StatusExt;

use super::{Answer, CONNECT_TIMEOUT, Failure, USER_AGENT};
use crate::{
    grpc,
    telemetry::plan::{Plan, Tls},
};

pub struct Grpc {
    endpoint: Endpoint,
    channel: Option<Channel>,
    headers: MetadataMap,
    gzip: bool,
}

impl Grpc {
    pub fn new(plan: &Plan) -> anyhow::Result<Self> {
        let mut endpoint = Endpoint::from(plan.collector.clone())
            .user_agent(USER_AGENT)?
            .connect_timeout(CONNECT_TIMEOUT);
        if let Some(tls) = &plan.tls {
            // A certificate names an IPv6 address without its brackets.
            let host = plan.collector.host().unwrap_or_default().trim_matches(['[', ']']);
            endpoint = endpoint.tls_config(tls_config(tls).domain_name(host))?;
        }
        let headers = MetadataMap::from_headers(plan.headers.clone());
        Ok(Self { endpoint, channel: None, headers, gzip: plan.gzip })
    }

    pub async fn call(&mut self, message: ExportTraceServiceRequest, spans: u64) -> Answer {
        let channel = self.channel.get_or_insert_with(|| self.endpoint.connect_lazy());
        let mut client = TraceServiceClient::new(channel.clone());
        if self.gzip {
            client = client.send_compressed(CompressionEncoding::Gzip);
        }
        let request = Request::from_parts(self.headers.clone(), Extensions::new(), message);
        match client.export(request).await {
            Ok(answer) => Answer::Taken(answer.into_inner().partial_success.unwrap_or_default()),
            // Only a status that was made at this end has a source.
            Err(status) if status.source().is_none() => {
                let cause = format!("{:?}: {}", status.code(), status.message());
                Answer::Failed(judge(&status, spans), cause)
            }
            Err(status) => Answer::Unreached(grpc::with_root_cause(status).message().into()),
        }
    }

    pub fn hang_up(&mut self) {
        self.channel = None;
    }
}

/// By the table in OTLP's specification.
fn judge(status: &Status, spans: u64) -> Failure {
    use Code::*;
    match (status.code(), status.get_details_retry_info().and_then(|info| info.retry_delay)) {
        (Unavailable | ResourceExhausted, Some(delay)) if !delay.is_zero() => {
            Failure::Throttled(delay)
        }
        (Cancelled | DeadlineExceeded | Aborted | OutOfRange | Unavailable | DataLoss, _)
        | (ResourceExhausted, Some(_)) => Failure::Transient,
        _ => Failure::Rejected(spans),
    }
}

fn tls_config(Tls { authority, identity }: &Tls) -> ClientTlsConfig {
    let mut config = ClientTlsConfig::new().timeout(CONNECT_TIMEOUT);
    if let Some((certificate, key)) = identity {
        config = config.identity(Identity::from_pem(certificate, key));
    }
    match authority {
        Some(authority) => config.ca_certificate(Certificate::from_pem(authority)),
        None => config.with_native_roots(),
    }
}
