//! Which node holds which zone: the roster as this node knows it, and the planning of the next one.

mod balance;
mod curve;
mod empty_instances;
mod planner;
mod zone_order;

use tessera_proto::cluster::{Instance, Roster};
use tessera_runtime::placement::{self, Placement};
use tessera_world::{SpaceId, World};

use self::zone_order::ZoneOrder;
pub use self::{
    empty_instances::EmptyInstances,
    planner::{Planner, first_placement},
};
use super::{io::NodeId, zone::ZoneId};

/// A draining node waits this long for another to take a player or a spawn group. Then it saves
/// what it has and lets that go.
const HAND_OFF_TIMEOUT_MS: u64 = 3000;

/// This node's place in the cluster.
pub struct Membership {
    node: NodeId,
    roster: Roster,
    placement: Placement,
    order: ZoneOrder,
    draining_since_ms: Option<u64>,
}

/// How a newer roster differs from the last one.
pub struct RosterChange {
    /// The instances of the last roster, each with its copy.
    pub former_instances: Vec<(SpaceId, Instance)>,
    /// More than its instances has changed.
    pub has_new_placement: bool,
    /// Between the two, there may have been a placement that this node never saw.
    pub has_gap: bool,
}

impl Membership {
    pub fn new(node: NodeId, world: &World) -> Self {
        Self {
            node,
            roster: Roster::default(),
            placement: Placement::default(),
            order: ZoneOrder::new(world),
            draining_since_ms: None,
        }
    }

    /// Lays the roster out over the zones of another edition.
    pub fn reload(&mut self, world: &World) {
        (self.placement, self.order) = (Placement::new(&self.roster, world), ZoneOrder::new(world));
    }

    /// `None` if the roster is not newer than the one that this node has.
    pub fn adopt(&mut self, roster: Roster, world: &World) -> Option<RosterChange> {
        let known = self.version();
        if roster.version <= known {
            return None;
        }
        let change = RosterChange {
            former_instances: self
                .placement
                .instances()
                .map(|(copy, it)| (copy, it.clone()))
                .collect(),
            has_new_placement: roster.placement_version > known,
            has_gap: roster.placement_version > known + 1,
        };
        placement::update_roster(&mut self.roster, roster);
        if change.has_new_placement {
            self.placement = Placement::new(&self.roster, world);
        } else {
            self.placement.adopt_instances(&self.roster, world);
        }
        Some(change)
    }

    pub fn node(&self) -> NodeId {
        self.node
    }

    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    pub fn placement(&self) -> &Placement {
        &self.placement
    }

    pub fn version(&self) -> u64 {
        self.placement.version()
    }

    pub fn holder(&self, zone: ZoneId) -> Option<NodeId> {
        self.placement.holder(zone.space, zone.index)
    }

    pub fn holds(&self, zone: ZoneId) -> bool {
        self.holder(zone) == Some(self.node)
    }

    /// This node's zones: first those of shared spaces, then its instances.
    pub fn held_zones(&self) -> impl Iterator<Item = ZoneId> {
        let copies = self.placement.instances().map(|(space, _)| ZoneId { space, index: 0 });
        self.order.zones().iter().copied().chain(copies).filter(|&zone| self.holds(zone))
    }

    /// How many zones of shared spaces this node holds.
    pub fn zone_count(&self) -> usize {
        self.placement.holders().filter(|&holder| holder == Some(self.node)).count()
    }

    /// Whether there are more nodes than zones.
    pub fn has_spare_nodes(&self) -> bool {
        self.placement.staying().count() > self.order.zones().len()
    }

    /// The oldest node that is not draining does what one node must do for all.
    pub fn is_oldest(&self) -> bool {
        self.placement.staying().next() == Some(self.node)
    }

    pub fn start_draining(&mut self, now_ms: u64) {
        self.draining_since_ms.get_or_insert(now_ms);
    }

    pub fn is_draining(&self) -> bool {
        self.draining_since_ms.is_some()
    }

    /// Whether this node is draining, and no longer waits for another to take what it has.
    pub fn is_letting_go(&self, now_ms: u64) -> bool {
        let is_alone = self.placement.staying().all(|node| node == self.node);
        self.draining_since_ms
            .is_some_and(|since_ms| is_alone || since_ms + HAND_OFF_TIMEOUT_MS <= now_ms)
    }
}
