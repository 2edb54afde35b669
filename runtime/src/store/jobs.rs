//! Carries a core's persistence jobs to the db-workers in batches, each until it is decided.

use std::{collections::VecDeque, time::Instant};

use prost::Message;
use tessera_proto::{
    JobClass,
    cluster::{Decided, Job, Outcome},
};
use tokio::sync::mpsc;
use tonic::Status;

use super::{RETRY, Store, decision};
use crate::{Backoff, metrics, trace::trace_id};

/// While this many calls are unanswered, new jobs wait, and so form a larger batch. A heartbeat may
/// start one more call.
const CALLS_MAX: usize = 4;
const BATCH_JOBS_MAX: usize = 1024;
const BATCH_BYTES_MAX: usize = 1 << 20;

/// It never refuses a job, since each must be answered. Its bound is the core's own, on the jobs
/// that it has in flight.
pub struct JobQueue(mpsc::UnboundedSender<Vec<(u64, Job)>>);

struct Pending {
    number: u64,
    job: Job,
    submitted: Instant,
    backoff: Backoff,
}

impl JobQueue {
    /// Outcomes go to `sink`, with their jobs' numbers. None is `failed`.
    pub fn start<E: Send + 'static>(
        store: &Store,
        sink: flume::Sender<E>,
        wrap: fn(Vec<(u64, Outcome)>) -> E,
    ) -> Self {
        let (sender, submitted) = mpsc::unbounded_channel();
        tokio::spawn(dispatch(store.clone(), submitted, sink, wrap));
        Self(sender)
    }

    /// Never waits.
    pub fn submit(&self, jobs: Vec<(u64, Job)>) {
        // The dispatcher is gone only when the process is ending.
        let _ = self.0.send(jobs);
    }
}

/// What becomes of a call.
enum Report {
    /// A db-worker has taken it up, or none will.
    Taken,
    Decided(Vec<(Pending, Outcome)>),
    Rested(Vec<Pending>),
}

async fn dispatch<E>(
    store: Store,
    mut submitted: mpsc::UnboundedReceiver<Vec<(u64, Job)>>,
    sink: flume::Sender<E>,
    wrap: fn(Vec<(u64, Outcome)>) -> E,
) {
    let latencies = metrics::histograms("job_seconds", "From asking for a job to its commit");
    let (reporter, mut reports) = mpsc::unbounded_channel();
    let (mut waiting, mut submissions, mut untaken) = (Waiting::default(), Vec::new(), 0);
    loop {
        tokio::select! {
            count = submitted.recv_many(&mut submissions, BATCH_JOBS_MAX) => {
                if count == 0 {
                    return;
                }
                let submitted = Instant::now();
                let pending = |(number, job)| Pending { number, job, submitted, backoff: RETRY };
                waiting.extend(submissions.drain(..).flatten().map(pending));
            }
            Some(report) = reports.recv() => match report {
                Report::Taken => untaken -= 1,
                Report::Rested(jobs) => waiting.extend(jobs),
                Report::Decided(decided) => {
                    let now = Instant::now();
                    let decided = Vec::from_iter(decided.into_iter().map(|(pending, outcome)| {
                        let latency = latencies.get_or_create(&[("kind", pending.job.name())]);
                        latency.observe((now - pending.submitted).as_secs_f64());
                        (pending.number, outcome)
                    }));
                    if sink.send_async(wrap(decided)).await.is_err() {
                        return;
                    }
                }
            }
        }
        while let Some(batch) = waiting.take_batch(untaken) {
            untaken += 1;
            tokio::spawn(attempt(store.clone(), batch, reporter.clone()));
        }
    }
}

/// By class.
#[derive(Default)]
struct Waiting([VecDeque<Pending>; JobClass::ALL.len()]);

impl Waiting {
    fn extend(&mut self, jobs: impl IntoIterator<Item = Pending>) {
        jobs.into_iter().for_each(|it| self.0[it.job.class() as usize].push_back(it));
    }

