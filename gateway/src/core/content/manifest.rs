//! What clients are told of a world's data. Loot tables and spawners stay secret, but for the
//! details of those that have `client`.
//!
//! The loader's limits keep every number within its field.

use std::{collections::BTreeMap, sync::Arc};

use tessera_proto::client::{self as wire, ArchetypeKind, Manifest, SkillShape};
use tessera_world::{
    Ability, Archetype, Area, ArtFile, Attitude, BUILT_IN_STATS, Bodies, Buff, Entries, Faction,
    Footprint, Item, Kind, Movement, Nature, Shape, Skill, SkillId, Space, Stat, Stats, World,
};

use super::{art, assets::Assets};

/// Adds to `assets` whatever the manifest names.
pub fn manifest(world: &World, assets: &mut Assets) -> Manifest {
    let movement = match world.movement {
        Movement::FourWay => wire::Movement::FourWay,
        Movement::EightWay => wire::Movement::EightWay,
        Movement::AnyAngle => wire::Movement::AnyAngle,
    };
    let stat = |(_, it): (_, &Stat)| wire::Stat {
        key: it.key.clone(),
        name: it.name.clone(),
        details: details(world, "stats", &it.key, assets),
    };
    let stats = world.declared_stats().map(stat).collect();
    let file = |file: &Arc<ArtFile>| wire::AssetFile {
        path: file.path.split_once('/').unwrap_or_default().1.into(),
        hash: assets.add_file(file),
        file_bytes: file.bytes.len() as u32,
    };
    Manifest {
        files: world.art.assets.iter().map(file).collect(),
        world: world.name.clone(),
        details: details(world, Entries::WORLD, "", assets),
        spaces: world.declared_spaces().iter().map(|it| space(world, it, assets)).collect(),
        archetypes: world.archetypes.iter().map(|it| archetype(world, it, assets)).collect(),
        skills: world.skills.iter().map(|it| skill(world, it, assets)).collect(),
        items: world.items.iter().map(|it| item(world, it, assets)).collect(),
        buffs: world.buffs.iter().map(|it| buff(world, it, assets)).collect(),
        stats,
        factions: world.factions.iter().map(|it| faction(world, it, assets)).collect(),
        others: others(world, assets),
        languages: world.art.languages.iter().map(|it| art::language(it, assets)).collect(),
        level_experience: world.level_experience.clone(),
        movement: movement.into(),
        solid_bodies: world.bodies == Bodies::Solid,
        inventory_slots: world.tuning.inventory_slots,
        pick_up_range_cells: world.tuning.pick_up_range_cells.into(),
        trade_range_cells: world.tuning.trade_range_cells.into(),
        interact_range_cells: world.tuning.interact_range_cells.into(),
        party_size: world.tuning.party_size,
    }
}

fn details(world: &World, table: &str, key: &str, assets: &mut Assets) -> Option<wire::Details> {
    art::details(world.entries.details(table, key), assets)
}

fn others(world: &World, assets: &mut Assets) -> Vec<wire::OtherEntry> {
    let spaces = BTreeMap::from_iter(world.spawners.iter().map(|it| (&it.key[..], it.patch.space)));
    let keys = Entries::SECRET_TABLES.into_iter().flat_map(|table| {
        let is_public = move |key: &&str| !world.entries.is_secret(table, key);
        world.entries.keys(table).filter(is_public).map(move |key| (table, key))
    });
    let other = |(table, key): (&str, &str)| {
        // The key of a map's object starts with that of its space.
        let declared = || Some(&world[world.original(*spaces.get(key)?)].key[..]);
        let space = key.split_once('/').map(|(space, _)| space).or_else(declared);
        wire::OtherEntry {
            table: table.into(),
            key: key.into(),
            space: space.filter(|_| table == "spawners").unwrap_or_default().into(),
            details: details(world, table, key, assets),
        }
    };
    keys.map(other).collect()
}

