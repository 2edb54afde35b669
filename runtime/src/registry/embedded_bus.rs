//! The embedded registry's publish/subscribe channel.

use futures_util::{StreamExt, stream::BoxStream};
use tessera_proto::cluster::{
    PublishRequest, PublishResponse, SubscribeRequest, SubscribeResponse,
    bus_service_server::{BusService, BusServiceServer},
};
use tonic::{Request, Response, Status};

use super::fan_out::FanOut;

const REQUEST_BYTES_MAX: usize = 1 << 20;

pub struct EmbeddedBus(FanOut);

impl EmbeddedBus {
    pub fn service() -> BusServiceServer<Self> {
        BusServiceServer::new(Self(FanOut::default())).max_decoding_message_size(REQUEST_BYTES_MAX)
    }
}

#[tonic::async_trait]
impl BusService for EmbeddedBus {
    type SubscribeStream = BoxStream<'static, Result<SubscribeResponse, Status>>;

    async fn publish(
        &self,
        request: Request<PublishRequest>,
    ) -> Result<Response<PublishResponse>, Status> {
        self.0.publish(request.into_inner().broadcasts);
        Ok(Response::new(PublishResponse {}))
    }

    async fn subscribe(
        &self,
        _: Request<SubscribeRequest>,
    ) -> Result<Response<Self::SubscribeStream>, Status> {
        Ok(Response::new(self.0.subscribe().map(Ok).boxed()))
    }
}
