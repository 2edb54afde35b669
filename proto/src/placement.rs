//! A roster, laid out for look-up.

use tessera_world::{SpaceId, World};

use crate::cluster::Roster;

/// Which node holds each zone, and which nodes are dead. The default knows of none.
#[derive(Default)]
pub struct Placement {
    version: u64,
    living: Vec<u64>,
    newest_node: u64,
    draining: Vec<u64>,
    /// By space and zone.
    holders: Vec<Vec<Option<u64>>>,
}

impl Placement {
    pub fn new(roster: &Roster, world: &World) -> Self {
        let mut holders: Vec<_> =
            world.spaces.iter().map(|space| vec![None; space.zones.count() as usize]).collect();
        for holding in &roster.placement {
            for zone in &holding.zones {
                let space = world.space_id(&zone.space);
                if let Some(holder) =
                    space.and_then(|space| holders[space.index()].get_mut(zone.index as usize))
                {
                    *holder = Some(holding.node);
                }
            }
        }
        Self {
            version: roster.version,
            living: roster.living.clone(),
            newest_node: roster.newest_node,
            draining: roster.draining.clone(),
            holders,
        }
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn holder(&self, space: SpaceId, zone: u32) -> Option<u64> {
        *self.holders.get(space.index())?.get(zone as usize)?
    }

    /// One per zone of the world.
    pub fn holders(&self) -> impl Iterator<Item = Option<u64>> {
        self.holders.iter().flatten().copied()
    }

    /// Oldest first.
    pub fn living(&self) -> &[u64] {
        &self.living
    }

    /// The living nodes that are not draining, oldest first.
    pub fn staying(&self) -> impl Iterator<Item = u64> {
        self.living.iter().copied().filter(|&node| !self.is_draining(node))
    }

    pub fn is_draining(&self, node: u64) -> bool {
        self.draining.contains(&node)
    }

    pub fn is_dead(&self, node: u64) -> bool {
        node <= self.newest_node && !self.living.contains(&node)
    }
}
