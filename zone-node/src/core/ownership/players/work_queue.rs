//! What a player has waiting for the database: tasks, which are done one at a time, and the commands
//! that came behind them. A task is a transaction, or the reads that a hook waits for.
//!
//! A command runs only when those before it have taken effect, so that its rules and hooks see
//! what they did. A slow database must not freeze the player, so a command that commits nothing, such as
//! a move, waits only so long.

use std::{collections::VecDeque, mem};

use tessera_proto::{
    client::{Command, ResultCode, command::Action},
    game::Reward,
};
use tessera_rules::boundary::{AbandonedCall, PendingTransaction};
use tessera_world::Cell;

/// Past this many of the scripts' transactions, the player's skills are refused. Its requests wait.
pub const BACKLOG_FOR_SKILLS_MAX: usize = 1024;
/// Past this many, a hook that makes another fails, and so does nothing by halves.
pub const BACKLOG_FOR_HOOKS_MAX: usize = 8192;
/// A hook on another node cannot see the backlog. Past this many, its transaction is dropped.
pub const BACKLOG_MAX: usize = 2 * BACKLOG_FOR_HOOKS_MAX;
/// A commit that takes longer holds up only the commands that need the database too.
const STALL_MS: u64 = 250;
/// Behind many quick commits, a command that needs no database runs between two of them after this long.
const WAIT_MS_MAX: u64 = 1000;

pub struct QueuedTask {
    pub origin: Origin,
    /// The command to answer, unless its client has gone.
    pub answers: Option<u64>,
    pub operation: u64,
    pub task: Task,
}

pub enum Task {
    /// A refusal waits its turn too, since the operation may have a receipt.
    Transact(Result<Box<PendingTransaction>, ResultCode>),
    /// It waits its turn, so that the hook reads what the player's earlier transactions wrote.
    Fetch(Box<AbandonedCall>),
}

#[derive(Clone, Copy)]
pub struct Origin {
    /// The command that caused the transaction, or else the last command before the cause. Later
    /// commands wait for the transaction.
    pub command: u64,
    /// How many `on_done` hooks in a row have led to it.
    pub depth: u32,
}

pub struct Waiting {
    pub command: Command,
    came_ms: u64,
    /// Where its player stood when a later command first passed it.
    pub overtaken_at: Option<Cell>,
}

#[derive(Default)]
pub struct WorkQueue {
    /// Sorted by `Origin::command`. The first is in flight, unless a checkpoint is.
    tasks: VecDeque<QueuedTask>,
    /// The gateway bounds their number.
    commands: VecDeque<Waiting>,
    /// Kills whose hooks have yet to run. They wait while a transaction is to set a variable, so
    /// that each sees what the last one counted.
    kills: VecDeque<Reward>,
    /// When the first task became the first.
    front_since_ms: u64,
    /// Set while a command or an `on_done` hook runs: the origin of the transactions that it makes.
    pub cause: Option<Origin>,
    /// How many of the tasks are fetches.
    fetches: usize,
    /// Set while a hook is resumed: how many tasks it has made. They go before all others, which
    /// could make stale what it has read.
    made_by_resumed: Option<usize>,
}

impl WorkQueue {
    pub fn is_empty(&self) -> bool {
        self.backlog() == 0 && self.commands.is_empty()
    }

    /// How many tasks wait. Held kills count too, since each may make a transaction.
    pub fn backlog(&self) -> usize {
        self.tasks.len() + self.kills.len()
    }

    /// Gives the kill back if it need not wait, or there is no room.
    pub fn hold_kill(&mut self, kill: Reward) -> Option<Reward> {
        if !self.is_setting() || self.backlog() >= BACKLOG_FOR_HOOKS_MAX {
            return Some(kill);
        }
        self.kills.push_back(kill);
        None
    }

    pub fn take_kill(&mut self) -> Option<Reward> {
        if self.kills.is_empty() || self.is_setting() { None } else { self.kills.pop_front() }
    }

    fn is_setting(&self) -> bool {
        let sets =
            |it: &QueuedTask| matches!(&it.task, Task::Transact(Ok(it)) if it.sets_variables());
        self.tasks.iter().any(sets)
    }

