//! Reads the files that clients may fetch: those under `assets/`, and the images of maps.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use super::{
    Content,
    gallery::{self, ASSETS_FOLDER, FILE_MIB_MAX, Room},
};
use crate::FileError;

/// The most files and folders that are visited, with those that are left out.
const ENTRIES_MAX: usize = 65_536;

/// A file that is within the world's folder, whatever links led to it.
struct Found {
    real: PathBuf,
    /// From the world's folder.
    within: PathBuf,
    bytes: u64,
}

impl Content {
    pub(super) fn fetch_art(&mut self, images: BTreeSet<String>) -> Result<(), FileError> {
        let Some(root) = self.root() else { return Ok(()) };
        let mut room = Room::beside(&self.files);
        // All are measured before any is read, so that too many are refused quickly.
        for (path, found) in self.list_assets(&root, &mut room)? {
            let bytes = read(&found).map_err(|why| FileError::new(self.files.shown(&path), why))?;
            self.files.insert(&path, bytes);
        }
        self.fetch_images(images, room);
        Ok(())
    }

    /// For a world that is made of the `rules` of another and a lone map. The map's folder is no
    /// world's, so nothing but the map's images is taken from it.
    pub(super) fn fetch_art_for_one_map(
        &mut self,
        map: &str,
        rules: &Self,
    ) -> Result<(), FileError> {
        for (path, bytes) in rules.files().iter().filter(|(path, _)| gallery::is_in_assets(path)) {
            self.files.insert(path, bytes.clone());
        }
        let images = self.files.fetch_with_links(map)?;
        self.fetch_images(images, Room::beside(&self.files));
        Ok(())
    }

    fn root(&self) -> Option<PathBuf> {
        self.files.locate_folder("")?.canonicalize().ok()
    }

    /// `images` are the paths that maps name. One that cannot be served is left out, and the map
    /// that needs it gives the warning.
    fn fetch_images(&mut self, images: BTreeSet<String>, mut room: Room) {
        let Some(root) = self.root() else { return };
        for path in images {
            if !self.files.by_path().contains_key(&path) {
                match self.read_image(&root, &path, &mut room) {
                    Ok(bytes) => self.files.insert(&path, bytes),
                    Err(why) => _ = self.unread_images.insert(path, why),
                }
            }
        }
    }

    fn list_assets(
        &mut self,
        root: &Path,
        room: &mut Room,
    ) -> Result<BTreeMap<String, Found>, FileError> {
        let (mut assets, mut entries_seen) = (BTreeMap::new(), 0);
        // Letter case counts here, since `Assets` may hold all the source of a Unity project.
        let mut names = self.files.names_in("");
        names.retain(|name| name.eq_ignore_ascii_case(ASSETS_FOLDER) && root.join(name).is_dir());
        let (mut pending, mut warnings) = (Vec::new(), Vec::new());
        for name in names {
            let why =
                format!("this folder is not served; only {ASSETS_FOLDER}/ in small letters is");
            match name == ASSETS_FOLDER {
                true => pending.push((root.join(&name), name)),
                false => warnings.push(FileError::new(self.files.shown(&name), why)),
            }
        }
        while let Some((at, path)) = pending.pop() {
            let error = |why: &dyn std::fmt::Display| FileError::new(self.files.shown(&path), why);
            if self.files.by_path().contains_key(&path) {
                // A map, or a file that one needs. The limits on maps hold for it.
            } else if !at.is_dir() {
                match find(root, &at).and_then(|it| match it.within.starts_with(ASSETS_FOLDER) {
                    true => Ok(it),
                    false => Err(format!("it is a link to a file outside {ASSETS_FOLDER}/")),
                }) {
                    Ok(found) => {
                        room.take(&path, found.bytes).map_err(|why| error(&why))?;
                        assets.insert(path, found);
                    }
                    Err(why) => warnings.push(error(&format!("this is not served, as {why}"))),
                }
            } else if at.is_symlink() {
                warnings.push(error(&"this is not served, as it is a link to a folder"));
            } else {
                for entry in fs::read_dir(&at).map_err(|why| error(&why))? {
                    let entry = entry.map_err(|why| error(&why))?;
                    entries_seen += 1;
                    if entries_seen > ENTRIES_MAX {
                        let why = format!("it holds over {ENTRIES_MAX} files and folders");
                        return Err(FileError::new(self.files.shown(ASSETS_FOLDER), why));
                    }
                    let name = entry.file_name().to_string_lossy().replace('\\', "_");
                    if !name.starts_with('.') {
                        pending.push((entry.path(), format!("{path}/{name}")));
                    }
                }
            }
        }
        warnings.sort();
        self.strays.extend(warnings);
        Ok(assets)
    }

    fn read_image(&self, root: &Path, path: &str, room: &mut Room) -> Result<Vec<u8>, String> {
        gallery::check_image_path(path)?;
        let found = find(root, &self.files.locate(path).ok_or(gallery::MISSING)?)?;
        let mut left = *room;
        left.take(path, found.bytes)?;
        let bytes = read(&found)?;
        gallery::image_size(&bytes)?;
        *room = left;
        Ok(bytes)
    }
}

fn find(root: &Path, path: &Path) -> Result<Found, String> {
    let real = path.canonicalize().map_err(|_| gallery::MISSING)?;
    let within = real.strip_prefix(root).map_err(|_| gallery::OUTSIDE)?.to_owned();
    if within.iter().any(|name| name.as_encoded_bytes().starts_with(b".")) {
        return Err(gallery::HIDDEN.into());
    }
    let metadata = fs::metadata(&real).ok().filter(|it| it.is_file()).ok_or("it is not a file")?;
    Ok(Found { real, within, bytes: metadata.len() })
}

/// A file that has grown past the limit since it was measured is refused as the world loads.
fn read(found: &Found) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::with_capacity(found.bytes as usize);
    let read = |file: File| file.take((FILE_MIB_MAX << 20) + 1).read_to_end(&mut bytes);
    File::open(&found.real).and_then(read).map_err(|error| error.to_string())?;
    Ok(bytes)
}
