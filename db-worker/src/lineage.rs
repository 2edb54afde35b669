//! Tells this database from any other, and from an earlier copy of itself.
//!
//! Each batch that writes leaves a mark, which goes to its callers with their outcomes. They show
//! it with their next jobs. A database that lacks it has lost commits, and begins a new *era*.

use std::sync::Arc;

use tessera_proto::cluster::Lineage;

use crate::{
    batch::{Attempt, Lock, Rows, View, record},
    jobs::{RESUME_KEY, nodes, together},
    sql::{row, values},
    tables::{Number, ONLY, accounts::Secret, locked},
};

/// The schema that gave databases their ids.
pub const FIRST_VERSION: u64 = 8;
/// A mark is a count, followed by these. After a loss the counts repeat, and these do not.
const RANDOM_BITS: u32 = 22;

record! {
    pub struct Head in "lineage" by (id) { id: u64, database_id: u64, era: u64, first_mark: u64 }
}
locked!(Head: u64, |_| Lock::Lineage);

row! {
    struct Progress { database_id: u64, era: u64, first_mark: u64, last_mark: u64 }
}

/// What is wrong with the database, for a caller who has seen some lineage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    OtherDatabase,
    /// It has begun a later era.
    EraOver,
    LostCommits,
}

/// What a batch's callers have seen of the database. The batch changes nothing unless the database
/// agrees with all of it.
#[derive(Default)]
pub struct Testimony {
    pub seen: Vec<Arc<Lineage>>,
    /// With the marks that were committed.
    pub found: Option<Lineage>,
    pub is_contradicted: bool,
}

impl Testimony {
    /// `None` if the database contradicts it.
    pub fn check(&self, rows: &mut Rows) -> Attempt<Option<Lineage>> {
        // Those with marks go first, for the order of the reads.
        let mut seen = Vec::from_iter(&self.seen);
        seen.sort_by_key(|it| it.marks.is_empty());
        let mismatches = together(seen.into_iter().map(|it| compare(rows, it)));
        let current = current(rows)?;
        let agrees = mismatches?.iter().all(Option::is_none);
        let mark = if agrees { leave_mark(rows)? } else { None };
        Ok(agrees.then(|| Lineage { marks: Vec::from_iter(mark), ..current }))
    }

    /// Takes in what `check` gave, once its batch has committed.
    pub fn note(&mut self, found: Option<Lineage>) {
        match (found, &mut self.found) {
            (None, _) => self.is_contradicted = true,
            (Some(found), Some(before)) => before.marks.extend(found.marks),
            (Some(found), none) => *none = Some(found),
        }
    }
}

/// With no marks.
pub fn current(rows: &mut Rows) -> Attempt<Lineage> {
    let Progress { database_id, era, .. } = progress(rows)?;
    Ok(Lineage { database: database_id, era, marks: Vec::new() })
}

fn compare(rows: &mut Rows, seen: &Lineage) -> Attempt<Option<Mismatch>> {
    // The marks are read first, so that pruning between the reads cannot look like a loss.
    seen.marks.iter().for_each(|&it| rows.want(mark(it)));
    let head = progress(rows)?;
    let kept = seen.marks.iter().filter(|&&it| it >= head.first_mark);
    let lacks_mark = together(kept.map(|&it| has_mark(rows, it)))?.contains(&false);
    Ok(if seen.database != head.database_id {
        Some(Mismatch::OtherDatabase)
    } else if seen.era < head.era {
        Some(Mismatch::EraOver)
    } else {
        (seen.era > head.era || lacks_mark).then_some(Mismatch::LostCommits)
    })
}

pub fn has_mark(rows: &mut Rows, id: u64) -> Attempt<bool> {
    Ok(!rows.view(mark(id))?.is_empty())
}

/// `None` in a batch that only reads, and on a full disk, where only saves are written.
fn leave_mark(rows: &mut Rows) -> Attempt<Option<u64>> {
    if rows.own_commit().is_none() || rows.is_full {
        return Ok(None);
    }
    let count = (progress(rows)?.last_mark >> RANDOM_BITS) + 1;
    let mark = count << RANDOM_BITS | fastrand::u64(..1 << RANDOM_BITS);
    rows.execute("INSERT INTO marks VALUES (?1)", values![mark]);
    Ok(Some(mark))
}

/// Nothing of the run so far may carry on: its services stop, and its players log in again. The
/// new era is later than `seen_era`, which may be one that the database has lost.
pub fn begin_era(rows: &mut Rows, seen_era: u64) -> Attempt {
    let head = rows.expect::<Head>(ONLY)?;
    let living = nodes::living(rows)?;
    together(living.iter().map(|node| nodes::end(rows, node.id)))?;
    rows.get::<Secret>(RESUME_KEY.into())?.iter().try_for_each(|key| rows.remove(key))?;
    rows.put(Head { era: rows.now_ms.max(head.era.max(seen_era) + 1), ..head })
}

/// Begins an era if the database has lost commits of `seen`, and says what was wrong.
pub fn confront(rows: &mut Rows, seen: &Lineage) -> Attempt<Option<Mismatch>> {
    // Of several who find the same loss, one begins the era.
    rows.lock_alone(Lock::Lineage)?;
    let mismatch = compare(rows, seen)?;
    if mismatch == Some(Mismatch::LostCommits) {
        begin_era(rows, seen.era)?;
    }
    Ok(mismatch)
}

/// Removes the marks below `first_mark`, and gives the newest that there is.
pub fn prune_marks(rows: &mut Rows, first_mark: u64) -> Attempt<u64> {
    let (head, progress) = (rows.expect::<Head>(ONLY), progress(rows));
    let head = head?;
    // After a loss, the caller may name a mark that is beyond all that are left.
    let last_mark = progress?.last_mark;
    if (head.first_mark + 1..=last_mark).contains(&first_mark) {
        rows.execute("DELETE FROM marks WHERE id < ?1", values![first_mark]);
        rows.put(Head { first_mark, ..head })?;
    }
    Ok(last_mark)
}

/// Without the lock, which every batch would have to share.
fn progress(rows: &mut Rows) -> Attempt<Progress> {
    let source = "(
        SELECT database_id, era, first_mark,
               COALESCE((SELECT MAX(id) FROM marks), first_mark) AS last_mark
        FROM lineage WHERE id = 1
    ) AS progress";
    rows.one(View::new(source, values![]))
}

fn mark(id: u64) -> View<Number> {
    View::new("(SELECT id AS number FROM marks WHERE id = ?1) AS found", values![id])
}
