//! What only clients use: images, what maps show, and translations. The messages of `art.proto`
//! say what each field means.

use std::{collections::BTreeMap, fmt, sync::Arc};

/// It is empty in a world that was loaded without art.
#[derive(Default)]
pub struct Art {
    /// The files under `assets/`, in the order of their paths.
    pub assets: Vec<Arc<ArtFile>>,
    /// By the key of their space.
    pub sceneries: BTreeMap<String, Scenery>,
    /// In the order of their codes.
    pub languages: Vec<Language>,
}

pub struct ArtFile {
    /// Within the world.
    pub path: String,
    pub bytes: Vec<u8>,
}

impl PartialEq for ArtFile {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path
    }
}

impl fmt::Debug for ArtFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

/// A rectangle within an image, in pixels. It is never empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub file: Arc<ArtFile>,
    pub corner: [u32; 2],
    pub size: [u32; 2],
    pub transparent_rgb: Option<u32>,
}

impl Picture {
    /// `None` if it is not all within this picture, which must be a whole image.
    pub fn part(&self, corner: [u64; 2], size: [u32; 2]) -> Option<Self> {
        let fits = |i: usize| size[i] > 0 && corner[i] + u64::from(size[i]) <= self.size[i].into();
        (fits(0) && fits(1)).then(|| Self {
            corner: corner.map(|it| it as u32),
            size,
            ..self.clone()
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sprite {
    pub first_frame: Picture,
    pub directions: Vec<&'static str>,
    pub animations: Vec<Animation>,
    pub width_cells: Option<f64>,
    pub offset: [i32; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Animation {
    pub name: &'static str,
    /// One for each direction.
    pub rows: Vec<u32>,
    pub columns: Vec<u32>,
    pub frame_ms: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenery {
    pub cell_size: [u32; 2],
    pub is_isometric: bool,
    pub background_argb: u32,
    pub tiles: Vec<SceneryTile>,
    pub layers: Vec<SceneryLayer>,
    pub draws_upward: bool,
    pub draws_leftward: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SceneryTile {
    /// Each with its milliseconds.
    pub frames: Vec<(Picture, u32)>,
    /// `[a, b, c, d, x, y]`
    pub placement: [f64; 6],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SceneryLayer {
    pub is_above: bool,
    pub opacity: f64,
    pub tint_rgb: u32,
    pub offset: [f64; 2],
    pub lag: [f64; 2],
    /// `[y, x, count, tile]`, sorted.
    pub runs: Vec<[i32; 4]>,
    pub objects: Vec<u32>,
    pub repeats: [bool; 2],
}

pub struct Language {
    pub code: String,
    pub name: String,
    pub entries: Vec<EntryText>,
    /// Each original and its translation, the most particular first.
    pub phrases: Vec<(String, String)>,
}

pub struct EntryText {
    pub table: &'static str,
    pub key: String,
    pub name: Option<String>,
    pub description: Option<String>,
}