fn space(world: &World, space: &Space, assets: &mut Assets) -> wire::Space {
    let mut portals = Vec::new();
    for portal in &space.portals {
        let details = details(world, "portals", &portal.key, assets);
        portals.extend(parts(&portal.area).map(|part| wire::Portal {
            area: Some(part),
            to_space: world[world.original(portal.to_space)].key.clone(),
            key: details.as_ref().map(|_| portal.key.clone()).unwrap_or_default(),
            details: details.clone(),
        }));
    }
    let doors = space.doors.iter().map(|door| wire::Door {
        details: match Entries::object_key(&space.key, &door.key) {
            key if world.entries.contains("doors", &key) => details(world, "doors", &key, assets),
            _ => details(world, "doors", &door.key, assets),
        },
        key: door.key.clone(),
        area: Some(area(door.area.bounds())),
        parts: if door.area.parts().len() > 1 { parts(&door.area).collect() } else { Vec::new() },
        open: door.open,
        by_hand: door.by_hand,
    });
    let doors = doors.collect();
    let scenery = world.art.sceneries.get(&space.key).map(|it| art::scenery(it, assets));
    wire::Space {
        key: space.key.clone(),
        details: details(world, "spaces", &space.key, assets),
        map_hash: assets.add_map(space),
        scenery_hash: scenery.map(|it| assets.add(&it)).unwrap_or_default(),
        view_range_cells: space.view_range_cells.into(),
        pvp: space.pvp,
        friendly_fire: space.friendly_fire,
        safe_areas: space.safe_areas.iter().flat_map(parts).collect(),
        portals,
        doors,
        instanced: !space.is_shared(),
    }
}

fn parts(footprint: &Footprint) -> impl Iterator<Item = wire::Area> {
    footprint.parts().iter().copied().map(area)
}

fn area(Area { x, y, width, height }: Area) -> wire::Area {
    wire::Area { x, y, width: width.into(), height: height.into() }
}

fn archetype(world: &World, archetype: &Archetype, assets: &mut Assets) -> wire::Archetype {
    let (kind, skills, item): (_, &[SkillId], _) = match &archetype.kind {
        Kind::Class(class) => (ArchetypeKind::Player, &class.skills, None),
        Kind::Monster(monster) => match monster.nature {
            Nature::Monster => (ArchetypeKind::Monster, &monster.skills, None),
            Nature::Npc => (ArchetypeKind::Npc, &[], None),
            Nature::Prop => (ArchetypeKind::Prop, &[], None),
        },
        Kind::Projectile(skill) => (ArchetypeKind::Projectile, std::slice::from_ref(skill), None),
        Kind::GroundItem(item) => (ArchetypeKind::GroundItem, &[], Some(*item)),
    };
    let fights = matches!(kind, ArchetypeKind::Player | ArchetypeKind::Monster);
    let faction = archetype.faction().filter(|_| fights);
    let mut pictures = |table, key: &str| {
        let wire::Details { icon, sprite, .. } = details(world, table, key, assets)?;
        (icon.is_some() || sprite.is_some()).then(|| wire::Details {
            icon,
            sprite,
            ..Default::default()
        })
    };
    let details = match archetype.kind {
        Kind::Projectile(skill) => pictures("skills", &world[skill].key),
        Kind::GroundItem(item) => pictures("items", &world[item].key),
        _ => archetype.table().and_then(|table| details(world, table, &archetype.key, assets)),
    };
    wire::Archetype {
        details,
        key: archetype.key.clone(),
        kind: kind.into(),
        name: archetype.name.clone(),
        skills: skills.iter().map(|&id| world[id].key.clone()).collect(),
        item: item.map(|id| world[id].key.clone()).unwrap_or_default(),
        faction: faction.map(|id| world[id].key.clone()).unwrap_or_default(),
    }
}

fn faction(world: &World, faction: &Faction, assets: &mut Assets) -> wire::Faction {
    let keys = |wanted| {
        let others = world.factions.iter().zip(&faction.attitudes);
        others.filter(|(_, it)| **it == wanted).map(|(other, _)| other.key.clone()).collect()
    };
    wire::Faction {
        key: faction.key.clone(),
        name: faction.name.clone(),
        details: details(world, "factions", &faction.key, assets),
        hostile: keys(Attitude::Hostile),
        friendly: keys(Attitude::Friendly),
    }
}

fn buff(world: &World, buff: &Buff, assets: &mut Assets) -> wire::Buff {
    let prevented = Ability::WORDS.iter().filter(|(_, it)| buff.prevents.contains(it));
    wire::Buff {
        key: buff.key.clone(),
        name: buff.name.clone(),
        details: details(world, "buffs", &buff.key, assets),
        harmful: buff.is_harmful(),
        prevents: prevented.map(|&(word, _)| word.into()).collect(),
    }
}

