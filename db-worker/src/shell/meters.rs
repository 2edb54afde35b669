//! The db-worker's metrics.

use std::{sync::Arc, time::Instant};

use tessera_proto::cluster::outcome;
use tessera_runtime::metrics::{self, Counter, Histogram, Histograms};

use super::queue::{JOBS_MAX, Queue, Ticket};

pub struct Meters {
    batches: Histogram,
    waits: Histograms,
    jobs: Counter,
    failures: Counter,
    conflicts: Counter,
    pub refusals: Counter,
}

impl Meters {
    pub fn new(goods: Arc<Queue>) -> Self {
        Self {
            batches: metrics::histogram("commit_seconds", "Applying one batch of jobs"),
            waits: metrics::histograms(
                "job_wait_seconds",
                "The longest wait of a batch's jobs, by class",
            ),
            jobs: metrics::counter("jobs", "Jobs tried"),
            failures: metrics::counter("job_failures", "Jobs rolled back, to be sent again"),
            conflicts: metrics::counter(
                "job_conflicts",
                "Jobs moved to a later batch, as a key was taken",
            ),
            refusals: metrics::watch_queue("calls", JOBS_MAX, move || goods.depth()),
        }
    }

    /// The tickets are by class, and oldest first.
    pub fn note_waits(&self, tickets: &[Ticket]) {
        for run in tickets.chunk_by(|one, next| one.task.job.class() == next.task.job.class()) {
            let wait = self.waits.get_or_create(&[("class", run[0].task.job.class().name())]);
            wait.observe(run[0].call.received.elapsed().as_secs_f64());
        }
    }

    pub fn note_batch(&self, tickets: &[Ticket], start: Instant) {
        let count = |is_counted: fn(&Option<outcome::Kind>) -> bool| {
            tickets.iter().filter(|ticket| is_counted(&ticket.task.outcome)).count() as u64
        };
        self.batches.observe(start.elapsed().as_secs_f64());
        self.jobs.inc_by(tickets.len() as u64);
        self.failures.inc_by(count(|it| matches!(it, Some(outcome::Kind::Failed(_)))));
        self.conflicts.inc_by(count(Option::is_none));
    }
}
