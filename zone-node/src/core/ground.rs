//! The items that lie in this node's zones, shown as the database has them.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::cluster::{DropLoot, Goods, GroundChange, KnownGround, Spot, Zone, job, mail};
use tessera_rules::boundary::{Body, EntityId};
use tessera_world::SpaceId;

use super::{Asker, ZoneCore, scene::Owner};

/// While the database is away, monsters that die past this many drop nothing.
const LOOT_IN_FLIGHT_MAX: usize = 4096;

#[derive(Default)]
pub struct Ground {
    zones: BTreeMap<(SpaceId, u32), ZoneGround>,
    pub loot_in_flight: usize,
}

#[derive(Default)]
struct ZoneGround {
    version: u64,
    entities: BTreeSet<EntityId>,
}

impl ZoneCore {
    pub(super) fn drop_loot(&mut self, monster: EntityId, goods: Vec<Goods>, spot: Spot) {
        if self.ground.loot_in_flight < LOOT_IN_FLIGHT_MAX {
            self.ground.loot_in_flight += 1;
            self.ask(
                Asker::Loot,
                job::Kind::DropLoot(DropLoot { node: self.node, monster, goods, spot: Some(spot) }),
            );
        }
    }

    pub(super) fn known_ground(&self) -> Vec<KnownGround> {
        let known = self.ground.zones.iter().map(|(&(space, index), ground)| KnownGround {
            zone: Some(Zone { space: self.world[space].key.clone(), index }),
            version: ground.version,
        });
        known.collect()
    }

    /// Shows a change that this node's job made, or passes it to the node that should.
    pub(super) fn spread_ground_change(&mut self, change: GroundChange) {
        match self.zone_of(&change).and_then(|(space, zone)| self.placement.holder(space, zone)) {
            Some(holder) if holder != self.node => self.post(holder, mail::Kind::Ground(change)),
            _ => self.apply_ground_change(change),
        }
    }

    /// One that comes out of turn is passed over: the next heartbeat brings the whole zone.
    pub(super) fn apply_ground_change(&mut self, change: GroundChange) {
        let Some(zone) = self
            .zone_of(&change)
            .filter(|&(space, zone)| self.placement.holder(space, zone) == Some(self.node))
        else {
            return;
        };
        let ground = self.ground.zones.entry(zone).or_default();
        if change.version <= ground.version
            || (!change.is_whole && change.version != ground.version + 1)
        {
            return;
        }
        ground.version = change.version;
        let mut removed = change.removed;
        if change.is_whole {
            let kept = BTreeSet::from_iter(change.added.iter().map(|item| item.entity));
            removed.extend(ground.entities.difference(&kept));
        }
        removed.retain(|entity| ground.entities.remove(entity));
        let bodies = change.added.iter().filter_map(|item| Body::of_ground_item(&self.world, item));
        let added = Vec::from_iter(bodies.filter(|body| ground.entities.insert(body.id)));

        for entity in removed {
            self.remove_body(self.scene.slot_of(entity).expect("it lay here"), true);
        }
        for body in added {
            // Placement says who shows an item, so its version serves as the epoch.
            self.put_body(body, self.placement.version(), Owner::Here);
        }
    }

    fn zone_of(&self, change: &GroundChange) -> Option<(SpaceId, u32)> {
        let zone = change.zone.as_ref()?;
        Some((self.world.space_id(&zone.space)?, zone.index))
    }
}
