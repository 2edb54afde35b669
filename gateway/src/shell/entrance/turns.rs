//! The connections of one port that are in a handshake or speak HTTP.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use tessera_runtime::metrics::{self, Counter};
use tokio::{
    task::{AbortHandle, JoinSet},
    time::{Instant, timeout_at},
};

/// Past this, the oldest connection is closed, so that idle connections cannot keep players out.
const TURNS_MAX: usize = 4096;
/// The oldest is not closed before it has had this long, or in a storm of handshakes none would
/// finish. Meanwhile, new connections wait in the port's backlog.
const TURN_MIN: Duration = Duration::from_secs(3);

pub struct Turns {
    /// Each task returns its number.
    tasks: JoinSet<u64>,
    /// By number, and so oldest first.
    running: BTreeMap<u64, (Instant, AbortHandle)>,
    last_number: u64,
    /// The length of `running`, for the metrics.
    depth: Arc<AtomicUsize>,
    drops: Counter,
}

impl Turns {
    pub fn new(queue_name: &'static str) -> Self {
        let depth = Arc::new(AtomicUsize::new(0));
        let shown = depth.clone();
        Self {
            tasks: JoinSet::new(),
            running: BTreeMap::new(),
            last_number: 0,
            depth,
            drops: metrics::watch_queue(queue_name, TURNS_MAX, move || {
                shown.load(Ordering::Relaxed)
            }),
        }
    }

    /// Returns once `work` has its turn.
    pub async fn start(&mut self, work: impl Future<Output = ()> + Send + 'static) {
        while self.running.len() >= TURNS_MAX
            && let Some((&oldest, &(since, _))) = self.running.first_key_value()
        {
            if timeout_at(since + TURN_MIN, self.reap()).await.is_err()
                && let Some((_, task)) = self.running.remove(&oldest)
            {
                task.abort();
                self.drops.inc();
            }
        }
        self.last_number += 1;
        let number = self.last_number;
        let task = self.tasks.spawn(async move {
            work.await;
            number
        });
        self.running.insert(number, (Instant::now(), task));
        self.depth.store(self.running.len(), Ordering::Relaxed);
    }

    /// Waits for a task to end, and frees its turn.
    pub async fn reap(&mut self) {
        let Some(ended) = self.tasks.join_next().await else { return std::future::pending().await };
        if let Ok(number) = ended {
            self.running.remove(&number);
        }
        self.depth.store(self.running.len(), Ordering::Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use std::future::pending;

    use tokio::sync::oneshot;

    use super::*;

    #[tokio::test]
    async fn the_oldest_gives_way_only_when_none_has_ended_and_it_has_had_its_time() {
        let (mut turns, start) = (Turns::new("test_handshakes"), Instant::now());
        let (held, dropped) = oneshot::channel::<()>();
        let oldest = async move {
            let _held = held;
            pending().await
        };
        turns.start(oldest).await;
        turns.start(async {}).await;
        for _ in 1..TURNS_MAX {
            turns.start(pending()).await;
        }
        assert_eq!((turns.running.len(), turns.drops.get()), (TURNS_MAX, 0));

        turns.start(pending()).await;
        assert!(start.elapsed() >= TURN_MIN && dropped.await.is_err());
        assert_eq!((turns.running.len(), turns.drops.get()), (TURNS_MAX, 1));
    }
}
