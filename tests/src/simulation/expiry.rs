//! What lies on the ground is destroyed once its time is up and no sooner, unless a script removes
//! it. It then leaves every view.

use std::collections::BTreeMap;

use tessera_proto::cluster::{Changes, Expire, GroundItem, job, outcome::Kind as Outcome};

use super::Simulation;

/// By entity.
#[derive(Default)]
pub struct Heaps {
    lying: BTreeMap<u64, GroundItem>,
    expired: BTreeMap<u64, GroundItem>,
}

impl Heaps {
    pub fn lying_or_expired(&self) -> impl Iterator<Item = &GroundItem> {
        self.lying.values().chain(self.expired.values())
    }

    /// With what a drop, a pick-up or a monster's loot has changed.
    pub fn follow(&mut self, changes: &Changes) {
        for change in &changes.ground {
            self.lying.retain(|entity, _| !change.removed.contains(entity));
            self.lying.extend(change.added.iter().map(|heap| (heap.entity, heap.clone())));
        }
    }
}

fn expires_ms(heap: &GroundItem) -> u64 {
    heap.spot.as_ref().expect("every heap has a spot").expires_ms
}

impl Simulation {
    pub(super) fn apply_expiry(&mut self, job: &Expire) -> Outcome {
        let outcome = self.cluster.apply(job::Kind::Expire(job.clone()));
        let Outcome::Changes(changes) = &outcome else { return outcome };
        for entity in changes.ground.iter().flat_map(|change| &change.removed) {
            let heap = self.heaps.lying.remove(entity);
            let heap = heap.unwrap_or_else(|| panic!("heap {entity} expired, but did not lie"));
            if job.entities.is_empty() {
                assert!(expires_ms(&heap) <= job.time_ms, "{job:?} was too early for {heap:?}");
                self.tally.expired_heaps += 1;
            } else {
                assert!(job.entities.contains(entity), "{job:?} did not name {heap:?}");
                self.tally.removed_heaps += 1;
            }
            self.books.add(&heap.item, -heap.count);
            self.heaps.expired.insert(*entity, heap);
        }
        outcome
    }

    pub(super) fn check_expiry(&mut self) {
        let now_ms = self.cluster.now_ms;
        self.wait_until("the heaps that are due have expired", |it| {
            it.heaps.lying.values().all(|heap| now_ms < expires_ms(heap))
        });
        self.wait_until("no expired heap is in a view", |it| {
            it.actors.iter().all(|actor| {
                it.cluster.view_of(actor.who).iter().all(|id| !it.heaps.expired.contains_key(id))
            })
        });
    }
}
