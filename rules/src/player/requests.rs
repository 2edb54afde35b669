//! The commands that scripts answer.

use std::mem;

use tessera_proto::{
    client::{Custom, ResultCode},
    game::{Consume, ScriptTransaction, script_command, transaction},
};
use tessera_world::Ability;

use super::{PendingTransaction, Player, Progress, allowances::Allowance, valuables::within};
use crate::{
    boundary::{EntityId, Turn},
    script::{Handler, HookEvent, Reads, Stopped},
    script_host::ScriptHost,
};

const INTERACTIONS_PER_S: f64 = 5.0;

/// Why a command has not succeeded, or not yet.
pub enum Halt {
    Refused(ResultCode),
    /// A hook waits for the database, and the command goes on from there.
    Abandoned(Box<Progress>),
    /// It is a chat line that the gateway delivers.
    Relay,
}

impl From<ResultCode> for Halt {
    fn from(code: ResultCode) -> Self {
        Self::Refused(code)
    }
}

impl Player {
    /// Gives the transaction that the command is to wait for, if it made one.
    pub(super) fn request(
        &mut self,
        turn: &mut Turn,
        custom: &Custom,
        progress: Progress,
    ) -> Result<Option<PendingTransaction>, Halt> {
        let request = turn.scripts.and_then(|scripts| scripts.request(&custom.name));
        let request = request.ok_or(ResultCode::UnknownCommand)?;
        request.check(turn, custom)?;
        if !progress.reads.has_fetched() {
            self.allowances.take_request(turn.now_ms, &custom.name, request.per_second)?;
        }
        self.answer(turn, &HookEvent::Request(request, custom), progress)
    }

    /// Gives the transaction that the command is to wait for, if a hook made one.
    pub(super) fn interact(
        &mut self,
        turn: &mut Turn,
        entity: EntityId,
        progress: Progress,
    ) -> Result<Option<PendingTransaction>, Halt> {
        self.check_able(turn, Ability::Use)?;
        let other = within(turn, turn.cell(), entity, turn.world.tuning.interact_range_cells)?;
        if !other.is_alive() {
            return Err(ResultCode::NoTarget.into());
        }
        if turn.handlers(&HookEvent::Interact(other)).is_empty() {
            return Err(ResultCode::NotUsable.into());
        }
        // Interactions use the empty name, which no request can have.
        if !progress.reads.has_fetched() {
            self.allowances.take_request(turn.now_ms, "", INTERACTIONS_PER_S)?;
        }
        self.answer(turn, &HookEvent::Interact(other), progress)
    }

    /// The hooks' commands wait until the item has been spent, unless a hook refuses the use.
    pub(super) fn use_item(
        &mut self,
        turn: &mut Turn,
        stack: u64,
        progress: Progress,
    ) -> Result<PendingTransaction, Halt> {
        self.check_able(turn, Ability::Use)?;
        let item = &turn.world[self.item_of(turn, stack)?];
        if !item.is_usable {
            return Err(ResultCode::NotUsable.into());
        }
        let (event, mut commands) = (HookEvent::Use(&item.key), Vec::new());
        // No hook has taken effect yet, so after a wait they all run again.
        for handler in turn.handlers(&event) {
            commands.extend(self.run_hook(turn, (0, handler), &event, &progress.reads)?);
        }
        let pending = match take_own_transaction(turn, &mut commands) {
            Some(mut script_transaction) => {
                script_transaction.terms.get_or_insert_default().consume = stack;
                self.prepare_script_transaction(turn, script_transaction)
            }
            None => PendingTransaction::new(turn, transaction::Kind::Consume(Consume { stack })),
        };
        Ok(self.prepare_use(turn, pending, item.key.clone(), commands))
    }

    /// The hooks run until one refuses, fails, or makes a transaction.
    pub(super) fn answer(
        &mut self,
        turn: &mut Turn,
        event: &HookEvent,
        mut progress: Progress,
    ) -> Result<Option<PendingTransaction>, Halt> {
        for hook in turn.handlers(event).iter().enumerate().skip(progress.place) {
            let mut commands = self.run_hook(turn, hook, event, &mem::take(&mut progress.reads))?;
            let script_transaction = take_own_transaction(turn, &mut commands);
            self.dispatch(turn, commands);
            if let Some(script_transaction) = script_transaction {
                return Ok(Some(self.prepare_script_transaction(turn, script_transaction)));
            }
        }
        Ok(None)
    }

    /// Gives the hook's script commands. If the hook refuses, they are done at once instead, so
    /// that it can tell the player why.
    fn run_hook(
        &mut self,
        turn: &mut Turn,
        (place, handler): (usize, &Handler),
        event: &HookEvent,
        reads: &Reads,
    ) -> Result<Vec<(EntityId, script_command::Kind)>, Halt> {
        let reply = self.call(turn, handler, event, reads).map_err(|stopped| match stopped {
            Stopped::Failed(_) => Halt::Refused(ResultCode::ScriptFailed),
            Stopped::Abandoned(reads) => Halt::Abandoned(Progress { place, reads: *reads }.into()),
        })?;
        // A transaction of the player's own is charged as the command's, unless the hook refuses.
        let is_refused = reply.flag == Some(false);
        self.charge_for_jobs(turn, &reply.commands, is_refused);
        if is_refused {
            self.dispatch(turn, reply.commands);
            return Err(ResultCode::Refused.into());
        }
        Ok(reply.commands)
    }

    /// Charges for the commands that cost the database a job. `with_own` includes the player's own
    /// transaction.
    pub(super) fn charge_for_jobs(
        &mut self,
        turn: &Turn,
        commands: &[(EntityId, script_command::Kind)],
        with_own: bool,
    ) {
        use script_command::Kind::{SetDoor, Transact, TransactForWorld};
        for (target, kind) in commands {
            let is_job = match kind {
                Transact(_) => *target != turn.me.id || with_own,
                other => matches!(other, TransactForWorld(_) | SetDoor(_)),
            };
            if is_job {
                self.allowances.charge(Allowance::Database, turn.now_ms);
            }
        }
    }
}

fn take_own_transaction(
    turn: &Turn,
    commands: &mut Vec<(EntityId, script_command::Kind)>,
) -> Option<ScriptTransaction> {
    let is_it = |(target, kind): &mut (EntityId, script_command::Kind)| {
        *target == turn.me.id && matches!(kind, script_command::Kind::Transact(_))
    };
    match commands.extract_if(.., is_it).next() {
        Some((_, script_command::Kind::Transact(script_transaction))) => Some(*script_transaction),
        _ => None,
    }
}
