//! Notices when the database has lost commits that this process has seen, as after a restore.

use std::{
    future,
    sync::{Mutex, MutexGuard},
};

use tessera_proto::cluster::Lineage;

use crate::registry::Discovery;

const GONE_BACK: &str = "the database has gone back in time, as after a restore or a failover to \
    a standby that lagged: it lacks commits that this service has seen, so it must start again";

pub struct RollbackDetector {
    discovery: Discovery,
    /// `None` until the first answer.
    seen: Mutex<Option<Lineage>>,
}

impl RollbackDetector {
    pub fn new(discovery: &Discovery) -> Self {
        Self { discovery: discovery.clone(), seen: Mutex::default() }
    }

    pub fn lineage(&self) -> Option<Lineage> {
        self.seen().clone()
    }

    /// Takes in the lineage of an answer to a call that carried the marks `sent`. If it is of
    /// another era, the process ends and this never returns. So nobody uses the answer, or takes
    /// it for a failure that is worth another try.
    pub async fn observe(&self, sent: &[u64], told: Lineage) {
        if !self.record(sent, told) {
            self.discovery.expel(GONE_BACK.into());
            future::pending().await
        }
    }

    /// Returns whether the era is the known one.
    fn record(&self, sent: &[u64], told: Lineage) -> bool {
        let Lineage { database, era, marks } = told;
        let mut seen = self.seen();
        let seen = seen.get_or_insert(Lineage { database, era, marks: Vec::new() });
        if seen.era != era {
            return false;
        }
        // The new marks were made on a database that had the sent marks, so they replace those.
        if !marks.is_empty() {
            seen.marks.retain(|mark| !sent.contains(mark));
            seen.marks.extend(marks);
        }
        true
    }

    fn seen(&self) -> MutexGuard<'_, Option<Lineage>> {
        self.seen.lock().expect("a panic ends the process")
    }
}
