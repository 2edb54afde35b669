//! Map files, and the scenario files that benchmark them.
//!
//! Every node parses a world's maps for itself, so a result may depend only on the files: the
//! readers keep to the arithmetic that IEEE 754 makes the same everywhere.

mod coordinates;
mod files;
mod image;
mod limits;
mod marker;
mod mask;
mod mesh;
mod moving_ai;
mod options;
mod plane;
mod rows;
mod rule;
pub mod scenario;
pub(crate) mod text;
mod tiled;
mod unity;

use std::{fmt, path::Path};

pub use self::{
    coordinates::{Coordinates, Frame},
    files::Files,
    limits::SIDE_CELLS_MAX,
    marker::{Marker, Role},
    options::Options,
};
pub(crate) use self::{
    files::{TOTAL_MIB_MAX, is_plain_path, is_tiled_file, may_be_tiled, resolve},
    tiled::{Painter, is_project, types_paths},
};
use crate::{FileError, Footprint, Grid, Scenery, text::decode_lossy};

/// In the order in which a space's map is looked for.
pub(crate) const EXTENSIONS: [(&str, Format); 7] = [
    ("map", Format::MovingAi),
    ("tmx", Format::Tiled),
    ("tmj", Format::Tiled),
    ("json", Format::Tiled),
    ("obj", Format::Mesh),
    ("txt", Format::Unity),
    ("png", Format::Image),
];

/// All that a map file says.
#[derive(Debug)]
pub struct Map {
    pub format: Format,
    pub grid: Grid,
    /// What blocks a cell, in a format that leaves a choice.
    pub rule: Option<String>,
    pub warnings: Vec<FileError>,
    pub coordinates: Coordinates,
    pub frame: Option<Frame>,
    /// In subcells above the frame's origin, row by row. Empty if the map is flat.
    pub heights: Vec<i32>,
    pub markers: Vec<Marker>,
    /// The cells that have a tile, if any has.
    pub drawn: Option<Footprint>,
    /// What it shows. Only the maps of a world are read for this.
    pub scenery: Option<Scenery>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    MovingAi,
    Tiled,
    Unity,
    Mesh,
    Image,
}

/// The grid of a map file, with the default options.
pub fn read(path: &Path) -> Result<Grid, FileError> {
    Ok(Map::read(path, &Options::default())?.grid)
}

/// The grid of a map that needs no other file, with the default options.
pub fn parse(file_name: &str, bytes: &[u8]) -> Result<Grid, FileError> {
    let files = Files::from_iter([(file_name.into(), bytes.into())]);
    Ok(Map::parse(&files, file_name, &Options::default())?.grid)
}

impl Map {
    pub fn read(path: &Path, options: &Options) -> Result<Self, FileError> {
        let (files, name) = Files::of_map(path)?;
        Self::parse(&files, &name, options)
    }

    /// Parses the map at `path` among `files`.
    pub fn parse(files: &Files, path: &str, options: &Options) -> Result<Self, FileError> {
        Self::parse_with(files, path, options, None)
    }

    /// With a painter, it also reads the scenery.
    pub(crate) fn parse_with(
        files: &Files,
        path: &str,
        options: &Options,
        painter: Option<&mut Painter>,
    ) -> Result<Self, FileError> {
        let path = &resolve("", path);
        let file = &files.shown(path);
        let error = |message: String| FileError::new(file, message);
        let bytes = files.get(path).ok_or_else(|| error("there is no such file".into()))?;
        let format = Format::of(path, bytes).map_err(|message| error(message.into()))?;
        options.check_for(format).map_err(error)?;
        let text = || decode_lossy(files.without_stray_byte(bytes));
        match format {
            Format::MovingAi => Ok(Self::plain(format, moving_ai::parse(file, &text())?)),
            Format::Tiled => tiled::parse(files, path, options, painter),
            Format::Unity => unity::parse(file, &text()),
            Format::Mesh => mesh::parse(file, &text(), options),
            Format::Image => image::parse(file, bytes, options),
        }
    }

    fn plain(format: Format, grid: Grid) -> Self {
        Self {
            format,
            grid,
            rule: None,
            warnings: Vec::new(),
            coordinates: Coordinates::cells([0.0, 0.0], 1.0),
            frame: None,
            heights: Vec::new(),
            markers: Vec::new(),
            drawn: None,
            scenery: None,
        }
    }
}

impl Format {
    /// Told by how the file starts, or else by its name.
    fn of(path: &str, bytes: &[u8]) -> Result<Self, &'static str> {
        const TELLING_BYTES: usize = 4096;
        let start = decode_lossy(&bytes[..bytes.len().min(TELLING_BYTES)]);
        let first_word = start.split_whitespace().next().unwrap_or_default();
        let extension = path.rsplit_once('.').unwrap_or_default().1;
        let named = EXTENSIONS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known));
        match named {
            _ if bytes.starts_with(b"\x89PNG") => Ok(Self::Image),
            _ if first_word.starts_with(['<', '{']) => Ok(Self::Tiled),
            _ if first_word.eq_ignore_ascii_case("type") => Ok(Self::MovingAi),
            _ if first_word.parse::<i32>().is_ok() => Ok(Self::Unity),
            _ if start.starts_with("version https://git-lfs") => {
                Err("this is a Git LFS pointer; `git lfs pull` fetches the file")
            }
            Some(&(_, format)) => Ok(format),
            None if start.lines().any(|line| line.starts_with("v ")) => Ok(Self::Mesh),
            None => Err("not a map in a supported format \
                (Tiled TMX or JSON, Unity tilemap text, OBJ, PNG, Moving AI)"),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::MovingAi => "Moving AI",
            Self::Tiled => "Tiled",
            Self::Unity => "Unity tilemap text",
            Self::Mesh => "OBJ",
            Self::Image => "PNG",
        })
    }
}
