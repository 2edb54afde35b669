//! With solid bodies: the cells that each creature, owned or ghost, is in or about to enter.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tessera_world::{Cell, SpaceId};

use super::scene::Slot;

pub type Cells = SmallVec<[Cell; 4]>;

/// A cell has several holders only if an owned entity and a ghost took it at the same moment.
#[derive(Default)]
pub struct Holds {
    holders: FxHashMap<(SpaceId, Cell), SmallVec<[Slot; 2]>>,
    /// By slot.
    held: Vec<(SpaceId, Cells)>,
}

impl Holds {
    pub fn holders(&self, space: SpaceId, cell: Cell) -> &[Slot] {
        self.holders.get(&(space, cell)).map_or(&[], |holders| holders)
    }

    pub fn is_held_by_another(&self, space: SpaceId, cell: Cell, me: Option<Slot>) -> bool {
        self.holders(space, cell).iter().any(|&holder| Some(holder) != me)
    }

    /// Replaces the cells that the entity held. `cells` must not name a cell twice.
    pub fn set(&mut self, slot: Slot, space: SpaceId, cells: Cells) {
        if self.held.len() <= slot as usize {
            if cells.is_empty() {
                return;
            }
            self.held.resize(slot as usize + 1, (space, Cells::new()));
        }
        let held = &mut self.held[slot as usize];
        if (held.0, &held.1) == (space, &cells) {
            return;
        }
        for &cell in &held.1 {
            let holders = self.holders.get_mut(&(held.0, cell)).expect("it was held");
            holders.retain(|holder| *holder != slot);
            if holders.is_empty() {
                self.holders.remove(&(held.0, cell));
            }
        }
        for &cell in &cells {
            self.holders.entry((space, cell)).or_default().push(slot);
        }
        *held = (space, cells);
    }
}
