//! The items that lie in this node's zones, shown as the database has them.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::{
    cluster::{Cursor, DropLoot, Expire, GroundChange, Spot, Zone, job, outcome::Kind as Outcome},
    game::Goods,
};
use tessera_rules::boundary::{Body, EntityId};

use super::{
    Asker, NodeId, ZoneCore,
    scene::{Owner, Slot},
    zones::ZoneId,
};

/// While the database is away, monsters that die past this many drop nothing.
pub const LOOT_IN_FLIGHT_MAX: usize = 4096;
const EXPIRY_INTERVAL_MS: u64 = 500;

#[derive(Default)]
pub struct Ground {
    /// Those that a heartbeat has brought whole.
    zones: BTreeMap<ZoneId, ZoneGround>,
    /// Each with the commit that removed it. Until the feed has passed that, word of the item's
    /// coming may still arrive.
    removals: BTreeMap<EntityId, u64>,
    /// Never, while the job is in flight.
    expiry_due_ms: u64,
    pub loot_in_flight: usize,
}

#[derive(Default)]
struct ZoneGround {
    /// It lacks an item, and so is wanted whole again.
    is_stale: bool,
    entities: BTreeSet<EntityId>,
}

impl Ground {
    /// The next heartbeat then brings every zone whole.
    pub fn forget(&mut self) {
        self.zones.clear();
    }

    pub fn forget_removals(&mut self, cursor: &Cursor) {
        self.removals.retain(|_, commit| !cursor.has_read(*commit));
    }
}

impl ZoneCore {
    pub(super) fn drop_loot(&mut self, slot: Slot, goods: Vec<Goods>, spot: Spot) {
        let Body { id: monster, space, .. } = self.scene[slot].body;
        let instance = self.placement.instance_in(space);
        if self.ground.loot_in_flight < LOOT_IN_FLIGHT_MAX {
            self.ground.loot_in_flight += 1;
            self.ask(
                Asker::Loot,
                job::Kind::DropLoot(DropLoot {
                    node: self.node,
                    monster,
                    goods,
                    spot: Some(spot),
                    instance,
                }),
            );
        } else {
            self.tally.dropped_loot += 1;
        }
    }

    pub(super) fn finish_loot(&mut self, outcome: Outcome) {
        self.ground.loot_in_flight -= 1;
        if let Outcome::Changes(changes) = outcome {
            self.spread_changes(changes);
        }
    }

    /// One node does it for all zones, even those that have left the world.
    pub(super) fn expire_ground_if_due(&mut self) {
        if self.ground.expiry_due_ms <= self.now_ms && self.is_oldest() {
            self.ground.expiry_due_ms = u64::MAX;
            self.ask(
                Asker::Expiry,
                job::Kind::Expire(Expire { node: self.node, time_ms: self.now_ms }),
            );
        }
    }

    pub(super) fn finish_expiry(&mut self, outcome: Outcome) {
        let Outcome::Changes(changes) = outcome else { return self.die() };
        // A job destroys only so many, so more may be due.
        let next_ms = (self.now_ms / EXPIRY_INTERVAL_MS + 1) * EXPIRY_INTERVAL_MS;
        self.ground.expiry_due_ms = if changes.ground.is_empty() { next_ms } else { self.now_ms };
        self.spread_changes(changes);
    }

    /// This node's zones: those whose ground it has, and those whose ground it wants whole.
    pub(super) fn zones_to_follow(&self) -> (Vec<Zone>, Vec<Zone>) {
        let copies = self.placement.instances().map(|(space, _)| ZoneId { space, index: 0 });
        let zones = self.zones.along_curve.iter().copied().chain(copies);
        let (mut followed, mut new) = (Vec::new(), Vec::new());
        for zone in zones.filter(|&zone| self.holder(zone) == Some(self.node)) {
            let is_known = self.ground.zones.get(&zone).is_some_and(|ground| !ground.is_stale);
            if is_known { &mut followed } else { &mut new }.push(zone.to_wire(&self.world));
        }
        (followed, new)
    }

