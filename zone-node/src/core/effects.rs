//! Gets each effect to its target's owner, exactly once while the nodes on its way live.

use tessera_proto::cluster::{Effect, mail};
use tessera_rules::boundary::Stimulus;

use super::{ZoneCore, player::Stage, scene::Owner};

/// An effect follows a player through a few hand-offs at most. More is a loop.
const HOPS_MAX: u32 = 16;
/// Kept for a player that is between nodes. Minutes of a hard fight; later ones are dropped.
const HELD_MAX: usize = 4096;

impl ZoneCore {
    /// Also those that these give rise to.
    pub(super) fn deliver_effects(&mut self) {
        while let Some(effect) = self.effects.pop_front() {
            self.deliver(effect);
        }
    }

    fn deliver(&mut self, effect: Effect) {
        let slot = self.scene.slot_of(effect.target);
        let next_node = match slot.map(|slot| (slot, self.scene[slot].owner)) {
            Some((slot, Owner::Here)) => {
                let player = self
                    .actors
                    .character_of(slot)
                    .and_then(|character| self.players.get_mut(&character));
                match (player.map(|player| &mut player.stage), effect.kind) {
                    (Some(Stage::HandingOff { effects, .. }), _) => hold(effects, effect),
                    (Some(Stage::Playing) | None, Some(kind))
                        if self.actors.get(slot).is_some() =>
                    {
                        self.stimulate(slot, Stimulus::Effect(kind));
                    }
                    _ => {}
                }
                return;
            }
            Some((_, Owner::Peer { node, .. })) => Some(node),
            None => self.forwarding.get(&effect.target).map(|(node, _)| *node),
        };
        if let Some(loading) =
            self.loading.values_mut().find(|loading| loading.arriving == Some(effect.target))
        {
            hold(&mut loading.effects, effect);
        } else if let Some(node) = next_node.filter(|_| effect.hops < HOPS_MAX) {
            self.post(node, mail::Kind::Effect(Effect { hops: effect.hops + 1, ..effect }));
        }
    }
}

fn hold(held: &mut Vec<Effect>, effect: Effect) {
    if held.len() < HELD_MAX {
        held.push(effect);
    }
}
