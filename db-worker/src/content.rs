//! The world's files, of which only the current edition is kept.

use bytes::Bytes;
use sha2::{Digest, Sha256};
use tessera_proto::stored;

use crate::{
    batch::{Attempt, Lock, Rows},
    jobs::nodes,
    tables::{ONLY, cluster::RosterHead, encode, world::Content},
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

/// Gives the current edition. Unless it `replaces`, it publishes only if there is no content.
pub fn publish(rows: &mut Rows, Packed { files, hash }: &Packed, replaces: bool) -> Attempt<u64> {
    rows.want_alone(Lock::Roster);
    rows.want_key::<RosterHead>(ONLY);
    let is_same = !rows.view(Content::edition_with_hash(hash))?.is_empty();
    let edition = rows.expect::<RosterHead>(ONLY)?.edition;
    if is_same || edition > 0 && !replaces {
        return Ok(edition);
    }
    let edition = nodes::change_roster(rows, |head| head.edition += 1)?.edition;
    Content { edition, files: files.clone() }.store(rows, hash);
    Ok(edition)
}
