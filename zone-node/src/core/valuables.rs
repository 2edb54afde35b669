//! A player's transactions, one at a time. Memory and the client change only after the commit.

use tessera_proto::cluster::{Transact, Transacted, job, transact};
use tessera_rules::boundary::{CharacterId, Effect, PendingTransaction, Stimulus};

use super::{
    ZoneCore,
    work_queue::{Origin, TRANSACTIONS_MAX, Transaction},
};

/// A script that tries again for ever would keep its player from every command and hand-off.
const DEPTH_MAX: u32 = 16;

impl ZoneCore {
    /// For one that no command waits for.
    pub(super) fn queue_script_transaction(
        &mut self,
        character: CharacterId,
        plan: Box<PendingTransaction>,
    ) {
        let (operation, now_ms) = (self.rng.u64(1..), self.now_ms);
        let player = self.player(character);
        let origin =
            player.queue.cause.unwrap_or(Origin { command: player.last_command, depth: 0 });
        let excess = if origin.depth > DEPTH_MAX {
            format!("`on_done` had made {DEPTH_MAX} in a row")
        } else if player.queue.transactions() >= TRANSACTIONS_MAX {
            format!("{TRANSACTIONS_MAX} were waiting")
        } else {
            let transaction = Transaction { origin, answers: None, operation, plan: Ok(plan) };
            player.queue.push(transaction, now_ms);
            return self.start_next_transaction(character);
        };
        self.tally.refused_deals += 1;
        self.complain(format!("a transaction was dropped, since {excess}"));
    }

    pub(super) fn start_next_transaction(&mut self, character: CharacterId) {
        let player = &self.players[&character];
        let is_free = player.job.is_none() && player.queue.cause.is_none();
        let Some(pending) = player.queue.front().filter(|_| is_free) else { return };
        let (slot, operation, plan) = (player.slot, pending.operation, pending.plan.clone());
        let mind = &mut self.actors[slot].mind;
        let plan = plan.and_then(|plan| mind.begin_transaction(&plan).map(|()| plan));

        // What is stored has the deal's benefit, so that no crash spends anything for nothing.
        let mut state = self.state_of(character);
        if let Some(plan) = plan.as_ref().ok().filter(|plan| plan.has_benefit()) {
            state.vitals =
                Some(self.player_turn(character, |player, turn| player.vitals_after(turn, plan)));
        }
        let plan = match plan {
            Ok(plan) => transact::Decision::Transaction(plan.transaction),
            Err(code) => transact::Decision::Refusal(code.into()),
        };
        let checkpoint = Some(self.checkpoint(character, state));
        // The deal may be refused, and then that state is not stored after all.
        self.player(character).saved = None;
        self.start_job(
            character,
            job::Kind::Transact(Transact {
                checkpoint,
                operation,
                time_ms: self.now_ms,
                decision: Some(plan),
            }),
        );
    }

    pub(super) fn finish_transaction(&mut self, character: CharacterId, done: Transacted) {
        let (code, now_ms) = (done.code(), self.now_ms);
        let queue = &mut self.player(character).queue;
        let Transaction { origin, answers, plan, .. } = queue.pop(now_ms);
        queue.cause = Some(Origin { depth: origin.depth + 1, ..origin });
        self.spread_changes(done.changes.unwrap_or_default());
        self.tell_inventory(character);
        if let Ok(plan) = plan {
            self.player_turn(character, |it, turn| {
                it.react(
                    turn,
                    Stimulus::Decided { transaction: plan, code, is_fresh: done.is_fresh },
                )
            });
        }
        self.player(character).queue.cause = None;
        if let Some(number) = answers {
            self.answer(character, number, code, None);
        }
        while let Some(kill) = self.player(character).queue.take_kill() {
            let slot = self.player(character).slot;
            self.stimulate(slot, Stimulus::Effect(Effect::Reward(kill)));
        }
    }
}
