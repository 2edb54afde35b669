//! Which of its skills a monster uses, and on whom.

use tessera_proto::client::CreatureState;
use tessera_world::{Shape, Skill};

use super::{Mode, Monster, data};
use crate::{
    boundary::{Action, Body, Turn},
    creature::Aim,
    script_host::Combat,
};

impl Monster {
    pub(super) fn fight(&mut self, turn: &mut Turn) {
        let Mode::Fighting(fight) = &mut self.mode else { return };
        let Some(target) = self.creature.target.and_then(|id| turn.other(id)) else { return };
        let (world, data) = (turn.world, data(turn.world, self.archetype));
        if data.skills.is_empty() || self.creature.is_casting() {
            return;
        }

        // It closes in until all its attacks reach, and uses those that do on the way.
        let reach = |turn: &Turn, id| reaches(turn, &world[id], target);
        let is_in_place = data.skills.iter().filter_map(|&id| reach(turn, id)).all(|it| it);
        if is_in_place {
            fight.arrive(turn.now_ms, target.id);
            self.doing = CreatureState::Skill;
            turn.act(Action::Halt);
        }
        let is_hurt = self.creature.health < self.creature.stats.health();
        let is_used = data.skills.iter().any(|&id| {
            let is_useful = reach(turn, id).unwrap_or(is_hurt || world[id].heal == 0);
            is_useful
                && !world[id].is_for_friends
                && self.cast(turn, id, Aim::Entity(target.id)).is_ok()
        });
        // A hook of the skill may have ended the fight.
        let Mode::Fighting(fight) = &mut self.mode else { return };
        if data.stats.speed() == 0 {
            let can_hit = data.skills.iter().any(|&id| reach(turn, id) == Some(true));
            fight.note_reach(turn.now_ms, target.id, can_hit);
        } else if !(is_in_place || is_used && self.creature.is_casting()) {
            fight.pursue(turn, target, data.chase_cells);
        }
    }

    /// Uses a skill for friends on the weakest friend in range who needs it. Returns whether it did.
    pub(super) fn support(&mut self, turn: &mut Turn) -> bool {
        let (world, data) = (turn.world, data(turn.world, self.archetype));
        data.skills.iter().filter(|&&id| world[id].is_for_friends).any(|&id| {
            if self.creature.check_skill(turn, id, Aim::Nothing).is_err() {
                return false;
            }
            let (skill, here) = (&world[id], turn.cell());
            let mut friends = turn.view.near(turn.me.space, here, reach_cells(skill));
            friends.retain(|it| {
                it.is_alive()
                    && needs(turn, it, skill)
                    && turn.me.perceives(it)
                    && turn.may_help(it)
                    && (skill.over_walls || turn.has_sight(here, it.cell_at(turn.now_ms)))
            });
            let weakest = friends.into_iter().min_by(|a, b| a.vigour().total_cmp(&b.vigour()));
            weakest.is_some_and(|friend| self.cast(turn, id, Aim::Entity(friend.id)).is_ok())
        })
    }
}

/// Whether the skill would get to the target from here. None for one that is not meant to.
fn reaches(turn: &Turn, skill: &Skill, target: &Body) -> Option<bool> {
    let cell = target.cell_at(turn.now_ms);
    (!skill.helps()).then(|| match skill.needs_aim() {
        true => Aim::Entity(target.id).check(turn, skill, 0).is_ok(),
        false => {
            turn.cell().reach(cell) <= reach_cells(skill).into()
                && turn.may_harm(target)
                && turn.has_sight(turn.cell(), cell)
        }
    })
}

fn reach_cells(skill: &Skill) -> u16 {
    match skill.shape {
        Shape::Area { radius_cells } if skill.range_cells == 0 => radius_cells,
        _ => skill.range_cells,
    }
}

/// A buff that heals is only for the hurt, and any other only for those who fight.
fn needs(turn: &Turn, friend: &Body, skill: &Skill) -> bool {
    let (world, is_hurt) = (turn.world, friend.vigour() < 1.0);
    let wants_buff = skill.buff.map(|id| &world[id]).is_some_and(|buff| {
        let is_due = if buff.heal > 0 { is_hurt } else { friend.target().is_some() };
        is_due && friend.buffs().all(|key| *key != buff.key)
    });
    let mut buffs = friend.buffs().filter_map(|key| world.buff_id(key));
    (skill.heal > 0 && is_hurt)
        || wants_buff
        || buffs.any(|id| world[id].has_any_tag(&skill.dispels))
}
