//! Runs many jobs in one transaction and a few round trips: load, decide, write.
//!
//! A job is a function on [`Rows`]. A *look* locks and loads what all the jobs have asked for, and
//! then they run in order. Those that ask for more share another look. One more round trip stores
//! all changes and commits.

mod ids;
mod lock;
mod look;
mod query;
mod record;
mod rows;
mod table;

use std::{array, mem, time::Instant};

use rustc_hash::FxHashSet;

pub(crate) use self::record::record;
use self::{
    ids::Counts,
    lock::Mode,
    look::{Look, is_won},
};
pub use self::{
    ids::Series,
    lock::Lock,
    query::{Scope, View},
    record::{Locked, Locks, Record},
    rows::{Attempt, Halt, Rows},
};
use crate::{
    error::{Error, Result},
    sql::{Access, Connection, Pace, Step},
};

/// No job has half as many steps that each depend on the last. One that takes more has a bug.
const LOOKS_MAX: usize = 32;

#[derive(Clone, Copy)]
pub struct Manner {
    pub access: Access,
    pub pace: Pace,
    /// It waits for the keys that its jobs are known to need, where others give way at once.
    pub waits: bool,
    /// Only for jobs that read all they need in one look. Each look then ends its own transaction,
    /// which saves the round trip of the commit.
    pub is_brief: bool,
}

/// The keys that a job is known to need.
#[derive(Clone, Default)]
pub struct Keys(Vec<(Lock, Mode)>);

impl Keys {
    pub fn add(&mut self, more: Self) {
        let known = FxHashSet::from_iter(self.0.iter().cloned());
        self.0.extend(more.0.into_iter().filter(|key| !known.contains(key)));
    }
}

pub enum Fate<T> {
    Done(T),
    /// It changed nothing.
    Failed(Error),
    /// Another batch holds a key of its. It changed nothing, and belongs in a later batch.
    Lost(Keys),
}

pub struct Committed<T> {
    /// One for each job.
    pub fates: Vec<Fate<T>>,
    /// A reading of the database's clock, and when that was.
    pub clock: (u64, Instant),
}

/// A job that is not decided yet.
struct Pending {
    index: usize,
    keys: Keys,
    /// How many it took, when it last ran to its end.
    ids: Counts,
}

/// If it fails, nothing was stored, unless the error is `Disconnected`.
pub fn run<J, T>(
    connection: &mut Connection,
    Manner { access, pace, waits, is_brief }: Manner,
    jobs: &[(J, &Keys)],
    decide: impl Fn(&mut Rows, &J) -> Attempt<T>,
) -> Result<Committed<T>> {
    let mut rows = Rows::default();
    (rows.is_full, rows.jobs_in_batch) = (connection.shortage().is_some(), jobs.len());
    let mut fates = Vec::from_iter(jobs.iter().map(|_| None));
    let (mut pending, mut look) = (Vec::new(), Look::default());
    // With nothing loaded, a job only says what it wants.
    for (index, (job, keys)) in jobs.iter().enumerate() {
        let mark = rows.mark();
        let _ = decide(&mut rows, job);
        rows.needs.locks.extend(keys.0.iter().cloned());
        let mut job = Pending { index, keys: Keys::default(), ids: Counts::default() };
        job.put_off(&mut rows, mark, &mut look);
        pending.push(job);
    }

    connection.guarded(|tx| {
        for number in 0..LOOKS_MAX {
            let begin = (number == 0 || is_brief).then_some((Step::Begin(access, pace), waits));
            let sight = mem::take(&mut look).take(tx, &mut rows, access, begin, is_brief)?;
            pending.retain_mut(|job| {
                let given = &jobs[job.index].0;
                let fate = if job.keys.0.iter().all(|(lock, _)| is_won(lock, &sight.lost)) {
                    job.attempt(&mut rows, &mut look, |rows| decide(rows, given))
                } else {
                    Some(Fate::Lost(mem::take(&mut job.keys)))
                };
                fates[job.index] = fate;
                fates[job.index].is_none()
            });
            if pending.is_empty() {
                let clock = (rows.now_ms, sight.instant);
                if !is_brief {
                    tx.send(&rows.into_steps(), &mut |_, _, _| Ok(()))?;
                }
                return Ok(Committed { fates: fates.into_iter().flatten().collect(), clock });
            }
        }
        Err(Error::Refused(format!("a job still lacks rows after {LOOKS_MAX} looks")))
    })
}

/// For a single piece of work. `None` if another holds one of its keys.
pub fn run_one<T>(
    connection: &mut Connection,
    manner: Manner,
    work: impl Fn(&mut Rows) -> Attempt<T>,
) -> Result<Option<T>> {
    let committed = run(connection, manner, &[((), &Keys::default())], |rows, ()| work(rows))?;
    match committed.fates.into_iter().next() {
        Some(Fate::Done(value)) => Ok(Some(value)),
        Some(Fate::Failed(error)) => Err(error),
        _ => Ok(None),
    }
}

impl Pending {
    /// `None` if it needs another look.
    fn attempt<T>(
        &mut self,
        rows: &mut Rows,
        look: &mut Look,
        decide: impl FnOnce(&mut Rows) -> Attempt<T>,
    ) -> Option<Fate<T>> {
        let mark = rows.mark();
        let fate = match decide(rows) {
            Ok(value) if !rows.ids.has_run_out() => Fate::Done(value),
            Ok(_) => {
                // Only now that it lacks nothing else, since each look's ids are its own.
                let taken = rows.ids.taken;
                self.ids = array::from_fn(|series| taken[series] - mark.1[series]);
                self.put_off(rows, mark, look);
                return None;
            }
            Err(Halt::Missing) => {
                self.put_off(rows, mark, look);
                return None;
            }
            Err(Halt::Failed(error)) => {
                rows.undo_to(mark);
                Fate::Failed(error)
            }
        };
        rows.needs = Default::default();
        Some(fate)
    }

    /// Undoes the job, and adds what it lacks to the next look.
    fn put_off(&mut self, rows: &mut Rows, mark: (usize, Counts), look: &mut Look) {
        let mut needs = mem::take(&mut rows.needs);
        rows.undo_to(mark);
        needs.ids = array::from_fn(|series| needs.ids[series].max(self.ids[series]));
        needs.locks.dedup();
        self.keys.0.extend(needs.locks.iter().cloned());
        look.add(needs);
    }
}
