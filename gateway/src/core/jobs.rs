//! Numbers the jobs for the database, and remembers which client waits for each.

use std::{collections::BTreeMap, mem};

use tessera_proto::cluster::Job;

use crate::core::io::ConnectionId;

#[derive(Default)]
pub struct Jobs {
    last_number: u64,
    unsent: Vec<(u64, Job)>,
    /// By job number. The gateway's own jobs are not here.
    clients: BTreeMap<u64, ConnectionId>,
}

impl Jobs {
    pub fn next_number(&self) -> u64 {
        self.last_number + 1
    }

    /// Starts a job of the gateway's own. Returns the number that its outcome will have.
    pub fn start(&mut self, job: impl Into<Job>) -> u64 {
        self.last_number += 1;
        self.unsent.push((self.last_number, job.into()));
        self.last_number
    }

    pub fn start_for_client(&mut self, id: ConnectionId, job: Job) {
        let number = self.start(job);
        self.clients.insert(number, id);
    }

    /// Returns the client that the job was for, if any. Its connection may have ended since.
    pub fn finish(&mut self, number: u64) -> Option<ConnectionId> {
        self.clients.remove(&number)
    }

    pub fn is_awaited_by_client(&self, number: u64) -> bool {
        self.clients.contains_key(&number)
    }

    pub fn awaited_by_clients(&self) -> usize {
        self.clients.len()
    }

    pub fn take_unsent(&mut self) -> Option<Vec<(u64, Job)>> {
        (!self.unsent.is_empty()).then(|| mem::take(&mut self.unsent))
    }
}
