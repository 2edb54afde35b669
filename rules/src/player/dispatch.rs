//! Takes a command of any kind: holds it to its allowances, and says how it is to be answered.

use tessera_proto::client::{ResultCode, command::Action as Command};
use tessera_world::Cell;

use super::{
    AbandonedCall, PendingTransaction, Player, Progress, allowances::Allowance, requests::Halt,
};
use crate::boundary::{Action, Answer, Effect, Turn};

impl Player {
    /// See [`Mind::execute`](crate::boundary::Mind::execute).
    pub fn execute(
        &mut self,
        turn: &mut Turn,
        command: &Command,
        has_operation: bool,
        overtaken_at: Option<Cell>,
    ) -> Answer {
        if command.is_valuable() && !has_operation {
            return Answer::Now(ResultCode::Malformed);
        }
        // Before any hook runs, so that the refusal changes nothing.
        let needed = Allowance::of(command)
            .into_iter()
            .chain(command.may_commit().then_some(Allowance::Database));
        if !needed.into_iter().all(|allowance| self.allowances.has(allowance, turn.now_ms)) {
            return Answer::Throttled;
        }
        self.decide(turn, command, has_operation, overtaken_at, Progress::default())
    }

    /// Runs a command that its allowances have let through, or goes on with one whose hook has waited.
    pub(super) fn decide(
        &mut self,
        turn: &mut Turn,
        command: &Command,
        has_operation: bool,
        overtaken_at: Option<Cell>,
        progress: Progress,
    ) -> Answer {
        let (now_ms, is_first) = (turn.now_ms, !progress.reads.has_fetched());
        let decision = self.run(turn, command, overtaken_at, progress);
        if let (Ok(_), Some(allowance)) = (&decision, Allowance::of(command)) {
            self.allowances.charge(allowance, now_ms);
        }
        let is_a_hit = |it: &&Action| matches!(it, Action::Send { effect: Effect::Hit(_), .. });
        self.allowances.charge_for_hits(turn.actions.iter().filter(is_a_hit).count(), now_ms);
        self.end_turn(turn);
        let pending = match decision {
            Ok(None) => return Answer::Now(ResultCode::Ok),
            Ok(Some(pending)) => Ok(pending.into()),
            Err(Halt::Relay) => return Answer::Relay,
            Err(Halt::Abandoned(progress)) => {
                if is_first {
                    self.allowances.charge(Allowance::Database, now_ms);
                }
                return Answer::AfterFetch(
                    AbandonedCall::of_command(command, has_operation, *progress).into(),
                );
            }
            Err(Halt::Refused(code))
                if has_operation && command.may_commit() && code != ResultCode::TooEarly =>
            {
                Err(code)
            }
            Err(Halt::Refused(code)) => return Answer::Now(code),
        };
        self.allowances.charge(Allowance::Database, now_ms);
        Answer::AfterCommit(pending)
    }

    /// Gives the transaction that the command is to wait for, if it made one.
    fn run(
        &mut self,
        turn: &mut Turn,
        command: &Command,
        overtaken_at: Option<Cell>,
        progress: Progress,
    ) -> Result<Option<PendingTransaction>, Halt> {
        match command {
            Command::Custom(custom) => self.request(turn, custom, progress),
            Command::Interact(interact) => self.interact(turn, interact.entity, progress),
            Command::Chat(chat) => self.chat(turn, (command, chat), progress),
            Command::UseItem(using) => self.use_item(turn, using.stack, progress).map(Some),
            _ => match self.prepare_transaction(turn, command, overtaken_at) {
                Some(pending) => {
                    let pending = pending?;
                    self.screen(turn, command)?;
                    // The item would show where the player is.
                    if let Command::Drop(_) = command {
                        self.creature.reveal(turn.world);
                    }
                    Ok(Some(pending))
                }
                None => Ok(self.follow(turn, command).map(|()| None)?),
            },
        }
    }
}
