//! Answers as the db-workers and the pathfind nodes would.

use tessera_proto::cluster::{FindPathsRequest, Job, PathAnswer, PathQuery, outcome};

use super::Cluster;
use crate::{Host, Message};

impl Cluster {
    pub(super) fn apply_jobs(&mut self, from: Host, jobs: Vec<(u64, Job)>) {
        let (numbers, jobs): (Vec<_>, Vec<_>) = jobs.into_iter().unzip();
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
