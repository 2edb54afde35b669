//! The zone node's end of the links that others dial.

use std::{collections::BTreeMap, sync::Mutex};

use futures_util::{StreamExt, stream::BoxStream};
use prost::Message;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status, Streaming};

use super::{FROM_KEY, LinkSink, Outbox, TO_KEY};
use crate::grpc;

pub type Replies<Out> = BoxStream<'static, Result<Out, Status>>;

pub struct Acceptor<In, Out, E> {
    incarnation: u64,
    sink: LinkSink<In, Out, E>,
    /// By party: how to close its latest link, and the task that will then report it `Down`.
    latest: Mutex<BTreeMap<u64, (CancellationToken, JoinHandle<()>)>>,
}

impl<In, Out, E> Acceptor<In, Out, E>
where
    In: Send + 'static,
    Out: Message + 'static,
    E: Send + 'static,
{
    pub fn new(incarnation: u64, sink: LinkSink<In, Out, E>) -> Self {
        Self { incarnation, sink, latest: Mutex::default() }
    }

    /// A party that dials again has given up on its last link, even if this end has not noticed.
    pub fn accept(
        &self,
        request: Request<Streaming<In>>,
    ) -> Result<Response<Replies<Out>>, Status> {
        let id = |key| {
            let id = request.metadata().get(key).and_then(|text| text.to_str().ok()?.parse().ok());
            id.filter(|&id: &u64| id != 0)
                .ok_or_else(|| Status::invalid_argument(format!("{key} must be an id")))
        };
        let party = id(FROM_KEY)?;
        if id(TO_KEY)? != self.incarnation {
            return Err(Status::not_found(format!("this is zone node {}", self.incarnation)));
        }
        let closed = CancellationToken::new();
        let (outbox, outbound) = Outbox::new(grpc::MESSAGE_BYTES_MAX, closed.clone());
        let mut latest = self.latest.lock().expect("a panic ends the process");
        latest.retain(|_, (_, task)| !task.is_finished());
        let (sink, previous, close) = (self.sink.clone(), latest.remove(&party), closed.clone());
        let task = tokio::spawn(async move {
            if let Some((close_previous, task)) = previous {
                close_previous.cancel();
                let _ = task.await;
            }
            sink.carry(party, outbox, request.into_inner(), closed).await;
        });
        latest.insert(party, (close, task));
        Ok(Response::new(outbound.map(Ok).boxed()))
    }
}
