//! Requests to enter the world. While the world has `max_players`, they wait here for a vacancy.

use std::collections::VecDeque;

use tessera_proto::cluster::{OpenSession, job::Kind as Job};

use crate::core::{context::Context, io::ConnectionId};

/// For each read of the change feed, so that raising `max_players` starts no rush on the database.
const RETRIES_MAX: usize = 256;

#[derive(Default)]
pub struct Entries {
    /// Oldest first.
    all: VecDeque<Entry>,
    /// How many of them have `has_waited`. [`QUEUED_MAX`](super::QUEUED_MAX) bounds it.
    waiting: usize,
}

struct Entry {
    id: ConnectionId,
    /// A retry has the same nonce, so that a late copy of the job opens no second session.
    open: OpenSession,
    is_in_flight: bool,
    /// Whether the database has ever answered that the world is full.
    has_waited: bool,
}

impl Entries {
    pub fn ask(&mut self, id: ConnectionId, open: OpenSession, cx: &mut Context) {
        let is_behind_others = self.waiting > 0;
        cx.start_job(id, Job::OpenSession(OpenSession { is_behind_others, ..open.clone() }));
        self.all.push_back(Entry { id, open, is_in_flight: true, has_waited: false });
    }

    /// The world is full. Returns false if the entry cannot wait either, and so has been withdrawn.
    /// An entry that has waited before keeps its place, even if the queues have no room.
    pub fn wait(&mut self, id: ConnectionId, has_room: bool) -> bool {
        let Some(entry) = self.all.iter_mut().rfind(|entry| entry.id == id) else { return true };
        if !entry.has_waited && !has_room {
            self.withdraw(id);
            return false;
        }
        self.waiting += usize::from(!entry.has_waited);
        (entry.is_in_flight, entry.has_waited) = (false, true);
        true
    }

    /// Asks again for the oldest entries that wait, one for each vacancy.
    pub fn retry(&mut self, vacancies: u64, cx: &mut Context) {
        let waiting = self.all.iter_mut().filter(|entry| entry.has_waited);
        let oldest = waiting.take(vacancies.min(RETRIES_MAX as u64) as usize);
        for entry in oldest.filter(|entry| !entry.is_in_flight) {
            entry.is_in_flight = true;
            let open = OpenSession { asked_ms: cx.now_ms(), ..entry.open.clone() };
            cx.start_job(entry.id, Job::OpenSession(open));
        }
    }

    pub fn withdraw(&mut self, id: ConnectionId) {
        let index = self.all.iter().position(|entry| entry.id == id);
        let entry = index.and_then(|index| self.all.remove(index));
        self.waiting -= usize::from(entry.is_some_and(|entry| entry.has_waited));
        assert!(self.waiting <= self.all.len(), "only entries that are here count as waiting");
    }

    pub fn waiting(&self) -> usize {
        self.waiting
    }

    pub fn places(&self) -> impl Iterator<Item = (ConnectionId, u32)> {
        self.all.iter().filter(|entry| entry.has_waited).map(|entry| entry.id).zip(1..)
    }
}
