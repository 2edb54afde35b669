//! A rectangle of bits whose rows can be searched a word at a time.

pub(crate) const WORD_BITS: usize = u64::BITS as usize;

/// Each row starts a word, and the bits past its end are zero.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct BitRows {
    words_per_row: usize,
    words: Vec<u64>,
}

impl BitRows {
    /// Asks for each `(column, row)` once, row by row.
    pub fn from_fn(columns: usize, rows: usize, mut bit: impl FnMut(usize, usize) -> bool) -> Self {
        Self::from_words(columns, rows, |word, row| {
            let first = word * WORD_BITS;
            let count = WORD_BITS.min(columns - first);
            (0..count).fold(0, |bits, i| bits | u64::from(bit(first + i, row)) << i)
        })
    }

    /// Asks for each `(word of the row, row)` once, and ignores bits past the end of a row.
    pub fn from_words(
        columns: usize,
        rows: usize,
        mut word: impl FnMut(usize, usize) -> u64,
    ) -> Self {
        let words_per_row = columns.div_ceil(WORD_BITS);
        let mut words = Vec::with_capacity(words_per_row * rows);
        for row in 0..rows {
            words.extend((0..words_per_row).map(|index| {
                let spare_bits = ((index + 1) * WORD_BITS).saturating_sub(columns);
                word(index, row) & (u64::MAX >> spare_bits)
            }));
        }
        Self { words_per_row, words }
    }

    pub fn row(&self, row: usize) -> &[u64] {
        &self.words[row * self.words_per_row..][..self.words_per_row]
    }

    #[inline]
    pub fn get(&self, column: usize, row: usize) -> bool {
        self.words[row * self.words_per_row + column / WORD_BITS] >> (column % WORD_BITS) & 1 == 1
    }

    pub fn count_ones(&self) -> u64 {
        self.words.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    /// The nearest set column of `row` past `column`.
    #[inline]
    pub fn next_set(&self, column: usize, row: usize) -> Option<usize> {
        let (words, mut index) = (self.row(row), column / WORD_BITS);
        let mut word = words[index] & (!1 << (column % WORD_BITS));
        while word == 0 {
            index += 1;
            word = *words.get(index)?;
        }
        Some(index * WORD_BITS + word.trailing_zeros() as usize)
    }

    /// The nearest set column of `row` before `column`.
    #[inline]
    pub fn previous_set(&self, column: usize, row: usize) -> Option<usize> {
        let (words, mut index) = (self.row(row), column / WORD_BITS);
        let mut word = words[index] & !(u64::MAX << (column % WORD_BITS));
        while word == 0 {
            index = index.checked_sub(1)?;
            word = words[index];
        }
        Some(index * WORD_BITS + word.ilog2() as usize)
    }
}
