//! A creature as it is saved, handed off or carried through a reload. A skill or a buff that the
//! world no longer has is dropped.
//!
//! Packing and unpacking name every field, with no `..`. So the compiler objects if a new field is
//! forgotten.

use tessera_proto::stored::{self, Activity, Vitals};
use tessera_world::{Stats, World};

use super::{ActiveBuff, Aim, Attack, Cast, Creature, Memory, Source};

impl Creature {
    pub fn pack(&self, world: &World, now_ms: u64) -> (Vitals, Activity) {
        let &Self {
            health,
            mana,
            target,
            is_target_unseen,
            faction,
            is_hiding,
            ref memory,
            ref cooldowns,
            ref buffs,
            ref cast,
            pushed_until_ms,
            is_dashing,
            attacks_until_ms,
            // These are computed again from the world's data.
            base: _,
            stats: _,
            // The interval starts again.
            watched_ms: _,
        } = self;
        let cooling = cooldowns.iter().filter(|(_, ready_ms)| now_ms < *ready_ms);
        let vitals = Vitals {
            health,
            mana,
            cooldowns_remaining_ms: cooling
                .map(|&(skill, ready_ms)| (world[skill].key.clone(), ready_ms - now_ms))
                .collect(),
            buffs: buffs.iter().map(|buff| buff.pack(world, now_ms)).collect(),
            attacks_remaining_ms: attacks_until_ms.unwrap_or(0).saturating_sub(now_ms),
            faction: faction.map(|id| world[id].key.clone()).unwrap_or_default(),
            is_hidden: is_hiding,
            ..memory.pack(now_ms)
        };
        let activity = Activity {
            target: target.unwrap_or(0),
            push_remaining_ms: pushed_until_ms.saturating_sub(now_ms),
            is_dashing,
            is_target_unseen,
            ..cast.as_ref().map(|cast| cast.pack(world, now_ms)).unwrap_or_default()
        };
        (vitals, activity)
    }

    /// Without `vitals` the creature is new, and has full health. Without `activity` it is idle.
    pub fn unpack(
        world: &World,
        now_ms: u64,
        base: Stats,
        vitals: Option<&Vitals>,
        activity: Option<&Activity>,
    ) -> Self {
        let at = |remaining_ms: u64| now_ms.saturating_add(remaining_ms);
        let cooldowns = vitals.into_iter().flat_map(|it| &it.cooldowns_remaining_ms);
        let buffs = vitals.into_iter().flat_map(|it| &it.buffs);
        let mut creature = Self {
            stats: base.clone(),
            base,
            health: vitals.map_or(0, |it| it.health.max(0)),
            mana: vitals.map_or(0, |it| it.mana.max(0)),
            target: activity.map(|it| it.target).filter(|&target| target != 0),
            is_target_unseen: activity.is_some_and(|it| it.is_target_unseen),
            faction: vitals.and_then(|it| world.faction_id(&it.faction)),
            is_hiding: vitals.is_some_and(|it| it.is_hidden),
            memory: vitals.map(|it| Memory::unpack(now_ms, it)).unwrap_or_default(),
            cooldowns: cooldowns
                .filter_map(|(key, &remaining_ms)| Some((world.skill_id(key)?, at(remaining_ms))))
                .collect(),
            buffs: buffs.filter_map(|buff| ActiveBuff::unpack(world, now_ms, buff)).collect(),
            cast: activity.and_then(|it| Cast::unpack(world, now_ms, it)).map(Box::new),
            pushed_until_ms: activity.map_or(0, |it| now_ms + it.push_remaining_ms),
            is_dashing: activity.is_some_and(|it| it.is_dashing),
            attacks_until_ms: vitals.map(|it| it.attacks_remaining_ms).filter(|&ms| ms > 0).map(at),
            watched_ms: vitals.map_or(0, |_| now_ms),
        };
        creature.update_stats(world);
        if vitals.is_none() {
            creature.restore();
        }
        creature
    }
}

impl ActiveBuff {
    fn pack(self, world: &World, now_ms: u64) -> stored::ActiveBuff {
        let Self { id, source: Source { entity, character }, stacks, ends_ms, pulse_ms, attack } =
            self;
        stored::ActiveBuff {
            extra_stacks: stacks - 1,
            key: world[id].key.clone(),
            remaining_ms: ends_ms.saturating_sub(now_ms),
            pulse_remaining_ms: (pulse_ms != u64::MAX).then(|| pulse_ms.saturating_sub(now_ms)),
            source_entity: entity,
            source_character: character.unwrap_or(0),
            attack: attack.map(Attack::pack),
        }
    }

    fn unpack(world: &World, now_ms: u64, buff: &stored::ActiveBuff) -> Option<Self> {
        let at = |remaining_ms: u64| now_ms.saturating_add(remaining_ms);
        let id = world.buff_id(&buff.key)?;
        Some(Self {
            id,
            stacks: 1 + buff.extra_stacks.min(world[id].stacks_max - 1),
            source: Source::new(buff.source_entity, buff.source_character),
            ends_ms: at(buff.remaining_ms),
            pulse_ms: buff.pulse_remaining_ms.map_or(u64::MAX, at),
            attack: buff.attack.map(Attack::unpack),
        })
    }
}

impl Cast {
    fn pack(self, world: &World, now_ms: u64) -> Activity {
        let Self { skill, aim, ends_ms } = self;
        let (aim_entity, aim_position) = aim.parts();
        Activity {
            skill: world[skill].key.clone(),
            cast_remaining_ms: ends_ms.saturating_sub(now_ms),
            aim_entity,
            aim_position,
            ..Activity::default()
        }
    }

    fn unpack(world: &World, now_ms: u64, activity: &Activity) -> Option<Self> {
        let aim = match (activity.aim_entity, activity.aim_position) {
            (0, None) => Aim::Nothing,
            (0, Some(position)) => Aim::Position(position.into()),
            (entity, _) => Aim::Entity(entity),
        };
        let ends_ms = now_ms + activity.cast_remaining_ms;
        Some(Self { skill: world.skill_id(&activity.skill)?, aim, ends_ms })
    }
}
