//! The bounded queue between a registry's channel and its subscribers.

use futures_util::{StreamExt, stream};
use tessera_proto::cluster::{Broadcast, SubscribeResponse};
use tokio::sync::broadcast::{self, error::RecvError};

use super::Subscription;

/// A subscriber that is further behind misses the oldest, and is told how many.
const PUBLICATIONS_KEPT: usize = 256;

/// Dropping it ends its subscriptions.
pub struct FanOut(broadcast::Sender<Vec<Broadcast>>);

impl Default for FanOut {
    fn default() -> Self {
        Self(broadcast::Sender::new(PUBLICATIONS_KEPT))
    }
}

impl FanOut {
    pub fn publish(&self, broadcasts: Vec<Broadcast>) {
        // It fails only when nobody listens.
        let _ = self.0.send(broadcasts);
    }

    pub fn is_heard(&self) -> bool {
        self.0.receiver_count() > 0
    }

    pub fn subscribe(&self) -> Subscription {
        let responses = stream::unfold(self.0.subscribe(), async |mut receiver| {
            let response = match receiver.recv().await {
                Ok(broadcasts) => SubscribeResponse { broadcasts, missed: 0 },
                Err(RecvError::Lagged(missed)) => {
                    SubscribeResponse { broadcasts: Vec::new(), missed }
                }
                Err(RecvError::Closed) => return None,
            };
            Some((response, receiver))
        });
        responses.boxed()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_subscriber_that_falls_behind_misses_the_oldest() {
        let fan_out = FanOut::default();
        let mut heard = fan_out.subscribe();
        for origin in 0..PUBLICATIONS_KEPT as u64 + 3 {
            fan_out.publish(vec![Broadcast { origin, kind: None }]);
        }
        assert_eq!(heard.next().await.unwrap().missed, 3);
        assert_eq!(heard.next().await.unwrap().broadcasts[0].origin, 3);
    }
}