fn skill(world: &World, skill: &Skill, assets: &mut Assets) -> wire::Skill {
    let (shape, [radius_cells, degrees, width_cells]) = match skill.shape {
        Shape::Strike => (SkillShape::Strike, [0; 3]),
        Shape::Arrow { .. } => (SkillShape::Arrow, [0; 3]),
        Shape::Area { radius_cells } => (SkillShape::Area, [radius_cells, 0, 0]),
        Shape::Cone { degrees } => (SkillShape::Cone, [0, degrees, 0]),
        Shape::Line { width_cells } => (SkillShape::Line, [0, 0, width_cells]),
        Shape::Own => (SkillShape::Self_, [0; 3]),
        Shape::Dash { .. } => (SkillShape::Dash, [0; 3]),
    };
    wire::Skill {
        key: skill.key.clone(),
        name: skill.name.clone(),
        details: details(world, "skills", &skill.key, assets),
        shape: shape.into(),
        for_friends: skill.is_for_friends,
        range_cells: skill.range_cells.into(),
        radius_cells: radius_cells.into(),
        degrees: degrees.into(),
        width_cells: width_cells.into(),
        cast_ms: skill.cast_ms as u32,
        cooldown_ms: skill.cooldown_ms as u32,
        mana: skill.mana as u32,
    }
}

fn item(world: &World, item: &Item, assets: &mut Assets) -> wire::Item {
    wire::Item {
        key: item.key.clone(),
        name: item.name.clone(),
        details: details(world, "items", &item.key, assets),
        stack_max: item.stack_max,
        slot: item.slot.clone().unwrap_or_default(),
        bonus: Some(stats(world, &item.bonus)),
        health: item.heal as u32,
        mana: item.mana as u32,
        buff: item.buff.map(|id| world[id].key.clone()).unwrap_or_default(),
        usable: item.is_usable,
    }
}

fn stats(world: &World, stats: &Stats) -> wire::Stats {
    let declared = stats.iter().filter(|(id, _)| id.index() >= BUILT_IN_STATS.len());
    wire::Stats {
        health: stats.health() as i32,
        mana: stats.mana() as i32,
        attack: stats.attack() as i32,
        defence: stats.defence() as i32,
        speed: stats.speed() as i32,
        declared: declared.map(|(id, amount)| (world[id].key.clone(), amount as i32)).collect(),
    }
}

#[cfg(test)]
mod tests {
    use tessera_world::content::Content;

    use super::*;

    const FILES: [(&str, &str); 9] = [
        (
            "world.toml",
            "name = 'Pit'
            bodies = 'solid'
            movement = 'any-angle'
            tuning = { inventory_slots = 9, pick_up_range = 3, trade_range = 4, interact_range = 6, party_size = 7 }
            spaces.pit = { view_range = 8, pvp = true, friendly_fire = true, safe_areas = [{ x = 1, y = 0, width = 2 }] }",
        ),
        ("maps/pit.map", "type octile\nheight 1\nwidth 4\nmap\n...@"),
        ("portals.toml", "hole = { area = { x = 0, y = 0 }, to = { x = 2, y = 0 } }"),
        ("doors.toml", "gate.area = { x = 3, y = 0 }"),
        ("classes.toml", "hero = { name = 'Hero', skills = ['shoot', 'blast'] }"),
        ("levels.toml", "experience = [5, 9]"),
        ("buffs.toml", "glow.name = 'Glow'"),
        (
            "skills.toml",
            "shoot = { shape = 'arrow', range = 5 }
            blast = { shape = 'area', radius = 2, cast_seconds = 1, cooldown_seconds = 3, mana = 7 }",
        ),
        (
            "items.toml",
            "boots = { slot = 'feet', bonus = { health = 1, mana = 2, attack = -3, defence = 4, speed = 1 } }
            tonic = { stack = 5, heal = 20, mana = 6, buff = 'glow' }",
        ),
    ];

    fn sample() -> Manifest {
        let files = FILES.map(|(name, text)| (name.into(), text.into()));
        manifest(&World::load(&Content::from_files(files.into())).unwrap(), &mut Assets::default())
    }

