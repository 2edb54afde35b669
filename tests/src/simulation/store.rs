//! The way to the database. A call may fail before or after its commit, and is then made again:
//! so a job may be applied twice, late and out of order, while its core hears one outcome.

use tessera_proto::cluster::{Job, Outcome, Roster, Survey, job, outcome};
use tessera_runtime::placement::update_roster;

use super::{Simulation, faults::Moment, operator::OPERATOR};
use crate::{Host, Message};

const RETRY_MS_MAX: u64 = 400;
/// Long enough for a character to leave a node and come back.
const DELAY_MS_MAX: u64 = 8000;
/// Long enough for a player who was kicked to be back.
const LATE_COPY_MS_MAX: u64 = 2000;

#[derive(Default)]
pub struct Store {
    pub away_until_ms: u64,
    pub flaky_until_ms: u64,
    pub roster: Roster,
    /// Each with the time at which it reaches the database.
    waiting: Vec<(u64, Call)>,
}

#[derive(Clone)]
struct Call {
    sender: Host,
    jobs: Vec<(u64, Job)>,
    /// Whether its sender still waits for this copy.
    is_awaited: bool,
}

impl Store {
    pub fn is_away(&self, now_ms: u64) -> bool {
        now_ms < self.away_until_ms
    }

    pub fn is_keeping_a_caller(&self) -> bool {
        self.waiting.iter().any(|(_, call)| call.is_awaited)
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.is_empty()
    }
}

impl Simulation {
    pub(super) fn receive_jobs(&mut self, sender: Host, jobs: Vec<(u64, Job)>) {
        self.attempt(Call { sender, jobs, is_awaited: true });
    }

    pub(super) fn send_late_copy(&mut self, sender: Host, jobs: Vec<(u64, Job)>) {
        self.put_off(Call { sender, jobs, is_awaited: false }, LATE_COPY_MS_MAX);
    }

    pub(super) fn serve_store(&mut self) {
        let now_ms = self.cluster.now_ms;
        let due =
            Vec::from_iter(self.store.waiting.extract_if(.., |(due_ms, _)| *due_ms <= now_ms));
        due.into_iter().for_each(|(_, call)| self.attempt(call));
        self.refresh_roster();
    }

    pub(super) fn refresh_roster(&mut self) {
        let survey = Survey { known_version: self.store.roster.version };
        if let outcome::Kind::Roster(roster) = self.cluster.apply(job::Kind::Survey(survey)) {
            let Roster { version, living, draining, .. } = &roster;
            self.note(format_args!("roster {version}: {living:?} live, {draining:?} drain"));
            update_roster(&mut self.store.roster, roster);
        }
    }

    fn attempt(&mut self, mut call: Call) {
        let now_ms = self.cluster.now_ms;
        if self.store.is_away(now_ms) {
            return self.put_off(call, RETRY_MS_MAX);
        }
        if call.is_awaited && now_ms < self.store.flaky_until_ms && self.rng.bool() {
            self.put_off(call.clone(), RETRY_MS_MAX);
            call.is_awaited = false;
            // The call timed out on its way, or else its reply is lost.
            if self.rng.bool() {
                return self.put_off(call, DELAY_MS_MAX);
            }
        }
        self.commit(call);
    }

    fn put_off(&mut self, call: Call, delay_ms_max: u64) {
        self.store.waiting.push((self.cluster.now_ms + self.rng.u64(1..=delay_ms_max), call));
    }

    fn commit(&mut self, Call { sender, mut jobs, is_awaited }: Call) {
        self.rng.shuffle(&mut jobs);
        let mut outcomes = Vec::new();
        for (number, job) in jobs {
            let kind = job.kind.expect("every job has a kind");
            if self.fire_armed_fault(sender, &kind, Moment::BeforeCommit) == Some(sender) {
                let jobs = vec![(number, Job::from(kind))];
                // What a process sent before it crashed may still arrive.
                if self.cluster.processes().contains(&sender) || self.rng.bool() {
                    self.put_off(Call { sender, jobs, is_awaited }, DELAY_MS_MAX);
                }
                continue;
            }
            let outcome = self.apply_under_watch(&kind);
            assert!(!matches!(outcome, outcome::Kind::Failed(_)), "{kind:?} gave {outcome:?}");
            outcomes.push((number, Outcome { kind: Some(outcome) }));
            self.fire_armed_fault(sender, &kind, Moment::AfterCommit);
        }
        if is_awaited && sender != OPERATOR {
            self.cluster.send(Host::Database, sender, Message::outcomes(sender, outcomes));
        }
    }
}
