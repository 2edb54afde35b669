//! A long-lived, ordered stream of batches in both directions, between a node and a zone node.
//!
//! Its owner hears `Up`, then batches, then `Down`, and always `Down` before the next `Up` for the
//! same party. Nothing is skipped or sent again: when a link breaks, both ends start afresh.

mod accept;
mod dial;
mod outbox;

use tokio_util::sync::CancellationToken;
use tonic::Streaming;

pub use self::{
    accept::{Acceptor, Replies},
    dial::Dialler,
    outbox::{Outbound, Outbox},
};

/// Metadata in which a dialler names itself, and the incarnation that it wants. Another may have
/// taken over that one's address.
const FROM_KEY: &str = "tessera-from";
const TO_KEY: &str = "tessera-to";

pub enum LinkEvent<In, Out> {
    /// The outbox belongs to this link alone, so nothing meant for it can reach a later one.
    Up(Outbox<Out>),
    Batch(In),
    Down,
}

/// The queue into which the events of many links go, each with its party's id.
pub struct LinkSink<In, Out, E> {
    queue: flume::Sender<E>,
    wrap: fn(u64, LinkEvent<In, Out>) -> E,
}

impl<In, Out, E> Clone for LinkSink<In, Out, E> {
    fn clone(&self) -> Self {
        Self::new(self.queue.clone(), self.wrap)
    }
}

impl<In, Out, E> LinkSink<In, Out, E> {
    pub fn new(queue: flume::Sender<E>, wrap: fn(u64, LinkEvent<In, Out>) -> E) -> Self {
        Self { queue, wrap }
    }

    /// Reports one link from start to end. A full queue stops the reading, which holds up the sender.
    async fn carry(
        &self,
        party: u64,
        outbox: Outbox<Out>,
        mut inbound: Streaming<In>,
        closed: CancellationToken,
    ) {
        let deliver = |event| self.queue.send_async((self.wrap)(party, event));
        let mut event = LinkEvent::Up(outbox);
        while deliver(event).await.is_ok() {
            match closed.run_until_cancelled(inbound.message()).await {
                Some(Ok(Some(batch))) => event = LinkEvent::Batch(batch),
                Some(Err(status)) => {
                    tracing::debug!(party, cause = status.message(), "a link broke");
                    break;
                }
                Some(Ok(None)) | None => break,
            }
        }
        closed.cancel();
        // Nobody listens only when the process is ending.
        let _ = deliver(LinkEvent::Down).await;
    }
}
