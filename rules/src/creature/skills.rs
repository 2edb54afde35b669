//! Using a skill: whether it may start, its cast, and what it does.

use tessera_proto::{
    client::{self, ResultCode, event::Kind as Event, use_skill},
    game::Hit,
};
use tessera_world::{Point, SUBCELLS_PER_CELL, Shape, Skill, SkillId};

use super::{Creature, Source};
use crate::{
    arrow::Arrow,
    boundary::{Action, Effect, EntityId, Mind, Turn},
    standing::Standing,
};

/// A target may step this far out of range during a cast, and still be hit.
const CAST_SLACK_CELLS: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aim {
    Nothing,
    Entity(EntityId),
    Position(Point),
}

#[derive(Clone, Copy)]
pub struct Cast {
    pub skill: SkillId,
    pub aim: Aim,
    pub ends_ms: u64,
}

impl From<Option<use_skill::Aim>> for Aim {
    fn from(aim: Option<use_skill::Aim>) -> Self {
        match aim {
            Some(use_skill::Aim::Entity(id)) => Self::Entity(id),
            Some(use_skill::Aim::Position(position)) => Self::Position(position.into()),
            None => Self::Nothing,
        }
    }
}

impl Aim {
    /// As the protocol and the database have it.
    pub fn parts(self) -> (EntityId, Option<client::Position>) {
        match self {
            Self::Nothing => (0, None),
            Self::Entity(id) => (id, None),
            Self::Position(point) => (0, Some(point.into())),
        }
    }

    /// Where the skill would go, if it can go there.
    pub fn check(self, turn: &Turn, skill: &Skill, slack_cells: u32) -> Result<Point, ResultCode> {
        let point = match (skill.shape, self) {
            _ if !skill.needs_aim() => return Ok(turn.position()),
            (_, Self::Nothing) | (Shape::Strike, Self::Position(_)) => {
                return Err(ResultCode::NoTarget);
            }
            (_, Self::Position(point))
                if turn.world[turn.me.space].grid().contains(point.cell()) =>
            {
                point
            }
            (_, Self::Position(_)) => return Err(ResultCode::OffMap),
            (shape, Self::Entity(id)) => {
                let body =
                    turn.other(id).filter(|body| body.is_alive()).ok_or(ResultCode::NoTarget)?;
                if !matches!(shape, Shape::Dash { .. }) && !turn.may_harm(body) {
                    return Err(ResultCode::Protected);
                }
                body.motion.position_at(turn.now_ms)
            }
        };
        match (skill.shape, self) {
            // These take a direction, and go as far as they can.
            (Shape::Dash { .. }, _) | (Shape::Arrow { .. }, Self::Position(_)) => Ok(point),
            _ if turn.cell().reach(point.cell()) > u32::from(skill.range_cells) + slack_cells => {
                Err(ResultCode::OutOfRange)
            }
            _ if !skill.over_walls && !turn.has_sight(turn.cell(), point.cell()) => {
                Err(ResultCode::NoLineOfSight)
            }
            _ => Ok(point),
        }
    }
}

impl Creature {
    /// Where the skill would go, if it can be used now.
    pub fn check_skill(&self, turn: &Turn, id: SkillId, aim: Aim) -> Result<Point, ResultCode> {
        let (skill, now_ms) = (&turn.world[id], turn.now_ms);
        let is_cooling =
            self.cooldowns.iter().any(|&(used, ready_ms)| used == id && now_ms < ready_ms);
        let is_busy = self.is_casting() || self.is_pushed(now_ms) || turn.has_jumped();
        if is_cooling || is_busy || self.is_rooted_for(skill) {
            return Err(ResultCode::TooEarly);
        }
        if self.mana < skill.mana {
            return Err(ResultCode::NotEnoughMana);
        }
        aim.check(turn, skill, 0)
    }

    /// A refusal changes nothing.
    pub fn use_skill(&mut self, turn: &mut Turn, id: SkillId, aim: Aim) -> Result<(), ResultCode> {
        let (skill, now_ms) = (&turn.world[id], turn.now_ms);
        let point = self.check_skill(turn, id, aim)?;
        self.mana -= skill.mana;
        self.cooldowns.retain(|&(_, ready_ms)| now_ms < ready_ms);
        self.cooldowns.extend((skill.cooldown_ms > 0).then_some((id, now_ms + skill.cooldown_ms)));
        let (target, position) = aim.parts();
        turn.act(Action::Show(Event::Cast(client::Cast {
            skill: skill.key.clone(),
            target,
            position,
        })));
        if skill.cast_ms == 0 {
            self.release(turn, id, aim, point);
        } else {
            self.cast = Some(Box::new(Cast { skill: id, aim, ends_ms: now_ms + skill.cast_ms }));
            turn.act(Action::Stop { facing: Some(direction(turn, point)) });
        }
        Ok(())
    }

