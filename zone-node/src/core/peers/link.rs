//! What one link to a peer has carried. The next link starts from nothing.

use std::mem;

use rustc_hash::FxHashSet;
use tessera_proto::cluster::{
    GhostRemoval, GhostState, Interest, PeerStatus, ghost_change::Kind as Change,
};
use tessera_rules::boundary::EntityId;
use tessera_world::SpaceId;

use crate::core::simulation::{Entity, PerSector, Scene, SectorId, Sectors, Slot};

pub struct Link {
    /// The last status that this node sent.
    pub told: Option<PeerStatus>,
    /// The last status that the peer sent.
    pub status: PeerStatus,
    /// The edition that the peer runs.
    pub edition: u64,
    /// The sectors whose entities the peer wants as ghosts.
    wanted: PerSector<bool>,
    /// The sectors that have become wanted or unwanted since the last tick.
    reconsidered: Vec<SectorId>,
    /// The owned entities that the peer may hold a ghost of.
    shown: FxHashSet<EntityId>,
}

impl Link {
    pub fn new(sectors: &Sectors, edition: u64) -> Self {
        Self {
            told: None,
            status: PeerStatus::default(),
            edition,
            wanted: sectors.table(),
            reconsidered: Vec::new(),
            shown: FxHashSet::default(),
        }
    }

    /// After either side's reload, nothing is wanted and nothing has been shown.
    pub fn restart(&mut self, sectors: &Sectors) {
        let (told, status) = (self.told.take(), mem::take(&mut self.status));
        *self = Self { told, status, ..Self::new(sectors, self.edition) };
    }

    pub fn take_interest(&mut self, Interest { space, added, removed }: Interest) {
        for (tiles, is_wanted) in [(added, true), (removed, false)] {
            for id in tiles.into_iter().map(|tile| SectorId { space: SpaceId(space), tile }) {
                if let Some(wanted) = self.wanted.get_mut(id) {
                    *wanted = is_wanted;
                    self.reconsidered.push(id);
                }
            }
        }
    }

    pub fn take_reconsidered(&mut self) -> Vec<SectorId> {
        mem::take(&mut self.reconsidered)
    }

    pub fn wants(&self, entity: &Entity) -> bool {
        self.wanted[entity.sector]
    }

    /// What the peer must be told of the entity at the end of this tick, if anything.
    pub fn news_of(&mut self, scene: &Scene, slot: Slot) -> Option<Change> {
        let (entity, changes) = (&scene[slot], scene.changes_of(slot));
        if !entity.is_owned() {
            return None;
        }
        if changes.removed {
            return self.hide(entity, GhostRemoval::Destroyed);
        }
        if !self.wants(entity) {
            return self.hide(entity, GhostRemoval::OutOfRange);
        }
        let is_stale =
            changes.motion || changes.properties || !self.shown.contains(&entity.body.id);
        is_stale.then(|| self.show(entity)).flatten()
    }

    /// The entity's state, if the peer wants it.
    pub fn show(&mut self, entity: &Entity) -> Option<Change> {
        let body = &entity.body;
        self.wants(entity).then(|| {
            self.shown.insert(body.id);
            Change::State(GhostState {
                space: body.space.0,
                archetype: body.archetype.0,
                motion: Some((&body.motion).into()),
                properties: body.properties.all().to_vec(),
            })
        })
    }

    /// The entity's removal, if the peer has been shown it.
    pub fn hide(&mut self, entity: &Entity, reason: GhostRemoval) -> Option<Change> {
        self.shown.remove(&entity.body.id).then_some(Change::Removal(reason.into()))
    }
}
