//! The queue in which log-ins and resumes wait until the database has room for their jobs.

use std::collections::VecDeque;

use crate::core::io::ConnectionId;

/// [`QUEUED_MAX`](super::QUEUED_MAX) bounds it.
#[derive(Default)]
pub struct LogInQueue {
    /// These go first, since their characters stand in the world undefended.
    resumes: VecDeque<ConnectionId>,
    log_ins: VecDeque<ConnectionId>,
}

impl LogInQueue {
    pub fn push_resume(&mut self, id: ConnectionId) {
        self.resumes.push_back(id);
    }

    pub fn push_log_in(&mut self, id: ConnectionId) {
        self.log_ins.push_back(id);
    }

    pub fn pop(&mut self) -> Option<ConnectionId> {
        self.resumes.pop_front().or_else(|| self.log_ins.pop_front())
    }

    pub fn withdraw(&mut self, id: ConnectionId) {
        self.resumes.retain(|&waiting| waiting != id);
        self.log_ins.retain(|&waiting| waiting != id);
    }

    pub fn len(&self) -> usize {
        self.resumes.len() + self.log_ins.len()
    }

    pub fn places(&self) -> impl Iterator<Item = (ConnectionId, u32)> {
        self.resumes.iter().chain(&self.log_ins).copied().zip(1..)
    }
}
