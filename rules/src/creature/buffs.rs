//! Timed changes of stats, and damage and healing over time.

use tessera_world::{BuffId, World};

use super::{Attack, Cause, Creature, Source, Wound};
use crate::boundary::{Action, Effect, EntityId, Turn};

#[derive(Clone, Copy)]
pub struct ActiveBuff {
    pub id: BuffId,
    pub source: Source,
    pub ends_ms: u64,
    /// The time of the next damage or healing. `u64::MAX` for a buff that does neither.
    pub pulse_ms: u64,
    /// Set if it is harmful, and another caused it. It ends once that may no longer harm.
    pub attack: Option<Attack>,
}

impl ActiveBuff {
    pub fn alarm_ms(&self) -> u64 {
        self.ends_ms.min(self.pulse_ms)
    }
}

impl Creature {
    /// A buff does not stack. Adding it again renews its duration, and its pulses keep their times.
    pub fn add_buff(&mut self, turn: &mut Turn, id: BuffId, source: Source) {
        let buff = &turn.world[id];
        let could_move = self.speed() > 0;
        let ends_ms = turn.now_ms + buff.duration_ms;
        if let Some(active) = self.buffs.iter_mut().find(|active| active.id == id) {
            (active.source, active.ends_ms, active.attack) = (source, ends_ms, None);
        } else {
            let pulse_ms = if buff.damage > 0 || buff.heal > 0 {
                turn.now_ms + buff.pulse_ms
            } else {
                u64::MAX
            };
            self.buffs.push(ActiveBuff { id, source, ends_ms, pulse_ms, attack: None });
            self.update_stats(turn.world);
        }
        if could_move && self.speed() == 0 && self.is_dashing && self.is_pushed(turn.now_ms) {
            self.pushed_until_ms = 0;
            turn.act(Action::Stop { facing: None });
        }
    }

    /// The harmful buffs, each with its end.
    pub fn harmful_buffs(&self, world: &World) -> Vec<(BuffId, u64)> {
        let harmful = self.buffs.iter().filter(|active| world[active.id].is_harmful());
        harmful.map(|active| (active.id, active.ends_ms)).collect()
    }

    /// Records that `attack` caused this harmful buff, and tells the attacker how long it lasts.
    pub fn blame(&mut self, turn: &mut Turn, id: BuffId, attack: Attack) {
        if let Some(active) = self.buffs.iter_mut().find(|active| active.id == id) {
            active.attack = Some(attack);
            let effect = Effect::AttackLastsUntilMs(active.ends_ms);
            turn.act(Action::Send { target: attack.source.entity, effect });
        }
    }

    pub fn has_buff(&self, id: BuffId) -> bool {
        self.buffs.iter().any(|active| active.id == id)
    }

    pub fn remove_buff(&mut self, world: &World, id: BuffId) {
        self.buffs.retain(|active| active.id != id);
        self.update_stats(world);
    }

    pub fn clear_buffs(&mut self, turn: &Turn) {
        self.buffs.clear();
        self.update_stats(turn.world);
    }

    pub(super) fn run_buffs(
        &mut self,
        turn: &mut Turn,
        evades: impl Fn(EntityId) -> bool,
    ) -> Vec<Wound> {
        let (world, now_ms, mut wounds) = (turn.world, turn.now_ms, Vec::new());
        while let Some(active) =
            self.buffs.iter_mut().find(|active| active.pulse_ms <= now_ms.min(active.ends_ms))
        {
            let (buff, source, cause) = (&world[active.id], active.source, Cause::Buff(active.id));
            let lingering = active.attack;
            active.pulse_ms += buff.pulse_ms;
            self.heal(turn, &buff.key, buff.heal);
            if buff.damage > 0 && !evades(source.entity) && !turn.is_either_safe(source.entity) {
                let wound = self.hurt(turn, source, cause, &buff.key, buff.damage);
                wounds.push(Wound { lingering, ..wound });
            }
        }
        if self.buffs.iter().any(|active| active.ends_ms <= now_ms) {
            self.buffs.retain(|active| now_ms < active.ends_ms);
            self.update_stats(world);
        }
        wounds
    }
}
