//! Keeps a link up to each zone node that is wanted.

use std::{collections::BTreeMap, time::Duration};

use futures_util::future::BoxFuture;
use prost::Message;
use tessera_proto::cluster::zone_service_client::ZoneServiceClient;
use tokio::time::Instant;
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::{Request, Response, Status, Streaming};

use super::{FROM_KEY, LinkSink, Outbound, Outbox, TO_KEY};
use crate::{
    Backoff,
    grpc::{self, Channel},
    registry::Discovery,
};

const OPEN_TIMEOUT: Duration = Duration::from_secs(5);
const REDIAL_DELAY_MAX: Duration = Duration::from_secs(1);

/// Calls one streaming method of a zone node.
type Open<In, Out> = fn(
    ZoneServiceClient<Channel>,
    Request<Outbound<Out>>,
) -> BoxFuture<'static, Result<Response<Streaming<In>>, Status>>;

pub struct Dialler<In, Out, E> {
    own_id: u64,
    discovery: Discovery,
    open: Open<In, Out>,
    sink: LinkSink<In, Out, E>,
    /// By node. Dropping one closes its link for good.
    wanted: BTreeMap<u64, DropGuard>,
}

impl<In, Out, E> Dialler<In, Out, E>
where
    In: Send + 'static,
    Out: Message + 'static,
    E: Send + 'static,
{
    pub fn new(
        own_id: u64,
        discovery: &Discovery,
        open: Open<In, Out>,
        sink: LinkSink<In, Out, E>,
    ) -> Self {
        Self { own_id, discovery: discovery.clone(), open, sink, wanted: BTreeMap::new() }
    }

    /// Dials these nodes, and closes the links to all others. A node that was once left out must
    /// not be named again.
    pub fn keep_linked(&mut self, nodes: &[u64]) {
        self.wanted.retain(|node, _| nodes.contains(node));
        for &node in nodes {
            self.wanted.entry(node).or_insert_with(|| {
                let unwanted = CancellationToken::new();
                let line = Line { from: self.own_id, to: node, open: self.open };
                tokio::spawn(line.keep_up(
                    self.discovery.clone(),
                    self.sink.clone(),
                    unwanted.clone(),
                ));
                unwanted.drop_guard()
            });
        }
    }
}

struct Line<In, Out> {
    from: u64,
    to: u64,
    open: Open<In, Out>,
}

impl<In, Out: Message> Line<In, Out> {
    async fn keep_up<E>(
        self,
        discovery: Discovery,
        sink: LinkSink<In, Out, E>,
        unwanted: CancellationToken,
    ) {
        // An incarnation never moves, so the registry is needed only once.
        let found = discovery.find(|member| member.incarnation == self.to);
        let Some(member) = unwanted.run_until_cancelled(found).await else { return };
        let mut backoff = Backoff::up_to(REDIAL_DELAY_MAX);
        while !unwanted.is_cancelled() {
            let closed = unwanted.child_token();
            let (outbox, outbound) = Outbox::new(grpc::MESSAGE_BYTES_MAX, closed.clone());
            match self.dial(&discovery, &member.address, outbound).await {
                Ok(inbound) => {
                    let opened = Instant::now();
                    sink.carry(self.to, outbox, inbound, closed).await;
                    if opened.elapsed() > REDIAL_DELAY_MAX {
                        backoff.reset();
                    }
                }
                Err(status) => {
                    tracing::debug!(node = self.to, cause = status.message(), "cannot dial");
                }
            }
            backoff.wait().await;
        }
    }

    /// Each link has its own connection, so a stuck one is left behind.
    async fn dial(
        &self,
        discovery: &Discovery,
        address: &str,
        outbound: Outbound<Out>,
    ) -> Result<Streaming<In>, Status> {
        let client = ZoneServiceClient::new(discovery.channel(address)?)
            .max_decoding_message_size(grpc::MESSAGE_BYTES_MAX);
        let mut request = Request::new(outbound);
        request.metadata_mut().insert(FROM_KEY, self.from.into());
        request.metadata_mut().insert(TO_KEY, self.to.into());
        grpc::within(OPEN_TIMEOUT, (self.open)(client, request)).await
    }
}
