//! The world variables, as the database has them. Every node follows them all.

use std::collections::BTreeMap;

use tessera_proto::{
    cluster::{Cursor, SwapVariable, WorldVariable, job},
    game::{Callback, CompareAndSwap},
};
use tessera_rules::boundary::EntityId;
use tessera_runtime::metrics::QueueStats;

use super::{Asker, Jobs};
use crate::core::{io::NodeId, simulation::Simulation};

/// The swaps in flight for one entity. Past it a swap is dropped and logged. It gets no answer, since
/// a script could meet that with another swap, without end.
const SWAPS_MAX: usize = 1024;
/// The same for the node. It is far higher, so that a few players cannot crowd the others out.
const NODE_SWAPS_MAX: usize = 64 * SWAPS_MAX;

#[derive(Default)]
pub struct StoredVariables {
    /// By name. The simulation has the values.
    versions: BTreeMap<String, u64>,
    /// The commit that removed each. Until the change feed has passed it, older news may still come,
    /// so the variable keeps its version.
    removals: BTreeMap<String, u64>,
    /// The swaps in flight, by number: who is to hear how each went.
    swaps: BTreeMap<u64, (EntityId, Option<Callback>)>,
    swaps_by_entity: BTreeMap<EntityId, usize>,
    last_swap: u64,
    dropped_swaps: u64,
}

impl StoredVariables {
    pub fn apply(&mut self, simulation: &mut Simulation, variable: WorldVariable, commit: u64) {
        let WorldVariable { name, value, version } = variable;
        if self.versions.get(&name).is_none_or(|&known| known < version) {
            match value {
                Some(_) => self.removals.remove(&name),
                None => self.removals.insert(name.clone(), commit),
            };
            self.versions.insert(name.clone(), version);
            simulation.set_variable(name, value);
        }
    }

    pub fn forget_removals(&mut self, cursor: &Cursor) {
        for (name, _) in self.removals.extract_if(.., |_, commit| cursor.has_read(*commit)) {
            self.versions.remove(&name);
        }
    }

    /// Fails with a message for the scripts' log if too many swaps are in flight.
    pub fn swap(
        &mut self,
        jobs: &mut Jobs,
        node: NodeId,
        entity: EntityId,
        CompareAndSwap { swap, callback }: CompareAndSwap,
    ) -> Result<(), String> {
        let own = self.swaps_by_entity.get(&entity).copied().unwrap_or(0);
        if own == SWAPS_MAX || self.swaps.len() == NODE_SWAPS_MAX {
            let waiting = if own == SWAPS_MAX { own } else { self.swaps.len() };
            self.dropped_swaps += 1;
            return Err(format!("a swap was dropped, since {waiting} were waiting"));
        }
        self.swaps_by_entity.insert(entity, own + 1);
        self.last_swap += 1;
        let number = self.last_swap;
        self.swaps.insert(number, (entity, callback));
        jobs.ask(Asker::Swap(number), job::Kind::SwapVariable(SwapVariable { node, number, swap }));
        Ok(())
    }

    /// Gives the entity that asked for the swap, and its callback.
    pub fn finish_swap(&mut self, number: u64) -> (EntityId, Option<Callback>) {
        let (entity, callback) = self.swaps.remove(&number).expect("its job was in flight");
        match self.swaps_by_entity.get_mut(&entity) {
            Some(own @ 2..) => *own -= 1,
            _ => _ = self.swaps_by_entity.remove(&entity),
        }
        (entity, callback)
    }

    pub fn swap_queue(&self) -> QueueStats {
        let lengths = self.swaps_by_entity.values().copied();
        QueueStats::fullest("swaps", lengths, SWAPS_MAX, self.dropped_swaps)
    }
}
