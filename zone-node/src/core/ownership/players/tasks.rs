//! A player's transactions and reads, one at a time. Memory and the client change only after a commit.

use tessera_proto::{
    client::ResultCode,
    cluster::{Fetch, Transact, Transacted, job, notice::Kind as Notice, transact::Decision},
    game::{Found, Reward},
};
use tessera_rules::boundary::{Answer, Effect, Stimulus};

use super::{
    player::Player,
    work_queue::{BACKLOG_FOR_HOOKS_MAX, BACKLOG_MAX, Origin, QueuedTask, Task, WorkQueue},
};
use crate::core::ownership::Context;

/// How many transactions in a row `on_done` hooks may make. A script that tried again for ever would
/// keep its player from every command and hand-off.
const DEPTH_MAX: u32 = 16;

impl Player {
    /// For any change to the tasks, since the rules must know of some.
    pub fn edit_queue<T>(&mut self, cx: &mut Context, edit: impl FnOnce(&mut WorkQueue) -> T) -> T {
        let result = edit(&mut self.queue);
        let is_backlogged = self.queue.backlog() >= BACKLOG_FOR_HOOKS_MAX;
        cx.simulation.note_queue(self.character, is_backlogged, self.queue.has_fetches());
        result
    }

    /// A share in a kill. Its hooks wait while a transaction is to set a variable.
    pub fn reward(&mut self, cx: &mut Context, kill: Reward) {
        if let Some(kill) = self.edit_queue(cx, |queue| queue.hold_kill(kill)) {
            self.react(cx, Stimulus::Effect(Effect::Reward(kill)));
        }
    }

    /// For a task that no command waits for.
    pub fn queue_script_task(&mut self, cx: &mut Context, task: Task) {
        let (operation, now_ms) = (cx.simulation.new_operation(), cx.now_ms());
        let origin = self.queue.cause.unwrap_or(Origin { command: self.last_command, depth: 0 });
        let excess = if origin.depth > DEPTH_MAX && matches!(task, Task::Transact(_)) {
            format!("`on_done` had made {DEPTH_MAX} in a row")
        } else if self.queue.backlog() >= BACKLOG_MAX {
            format!("{BACKLOG_MAX} were waiting")
        } else {
            let queued = QueuedTask { origin, answers: None, operation, task };
            self.edit_queue(cx, |queue| queue.push(queued, now_ms));
            return self.start_next_task(cx);
        };
        cx.counts.dropped_transactions += 1;
        cx.simulation.complain(format!("a transaction was dropped, since {excess}"));
    }

    /// Answers a command, or queues the task that it is to wait for.
    pub fn answer_or_queue(
        &mut self,
        cx: &mut Context,
        answer: Answer,
        origin: Origin,
        answers: Option<u64>,
        operation: u64,
    ) {
        let task = match answer {
            Answer::Now(code) => {
                return answers.into_iter().for_each(|it| self.answer(cx, it, code, None));
            }
            Answer::Throttled => {
                cx.counts.throttled_commands += 1;
                return self.answer_or_queue(
                    cx,
                    Answer::Now(ResultCode::TooEarly),
                    origin,
                    answers,
                    operation,
                );
            }
            Answer::Relay => {
                if let Some((number, caller)) = answers.zip(self.caller()) {
                    cx.gateways.notice(self.character, caller, Notice::Passed(number));
                }
                return;
            }
            Answer::AfterCommit(decision) => Task::Transact(decision),
            Answer::AfterFetch(call) => Task::Fetch(call),
        };
        // A client cannot know whether a script will make a transaction of its request.
        let operation = if operation == 0 { cx.simulation.new_operation() } else { operation };
        let now_ms = cx.now_ms();
        self.edit_queue(cx, |queue| {
            queue.push(QueuedTask { origin, answers, operation, task }, now_ms)
        });
    }

    pub fn start_next_task(&mut self, cx: &mut Context) {
        let is_free =
            self.job.is_none() && self.queue.cause.is_none() && !self.queue.has_hook_due();
        let Some(next) = self.queue.front().filter(|_| is_free) else { return };
        let (operation, command) = (next.operation, next.answers);
        let decision = match &next.task {
            Task::Transact(decision) => decision,
            Task::Fetch(call) => {
                let queries = call.queries().into();
                return self.start_job(cx, command, job::Kind::Fetch(Fetch { queries }));
            }
        };
        let mut state = self.state(cx);
        let begun = decision.as_ref().map_err(|code| *code).and_then(|pending| {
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
        let QueuedTask { origin, answers, task, .. } = self.edit_queue(cx, |it| it.pop(now_ms));
        self.queue.cause = Some(Origin { depth: origin.depth + 1, ..origin });
        // A client gets the new inventory before the result.
        self.tell_inventory(cx);
        if let Task::Transact(Ok(transaction)) = task {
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

    /// Runs the hook that has waited for these answers.
    pub fn finish_fetch(&mut self, cx: &mut Context, found: Vec<Found>) {
        let now_ms = cx.now_ms();
        let QueuedTask { origin, answers, operation, task } =
            self.edit_queue(cx, |it| it.pop(now_ms));
        let Task::Fetch(call) = task else { unreachable!("the first task is a fetch") };
        self.queue.begin_resuming(origin);
        let answer = cx.simulation.resume(self.slot, *call, found);
        self.handle_events(cx);
        answer
            .into_iter()
            .for_each(|answer| self.answer_or_queue(cx, answer, origin, answers, operation));
        // No save comes between a hook's reads and its transaction. It would show a message as taken,
        // and a crash would then lose what the message was to do.
        if !self.queue.end_resuming() && self.missed_round {
            self.save_if_changed(cx);
        }
    }
}
