//! What wounds and scripts make a monster do.

use tessera_proto::{
    client::CreatureState,
    game::{Order, script_command::Kind},
};

use super::{Fight, Mode, Monster, data, spoils};
use crate::{
    boundary::{Action, EntityId, Turn},
    creature::{Aim, Cause, Creature, Wound},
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

    fn own(&self, turn: &Turn) -> Own<'_> {
        Own {
            creature: &self.creature,
            level: data(turn.world, self.archetype).level,
            experience: 0,
            inventory: None,
            is_fighting: matches!(self.mode, Mode::Fighting(_)),
        }
    }

    fn evades(&self, turn: &Turn, source: EntityId) -> bool {
        turn.me.is_bystander(turn.world) || self.mode.evades(source)
    }

    fn react_to_wound(&mut self, turn: &mut Turn, wound: Wound) {
        // Only a player's damage starts a fight. A script can also have a monster hurt another, or
        // itself.
        if wound.source.character.is_some() {
            self.engage(wound.source.entity, wound.damage);
        }
        if wound.is_fatal {
            let shares = match &self.mode {
                Mode::Fighting(fight) => fight.damage_dealt(),
                _ => Vec::new(),
            };
            self.mode = Mode::Dead { gone_ms: turn.now_ms + turn.world.tuning.corpse_ms };
            // A monster that a script kills, with no damage from players, gives no experience or
            // loot.
            if !shares.is_empty() || !matches!(wound.cause, Cause::Script) {
                let data = data(turn.world, self.archetype);
                spoils::give_experience(turn, data, shares);
                spoils::drop_loot(self, turn, data, wound.source);
            }
        }
    }

    fn perform_specific(&mut self, turn: &mut Turn, kind: Kind) {
        match kind {
            _ if !self.creature.is_alive() => {}
            Kind::Engage(foe)
                if turn.other(foe).is_some_and(|it| it.is_alive() && turn.may_hunt(it)) =>
            {
                self.engage(foe, 0);
                self.review_fight(turn);
            }
            Kind::Chase(other) => self.chase(turn, other),
            Kind::Order(order) if order == Order::GoHome as i32 => {
                self.turn_home(turn);
                // Homing alone would stop at any cell near the home.
                if turn.cell() != self.home {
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

impl Monster {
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
                let view_cells = turn.world[turn.me.space].view_range_cells;
                let path_cells_max = path_cells_max.max(FOLLOW_VIEWS_MAX * view_cells);
                self.followed = Some(other.id);
                turn.act(Action::Approach { goal, beside: true, path_cells_max })
            }
            _ => {}
        }
    }
}
