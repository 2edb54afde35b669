//! Checks a world's files and resolves what they say of one another.

use toml::Spanned;

use super::{
    CLASSES_FILE, Content, MONSTERS_FILE, SPAWNERS_FILE, WORLD_FILE,
    schema::{self, Keyed},
    source::Source,
};
use crate::{
    Archetype, ArchetypeId, Area, FileError, Monster, Patch, SUBCELLS_PER_CELL, Space, SpaceId,
    Spawner, Tiling, World, map, path::Terrain,
};

const ZONE_CELLS_DEFAULT: u16 = 128;
pub(super) const MONSTERS_PER_SPAWNER_MAX: u32 = 1_000_000;

impl World {
    pub fn load(content: &Content) -> Result<Self, FileError> {
        let source = Source::required(content, WORLD_FILE)?;
        let file: schema::WorldFile = source.parse()?;
        let zone_cells = match &file.zone_cells {
            Some(cells) => source.within("zone_cells", cells, 16..=4096)?,
            None => ZONE_CELLS_DEFAULT,
        };
        let spaces = file
            .spaces
            .iter()
            .map(|(key, space)| load_space(content, &source, key, space.get_ref(), zone_cells));
        let spaces = spaces.collect::<Result<Vec<_>, _>>()?;
        let archetypes = load_archetypes(content)?;
        let start = file.start.get_ref();
        Ok(Self {
            name: file.name,
            bodies: file.bodies,
            start: patch(&source, &spaces, &start.space, start.area)?,
            start_class: archetype(&source, &archetypes, &start.class, false)?,
            spawners: load_spawners(content, &spaces, &archetypes)?,
            spaces,
            archetypes,
        })
    }
}

fn load_space(
    content: &Content,
    source: &Source,
    key: &str,
    space: &schema::Space,
    zone_cells: u16,
) -> Result<Space, FileError> {
    let path = space.map.get_ref();
    let missing = || {
        source.error(space.map.span(), format!("there is no map {path:?} in the world's folder"))
    };
    let grid = map::parse(&content.shown_path(path), content.file(path).ok_or_else(missing)?)?;
    if grid.walkable_count() == 0 {
        return Err(FileError::new(content.shown_path(path), "no cell is walkable"));
    }
    Ok(Space {
        key: key.into(),
        view_range_cells: source.within("view_range", &space.view_range, 1..=256)?,
        zones: Tiling::new(grid.area(), zone_cells),
        terrain: Terrain::new(grid),
    })
}

fn load_archetypes(content: &Content) -> Result<Vec<Archetype>, FileError> {
    let mut archetypes = Vec::new();
    let source = Source::required(content, CLASSES_FILE)?;
    for (key, class) in source.parse::<Keyed<schema::Class>>()? {
        let schema::Class { name, speed: cells_per_s } = class.into_inner();
        archetypes.push(Archetype {
            key,
            name,
            speed: speed(&source, &cells_per_s)?,
            monster: None,
        });
    }
    let source = Source::optional(content, MONSTERS_FILE);
    for (key, monster) in source.parse::<Keyed<schema::Monster>>()? {
        if archetypes.iter().any(|class| class.key == key) {
            return Err(
                source.error(monster.span(), format!("{key:?} is already the key of a class"))
            );
        }
        let monster = monster.into_inner();
        let wander_s = source.within("wander_seconds", &monster.wander_seconds, 0.2..=86_400.0)?;
        let habits = Monster {
            wander_range_cells: source.within("wander_range", &monster.wander_range, 0..=256)?,
            wander_interval_ms: (wander_s * 1000.0).round() as u64,
        };
        let speed = speed(&source, &monster.speed)?;
        archetypes.push(Archetype { key, name: monster.name, speed, monster: Some(habits) });
    }
    Ok(archetypes)
}

fn load_spawners(
    content: &Content,
    spaces: &[Space],
    archetypes: &[Archetype],
) -> Result<Vec<Spawner>, FileError> {
    let source = Source::optional(content, SPAWNERS_FILE);
    let mut spawners = Vec::new();
    for (key, spawner) in source.parse::<Keyed<schema::Spawner>>()? {
        let spawner = spawner.into_inner();
        let monster = archetype(&source, archetypes, &spawner.monster, true)?;
        let count = source.within("count", &spawner.count, 0..=MONSTERS_PER_SPAWNER_MAX)?;
        let patch = patch(&source, spaces, &spawner.space, spawner.area)?;
        let shares = patch.share_by_zone(&spaces[patch.space.index()], count);
        spawners.extend(shares.map(|(zone, patch, count)| Spawner {
            key: key.clone(),
            zone,
            patch,
            monster,
            count,
        }));
    }
    Ok(spawners)
}

fn speed(source: &Source, cells_per_s: &Spanned<f64>) -> Result<u32, FileError> {
    Ok((source.within("speed", cells_per_s, 0.0..=50.0)? * f64::from(SUBCELLS_PER_CELL)).round()
        as u32)
}

fn archetype(
    source: &Source,
    archetypes: &[Archetype],
    key: &Spanned<String>,
    monster: bool,
) -> Result<ArchetypeId, FileError> {
    let of_kind =
        || archetypes.iter().zip(0..).filter(|(found, _)| found.monster.is_some() == monster);
    let kind = if monster { "monster" } else { "class" };
    let place = source.resolve(kind, key, of_kind().map(|(found, _)| &found.key))?;
    Ok(ArchetypeId(of_kind().nth(place).expect("just resolved").1))
}

fn patch(
    source: &Source,
    spaces: &[Space],
    key: &Spanned<String>,
    area: Option<Area>,
) -> Result<Patch, FileError> {
    let index = source.resolve("space", key, spaces.iter().map(|space| &space.key))?;
    Patch::new(SpaceId(index as u32), &spaces[index], area).ok_or_else(|| {
        source.error(key.span(), format!("`area` has no walkable cell of {:?}", key.get_ref()))
    })
}
