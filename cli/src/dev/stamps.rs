//! Tells cheaply whether a world's files may have changed. It polls, which works on every file
//! system and with every way that editors save.

use std::{
    collections::{BTreeMap, VecDeque},
    fs::{self, Metadata},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

/// The most entries that one scan of a folder visits, the shallowest first. Beyond that, only the
/// files of the last load are watched.
const ENTRIES_MAX: usize = 4096;
/// The coarsest file times in use.
const TIME_GRAIN: Duration = Duration::from_secs(2);

#[derive(Default, PartialEq)]
pub struct Stamps(BTreeMap<PathBuf, Stamp>);

#[derive(PartialEq)]
struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
    /// The file was saved so recently that a second save may not change its time. So it is checked
    /// again when this turns false.
    is_fresh: bool,
}

impl Stamps {
    pub fn add_file(&mut self, path: PathBuf) {
        if let Ok(metadata) = fs::metadata(&path) {
            self.add(path, &metadata);
        }
    }

    /// Leaves out what is hidden, and the folder `skipped`.
    pub fn add_folder(&mut self, root: &Path, skipped: &Path) {
        let skipped = fs::canonicalize(skipped).ok();
        let (mut folders, mut room) = (VecDeque::from([root.to_owned()]), ENTRIES_MAX);
        while let Some(folder) = folders.pop_front() {
            for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(room) {
                room -= 1;
                let path = entry.path();
                match fs::metadata(&path) {
                    _ if entry.file_name().as_encoded_bytes().starts_with(b".") => {}
                    Ok(metadata) if metadata.is_file() => self.add(path, &metadata),
                    Ok(it) if it.is_dir() && fs::canonicalize(&path).ok() != skipped => {
                        folders.push_back(path);
                    }
                    _ => {}
                }
            }
        }
    }

    fn add(&mut self, path: PathBuf, metadata: &Metadata) {
        let modified = metadata.modified().ok();
        let is_fresh =
            modified.and_then(|it| it.elapsed().ok()).is_some_and(|age| age < TIME_GRAIN);
        self.0.insert(path, Stamp { bytes: metadata.len(), modified, is_fresh });
    }
}
