//! The world that the settings name.

use tessera_runtime::settings;
use tessera_world::{FileError, World, content::Content};

const MONSTERS_ON_ONE_MAP: u32 = 500;

pub fn read(settings: &settings::World) -> Result<Content, FileError> {
    let content = match (&settings.dir, &settings.map) {
        (Some(folder), _) => Content::read_dir(folder)?,
        (None, Some(map)) => {
            let monsters = settings.monsters.map_or(MONSTERS_ON_ONE_MAP, |monsters| monsters.0);
            tessera_worlds::demo().on_one_map(map, monsters)?
        }
        (None, None) => tessera_worlds::demo(),
    };
    match settings.bodies {
        Some(bodies) => content.with_bodies(bodies),
        None => Ok(content),
    }
}

/// As [`read`], and known to load.
pub fn read_checked(settings: &settings::World) -> Result<Content, FileError> {
    let content = read(settings)?;
    World::load(&content)?;
    Ok(content)
}
