//! Where a skill can go, and whom it then reaches.

use tessera_proto::client::{self, ResultCode, use_skill};
use tessera_world::{Point, SUBCELLS_PER_CELL, Shape, Skill};

use crate::{
    boundary::{Body, EntityId, Turn},
    standing::Standing,
};

/// In subcells. As for an arrow, a line reaches a little past half a cell to each side.
const LINE_SLACK: f64 = 26.0;
/// A body that is exactly on a cone's edge is inside, whatever the rounding.
const CONE_SLACK_DEGREES: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aim {
    Nothing,
    Entity(EntityId),
    Position(Point),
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
    pub fn entity(self) -> Option<EntityId> {
        if let Self::Entity(id) = self { Some(id) } else { None }
    }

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
        let is_at_itself = self == Self::Nothing || self == Self::Entity(turn.me.id);
        let point = match (skill.shape, self) {
            _ if !skill.needs_aim() || (skill.is_for_friends && is_at_itself) => {
                return Ok(turn.position());
            }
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
                let is_allowed = match shape {
                    Shape::Dash { .. } => true,
                    _ if skill.is_for_friends => turn.may_help(body),
                    _ => turn.may_harm(body),
                };
                if !is_allowed {
                    return Err(ResultCode::Protected);
                }
                body.motion.position_at(turn.now_ms)
            }
        };
        match (skill.shape, self) {
            // These take a direction, and go as far as they can.
            (Shape::Dash { .. }, _)
            | (Shape::Arrow { .. } | Shape::Cone { .. } | Shape::Line { .. }, Self::Position(_)) => {
                Ok(point)
            }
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

/// Those whom an area, a cone or a line reaches when it is aimed at `point`.
pub fn caught(turn: &Turn, skill: &Skill, standing: Standing, point: Point) -> Vec<EntityId> {
    let (centre, range_cells) = match skill.shape {
        Shape::Area { radius_cells } => (point.cell(), radius_cells),
        _ => (turn.cell(), skill.range_cells),
    };
    let (origin, heading) = (turn.position(), heading(turn, point));
    let is_caught = |body: &&Body| {
        let (other, at) = (Standing::of(body, turn), body.motion.position_at(turn.now_ms));
        let is_meant = match skill.is_for_friends {
            true => standing.may_help(other, turn.world),
            false => standing.may_splash(other, turn.world),
        };
        let offset = [at.x - origin.x, at.y - origin.y].map(f64::from);
        is_meant
            && body.is_alive()
            && covers(skill.shape, heading, offset)
            && turn.has_sight(centre, at.cell())
    };
    let bodies = turn.view.near(turn.me.space, centre, range_cells);
    bodies.into_iter().filter(is_caught).map(|body| body.id).collect()
}

/// Whether the shape covers what lies at `offset` from its user, if that is in range.
fn covers(shape: Shape, [x, y]: [f64; 2], [dx, dy]: [f64; 2]) -> bool {
    let (along, across) = (dx * x + dy * y + 0.0, (dy * x - dx * y).abs());
    match shape {
        Shape::Cone { degrees } => {
            across.atan2(along).to_degrees() <= f64::from(degrees) / 2.0 + CONE_SLACK_DEGREES
        }
        Shape::Line { width_cells } => {
            let half_width = f64::from(width_cells) * f64::from(SUBCELLS_PER_CELL) / 2.0;
            along >= 0.0 && across <= half_width + LINE_SLACK
        }
        _ => true,
    }
}

/// Toward `point`, or ahead if that is where the creature stands.
pub fn direction(turn: &Turn, point: Point) -> u16 {
    if point == turn.position() {
        turn.me.motion.facing_at(turn.now_ms)
    } else {
        turn.position().facing_toward(point)
    }
}

/// The same as a unit vector, which is not rounded to degrees.
fn heading(turn: &Turn, point: Point) -> [f64; 2] {
    let [dx, dy] = toward(turn, point);
    [dx, dy].map(|it| it / dx.hypot(dy))
}

fn toward(turn: &Turn, point: Point) -> [f64; 2] {
    let from = turn.position();
    if point == from {
        let (sin, cos) = f64::from(direction(turn, point)).to_radians().sin_cos();
        [cos, sin]
    } else {
        [point.x - from.x, point.y - from.y].map(f64::from)
    }
}

/// Through `point`, to the far side of the last cell in range.
pub fn flight_end(turn: &Turn, point: Point, range_cells: u16) -> Point {
    let (from, [dx, dy]) = (turn.position(), toward(turn, point));
    let scale =
        (f64::from(range_cells) + 0.5) * f64::from(SUBCELLS_PER_CELL) / dx.abs().max(dy.abs());
    Point::new(from.x + (dx * scale) as i32, from.y + (dy * scale) as i32)
}
