//! Timed changes to a creature: to its stats, its health, and what it is able to do.

use tessera_proto::client::ResultCode;
use tessera_world::{Ability, Buff, BuffId, Kind, World};

use super::{Attack, Creature, Source};
use crate::boundary::{Action, Effect, Turn};

#[derive(Clone, Copy)]
pub struct ActiveBuff {
    pub id: BuffId,
    pub source: Source,
    /// At least 1.
    pub stacks: u32,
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
    /// Adding a buff again renews its duration, and adds a stack if there is room for one. Its
    /// pulses keep their times.
    pub fn add_buff(&mut self, turn: &mut Turn, id: BuffId, source: Source) {
        let buff = &turn.world[id];
        if self.is_immune(turn, buff) {
            return;
        }
        let could_move = self.speed() > 0;
        let ends_ms = turn.now_ms + buff.duration_ms;
        if let Some(active) = self.buffs.iter_mut().find(|active| active.id == id) {
            (active.source, active.ends_ms, active.attack) = (source, ends_ms, None);
            active.stacks = buff.stacks_max.min(active.stacks + 1);
        } else {
            let pulses = buff.damage > 0 || buff.heal > 0;
            let pulse_ms = if pulses { turn.now_ms + buff.pulse_ms } else { u64::MAX };
            self.buffs.push(ActiveBuff { id, source, stacks: 1, ends_ms, pulse_ms, attack: None });
        }
        self.update_stats(turn.world);
        if buff.prevents.contains(&Ability::Cast) {
            self.break_cast();
        }
        if could_move && self.speed() == 0 && self.is_dashing && self.is_pushed(turn.now_ms) {
            self.pushed_until_ms = 0;
            turn.act(Action::Stop { facing: None });
        }
    }

    fn is_immune(&self, turn: &Turn, buff: &Buff) -> bool {
        let by_kind = &turn.world[turn.me.archetype].kind;
        matches!(by_kind, Kind::Monster(monster) if buff.has_any_tag(&monster.immune))
            || self
                .has_buff_that(turn.world, |it| it.key != buff.key && buff.has_any_tag(&it.immune))
    }

    pub fn check_able(&self, world: &World, ability: Ability) -> Result<(), ResultCode> {
        match self.has_buff_that(world, |buff| buff.prevents.contains(&ability)) {
            true => Err(ResultCode::TooEarly),
            false => Ok(()),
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

    /// 0 if it does not have the buff.
    pub fn stacks(&self, id: BuffId) -> u32 {
        self.buffs.iter().find(|active| active.id == id).map_or(0, |active| active.stacks)
    }

    pub(super) fn has_buff_that(&self, world: &World, is_it: impl Fn(&Buff) -> bool) -> bool {
        self.buffs.iter().any(|active| is_it(&world[active.id]))
    }

    pub fn end_buffs(&mut self, world: &World, is_ended: impl Fn(&Buff) -> bool) {
        self.retain_buffs(world, |active| !is_ended(&world[active.id]));
    }

    pub(super) fn retain_buffs(&mut self, world: &World, is_kept: impl Fn(&ActiveBuff) -> bool) {
        let count = self.buffs.len();
        self.buffs.retain(is_kept);
        if self.buffs.len() < count {
            self.update_stats(world);
        }
    }

    /// A buff whose pulse is due, which the caller is to apply. With none left, it removes the
    /// buffs that have run out.
    pub fn next_pulse(&mut self, turn: &Turn) -> Option<ActiveBuff> {
        let is_due = |it: &&mut ActiveBuff| it.pulse_ms <= turn.now_ms.min(it.ends_ms);
        if let Some(active) = self.buffs.iter_mut().find(is_due) {
            active.pulse_ms += turn.world[active.id].pulse_ms;
            return Some(*active);
        }
        self.retain_buffs(turn.world, |active| turn.now_ms < active.ends_ms);
        None
    }
}
