//! How skills and buffs land on a creature, with the hooks that have a say in it.

use tessera_proto::{
    client::ResultCode,
    game::{Hit, Order, script_command::Kind},
};
use tessera_world::{BuffId, SkillId};

use super::ScriptHost;
use crate::{
    boundary::{Body, EntityId, Turn},
    creature::{Aim, Amount, Attack, Cause, Release, Source, Wound},
    script::{HitDetails, HookEvent, Reads},
};

/// The most that a script's formula can make of damage or healing.
const AMOUNT_MAX: f64 = 1e12;

impl<T: ScriptHost> Combat for T {}

pub(crate) trait Combat: ScriptHost {
    /// A refusal changes nothing.
    fn cast(&mut self, turn: &mut Turn, skill: SkillId, aim: Aim) -> Result<(), ResultCode> {
        let release = self.creature().start_skill(turn, skill, aim)?;
        release.into_iter().for_each(|release| self.release(turn, release));
        Ok(())
    }

    fn release(&mut self, turn: &mut Turn, release: Release) {
        // The hit has the stats from before the revealing, so that a stealth buff can strengthen it.
        let hit = self.creature().new_hit(turn, release.skill);
        if !turn.world[release.skill].helps() {
            self.reveal(turn);
        }
        if self.creature().send_hits(turn, release, &hit) {
            self.take_help(turn, release.skill, &hit);
        }
        self.hook(turn, &HookEvent::Cast(release));
    }

    /// Applies the buffs' pulses that are due, and releases a cast that is.
    fn fight_on(&mut self, turn: &mut Turn) {
        self.watch(turn);
        while let Some(active) = self.creature().next_pulse(turn) {
            let (buff, source, stacks) =
                (&turn.world[active.id], active.source, i64::from(active.stacks));
            self.creature().heal(turn, &buff.key, buff.heal * stacks);
            let is_spared = !self.creature().is_alive() || self.evades(turn, source.entity);
            if buff.damage == 0 || is_spared || turn.is_either_safe(source.entity) {
                continue;
            }
            let hit = |damage| HitDetails { source: source.entity, cause: &buff.key, damage };
            let damage = self.formula(turn, buff.damage * stacks, |it| HookEvent::Pulse(hit(it)));
            if let Some(damage) = damage.filter(|_| self.creature().is_alive()) {
                let wound =
                    self.creature().hurt(turn, source, Cause::Buff(active.id), &buff.key, damage);
                self.take_wound(turn, Wound { lingering: active.attack, ..wound });
            }
        }
        if let Some(release) = self.creature().finish_cast(turn) {
            self.release(turn, release);
        }
    }

    fn take_hit(&mut self, turn: &mut Turn, hit: &Hit) {
        let id = turn.world.skill_id(&hit.skill).filter(|_| self.creature().is_alive());
        let source = Source::new(hit.source, hit.source_character);
        let attack = Attack { source, made_ms: hit.made_ms, is_skill: true };
        match id {
            Some(id) if turn.world[id].is_for_friends => self.take_help(turn, id, hit),
            Some(id) if attack.may_harm(turn, self.own(turn).inventory) => {
                self.land_hit(turn, id, hit, attack)
            }
            _ => {}
        }
    }

    fn take_help(&mut self, turn: &mut Turn, id: SkillId, hit: &Hit) {
        let skill = &turn.world[id];
        let health = self.formula(turn, skill.heal, |heal| HookEvent::Heal { hit, heal });
        self.creature().heal(turn, &skill.key, health.unwrap_or_default().health);
        self.creature().take_skill(turn, skill, Source::new(hit.source, hit.source_character));
    }

    fn land_hit(&mut self, turn: &mut Turn, id: SkillId, hit: &Hit, attack: Attack) {
        let (skill, source) = (&turn.world[id], attack.source);
        self.blaming(turn, attack, |host, turn| {
            let (base, defence) = (skill.damage, host.creature().stats.defence());
            let damage = if base == 0 { 0 } else { (base + hit.attack - defence).max(1) };
            let event = |damage| HookEvent::Damage { hit, damage, base, defence };
            let damage =
                (!host.evades(turn, hit.source)).then(|| host.formula(turn, damage, event));
            if !host.creature().is_alive() {
                return None;
            }
            let Some(damage) = damage.flatten() else {
                let miss = host.creature().hurt(turn, source, Cause::Miss, &skill.key, 0.into());
                host.take_wound(turn, miss);
                return None;
            };
            let creature = host.creature();
            let wound = creature.hurt(turn, source, Cause::Skill(id), &skill.key, damage);
            creature.take_skill(turn, skill, source);
            creature.knock_back(
                turn,
                hit.origin.unwrap_or_default().into(),
                skill.knock_back_cells,
            );
            host.take_wound(turn, wound);
            let details =
                HitDetails { source: hit.source, cause: &hit.skill, damage: wound.damage };
            host.hook(turn, &HookEvent::Hit(details));
            skill.buff
        });
    }

