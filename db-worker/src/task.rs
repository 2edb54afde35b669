//! Decides a batch of jobs so that no job's fault is another's.

use std::time::Instant;

use tessera_proto::{
    JobClass,
    cluster::{Job, outcome::Kind as Outcome},
};

use crate::{
    batch::{self, Committed, Fate, Keys, Manner},
    error::Error,
    jobs,
    sql::{Access, Connection, Dialect, Pace},
};

/// After this many losses in a row, a job's next batch waits for its keys.
const LOSSES_MAX: u32 = 2;

/// Jobs that may share a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    /// Apart, so that no load of goods can make a node look dead.
    Cluster,
    Goods,
    Reads,
    LookUps,
}

impl Group {
    pub fn of(class: JobClass) -> Self {
        match class {
            JobClass::Cluster => Self::Cluster,
            JobClass::Save | JobClass::Command | JobClass::LogIn | JobClass::Loot => Self::Goods,
            JobClass::Read => Self::Reads,
            JobClass::LookUp => Self::LookUps,
        }
    }
}

pub fn jobs_per_batch_max(dialect: Dialect) -> usize {
    match dialect {
        // Each commit waits for the disk, and nothing else is done meanwhile.
        Dialect::Sqlite => 1024,
        // A job takes a lock or two, and by default the server has room for some 8,000 in all.
        Dialect::Postgres => 256,
    }
}

/// A job on its way to being decided.
pub struct Task {
    pub job: Job,
    /// `None` until then, also after a batch in which it has lost a key.
    pub outcome: Option<Outcome>,
    keys: Keys,
    losses: u32,
}

impl Task {
    pub fn new(job: Job) -> Self {
        Self { job, outcome: None, keys: Keys::default(), losses: 0 }
    }

    pub fn group(&self) -> Group {
        Group::of(self.job.class())
    }

    /// Whether it is due for a batch that waits. If that wait times out it starts afresh, so that
    /// it does not depend for long on a key that another job of that batch was waiting for.
    pub fn keeps_losing(&self) -> bool {
        self.losses >= LOSSES_MAX
    }

    fn meet(&mut self, fate: Fate<Outcome>) {
        match fate {
            Fate::Done(outcome) => self.outcome = Some(outcome),
            Fate::Failed(error) => self.outcome = Some(Outcome::Failed(error.to_string())),
            Fate::Lost(keys) => {
                self.keys.add(keys);
                self.losses += 1;
            }
        }
    }
}

/// The tasks are all of one group. Gives a reading of the database's clock, if it answered.
pub fn attempt(connection: &mut Connection, tasks: &mut [&mut Task]) -> Option<(u64, Instant)> {
    attempt_again(connection, tasks, false)
}

fn attempt_again(
    connection: &mut Connection,
    tasks: &mut [&mut Task],
    was_full: bool,
) -> Option<(u64, Instant)> {
    let first = tasks.first()?;
    let access = if first.group() >= Group::Reads { Access::Read } else { Access::Write };
    let waits = tasks.iter().all(|task| task.keeps_losing());
    let none = Keys::default();
    let jobs =
        Vec::from_iter(tasks.iter().map(|it| (&it.job, if waits { &it.keys } else { &none })));
    match batch::run(connection, Manner { access, pace: Pace::Quick, waits }, &jobs, jobs::decide) {
        Ok(Committed { fates, clock }) => {
            tasks.iter_mut().zip(fates).for_each(|(task, fate)| task.meet(fate));
            Some(clock)
        }
        Err(Error::Contended(_)) => {
            tasks.iter_mut().for_each(|task| (task.keys, task.losses) = (Keys::default(), 0));
            None
        }
        // Valuables are now refused, and some room may have been found for the rest.
        Err(Error::Full(_)) if !was_full => attempt_again(connection, tasks, true),
        Err(error) if tasks.len() > 1 && may_be_one_jobs(&error) => {
            let (first, second) = tasks.split_at_mut(tasks.len() / 2);
            let clock = attempt(connection, first);
            attempt(connection, second).or(clock)
        }
        Err(error) => {
            let failed = Outcome::Failed(error.to_string());
            tasks.iter_mut().for_each(|task| task.outcome = Some(failed.clone()));
            None
        }
    }
}

/// Whether the other jobs might fare better without the one at fault.
fn may_be_one_jobs(error: &Error) -> bool {
    use Error::{Corrupt, Full, Misfit, Refused, TooManyLocks};
    matches!(error, Corrupt(_) | Full(_) | Misfit { .. } | Refused(_) | TooManyLocks(_))
}
