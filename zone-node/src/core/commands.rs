//! A player's commands: each is applied once, in order, and answered.

use tessera_proto::client::{
    Command, CommandResult, DisconnectReason, MoveTo, ResultCode, command::Action,
    server_message::Body as Message,
};
use tessera_rules::boundary::{Answer, CharacterId};
use tessera_world::{Point, SUBCELLS_PER_CELL};

use super::{
    Alarm, ZoneCore,
    player::{Caller, Player, Stage, ended},
    work_queue::{BACKLOG_FOR_SKILLS_MAX, Origin, Transaction, Waiting},
};

impl ZoneCore {
    pub(super) fn receive_command(
        &mut self,
        character: CharacterId,
        caller: Caller,
        epoch: u64,
        command: Command,
    ) {
        // If the player has moved on, its gateway sends the command again to where it went.
        let Some(player) = self.players.get_mut(&character) else { return };
        if !player.is_called_by(caller) || self.scene[player.slot].epoch != epoch {
            return;
        }
        match &mut player.stage {
            // The gateway bounds how many can be unanswered.
            Stage::HandingOff { commands, .. } => commands.push(command),
            Stage::Playing | Stage::Leaving { .. } => self.take_command(character, command),
        }
    }

    pub(super) fn take_command(&mut self, character: CharacterId, command: Command) {
        let (now_ms, player) = (self.now_ms, self.player(character));
        if command.number > player.last_command && player.client.is_some() {
            player.last_command = command.number;
            player.queue.push_command(command, now_ms);
            self.work_off_queue(character);
        }
    }

    /// Runs the commands that need wait no longer, and starts the next transaction.
    pub(super) fn work_off_queue(&mut self, character: CharacterId) {
        loop {
            let (now_ms, player) = (self.now_ms, self.players.get_mut(&character).expect("here"));
            let here = self.scene[player.slot].body.cell_at(now_ms);
            let Some(next) = player.queue.take_command(now_ms, here, player.job.is_none()) else {
                break;
            };
            player.queue.cause = Some(Origin { command: next.command.number, depth: 0 });
            self.run_command(character, next);
            self.deliver_effects();
            self.player(character).queue.cause = None;
        }
        self.start_next_transaction(character);
        let player = self.players.get_mut(&character).expect("still here");
        match player.queue.alarm_ms() {
            Some(due_ms) => {
                self.timers.reset(&mut player.queue_timer, due_ms, Alarm::Queue(character))
            }
            None => self.timers.clear(&mut player.queue_timer),
        }
    }

    fn run_command(&mut self, character: CharacterId, next: Waiting) {
        let Command { number, action, operation } = next.command;
        let player = self.player(character);
        let is_backlogged = player.queue.transactions() >= BACKLOG_FOR_SKILLS_MAX;
        let action = match action {
            Some(Action::LogOut(_)) => return self.log_out(character, number),
            _ if !matches!(player.stage, Stage::Playing) => {
                return self.answer(character, number, ResultCode::NotInWorld, None);
            }
            None => return self.answer(character, number, ResultCode::UnknownCommand, None),
            Some(Action::MoveTo(MoveTo { destination: Some(goal) }))
                if !self.may_walk_to(character, Point::from(goal).cell()) =>
            {
                return self.answer(character, number, ResultCode::TooMany, None);
            }
            Some(Action::UseSkill(_)) if is_backlogged => {
                self.tally.throttled_commands += 1;
                return self.answer(character, number, ResultCode::TooMany, None);
            }
            Some(action) => action,
        };
        let answer = self.player_turn(character, |player, turn| {
            player.execute(turn, &action, operation != 0, next.overtaken_at)
        });
        match (answer, action) {
            (Answer::Now(ResultCode::Ok), Action::Stop(stop)) => {
                self.answer_stop(character, number, stop.believed.map(Point::from))
            }
            (Answer::Now(code), _) => self.answer(character, number, code, None),
            (Answer::Throttled, _) => {
                self.tally.throttled_commands += 1;
                self.answer(character, number, ResultCode::TooEarly, None)
            }
            (Answer::AfterCommit(plan), _) => {
                // A client cannot know whether a script will make a transaction of its request.
                let operation = if operation == 0 { self.rng.u64(1..) } else { operation };
                let origin = Origin { command: number, depth: 0 };
                let transaction = Transaction { origin, answers: Some(number), operation, plan };
                let now_ms = self.now_ms;
                self.player(character).queue.push(transaction, now_ms);
            }
        }
    }

    pub(super) fn answer(
        &mut self,
        character: CharacterId,
        number: u64,
        code: ResultCode,
        position: Option<Point>,
    ) {
        self.trace_answer(character, number, code);
        let result =
            CommandResult { number, code: code.into(), position: position.map(Into::into) };
        self.player(character).tell(Message::Result(result));
    }

    /// It is no way out of a fight.
    fn log_out(&mut self, character: CharacterId, number: u64) {
        self.answer(character, number, ResultCode::Ok, None);
        // If a drain is letting it go already, its gateway ends the session.
        let Player { slot, stage: Stage::Playing, .. } = *self.player(character) else { return };
        if self.actors[slot].mind.is_in_combat() {
            self.send_away(
                character,
                DisconnectReason::LoggedOut,
                "the character is in a fight, and lingers",
            );
        } else {
            self.leave_world(character);
        }
    }

    fn answer_stop(&mut self, character: CharacterId, number: u64, believed: Option<Point>) {
        let body = &self.scene[self.players[&character].slot].body;
        let position = body.motion.end();
        let believed = believed.unwrap_or(position);
        let tolerance = self.config.claim_tolerance_cells.saturating_mul(SUBCELLS_PER_CELL as u32);
        let is_on_map = self.world[body.space].grid().contains(believed.cell());
        if is_on_map && believed.reach(position) <= tolerance {
            return self.answer(character, number, ResultCode::Ok, Some(position));
        }
        self.answer(character, number, ResultCode::Corrected, Some(position));

        // Off this map is honest only where the player has really been, in another space.
        let tolerance = if is_on_map { tolerance } else { 0 };
        let (now_ms, strikes_max) = (self.now_ms, self.config.claim_strikes);
        let honesty = &mut self.player(character).honesty;
        if strikes_max > 0
            && !honesty.could_be_lag(now_ms, believed, tolerance)
            && honesty.strike(now_ms) >= strikes_max
        {
            self.send_away(
                character,
                DisconnectReason::Banished,
                &format!("claimed a false position {strikes_max} times"),
            );
        }
    }

    fn send_away(&mut self, character: CharacterId, reason: DisconnectReason, detail: &str) {
        self.disconnect(character, Some(ended(reason, detail)));
        self.linger(character, self.config.linger_ms);
    }
}
