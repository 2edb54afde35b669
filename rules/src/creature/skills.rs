//! Using a skill: whether it may start, its cast, and sending its hits on their way.

use tessera_proto::{
    client::{self, ResultCode, event::Kind as Event},
    game::Hit,
};
use tessera_world::{Ability, Point, Shape, Skill, SkillId};

use super::{
    Aim, Creature, Source,
    aim::{caught, direction, flight_end},
};
use crate::{
    arrow::Arrow,
    bonus,
    boundary::{Action, Effect, Mind, Turn},
    standing::Standing,
};

/// A target may step this far out of range during a cast, and still be hit.
const CAST_SLACK_CELLS: u32 = 1;

#[derive(Clone, Copy)]
pub struct Cast {
    pub skill: SkillId,
    pub aim: Aim,
    pub ends_ms: u64,
}

/// A skill that is to take effect now.
#[derive(Clone, Copy)]
pub struct Release {
    pub skill: SkillId,
    pub aim: Aim,
    /// Where it goes.
    pub point: Point,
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
        self.check_able(turn.world, Ability::Cast)?;
        if self.mana < skill.mana {
            return Err(ResultCode::NotEnoughMana);
        }
        aim.check(turn, skill, 0)
    }

    /// Pays for the skill. Gives its release, unless it has a cast time. A refusal changes nothing.
    pub fn start_skill(
        &mut self,
        turn: &mut Turn,
        id: SkillId,
        aim: Aim,
    ) -> Result<Option<Release>, ResultCode> {
        let (skill, now_ms) = (&turn.world[id], turn.now_ms);
        let point = self.check_skill(turn, id, aim)?;
        // A skill that needs no aim has not checked it. Its echo would tell which ids are hidden.
        let is_unseen = aim.entity().is_some_and(|id| id != turn.me.id && turn.other(id).is_none());
        let aim = if is_unseen { Aim::Nothing } else { aim };
        self.mana -= skill.mana;
        self.cooldowns.retain(|&(_, ready_ms)| now_ms < ready_ms);
        self.cooldowns.extend((skill.cooldown_ms > 0).then_some((id, now_ms + skill.cooldown_ms)));
        let (target, position) = aim.parts();
        turn.act(Action::Show(Event::Cast(client::Cast {
            skill: skill.key.clone(),
            target: turn.public_id(target),
            position,
        })));
        if skill.cast_ms == 0 {
            return Ok(Some(Release { skill: id, aim, point }));
        }
        self.cast = Some(Box::new(Cast { skill: id, aim, ends_ms: now_ms + skill.cast_ms }));
        turn.act(Action::Stop { facing: Some(direction(turn, point)) });
        Ok(None)
    }

    pub fn break_cast(&mut self) {
        self.cast = None;
    }

    fn is_rooted_for(&self, skill: &Skill) -> bool {
        matches!(skill.shape, Shape::Dash { .. }) && self.speed() == 0
    }

    /// Ends a cast that is due. It has no release if its target has died or got away, or if it is a
    /// dash and the caster has been rooted since.
    pub fn finish_cast(&mut self, turn: &Turn) -> Option<Release> {
        let Cast { skill, aim, .. } = *self.cast.take_if(|cast| cast.ends_ms <= turn.now_ms)?;
        let point = aim.check(turn, &turn.world[skill], CAST_SLACK_CELLS).ok()?;
        (!self.is_rooted_for(&turn.world[skill])).then_some(Release { skill, aim, point })
    }

    pub fn new_hit(&self, turn: &Turn, skill: SkillId) -> Hit {
        Hit {
            source: turn.me.id,
            source_character: turn.me.character().unwrap_or(0),
            skill: turn.world[skill].key.clone(),
            attack: self.stats.attack(),
            // Only scripts read them.
            stats: turn
                .scripts
                .map(|_| bonus::from_stats(turn.world, &self.stats))
                .unwrap_or_default(),
            origin: Some(turn.position().into()),
            made_ms: turn.now_ms,
        }
    }

    /// Sends the hit to the others that the skill reaches. Returns whether it reaches its user.
    pub fn send_hits(&mut self, turn: &mut Turn, release: Release, hit: &Hit) -> bool {
        let Release { aim, point, .. } = release;
        let (skill, me) = (&turn.world[release.skill], turn.me.id);
        let standing = |turn: &Turn| {
            let mut standing = Standing::of(turn.me, turn);
            standing.target = aim.entity().or(self.target.filter(|&id| turn.other(id).is_some()));
            standing
        };
        let targets = match skill.shape {
            Shape::Strike => vec![aim.entity().unwrap_or(me)],
            Shape::Area { .. } | Shape::Cone { .. } | Shape::Line { .. } => {
                caught(turn, skill, standing(turn), point)
            }
            Shape::Arrow { speed, archetype } => {
                let (origin, end) = (turn.position(), flight_end(turn, point, skill.range_cells));
                let to = turn.view.grid(turn.me.space).last_clear_point(origin, end);
                let arrow = Arrow::new(archetype, hit.clone(), standing(turn), turn.now_ms);
                if !turn.is_safe(origin.cell()) {
                    let flight_ms = u64::from(origin.distance(to)) * 1000 / u64::from(speed);
                    let buff_ms = skill.buff.map_or(0, |buff| turn.world[buff].duration_ms);
                    self.note_attack(turn.world, turn.now_ms + flight_ms + buff_ms);
                }
                turn.act(Action::Shoot { archetype, to, speed, mind: Mind::of_arrow(arrow) });
                return false;
            }
            Shape::Own => return true,
            Shape::Dash { speed } => {
                let cells =
                    turn.cell().reach(point.cell()).clamp(1, skill.range_cells.max(1).into());
                self.push(turn, direction(turn, point), cells as u16, speed);
                return true;
            }
        };
        for &target in targets.iter().filter(|&&target| target != me) {
            turn.act(Action::Send { target, effect: Effect::Hit(hit.clone()) });
        }
        targets.contains(&me)
    }

    /// Gives what a skill gives beside damage and healing.
    pub fn take_skill(&mut self, turn: &mut Turn, skill: &Skill, source: Source) {
        if self.is_alive() {
            self.end_buffs(turn.world, |buff| buff.has_any_tag(&skill.dispels));
            skill.buff.into_iter().for_each(|buff| self.add_buff(turn, buff, source));
        }
        // This comes after the buff, so that a dash which roots its own user is not cut short.
        self.is_dashing |= matches!(skill.shape, Shape::Dash { .. });
    }
}
