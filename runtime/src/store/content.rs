//! Fetches the world that the database names as current, so that all nodes run the same one.

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use prost::Message;
use tessera_proto::{
    cluster::{FetchContentRequest, store_service_client::StoreServiceClient},
    stored,
};
use tessera_world::{World, content::Content};
use tonic::{Response, Status, transport::Channel};
use tracing::Instrument;

use super::{Store, persist};
use crate::{grpc, telemetry};

const FETCH_TIMEOUT: Duration = Duration::from_secs(60);
/// Twice what a world's files may come to.
const CONTENT_BYTES_MAX: usize = 512 << 20;

impl Store {
    pub async fn fetch_world(&self) -> anyhow::Result<Arc<World>> {
        let attempt = || self.workers.call(|channel| grpc::within(FETCH_TIMEOUT, fetch(channel)));
        let span = tracing::info_span!("fetch_world", otel.kind = "client");
        let bytes = persist("fetch the world", attempt).instrument(span).await;
        let load = move || -> anyhow::Result<World> {
            let stored = stored::Content::decode(&bytes[..])?;
            Ok(World::load(&Content::from_files(stored.files))?)
        };
        let world = tokio::task::spawn_blocking(load).await?;
        world.map(Arc::new).context("the world in the database cannot be loaded")
    }
}

async fn fetch(channel: Channel) -> Result<Response<Vec<u8>>, Status> {
    let request = telemetry::traced(FetchContentRequest {});
    let mut pieces = StoreServiceClient::new(channel).fetch_content(request).await?.into_inner();
    let mut bytes = Vec::new();
    while let Some(piece) = pieces.message().await? {
        if bytes.len() + piece.data.len() > CONTENT_BYTES_MAX {
            return Err(Status::out_of_range(format!("it is over {CONTENT_BYTES_MAX} bytes")));
        }
        bytes.extend(piece.data);
    }
    Ok(Response::new(bytes))
}
