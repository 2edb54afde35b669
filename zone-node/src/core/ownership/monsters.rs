//! A monster or a pet as a hand-off stores it.

use tessera_proto::stored::HerdMember;
use tessera_rules::boundary::{CharacterId, PackedMind};
use tessera_world::{Motion, Point};

use crate::core::simulation::{PackedEntity, PackedRole, PackedWalk, Passage};

/// What a monster is handed off with.
#[derive(Clone, Copy)]
pub enum Company {
    /// The spawn group of the zone with this index.
    Group(u32),
    Owner(CharacterId),
}

pub fn pack(monster: PackedEntity, now_ms: u64) -> HerdMember {
    // Its company names the space, and a monster decides again where to walk.
    let PackedEntity {
        id: Some(entity),
        role,
        mind: PackedMind::Monster { kind, state },
        motion,
        passage: Passage { came_from, frozen_ms: _ },
        space: _,
        walk: _,
    } = monster
    else {
        unreachable!("it is a monster's entity")
    };
    let (spawner, maker) = match role {
        PackedRole::Monster { spawner, zone: _ } => (spawner, 0),
        PackedRole::Spawn { maker, zone: _ } => (String::new(), maker),
        PackedRole::Pet(_) | PackedRole::Player { .. } => (String::new(), 0),
    };
    HerdMember {
        entity,
        spawner,
        maker,
        motion: Some((&motion).into()),
        monster: kind,
        state: Some(*state),
        came_from: came_from.map(|cell| cell.centre().into()),
        frozen_ms: now_ms,
    }
}

pub fn unpack(member: HerdMember, space: &str, company: Company) -> Option<PackedEntity> {
    let HerdMember { entity, spawner, maker, motion, state, monster: kind, came_from, frozen_ms } =
        member;
    let came_from = came_from.map(|position| Point::from(position).cell());
    Some(PackedEntity {
        id: Some(entity),
        role: match company {
            Company::Group(zone) if spawner.is_empty() => PackedRole::Spawn { zone, maker },
            Company::Group(zone) => PackedRole::Monster { zone, spawner },
            Company::Owner(character) => PackedRole::Pet(character),
        },
        mind: PackedMind::Monster { kind, state: state?.into() },
        space: space.into(),
        motion: Motion::try_from(&motion?).ok()?,
        walk: PackedWalk::default(),
        passage: Passage { came_from, frozen_ms: Some(frozen_ms) },
    })
}
