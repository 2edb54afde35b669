//! A player's commands: each is applied once, in order, and answered.

use tessera_proto::client::{
    Command, CommandResult, DisconnectReason, MoveTo, ResultCode, Stop, command::Action,
    server_message::Body as Message,
};
use tessera_world::{Point, SUBCELLS_PER_CELL};

use super::{
    ZoneCore,
    player::{Caller, CharacterId, Stage, ended},
};

impl ZoneCore {
    pub(super) fn receive_command(
        &mut self,
        character: CharacterId,
        caller: Caller,
        command: Command,
    ) {
        // If the player has moved on, its gateway sends the command again to where it went.
        let Some(player) =
            self.players.get_mut(&character).filter(|player| player.is_called_by(caller))
        else {
            return;
        };
        match &mut player.stage {
            // The gateway bounds how many can be unanswered.
            Stage::HandingOff { commands, .. } => commands.push(command),
            Stage::Playing | Stage::Leaving { .. } => self.apply_command(character, command),
        }
    }

    pub(super) fn apply_command(
        &mut self,
        character: CharacterId,
        Command { number, action, .. }: Command,
    ) {
        let player = self.player(character);
        if number <= player.last_command || player.client.is_none() {
            return;
        }
        player.last_command = number;
        let code = match action {
            _ if !matches!(player.stage, Stage::Playing) => ResultCode::NotInWorld,
            Some(Action::MoveTo(move_to)) => self.command_move(character, move_to),
            Some(Action::Stop(stop)) => return self.command_stop(character, number, stop),
            Some(Action::LogOut(_)) => {
                self.leave_world(character);
                ResultCode::Ok
            }
            _ => ResultCode::UnknownCommand,
        };
        self.answer(character, number, code, None);
    }

    fn answer(
        &mut self,
        character: CharacterId,
        number: u64,
        code: ResultCode,
        position: Option<Point>,
    ) {
        let result =
            CommandResult { number, code: code.into(), position: position.map(Into::into) };
        self.player(character).tell(Message::Result(result));
    }

    fn command_move(&mut self, character: CharacterId, move_to: MoveTo) -> ResultCode {
        let Some(destination) = move_to.destination.map(Point::from) else {
            return ResultCode::Malformed;
        };
        let player = self.players.get_mut(&character).expect("it sent the command");
        let entity = &self.scene[player.slot];
        if !self.world[entity.body.space].grid().contains(destination.cell()) {
            return ResultCode::OffMap;
        }
        player.honesty.allow(self.now_ms, [entity.position, destination], self.now_ms);
        let slot = player.slot;
        self.walk_to(slot, destination.cell());
        ResultCode::Ok
    }

    fn command_stop(&mut self, character: CharacterId, number: u64, stop: Stop) {
        if stop.facing.is_some_and(|degrees| degrees >= 360) {
            return self.answer(character, number, ResultCode::Malformed, None);
        }
        let slot = self.player(character).slot;
        self.stop(slot, stop.facing.map(|degrees| degrees as u16));

        let body = &self.scene[slot].body;
        let position = body.motion.end();
        let believed = stop.believed.map_or(position, Point::from);
        let tolerance = self.config.claim_tolerance_cells.saturating_mul(SUBCELLS_PER_CELL as u32);
        let is_on_map = self.world[body.space].grid().contains(believed.cell());
        if is_on_map && believed.reach(position) <= tolerance {
            return self.answer(character, number, ResultCode::Ok, Some(position));
        }
        self.answer(character, number, ResultCode::Corrected, Some(position));
        // Off this map is honest only where the player has really been, in another space.
        self.judge_claim(character, believed, if is_on_map { tolerance } else { 0 });
    }

    fn judge_claim(&mut self, character: CharacterId, believed: Point, tolerance: u32) {
        let (now_ms, strikes_max) = (self.now_ms, self.config.claim_strikes);
        let honesty = &mut self.player(character).honesty;
        if strikes_max > 0
            && !honesty.could_be_lag(now_ms, believed, tolerance)
            && honesty.strike(now_ms) >= strikes_max
        {
            let detail = format!("claimed a false position {strikes_max} times");
            self.disconnect(character, Some(ended(DisconnectReason::Banished, &detail)));
            self.linger(character, self.config.linger_ms);
        }
    }
}
