//! The way back to one caller, whose jobs may be decided in several batches.

use std::{sync::Arc, time::Instant};

use tessera_proto::cluster::{DecideResponse, Decided, Lineage};
use tokio::sync::mpsc;

use crate::lineage::Testimony;

pub struct Call {
    /// Bounded by the number of its jobs.
    answers: mpsc::UnboundedSender<Answer>,
    pub received: Instant,
    /// What the caller has seen of the database.
    pub seen: Option<Arc<Lineage>>,
}

pub struct Answer {
    pub response: DecideResponse,
    /// The database has contradicted this caller, or another of the same batch.
    pub is_contradicted: bool,
}

impl Call {
    /// The answers end when the last job has been decided.
    pub fn new(seen: Option<Arc<Lineage>>) -> (Arc<Self>, mpsc::UnboundedReceiver<Answer>) {
        let (answers, receiver) = mpsc::unbounded_channel();
        (Arc::new(Self { answers, received: Instant::now(), seen }), receiver)
    }

    pub fn is_withdrawn(&self) -> bool {
        self.answers.is_closed()
    }

    /// `clock` is a reading of the database's, and when that was.
    pub fn answer(
        &self,
        decided: Vec<Decided>,
        clock: Option<(u64, Instant)>,
        testimony: &Testimony,
    ) {
        let halfway = self.received + self.received.elapsed() / 2;
        let time_ms = clock.map_or(0, |(time_ms, then)| {
            time_ms + (halfway - then).as_millis() as u64 - (then - halfway).as_millis() as u64
        });
        let response = DecideResponse { decided, time_ms, lineage: testimony.found.clone() };
        // If it fails, the caller has given up, and will ask again.
        let _ = self.answers.send(Answer { response, is_contradicted: testimony.is_contradicted });
    }
}
