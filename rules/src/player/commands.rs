//! The commands that take effect at once.

use tessera_proto::client::{ResultCode, UseSkill, command::Action as Command};
use tessera_world::{Ability, Point};

use super::Player;
use crate::{
    boundary::{Action, Turn},
    creature::Aim,
    script::HookEvent,
    script_host::Combat,
};

impl Player {
    /// A refusal changes nothing.
    pub(super) fn follow(&mut self, turn: &mut Turn, command: &Command) -> Result<(), ResultCode> {
        match command {
            Command::Respawn(_) => self.respawn(turn, command)?,
            Command::MoveTo(move_to) => {
                let goal = Point::from(move_to.destination.ok_or(ResultCode::Malformed)?).cell();
                if !turn.world[turn.me.space].grid().contains(goal) {
                    return Err(ResultCode::OffMap);
                }
                self.move_by(turn, command, Action::WalkTo(goal))?;
            }
            Command::Walk(walk) => {
                self.move_by(turn, command, Action::Head { degrees: degrees(walk.direction)? })?
            }
            Command::Stop(stop) => {
                let facing = stop.facing.map(degrees).transpose()?;
                self.move_by(turn, command, Action::Stop { facing })?
            }
            Command::UseSkill(use_skill) => self.use_skill(turn, command, use_skill)?,
            Command::UseDoor(use_door) => {
                let action = self.use_door(turn, use_door)?;
                self.screen(turn, command)?;
                turn.act(action);
            }
            _ => return Err(ResultCode::UnknownCommand),
        }
        Ok(())
    }

    pub fn check_alive(&self) -> Result<(), ResultCode> {
        if self.creature.is_alive() { Ok(()) } else { Err(ResultCode::Dead) }
    }

    /// The same, and that no buff prevents it.
    pub fn check_able(&self, turn: &Turn, ability: Ability) -> Result<(), ResultCode> {
        self.check_alive().and(self.creature.check_able(turn.world, ability))
    }

    fn move_by(
        &mut self,
        turn: &mut Turn,
        command: &Command,
        action: Action,
    ) -> Result<(), ResultCode> {
        self.check_alive()?;
        if self.creature.is_pushed(turn.now_ms) {
            return Err(ResultCode::TooEarly);
        }
        if !matches!(action, Action::Stop { .. }) {
            self.creature.check_able(turn.world, Ability::Move)?;
            self.screen(turn, command)?;
            // A hook has moved the player, so the goal may be of another map.
            if turn.has_jumped() {
                return Err(ResultCode::TooEarly);
            }
            self.creature.break_cast();
        }
        turn.act(action);
        Ok(())
    }

    fn use_skill(
        &mut self,
        turn: &mut Turn,
        command: &Command,
        using: &UseSkill,
    ) -> Result<(), ResultCode> {
        self.check_alive()?;
        let known = turn.world.skill_id(&using.skill).filter(|it| self.skills.known().contains(it));
        let (skill, aim) = (known.ok_or(ResultCode::UnknownSkill)?, Aim::from(using.aim));
        if !turn.handlers(&HookEvent::Before(command)).is_empty() {
            self.creature.check_skill(turn, skill, aim)?;
            self.screen(turn, command)?;
        }
        self.cast(turn, skill, aim)?;
        if !turn.world[skill].helps() && self.creature.is_alive() {
            self.enter_combat(turn);
            if let Aim::Entity(id) = aim {
                self.creature.target = turn.other(id).map(|body| body.id);
            }
        }
        Ok(())
    }

    fn respawn(&mut self, turn: &mut Turn, command: &Command) -> Result<(), ResultCode> {
        if self.creature.is_alive() {
            return Err(ResultCode::NotDead);
        }
        self.screen(turn, command)?;
        let (start, view) = (&turn.world.start, turn.view);
        let free = start.random_cell(&turn.world[start.space], turn.rng, |cell| {
            view.is_free(start.space, cell)
        });
        let cell = free.unwrap_or_else(|| turn.world.start_of(self.profile.character).1);
        self.creature.restore();
        turn.act(Action::Respawn { space: start.space, cell });
        Ok(())
    }
}

fn degrees(given: u32) -> Result<u16, ResultCode> {
    if given < 360 { Ok(given as u16) } else { Err(ResultCode::Malformed) }
}
