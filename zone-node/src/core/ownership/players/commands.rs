//! A player's commands: each is applied once, in order, and answered.

use tessera_proto::client::{
    Command, CommandResult, DisconnectReason, MoveTo, ResultCode, command::Action,
    server_message::Body as Message,
};
use tessera_rules::boundary::Answer;
use tessera_world::{Point, SUBCELLS_PER_CELL};

use super::{
    player::Player,
    session::ended,
    work_queue::{BACKLOG_FOR_SKILLS_MAX, Origin, Waiting},
};
use crate::core::ownership::{Context, context::Alarm, traces};

impl Player {
    /// The next command that may run now, if any.
    pub fn next_command(&mut self, cx: &Context) -> Option<Waiting> {
        let here = cx.body(self.slot).cell_at(cx.now_ms());
        self.queue.take_command(cx.now_ms(), here, self.job.is_none())
    }

    pub fn set_queue_timer(&mut self, cx: &mut Context) {
        match self.queue.alarm_ms() {
            Some(due_ms) => {
                cx.timers.reset(&mut self.queue_timer, due_ms, Alarm::Queue(self.character))
            }
            None => cx.timers.clear(&mut self.queue_timer),
        }
    }

    pub fn run_command(&mut self, cx: &mut Context, next: Waiting) {
        let Command { number, action, operation } = next.command;
        let action = match action {
            Some(Action::LogOut(_)) => return self.log_out(cx, number),
            _ if !self.is_playing() => {
                return self.answer(cx, number, ResultCode::NotInWorld, None);
            }
            None => return self.answer(cx, number, ResultCode::UnknownCommand, None),
            Some(Action::MoveTo(MoveTo { destination: Some(goal) }))
                if !cx.simulation.may_walk_to(self.slot, Point::from(goal).cell()) =>
            {
                return self.answer(cx, number, ResultCode::TooMany, None);
            }
            Some(Action::UseSkill(_)) if self.queue.backlog() >= BACKLOG_FOR_SKILLS_MAX => {
                cx.counts.throttled_commands += 1;
                return self.answer(cx, number, ResultCode::TooMany, None);
            }
            Some(action) => action,
        };
        let answer = cx.simulation.execute(self.slot, &action, operation != 0, next.overtaken_at);
        self.handle_events(cx);
        match (answer, action) {
            (Answer::Now(ResultCode::Ok), Action::Stop(stop)) => {
                self.answer_stop(cx, number, stop.believed.map(Point::from))
            }
            (answer, _) => {
                let origin = Origin { command: number, depth: 0 };
                self.answer_or_queue(cx, answer, origin, Some(number), operation)
            }
        }
    }

    pub fn answer(
        &mut self,
        cx: &mut Context,
        number: u64,
        code: ResultCode,
        position: Option<Point>,
    ) {
        traces::note_result(cx, self.character, number, code);
        let position = position.map(Into::into);
        self.tell(Message::Result(CommandResult { number, code: code.into(), position }));
    }

    /// Logging out is no way out of a fight: the body lingers.
    fn log_out(&mut self, cx: &mut Context, number: u64) {
        self.answer(cx, number, ResultCode::Ok, None);
        // If a drain is letting the player go already, its gateway ends the session.
        if !self.is_playing() {
            return;
        }
        if cx.simulation.is_in_combat(self.slot) {
            self.send_away(
                cx,
                DisconnectReason::LoggedOut,
                "the character is in a fight, and lingers",
            );
        } else {
            self.leave_world(cx);
        }
    }

    /// `believed` is where the client says that the player has stopped.
    fn answer_stop(&mut self, cx: &mut Context, number: u64, believed: Option<Point>) {
        let body = cx.body(self.slot);
        let position = body.motion.end();
        let believed = believed.unwrap_or(position);
        let tolerance = cx.config.claim_tolerance_cells.saturating_mul(SUBCELLS_PER_CELL as u32);
        let is_on_map = cx.world()[body.space].grid().contains(believed.cell());
        if is_on_map && believed.reach(position) <= tolerance {
            return self.answer(cx, number, ResultCode::Ok, Some(position));
        }
        self.answer(cx, number, ResultCode::Corrected, Some(position));

        // A place off this map is valid only if the player has really been there, in another space.
        let tolerance = if is_on_map { tolerance } else { 0 };
        let (now_ms, strikes_max) = (cx.now_ms(), cx.config.claim_strikes);
        let validator = cx.simulation.movement_validator(self.slot);
        if strikes_max > 0
            && !validator.could_be_lag(now_ms, believed, tolerance)
            && validator.strike(now_ms) >= strikes_max
        {
            let detail = format!("claimed a false position {strikes_max} times");
            self.send_away(cx, DisconnectReason::Banished, &detail);
        }
    }

    fn send_away(&mut self, cx: &mut Context, reason: DisconnectReason, detail: &str) {
        self.disconnect(cx, Some(ended(reason, detail)));
        self.linger(cx, cx.config.linger_ms);
    }
}
