//! Each due time of a schedule, and each call of an operator, commits exactly once, whatever befalls
//! the node that runs them. Each counts itself in a record, and pays a coin into the treasury.

use tessera_proto::{
    client::Custom,
    cluster::{Act, Job, act, job},
};

use super::{Simulation, operator::OPERATOR};

const TICKS_PER_CALL: u32 = 40;

pub struct WorldHooks {
    /// Every due time from this on must commit.
    first_ms: u64,
    /// Their ids count up from 0.
    calls: u64,
}

impl WorldHooks {
    pub fn new(first_ms: u64) -> Self {
        Self { first_ms, calls: 0 }
    }
}

impl Simulation {
    pub(super) fn call_at_random(&mut self) {
        if !self.plan.has_scripts || self.rng.u32(..TICKS_PER_CALL) != 0 {
            return;
        }
        let id = self.world_hooks.calls;
        self.world_hooks.calls += 1;
        self.note(format_args!("an operator makes call {id}"));
        let call = Custom::new("donate", [("id", (id as f64).into())]);
        let act =
            Act { key: format!("call {id}"), kind: Some(act::Kind::Call(call)), ..Act::default() };
        let jobs = vec![(0, Job::from(job::Kind::Act(act)))];
        self.send_late_copy(OPERATOR, jobs.clone());
        self.receive_jobs(OPERATOR, jobs);
    }

    pub(super) fn check_world_hooks(&mut self) {
        let seconds = self.world_hooks.first_ms.div_ceil(1000)..=self.cluster.now_ms / 1000;
        let due_times = seconds.map(|due| format!("due/{due}"));
        let calls = (0..self.world_hooks.calls).map(|id| format!("call/{id}"));
        let mut missing = Vec::from_iter(due_times.chain(calls));
        self.wait_until("every due time and call has committed", |it| {
            let counts = it.counts();
            missing.retain(|key| !counts.contains_key(key));
            missing.is_empty()
        });

        let mut counts = self.counts();
        counts.retain(|key, _| key.starts_with("due/") || key.starts_with("call/"));
        assert!(counts.values().all(|&count| count == 1), "one committed twice: {counts:?}");
        let treasury = self.cluster.fetch_container("treasury").expect("a due time has opened it");
        assert_eq!(treasury.gold, counts.len() as i64, "the treasury, and the payments into it");
        self.tally.calls = self.world_hooks.calls;
    }
}
