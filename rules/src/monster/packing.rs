//! A monster as it is handed off with its spawn group, or carried through a reload.
//!
//! Packing and unpacking name every field, with no `..`. So the compiler objects if a new field is
//! forgotten.

use tessera_proto::stored::{MonsterMode, MonsterState};
use tessera_world::{ArchetypeId, Point, World};

use super::{Fight, Mode, Monster, data};
use crate::{boundary::PackedMind, creature::Creature};

impl Monster {
    pub fn pack(&self, world: &World, now_ms: u64) -> PackedMind {
        let &Self {
            archetype,
            ref creature,
            home,
            ref mode,
            doing,
            next_think_ms,
            has_woken,
            ends_ms,
            ref owner,
            // It only matters while a route is awaited, and that request is left behind.
            followed: _,
        } = self;
        let (mode, mode_ends_ms, foes) = match mode {
            Mode::Asleep => (MonsterMode::Unspecified, 0, Vec::new()),
            Mode::Idle { wander_ms } => (MonsterMode::Idle, *wander_ms, Vec::new()),
            Mode::Fighting(fight) => (MonsterMode::Fighting, 0, fight.pack(now_ms)),
            // Once unpacked, it asks for a route home at once.
            Mode::Homing { until_ms, retry_ms: _ } => (MonsterMode::Homing, *until_ms, Vec::new()),
            Mode::Dead { gone_ms } => (MonsterMode::Dead, *gone_ms, Vec::new()),
        };
        let (vitals, activity) = creature.pack(world, now_ms);
        let state = MonsterState {
            life_remaining_ms: ends_ms.map(|ends_ms| ends_ms.saturating_sub(now_ms)),
            owner: owner.as_deref().copied(),
            home: Some(home.centre().into()),
            vitals: Some(vitals),
            activity: Some(activity),
            mode: mode.into(),
            mode_remaining_ms: mode_ends_ms.saturating_sub(now_ms),
            think_remaining_ms: next_think_ms.saturating_sub(now_ms),
            foes,
            doing: doing.into(),
            has_woken,
        };
        PackedMind::Monster { kind: world[archetype].key.clone(), state: state.into() }
    }

    pub fn unpack(
        world: &World,
        now_ms: u64,
        archetype: ArchetypeId,
        state: &MonsterState,
    ) -> Self {
        let (vitals, activity) = state.vitals.as_ref().zip(state.activity.as_ref()).unzip();
        let mode_ends_ms = now_ms + state.mode_remaining_ms;
        Self {
            archetype,
            creature: Creature::unpack(
                world,
                now_ms,
                data(world, archetype).stats.clone(),
                vitals,
                activity,
            ),
            home: Point::from(state.home.unwrap_or_default()).cell(),
            mode: match state.mode() {
                MonsterMode::Unspecified => Mode::Asleep,
                MonsterMode::Idle => Mode::Idle { wander_ms: mode_ends_ms },
                MonsterMode::Fighting => Mode::Fighting(Fight::unpack(now_ms, &state.foes).into()),
                MonsterMode::Homing => Mode::Homing { retry_ms: 0, until_ms: mode_ends_ms },
                MonsterMode::Dead => Mode::Dead { gone_ms: mode_ends_ms },
            },
            doing: state.doing(),
            next_think_ms: now_ms + state.think_remaining_ms,
            has_woken: state.has_woken,
            followed: None,
            ends_ms: state.life_remaining_ms.map(|remaining_ms| now_ms + remaining_ms),
            owner: state.owner.map(Box::new),
        }
    }
}
