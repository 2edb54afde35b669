//! What wounds and scripts make a monster do.

use tessera_proto::{
    client::CreatureState,
    game::{Order, script_command::Kind},
};

use super::{Fight, Mode, Monster, data, spoils};
use crate::{
    boundary::{Action, EntityId, Turn},
    creature::{Aim, Creature, Source, Wound},
    script::Own,
    script_host::ScriptHost,
};

/// Outside a fight, `chase` takes a path of up to this many view ranges. A monster's own `chase`
/// is for its fights, and an NPC has none.
const FOLLOW_VIEWS_MAX: u16 = 3;

impl ScriptHost for Monster {
    fn creature(&mut self) -> &mut Creature {
        &mut self.creature
    }

    fn own<'a>(&'a self, turn: &Turn<'a>) -> Own<'a> {
        Own {
            creature: &self.creature,
            level: data(turn.world, self.archetype).level,
            experience: 0,
            inventory: None,
            skills: &data(turn.world, self.archetype).skills,
            is_fighting: matches!(self.mode, Mode::Fighting(_)),
        }
    }

    fn evades(&self, turn: &Turn, source: EntityId) -> bool {
        turn.me.is_bystander(turn.world) || (!self.is_a_players() && self.mode.evades(source))
    }

    fn react_to_wound(&mut self, turn: &mut Turn, wound: Wound) {
        if let Some(foe) = culprit(turn, wound.source) {
            self.engage(foe, wound.damage);
        }
        if wound.is_fatal {
            let damage_dealt = match &self.mode {
                Mode::Fighting(fight) => fight.damage_dealt(),
                _ => Vec::new(),
            };
            self.mode = Mode::Dead { gone_ms: turn.now_ms + turn.world.tuning.corpse_ms };
            // Or a player could summon pets for a friend to kill.
            if !self.is_a_players() {
                let data = data(turn.world, self.archetype);
                spoils::give(self, turn, data, damage_dealt, wound);
            }
        }
    }

    fn reveal(&mut self, turn: &mut Turn) {
        self.creature.reveal(turn.world);
        if let Some(owner) = self.owner.as_ref().filter(|owner| owner.is_hidden) {
            turn.order(owner.entity, Kind::Order(Order::Reveal.into()));
        }
    }

    fn perform_specific(&mut self, turn: &mut Turn, kind: Kind) {
        match kind {
            _ if !self.creature.is_alive() => {}
            Kind::Order(order) if order == Order::Remove as i32 => self.remove(turn),
            Kind::Engage(foe) => self.set_upon(turn, foe),
            Kind::Chase(other) => self.chase(turn, other),
            Kind::Order(order) if order == Order::GoHome as i32 => {
                self.end_fight(turn);
                // Homing alone would stop at any cell near the home.
                if turn.cell() != self.home && self.owner.is_none() {
                    turn.act(Action::WalkTo(self.home));
                }
            }
            Kind::Cast(cast) => {
                self.doing = CreatureState::Skill;
                if let (Mode::Fighting(fight), Aim::Entity(foe)) = (&mut self.mode, cast.aim.into())
                {
                    fight.note_reach(turn.now_ms, foe, true);
                }
            }
            _ => {}
        }
    }
}

/// Whom a wound makes a monster fight, if anyone. For a trap, that is whoever set it.
fn culprit(turn: &Turn, source: Source) -> Option<EntityId> {
    if source.character.is_some() {
        return Some(source.entity);
    }
    let body = turn.view.body(source.entity)?;
    if body.is_bystander(turn.world) {
        body.owner()
    } else {
        turn.may_hunt(body).then_some(body.id)
    }
}

impl Monster {
    pub(super) fn set_upon(&mut self, turn: &mut Turn, foe: EntityId) {
        let is_foe = turn.other(foe).is_some_and(|it| it.is_alive() && turn.may_hunt(it));
        if is_foe && !turn.me.is_bystander(turn.world) {
            self.engage(foe, 0);
            self.review_fight(turn);
        }
    }

    fn engage(&mut self, foe: EntityId, threat: i64) {
        if let Mode::Idle { .. } = self.mode {
            self.mode = Mode::Fighting(Fight::against(foe).into());
        }
        if let Mode::Fighting(fight) = &mut self.mode {
            fight.add_threat(foe, threat);
        }
    }

    fn chase(&mut self, turn: &mut Turn, other: EntityId) {
        let Some(other) = turn.other(other) else { return };
        let path_cells_max = data(turn.world, self.archetype).chase_cells;
        let goal = other.cell_at(turn.now_ms);
        match &mut self.mode {
            _ if self.creature.is_casting() || self.creature.is_pushed(turn.now_ms) => {}
            Mode::Fighting(fight) => fight.pursue(turn, other, path_cells_max),
            // Asking again for a route that is on its way would only put it off.
            Mode::Idle { .. } if turn.awaits_route && self.followed == Some(other.id) => {}
            Mode::Idle { .. } if turn.cell().reach(goal) > 1 => {
                let view_cells = turn.view_cells();
                let path_cells_max = path_cells_max.max(FOLLOW_VIEWS_MAX * view_cells);
                self.followed = Some(other.id);
                turn.act(Action::Approach { goal, beside: true, path_cells_max })
            }
            _ => {}
        }
    }
}
