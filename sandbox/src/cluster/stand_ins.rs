//! Answers as the db-workers and the pathfind nodes would.

use tessera_proto::cluster::{
    FindPathsRequest, Job, PathAnswer, PathQuery, TransactForWorld, job, outcome,
    transact_for_world::Cause,
};

use super::Cluster;
use crate::{Host, Message};

/// A schedule that keeps up runs well within this of its due time.
const LATE_MS: u64 = 1000;

impl Cluster {
    pub(super) fn apply_jobs(&mut self, from: Host, jobs: Vec<(u64, Job)>) {
        let (numbers, jobs): (Vec<_>, Vec<_>) = jobs.into_iter().unzip();
        if jobs.iter().filter_map(due_ms).any(|due_ms| due_ms + LATE_MS < self.now_ms) {
            self.last_late_schedule_ms = self.now_ms;
        }
        let outcomes = Vec::from_iter(numbers.into_iter().zip(self.database.apply(&jobs)));
        for (_, outcome) in &outcomes {
            assert!(!matches!(outcome.kind, Some(outcome::Kind::Failed(_))), "{outcome:?}");
        }
        // The real shells would learn of a new roster by polling.
        if outcomes.iter().any(|(_, outcome)| {
            matches!(outcome.kind, Some(outcome::Kind::Roster(_) | outcome::Kind::Admitted(_)))
        }) {
            self.announce_roster();
        }
        self.send(Host::Database, from, Message::outcomes(from, outcomes));
    }

    pub(super) fn answer(&mut self, query: &PathQuery, batch: &FindPathsRequest) -> PathAnswer {
        let world = &self.editions[&batch.edition];
        let space = world.space(&query.space).expect("a space of this world");
        let mut terrain = space.terrain.clone();
        let closed = batch.closed_doors.iter().filter(|closed| closed.space == query.space);
        terrain.set_closed_doors(closed.flat_map(|it| &it.doors).map(|&door| door as usize));
        let route = self.search.route(
            &terrain,
            query.start.unwrap_or_default().into(),
            query.goal.unwrap_or_default().into(),
        );
        PathAnswer {
            id: query.id,
            corners: route.into_iter().flat_map(|route| route.corners).map(Into::into).collect(),
        }
    }
}

fn due_ms(job: &Job) -> Option<u64> {
    match &job.kind {
        Some(job::Kind::TransactForWorld(TransactForWorld {
            cause: Some(Cause::Due(due)),
            ..
        })) => Some(due.due_ms),
        _ => None,
    }
}
