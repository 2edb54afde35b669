//! One process's end of the registry's channel. What cannot be sent in time is lost, and counted.

use std::{iter, mem, sync::Arc, time::Duration};

use futures_util::StreamExt;
use tessera_proto::cluster::Broadcast;
use tokio::time::Instant;

use super::{Discovery, Registry, Subscription};
use crate::{
    Backoff,
    metrics::{self, Counter},
};

/// The bound on broadcasts that wait to be sent. Past it, the newest is dropped.
const UNSENT_MAX: usize = 4096;
/// This many of the longest chat lines fit in one call.
const BATCH_MAX: usize = 64;
const RETRY_DELAY_MAX: Duration = Duration::from_secs(1);

pub struct Bus {
    unsent: flume::Sender<Broadcast>,
    dropped: Counter,
}

impl Bus {
    /// Returns once it is subscribed. All that is published from then on goes to `sink`.
    pub async fn join<E: Send + 'static>(
        discovery: &Discovery,
        sink: flume::Sender<E>,
        wrap: fn(Vec<Broadcast>) -> E,
    ) -> Self {
        let (unsent, queue) = flume::bounded(UNSENT_MAX);
        let dropped = metrics::watch_channel("broadcasts", &unsent);
        let ends = Ends { registry: discovery.registry.clone(), dropped };
        let subscription = ends.subscribe().await;
        tokio::spawn(ends.clone().send(queue));
        tokio::spawn(ends.clone().receive(subscription, sink, wrap));
        Self { unsent, dropped: ends.dropped }
    }

    /// Never waits.
    pub fn publish(&self, broadcast: Broadcast) {
        if self.unsent.try_send(broadcast).is_err() {
            self.dropped.inc();
        }
    }

    /// How many broadcasts are known to be lost, at least.
    pub fn dropped(&self) -> u64 {
        self.dropped.get()
    }
}

/// The publishing and the subscribing end. Each warns once when it starts to fail, since Redis may
/// allow access to the keys and refuse the channel.
#[derive(Clone)]
struct Ends {
    registry: Arc<dyn Registry>,
    dropped: Counter,
}

impl Ends {
    async fn send(self, queue: flume::Receiver<Broadcast>) {
        let mut is_failing = false;
        while let Ok(first) = queue.recv_async().await {
            let batch = Vec::from_iter(iter::once(first).chain(queue.try_iter()).take(BATCH_MAX));
            let count = batch.len() as u64;
            // A failed call may have got through, and a lost line is better than a doubled one.
            let Err(error) = self.registry.publish(batch).await else {
                is_failing = false;
                continue;
            };
            self.dropped.inc_by(count);
            if !mem::replace(&mut is_failing, true) {
                tracing::warn!(cause = error.to_string(), "cannot send to the other gateways");
            }
        }
    }

    async fn receive<E>(
        self,
        mut subscription: Subscription,
        sink: flume::Sender<E>,
        wrap: fn(Vec<Broadcast>) -> E,
    ) {
        let mut backoff = Backoff::up_to(RETRY_DELAY_MAX);
        loop {
            let opened = Instant::now();
            while let Some(heard) = subscription.next().await {
                self.dropped.inc_by(heard.missed);
                if sink.send_async(wrap(heard.broadcasts)).await.is_err() {
                    return;
                }
            }
            // Reset only after a subscription that lasted. Otherwise a proxy that accepts each one
            // and then hangs up would make this loop spin.
            if opened.elapsed() > RETRY_DELAY_MAX {
                backoff.reset();
            }
            backoff.wait().await;
            subscription = self.subscribe().await;
        }
    }

    async fn subscribe(&self) -> Subscription {
        let (mut backoff, mut warned) = (Backoff::up_to(RETRY_DELAY_MAX), false);
        loop {
            match self.registry.subscribe().await {
                Ok(subscription) => return subscription,
                Err(error) if backoff.is_at_longest() && !mem::replace(&mut warned, true) => {
                    tracing::warn!(cause = error.to_string(), "cannot hear the other gateways");
                }
                Err(_) => {}
            }
            backoff.wait().await;
        }
    }
}
