//! Decides which of a world's files are art, and so may be served.
//!
//! The files may have come from a folder, from the database or from an upload, so nothing here
//! relies on how they were read.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{Content, faults::Faults, texts::is_translation};
use crate::{
    ArtFile, FileError, Picture,
    map::{Files, TOTAL_MIB_MAX, is_plain_path, is_tiled_file, may_be_tiled, resolve, types_paths},
};

pub const ASSETS_FOLDER: &str = "assets";
/// A client holds a whole file in memory, and so does each gateway.
pub const FILE_MIB_MAX: u64 = 16;
const ART_MIB_MAX: u64 = 128;
const FILES_MAX: usize = 10_000;
const PATH_BYTES_MAX: usize = 255;
/// Browsers and graphics cards take no more.
const SIDE_PIXELS_MAX: usize = 16_384;
const IMAGE_ENDINGS: [&str; 6] = ["png", "jpg", "jpeg", "gif", "webp", "bmp"];

pub const MISSING: &str = "there is no such file";
pub const OUTSIDE: &str = "it lies outside the world's folder";
pub const HIDDEN: &str = "it is a hidden file, or in a hidden folder";
const NO_IMAGE: &str = "it is not a PNG, JPEG, GIF, WebP or BMP image";

/// What is left of the limits on art.
#[derive(Clone, Copy)]
pub struct Room {
    files: usize,
    art_bytes: u64,
    world_bytes: u64,
}

impl Room {
    const EMPTY_WORLD: Self =
        Self { files: FILES_MAX, art_bytes: ART_MIB_MAX << 20, world_bytes: TOTAL_MIB_MAX << 20 };

    pub fn beside(files: &Files) -> Self {
        let taken = files.by_path().values().map(|bytes| bytes.len() as u64).sum();
        Self { world_bytes: (TOTAL_MIB_MAX << 20).saturating_sub(taken), ..Self::EMPTY_WORLD }
    }

    pub fn take(&mut self, path: &str, bytes: u64) -> Result<(), String> {
        if path.len() > PATH_BYTES_MAX {
            Err(format!("its path is over the limit of {PATH_BYTES_MAX} bytes"))
        } else if bytes > FILE_MIB_MAX << 20 {
            Err(format!("it is larger than the limit of {FILE_MIB_MAX} MiB"))
        } else if self.files == 0 || bytes > self.art_bytes {
            Err(format!(
                "a world's assets and images are together limited to {FILES_MAX} files and \
                {ART_MIB_MAX} MiB"
            ))
        } else if bytes > self.world_bytes {
            Err(format!("the files together are over the limit of {TOTAL_MIB_MAX} MiB"))
        } else {
            self.files -= 1;
            self.art_bytes -= bytes;
            self.world_bytes -= bytes;
            Ok(())
        }
    }
}

/// The files that may be served: the assets, and the images that maps may show.
#[derive(Default)]
pub struct Gallery {
    assets: Vec<Arc<ArtFile>>,
    /// Each as a whole, or why it cannot be shown. By its path.
    images: BTreeMap<String, Result<Picture, String>>,
    /// The first path that has each spelling in small letters.
    spellings: BTreeMap<String, String>,
}

impl Gallery {
    pub fn new(content: &Content, faults: &Faults) -> Self {
        let (mut gallery, mut room, maps) =
            (Self::default(), Room::EMPTY_WORLD, content.map_keys());
        for (path, bytes) in content.files() {
            let is_asset = is_in_assets(path)
                && !maps.contains(&path.to_lowercase())
                && !is_tiled_file(&content.files, path);
            if !is_asset && check_image_path(path).is_err() {
                continue;
            }
            let file = room.take(path, bytes.len() as u64);
            let file =
                file.map(|()| Arc::new(ArtFile { path: path.clone(), bytes: bytes.clone() }));
            match &file {
                Ok(file) if is_asset => gallery.assets.push(file.clone()),
                Err(why) if is_asset => {
                    _ = faults.note::<()>(Err(FileError::new(content.files.shown(path), why)));
                    break;
                }
                _ => {}
            }
            gallery.spellings.entry(path.to_lowercase()).or_insert_with(|| path.clone());
            gallery.images.insert(path.clone(), file.and_then(whole_picture));
        }
        let unread = content.unread_images.iter();
        gallery.images.extend(unread.map(|(path, why)| (path.clone(), Err(why.clone()))));
        gallery
    }

