//! A set of slots that is emptied at no cost.

use crate::core::simulation::Slot;

#[derive(Default)]
pub struct Marks {
    stamp: u64,
    /// By slot: the stamp at which it was last marked.
    stamps: Vec<u64>,
}

impl Marks {
    pub fn fit(&mut self, slot_count: usize) {
        self.stamps.resize(slot_count, 0);
    }

    pub fn mark_only(&mut self, slots: &[Slot]) {
        self.stamp += 1;
        slots.iter().for_each(|&slot| self.stamps[slot as usize] = self.stamp);
    }

    pub fn has(&self, slot: Slot) -> bool {
        self.stamps[slot as usize] == self.stamp
    }

    /// Returns whether it was marked.
    pub fn unmark(&mut self, slot: Slot) -> bool {
        std::mem::take(&mut self.stamps[slot as usize]) == self.stamp
    }
}
