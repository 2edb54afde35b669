//! Effects on their way to their targets. Each arrives exactly once, as long as the nodes on its way
//! live.

use std::collections::{BTreeMap, VecDeque};

use tessera_proto::{cluster::RoutedEffect, game};
use tessera_rules::boundary::{Effect, EntityId};
use tessera_runtime::metrics::QueueStats;

use crate::core::{io::NodeId, timers::ExpiringMap};

/// The effects that are held for one entity. That is minutes of a hard fight; later ones are dropped.
const HELD_MAX: usize = 4096;
/// How long effects for an entity are passed on after it has gone, even if it has no ghost here.
const FORWARDING_MS: u64 = 30_000;

#[derive(Default)]
pub struct Effects {
    /// These are delivered before the event or tick that raised them ends.
    queue: VecDeque<RoutedEffect>,
    /// For entities that are being handed off, to this node or from it.
    held: BTreeMap<EntityId, Vec<RoutedEffect>>,
    /// Where the entities that have lately been handed off went.
    forwarding: ExpiringMap<EntityId, NodeId>,
    dropped: u64,
}

impl Effects {
    pub fn send(&mut self, target: EntityId, effect: Effect) {
        self.push(RoutedEffect {
            target,
            hops: 0,
            effect: Some(game::Effect { kind: Some(effect) }),
        });
    }

    pub fn push(&mut self, effect: RoutedEffect) {
        self.queue.push_back(effect);
    }

    pub fn expire_forwarding(&mut self, now_ms: u64) {
        self.forwarding.expire(now_ms);
    }

    pub fn held_queue(&self) -> QueueStats {
        QueueStats::fullest(
            "held_effects",
            self.held.values().map(Vec::len),
            HELD_MAX,
            self.dropped,
        )
    }

    /// The next effect whose target's effects are not being held.
    pub(super) fn next(&mut self) -> Option<RoutedEffect> {
        loop {
            let effect = self.queue.pop_front()?;
            match self.held.get_mut(&effect.target) {
                None => return Some(effect),
                Some(held) if held.len() < HELD_MAX => held.push(effect),
                Some(_) => self.dropped += 1,
            }
        }
    }

    pub(super) fn hold(&mut self, entity: EntityId) {
        self.held.entry(entity).or_default();
    }

    pub(super) fn release(&mut self, entity: EntityId) {
        self.queue.extend(self.held.remove(&entity).unwrap_or_default());
    }

    /// The entity has been handed to `node`. Its held effects follow it, and so do later ones.
    pub(super) fn forward(&mut self, entity: EntityId, node: NodeId, now_ms: u64) {
        self.forwarding.insert(entity, node, now_ms + FORWARDING_MS);
        self.release(entity);
    }

    pub(super) fn forwarded_to(&self, entity: EntityId) -> Option<NodeId> {
        self.forwarding.get(entity)
    }
}
