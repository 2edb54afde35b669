//! The world's files, of which only the current edition is kept.

use bytes::Bytes;
use sha2::{Digest, Sha256};
use tessera_proto::stored;
use tessera_runtime::settings;

use crate::{
    batch::{Attempt, Lock, Rows, Scope, record},
    jobs::nodes,
    tables::{ONLY, cluster::RosterHead, encode, locked, world::Content},
};

/// Content as it is stored. Making it is slow, and so is done outside the transaction.
pub struct Packed {
    files: Bytes,
    hash: Bytes,
}

impl Packed {
    pub fn new(content: &stored::Content) -> Self {
        let files = encode(content);
        Self { hash: Sha256::digest(&files).to_vec().into(), files }
    }
}

/// When the world that a service is started with takes the place of the stored one. An empty
/// database always gets it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Publishing {
    IntoEmpty,
    /// If the stored world is the demo.
    OverDemo,
    /// If no start has brought these files before. So neither a restart nor a db-worker on an
    /// older image undoes a reload.
    IfNew,
    /// If the last start that published brought other files.
    IfChanged,
    Always,
}

impl Publishing {
    pub fn for_db_worker(world: &settings::World) -> Self {
        match world {
            settings::World { republish: true, .. } => Self::Always,
            settings::World { replace: true, .. } if world.is_named() => Self::IfNew,
            _ => Self::IntoEmpty,
        }
    }
}

record! {
    pub struct Started in "started_worlds" by (hash) { hash: String, edition: u64, is_demo: bool }
}
locked!(Started: String, |_| Lock::Roster);

/// Gives the current edition, which is a new one unless the files are the same.
pub fn publish(rows: &mut Rows, packed: &Packed) -> Attempt<u64> {
    let (edition, is_same) = compare(rows, packed)?;
    if is_same {
        return Ok(edition);
    }
    let edition = nodes::change_roster(rows, |head| head.edition += 1)?.edition;
    Content { edition, files: packed.files.clone() }.store(rows, &packed.hash);
    Ok(edition)
}

/// Publishes the world of a start, if it is due. Gives the edition of another world that stays.
pub fn start_with(
    rows: &mut Rows,
    packed: &Packed,
    publishing: Publishing,
    is_demo: bool,
) -> Attempt<Option<u64>> {
    let (edition, is_same) = compare(rows, packed)?;
    let hash = format!("{:x}", packed.hash);
    let starts = rows.all(Scope::<Started>::all(Lock::Roster), |_| true)?;
    let last = starts.iter().max_by_key(|it| it.edition);
    let is_due = match publishing {
        Publishing::IntoEmpty => false,
        Publishing::OverDemo => last.is_some_and(|it| it.is_demo && it.edition == edition),
        Publishing::IfNew => starts.iter().all(|it| it.hash != hash),
        Publishing::IfChanged => last.is_none_or(|it| it.hash != hash),
        Publishing::Always => true,
    };
    if !is_due && !is_same && edition > 0 {
        return Ok(Some(edition));
    }
    let edition = publish(rows, packed)?;
    rows.put(Started { hash, edition, is_demo }).map(|()| None)
}

/// The current edition, and whether it has these files.
fn compare(rows: &mut Rows, packed: &Packed) -> Attempt<(u64, bool)> {
    rows.want_alone(Lock::Roster);
    rows.want_key::<RosterHead>(ONLY);
    let is_same = !rows.view(Content::edition_with_hash(&packed.hash))?.is_empty();
    Ok((rows.expect::<RosterHead>(ONLY)?.edition, is_same))
}
