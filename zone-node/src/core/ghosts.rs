//! Read-only copies of other nodes' entities. A link is ordered, so only news from different
//! owners can cross, and the epoch settles that.

use tessera_proto::cluster::{GhostChange, GhostRemoval, GhostState, ghost_change::Kind as Change};
use tessera_rules::boundary::{Body, EntityId, Properties};
use tessera_world::{ArchetypeId, Motion, SpaceId};

use super::{
    Alarm, NodeId, ZoneCore,
    actors::Role,
    scene::{Owner, Slot},
};

/// How long a ghost outlives its link, or waits for its next owner to speak.
const OWNERLESS_MS: u64 = 3000;
/// News that is later still makes a ghost again, which its sender's own removal then ends.
const TOMBSTONE_MS: u64 = 5000;

impl ZoneCore {
    pub(super) fn receive_ghost(
        &mut self,
        from: NodeId,
        GhostChange { entity, epoch, kind }: GhostChange,
    ) {
        let slot = self.scene.slot_of(entity);
        let buried_epoch = || self.tombstones.get(&entity).map(|(epoch, _)| *epoch);
        if slot
            .map(|slot| self.scene[slot].epoch)
            .or_else(buried_epoch)
            .is_some_and(|known| epoch < known)
        {
            return;
        }
        if let Some(slot) = slot.filter(|&slot| self.scene[slot].is_owned()) {
            // The next owner has outrun the answer to our own commit, and so proves it.
            if epoch == self.scene[slot].epoch || !self.concede(slot) {
                return;
            }
        }
        match (kind, slot) {
            (Some(Change::State(state)), _) => {
                if let Some(body) = self.ghost_body(entity, state) {
                    self.put_body(body, epoch, Owner::Peer { node: from, expiry: None });
                }
            }
            (Some(Change::Removal(reason)), Some(slot)) if reason == GhostRemoval::Moved as i32 => {
                self.await_owner(slot, from, epoch);
            }
            (Some(Change::Removal(reason)), _) => {
                if let Some(slot) = slot {
                    self.remove_body(slot, reason == GhostRemoval::Destroyed as i32);
                }
                self.bury(entity, epoch);
            }
            (None, _) => {}
        }
    }

    /// Makes an own entity a ghost, since another has it at a later epoch. Returns false if that
    /// cannot be.
    fn concede(&mut self, slot: Slot) -> bool {
        match self.actors.get(slot).map(|actor| actor.role) {
            Some(Role::Player(character)) => self.confirm_hand_off(character),
            Some(Role::Monster { spawner }) => {
                self.confirm_herd_passed(self.zone_of_spawner(spawner))
            }
            Some(Role::Projectile) => false,
            None => {
                self.concede_ground_item(slot);
                true
            }
        }
    }

    /// Adds the body, or brings its ghost up to date in place, so that watchers notice no change
    /// of owner.
    pub(super) fn put_body(&mut self, body: Body, epoch: u64, owner: Owner) -> Slot {
        let Some(slot) = self.scene.slot_of(body.id) else {
            let slot = self.scene.insert(self.now_ms, body, epoch, owner);
            self.hold_cells(slot);
            return slot;
        };
        self.cancel_expiry(slot);
        self.scene.set_owner(slot, epoch, owner);
        self.scene.set_motion(self.now_ms, slot, body.space, body.motion);
        self.scene.edit_properties(slot, |held| held.replace(body.properties.into()));
        self.hold_cells(slot);
        slot
    }

    /// Keeps the entity as a ghost for a while, in the hope that its owner speaks.
    pub(super) fn await_owner(&mut self, slot: Slot, node: NodeId, epoch: u64) {
        self.cancel_expiry(slot);
        let expiry = Some(self.timers.set(self.now_ms + OWNERLESS_MS, Alarm::GhostExpired(slot)));
        self.scene.set_owner(slot, epoch, Owner::Peer { node, expiry });
    }

    pub(super) fn remove_body(&mut self, slot: Slot, destroyed: bool) {
        self.cancel_expiry(slot);
        self.scene.remove(slot, destroyed);
        self.hold_cells(slot);
    }

    /// Takes an own entity out of the world for good.
    pub(super) fn destroy_body(&mut self, slot: Slot) {
        self.bury(self.scene[slot].body.id, self.scene[slot].epoch);
        self.remove_body(slot, true);
    }

    pub(super) fn ghosts_from(&self, peer: NodeId) -> Vec<Slot> {
        let ghosts = self
            .scene
            .iter()
            .filter(|(_, entity)| matches!(entity.owner, Owner::Peer { node, .. } if node == peer));
        ghosts.map(|(slot, _)| slot).collect()
    }

    /// Keeps an earlier owner's late news from bringing the entity back.
    fn bury(&mut self, entity: EntityId, epoch: u64) {
        if epoch > 0 {
            let timer =
                self.timers.set(self.now_ms + TOMBSTONE_MS, Alarm::TombstoneExpired(entity));
            if let Some((_, earlier)) = self.tombstones.insert(entity, (epoch, timer)) {
                self.timers.cancel(earlier);
            }
        }
    }

    fn cancel_expiry(&mut self, slot: Slot) {
        if let Owner::Peer { expiry: Some(timer), .. } = self.scene[slot].owner {
            self.timers.cancel(timer);
        }
    }

    fn ghost_body(&self, id: EntityId, state: GhostState) -> Option<Body> {
        self.world.spaces.get(state.space as usize)?;
        self.world.archetypes.get(state.archetype as usize)?;
        Some(Body {
            id,
            archetype: ArchetypeId(state.archetype),
            space: SpaceId(state.space),
            motion: Motion::try_from(&state.motion?).ok()?,
            properties: Properties::from(state.properties),
        })
    }
}
