//! Takes a command of any kind: holds it to its allowances, and says how it is to be answered.

use tessera_proto::client::{ResultCode, command::Action as Command};
use tessera_world::Cell;

use super::{Player, allowances::Allowance};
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
        let (now_ms, own_allowance) = (turn.now_ms, Allowance::of(command));
        if command.is_valuable() && !has_operation {
            return Answer::Now(ResultCode::Malformed);
        }
        // Before any hook runs, so that the refusal changes nothing.
        let needed =
            own_allowance.into_iter().chain(command.may_commit().then_some(Allowance::Database));
        if !needed.into_iter().all(|allowance| self.allowances.has(allowance, now_ms)) {
            return Answer::Throttled;
        }
        let decision = match self.prepare_transaction(turn, command, overtaken_at) {
            Some(pending) => pending.map(Some),
            None => self.command(turn, command),
        };
        if let (Ok(_), Some(allowance)) = (&decision, own_allowance) {
            self.allowances.charge(allowance, now_ms);
        }
        let is_a_hit = |it: &&Action| matches!(it, Action::Send { effect: Effect::Hit(_), .. });
        self.allowances.charge_for_hits(turn.actions.iter().filter(is_a_hit).count(), now_ms);
        let pending = match decision {
            Ok(None) => return Answer::Now(ResultCode::Ok),
            Ok(Some(pending)) => Ok(pending.into()),
            Err(code) if has_operation && command.may_commit() && code != ResultCode::TooEarly => {
                Err(code)
            }
            Err(code) => return Answer::Now(code),
        };
        self.allowances.charge(Allowance::Database, now_ms);
        Answer::AfterCommit(pending)
    }
}