    #[test]
    fn clients_learn_the_options_and_the_spaces() {
        let row = |x, width| wire::Area { x, y: 0, width, height: 1 };
        let expected = Manifest {
            world: "Pit".into(),
            spaces: vec![wire::Space {
                details: Default::default(),
                scenery_hash: Default::default(),
                key: "pit".into(),
                map_hash: Assets::default().add(&wire::Map {
                    width: 4,
                    height: 1,
                    walkable: vec![0b1111],
                    ..Default::default()
                }),
                view_range_cells: 8,
                pvp: true,
                friendly_fire: true,
                safe_areas: vec![row(1, 2)],
                portals: vec![wire::Portal {
                    details: Default::default(),
                    key: Default::default(),
                    area: Some(row(0, 1)),
                    to_space: "pit".into(),
                }],
                doors: vec![wire::Door {
                    details: Default::default(),
                    key: "gate".into(),
                    area: Some(row(3, 1)),
                    open: false,
                    by_hand: true,
                    parts: Vec::new(),
                }],
                instanced: false,
            }],
            buffs: vec![wire::Buff {
                details: Default::default(),
                harmful: Default::default(),
                prevents: Default::default(),
                key: "glow".into(),
                name: "Glow".into(),
            }],
            level_experience: vec![5, 9],
            movement: wire::Movement::AnyAngle.into(),
            solid_bodies: true,
            inventory_slots: 9,
            pick_up_range_cells: 3,
            trade_range_cells: 4,
            interact_range_cells: 6,
            party_size: 7,
            ..sample()
        };
        assert_eq!(sample(), expected);
    }

    #[test]
    fn clients_learn_the_archetypes_skills_and_items() {
        let Manifest { archetypes, skills, items, .. } = sample();
        let archetypes =
            archetypes.iter().map(|it| (&it.key[..], it.kind(), it.skills.join(" ") + &it.item));
        assert_eq!(
            Vec::from_iter(archetypes),
            [
                ("skill:shoot", ArchetypeKind::Projectile, "shoot".into()),
                ("item:boots", ArchetypeKind::GroundItem, "boots".into()),
                ("item:gold", ArchetypeKind::GroundItem, "gold".into()),
                ("item:tonic", ArchetypeKind::GroundItem, "tonic".into()),
                ("hero", ArchetypeKind::Player, "shoot blast".into()),
            ]
        );
        let [blast, shoot] = &skills[..] else { panic!("{skills:?}") };
        assert_eq!((shoot.shape(), shoot.range_cells), (SkillShape::Arrow, 5));
        assert_eq!((blast.shape(), blast.radius_cells), (SkillShape::Area, 2));
        assert_eq!((blast.cast_ms, blast.cooldown_ms, blast.mana), (1000, 3000, 7));
        let [boots, _, tonic] = &items[..] else { panic!("{items:?}") };
        let bonus = wire::Stats {
            declared: Default::default(),
            health: 1,
            mana: 2,
            attack: -3,
            defence: 4,
            speed: 256,
        };
        assert_eq!((&boots.slot[..], boots.bonus.clone()), ("feet", Some(bonus)));
        assert_eq!((boots.usable, tonic.usable), (false, true));
        assert_eq!(
            (tonic.stack_max, tonic.health, tonic.mana, &tonic.buff[..]),
            (5, 20, 6, "glow")
        );
    }

    #[test]
    fn a_shape_is_told_as_rectangles() {
        let bend = |class| {
            format!(
                "<object type='{class}'><polygon points='0,0 2,0 2,1 1,1 1,2 0,2'/>
                <properties><property name='to' value='end'/></properties></object>"
            )
        };
        let map = format!(
            "<map width='2' height='2' tilewidth='1' tileheight='1'><objectgroup>{}
            <object name='end' x='1' y='1'/></objectgroup></map>",
            ["safe_area", "portal", "door"].map(bend).concat()
        );
        let files =
            [("world.toml", "[spaces.a]"), ("classes.toml", "[hero]"), ("maps/a.tmx", &map)];
        let files = files.map(|(name, text)| (name.into(), text.into()));
        let world = World::load(&Content::from_files(files.into())).unwrap();
        let space = manifest(&world, &mut Assets::default()).spaces.remove(0);
        let rows = [(0, 2), (1, 1)].map(|(y, width)| wire::Area { x: 0, y, width, height: 1 });
        assert_eq!(space.safe_areas, rows);
        assert_eq!(Vec::from_iter(space.portals.iter().filter_map(|it| it.area)), rows);
        assert_eq!(space.doors[0].parts, rows);
        assert_eq!(space.doors[0].area, Some(wire::Area { height: 2, ..rows[0] }));
    }
}