    /// Passes an amount through the hooks, each of which may return another. None if one returns
    /// false.
    fn formula<'a>(
        &mut self,
        turn: &mut Turn,
        health: i64,
        event: impl Fn(i64) -> HookEvent<'a>,
    ) -> Option<Amount> {
        let mut amount = Amount::from(health);
        for handler in turn.handlers(&event(health)) {
            let Ok(reply) = self.call(turn, handler, &event(amount.health), &Reads::default())
            else {
                continue;
            };
            self.dispatch(turn, reply.commands);
            if reply.flag == Some(false) {
                return None;
            }
            let health = reply.number.map(|it| it.clamp(0.0, AMOUNT_MAX).round() as i64);
            amount = Amount {
                health: health.unwrap_or(amount.health),
                label: reply.label.unwrap_or(amount.label),
            };
        }
        Some(amount)
    }

    /// Runs `land`, and then blames the attacker for the buff that it gives back, and for the
    /// harmful buffs that hooks have added. A hook's buff that also helps, such as a rage, counts as
    /// the victim's own.
    fn blaming(
        &mut self,
        turn: &mut Turn,
        attack: Attack,
        land: impl FnOnce(&mut Self, &mut Turn) -> Option<BuffId>,
    ) {
        let before = self.creature().harmful_buffs(turn.world);
        let own_buff = land(self, turn);
        for new @ (buff, _) in self.creature().harmful_buffs(turn.world) {
            if own_buff == Some(buff) || !(before.contains(&new) || turn.world[buff].is_helpful()) {
                self.creature().blame(turn, buff, attack);
            }
        }
    }

    fn take_wound(&mut self, turn: &mut Turn, wound: Wound) {
        let (source, damage) = (wound.source.entity, wound.damage);
        expose(turn, source);
        self.react_to_wound(turn, wound);
        let cause = match wound.cause {
            _ if wound.is_fatal => {
                self.hook(turn, &HookEvent::Death { killer: source });
                return;
            }
            Cause::Skill(id) => &turn.world[id].key,
            Cause::Buff(id) => &turn.world[id].key,
            // A script's damage runs no `on_hurt`. Otherwise two hooks could hurt each other
            // without end.
            Cause::Script | Cause::Miss => return,
        };
        if damage > 0 && self.creature().is_alive() {
            let event = HookEvent::Hurt(HitDetails { source, cause, damage });
            match wound.lingering {
                Some(attack) => self.blaming(turn, attack, |it, turn| {
                    it.hook(turn, &event);
                    None
                }),
                None => _ = self.hook(turn, &event),
            }
        }
    }

    /// Adds a buff that a script gives. A harmful buff is an attack, unless it comes from the
    /// entity itself, an NPC or a prop.
    fn take_buff(&mut self, turn: &mut Turn, id: BuffId, source: Source) {
        let giver = turn.view.body(source.entity);
        let is_of_a_bystander = giver.is_some_and(|it| it.is_bystander(turn.world));
        if source.entity == turn.me.id || is_of_a_bystander || !turn.world[id].is_harmful() {
            return self.creature().add_buff(turn, id, source);
        }
        let attack = Attack { source, made_ms: turn.now_ms, is_skill: false };
        if attack.may_harm(turn, None) {
            expose(turn, source.entity);
            self.creature().add_buff(turn, id, source);
            self.creature().blame(turn, id, attack);
        }
    }
}

/// Reveals another that has harmed this entity from hiding.
fn expose(turn: &mut Turn, attacker: EntityId) {
    if attacker != turn.me.id && turn.view.body(attacker).is_some_and(Body::is_hidden) {
        turn.order(attacker, Kind::Order(Order::Reveal.into()));
    }
}
