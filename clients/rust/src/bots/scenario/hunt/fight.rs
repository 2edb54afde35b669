//! Attacking the nearest monster that is no friend and no player's pet, with the bot's skills.

use std::mem;

use fastrand::Rng;
use tessera_proto::client::{
    ArchetypeKind, ResultCode, Skill, SkillShape, UseSkill, command::Action, use_skill::Aim,
};

use super::{Job, Sight, Step, bag::is_hurt, pursuit::Pursuit};
use crate::{Entity, Standing};

/// A skill that reaches the monster and is ready this soon is worth standing still for.
const SOON_MS: u64 = 1200;
/// Nearer than this, walking is as quick as a dash.
const DASH_CELLS_MIN: u32 = 4;

#[derive(Default)]
pub struct Fight {
    monster: Pursuit,
    /// The server found the monster too far off or hidden, whatever the bot sees.
    must_close_in: bool,
}

impl Job for Fight {
    fn step(&mut self, sight: &Sight<'_>, _: &mut Rng) -> Option<Step> {
        let is_prey = |it: &Entity| {
            sight.is_living(ArchetypeKind::Monster, it)
                && !sight.is_safe(sight.cell_of(it))
                && it.owner_character().is_none()
                && sight.standing(it) != Standing::Friend
        };
        let monster = self.monster.follow(sight, is_prey)?;
        let there = sight.cell_of(monster);
        let can_attack = !mem::take(&mut self.must_close_in)
            && !sight.is_safe(sight.here)
            && sight.has_line_to(there);
        let attack = can_attack.then(|| attack(sight, monster)).flatten();
        Some(attack.unwrap_or(Step::Approach(there)))
    }

    fn handle_refusal(&mut self, code: ResultCode, sight: &Sight<'_>) {
        match code {
            ResultCode::OutOfRange | ResultCode::NoLineOfSight => self.must_close_in = true,
            ResultCode::Protected | ResultCode::NoTarget => self.monster.give_up(sight),
            _ => {}
        }
    }
}

/// The manifest tells no skill's strength, so the longest cooldown is taken for the strongest.
fn attack(sight: &Sight<'_>, monster: &Entity) -> Option<Step> {
    let keys = sight.content.skills_of(sight.me);
    let (mana, cells) = (sight.me.mana().unwrap_or(0), sight.cells_to(monster));
    let skills = keys.iter().filter_map(|key| sight.content.skill(key));
    let fitting = skills.filter(|it| i64::from(it.mana) <= mana && fits(it, cells, sight.me));
    let wait_ms = |skill: &Skill| sight.me.cooldown_left_ms(&skill.key, sight.time_ms);
    let skill = fitting.min_by_key(|it| (wait_ms(it), u32::MAX - it.cooldown_ms))?;
    if wait_ms(skill) > 0 {
        return (cells <= 1 || wait_ms(skill) <= SOON_MS).then_some(Step::Wait);
    }
    let aim = match skill.shape() {
        SkillShape::Self_ => None,
        SkillShape::Area if skill.range_cells == 0 => None,
        SkillShape::Strike | SkillShape::Area if skill.for_friends => {
            Some(Aim::Entity(sight.me.id))
        }
        SkillShape::Dash => Some(Aim::Position(sight.cell_of(monster).centre().into())),
        _ => Some(Aim::Entity(monster.id)),
    };
    Some(Step::Send(Action::UseSkill(UseSkill { skill: skill.key.clone(), aim })))
}

/// Whether the skill is of use against a monster this far off. A bot helps only itself.
fn fits(skill: &Skill, cells: u32, me: &Entity) -> bool {
    match skill.shape() {
        SkillShape::Strike | SkillShape::Area if skill.for_friends => is_hurt(me),
        SkillShape::Arrow | SkillShape::Cone | SkillShape::Line if skill.for_friends => false,
        SkillShape::Area if skill.range_cells == 0 => cells <= skill.radius_cells,
        SkillShape::Strike
        | SkillShape::Arrow
        | SkillShape::Area
        | SkillShape::Cone
        | SkillShape::Line => cells <= skill.range_cells,
        SkillShape::Dash => (DASH_CELLS_MIN..=skill.range_cells).contains(&cells),
        SkillShape::Self_ => is_hurt(me),
        SkillShape::Unspecified => false,
    }
}
