//! Encodes the states that jobs store. One past its bound fails its job, and no other.
//!
//! The rules refuse growth long before these bounds. They keep a node that has gone wrong from
//! storing what no answer could carry back.

use bytes::Bytes;
use tessera_proto::{
    Stable,
    cluster::{Lease, Zone},
    stored::{CharacterState, Herd, Respawns, Transfer},
};

use super::required;
use crate::{
    error::{Error, Result},
    tables::encode,
};

pub const STATE_BYTES_MAX: usize = 256 << 10;
/// Most of a large one is a route through a maze.
const TRANSFER_BYTES_MAX: usize = 1 << 20;
/// Also for its respawn times.
const SPAWN_GROUP_BYTES_MAX: usize = 64 << 20;

pub fn state(lease: &Lease, state: &Option<CharacterState>) -> Result<Bytes> {
    within(STATE_BYTES_MAX, state, "state", || format!("character {}", lease.character))
}

pub fn transfer(lease: &Lease, transfer: &Option<Transfer>) -> Result<Bytes> {
    within(TRANSFER_BYTES_MAX, transfer, "transfer", || format!("character {}", lease.character))
}

pub fn spawn_group(zone: &Zone, spawn_group: &Option<Herd>) -> Result<Bytes> {
    within(SPAWN_GROUP_BYTES_MAX, spawn_group, "spawn group", || name_of(zone))
}

pub fn respawns(zone: &Zone, respawns: &Option<Respawns>) -> Result<Bytes> {
    within(SPAWN_GROUP_BYTES_MAX, respawns, "list of respawns", || name_of(zone))
}

fn name_of(zone: &Zone) -> String {
    format!("{:?} zone {}", zone.space, zone.index)
}

fn within(
    bytes_max: usize,
    field: &Option<impl Stable>,
    name: &'static str,
    owner: impl FnOnce() -> String,
) -> Result<Bytes> {
    let message = required(field, name)?;
    let bytes = message.encoded_len();
    if bytes > bytes_max {
        let what = format!("the {name} of {}", owner());
        return Err(Error::TooLarge { what, bytes, bytes_max });
    }
    Ok(encode(message))
}
