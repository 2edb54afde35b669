//! The world variables, as the database has them. Like the doors, every node follows them all.

use std::collections::BTreeMap;

use tessera_proto::{
    client::ScriptValue,
    cluster::{
        Cursor, Deed, Effect, Sequel, SwapVariable, Verdict, Wager, WorldVariable, deed, effect,
        job, outcome::Kind as Outcome,
    },
};
use tessera_rules::boundary::EntityId;

use super::{Asker, ZoneCore};

/// In flight at once. Past it a swap is dropped and logged: an answer at once could be met with
/// another swap, without end.
pub const SWAPS_MAX: usize = 1024;

#[derive(Default)]
pub struct Variables {
    /// Each with the commit that told of it. One that was removed stays, to overrule older news,
    /// until the feed has passed that commit.
    by_name: BTreeMap<String, (WorldVariable, u64)>,
    has_removals: bool,
    /// By number: who is to hear how it went.
    swaps: BTreeMap<u64, (EntityId, Option<Sequel>)>,
    last_swap: u64,
}

impl Variables {
    pub fn get(&self, name: &str) -> Option<&ScriptValue> {
        self.by_name.get(name)?.0.value.as_ref()
    }

    pub fn swaps_in_flight(&self) -> usize {
        self.swaps.len()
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
    pub(super) fn swap(&mut self, entity: EntityId, Wager { swap, done }: Wager) {
        if self.variables.swaps.len() == SWAPS_MAX {
            self.tally.refused_swaps += 1;
            return self.complain(format!("a swap was dropped, since {SWAPS_MAX} were waiting"));
        }
        self.variables.last_swap += 1;
        let number = self.variables.last_swap;
        self.variables.swaps.insert(number, (entity, done));
        let job = SwapVariable { node: self.node, number, swap };
        self.ask(Asker::Swap(number), job::Kind::SwapVariable(job));
    }

    pub(super) fn finish_swap(&mut self, number: u64, outcome: Outcome) {
        let (target, sequel) = self.variables.swaps.remove(&number).expect("its job was in flight");
        let Outcome::Transacted(done) = outcome else { return self.die() };
        self.spread_changes(done.changes.unwrap_or_default());
        if sequel.is_some() {
            let kind = Some(deed::Kind::Done(Verdict { sequel, code: done.code }));
            let deed = Deed { source: target, source_character: 0, kind };
            self.effects.push_back(Effect {
                target,
                hops: 0,
                kind: Some(effect::Kind::Deed(deed)),
            });
        }
    }

    pub(super) fn complain(&self, text: String) {
        if let Some(scripts) = &self.scripts {
            scripts.complain(text);
        }
    }
}
