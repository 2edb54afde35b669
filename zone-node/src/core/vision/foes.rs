//! Whom a player fights. These are in its view, and never kept waiting, however large the crowd.

use tessera_rules::boundary::{Body, EntityId};

use super::View;
use crate::core::simulation::{Scene, Slot};

/// How long a foe stays one after its last hit, unless either still has the other as its target.
const FOE_MS: u64 = 10_000;
/// Past this, the one that has been quiet longest is forgotten.
const FOES_MAX: usize = 64;

/// Each with when it was last noted, the oldest first.
#[derive(Default)]
pub struct Foes(Vec<(EntityId, u64)>);

impl Foes {
    pub fn contains(&self, entity: EntityId) -> bool {
        self.ids().any(|foe| foe == entity)
    }

    pub fn ids(&self) -> impl Iterator<Item = EntityId> {
        self.0.iter().map(|&(foe, _)| foe)
    }

    pub fn forget_past(&mut self, now_ms: u64, me: &Body, scene: &Scene) {
        self.0.retain(|&(foe, noted_ms)| {
            let targets_me = |slot| scene[slot].body.target() == Some(me.id);
            now_ms < noted_ms + FOE_MS
                || me.target() == Some(foe)
                || scene.slot_of(foe).is_some_and(targets_me)
        });
    }
}

impl View {
    /// A fight may be older than the view.
    pub(super) fn note_foes_among(
        &mut self,
        now_ms: u64,
        me: &Body,
        scene: &Scene,
        slots: &[Slot],
    ) {
        let others = slots.iter().map(|&slot| &scene[slot].body);
        let attackers = others.filter(|other| other.target() == Some(me.id)).map(|other| other.id);
        attackers.chain(me.target()).for_each(|foe| self.note_foe(now_ms, foe));
    }

    pub fn note_foe(&mut self, now_ms: u64, foe: EntityId) {
        let foes = &mut self.foes.0;
        let place = foes.iter().position(|&(other, _)| other == foe);
        self.must_look |= place.is_none();
        if let Some(place) = place.or((foes.len() == FOES_MAX).then_some(0)) {
            foes.remove(place);
        }
        foes.push((foe, now_ms));
    }
}

/// Each entity that may have got a new target in this tick, with that target, and the reverse.
pub fn new_foes(scene: &Scene) -> impl Iterator<Item = (Slot, EntityId)> {
    let pairs = scene.changed().iter().filter_map(|&slot| {
        let (body, changes) = (&scene[slot].body, scene.changes_of(slot));
        let target = (changes.properties || changes.arrived).then(|| body.target())??;
        Some([Some((slot, target)), scene.slot_of(target).map(|it| (it, body.id))])
    });
    pairs.flatten().flatten()
}
