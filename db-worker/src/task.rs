//! Decides a batch of jobs so that no job's fault is another's.

use std::{cell::RefCell, time::Instant};

use tessera_proto::{
    JobClass,
    cluster::{Done, Job, job, outcome::Kind as Outcome},
};

use crate::{
    batch::{self, Committed, Fate, Keys, Manner, Rows},
    error::Error,
    jobs,
    lineage::Testimony,
    sql::{Access, Connection, Dialect, Pace},
};

/// After this many losses in a row, a job's next batch waits for its keys.
const LOSSES_MAX: u32 = 2;
const CONTRADICTED: &str = "the database is not the one that a caller has seen";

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

enum Work<'a> {
    Check(&'a Testimony),
    Job(&'a Job),
}

/// The tasks are all of one group. Gives a reading of the database's clock, if it answered.
pub fn attempt(
    connection: &mut Connection,
    tasks: &mut [&mut Task],
    testimony: Option<&mut Testimony>,
) -> Option<(u64, Instant)> {
    attempt_again(connection, tasks, testimony, false)
}

fn attempt_again(
    connection: &mut Connection,
    tasks: &mut [&mut Task],
    mut testimony: Option<&mut Testimony>,
    was_full: bool,
) -> Option<(u64, Instant)> {
    let first = tasks.first()?;
    let access = if first.group() >= Group::Reads { Access::Read } else { Access::Write };
    let waits = tasks.iter().all(|task| task.keeps_losing());
    // A player waits for each of these in turn.
    let is_brief = tasks.iter().all(|task| matches!(task.job.kind, Some(job::Kind::Fetch(_))));
    let (none, found) = (Keys::default(), RefCell::new(None));
    // The check is the batch's first piece of work, so it shares the jobs' first look.
    let check = testimony.as_deref().map(|it| (Work::Check(it), &none));
    let jobs = tasks.iter().map(|it| (Work::Job(&it.job), if waits { &it.keys } else { &none }));
    let work = Vec::from_iter(check.into_iter().chain(jobs));
    let decide = |rows: &mut Rows, work: &Work| match work {
        Work::Check(testimony) => {
            found.replace(Some(testimony.check(rows)?));
            Ok(Outcome::Done(Done {}))
        }
        Work::Job(_) if *found.borrow() == Some(None) => Ok(Outcome::Failed(CONTRADICTED.into())),
        Work::Job(job) => jobs::decide(rows, job),
    };
    match batch::run(
        connection,
        Manner { access, pace: Pace::Quick, waits, is_brief },
        &work,
        decide,
    ) {
        Ok(Committed { fates, clock }) => {
            let of_jobs = fates.into_iter().skip(testimony.is_some().into());
            tasks.iter_mut().zip(of_jobs).for_each(|(task, fate)| task.meet(fate));
            if let Some((testimony, found)) = testimony.zip(found.take()) {
                testimony.note(found);
            }
            Some(clock)
        }
        Err(Error::Contended(_)) => {
            tasks.iter_mut().for_each(|task| (task.keys, task.losses) = (Keys::default(), 0));
            None
        }
        // Valuables are now refused, and some room may have been found for the rest.
        Err(Error::Full(_)) if !was_full => attempt_again(connection, tasks, testimony, true),
        Err(error) if tasks.len() > 1 && may_be_one_jobs(&error) => {
            let (first, second) = tasks.split_at_mut(tasks.len() / 2);
            let clock = attempt(connection, first, testimony.as_deref_mut());
            attempt(connection, second, testimony).or(clock)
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