    /// Leaves the ground of zones that are no longer this node's for their holders to show.
    pub(super) fn review_ground(&mut self) {
        let is_lost = |zone: &ZoneId, _: &mut ZoneGround| {
            self.placement.holder(zone.space, zone.index) != Some(self.node)
        };
        for (_, ground) in Vec::from_iter(self.ground.zones.extract_if(.., is_lost)) {
            for entity in ground.entities {
                self.let_go_of_item(self.scene.slot_of(entity).expect("it lay here"));
            }
        }
    }

    /// Under a placement that this node never saw, another may have shown its items. Peers would
    /// then take all that it says of them for stale.
    pub(super) fn reassert_ground(&mut self) {
        let entities = self.ground.zones.values().flat_map(|ground| &ground.entities);
        for entity in Vec::from_iter(entities.copied()) {
            let slot = self.scene.slot_of(entity).expect("it lies here");
            self.scene.set_owner(slot, self.placement.version(), Owner::Here);
            self.announce_arrival(slot);
        }
    }

    /// Another node shows the item under a later placement. Should the zone be back here by the
    /// next heartbeat, that brings all of it again.
    pub(super) fn concede_ground_item(&mut self, slot: Slot) {
        let entity = &self.scene[slot];
        for ground in self.ground.zones.values_mut() {
            if ground.entities.remove(&entity.body.id) {
                ground.is_stale = true;
            }
        }
        self.let_go_of_item(slot);
    }

    fn let_go_of_item(&mut self, slot: Slot) {
        self.announce_departure(slot);
        self.await_owner(slot, self.node, self.scene[slot].epoch + 1);
    }

    pub(super) fn ground_holder(&self, change: &GroundChange) -> Option<NodeId> {
        self.holder(self.zone_of(change)?)
    }

    /// Changes may come in any order. One to a zone that has yet to come whole is passed over:
    /// either the whole shows it, or the feed brings it afterwards.
    pub(super) fn apply_ground_change(&mut self, mut change: GroundChange, commit: u64) {
        let Some(zone) = self.zone_of(&change).filter(|&zone| self.holder(zone) == Some(self.node))
        else {
            return;
        };
        let Ground { zones, removals, .. } = &mut self.ground;
        removals.extend(change.removed.iter().map(|&entity| (entity, commit)));
        change.added.retain(|item| !removals.contains_key(&item.entity));
        if change.is_whole {
            zones.entry(zone).or_default().is_stale = false;
        }
        let Some(ground) = zones.get_mut(&zone) else { return };
        let mut removed = change.removed;
        if change.is_whole {
            let kept = BTreeSet::from_iter(change.added.iter().map(|item| item.entity));
            removed.extend(ground.entities.difference(&kept));
        }
        removed.retain(|entity| ground.entities.remove(entity));
        let bodies = change
            .added
            .iter()
            .filter_map(|item| Body::of_ground_item(&self.world, item, zone.space));
        // What another shows under a later placement stays its own, until a heartbeat says more.
        let (conceded, mut added): (Vec<_>, Vec<_>) = bodies.partition(|body| {
            let slot = self.scene.slot_of(body.id);
            slot.is_some_and(|slot| self.scene[slot].epoch > self.placement.version())
        });
        ground.is_stale |= !conceded.is_empty();
        added.retain(|body| ground.entities.insert(body.id));

        for entity in removed {
            let slot = self.scene.slot_of(entity).expect("it lay here");
            self.destroy_body(slot);
        }
        for body in added {
            // Placement says who shows an item, so its version serves as the epoch.
            let slot = self.put_body(body, self.placement.version(), Owner::Here);
            if change.is_whole {
                self.announce_arrival(slot);
            }
        }
    }

    fn zone_of(&self, change: &GroundChange) -> Option<ZoneId> {
        ZoneId::from_wire(&self.world, change.zone.as_ref()?)
    }
}
