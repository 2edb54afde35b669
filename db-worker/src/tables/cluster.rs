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
        visitors: String,
        vacated_ms: u64,
    }
}
locked!(Instance: String, |space| Lock::Copy(space.clone()), |_row| [Some(Lock::Roster)]);

row! {
    /// Whose an instance is. One of the two is 0.
    pub struct InstanceOwner { party: u64, character: u64 }
}

impl Instance {
    pub fn owner(&self) -> InstanceOwner {
        InstanceOwner { party: self.party, character: self.character }
    }

    pub fn visitors(&self) -> Vec<u64> {
        self.visitors.split(',').filter_map(|id| id.parse().ok()).collect()
    }

    pub fn set_visitors(&mut self, visitors: &[u64]) {
        self.visitors = Vec::from_iter(visitors.iter().map(u64::to_string)).join(",");
    }

    /// Those of a space's instances that are parties that have dissolved, or characters that have
    /// joined one. It locks none of them: a party never comes back, and a character that leaves one
    /// at this moment can lose no more than an empty copy.
    pub fn former_owners(original: &String) -> View<InstanceOwner> {
        let source = "instances WHERE original = ?1 AND CASE WHEN party = 0
            THEN EXISTS (SELECT 1 FROM members WHERE members.character = instances.character)
            ELSE NOT EXISTS (SELECT 1 FROM members WHERE members.party = instances.party) END";
        View::new(source, values![*original]).after(Lock::Roster)
    }
}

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
