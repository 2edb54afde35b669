//! Files that refer to one another by relative paths, held in memory.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use encoding_rs::{Encoding, UTF_8};

use super::{Format, text, tiled};
use crate::{
    FileError,
    text::{decode, decode_lossy},
};

/// Every node holds all of a world in memory, and the database stores it as one value.
pub const TOTAL_MIB_MAX: u64 = 256;

#[derive(Clone, Debug, Default)]
pub struct Files {
    /// The paths have `/` between folders, and may start with `../`.
    by_path: BTreeMap<String, Vec<u8>>,
    /// What the paths start from, if the files came from a disk.
    folder: Option<PathBuf>,
}

impl FromIterator<(String, Vec<u8>)> for Files {
    fn from_iter<T: IntoIterator<Item = (String, Vec<u8>)>>(files: T) -> Self {
        Self { by_path: files.into_iter().collect(), folder: None }
    }
}

impl Files {
    /// An empty set, whose files are still to be fetched from the folder.
    pub(crate) fn in_folder(folder: &Path) -> Self {
        Self { by_path: BTreeMap::new(), folder: Some(folder.into()) }
    }

    /// A map with all that it refers to, and its path among them.
    pub(crate) fn of_map(map: &Path) -> Result<(Self, String), FileError> {
        let name = map.file_name().unwrap_or_default().to_string_lossy().replace('\\', "_");
        let mut files = Self::in_folder(map.parent().unwrap_or(map));
        files.insert(&name, text::read_bytes(map)?);
        files.fetch_with_links(&name)?;
        Ok((files, name))
    }

    pub(crate) fn by_path(&self) -> &BTreeMap<String, Vec<u8>> {
        &self.by_path
    }

    pub(crate) fn into_map(self) -> BTreeMap<String, Vec<u8>> {
        self.by_path
    }

    pub(crate) fn insert(&mut self, path: &str, bytes: Vec<u8>) {
        self.by_path.insert(path.into(), bytes);
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&str, &[u8]) -> bool) {
        self.by_path.retain(|path, bytes| keep(path, bytes));
    }

    /// Finds a file as Windows would, so that a world made there runs anywhere.
    pub(crate) fn get(&self, path: &str) -> Option<&[u8]> {
        let path = resolve("", path);
        let in_any_case = || self.by_path.iter().find(|(name, _)| text::same(name, &path));
        self.by_path.get_key_value(&path).or_else(in_any_case).map(|(_, bytes)| &bytes[..])
    }

    /// The text of a data file or a script.
    pub(crate) fn text<'a>(&self, path: &str, bytes: &'a [u8]) -> Result<Cow<'a, str>, FileError> {
        decode(self.without_stray_byte(bytes)).map_err(|error| error.in_file(&self.shown(path)))
    }

    /// The text of a Tiled file. Release 0.1.0 stored such files whatever bytes their names held,
    /// so only one that comes from a disk can be refused.
    pub(crate) fn tiled_text(&self, path: &str) -> Result<Cow<'_, str>, FileError> {
        let bytes = self.get(path).unwrap_or_default();
        match self.folder {
            Some(_) => self.text(path, bytes),
            None => Ok(decode_lossy(self.without_stray_byte(bytes))),
        }
    }

    /// Release 0.1.0 also stored UTF-16 files that end in half a character, and read them without.
    pub(crate) fn without_stray_byte<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        let is_utf16 = Encoding::for_bom(bytes).is_some_and(|(encoding, _)| encoding != UTF_8);
        if is_utf16 && self.folder.is_none() { &bytes[..bytes.len() & !1] } else { bytes }
    }

    /// The path as the user would give it.
    pub(crate) fn shown(&self, path: &str) -> String {
        let folder = self.folder.as_ref().filter(|_| !is_absolute(path));
        let whole = folder.map_or(path.into(), |folder| folder.join(path));
        whole.display().to_string().replace(char::is_control, "?")
    }

    /// Reads a file from the folder, and says if it is there.
    pub(crate) fn fetch(&mut self, path: &str) -> Result<bool, FileError> {
        let path = resolve("", path);
        if self.by_path.contains_key(&path) {
            return Ok(true);
        }
        let Some(found) = self.locate(&path).filter(|found| found.is_file()) else {
            return Ok(false);
        };
        self.insert(&path, text::read_bytes(&found)?);
        if self.by_path.values().map(|it| it.len() as u64).sum::<u64>() > TOTAL_MIB_MAX << 20 {
            let message = format!("the files together are over the limit of {TOTAL_MIB_MAX} MiB");
            return Err(FileError::new(found.display(), message));
        }
        Ok(true)
    }

    pub(crate) fn locate(&self, path: &str) -> Option<PathBuf> {
        locate(self.folder.as_ref()?, path)
    }

    pub(crate) fn locate_folder(&self, path: &str) -> Option<PathBuf> {
        self.locate(path).filter(|found| found.is_dir())
    }

    /// What a folder on the disk holds, but for what is hidden.
    pub(crate) fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = self.locate_folder(folder).and_then(|folder| fs::read_dir(folder).ok());
        let names = entries.into_iter().flatten().flatten().map(|entry| entry.file_name());
        names.filter_map(|name| name.into_string().ok()).filter(|it| !it.starts_with('.')).collect()
    }

    /// Fetches a map, its tilesets, its templates and its project. What is missing or malformed is
    /// left for the parser to report, which knows the line. Gives the paths of the images they name.
    pub(crate) fn fetch_with_links(&mut self, map: &str) -> Result<BTreeSet<String>, FileError> {
        let (map, mut images) = (resolve("", map), BTreeSet::new());
        let (mut pending, mut seen) = (vec![map.clone()], BTreeSet::new());
        while let Some(path) = pending.pop() {
            if seen.len() <= tiled::LINKED_FILES_MAX
                && seen.insert(path.clone())
                && self.fetch(&path)?
                && Format::of(&path, &self.by_path[&path]) == Ok(Format::Tiled)
            {
                pending.extend(tiled::links(self, &path, &mut images));
                if path == map {
                    tiled::fetch_project(self, &map)?;
                }
            }
        }
        Ok(images)
    }
}

