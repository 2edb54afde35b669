//! What clients are told of a world's data. Loot tables and spawners stay secret.
//!
//! The loader's limits keep every number within its field.

use tessera_proto::client::{self as wire, ArchetypeKind, Manifest, SkillShape};
use tessera_world::{
    Archetype, Area, Bodies, Grid, Item, Kind, Movement, Shape, Skill, SkillId, Space, Stats, World,
};

/// `publish` makes an asset of a map, and gives its hash.
pub fn manifest(world: &World, mut publish: impl FnMut(&Grid) -> Vec<u8>) -> Manifest {
    let movement = match world.movement {
        Movement::FourWay => wire::Movement::FourWay,
        Movement::EightWay => wire::Movement::EightWay,
        Movement::AnyAngle => wire::Movement::AnyAngle,
    };
    let buffs = world
        .buffs
        .iter()
        .map(|buff| wire::Buff { key: buff.key.clone(), name: buff.name.clone() });
    Manifest {
        world: world.name.clone(),
        spaces: world.spaces.iter().map(|it| space(world, it, publish(it.grid()))).collect(),
        archetypes: world.archetypes.iter().map(|it| archetype(world, it)).collect(),
        skills: world.skills.iter().map(skill).collect(),
        items: world.items.iter().map(|it| item(world, it)).collect(),
        buffs: buffs.collect(),
        level_experience: world.level_experience.clone(),
        movement: movement.into(),
        solid_bodies: world.bodies == Bodies::Solid,
        inventory_slots: world.tuning.inventory_slots,
        pick_up_range_cells: world.tuning.pick_up_range_cells.into(),
        trade_range_cells: world.tuning.trade_range_cells.into(),
    }
}

fn space(world: &World, space: &Space, map_hash: Vec<u8>) -> wire::Space {
    let portals = space.portals.iter().map(|portal| wire::Portal {
        area: Some(area(portal.area)),
        to_space: world[portal.to_space].key.clone(),
    });
    wire::Space {
        key: space.key.clone(),
        map_hash,
        view_range_cells: space.view_range_cells.into(),
        pvp: space.pvp,
        safe_areas: space.safe_areas.iter().copied().map(area).collect(),
        portals: portals.collect(),
    }
}

fn area(Area { x, y, width, height }: Area) -> wire::Area {
    wire::Area { x, y, width: width.into(), height: height.into() }
}

fn archetype(world: &World, archetype: &Archetype) -> wire::Archetype {
    let (kind, skills, item): (_, &[SkillId], _) = match &archetype.kind {
        Kind::Class(class) => (ArchetypeKind::Player, &class.skills, None),
        Kind::Monster(monster) => (ArchetypeKind::Monster, &monster.skills, None),
        Kind::Projectile(skill) => (ArchetypeKind::Projectile, std::slice::from_ref(skill), None),
        Kind::GroundItem(item) => (ArchetypeKind::GroundItem, &[], Some(*item)),
    };
    wire::Archetype {
        key: archetype.key.clone(),
        kind: kind.into(),
        name: archetype.name.clone(),
        skills: skills.iter().map(|&id| world[id].key.clone()).collect(),
        item: item.map(|id| world[id].key.clone()).unwrap_or_default(),
    }
}

fn skill(skill: &Skill) -> wire::Skill {
    let (shape, radius_cells) = match skill.shape {
        Shape::Strike => (SkillShape::Strike, 0),
        Shape::Arrow { .. } => (SkillShape::Arrow, 0),
        Shape::Area { radius_cells } => (SkillShape::Area, radius_cells),
        Shape::Own => (SkillShape::Self_, 0),
        Shape::Dash { .. } => (SkillShape::Dash, 0),
    };
    wire::Skill {
        key: skill.key.clone(),
        name: skill.name.clone(),
        shape: shape.into(),
        range_cells: skill.range_cells.into(),
        radius_cells: radius_cells.into(),
        cast_ms: skill.cast_ms as u32,
        cooldown_ms: skill.cooldown_ms as u32,
        mana: skill.mana as u32,
    }
}

fn item(world: &World, item: &Item) -> wire::Item {
    wire::Item {
        key: item.key.clone(),
        name: item.name.clone(),
        stack_max: item.stack_max,
        slot: item.slot.clone().unwrap_or_default(),
        bonus: Some(stats(item.bonus)),
        health: item.heal as u32,
        mana: item.mana as u32,
        buff: item.buff.map(|id| world[id].key.clone()).unwrap_or_default(),
    }
}

fn stats(stats: Stats) -> wire::Stats {
    wire::Stats {
        health: stats.health as i32,
        mana: stats.mana as i32,
        attack: stats.attack as i32,
        defence: stats.defence as i32,
        speed: stats.speed as i32,
    }
}
