//! The embedded registry's publish/subscribe channel.

use futures_util::{StreamExt, stream, stream::BoxStream};
use tessera_proto::cluster::{
    Broadcast, PublishRequest, PublishResponse, SubscribeRequest, SubscribeResponse,
    bus_service_server::{BusService, BusServiceServer},
};
use tokio::sync::broadcast::{self, error::RecvError};
use tonic::{Request, Response, Status};

/// A subscriber that is further behind misses the oldest, and is told how many.
const PUBLICATIONS_KEPT: usize = 256;
const REQUEST_BYTES_MAX: usize = 1 << 20;

pub struct EmbeddedBus(broadcast::Sender<Vec<Broadcast>>);

impl EmbeddedBus {
    fn new() -> Self {
        Self(broadcast::Sender::new(PUBLICATIONS_KEPT))
    }

    pub fn service() -> BusServiceServer<Self> {
        BusServiceServer::new(Self::new()).max_decoding_message_size(REQUEST_BYTES_MAX)
    }
}

#[tonic::async_trait]
impl BusService for EmbeddedBus {
    type SubscribeStream = BoxStream<'static, Result<SubscribeResponse, Status>>;

    async fn publish(
        &self,
        request: Request<PublishRequest>,
    ) -> Result<Response<PublishResponse>, Status> {
        // It fails only when nobody listens.
        let _ = self.0.send(request.into_inner().broadcasts);
        Ok(Response::new(PublishResponse {}))
    }

    async fn subscribe(
        &self,
        _: Request<SubscribeRequest>,
    ) -> Result<Response<Self::SubscribeStream>, Status> {
        let responses = stream::unfold(self.0.subscribe(), async |mut receiver| {
            let response = match receiver.recv().await {
                Ok(broadcasts) => SubscribeResponse { broadcasts, missed: 0 },
                Err(RecvError::Lagged(missed)) => {
                    SubscribeResponse { broadcasts: Vec::new(), missed }
                }
                Err(RecvError::Closed) => return None,
            };
            Some((Ok(response), receiver))
        });
        Ok(Response::new(responses.boxed()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_subscriber_that_falls_behind_misses_the_oldest() {
        let bus = EmbeddedBus::new();
        let mut heard =
            bus.subscribe(Request::new(SubscribeRequest {})).await.unwrap().into_inner();
        for origin in 0..PUBLICATIONS_KEPT as u64 + 3 {
            let broadcasts = vec![Broadcast { origin, kind: None }];
            bus.publish(Request::new(PublishRequest { broadcasts })).await.unwrap();
        }
        assert_eq!(heard.next().await.unwrap().unwrap().missed, 3);
        assert_eq!(heard.next().await.unwrap().unwrap().broadcasts[0].origin, 3);
    }
}
