//! This node's jobs for the database. The shell sends each job until it is decided, so every job gets
//! exactly one outcome.

mod doors;
mod variables;
mod world_transactions;

use std::{collections::BTreeMap, mem};

use tessera_proto::cluster::{Job, TraceContext, job};
use tessera_rules::boundary::{CharacterId, DoorId};
use tessera_runtime::metrics::QueueStats;

pub use self::{
    doors::StoredDoors, variables::StoredVariables, world_transactions::WorldTransactions,
};
use super::{io::NodeId, zone::ZoneId};

/// While the database is away, monsters that die past this many drop nothing.
const LOOT_IN_FLIGHT_MAX: usize = 4096;

/// Whom a job's outcome is for. `ZoneCore::finish_job` passes it on.
#[derive(Clone, Copy)]
pub enum Asker {
    Player(CharacterId),
    Loading(CharacterId),
    ClaimingGroup(ZoneId),
    PassingGroup(ZoneId),
    Loot,
    Expiry,
    Door(DoorId),
    OpeningInstance(CharacterId),
    ClosingInstance(u64),
    WorldTransaction(u64),
    WorldHook(u64),
    /// Of this edition.
    Preparation(u64),
    Heartbeat,
    Placement,
    DeathWatch(NodeId),
    Nobody,
}

#[derive(Default)]
pub struct Jobs {
    /// By number.
    in_flight: BTreeMap<u64, Asker>,
    unsent: Vec<(u64, Job)>,
    last_number: u64,
    loot_in_flight: usize,
    dropped_loot: u64,
}

impl Jobs {
    /// Returns the job's number.
    pub fn ask(&mut self, asker: Asker, kind: job::Kind) -> u64 {
        self.ask_traced(asker, kind, |_| None)
    }

    /// The same, with the trace that `trace` gives for the job's number.
    pub fn ask_traced(
        &mut self,
        asker: Asker,
        kind: job::Kind,
        trace: impl FnOnce(u64) -> Option<TraceContext>,
    ) -> u64 {
        self.last_number += 1;
        let number = self.last_number;
        self.unsent.push((number, Job { trace: trace(number), ..kind.into() }));
        self.in_flight.insert(number, asker);
        number
    }

    /// For a job that drops loot, or removes it.
    pub fn ask_for_loot(&mut self, job: job::Kind) {
        if self.loot_in_flight < LOOT_IN_FLIGHT_MAX {
            self.loot_in_flight += 1;
            self.ask(Asker::Loot, job);
        } else {
            self.dropped_loot += 1;
        }
    }

    /// Gives the job's asker, unless the job was finished before. Any later outcome is ignored.
    pub fn finish(&mut self, number: u64) -> Option<Asker> {
        let asker = self.in_flight.remove(&number)?;
        self.loot_in_flight -= usize::from(matches!(asker, Asker::Loot));
        Some(asker)
    }

    pub fn take_unsent(&mut self) -> Vec<(u64, Job)> {
        mem::take(&mut self.unsent)
    }

    pub fn is_in_flight(&self, number: u64) -> bool {
        self.in_flight.contains_key(&number)
    }

    pub fn askers(&self) -> impl ExactSizeIterator<Item = Asker> {
        self.in_flight.values().copied()
    }

    pub fn has_loot_in_flight(&self) -> bool {
        self.loot_in_flight > 0
    }

    pub fn loot_queue(&self) -> QueueStats {
        QueueStats::fullest("loot", [self.loot_in_flight], LOOT_IN_FLIGHT_MAX, self.dropped_loot)
    }
}