/// Whether it stays within the folder that it starts from, and names nothing hidden.
pub fn is_plain_path(path: &str) -> bool {
    let is_plain = |name: &str| !name.is_empty() && !name.starts_with('.') && !name.contains('\\');
    !is_absolute(path) && path.split('/').all(is_plain)
}

/// Whether it could be a Tiled map, or a file that one needs. This reads only its start.
pub fn may_be_tiled(path: &str, bytes: &[u8]) -> bool {
    Format::of(path, bytes) == Ok(Format::Tiled) || tiled::is_project(path)
}

/// Whether it is a Tiled map, or a file that one may need.
pub fn is_tiled_file(files: &Files, path: &str) -> bool {
    may_be_tiled(path, files.get(path).unwrap_or_default()) && tiled::is_own_file(files, path)
}

/// The path that `link` means in the file `from`, with no `\`, `.` or needless `..`.
pub fn resolve(from: &str, link: &str) -> String {
    let folder =
        if is_absolute(link) { "" } else { &from[..from.rfind('/').map_or(0, |at| at + 1)] };
    let whole = format!("{folder}{link}").replace('\\', "/");
    let mut parts = Vec::new();
    for part in whole.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    format!("{}{}", if whole.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

/// On any system, since a map may come from another.
fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.get(1..2) == Some(":")
}

/// What is at `path`, in that letter case or else in another.
fn locate(folder: &Path, path: &str) -> Option<PathBuf> {
    Path::new(path).iter().try_fold(Path::new(".").join(folder), |folder, part| {
        Some(folder.join(part)).filter(|exact| exact.exists()).or_else(|| {
            let names = fs::read_dir(&folder).ok()?.flatten().map(|entry| entry.file_name());
            let part = part.to_string_lossy();
            let name = names.filter(|name| text::same(&name.to_string_lossy(), &part)).min()?;
            Some(folder.join(name))
        })
    })
}
