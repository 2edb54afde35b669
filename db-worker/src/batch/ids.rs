//! Ids for what a batch makes. They are drawn after its locks, so of two that one key's holders
//! drew, the later is the higher.

use super::Lock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Series {
    Accounts,
    Actions,
    Characters,
    Heaps,
    Nodes,
    Offers,
    Parties,
    Stacks,
    /// Of records and world variables.
    Versions,
}

/// A number for each series.
pub type Counts = [usize; Series::ALL.len()];

/// Above every real id. A job that got one runs again, once enough have been drawn.
const STAND_IN: u64 = 1 << 60;

impl Series {
    pub const ALL: [Self; 9] = [
        Self::Accounts,
        Self::Actions,
        Self::Characters,
        Self::Heaps,
        Self::Nodes,
        Self::Offers,
        Self::Parties,
        Self::Stacks,
        Self::Versions,
    ];

    pub fn sequence(self) -> &'static str {
        match self {
            Self::Accounts => "accounts",
            Self::Actions => "actions",
            Self::Characters => "characters",
            Self::Heaps => "heaps",
            Self::Nodes => "nodes",
            Self::Offers => "offers",
            Self::Parties => "parties",
            Self::Stacks => "stacks",
            Self::Versions => "versions",
        }
    }

    pub fn lock(self, id: u64) -> Option<Lock> {
        match self {
            Self::Accounts => Some(Lock::Account(id)),
            Self::Actions => Some(Lock::Action(id)),
            Self::Characters => Some(Lock::Character(id)),
            Self::Heaps => Some(Lock::Heap(id)),
            Self::Nodes => Some(Lock::Node(id)),
            _ => None,
        }
    }
}

/// Those of the last look.
#[derive(Default)]
pub struct Ids {
    drawn: [Vec<u64>; Series::ALL.len()],
    pub taken: Counts,
}

impl Ids {
    pub fn add(&mut self, series: Series, id: u64) {
        self.drawn[series as usize].push(id);
    }

    pub fn take(&mut self, series: Series) -> u64 {
        let index = self.taken[series as usize];
        self.taken[series as usize] += 1;
        self.drawn[series as usize].get(index).copied().unwrap_or(STAND_IN + index as u64)
    }

    pub fn has_run_out(&self) -> bool {
        self.taken.iter().zip(&self.drawn).any(|(&taken, drawn)| taken > drawn.len())
    }
}
