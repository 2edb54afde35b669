//! A creature as it is stored or handed off. Whatever names data that has since gone is dropped.

use tessera_proto::stored::{self, Activity, Vitals};
use tessera_world::World;

use super::{ActiveBuff, Aim, Attack, Cast, Creature, Memory, Source};

impl Creature {
    pub fn pack_vitals(&self, world: &World, now_ms: u64) -> Vitals {
        let cooling = self.cooldowns.iter().filter(|(_, ready_ms)| now_ms < *ready_ms);
        let buffs = self.buffs.iter().map(|buff| stored::ActiveBuff {
            key: world[buff.id].key.clone(),
            remaining_ms: buff.ends_ms.saturating_sub(now_ms),
            pulse_remaining_ms: (buff.pulse_ms != u64::MAX)
                .then(|| buff.pulse_ms.saturating_sub(now_ms)),
            source_entity: buff.source.entity,
            source_character: buff.source.character.unwrap_or(0),
            attack: buff.attack.map(Attack::pack),
        });
        Vitals {
            health: self.health,
            mana: self.mana,
            cooldowns_remaining_ms: cooling
                .map(|&(skill, ready_ms)| (world[skill].key.clone(), ready_ms - now_ms))
                .collect(),
            buffs: buffs.collect(),
            attacks_remaining_ms: self.attacks_until_ms.unwrap_or(0).saturating_sub(now_ms),
            ..self.memory.pack(now_ms)
        }
    }

    pub fn unpack_vitals(&mut self, world: &World, now_ms: u64, vitals: &Vitals) {
        let at = |remaining_ms: u64| now_ms.saturating_add(remaining_ms);
        let cooldowns = vitals.cooldowns_remaining_ms.iter();
        self.cooldowns = cooldowns
            .filter_map(|(key, &remaining_ms)| Some((world.skill_id(key)?, at(remaining_ms))))
            .collect();
        let buffs = vitals.buffs.iter().filter_map(|buff| {
            Some(ActiveBuff {
                id: world.buff_id(&buff.key)?,
                source: Source::new(buff.source_entity, buff.source_character),
                ends_ms: at(buff.remaining_ms),
                pulse_ms: buff.pulse_remaining_ms.map_or(u64::MAX, at),
                attack: buff.attack.map(Attack::unpack),
            })
        });
        (self.buffs, self.health, self.mana) =
            (buffs.collect(), vitals.health.max(0), vitals.mana.max(0));
        self.attacks_until_ms = Some(vitals.attacks_remaining_ms).filter(|&it| it > 0).map(at);
        self.watched_ms = now_ms;
        self.memory = Memory::unpack(now_ms, vitals);
        self.restat(world);
    }

    pub fn pack_activity(&self, world: &World, now_ms: u64) -> Activity {
        let cast = self.cast.as_deref();
        let (aim_entity, aim_position) = cast.map_or(Aim::Nothing, |cast| cast.aim).parts();
        Activity {
            skill: cast.map(|cast| world[cast.skill].key.clone()).unwrap_or_default(),
            cast_remaining_ms: cast.map_or(0, |cast| cast.ends_ms.saturating_sub(now_ms)),
            aim_entity,
            aim_position,
            target: self.target.unwrap_or(0),
            push_remaining_ms: self.pushed_until_ms.saturating_sub(now_ms),
            is_dashing: self.is_dashing,
            ..Activity::default()
        }
    }

    pub fn unpack_activity(&mut self, world: &World, now_ms: u64, activity: &Activity) {
        let aim = match (activity.aim_entity, activity.aim_position) {
            (0, None) => Aim::Nothing,
            (0, Some(position)) => Aim::Position(position.into()),
            (entity, _) => Aim::Entity(entity),
        };
        let ends_ms = now_ms + activity.cast_remaining_ms;
        self.cast =
            world.skill_id(&activity.skill).map(|skill| Box::new(Cast { skill, aim, ends_ms }));
        self.target = (activity.target != 0).then_some(activity.target);
        self.pushed_until_ms = now_ms + activity.push_remaining_ms;
        self.is_dashing = activity.is_dashing;
    }
}
