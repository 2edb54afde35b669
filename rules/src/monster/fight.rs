//! Whom a monster fights, and how it gets to them.

use tessera_proto::stored;
use tessera_world::{Area, Cell};

use super::{Mode, Monster, RETRY_MS, data, is_moving};
use crate::boundary::{Action, Body, EntityId, Turn};

#[derive(Clone)]
pub struct Fight {
    /// In the order that they joined in.
    foes: Vec<Foe>,
    chase: Option<Chase>,
}

#[derive(Clone, Copy)]
struct Foe {
    entity: EntityId,
    /// The damage that it has dealt.
    threat: i64,
    /// Since when no route has led to it.
    unreachable_ms: Option<u64>,
}

/// The last route asked for.
#[derive(Clone, Copy)]
struct Chase {
    foe: EntityId,
    goal: Cell,
    asked_ms: u64,
}

impl Fight {
    pub fn against(entity: EntityId) -> Self {
        Self { foes: vec![Foe { entity, threat: 0, unreachable_ms: None }], chase: None }
    }

    pub fn pack(&self, now_ms: u64) -> Vec<stored::Foe> {
        // The route is left behind, so the chase starts again.
        let Self { foes, chase: _ } = self;
        let pack = |&Foe { entity, threat, unreachable_ms }| stored::Foe {
            entity,
            threat,
            unreachable_for_ms: unreachable_ms.map(|since_ms| now_ms.saturating_sub(since_ms)),
        };
        foes.iter().map(pack).collect()
    }

    pub fn unpack(now_ms: u64, foes: &[stored::Foe]) -> Self {
        let unpack = |foe: &stored::Foe| Foe {
            entity: foe.entity,
            threat: foe.threat,
            unreachable_ms: foe.unreachable_for_ms.map(|for_ms| now_ms.saturating_sub(for_ms)),
        };
        Self { foes: foes.iter().map(unpack).collect(), chase: None }
    }

    pub fn add_threat(&mut self, entity: EntityId, threat: i64) {
        match self.foe(entity) {
            Some(foe) => foe.threat = foe.threat.saturating_add(threat),
            None => self.foes.push(Foe { entity, threat, unreachable_ms: None }),
        }
    }

    pub fn damage_dealt(&self) -> Vec<(EntityId, i64)> {
        self.foes.iter().filter(|foe| foe.threat > 0).map(|foe| (foe.entity, foe.threat)).collect()
    }

    /// A foe that the monster cannot reach does it no damage. Otherwise the kill would be free.
    pub fn cannot_reach(&self, entity: EntityId) -> bool {
        self.foes.iter().any(|foe| foe.entity == entity && foe.unreachable_ms.is_some())
    }

    pub fn routed(&mut self, now_ms: u64, reaches: bool) {
        if let Some(chase) = self.chase {
            self.note_reach(now_ms, chase.foe, reaches);
        }
    }

    /// All its attacks reach the foe from here.
    pub fn arrive(&mut self, now_ms: u64, entity: EntityId) {
        self.chase = None;
        self.note_reach(now_ms, entity, true);
    }

    pub fn note_reach(&mut self, now_ms: u64, entity: EntityId, reaches: bool) {
        if let Some(foe) = self.foe(entity) {
            foe.unreachable_ms = if reaches { None } else { foe.unreachable_ms.or(Some(now_ms)) };
        }
    }

    fn foe(&mut self, entity: EntityId) -> Option<&mut Foe> {
        self.foes.iter_mut().find(|foe| foe.entity == entity)
    }

    /// Forgets those who have been out of reach for too long, and returns the damage they dealt.
    fn give_up(&mut self, turn: &Turn) -> i64 {
        let is_overdue = |since_ms| since_ms + turn.world.tuning.give_up_ms <= turn.now_ms;
        let given_up = self.foes.extract_if(.., |foe| foe.unreachable_ms.is_some_and(is_overdue));
        given_up.map(|foe| foe.threat).sum()
    }

    /// Forgets the foes that are gone, dead or in a safe area, and picks the greatest threat. Foes
    /// that are known to be unreachable come last, so that the monster tries a route to each of the
    /// others.
    fn choose_target<'a>(&mut self, turn: &Turn<'a>) -> Option<&'a Body> {
        self.foes.retain(|foe| {
            turn.other(foe.entity).is_some_and(|body| body.is_alive() && turn.may_hunt(body))
        });
        let rank = |foe: &&Foe| (foe.unreachable_ms.is_none(), foe.threat);
        turn.other(self.foes.iter().rev().max_by_key(rank)?.entity)
    }

    pub fn pursue(&mut self, turn: &mut Turn, target: &Body, path_cells_max: u16) {
        let goal = target.cell_at(turn.now_ms);
        // From afar, a step or two of the target's does not change the way.
        let drift_cells = turn.cell().reach(goal) / 4;
        let is_current = self.chase.is_some_and(|chase| {
            let is_fresh = is_moving(turn) || turn.now_ms < chase.asked_ms + RETRY_MS;
            chase.foe == target.id && chase.goal.reach(goal) <= drift_cells && is_fresh
        });
        if !is_current && !turn.awaits_route {
            self.chase = Some(Chase { foe: target.id, goal, asked_ms: turn.now_ms });
            if turn.cell().reach(goal) > 1 || !turn.is_safe(turn.cell()) {
                turn.act(Action::Approach { goal, beside: true, path_cells_max });
            } else if let Some(goal) = attack_cell_beside(turn, goal) {
                turn.act(Action::Approach { goal, beside: false, path_cells_max });
            } else {
                self.note_reach(turn.now_ms, target.id, false);
            }
        }
    }
}

/// A cell beside `target` that is outside safe areas. A monster whose chase has ended in a safe
/// area attacks from there.
fn attack_cell_beside(turn: &Turn, target: Cell) -> Option<Cell> {
    let (space, view) = (turn.me.space, turn.view);
    let cells = Area::around(target, 1).cells().filter(|&cell| {
        view.grid(space).is_walkable(cell)
            && view.is_free(space, cell)
            && !turn.is_safe(cell)
            && turn.has_sight(cell, target)
    });
    cells.min_by_key(|&cell| (cell == target, cell.centre().distance(turn.position())))
}

impl Monster {
    /// Picks its target, or goes home. No script can leave this out, so every fight ends.
    pub(super) fn review_fight(&mut self, turn: &mut Turn) {
        let (may_fight, is_a_players) = (!self.must_keep_peace(turn), self.is_a_players());
        let Mode::Fighting(fight) = &mut self.mode else { return };
        let data = data(turn.world, self.archetype);
        // The monster regains the damage of the foes that it gives up on. Otherwise two unreachable
        // foes could take turns to keep the fight going, and wear it down.
        let regained = fight.give_up(turn);
        self.creature.gain_health(if is_a_players { 0 } else { regained });
        let is_leashed = turn.cell().reach(self.home) <= data.leash_cells.into();
        match fight.choose_target(turn).filter(|_| is_leashed && may_fight) {
            Some(target) => self.creature.target = Some(target.id),
            None => self.end_fight(turn),
        }
    }
}
