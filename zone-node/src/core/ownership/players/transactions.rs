//! A player's transactions, one at a time. Memory and the client change only after the commit.

use tessera_proto::{
    cluster::{Transact, Transacted, job, transact::Decision},
    game::Reward,
};
use tessera_rules::boundary::{Effect, PendingTransaction, Stimulus};

use super::{
    player::Player,
    work_queue::{BACKLOG_FOR_HOOKS_MAX, Origin, QueuedTransaction, TRANSACTIONS_MAX, WorkQueue},
};
use crate::core::ownership::Context;

/// How many transactions in a row `on_done` hooks may make. A script that tried again for ever would
/// keep its player from every command and hand-off.
const DEPTH_MAX: u32 = 16;

impl Player {
    /// For any change to the number of transactions, since hooks must know when there are too many.
    pub fn edit_queue<T>(&mut self, cx: &mut Context, edit: impl FnOnce(&mut WorkQueue) -> T) -> T {
        let result = edit(&mut self.queue);
        cx.simulation
            .set_backlogged(self.character, self.queue.transactions() >= BACKLOG_FOR_HOOKS_MAX);
        result
    }

    /// A share in a kill. Its hooks wait while a transaction is to set a variable.
    pub fn reward(&mut self, cx: &mut Context, kill: Reward) {
        if let Some(kill) = self.edit_queue(cx, |queue| queue.hold_kill(kill)) {
            self.react(cx, Stimulus::Effect(Effect::Reward(kill)));
        }
    }

    /// For a transaction that no command waits for.
    pub fn queue_script_transaction(
        &mut self,
        cx: &mut Context,
        transaction: Box<PendingTransaction>,
    ) {
        let (operation, now_ms) = (cx.simulation.new_operation(), cx.now_ms());
        let origin = self.queue.cause.unwrap_or(Origin { command: self.last_command, depth: 0 });
        let excess = if origin.depth > DEPTH_MAX {
            format!("`on_done` had made {DEPTH_MAX} in a row")
        } else if self.queue.transactions() >= TRANSACTIONS_MAX {
            format!("{TRANSACTIONS_MAX} were waiting")
        } else {
            let queued =
                QueuedTransaction { origin, answers: None, operation, decision: Ok(transaction) };
            self.edit_queue(cx, |queue| queue.push(queued, now_ms));
            return self.start_next_transaction(cx);
        };
        cx.counts.dropped_transactions += 1;
        cx.simulation.complain(format!("a transaction was dropped, since {excess}"));
    }

    pub fn start_next_transaction(&mut self, cx: &mut Context) {
        let is_free = self.job.is_none() && self.queue.cause.is_none();
        let Some(next) = self.queue.front().filter(|_| is_free) else { return };
        let (operation, command) = (next.operation, next.answers);
        let mut state = self.state(cx);
        let begun = next.decision.as_ref().map_err(|code| *code).and_then(|pending| {
            // The checkpoint includes what the transaction buys, so no crash spends goods for nothing.
            if let Some(vitals) = cx.simulation.begin_transaction(self.slot, pending)? {
                state.vitals = Some(vitals);
            }
            Ok(pending.transaction.clone())
        });
        let decision =
            Some(begun.map_or_else(|code| Decision::Refusal(code.into()), Decision::Transaction));
        let checkpoint = Some(self.checkpoint(cx, state));
        // The transaction may be refused, and then that state is not stored after all.
        self.saved = None;
        let transact = Transact { checkpoint, operation, time_ms: cx.now_ms(), decision };
        self.start_job(cx, command, job::Kind::Transact(transact));
    }

    /// The player must have been given the inventory that the transaction left.
    pub fn finish_transaction(&mut self, cx: &mut Context, decided: Transacted) {
        self.job = None;
        let (code, is_fresh, now_ms) = (decided.code(), decided.is_fresh, cx.now_ms());
        let QueuedTransaction { origin, answers, decision, .. } =
            self.edit_queue(cx, |it| it.pop(now_ms));
        self.queue.cause = Some(Origin { depth: origin.depth + 1, ..origin });
        // A client gets the new inventory before the result.
        self.tell_inventory(cx);
        if let Ok(transaction) = decision {
            self.react(cx, Stimulus::Decided { transaction, code, is_fresh });
        }
        self.queue.cause = None;
        if let Some(number) = answers {
            self.answer(cx, number, code, None);
        }
        while let Some(kill) = self.edit_queue(cx, WorkQueue::take_kill) {
            self.react(cx, Stimulus::Effect(Effect::Reward(kill)));
        }
        if self.missed_round {
            self.save_if_changed(cx);
        }
    }
}
