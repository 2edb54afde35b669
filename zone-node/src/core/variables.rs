//! The world variables, as the database has them. Like the doors, every node follows them all.

use std::collections::BTreeMap;

use tessera_proto::{
    client::ScriptValue,
    cluster::{Cursor, RoutedEffect, SwapVariable, WorldVariable, job, outcome::Kind as Outcome},
    game::{
        Callback, CallbackResult, CompareAndSwap, Effect, ScriptCommand, effect, script_command,
    },
};
use tessera_rules::boundary::EntityId;

use super::{Asker, ZoneCore};

/// In flight at once, for one entity. Past it a swap is dropped and logged: an answer at once could
/// be met with another swap, without end.
pub const SWAPS_MAX: usize = 1024;
/// Likewise for the node. It is far higher, so that a few players cannot crowd the others out.
const NODE_SWAPS_MAX: usize = 64 * SWAPS_MAX;

#[derive(Default)]
pub struct Variables {
    /// Each with the commit that told of it. One that was removed stays, to overrule older news,
    /// until the feed has passed that commit.
    by_name: BTreeMap<String, (WorldVariable, u64)>,
    has_removals: bool,
    /// By number: who is to hear how it went.
    swaps: BTreeMap<u64, (EntityId, Option<Callback>)>,
    swaps_by_entity: BTreeMap<EntityId, usize>,
    last_swap: u64,
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&ScriptValue> {
        self.by_name.get(name)?.0.value.as_ref()
    }

    /// Of each entity that has any.
    pub fn swaps_in_flight(&self) -> impl Iterator<Item = usize> {
        self.swaps_by_entity.values().copied()
    }

    pub fn apply(&mut self, variable: WorldVariable, commit: u64) {
        if self.by_name.get(&variable.name).is_none_or(|(held, _)| held.version < variable.version)
        {
            self.has_removals |= variable.value.is_none();
            self.by_name.insert(variable.name.clone(), (variable, commit));
        }
    }

    pub fn forget_removals(&mut self, cursor: &Cursor) {
        if self.has_removals {
            self.by_name
                .retain(|_, (held, commit)| held.value.is_some() || !cursor.has_read(*commit));
            self.has_removals = self.by_name.values().any(|(held, _)| held.value.is_none());
        }
    }
}

impl ZoneCore {
    pub(super) fn swap(
        &mut self,
        entity: EntityId,
        CompareAndSwap { swap, callback: done }: CompareAndSwap,
    ) {
        let Variables { swaps, swaps_by_entity, .. } = &mut self.variables;
        let own = swaps_by_entity.get(&entity).copied().unwrap_or(0);
        if own == SWAPS_MAX || swaps.len() == NODE_SWAPS_MAX {
            let waiting = if own == SWAPS_MAX { own } else { swaps.len() };
            self.tally.refused_swaps += 1;
            return self.complain(format!("a swap was dropped, since {waiting} were waiting"));
        }
        swaps_by_entity.insert(entity, own + 1);
        self.variables.last_swap += 1;
        let number = self.variables.last_swap;
        self.variables.swaps.insert(number, (entity, done));
        let job = SwapVariable { node: self.node, number, swap };
        self.ask(Asker::Swap(number), job::Kind::SwapVariable(job));
    }

    pub(super) fn finish_swap(&mut self, number: u64, outcome: Outcome) {
        let (target, sequel) = self.variables.swaps.remove(&number).expect("its job was in flight");
        match self.variables.swaps_by_entity.get_mut(&target) {
            Some(own @ 2..) => *own -= 1,
            _ => _ = self.variables.swaps_by_entity.remove(&target),
        }
        let Outcome::Transacted(done) = outcome else { return self.die() };
        self.spread_changes(done.changes.unwrap_or_default());
        if sequel.is_some() {
            let kind = Some(script_command::Kind::Done(CallbackResult {
                callback: sequel,
                code: done.code,
            }));
            let deed = ScriptCommand { source: target, source_character: 0, kind };
            self.effects.push_back(RoutedEffect {
                target,
                hops: 0,
                effect: Some(Effect { kind: Some(effect::Kind::ScriptCommand(deed)) }),
            });
        }
    }

    pub(super) fn complain(&self, text: String) {
        if let Some(scripts) = &self.scripts {
            scripts.complain(text);
        }
    }
}
