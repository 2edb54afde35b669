//! The transactions that entities' hooks make for the world, such as the swap of a world variable.

use std::collections::BTreeMap;

use tessera_proto::{
    cluster::{TransactForWorld, job, transact_for_world::Cause},
    game::{Callback, ScriptTransaction},
};
use tessera_rules::boundary::EntityId;
use tessera_runtime::metrics::QueueStats;

use super::{Asker, Jobs};
use crate::core::io::NodeId;

/// Those in flight for one entity. Past it one is dropped and logged. It gets no answer, since a
/// script could meet that with another, without end.
const PER_ENTITY_MAX: usize = 1024;
/// The same for the node. It is far higher, so that a few players cannot crowd the others out.
const PER_NODE_MAX: usize = 64 * PER_ENTITY_MAX;

#[derive(Default)]
pub struct WorldTransactions {
    /// By number: who is to hear how each went.
    in_flight: BTreeMap<u64, (EntityId, Option<Callback>)>,
    by_entity: BTreeMap<EntityId, usize>,
    last_number: u64,
    dropped: u64,
}

impl WorldTransactions {
    pub fn is_empty(&self) -> bool {
        self.in_flight.is_empty()
    }

    /// Fails with a message for the scripts' log if too many are in flight.
    pub fn start(
        &mut self,
        jobs: &mut Jobs,
        node: NodeId,
        entity: EntityId,
        ScriptTransaction { terms, callback, .. }: ScriptTransaction,
    ) -> Result<(), String> {
        let own = self.by_entity.get(&entity).copied().unwrap_or(0);
        if own == PER_ENTITY_MAX || self.in_flight.len() == PER_NODE_MAX {
            let waiting = if own == PER_ENTITY_MAX { own } else { self.in_flight.len() };
            self.dropped += 1;
            return Err(format!(
                "a `game.transact` or a swap was dropped, since {waiting} were waiting"
            ));
        }
        self.by_entity.insert(entity, own + 1);
        self.last_number += 1;
        let number = self.last_number;
        self.in_flight.insert(number, (entity, callback));
        let job = TransactForWorld {
            node,
            transactions: Vec::from_iter(terms),
            conditions: Vec::new(),
            cause: Some(Cause::Number(number)),
        };
        jobs.ask(Asker::WorldTransaction(number), job::Kind::TransactForWorld(job));
        Ok(())
    }

    /// Gives the entity that made it, and its callback.
    pub fn finish(&mut self, number: u64) -> (EntityId, Option<Callback>) {
        let (entity, callback) = self.in_flight.remove(&number).expect("its job was in flight");
        match self.by_entity.get_mut(&entity) {
            Some(own @ 2..) => *own -= 1,
            _ => _ = self.by_entity.remove(&entity),
        }
        (entity, callback)
    }

    /// Its name is a released one.
    pub fn queue(&self) -> QueueStats {
        QueueStats::fullest("swaps", self.by_entity.values().copied(), PER_ENTITY_MAX, self.dropped)
    }
}
