//! The way back to one caller, whose jobs may be decided in several batches.

use std::{mem, sync::Arc, time::Instant};

use prost::Message;
use tessera_proto::cluster::{DecideResponse, Decided, Lineage};
use tokio::sync::mpsc;

use crate::lineage::Testimony;

/// An answer ends once it is this long, and the remaining outcomes go in further ones. So many large
/// outcomes, such as those of scripts' reads, cannot add up to more than a caller accepts.
const ANSWER_BYTES: usize = 4 << 20;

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
        for decided in in_pieces(decided) {
            let response = DecideResponse { decided, time_ms, lineage: testimony.found.clone() };
            let answer = Answer { response, is_contradicted: testimony.is_contradicted };
            // If it fails, the caller has given up, and will ask again.
            let _ = self.answers.send(answer);
        }
    }
}

fn in_pieces(decided: Vec<Decided>) -> Vec<Vec<Decided>> {
    let (mut pieces, mut piece, mut bytes) = (Vec::new(), Vec::new(), 0);
    for outcome in decided {
        if bytes >= ANSWER_BYTES {
            pieces.push(mem::take(&mut piece));
            bytes = 0;
        }
        bytes += outcome.encoded_len();
        piece.push(outcome);
    }
    pieces.push(piece);
    pieces
}

#[cfg(test)]
mod tests {
    use tessera_proto::cluster::{Outcome, outcome::Kind};

    use super::*;

    #[test]
    fn large_outcomes_are_spread_over_several_answers() {
        let (call, mut answers) = Call::new(None);
        let outcome = Some(Outcome { kind: Some(Kind::Failed("x".repeat(ANSWER_BYTES / 2))) });
        let decided = (0..5).map(|index| Decided { index, outcome: outcome.clone() });
        call.answer(decided.collect(), None, &Testimony::default());
        let answers = std::iter::from_fn(|| answers.try_recv().ok());
        let indexes = |it: Answer| Vec::from_iter(it.response.decided.iter().map(|it| it.index));
        assert_eq!(Vec::from_iter(answers.map(indexes)), [vec![0, 1], vec![2, 3], vec![4]]);
    }
}
