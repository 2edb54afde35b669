//! The commands that take effect at once.

use tessera_proto::client::{ResultCode, UseSkill, command::Action as Command};
use tessera_world::{Point, Shape};

use super::Player;
use crate::{
    boundary::{Action, Turn},
    creature::Aim,
};

impl Player {
    /// A refusal changes nothing.
    pub(super) fn follow(&mut self, turn: &mut Turn, command: &Command) -> Result<(), ResultCode> {
        match command {
            Command::Chat(chat) => self.channels.speak(turn, &self.inventory, chat)?,
            Command::Respawn(_) => self.respawn(turn)?,
            Command::MoveTo(move_to) => {
                let goal = Point::from(move_to.destination.ok_or(ResultCode::Malformed)?).cell();
                if !turn.world[turn.me.space].grid().contains(goal) {
                    return Err(ResultCode::OffMap);
                }
                self.move_by(turn, Action::WalkTo(goal))?;
            }
            Command::Walk(walk) => {
                self.move_by(turn, Action::Head { degrees: degrees(walk.direction)? })?
            }
            Command::Stop(stop) => {
                self.move_by(turn, Action::Stop { facing: stop.facing.map(degrees).transpose()? })?
            }
            Command::UseSkill(use_skill) => self.use_skill(turn, use_skill)?,
            Command::UseDoor(use_door) => self.use_door(turn, use_door)?,
            _ => return Err(ResultCode::UnknownCommand),
        }
        Ok(())
    }

    pub fn check_alive(&self) -> Result<(), ResultCode> {
        if self.creature.is_alive() { Ok(()) } else { Err(ResultCode::Dead) }
    }

    fn move_by(&mut self, turn: &mut Turn, action: Action) -> Result<(), ResultCode> {
        self.check_alive()?;
        if self.creature.is_pushed(turn.now_ms) {
            return Err(ResultCode::TooEarly);
        }
        if !matches!(action, Action::Stop { .. }) {
            self.creature.break_cast();
        }
        turn.act(action);
        Ok(())
    }

    fn use_skill(&mut self, turn: &mut Turn, command: &UseSkill) -> Result<(), ResultCode> {
        self.check_alive()?;
        let known = turn
            .world
            .skill_id(&command.skill)
            .filter(|skill| self.profile.class(turn.world).skills.contains(skill));
        let skill = known.ok_or(ResultCode::UnknownSkill)?;
        let aim = Aim::from(command.aim);
        self.creature.use_skill(turn, skill, aim)?;
        if !matches!(turn.world[skill].shape, Shape::Own | Shape::Dash { .. }) {
            self.enter_combat(turn);
            if let Aim::Entity(id) = aim {
                self.creature.target = turn.other(id).map(|body| body.id);
            }
        }
        Ok(())
    }

    fn respawn(&mut self, turn: &mut Turn) -> Result<(), ResultCode> {
        if self.creature.is_alive() {
            return Err(ResultCode::NotDead);
        }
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
