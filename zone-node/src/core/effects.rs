//! Gets each effect to its target's owner, exactly once while the nodes on its way live.

use tessera_proto::{
    cluster::{RoutedEffect, mail},
    game::effect,
};
use tessera_rules::boundary::{EntityId, Stimulus};

use super::{
    ZoneCore,
    scene::{Owner, Slot},
};

/// An effect follows an entity through a few hand-offs at most. More is a loop.
const HOPS_MAX: u32 = 16;
/// Kept for an entity that is between nodes. Minutes of a hard fight; later ones are dropped.
pub const HELD_MAX: usize = 4096;

impl ZoneCore {
    /// Also those that these give rise to.
    pub(super) fn deliver_effects(&mut self) {
        while let Some(effect) = self.effects.pop_front() {
            self.deliver(effect);
        }
    }

    /// For an entity that is about to leave this node, or to arrive.
    pub(super) fn hold_effects(&mut self, entity: EntityId) {
        self.held_effects.entry(entity).or_default();
    }

    pub(super) fn release_effects(&mut self, entity: EntityId) {
        self.effects.extend(self.held_effects.remove(&entity).unwrap_or_default());
    }

    fn apply_effect(&mut self, slot: Slot, kind: effect::Kind) {
        let kind = match (kind, self.actors.character_of(slot)) {
            (effect::Kind::Reward(kill), Some(character)) => {
                let Some(kill) = self.player(character).queue.hold_kill(kill) else { return };
                effect::Kind::Reward(kill)
            }
            (kind, _) => kind,
        };
        if let effect::Kind::Hit(blow) = &kind {
            self.note_foe(slot, blow.source);
        }
        self.stimulate(slot, Stimulus::Effect(kind));
    }

    fn deliver(&mut self, effect: RoutedEffect) {
        if let Some(held) = self.held_effects.get_mut(&effect.target) {
            let has_room = held.len() < HELD_MAX;
            self.tally.dropped_effects += u64::from(!has_room);
            return held.extend(has_room.then_some(effect));
        }
        let next_node =
            match self.scene.slot_of(effect.target).map(|slot| (slot, self.scene[slot].owner)) {
                Some((slot, Owner::Here)) => {
                    if let Some(kind) = effect
                        .effect
                        .and_then(|it| it.kind)
                        .filter(|_| self.actors.get(slot).is_some() && !self.is_frozen(slot))
                    {
                        self.apply_effect(slot, kind);
                    }
                    return;
                }
                Some((_, Owner::Peer { node, .. })) => Some(node),
                None => self.forwarding.get(&effect.target).map(|(node, _)| *node),
            };
        if let Some(node) = next_node.filter(|&node| node != self.node && effect.hops < HOPS_MAX) {
            self.post(node, mail::Kind::Effect(RoutedEffect { hops: effect.hops + 1, ..effect }));
        }
    }
}
