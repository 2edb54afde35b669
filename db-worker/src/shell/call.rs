//! The way back to one caller, whose jobs may be decided in several batches.

use std::{sync::Arc, time::Instant};

use tessera_proto::cluster::{DecideResponse, Decided};
use tokio::sync::mpsc;

pub struct Call {
    /// Bounded by the number of its jobs.
    answers: mpsc::UnboundedSender<DecideResponse>,
    pub received: Instant,
}

impl Call {
    /// The answers end when the last job has been decided.
    pub fn new() -> (Arc<Self>, mpsc::UnboundedReceiver<DecideResponse>) {
        let (answers, receiver) = mpsc::unbounded_channel();
        (Arc::new(Self { answers, received: Instant::now() }), receiver)
    }

    pub fn is_withdrawn(&self) -> bool {
        self.answers.is_closed()
    }

    /// `clock` is a reading of the database's, and when that was.
    pub fn answer(&self, decided: Vec<Decided>, clock: Option<(u64, Instant)>) {
        let halfway = self.received + self.received.elapsed() / 2;
        let time_ms = clock.map_or(0, |(time_ms, then)| {
            time_ms + (halfway - then).as_millis() as u64 - (then - halfway).as_millis() as u64
        });
        // If it fails, the caller has given up, and will ask again.
        let _ = self.answers.send(DecideResponse { decided, time_ms });
    }
}
