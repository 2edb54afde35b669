//! Finds the files in a world's folder that look like its data or its scripts, but are not read.

use std::{
    collections::VecDeque,
    fs::{self, File},
    io::Read,
    path::Path,
};

use strsim::damerau_levenshtein as edits;

use super::{
    BUFFS_FILE, DATA_FILES, DOORS_FILE, ITEMS_FILE, LOOT_FILE, MONSTERS_FILE, NPCS_FILE,
    PORTALS_FILE, SKILLS_FILE, SPAWNERS_FILE, WORLD_FILE,
    scripts::{SCRIPTS_FOLDER, TESTS_FOLDER, is_script},
    sheet,
};
use crate::{FileError, map::Files, text::decode_lossy};

/// The most entries that one scan of a folder visits, the shallowest first. The rest are ignored.
const ENTRIES_MAX: usize = 16_384;
/// How much of a file is read to guess what it is.
const READ_BYTES_MAX: u64 = 1 << 18;
/// What other tools keep in a project.
const FOREIGN: [&str; 5] = ["node_modules", "target", "types", "cargo.toml", "pyproject.toml"];
const OTHER_FORMATS: [&str; 9] = ["", "txt", "json", "yaml", "yml", "ini", "cfg", "conf", "xml"];
const SPREADSHEETS: [&str; 8] = ["csv", "tsv", "xlsx", "xls", "xlsm", "xlsb", "ods", "numbers"];
const BACKUP_ENDINGS: [&str; 8] = ["~", "#", ".bak", ".old", ".orig", ".rej", ".swp", ".tmp"];
/// Keys by which an entry shows what file it belongs in.
const TELLING_KEYS: [(&str, &[&str]); 9] = [
    (SPAWNERS_FILE, &["monster"]),
    (PORTALS_FILE, &["to_space"]),
    (DOORS_FILE, &["by_hand", "closes_after_seconds"]),
    (MONSTERS_FILE, &["health", "attack", "experience", "loot"]),
    (NPCS_FILE, &["at"]),
    (BUFFS_FILE, &["pulse_seconds", "speed_percent"]),
    (SKILLS_FILE, &["damage", "cast_seconds", "cooldown_seconds"]),
    (ITEMS_FILE, &["stack", "slot", "heal", "usable"]),
    (LOOT_FILE, &["item"]),
];

/// The paths of the files under `root`, but for those that are hidden or belong to another world.
pub fn list(root: &Path) -> Vec<String> {
    let (mut folders, mut room) = (VecDeque::from([String::new()]), ENTRIES_MAX);
    let mut paths = Vec::new();
    while let Some(folder) = folders.pop_front() {
        for entry in fs::read_dir(root.join(&folder)).into_iter().flatten().flatten().take(room) {
            room -= 1;
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            match entry.path() {
                _ if name.starts_with('.') || FOREIGN.contains(&&name.to_lowercase()[..]) => {}
                // Excel keeps such a file beside a workbook that is open.
                _ if name.starts_with("~$") => {}
                path if path.is_file() => paths.push(format!("{folder}{name}")),
                path if path.is_dir() && !is_link && !path.join(WORLD_FILE).exists() => {
                    folders.push_back(format!("{folder}{name}/"));
                }
                _ => {}
            }
        }
    }
    paths.sort();
    paths
}

/// A warning for each of `paths` that seems meant to be among `read`.
pub fn find(root: &Path, paths: &[String], read: &Files) -> Vec<FileError> {
    // A file is read under a name in another letter case, unless some file has that very name.
    let renamed = read.by_path().keys().filter(|path| paths.binary_search(path).is_err());
    let mut renamed = Vec::from_iter(renamed.map(|path| path.to_lowercase()));
    let mut is_read = |path: &String| {
        let found = renamed.iter().position(|it| *it == path.to_lowercase());
        read.by_path().contains_key(path) || found.map(|at| renamed.swap_remove(at)).is_some()
    };
    let unread = paths.iter().filter(|path| !is_read(path));
    let warnings = unread.filter_map(|path| {
        let file = Unread::new(root, path);
        let advice = match file.meant_data(read) {
            Some(meant) if meant != WORLD_FILE && file.is_sheet() => {
                let names = Vec::from_iter(sheet::paths(meant).skip(1)).join(" or ");
                format!("save it as {names}, in the world's own folder")
            }
            Some(meant) => format!("put what it holds in {meant}, in the world's own folder"),
            None => format!("put it under {}/, and end its name in .luau", file.meant_folder()?),
        };
        let message = format!("this file is not read; {advice}, or start its name with a dot");
        Some(FileError::new(read.shown(path), message))
    });
    warnings.collect()
}

