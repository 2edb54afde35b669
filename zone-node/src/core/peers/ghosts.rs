//! Who owns each entity of the simulation, and at which epoch. A ghost is a read-only copy of
//! another node's entity. A link is ordered, so only news from different owners can cross, and the
//! higher epoch wins.

use std::collections::BTreeMap;

use tessera_proto::cluster::{GhostChange, GhostRemoval, GhostState, ghost_change::Kind as Change};
use tessera_rules::boundary::{Body, EntityId, Properties};
use tessera_world::{ArchetypeId, Motion, SpaceId, World};

use crate::core::{
    io::NodeId,
    simulation::{Scene, Simulation, Slot},
    timers::ExpiringMap,
    zone::ZoneId,
};

/// How long a ghost outlives its link, or waits for news from its next owner.
const OWNERLESS_MS: u64 = 3000;
/// News that comes later than this makes a ghost again, until its sender's own removal ends it.
const TOMBSTONE_MS: u64 = 5000;

pub struct Ghosts {
    node: NodeId,
    /// By slot.
    owners: Vec<Owner>,
    /// The epoch that a new monster of each spawn group gets.
    group_epochs: BTreeMap<ZoneId, u64>,
    /// For entities lately removed, the epoch below which news of them is stale.
    tombstones: ExpiringMap<EntityId, u64>,
}

#[derive(Clone, Copy, Default)]
struct Owner {
    node: NodeId,
    epoch: u64,
}

/// A ghost or a ground item, on its way to the next edition's simulation.
pub struct PackedGhost {
    body: Body,
    owner: Owner,
}

impl Ghosts {
    pub fn new(node: NodeId) -> Self {
        Self {
            node,
            owners: Vec::new(),
            group_epochs: BTreeMap::new(),
            tombstones: ExpiringMap::default(),
        }
    }

    pub fn epoch_of(&self, slot: Slot) -> u64 {
        self.owners[slot as usize].epoch
    }

    pub fn owner_of(&self, slot: Slot) -> NodeId {
        self.owners[slot as usize].node
    }

    pub fn own(&mut self, slot: Slot, epoch: u64) {
        self.set_owner(slot, Owner { node: self.node, epoch });
    }

    pub fn own_group(&mut self, zone: ZoneId, epoch: u64) {
        self.group_epochs.insert(zone, epoch);
    }

    pub fn group_epoch(&self, zone: ZoneId) -> u64 {
        self.group_epochs[&zone]
    }

    /// Whether this node already knows the entity at a later epoch.
    pub fn is_stale(&self, scene: &Scene, change: &GhostChange) -> bool {
        let known = scene.slot_of(change.entity).map(|slot| self.epoch_of(slot));
        known
            .or_else(|| self.tombstones.get(change.entity))
            .is_some_and(|known| change.epoch < known)
    }

    /// The change must not be stale, and the entity must not be owned here.
    pub fn apply(&mut self, simulation: &mut Simulation, from: NodeId, change: GhostChange) {
        let GhostChange { entity, epoch, kind } = change;
        match (kind, simulation.scene().slot_of(entity)) {
            (Some(Change::State(state)), _) => {
                if let Some(body) = ghost_body(simulation.world(), entity, state) {
                    self.set_owner(simulation.put_ghost(body), Owner { node: from, epoch });
                }
            }
            (Some(Change::Removal(reason)), Some(slot)) if reason == GhostRemoval::Moved as i32 => {
                self.await_owner(simulation, slot, from, epoch);
            }
            (Some(Change::Removal(reason)), slot) => {
                if let Some(slot) = slot {
                    simulation.remove_ghost(slot, reason == GhostRemoval::Destroyed as i32);
                }
                self.bury(simulation.now_ms(), entity, epoch);
            }
            (None, _) => {}
        }
    }

    /// Keeps the entity as a ghost for a short while, in which its owner is to send news of it.
    pub fn await_owner(
        &mut self,
        simulation: &mut Simulation,
        slot: Slot,
        node: NodeId,
        epoch: u64,
    ) {
        simulation.make_ghost(slot, simulation.now_ms() + OWNERLESS_MS);
        self.set_owner(slot, Owner { node, epoch });
    }

    /// The peer's ghosts go, unless it sends them again soon.
    pub fn doubt_peer(&mut self, simulation: &mut Simulation, node: NodeId) {
        for slot in self.ghosts_from(simulation.scene(), node) {
            self.await_owner(simulation, slot, node, self.epoch_of(slot));
        }
    }

    /// The peer has died, and its entities with it.
    pub fn forget_peer(&self, simulation: &mut Simulation, node: NodeId) {
        for slot in self.ghosts_from(simulation.scene(), node) {
            simulation.remove_ghost(slot, true);
        }
    }

    /// Keeps an earlier owner's late news from bringing a removed entity back. Projectiles have
    /// epoch 0 and never change owner, so they need no tombstone.
    pub fn bury(&mut self, now_ms: u64, entity: EntityId, epoch: u64) {
        if epoch > 0 {
            self.tombstones.insert(entity, epoch, now_ms + TOMBSTONE_MS);
        }
    }

    pub fn expire_tombstones(&mut self, now_ms: u64) {
        self.tombstones.expire(now_ms);
    }

    pub fn extract_all(&self, simulation: &Simulation, next: &World) -> Vec<PackedGhost> {
        let bodies = simulation.translate_passive_bodies(next);
        bodies.map(|(slot, body)| PackedGhost { body, owner: self.owners[slot as usize] }).collect()
    }

    /// They stay for a moment, so that nothing flickers while their owners send them again.
    pub fn insert_all(&mut self, simulation: &mut Simulation, ghosts: Vec<PackedGhost>) {
        for PackedGhost { body, owner } in ghosts {
            let slot = simulation.put_ghost(body);
            self.await_owner(simulation, slot, owner.node, owner.epoch);
        }
    }

    fn ghosts_from(&self, scene: &Scene, node: NodeId) -> Vec<Slot> {
        let ghosts = scene.iter().filter(|(_, entity)| !entity.is_owned());
        ghosts.map(|(slot, _)| slot).filter(|&slot| self.owner_of(slot) == node).collect()
    }

    fn set_owner(&mut self, slot: Slot, owner: Owner) {
        self.owners.resize(self.owners.len().max(slot as usize + 1), Owner::default());
        self.owners[slot as usize] = owner;
    }
}

fn ghost_body(world: &World, id: EntityId, state: GhostState) -> Option<Body> {
    world.spaces.get(state.space as usize)?;
    world.archetypes.get(state.archetype as usize)?;
    Some(Body {
        id,
        archetype: ArchetypeId(state.archetype),
        space: SpaceId(state.space),
        motion: Motion::try_from(&state.motion?).ok()?,
        properties: Properties::from(state.properties),
    })
}