    pub fn break_cast(&mut self) {
        self.cast = None;
    }

    fn is_rooted_for(&self, skill: &Skill) -> bool {
        matches!(skill.shape, Shape::Dash { .. }) && self.speed() == 0
    }

    /// The cast has no effect if its target has died or got away, or if it is a dash and the caster
    /// has been rooted since.
    pub(super) fn finish_cast(&mut self, turn: &mut Turn, Cast { skill, aim, .. }: Cast) {
        if let Ok(point) = aim.check(turn, &turn.world[skill], CAST_SLACK_CELLS)
            && !self.is_rooted_for(&turn.world[skill])
        {
            self.release(turn, skill, aim, point);
        }
    }

    fn release(&mut self, turn: &mut Turn, id: SkillId, aim: Aim, point: Point) {
        let (skill, origin) = (&turn.world[id], turn.position());
        let standing = Standing::of(turn.me, turn);
        let hit = Hit {
            source: turn.me.id,
            source_character: turn.me.character().unwrap_or(0),
            skill: skill.key.clone(),
            attack: self.stats.attack(),
            stats: crate::bonus::from_stats(turn.world, &self.stats),
            origin: Some(origin.into()),
            made_ms: turn.now_ms,
        };
        match skill.shape {
            Shape::Strike => {
                turn.act(Action::Send { target: aim.parts().0, effect: Effect::Hit(hit) })
            }
            Shape::Area { radius_cells } => {
                for body in turn.view.near(turn.me.space, point.cell(), radius_cells) {
                    let is_foe =
                        body.id != turn.me.id && standing.may_harm(Standing::of(body, turn));
                    if is_foe
                        && body.is_alive()
                        && turn.has_sight(point.cell(), body.cell_at(turn.now_ms))
                    {
                        turn.act(Action::Send {
                            target: body.id,
                            effect: Effect::Hit(hit.clone()),
                        });
                    }
                }
            }
            Shape::Arrow { speed, archetype } => {
                let to = turn
                    .view
                    .grid(turn.me.space)
                    .last_clear_point(origin, flight_end(turn, point, skill.range_cells));
                if !turn.is_safe(origin.cell()) {
                    let flight_ms = u64::from(origin.distance(to)) * 1000 / u64::from(speed);
                    let buff_ms = skill.buff.map_or(0, |buff| turn.world[buff].duration_ms);
                    self.note_attack(turn.world, turn.now_ms + flight_ms + buff_ms);
                }
                turn.act(Action::Shoot {
                    archetype,
                    to,
                    speed,
                    mind: Mind::of_arrow(Arrow::new(archetype, hit, standing, turn.now_ms)),
                });
            }
            Shape::Cone { .. } | Shape::Line { .. } => {}
            Shape::Own => self.heal(turn, &skill.key, skill.heal),
            Shape::Dash { speed } => {
                let cells =
                    turn.cell().reach(point.cell()).clamp(1, skill.range_cells.max(1).into());
                self.push(turn, direction(turn, point), cells as u16, speed);
            }
        }
        if let (Shape::Own | Shape::Dash { .. }, Some(buff)) = (skill.shape, skill.buff) {
            self.add_buff(turn, buff, Source::of(turn.me));
        }
        // This comes after the buff, so that a dash which roots its own user is not cut short.
        self.is_dashing |= matches!(skill.shape, Shape::Dash { .. });
    }
}

/// Toward `point`, or ahead if that is where the creature stands.
fn direction(turn: &Turn, point: Point) -> u16 {
    if point == turn.position() {
        turn.me.motion.facing_at(turn.now_ms)
    } else {
        turn.position().facing_toward(point)
    }
}

/// Through `point`, to the far side of the last cell in range.
fn flight_end(turn: &Turn, point: Point, range_cells: u16) -> Point {
    let from = turn.position();
    let (dx, dy) = if point == from {
        let (sin, cos) = f64::from(direction(turn, point)).to_radians().sin_cos();
        (cos, sin)
    } else {
        (f64::from(point.x - from.x), f64::from(point.y - from.y))
    };
    let scale =
        (f64::from(range_cells) + 0.5) * f64::from(SUBCELLS_PER_CELL) / dx.abs().max(dy.abs());
    Point::new(from.x + (dx * scale) as i32, from.y + (dy * scale) as i32)
}
