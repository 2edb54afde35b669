//! The items that lie in this node's zones, shown as the database has them. The placement says who
//! shows an item, so the roster's version serves as the item's epoch.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::cluster::{Cursor, Expire, GroundChange, Zone, job};
use tessera_rules::boundary::{Body, EntityId};

use super::Context;
use crate::core::{io::NodeId, simulation::Slot, store::Asker, zone::ZoneId};

const EXPIRY_INTERVAL_MS: u64 = 500;

#[derive(Default)]
pub struct Ground {
    /// The zones that a heartbeat has brought whole.
    zones: BTreeMap<ZoneId, ZoneGround>,
    /// Each removed item, with the commit that removed it. Until the change feed has passed that
    /// commit, news that the item was added may still arrive.
    removals: BTreeMap<EntityId, u64>,
    /// `u64::MAX` while the job is in flight.
    expiry_due_ms: u64,
}

#[derive(Default)]
struct ZoneGround {
    /// An item is missing, so the next heartbeat is to bring the zone whole again.
    is_stale: bool,
    entities: BTreeSet<EntityId>,
}

impl Ground {
    /// For another edition. The next heartbeat brings every zone whole.
    pub fn forget_zones(&mut self) {
        self.zones.clear();
    }

    pub fn forget_removals(&mut self, cursor: &Cursor) {
        self.removals.retain(|_, commit| !cursor.has_read(*commit));
    }

    /// The oldest node has expired items destroyed in all zones, even those that have left the world.
    pub fn expire_if_due(&mut self, cx: &mut Context) {
        let (node, time_ms) = (cx.node(), cx.now_ms());
        if self.expiry_due_ms <= time_ms && cx.membership.is_oldest() {
            self.expiry_due_ms = u64::MAX;
            cx.jobs.ask(
                Asker::Expiry,
                job::Kind::Expire(Expire { entities: Default::default(), node, time_ms }),
            );
        }
    }

    /// One job destroys only so many items. So if it destroyed any, more may be due at once.
    pub fn finish_expiry(&mut self, now_ms: u64, has_destroyed: bool) {
        let next_ms = (now_ms / EXPIRY_INTERVAL_MS + 1) * EXPIRY_INTERVAL_MS;
        self.expiry_due_ms = if has_destroyed { now_ms } else { next_ms };
    }

    /// This node's zones: those whose items it has, and those that it wants whole.
    pub fn zones_to_follow(&self, cx: &Context) -> (Vec<Zone>, Vec<Zone>) {
        let (mut followed, mut new) = (Vec::new(), Vec::new());
        for zone in cx.membership.held_zones() {
            let is_known = self.zones.get(&zone).is_some_and(|ground| !ground.is_stale);
            if is_known { &mut followed } else { &mut new }.push(zone.to_wire(cx.world()));
        }
        (followed, new)
    }

    /// Leaves the items of zones that are no longer this node's for their new holders to show.
    pub fn give_up_lost_zones(&mut self, cx: &mut Context) {
        let lost = self.zones.extract_if(.., |&zone, _| !cx.membership.holds(zone));
        for entity in Vec::from_iter(lost.flat_map(|(_, ground)| ground.entities)) {
            cx.disown(slot_of_item(cx, entity), cx.node());
        }
    }

    /// Raises every item to the present epoch. Under a placement that this node never saw, another
    /// node may have shown them, and peers would then take this node's news of them for stale.
    pub fn reassert(&self, cx: &mut Context) {
        for &entity in self.zones.values().flat_map(|ground| &ground.entities) {
            let slot = slot_of_item(cx, entity);
            cx.ghosts.own(slot, cx.membership.version());
            cx.announce_arrival(slot);
        }
    }

    /// Another node shows the item under a later placement. If the zone is back here by the next
    /// heartbeat, that brings it whole again.
    pub fn concede(&mut self, cx: &mut Context, slot: Slot) {
        for ground in self.zones.values_mut() {
            ground.is_stale |= ground.entities.remove(&cx.body(slot).id);
        }
        cx.disown(slot, cx.node());
    }

    /// The node that is to show the change.
    pub fn holder_of(cx: &Context, change: &GroundChange) -> Option<NodeId> {
        cx.membership.holder(zone_of(cx, change)?)
    }

    /// Changes may come in any order. A change to a zone that has yet to come whole is ignored:
    /// either the whole zone includes it, or the change feed brings it afterwards.
    pub fn apply(&mut self, cx: &mut Context, change: GroundChange, commit: u64) {
        let Some(zone) = zone_of(cx, &change).filter(|&zone| cx.membership.holds(zone)) else {
            return;
        };
        let GroundChange { mut added, mut removed, is_whole, .. } = change;
        self.removals.extend(removed.iter().map(|&entity| (entity, commit)));
        added.retain(|item| !self.removals.contains_key(&item.entity));
        if is_whole {
            self.zones.entry(zone).or_default().is_stale = false;
        }
        let Some(ground) = self.zones.get_mut(&zone) else { return };
        if is_whole {
            let kept = BTreeSet::from_iter(added.iter().map(|item| item.entity));
            removed.extend(ground.entities.difference(&kept));
        }
        removed.retain(|entity| ground.entities.remove(entity));
        let epoch = cx.membership.version();
        let bodies =
            added.iter().filter_map(|item| Body::of_ground_item(cx.world(), item, zone.space));
        // An item that another node shows under a later placement stays that node's for now.
        let (conceded, mut added): (Vec<_>, Vec<_>) = bodies.partition(|body| {
            cx.scene().slot_of(body.id).is_some_and(|slot| cx.ghosts.epoch_of(slot) > epoch)
        });
        ground.is_stale |= !conceded.is_empty();
        added.retain(|body| ground.entities.insert(body.id));

        for entity in removed {
            cx.simulation.destroy(slot_of_item(cx, entity));
        }
        for body in added {
            let slot = cx.simulation.put_item(body);
            cx.ghosts.own(slot, epoch);
            if is_whole {
                cx.announce_arrival(slot);
            }
        }
    }
}

fn zone_of(cx: &Context, change: &GroundChange) -> Option<ZoneId> {
    ZoneId::from_wire(cx.world(), change.zone.as_ref()?)
}

fn slot_of_item(cx: &Context, entity: EntityId) -> Slot {
    cx.scene().slot_of(entity).expect("the items of a followed zone are in the simulation")
}
