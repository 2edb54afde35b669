//! The client of the db-workers: jobs, the world's content, the roster and the clock.

mod content;
mod editions;
mod jobs;
mod rollback;
mod roster;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tessera_proto::cluster::{
    DecideRequest, DecideResponse, Job, Lineage, Outcome, Retire, Role, Survey, job, outcome,
    store_service_client::StoreServiceClient,
};
use tokio::time::timeout;
use tonic::{Status, Streaming};

use self::rollback::RollbackDetector;
pub use self::{
    content::{CONTENT_BYTES_MAX, PublishError},
    editions::Editions,
    jobs::JobQueue,
};
use crate::{Backoff, Clock, Pool, grpc, registry::Discovery};

/// If a db-worker is silent for this long, the jobs go to another one as well. A worker that is
/// only busy says so in time. The wait is short, since a heartbeat may be among the jobs.
const PATIENCE: Duration = Duration::from_millis(400);
const FIRST_ANSWER_TIMEOUT: Duration = Duration::from_secs(5);
/// After this with no further word, the jobs that are left are withdrawn and sent anew.
const SILENCE_MAX: Duration = Duration::from_millis(800);
const PROBE_TIMEOUT: Duration = Duration::from_secs(2);
const RETRY: Backoff = Backoff::up_to(Duration::from_secs(1));
/// The first round trip also opens the connection, so it is a poor sample.
const CLOCK_SAMPLES_AT_START: usize = 4;

#[derive(Clone)]
pub struct Store {
    workers: Pool,
    discovery: Discovery,
    clock: Clock,
    rollback_detector: Arc<RollbackDetector>,
}

impl Store {
    /// Waits for a db-worker, and sets the clock by it.
    pub async fn connect(discovery: &Discovery) -> Self {
        discovery.wait_for(Role::DbWorker).await;
        let store = Self::new(discovery);
        for _ in 0..CLOCK_SAMPLES_AT_START {
            store
                .decide_timed("read the database's clock", job::Kind::Survey(Survey::default()))
                .await;
        }
        store.clock.settle();
        store.rollback_detector.lineage().inspect(|seen| discovery.set_database(seen.database));
        store
    }

    fn new(discovery: &Discovery) -> Self {
        let rollback_detector = Arc::new(RollbackDetector::new(discovery));
        let workers = Pool::new(discovery, Role::DbWorker);
        Self { workers, discovery: discovery.clone(), clock: Clock::new(), rollback_detector }
    }

    /// Has any db-worker that runs make a commit, and gives its lineage. It tries once. The
    /// error is `Unavailable` if none takes a connection.
    pub async fn probe(discovery: &Discovery) -> Result<Lineage, Status> {
        // No node has this number, so the mark is all that is written.
        let harmless = job::Kind::Retire(Retire { node: 0 });
        let store = Self::new(discovery);
        let late = |_| Status::deadline_exceeded("no db-worker answers");
        timeout(PROBE_TIMEOUT, store.attempt(&harmless)).await.map_err(late)??;
        store
            .rollback_detector
            .lineage()
            .ok_or_else(|| Status::internal("the answer has no lineage"))
    }

    pub fn clock(&self) -> Clock {
        self.clock.clone()
    }

    /// Sends one job until it is decided.
    pub async fn decide(&self, job: job::Kind) -> outcome::Kind {
        persist("apply a job", || async { Ok(self.attempt(&job).await?.0) }).await
    }

    /// The same, and it corrects the clock. That is only for jobs that write nothing: a commit
    /// would lengthen one half of the round trip.
    async fn decide_timed(&self, what: &str, job: job::Kind) -> outcome::Kind {
        let attempt = || async {
            let sent = Instant::now();
            let (outcome, time_ms) = self.attempt(&job).await?;
            self.clock.observe(time_ms, sent.elapsed());
            Ok(outcome)
        };
        persist(what, attempt).await
    }

    /// Also gives the database's time.
    async fn attempt(&self, job: &job::Kind) -> Result<(outcome::Kind, u64), Status> {
        let mut answers = self.call(vec![job.clone().into()]).await?;
        loop {
            let DecideResponse { mut decided, time_ms, .. } = answers.next().await?;
            if let Some(decided) = decided.pop() {
                return Ok((decision(decided.outcome)?, time_ms));
            }
        }
    }

    /// Returns once a db-worker has said something of the jobs. Any other that was asked then
    /// drops its copies.
    async fn call(&self, jobs: Vec<Job>) -> Result<Answers, Status> {
        let (jobs, lineage) = (&jobs, &self.rollback_detector.lineage());
        let call = |channel| async move {
            let mut client =
                StoreServiceClient::new(channel).max_decoding_message_size(grpc::MESSAGE_BYTES_MAX);
            let request = DecideRequest { jobs: jobs.clone(), lineage: lineage.clone() };
            grpc::within(FIRST_ANSWER_TIMEOUT, client.decide(request)).await
        };
        let stream = self.workers.call(PATIENCE, call).await?;
        let sent_marks = lineage.iter().flat_map(|it| it.marks.clone()).collect();
        Ok(Answers { stream, rollback_detector: self.rollback_detector.clone(), sent_marks })
    }
}

/// Dropping this withdraws the jobs that still wait.
struct Answers {
    stream: Streaming<DecideResponse>,
    rollback_detector: Arc<RollbackDetector>,
    sent_marks: Vec<u64>,
}

impl Answers {
    /// For a caller with jobs that are not decided yet.
    async fn next(&mut self) -> Result<DecideResponse, Status> {
        let silent = |_| Status::deadline_exceeded("the db-worker has fallen silent");
        let answer = timeout(SILENCE_MAX, self.stream.message()).await.map_err(silent)?;
        let mut answer = answer
            .map_err(grpc::with_root_cause)?
            .ok_or_else(|| Status::internal("outcomes are missing"))?;
        if let Some(told) = answer.lineage.take() {
            self.rollback_detector.observe(&self.sent_marks, told).await;
        }
        Ok(answer)
    }
}

/// An error if the job is worth sending again.
fn decision(outcome: Option<Outcome>) -> Result<outcome::Kind, Status> {
    match outcome.and_then(|outcome| outcome.kind) {
        Some(outcome::Kind::Failed(why)) => Err(Status::aborted(why)),
        Some(kind) => Ok(kind),
        None => Err(Status::internal("the outcome is of an unknown kind")),
    }
}

/// Tries until it works, and warns once if that takes long.
async fn persist<T, F>(what: &str, attempt: impl Fn() -> F) -> T
where
    F: Future<Output = Result<T, Status>>,
{
    let (mut backoff, mut warned) = (RETRY, false);
    loop {
        match attempt().await {
            Ok(value) => return value,
            Err(status) if backoff.is_at_longest() && !warned => {
                tracing::warn!(cause = status.message(), "cannot {what}; still trying");
                warned = true;
            }
            Err(_) => {}
        }
        backoff.wait().await;
    }
}
