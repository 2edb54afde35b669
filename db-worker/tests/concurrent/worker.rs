//! A db-worker that is asked until it answers, and the steps that set a test up.

use tessera_db_worker::Database;
use tessera_proto::{
    client::ResultCode,
    cluster::{job::Kind, outcome::Kind as Outcome, *},
};
use tessera_runtime::settings::DatabaseLocation;

use crate::jobs;

/// Cuts are random and rare, so only a job that can never commit fails this often.
pub const FAILURES_MAX: u32 = 50;

/// What an outcome holds, which must be of that kind.
macro_rules! extract {
    ($kind:ident, $outcome:expr) => {
        match $outcome {
            tessera_proto::cluster::outcome::Kind::$kind(inner) => inner,
            other => panic!("expected {}, and got {other:?}", stringify!($kind)),
        }
    };
}
pub(crate) use extract;

pub struct Worker {
    pub database: Database,
}

pub struct Player {
    pub name: String,
    pub lease: Lease,
}

impl Worker {
    pub fn open(url: &str) -> Self {
        let location = DatabaseLocation::Postgres(url.to_owned().into());
        Self { database: Database::open(&location).unwrap() }
    }

    pub fn try_all(&mut self, batch: impl IntoIterator<Item = Kind>) -> Vec<Outcome> {
        let batch = Vec::from_iter(batch.into_iter().map(Job::from));
        self.database.apply(&batch).into_iter().map(|outcome| outcome.kind.unwrap()).collect()
    }

    /// Sends each that fails again.
    pub fn apply_all(&mut self, batch: impl IntoIterator<Item = Kind>) -> Vec<Outcome> {
        let batch = Vec::from_iter(batch);
        let mut outcomes = self.try_all(batch.clone());
        for (job, outcome) in batch.iter().zip(&mut outcomes) {
            let mut failures = 0;
            while let Outcome::Failed(cause) = outcome {
                failures += 1;
                assert!(failures < FAILURES_MAX, "{cause}: {job:?}");
                *outcome = self.try_all([job.clone()]).remove(0);
            }
        }
        outcomes
    }

    pub fn apply(&mut self, job: Kind) -> Outcome {
        self.apply_all([job]).remove(0)
    }

    /// Starts a zone node.
    pub fn join(&mut self) -> u64 {
        extract!(Joined, self.apply(Kind::Join(Join { nonce: jobs::serial() }))).node
    }

    pub fn make_accounts(&mut self, count: usize) -> Vec<u64> {
        let outcomes = self.apply_all((0..count).map(|_| jobs::find_account()));
        outcomes.into_iter().map(|outcome| extract!(Account, outcome).account).collect()
    }

    /// New characters, which have no owner yet.
    pub fn log_in(&mut self, count: usize) -> Vec<Whereabouts> {
        let accounts = self.make_accounts(count);
        let outcomes = self.apply_all(accounts.into_iter().map(jobs::open_session));
        outcomes.into_iter().map(|outcome| extract!(Whereabouts, outcome)).collect()
    }

    /// New characters, on that node.
    pub fn enter(&mut self, node: u64, count: usize) -> Vec<Player> {
        let found = self.log_in(count);
        let outcomes = self.apply_all(found.iter().map(|found| jobs::take(node, found)));
        let player = |(found, outcome): (Whereabouts, Outcome)| {
            let Claimed { name, epoch, .. } = extract!(Claimed, outcome);
            Player { name, lease: Lease { node, character: found.character.unwrap().id, epoch } }
        };
        found.into_iter().zip(outcomes).map(player).collect()
    }

    /// A pick-up for each player, of a new heap of its own.
    pub fn pick_ups(&mut self, players: &[Player]) -> Vec<Kind> {
        let kill = |player: &Player| jobs::kill(player.lease.node, vec![jobs::goods("potion", 1)]);
        let kills = self.apply_all(players.iter().map(kill));
        let pick_up = |(player, kill): (&Player, Outcome)| {
            let heap = extract!(Changes, kill).ground[0].added[0].entity;
            jobs::transact(player.lease, jobs::collect(heap))
        };
        players.iter().zip(kills).map(pick_up).collect()
    }
}

/// Whether this very job did what it asked for.
pub fn is_success(outcome: &Outcome) -> bool {
    match outcome {
        Outcome::Transacted(transacted) => transacted.is_fresh,
        Outcome::WorldTransacted(done) => {
            !done.codes.is_empty() && done.codes().all(|code| code == ResultCode::Ok)
        }
        Outcome::Fetched(_) => true,
        Outcome::Changes(changes) => !changes.ground.is_empty(),
        Outcome::Roster(roster) => !roster.placement.is_empty(),
        Outcome::Done(_) | Outcome::Account(_) | Outcome::Whereabouts(_) | Outcome::Claimed(_) => {
            true
        }
        _ => false,
    }
}
