//! A world as a studio writes it: a folder of files.

mod assets;
mod faults;
mod gallery;
mod load;
mod node;
mod overrides;
mod scripts;
mod sheet;
mod source;
mod strays;
mod table;
#[cfg(test)]
mod tests;
mod texts;
mod value;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

pub use self::scripts::read_tests;
use self::source::Source;
use crate::{
    FileError,
    map::{EXTENSIONS, Files, is_project},
};

const WORLD_FILE: &str = "world.toml";
const CLASSES_FILE: &str = "classes.toml";
const MONSTERS_FILE: &str = "monsters.toml";
const SKILLS_FILE: &str = "skills.toml";
const BUFFS_FILE: &str = "buffs.toml";
const ITEMS_FILE: &str = "items.toml";
const LOOT_FILE: &str = "loot.toml";
const LEVELS_FILE: &str = "levels.toml";
const SPAWNERS_FILE: &str = "spawners.toml";
const DOORS_FILE: &str = "doors.toml";
const PORTALS_FILE: &str = "portals.toml";
const NPCS_FILE: &str = "npcs.toml";
const PROPS_FILE: &str = "props.toml";
const STATS_FILE: &str = "stats.toml";
const FACTIONS_FILE: &str = "factions.toml";
const DATA_FILES: [&str; 15] = [
    WORLD_FILE,
    CLASSES_FILE,
    MONSTERS_FILE,
    SKILLS_FILE,
    BUFFS_FILE,
    ITEMS_FILE,
    LOOT_FILE,
    LEVELS_FILE,
    SPAWNERS_FILE,
    DOORS_FILE,
    PORTALS_FILE,
    NPCS_FILE,
    PROPS_FILE,
    STATS_FILE,
    FACTIONS_FILE,
];

#[derive(Clone, Debug, Default)]
pub struct Content {
    files: Files,
    strays: Vec<FileError>,
    /// Why each image that a map names was not read from the folder.
    unread_images: BTreeMap<String, String>,
    skips_art: bool,
}

/// What `world.toml` says of a space's map.
struct NamedMap {
    /// The first that exists is the map.
    paths: Vec<String>,
    has_art: bool,
}

impl Content {
    /// By path within the world, with `/` between folders.
    pub fn from_files(files: BTreeMap<String, Vec<u8>>) -> Self {
        Self { files: files.into_iter().collect(), ..Self::default() }
    }

    /// Takes the data files, the scripts, the assets, the translations, the maps that are named,
    /// and what those need. Whatever else lies in the folder (tests, notes, a database) is not read.
    pub fn read_dir(folder: &Path) -> Result<Self, FileError> {
        let entries =
            fs::read_dir(folder).map_err(|error| FileError::new(folder.display(), error))?;
        for entry in entries.flatten() {
            // Notepad adds this ending, and Windows then hides it.
            let name = entry.file_name().to_string_lossy().to_lowercase();
            if let Some(meant) =
                name.strip_suffix(".txt").filter(|it| data_paths().any(|path| path == *it))
            {
                let message = format!("this file would not be read; name it {meant}, or remove it");
                return Err(FileError::new(entry.path().display(), message));
            }
        }
        let mut content = Self { files: Files::in_folder(folder), ..Self::default() };
        for path in data_paths() {
            content.files.fetch(&path)?;
        }
        content.fetch_scripts()?;
        let listed = strays::list(folder);
        for project in listed.iter().filter(|path| is_project(path)) {
            content.files.fetch(project)?;
        }
        let mut images = BTreeSet::new();
        for map in content.maps() {
            for path in map.paths {
                if content.files.fetch(&path)? {
                    let its_images = content.files.fetch_with_links(&path)?;
                    images.extend(its_images.into_iter().filter(|_| map.has_art));
                    break;
                }
            }
        }
        let unread_texts = content.fetch_texts()?;
        // This comes first, so that a data file that lies among the assets gets its warning.
        content.strays = strays::find(folder, &listed, &content.files);
        content.strays.extend(unread_texts);
        content.fetch_art(images)?;
        Ok(content)
    }

    /// Errors in `world.toml` are ignored here, since the loader reports them.
    fn maps(&self) -> Vec<NamedMap> {
        let world = Source::optional(self, WORLD_FILE).and_then(|it| it.to_table());
        let world = world.unwrap_or_default();
        let spaces = world.get("spaces").and_then(|it| it.as_table()).into_iter().flatten();
        let maps = spaces.map(|(key, space)| {
            let named = space.get("map").and_then(|path| path.as_str());
            NamedMap {
                paths: named.map_or_else(|| usual_map_paths(key).collect(), |it| vec![it.into()]),
                has_art: space.get("art").and_then(|it| it.as_bool()).unwrap_or(true),
            }
        });
        maps.collect()
    }

    /// A warning for each file in its folder that looks like data or a script, but is not read.
    /// They are among a world's warnings, and may also be why it does not load.
    pub fn strays(&self) -> &[FileError] {
        &self.strays
    }

    pub fn into_files(self) -> BTreeMap<String, Vec<u8>> {
        self.files.into_map()
    }

    pub fn files(&self) -> &BTreeMap<String, Vec<u8>> {
        self.files.by_path()
    }
}

/// Every name that a data file may have.
fn data_paths() -> impl Iterator<Item = String> {
    DATA_FILES.into_iter().flat_map(sheet::paths)
}

/// Where the map of a space that names none is looked for.
fn usual_map_paths(space: &str) -> impl Iterator<Item = String> {
    EXTENSIONS.iter().map(move |(extension, _)| format!("maps/{space}.{extension}"))
}
