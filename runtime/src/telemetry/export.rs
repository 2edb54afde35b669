//! Sends spans to a collector in batches, from a thread of its own. The queue is bounded, and drops
//! spans when the collector falls behind.

use std::{mem, sync::Arc, thread, time::Duration};

use opentelemetry_proto::tonic::trace::v1 as wire;
use prost::Message;
use tokio::{
    sync::Notify,
    time::{Instant, sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use super::{
    Plan,
    collector::{self, Collector, Failure},
};
use crate::{
    Backoff,
    metrics::{self, Counter},
    trace::{Sampling, Span, trace_id},
};

/// The longest that a slow collector can delay an exit.
const FINISH_TIMEOUT: Duration = Duration::from_secs(2);
/// A batch takes no more once it has this much. Collectors refuse a call of over 4 MiB.
const BATCH_BYTES_FULL: usize = 2 << 20;
const RETRY_DELAY_MAX: Duration = Duration::from_secs(5);
/// A collector that asks for a longer pause is asked again after this.
const THROTTLE_MAX: Duration = Duration::from_secs(600);

pub struct Export {
    pub sampling: Sampling,
    queue: flume::Sender<Span>,
    batch_spans_max: usize,
    batch_is_full: Arc<Notify>,
    exiting: CancellationToken,
    /// Closes as the thread ends.
    ended: flume::Receiver<()>,
    pub(super) drops: Counter,
}

impl Export {
    pub fn start(plan: Plan) -> anyhow::Result<Self> {
        let collector = Collector::new(&plan)?;
        let ((queue, spans), (running, ended)) =
            (flume::bounded(plan.queue_spans_max), flume::bounded(0));
        let export = Self {
            sampling: plan.sampling,
            drops: metrics::watch_channel("spans", &queue),
            queue,
            batch_spans_max: plan.batch_spans_max.min(plan.queue_spans_max),
            batch_is_full: Arc::default(),
            exiting: CancellationToken::new(),
            ended,
        };
        let exporter = Exporter {
            collector,
            plan,
            spans,
            batch_is_full: export.batch_is_full.clone(),
            exiting: export.exiting.clone(),
            drops: export.drops.clone(),
            backoff: Backoff::up_to(RETRY_DELAY_MAX),
            is_failing: false,
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        thread::Builder::new().name("spans".into()).spawn(move || {
            runtime.block_on(exporter.run());
            drop(running);
        })?;
        Ok(export)
    }

    /// Wakes the thread only for a full batch, since a wake-up costs more than a span.
    pub fn submit(&self, span: Span) {
        if span.parent == 0 || span.failure.is_some() {
            let (trace_id, took_us) = (trace_id(span.context), span.end_us - span.start_us);
            tracing::debug!(%trace_id, took_us, failure = span.failure, "{} ended", span.name);
        }
        if self.queue.try_send(span).is_err() {
            self.drops.inc();
        } else if self.queue.len() == self.batch_spans_max {
            self.batch_is_full.notify_one();
        }
    }

    /// Sends what waits, with no retry.
    pub fn finish(&self) {
        self.exiting.cancel();
        let _ = self.ended.recv_timeout(FINISH_TIMEOUT);
    }
}

struct Exporter {
    collector: Collector,
    plan: Plan,
    spans: flume::Receiver<Span>,
    batch_is_full: Arc<Notify>,
    exiting: CancellationToken,
    drops: Counter,
    /// Kept from one batch to the next, so that a failing collector is not retried at full speed.
    backoff: Backoff,
    is_failing: bool,
}

impl Exporter {
    async fn run(mut self) {
        let mut is_last = false;
        while !is_last {
            let due = timeout(self.plan.delay, self.batch_is_full.notified());
            is_last = self.exiting.run_until_cancelled(due).await.is_none();
            // What comes meanwhile waits, or a steady trickle would go one span to a call.
            let mut waiting = self.spans.len();
            while waiting > 0 {
                let batch = self.take_batch();
                waiting = waiting.saturating_sub(batch.len());
                if self.deliver(&batch).await.is_none() {
                    return;
                }
            }
        }
    }

    fn take_batch(&self) -> Vec<wire::Span> {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        for span in self.spans.try_iter().take(self.plan.batch_spans_max).map(collector::encode) {
            bytes += span.encoded_len();
            batch.push(span);
            if bytes >= BATCH_BYTES_FULL {
                break;
            }
        }
        batch
    }

    /// Tries until the batch is taken, rejected or out of time. `None` if the exit cut a pause short.
    async fn deliver(&mut self, batch: &[wire::Span]) -> Option<()> {
        let mut deadline = Instant::now() + self.plan.timeout;
        loop {
            let Err((failure, cause)) = self.collector.send(batch, deadline).await else {
                self.backoff.reset();
                self.is_failing = false;
                return Some(());
            };
            let mut pause = self.backoff.next_delay();
            match failure {
                Failure::Rejected(count) => {
                    self.lose(count, &cause);
                    return Some(());
                }
                Failure::Throttled(asked) => {
                    self.lose(0, &cause);
                    pause += asked.min(THROTTLE_MAX);
                    deadline = Instant::now() + pause + self.plan.timeout;
                }
                Failure::Transient if Instant::now() + pause >= deadline => {
                    self.lose(batch.len() as u64, &cause);
                    return self.exiting.run_until_cancelled(sleep(pause)).await;
                }
                Failure::Transient => {}
            }
            self.exiting.run_until_cancelled(sleep(pause)).await?;
        }
    }

    /// Warns once each time that exports start to fail.
    fn lose(&mut self, spans: u64, cause: &str) {
        self.drops.inc_by(spans);
        if !mem::replace(&mut self.is_failing, true) {
            match spans {
                0 => tracing::warn!(cause, "the collector complains"),
                _ => tracing::warn!(cause, "spans do not reach the collector"),
            }
        }
    }
}