    pub fn front(&self) -> Option<&QueuedTask> {
        self.tasks.front()
    }

    /// The commands that have yet to be answered.
    pub fn open_commands(&self) -> impl Iterator<Item = u64> {
        let waiting = self.commands.iter().map(|it| it.command.number);
        self.tasks.iter().filter_map(|it| it.answers).chain(waiting)
    }

    pub fn push_command(&mut self, command: Command, now_ms: u64) {
        self.commands.push_back(Waiting { command, came_ms: now_ms, overtaken_at: None });
    }

    pub fn push(&mut self, task: QueuedTask, now_ms: u64) {
        let command = task.origin.command;
        let place = match &mut self.made_by_resumed {
            Some(place) => mem::replace(place, *place + 1),
            None => self.tasks.partition_point(|it| it.origin.command <= command),
        };
        if place == 0 {
            self.front_since_ms = now_ms;
        }
        self.fetches += usize::from(matches!(task.task, Task::Fetch(_)));
        self.tasks.insert(place, task);
    }

    pub fn pop(&mut self, now_ms: u64) -> QueuedTask {
        self.front_since_ms = now_ms;
        let first = self.tasks.pop_front().expect("its job was in flight");
        self.fetches -= usize::from(matches!(first.task, Task::Fetch(_)));
        first
    }

    pub fn has_fetches(&self) -> bool {
        self.fetches > 0
    }

    /// Whether the first task is a hook that needs no read, and has only waited its turn.
    pub fn has_hook_due(&self) -> bool {
        self.front()
            .is_some_and(|it| matches!(&it.task, Task::Fetch(call) if call.queries().is_empty()))
    }

    pub fn begin_resuming(&mut self, origin: Origin) {
        (self.cause, self.made_by_resumed) = (Some(origin), Some(0));
    }

    /// Says whether the resumed hook has made a task.
    pub fn end_resuming(&mut self) -> bool {
        self.cause = None;
        self.made_by_resumed.take() > Some(0)
    }

    /// The next command that may run now, if any. `here` is the player's cell.
    pub fn take_command(
        &mut self,
        now_ms: u64,
        here: Cell,
        is_between_jobs: bool,
    ) -> Option<Waiting> {
        let first = &self.commands.front()?.command;
        // What scripts do of their own accord holds up no move, and no log-out.
        let is_free = !may_commit(first) && self.tasks.iter().all(|it| it.answers.is_none());
        let index = if is_free || self.front().is_none_or(|it| first.number <= it.origin.command) {
            0
        } else {
            let index = self.first_that_may_pass()?;
            let is_overdue =
                is_between_jobs && self.commands[index].came_ms + WAIT_MS_MAX <= now_ms;
            (is_overdue || self.front_since_ms + STALL_MS <= now_ms).then_some(index)?
        };
        for passed in self.commands.range_mut(..index) {
            passed.overtaken_at.get_or_insert(here);
        }
        self.commands.remove(index)
    }

    /// When a command will stop waiting, if no commit comes first.
    pub fn alarm_ms(&self) -> Option<u64> {
        self.first_that_may_pass().map(|_| self.front_since_ms + STALL_MS)
    }

    /// The transactions go on. The gateway answers the commands, and a new session numbers its own from 1.
    pub fn forget_commands(&mut self) {
        self.commands.clear();
        for task in &mut self.tasks {
            (task.answers, task.origin.command) = (None, 0);
        }
    }

    fn first_that_may_pass(&self) -> Option<usize> {
        // What was sent before a log-out is done before it.
        let waits = |it: &Command| may_commit(it) || matches!(it.action, Some(Action::LogOut(_)));
        self.commands.iter().position(|it| !waits(&it.command))
    }
}

fn may_commit(command: &Command) -> bool {
    match &command.action {
        // It may be a chat command.
        Some(Action::Chat(chat)) => chat.text.trim_start().starts_with('/'),
        action => action.as_ref().is_some_and(Action::may_commit),
    }
}
