//! Zone nodes, and what each holds.

use bytes::Bytes;
use tessera_proto::cluster::Zone;

use super::locked;
use crate::{
    batch::{Lock, Scope, View, record},
    sql::{row, values},
};

record! {
    pub struct RosterHead in "roster" by (id) {
        id: u64,
        version: u64,
        placement_version: u64,
        edition: u64,
        newest_node: u64,
    }
}
locked!(RosterHead: u64, |_| Lock::Roster);

impl RosterHead {
    pub fn unlocked() -> View<Self> {
        View::new("roster", values![])
    }
}

record! {
    pub struct Node in "nodes" by (id) {
        id: u64,
        nonce: u64,
        started_ms: u64,
        ended_ms: Option<u64>,
        is_draining: bool,
    }
}
locked!(Node: u64, |&id| Lock::Node(id), |_row| [Some(Lock::Roster)]);

impl Node {
    pub fn living() -> Scope<Self> {
        Scope::new(Lock::Roster, "ended_ms IS NULL", values![])
    }

    pub fn with_nonce(nonce: u64) -> Scope<Self> {
        Scope::new(Lock::Roster, "nonce = ?1", values![nonce])
    }
}

record! {
    pub struct LastBeat in "heartbeats" by (node) {
        node: u64,
        sequence: u64,
        report: Bytes,
        first_unread: u64,
    }
}
locked!(LastBeat: u64, |&node| Lock::Heartbeat(node));

impl LastBeat {
    pub fn of_all() -> View<Self> {
        View::new("heartbeats", values![])
    }
}

record! {
    pub struct Placed in "placement" by (space, zone) {
        space: String,
        zone: u32,
        node: u64,
        ordinal: u64,
    }
}
locked!(Placed: (String, u32), |_| Lock::Roster);

record! {
    pub struct Instance in "instances" by (space) {
        space: String,
        id: u64,
        original: String,
        number: u32,
        node: u64,
        party: u64,
        character: u64,
        admitted_ms: u64,
    }
}
locked!(Instance: String, |space| Lock::Copy(space.clone()), |_row| [Some(Lock::Roster)]);

record! {
    pub struct SpawnGroup in "spawn_groups" by (space, zone) {
        space: String,
        zone: u32,
        owner: Option<u64>,
        epoch: u64,
        first_epoch: u64,
        respawns: Option<Bytes>,
        transfer: Option<Bytes>,
        transfer_edition: Option<u64>,
    }
}
locked!(SpawnGroup: (String, u32), |(space, zone)| Lock::SpawnGroup(space.clone(), *zone));

row! {
    pub struct OwnedZone { space: String, zone: u32 }
}

impl SpawnGroup {
    pub fn owned_by(node: u64) -> View<OwnedZone> {
        View::new("spawn_groups WHERE owner = ?1", values![node])
    }
}

row! {
    pub struct Holder { node: u64 }
}

/// The node that a zone is placed on or, in a copy, that of its instance. It is read after the
/// lock on the zone's spawn group, which the closing of an instance takes too.
pub fn holder_of(Zone { space, index }: &Zone) -> View<Holder> {
    let source = "(
        SELECT node FROM placement WHERE space = ?1 AND zone = ?2
        UNION ALL SELECT node FROM instances WHERE space = ?1 AND ?2 = 0
    ) AS holders";
    View::new(source, values![*space, *index]).after(Lock::SpawnGroup(space.clone(), *index))
}