    /// The urgent first, and at least one job, however large.
    fn take_batch(&mut self, untaken_calls: usize) -> Option<Vec<Pending>> {
        let has_heartbeat = !self.0[JobClass::Cluster as usize].is_empty();
        if untaken_calls >= CALLS_MAX + usize::from(has_heartbeat) {
            return None;
        }
        let (mut batch, mut bytes) = (Vec::new(), 0);
        for class in &mut self.0 {
            let fitting = class.iter().take(BATCH_JOBS_MAX - batch.len()).take_while(|pending| {
                bytes += pending.job.encoded_len();
                bytes <= BATCH_BYTES_MAX
            });
            let count = fitting.count().max(usize::from(batch.is_empty())).min(class.len());
            batch.extend(class.drain(..count));
        }
        (!batch.is_empty()).then_some(batch)
    }
}

/// Errors in sending a report are ignored, since they happen only while the process ends.
async fn attempt(store: Store, batch: Vec<Pending>, reporter: mpsc::UnboundedSender<Report>) {
    let call = store.call(batch.iter().map(|pending| pending.job.clone()).collect()).await;
    let _ = reporter.send(Report::Taken);
    let (mut left, mut open) = (batch.len(), Vec::from_iter(batch.into_iter().map(Some)));
    let listen = async {
        let mut answers = call?;
        while left > 0 {
            let (mut decided, mut failed) = (Vec::new(), Vec::new());
            for Decided { index, outcome } in answers.next().await?.decided {
                let Some(pending) = open.get_mut(index as usize).and_then(Option::take) else {
                    continue;
                };
                left -= 1;
                match decision(outcome) {
                    Ok(kind) => decided.push((pending, Outcome { kind: Some(kind) })),
                    Err(status) => failed.push((pending, status)),
                }
            }
            if !decided.is_empty() {
                let _ = reporter.send(Report::Decided(decided));
            }
            if !failed.is_empty() {
                tokio::spawn(rest(warn_if_stubborn(failed), reporter.clone()));
            }
        }
        // Read to the end, since leaving early would reset the stream.
        answers.next().await.map(drop).or(Ok::<_, Status>(()))
    };
    if let Err(status) = listen.await {
        let undecided = Vec::from_iter(open.into_iter().flatten());
        // If this lasts, the roster's poll fails too, and warns.
        let trace_id = first_trace(&undecided);
        tracing::debug!(cause = status.message(), trace_id, "jobs did not reach a db-worker");
        rest(undecided, reporter).await;
    }
}

fn warn_if_stubborn(failed: Vec<(Pending, Status)>) -> Vec<Pending> {
    let stubborn = failed.iter().find(|(pending, _)| pending.backoff.is_at_longest());
    let cause = stubborn.map(|(_, status)| status.message().to_owned());
    let jobs = Vec::from_iter(failed.into_iter().map(|(pending, _)| pending));
    if let Some(cause) = cause {
        tracing::warn!(
            cause,
            jobs = jobs.len(),
            trace_id = first_trace(&jobs),
            "jobs keep failing"
        );
    }
    jobs
}

fn first_trace(jobs: &[Pending]) -> Option<String> {
    jobs.iter().find_map(|pending| pending.job.trace).map(|trace| trace_id(trace).to_string())
}

/// Waits out the shortest back-off among the jobs, and then hands them all back.
async fn rest(mut jobs: Vec<Pending>, reporter: mpsc::UnboundedSender<Report>) {
    let delay = jobs.iter_mut().map(|pending| pending.backoff.next_delay()).min();
    tokio::time::sleep(delay.unwrap_or_default()).await;
    let _ = reporter.send(Report::Rested(jobs));
}

#[cfg(test)]
mod tests {
    use tessera_proto::cluster::{FindAccount, job};

    use super::*;

    #[track_caller]
    fn check_batches(job_bytes: &[usize], expected: &[usize]) {
        let pending = |&bytes: &usize| {
            let find = FindAccount { subject: "a".repeat(bytes), ..FindAccount::default() };
            Pending {
                number: 0,
                job: Job::from(job::Kind::FindAccount(find)),
                submitted: Instant::now(),
                backoff: RETRY,
            }
        };
        let mut waiting = Waiting::default();
        waiting.extend(job_bytes.iter().map(pending));
        let batches = std::iter::from_fn(|| waiting.take_batch(0));
        assert_eq!(batches.map(|batch| batch.len()).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn batches_are_bounded_in_jobs_and_in_bytes() {
        check_batches(&[1; 2050], &[1024, 1024, 2]);
        check_batches(&[400_000; 5], &[2, 2, 1]);
        check_batches(&[1, 2_000_000, 1], &[1, 1, 1]);
    }
}
