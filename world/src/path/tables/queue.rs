//! A*'s bookkeeping over numbered corners: no hashing, and nothing to wipe between searches.

use std::{cmp::Reverse, collections::BinaryHeap, iter};

use super::{LENGTH_MAX, Length, corners::Corner, jumps::Arrival};

/// A way from the start, whose last leg goes diagonally and then straight from `parent`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Way {
    pub arrival: Arrival,
    pub length: Length,
    /// `None` for the start.
    pub parent: Option<Corner>,
}

/// Grows to the largest map searched.
#[derive(Debug, Default)]
pub(in crate::path) struct Queue {
    /// Where each corner is in `visits`. It is stale unless the visit there is to that corner.
    slots: Vec<u32>,
    visits: Vec<Visit>,
    /// Each entry has the estimate for a whole path in its high half, and a visit's slot in its low
    /// half.
    heap: BinaryHeap<Reverse<u64>>,
    /// The slots whose estimate is `least_estimate`. The latest is the likeliest to lead on.
    ties: Vec<u32>,
    least_estimate: Length,
}

#[derive(Debug)]
struct Visit {
    way: Way,
    /// The least that is left to the goal.
    bound: Length,
    is_expanded: bool,
}

impl Queue {
    pub(super) fn reset(&mut self, corner_count: usize) {
        self.slots.resize(corner_count.max(self.slots.len()), 0);
        self.visits.clear();
        self.heap.clear();
        self.ties.clear();
        self.least_estimate = 0;
    }

    /// Keeps the way unless one is known that is no longer. Asks for a corner's bound only once.
    #[inline(always)]
    pub(super) fn offer(&mut self, way: Way, bound: impl FnOnce() -> Length) {
        let corner = way.arrival.corner();
        let slot = &mut self.slots[corner as usize];
        let known = self.visits.get_mut(*slot as usize);
        let bound = match known.filter(|visit| visit.way.arrival.corner() == corner) {
            Some(visit) if visit.way.length <= way.length => return,
            Some(visit) => {
                visit.way = way;
                visit.bound
            }
            None => {
                let bound = bound();
                *slot = self.visits.len() as u32;
                self.visits.push(Visit { way, bound, is_expanded: false });
                bound
            }
        };
        match way.length + bound {
            estimate if estimate == self.least_estimate => self.ties.push(*slot),
            estimate => self.heap.push(Reverse(u64::from(estimate) << 32 | u64::from(*slot))),
        }
    }

    /// The way with the least estimate, unless that is past [`LENGTH_MAX`].
    #[inline]
    pub(super) fn pop(&mut self) -> Option<Way> {
        loop {
            let slot = self.ties.pop().or_else(|| {
                let Reverse(entry) = self.heap.pop()?;
                self.least_estimate = (entry >> 32) as Length;
                (self.least_estimate < LENGTH_MAX).then_some(entry as u32)
            })?;
            let visit = &mut self.visits[slot as usize];
            if !std::mem::replace(&mut visit.is_expanded, true) {
                return Some(visit.way);
            }
        }
    }

    /// `last`, its parent, and so on back.
    pub(super) fn trail(&self, last: Corner) -> impl Iterator<Item = Corner> {
        iter::successors(Some(last), |&corner| {
            self.visits[self.slots[corner as usize] as usize].way.parent
        })
    }
}
