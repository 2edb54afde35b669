//! A job, with what all its copies must agree on.

use std::sync::{
    OnceLock,
    atomic::{AtomicU32, Ordering},
};

use tessera_proto::{
    client::ResultCode as Code,
    cluster::{job::Kind, outcome::Kind as Outcome, transact::Decision, *},
    game::{Terms, transaction::Kind as Do},
};

use crate::worker::FAILURES_MAX;

pub struct Request {
    pub job: Kind,
    /// The index of its character in the group, if it has one.
    pub actor: Option<usize>,
    /// The item of the stack that it drops or uses, which the job names only by id.
    pub stack_item: String,
    /// The first that was heard.
    code: OnceLock<Option<Code>>,
    heaps: OnceLock<Vec<GroundItem>>,
    failures: AtomicU32,
}

impl Request {
    pub fn new(job: Kind, actor: Option<usize>, stack_item: String) -> Self {
        let (code, heaps) = Default::default();
        Self { job, actor, stack_item, code, heaps, failures: 0.into() }
    }

    pub fn transaction(&self) -> Option<&Do> {
        match &self.job {
            Kind::Transact(Transact {
                decision: Some(Decision::Transaction(transaction)), ..
            }) => transaction.kind.as_ref(),
            _ => None,
        }
    }

    /// Those of a script's transaction, whether a character's or the world's.
    pub fn terms(&self) -> Option<&Terms> {
        match (&self.job, self.transaction()) {
            (Kind::TransactForWorld(job), _) => job.transactions.first(),
            (_, Some(Do::Terms(terms))) => Some(terms),
            _ => None,
        }
    }

    /// Present if it is a run of a schedule.
    pub fn due_ms(&self) -> Option<u64> {
        let Kind::TransactForWorld(job) = &self.job else { return None };
        let Some(transact_for_world::Cause::Due(due)) = &job.cause else { return None };
        Some(due.due_ms)
    }

    /// Absent unless it is a transaction that was committed or refused.
    pub fn code(&self) -> Option<Code> {
        *self.code.get()?
    }

    pub fn note_failure(&self, cause: &str) {
        let failures = self.failures.fetch_add(1, Ordering::Relaxed);
        assert!(failures < FAILURES_MAX, "{cause}: {:?}", self.job);
    }

    /// Says whether it is the first of any copy.
    pub fn note_outcome(&self, outcome: &Outcome) -> bool {
        let code = match outcome {
            // Like a fenced job, one that was overtaken or too early has no receipt and can never
            // commit.
            Outcome::Transacted(done) => {
                Some(done.code()).filter(|it| ![Code::Interrupted, Code::TooEarly].contains(it))
            }
            // Only one copy of a schedule's run is told a code.
            Outcome::WorldTransacted(done) if self.due_ms().is_none() => done.codes().next(),
            Outcome::Changes(_) => Some(Code::Ok),
            _ => None,
        };
        let is_first = self.code.set(code).is_ok();
        assert_eq!(code, self.code(), "a repeat (left) differs from the first: {:?}", self.job);
        is_first
    }

    /// Gives those that are news. A repeat need not name them, so some are never heard of.
    pub fn note_heaps(&self, changes: &Changes) -> Vec<GroundItem> {
        let heaps = Vec::from_iter(changes.ground.iter().flat_map(|zone| zone.added.clone()));
        if heaps.is_empty() || self.heaps.set(heaps.clone()).is_ok() {
            return heaps;
        }
        assert_eq!(Some(&heaps), self.heaps.get(), "it was done twice: {:?}", self.job);
        Vec::new()
    }

    /// What the tally calls it.
    pub fn name(&self) -> &str {
        if let Some(terms) = self.terms().filter(|terms| !terms.reason.is_empty()) {
            return &terms.reason;
        }
        match (&self.job, self.transaction()) {
            (_, Some(Do::Grant(_))) => "grant",
            (_, Some(Do::Collect(_))) => "pick-up",
            (_, Some(Do::Discard(_))) => "drop",
            (_, Some(Do::Consume(_))) => "use",
            (_, Some(Do::Terms(terms))) if terms.swaps.is_empty() => "quest",
            (_, Some(Do::Terms(_))) => "exchange",
            (_, Some(Do::Propose(_))) => "offer",
            (_, Some(Do::Accept(_))) => "acceptance",
            (_, Some(Do::Cancel(_))) => "cancellation",
            (_, Some(Do::Invite(_))) => "invitation",
            (_, Some(Do::Answer(_))) => "answer",
            (_, Some(Do::Leave(_))) => "leaving",
            (Kind::DropLoot(_), _) => "kill",
            (Kind::TransactForWorld(_), _) => "swap",
            (other, _) => unreachable!("{other:?} is no transaction of this test"),
        }
    }
}
