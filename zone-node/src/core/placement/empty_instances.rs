//! Finds which of this node's instances are empty, and when each is to close.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::cluster::CloseInstance;
use tessera_world::Sharing;

use super::Membership;
use crate::core::simulation::Simulation;

/// An instance that has just opened looks empty until its node has heard of the first player.
const EMPTY_MS_MIN: u64 = 3000;

/// Each set holds instance ids, as of the last tick.
#[derive(Default)]
pub struct EmptyInstances {
    empty: BTreeMap<u64, Emptiness>,
    occupied: BTreeSet<u64>,
    /// Those whose closing job is in flight.
    closing: BTreeSet<u64>,
}

#[derive(Clone, Copy)]
struct Emptiness {
    since_ms: u64,
    /// This node saw the last player go.
    was_left: bool,
}

impl EmptyInstances {
    /// By id, the time since which each has been empty.
    pub fn known(&self, now_ms: u64) -> BTreeMap<u64, u64> {
        let is_known = |it: &Emptiness| it.was_left || it.since_ms + EMPTY_MS_MIN <= now_ms;
        self.empty
            .iter()
            .filter(|(_, it)| is_known(it))
            .map(|(&id, it)| (id, it.since_ms))
            .collect()
    }

    /// Gives the jobs to send, and whether an instance has just been left or entered again.
    pub fn review(
        &mut self,
        simulation: &Simulation,
        membership: &Membership,
        edition: u64,
    ) -> (Vec<CloseInstance>, bool) {
        let (world, now_ms, node) = (simulation.world(), simulation.now_ms(), membership.node);
        let (mut empty, mut occupied) = (BTreeMap::new(), BTreeSet::new());
        let (mut due, mut has_news) = (Vec::new(), false);
        for open in membership.roster.instances.iter().filter(|open| open.node == node) {
            let wait_ms = match world.space_id(&open.space) {
                Some(copy) if simulation.scene().sectors.is_watched(copy) => {
                    occupied.insert(open.id);
                    continue;
                }
                Some(copy) => match world[world.original(copy)].sharing {
                    Sharing::Instanced { closes_after_ms, .. } => closes_after_ms,
                    _ => 0,
                },
                // The space may be one of an edition that this node has yet to load.
                None if edition < membership.roster.edition => continue,
                None => 0,
            };
            let was_left = self.occupied.contains(&open.id);
            has_news |= was_left;
            let emptiness =
                *self.empty.get(&open.id).unwrap_or(&Emptiness { since_ms: now_ms, was_left });
            let empty_since_ms = emptiness.since_ms;
            if now_ms < empty_since_ms + wait_ms.max(EMPTY_MS_MIN) {
                empty.insert(open.id, emptiness);
            } else if self.closing.insert(open.id) {
                due.push(CloseInstance { node, instance: open.id, empty_since_ms });
            }
        }
        has_news |= occupied.iter().any(|id| self.empty.contains_key(id));
        (self.empty, self.occupied) = (empty, occupied);
        (due, has_news)
    }

    pub fn finish_closing(&mut self, id: u64) {
        self.closing.remove(&id);
    }
}
