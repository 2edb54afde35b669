//! The variables and timers that a transaction will have written, if its commit succeeds.
//!
//! The player goes on meanwhile, and hooks see the old values. What they write is written here
//! too, so that the commit undoes nothing that came after it.

use tessera_proto::game::{Assignment, SetTimer, script_command::Kind};

use crate::{
    boundary::{EntityId, Turn},
    script::{Handler, HookEvent, Own, Reads},
};

/// What a player's transaction in flight will write to its variables and timers.
#[derive(Clone, Debug, Default)]
pub struct Uncommitted {
    pub(super) variables: Vec<Assignment>,
    pub(super) timers: Vec<SetTimer>,
}

impl Uncommitted {
    pub(crate) fn is_empty(&self) -> bool {
        self.variables.is_empty() && self.timers.is_empty()
    }

    /// Takes the script command, if it writes a variable or a timer. Otherwise gives it back.
    pub(crate) fn take(&mut self, kind: Kind) -> Option<Kind> {
        match kind {
            Kind::Set(set) => self.variables.push(set),
            Kind::Timer(timer) => self.timers.push(timer),
            other => return Some(other),
        }
        None
    }

    /// Applies a write that came after the transaction began. A variable that the player's own hook
    /// sets goes through [`Self::rerun`] instead.
    pub(crate) fn overwrite(&mut self, later: &Kind) {
        match later {
            Kind::Set(set) => {
                let same = self.variables.iter_mut().filter(|it| it.name == set.name);
                same.for_each(|it| it.value = set.value.clone());
            }
            Kind::Timer(timer) => self.timers.retain(|it| it.name != timer.name),
            _ => {}
        }
    }

    pub(crate) fn is_written_by(&self, me: EntityId, commands: &[(EntityId, Kind)]) -> bool {
        own_sets(me, commands).any(|set| self.variables.iter().any(|it| it.name == set.name))
    }

    /// Calls a hook once more, as if the commit had succeeded, and keeps only what it makes of
    /// these variables. So a counter that the transaction resets counts on from 0, and not from its
    /// old value.
    pub(crate) fn rerun(
        &mut self,
        turn: &mut Turn,
        handler: &Handler,
        own: Own,
        event: &HookEvent,
        reads: &Reads,
    ) {
        let mut creature = own.creature.clone();
        self.variables.iter().for_each(|set| creature.memory.set(set.clone()));
        let own = Own { creature: &creature, ..own };
        let reply =
            turn.scripts.and_then(|scripts| scripts.call(handler, turn, own, event, reads).ok());
        for set in reply.iter().flat_map(|reply| own_sets(turn.me.id, &reply.commands)) {
            self.overwrite(&Kind::Set(set.clone()));
        }
    }
}

fn own_sets(me: EntityId, commands: &[(EntityId, Kind)]) -> impl Iterator<Item = &Assignment> {
    commands.iter().filter_map(move |(target, kind)| match kind {
        Kind::Set(set) if *target == me => Some(set),
        _ => None,
    })
}
