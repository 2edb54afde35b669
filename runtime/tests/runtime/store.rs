use std::{
    collections::BTreeMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::SeqCst},
    },
    time::Duration,
};

use futures_util::{
    StreamExt,
    stream::{self, BoxStream, Empty},
};
use tessera_proto::cluster::{
    DecideRequest, DecideResponse, Decided, Done, FetchContentRequest, FetchContentResponse, Job,
    Joined, Lineage, Outcome, PublishContentRequest, PublishContentResponse, Retire, Role, job,
    outcome,
    store_service_server::{StoreService, StoreServiceServer},
};
use tessera_runtime::{
    grpc::Services,
    store::{JobQueue, Store},
};
use tonic::{Request, Response, Status, Streaming};

use crate::{Cluster, next};

const TIME_MS: u64 = 5_000_000_000_000;

/// Fails the job that retires node N, N % 3 times. Then it answers with N.
#[derive(Default)]
struct FlakyStore {
    attempts: Mutex<BTreeMap<u64, u64>>,
    era: AtomicU64,
}

#[tonic::async_trait]
impl StoreService for FlakyStore {
    type DecideStream = BoxStream<'static, Result<DecideResponse, Status>>;
    type FetchContentStream = Empty<Result<FetchContentResponse, Status>>;

    /// Each job has an answer of its own, the last job's first.
    async fn decide(
        &self,
        request: Request<DecideRequest>,
    ) -> Result<Response<Self::DecideStream>, Status> {
        let mut attempts = self.attempts.lock().unwrap();
        let answers =
            request.into_inner().jobs.into_iter().enumerate().rev().map(|(index, job)| {
                let kind = match job.kind {
                    Some(job::Kind::Retire(Retire { node })) => {
                        let attempt = *attempts.entry(node).and_modify(|it| *it += 1).or_default();
                        assert!(attempt <= node % 3, "a job was sent again after it was decided");
                        let joined = outcome::Kind::Joined(Joined { node });
                        if attempt == node % 3 {
                            joined
                        } else {
                            outcome::Kind::Failed("busy".into())
                        }
                    }
                    _ => outcome::Kind::Done(Done {}),
                };
                let decided =
                    Decided { index: index as u32, outcome: Some(Outcome { kind: Some(kind) }) };
                let lineage = Some(Lineage { era: self.era.load(SeqCst), ..Lineage::default() });
                Ok(DecideResponse { decided: vec![decided], time_ms: TIME_MS, lineage })
            });
        Ok(Response::new(stream::iter(Vec::from_iter(answers)).boxed()))
    }

    async fn fetch_content(
        &self,
        _: Request<FetchContentRequest>,
    ) -> Result<Response<Self::FetchContentStream>, Status> {
        Err(Status::not_found("it has no world"))
    }

    async fn publish_content(
        &self,
        _: Request<Streaming<PublishContentRequest>>,
    ) -> Result<Response<PublishContentResponse>, Status> {
        Err(Status::unimplemented("it takes no world"))
    }
}

#[tokio::test]
async fn each_job_is_decided_once_despite_failures_and_a_broken_worker() {
    let cluster = Cluster::new();
    cluster.add(Role::DbWorker, 0, Services::default()).await;
    cluster
        .add(
            Role::DbWorker,
            0,
            Services::default().with(StoreServiceServer::new(FlakyStore::default())),
        )
        .await;
    let store = Store::connect(&cluster.join(Role::ZoneNode)).await;
    assert!((TIME_MS..TIME_MS + 600_000).contains(&store.clock().now_ms()));

    let (sink, outcomes) = flume::bounded(1);
    let queue = JobQueue::start(&store, sink, |outcomes| outcomes);
    let job = |node| (node + 10_000, Job::from(job::Kind::Retire(Retire { node })));
    queue.submit((0..6000).map(job).collect());
    let mut decided = Vec::new();
    while decided.len() < 6000 {
        decided.extend(next(&outcomes).await);
    }
    decided.sort_by_key(|(number, _)| *number);
    let expected =
        |node| (node + 10_000, Outcome { kind: Some(outcome::Kind::Joined(Joined { node })) });
    assert!(decided.into_iter().eq((0..6000).map(expected)));
}

#[tokio::test]
async fn a_service_that_hears_of_another_era_ends_and_does_not_try_again() {
    let (cluster, worker) = (Cluster::new(), Arc::new(FlakyStore::default()));
    let services = Services::default().with(StoreServiceServer::from_arc(worker.clone()));
    cluster.add(Role::DbWorker, 0, services).await;
    let discovery = cluster.join(Role::PathfindNode);
    let store = Store::connect(&discovery).await;

    worker.era.store(1, SeqCst);
    let deciding =
        tokio::spawn(async move { store.decide(job::Kind::Retire(Retire { node: 2 })).await });
    assert!(discovery.expelled().await.to_string().contains("has gone back in time"));
    // Several retries would fit in this time.
    assert!(tokio::time::timeout(Duration::from_millis(300), deciding).await.is_err());
    assert_eq!(*worker.attempts.lock().unwrap(), [(2, 0)].into());
}
