//! A set of a map's cells, which is filled a run at a time.

use std::ops::Range;

use super::plane::run_area;
use crate::{Cell, Footprint, Grid, bits::WORD_BITS};

#[derive(Clone)]
pub struct Mask {
    width: u32,
    height: u32,
    /// Row by row, with no padding.
    words: Vec<u64>,
}

impl Mask {
    pub fn new(width: u32, height: u32) -> Self {
        Self { width, height, words: vec![0; ((width * height) as usize).div_ceil(WORD_BITS)] }
    }

    /// Adds those cells of a run that are on the map.
    pub fn fill(&mut self, row: i64, columns: Range<i64>) {
        if !(0..self.height.into()).contains(&row) {
            return;
        }
        let width = i64::from(self.width);
        let index = |column: i64| (row * width + column.clamp(0, width)) as usize;
        let (mut start, end) = (index(columns.start), index(columns.end));
        while start < end {
            let count = (WORD_BITS - start % WORD_BITS).min(end - start);
            self.words[start / WORD_BITS] |= u64::MAX >> (WORD_BITS - count) << (start % WORD_BITS);
            start += count;
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word |= other);
    }

    /// `cell` must be on the map.
    pub fn contains(&self, cell: Cell) -> bool {
        let index = cell.y as usize * self.width as usize + cell.x as usize;
        self.words[index / WORD_BITS] >> (index % WORD_BITS) & 1 == 1
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// How many cells are in one and not the other.
    pub fn differences(&self, other: &Self) -> u32 {
        self.words.iter().zip(&other.words).map(|(word, other)| (word ^ other).count_ones()).sum()
    }

    /// How many cells are not in `other`, and the first of them.
    pub fn outside(&self, other: &Self) -> Option<(u32, Cell)> {
        let words = self.words.iter().zip(&other.words).map(|(word, other)| word & !other);
        let (at, word) = words.clone().enumerate().find(|&(_, word)| word != 0)?;
        let index = (at * WORD_BITS) as u32 + word.trailing_zeros();
        let first = Cell::new((index % self.width) as i32, (index / self.width) as i32);
        Some((words.map(u64::count_ones).sum(), first))
    }

    pub fn to_footprint(&self) -> Option<Footprint> {
        let (mut runs, width) = (Vec::new(), self.width as i32);
        for y in 0..self.height as i32 {
            let mut start = 0;
            for x in (0..=width).filter(|&x| x == width || !self.contains(Cell::new(x, y))) {
                runs.extend((start < x).then(|| run_area(y.into(), start.into()..x.into())));
                start = x + 1;
            }
        }
        Footprint::of_runs(runs)
    }

    /// The grid in which these cells, and all but those of `ground`, are blocked.
    pub fn to_grid(&self, ground: Option<&Self>) -> Grid {
        Grid::from_fn(self.width, self.height, |cell| {
            !self.contains(cell) && ground.is_none_or(|ground| ground.contains(cell))
        })
    }
}
