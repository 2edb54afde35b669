//! Fetches the world that the database names as current, and publishes another.

use std::time::Duration;

use futures_util::stream;
use prost::bytes::Bytes;
use tessera_proto::cluster::{
    FetchContentRequest, PublishContentRequest, store_service_client::StoreServiceClient,
};
use tonic::{Code, Response, Status};

use super::{Store, persist};
use crate::grpc::{self, Channel};

/// Encoded: what a world's files may come to, and room for their names.
pub const CONTENT_BYTES_MAX: usize = 260 << 20;
const FETCH_PATIENCE: Duration = Duration::from_secs(2);
const FETCH_TIMEOUT: Duration = Duration::from_secs(60);
const PUBLISH_TIMEOUT: Duration = Duration::from_secs(60);
const PIECE_BYTES: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
pub enum PublishError {
    /// With its errors, a line each.
    #[error("{0}")]
    Refused(String),
    #[error("the world may or may not be published: {0}")]
    Unknown(String),
}

impl Store {
    /// The current edition, and its `stored::Content`, encoded.
    pub(super) async fn fetch_content(&self, without_art: bool) -> (u64, Vec<u8>) {
        let attempt = || {
            self.workers.call(FETCH_PATIENCE, |channel| {
                grpc::within(FETCH_TIMEOUT, fetch(channel, without_art))
            })
        };
        persist("fetch the world", attempt).await
    }

    /// Has a db-worker check an encoded `stored::Content` and make it current. Gives its edition.
    pub async fn publish(&self, content: Bytes) -> Result<u64, PublishError> {
        let call = |channel| grpc::within(PUBLISH_TIMEOUT, publish(channel, content.clone()));
        // One db-worker at a time, since a late second copy could undo the next reload.
        let answer = self.workers.call(2 * PUBLISH_TIMEOUT, call).await;
        self.discovery.hurry();
        answer.map_err(|status| PublishError::Unknown(status.message().into()))?
    }
}

async fn fetch(channel: Channel, without_art: bool) -> Result<Response<(u64, Vec<u8>)>, Status> {
    let request = FetchContentRequest { without_art };
    let mut pieces = StoreServiceClient::new(channel).fetch_content(request).await?.into_inner();
    let (mut edition, mut bytes) = (0, Vec::new());
    while let Some(piece) = pieces.message().await? {
        if bytes.len() + piece.data.len() > CONTENT_BYTES_MAX {
            return Err(Status::out_of_range(format!("it is over {CONTENT_BYTES_MAX} bytes")));
        }
        edition = edition.max(piece.edition);
        bytes.extend(piece.data);
    }
    Ok(Response::new((edition, bytes)))
}

/// A refusal is an answer, and no reason to ask another db-worker.
async fn publish(
    channel: Channel,
    content: Bytes,
) -> Result<Response<Result<u64, PublishError>>, Status> {
    let total = content.len();
    let pieces = (0..total.max(1)).step_by(PIECE_BYTES).map(move |start| PublishContentRequest {
        data: content[start..total.min(start + PIECE_BYTES)].to_vec(),
        total_bytes: total as u64,
    });
    match StoreServiceClient::new(channel).publish_content(stream::iter(pieces)).await {
        Ok(response) => Ok(response.map(|published| Ok(published.edition))),
        Err(status) if status.code() == Code::InvalidArgument => {
            Ok(Response::new(Err(PublishError::Refused(status.message().into()))))
        }
        Err(status) => Err(status),
    }
}
