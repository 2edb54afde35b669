//! A player's commands: each is applied once, in order, and answered.

use tessera_proto::client::{
    Command, CommandResult, DisconnectReason, MoveTo, ResultCode, command::Action,
    server_message::Body as Message,
};
use tessera_rules::boundary::CharacterId;
use tessera_world::{Point, SUBCELLS_PER_CELL};

use super::{
    ZoneCore,
    player::{Caller, Player, Stage, ended},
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
            Stage::Playing | Stage::Leaving { .. } => self.apply_command(character, command),
        }
    }

    pub(super) fn apply_command(
        &mut self,
        character: CharacterId,
        Command { number, action, operation }: Command,
    ) {
        let player = self.player(character);
        if number <= player.last_command || player.client.is_none() {
            return;
        }
        player.last_command = number;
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
            Some(action) => action,
        };
        let verdict =
            self.player_turn(character, |player, turn| match player.plan(turn, &action) {
                Some(plan) => Ok(Some(plan)),
                None => player.command(turn, &action).map(|plan| plan.map(Ok)),
            });
        // A client cannot know whether a script will make a transaction of its request.
        let operation =
            if operation == 0 && !action.is_valuable() { self.rng.u64(1..) } else { operation };
        match (verdict, action) {
            (Ok(None), Action::Stop(stop)) => {
                self.answer_stop(character, number, stop.believed.map(Point::from))
            }
            (Ok(None), _) => self.answer(character, number, ResultCode::Ok, None),
            (Ok(Some(plan)), _) => {
                if let Err(code) = self.queue_deal(character, number, operation, plan) {
                    self.answer(character, number, code, None);
                }
            }
            (Err(code), _) => self.answer(character, number, code, None),
        }
        self.deliver_effects();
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
        if self.actors[slot].as_player().is_in_combat() {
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
