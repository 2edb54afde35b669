//! Worlds derived from another by a command-line flag.

use std::path::Path;

use toml::{Table, Value, toml};

use super::{
    Content, SPAWNERS_FILE, WORLD_FILE,
    load::MONSTERS_PER_SPAWNER_MAX,
    read_within_limit,
    schema::{Keyed, Spawner, WorldFile},
    source::Source,
};
use crate::{Bodies, FileError, World, map};

impl Content {
    /// These rules on that map alone. Players and `monsters` monsters, in the mix of the start
    /// space, are spread over its largest region.
    pub fn on_one_map(&self, map: &Path, monsters: u32) -> Result<Self, FileError> {
        let bytes = read_within_limit(map, &mut 0)?;
        // Checked here, so that an error names the file as the user did.
        if map::parse(&map.display().to_string(), &bytes)?.walkable_count() == 0 {
            return Err(FileError::new(map.display(), "no cell is walkable"));
        }
        if monsters > MONSTERS_PER_SPAWNER_MAX {
            let message =
                format!("{monsters} monsters are over the limit of {MONSTERS_PER_SPAWNER_MAX}");
            return Err(FileError::new(map.display(), message));
        }
        let map_path = format!(
            "maps/{}",
            map.file_name().unwrap_or_default().to_string_lossy().replace('\\', "_")
        );

        let source = Source::required(self, WORLD_FILE)?;
        let start = source.parse::<WorldFile>()?.start.into_inner();
        let class = start.class.into_inner();
        let mut world: Table = source.parse()?;
        world.extend(toml! {
            start = { class = class, space = "map" }
            spaces = { map = { map = (map_path.as_str()), view_range = 32 } }
        });

        let mut derived = self.clone();
        derived.files.retain(|path, _| !path.starts_with("maps/"));
        derived.files.insert(map_path, bytes);
        derived.put(WORLD_FILE, &world);
        derived.put(SPAWNERS_FILE, &self.spawners_scaled(start.space.get_ref(), monsters)?);
        Ok(derived)
    }

    pub fn with_bodies(mut self, bodies: Bodies) -> Result<Self, FileError> {
        // Writing the file again moves its lines, so its errors are found first.
        World::load(&self)?;
        let mut world: Table = Source::required(&self, WORLD_FILE)?.parse()?;
        world.insert("bodies".into(), bodies.to_string().into());
        self.put(WORLD_FILE, &world);
        Ok(self)
    }

    fn spawners_scaled(&self, space: &str, monsters: u32) -> Result<Table, FileError> {
        let mut spawners: Keyed<Spawner> = Source::optional(self, SPAWNERS_FILE).parse()?;
        spawners.retain(|_, spawner| spawner.get_ref().space.get_ref() == space);
        let weights =
            spawners.values().map(|spawner| u64::from(*spawner.get_ref().count.get_ref()));
        let counts = crate::patch::apportion(monsters, weights.collect());
        let scaled = spawners.into_iter().zip(counts).map(|((key, spawner), count)| {
            let monster = spawner.into_inner().monster.into_inner();
            let spawner = toml! {
                monster = monster
                count = count
                space = "map"
            };
            (key, Value::Table(spawner))
        });
        Ok(scaled.collect())
    }

    fn put(&mut self, path: &str, table: &Table) {
        self.files.insert(path.into(), table.to_string().into_bytes());
    }
}
