//! The change feed. A commit posts what it changed under topics, and a reader's cursor says which
//! commits it has read. No row is shared by two commits, and a reader waits for none.

use std::fmt;

use bytes::Bytes;
use tessera_proto::{
    cluster::Cursor,
    stored::{Changes, Zone},
};

use super::{Number, decode};
use crate::{
    batch::{Attempt, Rows, View},
    sql::{row, values},
};

/// A gateway that has read nothing for this long has no players left to tell.
const KEPT_FOR_GATEWAYS_MS: u64 = 60 * 60 * 1000;
/// So that a backlog goes in steps that each fit a transaction's time.
const PRUNED_AT_ONCE_MAX: u64 = 100_000;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    /// Doors and variables, for every node.
    World,
    /// The ground, for the zone's holder.
    Zone(String, u32),
    /// What others have done to the node's characters.
    Node(u64),
    Gateways,
}

impl Topic {
    pub fn of(zone: &Zone) -> Self {
        Self::Zone(zone.space.clone(), zone.index)
    }

    /// How long an entry stays even though every living node has read past it.
    pub fn kept_ms(&self) -> u64 {
        if *self == Self::Gateways { KEPT_FOR_GATEWAYS_MS } else { 0 }
    }
}

impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::World => f.write_str("world"),
            Self::Zone(space, index) => write!(f, "zone {index} {space}"),
            Self::Node(node) => write!(f, "node {node}"),
            Self::Gateways => f.write_str("gateways"),
        }
    }
}

row! {
    pub struct Commits { next_id: u64, open_id: Option<u64> }
}

row! {
    struct Entry { commit_id: u64, body: Bytes }
}

pub fn commits() -> View<Commits> {
    View::new("commits", values![])
}

/// That of one who has read all that has been committed.
pub fn cursor(rows: &mut Rows) -> Attempt<Cursor> {
    let commits = rows.view(commits())?;
    let next = commits.first().map_or(0, |it| it.next_id);
    // PostgreSQL does not list a transaction's own id among those that are open.
    let own = rows.own_commit().filter(|&own| own < next);
    Ok(Cursor { next, open: commits.iter().filter_map(|it| it.open_id).chain(own).collect() })
}

/// What `to` has read of these topics, and `from` has not.
pub fn read(
    rows: &mut Rows,
    topics: &[Topic],
    from: &Cursor,
    to: &Cursor,
) -> Attempt<Vec<Changes>> {
    // A transaction that stays open must not have all that came after it read again and again.
    let ended = from.open.iter().copied().filter(|&commit| to.has_read(commit));
    let first = ended.fold(from.next, u64::min);
    if first >= to.next {
        return Ok(Vec::new());
    }
    let entries = |topic: &Topic| {
        View::<Entry>::new(
            "changes WHERE topic = ?1 AND commit_id >= ?2",
            values![topic.to_string(), first],
        )
    };
    topics.iter().for_each(|topic| rows.want(entries(topic)));
    let mut all = Vec::new();
    for topic in topics {
        for Entry { commit_id: commit, body } in rows.view(entries(topic))? {
            if to.has_read(commit) && !from.has_read(commit) {
                all.push(Changes { commit, ..decode(&body)? });
            }
        }
    }
    all.sort_by_key(|changes| changes.commit);
    Ok(all)
}

/// Removes what every living node has read. One that has not said how far it is has read nothing.
pub fn prune(rows: &mut Rows) -> Attempt {
    let source = "(
        SELECT COALESCE(first_unread, 0) AS number
        FROM nodes LEFT JOIN heartbeats ON node = id WHERE ended_ms IS NULL
    ) AS readers";
    // First, so that a node that the second does not list starts no earlier than this.
    let present = cursor(rows)?;
    let readers = rows.view(View::<Number>::new(source, values![]))?;
    let first_unread = readers.iter().map(|it| it.number).fold(present.first_unread(), u64::min);
    let sql = "DELETE FROM changes WHERE (topic, commit_id) IN (
        SELECT topic, commit_id FROM changes WHERE commit_id < ?1 AND kept_until_ms <= ?2 LIMIT ?3
    )";
    rows.execute(sql, values![first_unread, rows.now_ms, PRUNED_AT_ONCE_MAX]);
    Ok(())
}

/// A dump that is restored on another server brings ids that this one has yet to give.
pub const FORGET_FOREIGN_ENTRIES: &str =
    "DELETE FROM changes WHERE commit_id >= (SELECT MAX(next_id) FROM commits)";
