//! One round trip that takes the locks that a batch's jobs lack, and then loads their rows.

use std::{collections::BTreeMap, time::Instant};

use rustc_hash::FxHashSet;

use super::{
    Lock, Rows,
    ids::{Counts, Ids, Series},
    lock::Mode,
    query::Query,
    rows::Needs,
};
use crate::{
    error::Result,
    migrate,
    sql::{Access, Step, Transaction, values},
};

/// By default, PostgreSQL has room for some 8,000 locks in all. A look that needs more than this many
/// records' locks takes those of their tables instead.
const RECORD_LOCKS_MAX: usize = 1024;

#[derive(Default)]
pub struct Look {
    locks: Vec<(Lock, Mode)>,
    /// By form, in the order in which they were first asked for.
    queries: Vec<Vec<Query>>,
    asked: FxHashSet<Query>,
    ids: Counts,
}

pub struct Sight {
    /// The numbers of the locks that others hold.
    pub lost: FxHashSet<i32>,
    /// When the database's clock showed `Rows::now_ms`, as near as can be told.
    pub instant: Instant,
}

/// What the rows of a step are.
enum Answer {
    Nothing,
    Lost,
    Clock,
    Stamp,
    Ids(Series),
    Rows(Vec<Query>),
}

impl Look {
    pub fn add(&mut self, needs: Needs) {
        self.locks.extend(needs.locks);
        for query in needs.queries.into_iter().filter(|query| self.asked.insert(query.clone())) {
            match self.queries.iter_mut().find(|alike| alike[0].form == query.form) {
                Some(alike) => alike.push(query),
                None => self.queries.push(vec![query]),
            }
        }
        self.ids.iter_mut().zip(needs.ids).for_each(|(sum, count)| *sum += count);
    }

    /// `begin` is sent first. Only such a look may wait for its locks: it holds none yet, and takes
    /// them in order, so it cannot deadlock.
    pub fn take(
        mut self,
        tx: &mut Transaction,
        rows: &mut Rows,
        access: Access,
        begin: Option<(Step, bool)>,
        commits: bool,
    ) -> Result<Sight> {
        self.escalate();
        let waits = begin.as_ref().is_some_and(|&(_, waits)| waits);
        let mut plan = Vec::from_iter(begin.map(|(step, _)| (step, Answer::Nothing)));
        // One that only reads sees a single instant, and so needs no locks.
        if access == Access::Write && !self.locks.is_empty() {
            plan.push((lock_step(&self.locks, waits), Answer::Lost));
        }
        plan.push(match access {
            Access::Read => (Step::Clock, Answer::Clock),
            Access::Write => (Step::Stamp, Answer::Stamp),
        });
        for (series, count) in Series::ALL.into_iter().zip(self.ids).filter(|it| it.1 > 0) {
            let draw = Step::Draw(values![series.sequence().to_owned(), count as u64]);
            plan.push((draw, Answer::Ids(series)));
        }
        for alike in self.queries {
            let runs = alike.iter().map(|query| query.values.clone()).collect();
            plan.push((Step::Select { sql: alike[0].sql(), runs }, Answer::Rows(alike)));
        }
        plan.extend(commits.then_some((Step::Commit { has_used_id: false }, Answer::Nothing)));

        let (steps, answers): (Vec<_>, Vec<_>) = plan.into_iter().unzip();
        let (mut lost, sent) = (FxHashSet::default(), Instant::now());
        rows.ids = Ids::default();
        tx.send(&steps, &mut |step, run, row| {
            match &answers[step] {
                Answer::Nothing => {}
                Answer::Lost => _ = lost.insert(row.get(0)?),
                Answer::Clock => rows.now_ms = row.get(0)?,
                Answer::Stamp => {
                    (rows.now_ms, rows.commit) = (row.get(0)?, row.get(1)?);
                    migrate::check_version(row.get(2)?)?;
                }
                Answer::Ids(series) => rows.ids.add(*series, row.get(0)?),
                Answer::Rows(alike) if is_guarded(&alike[run], &lost) => {
                    (alike[run].keep)(rows, &alike[run], &row)?;
                }
                Answer::Rows(_) => {}
            }
            Ok(())
        })?;

        if rows.begun_ms == 0 {
            rows.begun_ms = rows.now_ms;
        }
        for (lock, mode) in self.locks.into_iter().filter(|(lock, _)| is_won(lock, &lost)) {
            rows.held.entry(lock).and_modify(|held| *held = mode.max(*held)).or_insert(mode);
        }
        #[expect(clippy::iter_over_hash_type, reason = "they only go into another set")]
        for query in self.asked {
            if is_guarded(&query, &lost) {
                rows.loaded.insert(query);
            }
        }
        Ok(Sight { lost, instant: sent + sent.elapsed() / 2 })
    }

    fn escalate(&mut self) {
        let of_records = self.locks.iter().map(|(lock, _)| lock).filter(|it| it.parent().is_some());
        if FxHashSet::from_iter(of_records).len() <= RECORD_LOCKS_MAX {
            return;
        }
        for wanted in &mut self.locks {
            if let Some(parent) = wanted.0.parent() {
                *wanted = (parent, Mode::Alone);
            }
        }
    }
}

fn lock_step(locks: &[(Lock, Mode)], waits: bool) -> Step {
    let mut is_alone = BTreeMap::<i32, bool>::new();
    for (lock, mode) in locks {
        *is_alone.entry(lock.number()).or_default() |= *mode == Mode::Alone;
    }
    let keys = is_alone.into_iter().map(|(number, is_alone)| values![number, is_alone]);
    Step::Lock { keys: keys.collect(), waits }
}

pub fn is_won(lock: &Lock, lost: &FxHashSet<i32>) -> bool {
    lost.is_empty()
        || !lost.contains(&lock.number()) && lock.parent().is_none_or(|it| is_won(&it, lost))
}

/// If not, its rows may be about to change.
fn is_guarded(query: &Query, lost: &FxHashSet<i32>) -> bool {
    query.lock.as_ref().is_none_or(|lock| is_won(lock, lost))
}
