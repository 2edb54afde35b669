//! Worlds derived from another by a command-line flag.

use std::path::Path;

use toml::{Table, Value, toml};

use super::{
    Content, DATA_FILES, DOORS_FILE, NPCS_FILE, PORTALS_FILE, SPAWNERS_FILE, WORLD_FILE,
    load::MONSTERS_PER_SPAWNER_MAX, sheet, source::Source,
};
use crate::{
    Bodies, FactionId, FileError, Nature, World,
    mainland::Mainland,
    map::{Files, Map, Options},
    patch::apportion,
    path::Terrain,
};

const USUAL_MONSTERS_MAX: usize = 500;
/// Leaves room to walk where bodies are solid.
const CELLS_PER_USUAL_MONSTER: usize = 20;

impl Content {
    /// These rules on that map alone, without its objects, and with no scripts or NPCs. Players and
    /// `monsters` monsters, in the mix of the start space, are spread over its mainland. With
    /// no count, its size decides.
    pub fn on_one_map(
        &self,
        map: &Path,
        options: &Options,
        monsters: Option<u32>,
    ) -> Result<Self, FileError> {
        if let Some(monsters) = monsters.filter(|&count| count > MONSTERS_PER_SPAWNER_MAX) {
            let message =
                format!("{monsters} monsters are over the limit of {MONSTERS_PER_SPAWNER_MAX}");
            return Err(FileError::new(map.display(), message));
        }
        // The paths start from the map's folder, so that errors name its files as the user would.
        let (mut files, map_path) = Files::of_map(map)?;
        let monsters = match monsters {
            Some(count) => count,
            None => usual_monsters(Map::parse(&files, &map_path, options)?),
        };
        let placed = [SPAWNERS_FILE, PORTALS_FILE, DOORS_FILE, NPCS_FILE];
        for toml in DATA_FILES.into_iter().filter(|file| !placed.contains(file)) {
            let path = sheet::find(self, toml)?.unwrap_or(toml.into());
            files.insert(&path, self.files.get(&path).unwrap_or_default().into());
        }

        let original = World::load(self)?;
        let class = original[original.start_class].key.as_str();
        let mut space = Table::from(options.clone());
        space.extend(toml! {
            map = (map_path.as_str())
            view_range = 32
            objects = false
        });
        let mut world = Source::required(self, WORLD_FILE)?.to_table()?;
        world.extend(toml! {
            start = { class = class, space = "map" }
            spaces = { map = space }
        });

        let mut derived = Self { files, ..Self::default() };
        derived.fetch_art_for_one_map(&map_path, self)?;
        derived.put(WORLD_FILE, &world);
        derived.put(SPAWNERS_FILE, &spawners_scaled(&original, monsters));
        derived.put(PORTALS_FILE, &Table::new());
        derived.put(DOORS_FILE, &Table::new());
        derived.put(NPCS_FILE, &Table::new());
        Ok(derived)
    }

    pub fn with_bodies(mut self, bodies: Bodies) -> Result<Self, FileError> {
        // Writing the file again moves its lines, so its errors are found first.
        World::load(&self)?;
        let mut world = Source::required(&self, WORLD_FILE)?.to_table()?;
        world.insert("bodies".into(), bodies.to_string().into());
        self.put(WORLD_FILE, &world);
        Ok(self)
    }

    fn put(&mut self, path: &str, table: &Table) {
        self.files.insert(path, table.to_string().into_bytes());
    }
}

fn usual_monsters(map: Map) -> u32 {
    let terrain = Terrain::new(map.grid);
    let mainland = Mainland::of(&terrain, map.drawn);
    let cells = mainland.cells(&terrain);
    let cells = cells.take(USUAL_MONSTERS_MAX * CELLS_PER_USUAL_MONSTER).count();
    (cells / CELLS_PER_USUAL_MONSTER) as u32
}

/// The spawners of the start space, with `monsters` monsters among them and no areas. Those of a
/// world's own factions, such as guards, are left out: they make sense only in their places.
fn spawners_scaled(world: &World, monsters: u32) -> Table {
    let spawners = world.spawners.chunk_by(|piece, next| piece.key == next.key);
    let spawners = spawners.filter(|pieces| {
        let kind = &world[pieces[0].monster];
        kind.nature() == Some(Nature::Monster) && kind.faction() == Some(FactionId::MONSTERS)
    });
    let spawners: Vec<_> =
        spawners.filter(|pieces| pieces[0].patch.space == world.start.space).collect();
    let weights =
        spawners.iter().map(|pieces| pieces.iter().map(|piece| u64::from(piece.count)).sum());
    let counts = apportion(monsters, weights.collect());
    let scaled = spawners.iter().map(|pieces| &pieces[0]).zip(counts).map(|(spawner, count)| {
        let monster = world[spawner.monster].key.as_str();
        let respawn_seconds = spawner.respawn_ms as f64 / 1000.0;
        let table = toml! {
            monster = monster
            count = count
            respawn_seconds = respawn_seconds
        };
        (spawner.key.replace(':', "-"), Value::Table(table))
    });
    scaled.collect()
}
