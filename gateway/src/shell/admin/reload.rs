//! Takes a new edition of the world to the db-workers.

use std::time::Duration;

use axum::{
    Json,
    body::{Body, HttpBody, to_bytes},
    extract::State,
    http::StatusCode,
};
use serde::{Deserialize, Serialize};
use tessera_runtime::store::{CONTENT_BYTES_MAX, PublishError};
use tokio::time::timeout;

use super::{Cluster, Refusal};

/// PUT takes an encoded `tessera.stored.v1.Content`. One that fails its check gets 422, and its
/// errors a line each.
pub const WORLD_PATH: &str = "/v1/world";
/// This and the db-worker's time-out together fit within a connection's time-out.
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(45);

#[derive(Debug, Deserialize, Serialize)]
pub struct Published {
    /// As before, if the world is the same.
    pub edition: u64,
}

pub(super) async fn publish(
    State(cluster): State<Cluster>,
    body: Body,
) -> Result<Json<Published>, Refusal> {
    if body.size_hint().lower() > CONTENT_BYTES_MAX as u64 {
        let why = format!("a world has at most {CONTENT_BYTES_MAX} bytes");
        return Err((StatusCode::PAYLOAD_TOO_LARGE, why));
    }
    let _turn = cluster.upload.lock().await;
    let content = timeout(UPLOAD_TIMEOUT, to_bytes(body, CONTENT_BYTES_MAX))
        .await
        .map_err(|_| (StatusCode::REQUEST_TIMEOUT, format!("the upload took {UPLOAD_TIMEOUT:?}")))?
        .map_err(|error| (StatusCode::BAD_REQUEST, format!("cannot read the upload: {error}")))?;
    match cluster.store.publish(content).await {
        Ok(edition) => Ok(Json(Published { edition })),
        Err(PublishError::Refused(errors)) => Err((StatusCode::UNPROCESSABLE_ENTITY, errors)),
        Err(unknown) => Err((StatusCode::SERVICE_UNAVAILABLE, unknown.to_string())),
    }
}