/// The parts of its path are in small letters.
struct Unread<'a> {
    root: &'a Path,
    path: &'a str,
    /// The outermost folder of its path. `None` if the file lies beside `world.toml`.
    folder: Option<String>,
    stem: String,
    /// All after the first dot.
    ending: String,
    is_backup: bool,
}

impl<'a> Unread<'a> {
    fn new(root: &'a Path, path: &'a str) -> Self {
        let small = path.to_lowercase();
        let name = small.rsplit('/').next().unwrap_or_default();
        let (stem, ending) = name.split_once('.').unwrap_or((name, ""));
        Self {
            root,
            path,
            folder: small.split_once('/').map(|(folder, _)| folder.into()),
            stem: stem.trim().into(),
            ending: ending.trim().into(),
            is_backup: BACKUP_ENDINGS.iter().any(|end| name.ends_with(end)),
        }
    }

    fn meant_data(&self, read: &Files) -> Option<&'static str> {
        let like = |name: &str| {
            DATA_FILES.into_iter().find(|file| resembles(name, file.trim_end_matches(".toml")))
        };
        let is_toml = self.has_ending_like("toml");
        let by_name = || {
            let mut words = self.stem.split(|c: char| !c.is_alphabetic());
            like(&self.stem).or_else(|| words.find_map(like))
        };
        if is_toml && !self.is_backup {
            return by_name().or_else(|| self.by_keys());
        }
        // If the real file exists too, this one is its backup, its source or an export.
        let is_missing = |meant: &&str| sheet::paths(meant).all(|path| read.get(&path).is_none());
        if self.is_sheet() {
            return by_name().filter(is_missing);
        }
        let meant = like(&self.stem).filter(is_missing)?;
        let is_data = is_toml || OTHER_FORMATS.contains(&&self.ending[..]) && !self.is_tiled();
        (is_data && self.folder.is_none()).then_some(meant)
    }

    fn by_keys(&self) -> Option<&'static str> {
        let table: toml::Table = self.text().parse().ok()?;
        let has = |key: &&str| {
            table.values().any(|entry| entry.get(0).unwrap_or(entry).get(key).is_some())
        };
        TELLING_KEYS.iter().find(|(_, keys)| keys.iter().any(has)).map(|&(file, _)| file)
    }

    /// The folder that the file belongs in, if it seems to be a script or a test.
    fn meant_folder(&self) -> Option<&'static str> {
        let is_test = self.folder.as_deref() == Some(TESTS_FOLDER) && is_script(self.path);
        let is_lua = self.has_ending_like("luau") || self.ending.starts_with("lua.");
        if is_test || self.is_backup || self.ending.ends_with("d.luau") {
            return None;
        }
        let like =
            |it: &str| [SCRIPTS_FOLDER, TESTS_FOLDER].into_iter().find(|own| resembles(it, own));
        let folder = self.folder.as_deref().map_or(Some(SCRIPTS_FOLDER), like);
        let is_bare = folder.is_some() && ["", "txt"].contains(&&self.ending[..]);
        match (is_lua || is_bare).then(|| self.text())? {
            text if text.contains("@tessera/test") && is_lua => Some(TESTS_FOLDER),
            text if text.contains("@tessera") && text.contains("require") => {
                folder.or(Some(SCRIPTS_FOLDER))
            }
            _ => folder.filter(|_| is_lua && !self.is_tiled()),
        }
    }

    /// Excel's "Unicode Text" is TSV in a file that ends in `.txt`.
    fn is_sheet(&self) -> bool {
        let ending = self.ending.rsplit('.').next().unwrap_or_default();
        SPREADSHEETS.contains(&ending)
            || ending == "txt" && self.text().to_lowercase().contains("key\t")
    }

    fn has_ending_like(&self, extension: &str) -> bool {
        self.ending.split('.').any(|part| edits(part, extension) <= 1)
    }

    /// Tiled also saves as JSON, XML and Lua.
    fn is_tiled(&self) -> bool {
        let text = self.text();
        text.contains("tiledversion") || text.contains("tilewidth")
    }

    /// Its start, or nothing if it cannot be read.
    fn text(&self) -> String {
        let (file, mut bytes) = (File::open(self.root.join(self.path)), Vec::new());
        _ = file.and_then(|file| file.take(READ_BYTES_MAX).read_to_end(&mut bytes));
        decode_lossy(&bytes).into_owned()
    }
}

/// Whether a word is `known`, its singular, or a typo of it. A short word must have the same first
/// letter and at most one typo.
fn resembles(name: &str, known: &str) -> bool {
    let typos = if known.len() >= 7 { 2 } else { 1 };
    let starts_alike = name.get(..1).is_some_and(|first| known[..2].contains(first));
    edits(name, known) <= typos && (starts_alike || known.len() > 4)
}
