//! A reader's place in the change feed.

use crate::cluster::Cursor;

impl Cursor {
    pub fn has_read(&self, commit: u64) -> bool {
        commit < self.next && !self.open.contains(&commit)
    }

    /// Every commit below this has been read.
    pub fn first_unread(&self) -> u64 {
        self.open.iter().copied().fold(self.next, u64::min)
    }

    /// Goes back, so that whatever `other` has not read is unread here too.
    pub fn rewind_to(&mut self, other: &Self) {
        self.next = self.next.min(other.next);
        self.open.extend(&other.open);
        self.open.retain(|&commit| commit < self.next);
        self.open.sort_unstable();
        self.open.dedup();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewound_cursor_has_read_only_what_both_had() {
        let mut one = Cursor { next: 9, open: vec![3, 8] };
        let other = Cursor { next: 7, open: vec![5, 3] };
        one.rewind_to(&other);
        assert_eq!(Vec::from_iter((1..10).filter(|&it| one.has_read(it))), [1, 2, 4, 6]);
        assert_eq!(one.first_unread(), 3);
    }
}
