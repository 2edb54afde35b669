//! Decides what becomes of each `COMMIT`.

use std::{
    sync::{Condvar, Mutex, MutexGuard},
    time::Duration,
};

/// Only so that a test fails, and does not hang, if no client commits.
const PATIENCE: Duration = Duration::from_secs(60);

pub enum Fate {
    Pass,
    CutBefore,
    CutAfter,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CommitCounts {
    pub passed: u64,
    pub cut_before: u64,
    pub cut_after: u64,
}

#[derive(Default)]
pub struct Commits {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    chance_before: f64,
    chance_after: f64,
    holds: u32,
    waiting: u32,
    counts: CommitCounts,
}

impl Commits {
    pub fn cut(&self, before: f64, after: f64) {
        let mut state = self.state();
        (state.chance_before, state.chance_after) = (before, after);
    }

    pub fn hold(&self) -> Hold<'_> {
        self.state().holds += 1;
        Hold(self)
    }

    pub fn counts(&self) -> CommitCounts {
        self.state().counts
    }

    pub fn are_held(&self) -> bool {
        self.state().holds > 0
    }

    pub fn await_release(&self) {
        let mut state = self.state();
        state.waiting += 1;
        self.changed.notify_all();
        self.changed.wait_while(state, |state| state.holds > 0).unwrap().waiting -= 1;
    }

    pub fn draw_fate(&self) -> Fate {
        let (mut state, draw) = (self.state(), fastrand::f64());
        if draw < state.chance_before {
            state.counts.cut_before += 1;
            Fate::CutBefore
        } else if draw < state.chance_before + state.chance_after {
            state.counts.cut_after += 1;
            Fate::CutAfter
        } else {
            state.counts.passed += 1;
            Fate::Pass
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

#[must_use = "commits pass again once it is dropped"]
pub struct Hold<'a>(&'a Commits);

impl Hold<'_> {
    /// Returns once a client is stuck at the end of its transaction.
    pub fn await_commit(&self) {
        let (state, changed) = (self.0.state(), &self.0.changed);
        let waited = changed.wait_timeout_while(state, PATIENCE, |it| it.waiting == 0).unwrap().1;
        assert!(!waited.timed_out(), "no client sent a COMMIT");
    }
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        self.0.state().holds -= 1;
        self.0.changed.notify_all();
    }
}
