//! A player as it is saved, handed off or carried through a reload.
//!
//! Packing and unpacking name every field, with no `..`. So the compiler objects if a new field is
//! forgotten.

use tessera_proto::stored::{Activity, Vitals};
use tessera_world::World;

use super::{Allowances, Channels, Player, Profile, Skills, worn_in};
use crate::{boundary::PackedPlayer, creature::Creature};

impl Player {
    pub fn pack(&self, world: &World, now_ms: u64) -> PackedPlayer {
        let Self {
            profile: Profile { character, name, class, appearance },
            inventory,
            uncommitted,
            channels,
            // The inventory has these.
            worn: _,
            // `pack_state` packs the rest.
            creature: _,
            experience: _,
            level_announced: _,
            skills: _,
            combat_until_ms: _,
            regeneration_ms: _,
            frozen_ms: _,
            allowances: _,
        } = self;
        let (vitals, activity) = self.pack_state(world, now_ms);
        PackedPlayer {
            character: *character,
            name: name.clone(),
            class: world[*class].key.clone(),
            appearance: appearance.clone(),
            inventory: inventory.clone(),
            vitals: Some(vitals),
            activity: Some(channels.pack(activity)),
            uncommitted: uncommitted.clone(),
        }
    }

    pub fn unpack(world: &World, now_ms: u64, packed: PackedPlayer) -> Self {
        let PackedPlayer {
            character,
            name,
            class,
            appearance,
            inventory,
            vitals,
            activity,
            uncommitted,
        } = packed;
        let (vitals, activity) = (vitals.as_ref(), activity.as_ref());
        let class = world.class_id(&class).unwrap_or(world.start_class);
        let profile = Profile { character, name, class, appearance };
        let experience = vitals.map_or(0, |vitals| vitals.experience);
        let base = profile.base_stats(world, experience, &inventory);
        let after =
            |remaining_ms: u64| (remaining_ms > 0).then(|| now_ms.saturating_add(remaining_ms));
        let announced = vitals.map(|it| it.level_announced).filter(|&level| level > 0);
        let mut player = Self {
            level_announced: announced.unwrap_or_else(|| world.level_at(experience)),
            skills: Skills::unpack(world, profile.class(world), vitals),
            profile,
            creature: Creature::unpack(world, now_ms, base, vitals, activity),
            experience,
            worn: worn_in(&inventory).cloned().collect(),
            inventory,
            channels: activity.map(Channels::unpack).unwrap_or_default(),
            combat_until_ms: vitals.and_then(|it| after(it.combat_remaining_ms)),
            regeneration_ms: activity.and_then(|it| after(it.regeneration_remaining_ms)),
            frozen_ms: activity.map(|it| it.frozen_ms.min(now_ms)),
            allowances: vitals.map(|it| Allowances::unpack(now_ms, it)).unwrap_or_default(),
            uncommitted,
        };
        player.plan_regeneration(world, now_ms);
        player
    }

    pub fn vitals(&self, world: &World, now_ms: u64) -> Vitals {
        self.pack_state(world, now_ms).0
    }

    /// The vitals are saved. The activity survives a hand-off and a reload, but not a log-out.
    fn pack_state(&self, world: &World, now_ms: u64) -> (Vitals, Activity) {
        let Self {
            creature,
            experience,
            level_announced,
            skills,
            combat_until_ms,
            regeneration_ms,
            allowances,
            // To pack a player is to freeze it, so the time is now.
            frozen_ms: _,
            // `pack` adds these. A checkpoint does not need them.
            profile: _,
            inventory: _,
            worn: _,
            channels: _,
            uncommitted: _,
        } = self;
        let (mut vitals, mut activity) = creature.pack(world, now_ms);
        (vitals.experience, vitals.level_announced) = (*experience, *level_announced);
        vitals.combat_remaining_ms =
            combat_until_ms.map_or(0, |until_ms| until_ms.saturating_sub(now_ms));
        activity.regeneration_remaining_ms =
            regeneration_ms.map_or(0, |due_ms| due_ms.saturating_sub(now_ms).max(1));
        activity.frozen_ms = now_ms;
        (allowances.pack(now_ms, skills.pack(vitals)), activity)
    }
}
