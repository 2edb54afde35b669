//! How a creature's stats follow from its base, its bonuses and its buffs.

use tessera_proto::game::SetBonus;
use tessera_world::{Ability, CELLS_PER_SECOND_MAX, SUBCELLS_PER_CELL, StatId, Stats, World};

use super::Creature;
use crate::bonus;

/// The most that the data allows any one speed, and so the most that bonuses may add up to.
const SPEED_MAX: i64 = CELLS_PER_SECOND_MAX as i64 * SUBCELLS_PER_CELL as i64;
/// The most that one stat gives another. Sums stay far from overflow.
const GIVEN_MAX: f64 = 1e12;

impl Creature {
    pub fn set_base(&mut self, world: &World, base: Stats) {
        self.base = base;
        self.update_stats(world);
    }

    /// Returns false if the bonuses would be too large.
    pub fn set_bonus(&mut self, world: &World, bonus: SetBonus) -> bool {
        let has_room = self.memory.set_bonus(bonus);
        self.update_stats(world);
        has_room
    }

    pub(super) fn update_stats(&mut self, world: &World) {
        let mut sum = self.base.clone();
        self.memory.bonuses().for_each(|it| sum.add(&bonus::to_stats(world, &it.amounts), 1));
        self.buffs.iter().for_each(|active| sum.add(&world[active.id].bonus, active.stacks.into()));
        for (id, stat) in world.declared_stats() {
            for &(given, per_point) in &stat.gives {
                sum[given] += truncate(sum[id] as f64 * per_point);
            }
        }
        let speed = self.buffs.iter().fold(sum.speed(), |speed, active| {
            (speed.saturating_mul(world[active.id].speed_percent) / 100).min(SPEED_MAX)
        });
        let can_move = self.check_able(world, Ability::Move).is_ok();
        sum[StatId::SPEED] = if can_move { speed.clamp(0, SPEED_MAX) } else { 0 };
        sum[StatId::HEALTH] = sum.health().max(1);
        sum[StatId::MANA] = sum.mana().max(0);
        (self.health, self.mana) = (self.health.min(sum.health()), self.mana.min(sum.mana()));
        self.stats = sum;
    }
}

/// Toward zero, but 100 points at 0.29 give 29, though the product falls just short of that.
fn truncate(amount: f64) -> i64 {
    (amount * (1.0 + 4.0 * f64::EPSILON)).clamp(-GIVEN_MAX, GIVEN_MAX) as i64
}
