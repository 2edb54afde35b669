//! The sectors whose ghosts this node needs: those around its zones and its own entities.

use std::collections::BTreeMap;

use tessera_proto::cluster::Interest;

use crate::core::simulation::{PerSector, SectorId, Sectors};

#[derive(Clone, Copy, Default)]
struct Need {
    /// The sector overlaps a zone of this node.
    is_home: bool,
    /// It is home, or holds an own entity.
    is_held: bool,
    /// How many of the sectors around it are held.
    held_near: u8,
    is_announced: bool,
}

pub struct Interests {
    needs: PerSector<Need>,
    /// Sectors whose `held_near` has changed since the last announcement.
    touched: Vec<SectorId>,
}

impl Interests {
    pub fn new(sectors: &Sectors) -> Self {
        Self { needs: sectors.table(), touched: Vec::new() }
    }

    pub fn set_home(&mut self, sectors: &Sectors, id: SectorId, is_home: bool) {
        self.needs[id].is_home = is_home;
        self.reconsider(sectors, id);
    }

    pub fn reconsider(&mut self, sectors: &Sectors, id: SectorId) {
        let need = &mut self.needs[id];
        let is_held = need.is_home || sectors[id].owned > 0;
        if need.is_held != is_held {
            need.is_held = is_held;
            for near in sectors.around(id) {
                let held_near = &mut self.needs[near].held_near;
                *held_near = held_near.strict_add_signed(if is_held { 1 } else { -1 });
                self.touched.push(near);
            }
        }
    }

    /// The changes that peers have yet to be told.
    pub fn take_changes(&mut self) -> Vec<Interest> {
        let changes = self.touched.drain(..).filter_map(|id| {
            let need = &mut self.needs[id];
            let is_needed = need.held_near > 0;
            (std::mem::replace(&mut need.is_announced, is_needed) != is_needed)
                .then_some((id, is_needed))
        });
        by_space(changes)
    }

    /// What peers have been told so far.
    pub fn announced(&self, sectors: &Sectors) -> Vec<Interest> {
        by_space(sectors.ids().filter(|&id| self.needs[id].is_announced).map(|id| (id, true)))
    }
}

fn by_space(changes: impl Iterator<Item = (SectorId, bool)>) -> Vec<Interest> {
    let mut interests = BTreeMap::new();
    for (SectorId { space, tile }, is_needed) in changes {
        let interest =
            interests.entry(space).or_insert(Interest { space: space.0, ..Interest::default() });
        if is_needed { &mut interest.added } else { &mut interest.removed }.push(tile);
    }
    interests.into_values().collect()
}
