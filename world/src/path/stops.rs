//! Where a straight run has to stop, as a bit per cell and direction, so that a scan covers 64
//! cells at a time.

use super::octile::Direction;
use crate::{
    Cell, Grid,
    bits::{BitRows, WORD_BITS},
};

/// A run stops at a blocked cell, and at a jump point: a cell where a wall beside the run has just
/// ended, so that a shortest path may turn there.
pub(super) struct Stops {
    rows: Lanes,
    columns: Lanes,
}

impl Stops {
    pub fn new(grid: &Grid) -> Self {
        let (width, height) = (grid.width() as usize, grid.height() as usize);
        let columns = BitRows::from_fn(height, width, |y, x| grid.rows().get(x, y));
        Self {
            rows: Lanes::new(grid.rows(), width, height),
            columns: Lanes::new(&columns, height, width),
        }
    }

    /// The steps from `from` to the next stop, or else to the first cell off the map.
    #[inline]
    pub fn steps_to_next(&self, from: Cell, direction: Direction) -> i32 {
        match direction.dy {
            0 => self.rows.steps_to_next(from.x, from.y, direction.dx),
            _ => self.columns.steps_to_next(from.y, from.x, direction.dy),
        }
    }
}

/// The stops of all rows, or of all columns.
struct Lanes {
    length: i32,
    forward: BitRows,
    backward: BitRows,
}

impl Lanes {
    fn new(walkable: &BitRows, length: usize, count: usize) -> Self {
        // `behind` gives, for each cell of a word, the bit of the cell that a run has just left.
        let stops = |behind: fn(&[u64], usize) -> u64| {
            BitRows::from_words(length, count, |word, lane| {
                let beside = [lane.wrapping_sub(1), lane + 1];
                let beside = beside.into_iter().filter(|&lane| lane < count);
                let openings = beside
                    .map(|lane| walkable.row(lane))
                    .fold(0, |openings, lane| openings | lane[word] & !behind(lane, word));
                !walkable.row(lane)[word] | openings
            })
        };
        Self { length: length as i32, forward: stops(cells_before), backward: stops(cells_after) }
    }

    #[inline]
    fn steps_to_next(&self, position: i32, lane: i32, sign: i32) -> i32 {
        let (at, lane) = (position as usize, lane as usize);
        if sign > 0 {
            self.forward.next_set(at, lane).map_or(self.length, |stop| stop as i32) - position
        } else {
            position - self.backward.previous_set(at, lane).map_or(-1, |stop| stop as i32)
        }
    }
}

fn cells_before(lane: &[u64], word: usize) -> u64 {
    lane[word] << 1 | word.checked_sub(1).map_or(0, |before| lane[before] >> (WORD_BITS - 1))
}

fn cells_after(lane: &[u64], word: usize) -> u64 {
    lane[word] >> 1 | lane.get(word + 1).map_or(0, |after| after << (WORD_BITS - 1))
}