    pub fn into_assets(self) -> Vec<Arc<ArtFile>> {
        self.assets
    }

    /// The image at a path within the world, in any letter case, or why there is none.
    pub fn image(&self, path: &str) -> Result<Picture, String> {
        check_image_path(path)?;
        let respelt = || self.images.get(self.spellings.get(&path.to_lowercase())?);
        self.images.get(path).or_else(respelt).ok_or(MISSING)?.clone()
    }

    /// The image at a path from `assets/`. People also write that folder's name in front.
    pub fn asset_image(&self, link: &str) -> Result<Picture, String> {
        let paths = [resolve(&format!("{ASSETS_FOLDER}/"), link), resolve("", link)];
        let mut found = paths.iter().filter(|it| is_in_assets(it)).map(|it| self.image(it));
        let first = found.next().ok_or_else(|| format!("it lies outside {ASSETS_FOLDER}/"))?;
        first.or_else(|why| found.find_map(Result::ok).ok_or(why))
    }
}

impl Content {
    /// Leaves out what only clients use. The world then loads without looking for it.
    pub fn without_art(mut self) -> Self {
        let maps = self.map_keys();
        self.files.retain(|path, bytes| {
            let is_art = is_in_assets(path) || is_translation(path) || has_image_ending(path);
            !is_art || maps.contains(&path.to_lowercase()) || may_be_tiled(path, bytes)
        });
        Self { skips_art: true, ..self }
    }

    /// Every path that may be a space's map or a project's object types, in small letters. Their
    /// contents do not tell them from art.
    fn map_keys(&self) -> BTreeSet<String> {
        let paths = self.maps().into_iter().flat_map(|map| map.paths);
        let paths = paths.chain(types_paths(&self.files));
        paths.map(|path| resolve("", &path).to_lowercase()).collect()
    }
}

pub fn is_in_assets(path: &str) -> bool {
    path.split_once('/').is_some_and(|(folder, _)| folder == ASSETS_FOLDER) && is_plain_path(path)
}

fn has_image_ending(path: &str) -> bool {
    let ending = path.rsplit_once('.').unwrap_or_default().1;
    IMAGE_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known))
}

pub fn check_image_path(path: &str) -> Result<(), &'static str> {
    match is_plain_path(path) {
        true if has_image_ending(path) => Ok(()),
        true => Err(NO_IMAGE),
        false if path.starts_with("../") || !is_plain_path(&path.replace('.', "_")) => Err(OUTSIDE),
        false => Err(HIDDEN),
    }
}

/// Reads only the header.
pub fn image_size(bytes: &[u8]) -> Result<[u32; 2], String> {
    if bytes.starts_with(b"version https://git-lfs") {
        return Err("it is a Git LFS pointer; `git lfs pull` fetches the file".into());
    }
    let size = imagesize::blob_size(bytes).map_err(|_| NO_IMAGE)?;
    let sides = [size.width, size.height];
    match sides.iter().all(|side| (1..=SIDE_PIXELS_MAX).contains(side)) {
        true => Ok(sides.map(|side| side as u32)),
        false => Err(format!("a side of an image must be 1 to {SIDE_PIXELS_MAX} pixels")),
    }
}

fn whole_picture(file: Arc<ArtFile>) -> Result<Picture, String> {
    Ok(Picture { size: image_size(&file.bytes)?, file, corner: [0; 2], transparent_rgb: None })
}
