//! Carries the core's path queries to the pathfind nodes. If all fail, the core asks again.

use std::time::Duration;

use tessera_proto::cluster::{
    FindPathsRequest, PathQuery, Role, path_service_client::PathServiceClient,
};
use tessera_runtime::{Pool, grpc, registry::Discovery, telemetry};
use tokio::{sync::mpsc, task::JoinSet};
use tracing::Instrument;

use super::game::Input;
use crate::core::Event;

/// Batches that wait for a call. When it is full, the newest is dropped.
const WAITING_MAX: usize = 64;
const CALLS_MAX: usize = 8;
/// A larger batch is split, so that several nodes can share it.
const CALL_QUERIES_MAX: usize = 512;
/// After this another node is asked as well.
const CALL_PATIENCE: Duration = Duration::from_millis(500);
const CALL_TIMEOUT: Duration = Duration::from_secs(2);

pub struct PathQueue(mpsc::Sender<Vec<PathQuery>>);

impl PathQueue {
    pub fn start(discovery: &Discovery, sink: flume::Sender<Input>) -> Self {
        let (sender, waiting) = mpsc::channel(WAITING_MAX);
        tokio::spawn(dispatch(Pool::new(discovery, Role::PathfindNode), waiting, sink));
        Self(sender)
    }

    /// Never waits.
    pub fn submit(&self, queries: Vec<PathQuery>) {
        if self.0.try_send(queries).is_err() {
            tracing::debug!("dropping path queries, since the pathfind nodes are behind");
        }
    }
}

async fn dispatch(
    nodes: Pool,
    mut waiting: mpsc::Receiver<Vec<PathQuery>>,
    sink: flume::Sender<Input>,
) {
    let mut calls = JoinSet::new();
    let mut batches = Vec::new();
    while waiting.recv_many(&mut batches, WAITING_MAX).await > 0 {
        let mut queries = batches.drain(..).flatten().peekable();
        while queries.peek().is_some() {
            if calls.len() == CALLS_MAX {
                calls.join_next().await;
            }
            let queries: Vec<_> = queries.by_ref().take(CALL_QUERIES_MAX).collect();
            let span =
                tracing::info_span!("ask_paths", otel.kind = "client", queries = queries.len());
            calls.spawn(ask(nodes.clone(), queries, sink.clone()).instrument(span));
        }
    }
}

async fn ask(nodes: Pool, queries: Vec<PathQuery>, sink: flume::Sender<Input>) {
    let queries = &queries;
    let call = |channel| async move {
        let mut node =
            PathServiceClient::new(channel).max_decoding_message_size(grpc::MESSAGE_BYTES_MAX);
        let request = telemetry::traced(FindPathsRequest { queries: queries.clone() });
        grpc::within(CALL_TIMEOUT, node.find_paths(request)).await
    };
    match nodes.call(CALL_PATIENCE, call).await {
        // The game thread is gone only when the process is ending.
        Ok(found) => drop(sink.send_async(Input::Event(Event::Paths(found.answers))).await),
        Err(status) => tracing::debug!(cause = status.message(), "path queries went unanswered"),
    }
}
