//! Has every gateway trace all the commands of one character, for a while.

use axum::{
    Json,
    extract::{Path, State},
    http::{StatusCode, Uri},
};
use serde::{Deserialize, Serialize};
use tessera_proto::cluster::{Broadcast, broadcast::Kind};
use tessera_runtime::telemetry;

use super::Cluster;
use crate::core::trace_order;

/// It takes `?seconds=N`. 0 stops the tracing.
pub const TRACE_PATH: &str = "/v1/traces/{name}";

#[derive(Debug, Deserialize, Serialize)]
pub struct Tracing {
    /// In cluster time.
    pub until_ms: u64,
}

pub(super) async fn order(
    State(cluster): State<Cluster>,
    Path(name): Path<String>,
    uri: Uri,
) -> Result<Json<Tracing>, (StatusCode, String)> {
    let seconds = uri.query().and_then(|query| query.strip_prefix("seconds=")?.parse().ok());
    let order = seconds
        .ok_or("the query must be seconds=N")
        .and_then(|seconds| trace_order(&name, seconds, cluster.store.clock().now_ms()))
        .map_err(|why| (StatusCode::BAD_REQUEST, why.into()))?;
    if !telemetry::has_collector() {
        let why = "this gateway has no collector: set telemetry.otlp (--otlp)";
        return Err((StatusCode::CONFLICT, why.into()));
    }
    let until_ms = order.until_ms;
    // The broadcast names no gateway as its origin, so this gateway obeys it too.
    let broadcast = Broadcast { origin: 0, kind: Some(Kind::TraceOrder(order)) };
    match cluster.discovery.publish(broadcast).await {
        Ok(()) => Ok(Json(Tracing { until_ms })),
        Err(error) => Err((StatusCode::SERVICE_UNAVAILABLE, error.to_string())),
    }
}
