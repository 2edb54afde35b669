//! Finds a world's Luau files, and reads them as text.

use std::{fs, path::Path};

use super::Content;
use crate::{FileError, Script, map::Files};

pub const SCRIPTS_FOLDER: &str = "scripts";
pub const TESTS_FOLDER: &str = "tests";

/// Every zone node compiles them all, at its start and at each reload.
const SCRIPTS_MAX: usize = 1024;
const SCRIPT_KIB_MAX: usize = 1024;
const SCRIPTS_MIB_MAX: usize = 16;
/// The most files and folders that are visited. With the limit on depth, it ends a loop of links.
const ENTRIES_MAX: usize = 65_536;
const DEPTH_MAX: usize = 16;

impl Content {
    /// Each `scripts/**/*.luau`, in the order of their paths.
    pub fn scripts(&self) -> Vec<Result<Script, FileError>> {
        read_all(&self.files, SCRIPTS_FOLDER)
    }

    pub(super) fn fetch_scripts(&mut self) -> Result<(), FileError> {
        fetch_all(&mut self.files, SCRIPTS_FOLDER)
    }
}

/// Each `tests/**/*.luau` of the world in `folder`, in the order of their paths. They are no part of
/// its content.
pub fn read_tests(folder: &Path) -> Result<Vec<Script>, FileError> {
    let mut files = Files::in_folder(folder);
    fetch_all(&mut files, TESTS_FOLDER)?;
    read_all(&files, TESTS_FOLDER).into_iter().collect()
}

/// A `.d.luau` only declares types.
pub fn is_script(path: &str) -> bool {
    path.ends_with(".luau") && !path.ends_with(".d.luau")
}

fn fetch_all(files: &mut Files, top: &str) -> Result<(), FileError> {
    let mut pending = Vec::from_iter(files.locate_folder(top).map(|found| (found, top.to_owned())));
    let mut entries_seen = 0;
    while let Some((folder, within)) = pending.pop() {
        let unreadable = |error| FileError::new(files.shown(&within), error);
        let entries = fs::read_dir(&folder).map_err(unreadable)?.take(ENTRIES_MAX + 1);
        let mut entries: Vec<_> = entries.collect::<Result<_, _>>().map_err(unreadable)?;
        entries_seen += entries.len();
        if entries_seen > ENTRIES_MAX || within.matches('/').count() > DEPTH_MAX {
            let message =
                format!("it holds over {ENTRIES_MAX} files, or is over {DEPTH_MAX} folders deep");
            return Err(FileError::new(files.shown(top), message));
        }
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let name = entry.file_name().to_string_lossy().into_owned();
            let (path, small) = (format!("{within}/{name}"), name.to_lowercase());
            if name.starts_with('.') || name.ends_with(".d.luau") {
                // Skip hidden entries, where editors and version control keep their own files.
            } else if entry.path().is_dir() {
                pending.push((entry.path(), path));
            } else if is_script(&name) {
                if !files.fetch(&path)? {
                    return Err(FileError::new(files.shown(&path), "this file cannot be read"));
                }
            } else if [".luau", ".lua", ".luau.txt"].iter().any(|end| small.ends_with(end)) {
                let message = "this file would not be read; end its name in .luau, or remove it";
                return Err(FileError::new(files.shown(&path), message));
            }
        }
    }
    Ok(())
}

fn read_all(files: &Files, top: &str) -> Vec<Result<Script, FileError>> {
    let within = format!("{top}/");
    let found = files.by_path().iter();
    let found = Vec::from_iter(found.filter(|(it, _)| it.starts_with(&within) && is_script(it)));
    let total_bytes: usize = found.iter().map(|(_, bytes)| bytes.len()).sum();
    if found.len() > SCRIPTS_MAX || total_bytes > SCRIPTS_MIB_MAX << 20 {
        let message = format!("over the limit of {SCRIPTS_MAX} files, or {SCRIPTS_MIB_MAX} MiB");
        return vec![Err(FileError::new(files.shown(top), message))];
    }
    let read = |(path, bytes): (&String, &Vec<u8>)| {
        let shown_path = files.shown(path);
        if bytes.len() > SCRIPT_KIB_MAX << 10 {
            let message = format!("larger than the limit of {SCRIPT_KIB_MAX} KiB");
            return Err(FileError::new(shown_path, message));
        }
        let text = files.text(path, bytes)?.replace("\r\n", "\n").replace('\r', "\n");
        Ok(Script { path: path.clone(), shown_path, text })
    };
    found.into_iter().map(read).collect()
}
