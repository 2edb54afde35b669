//! The images that a tileset or an image layer names, and the part of them that each tile shows.

use std::collections::BTreeMap;

use super::element::Element;
use crate::{
    FileError, Picture,
    map::{files::resolve, text::quote},
};

/// Gives the whole image at a path within the world, or why it cannot be shown.
pub type FindImage<'a> = &'a dyn Fn(&str) -> Result<Picture, String>;

pub struct ImageLink {
    path: Option<String>,
    transparent_rgb: Option<u32>,
    /// Where it is written.
    origin: FileError,
}

pub struct TileImages {
    sheet: Option<ImageLink>,
    tile_size: [u32; 2],
    margin: u32,
    spacing: u32,
    /// In a collection of images: each tile's own, and the x, y, width and height of its part.
    own: BTreeMap<u32, (ImageLink, [u32; 4])>,
    /// The id and the milliseconds of each frame.
    animations: BTreeMap<u32, Vec<(u32, u32)>>,
}

/// The path of the image that a tileset, a tile or an image layer in the file `from` names.
pub fn image_path(owner: &Element, from: &str) -> Option<String> {
    let link = owner.child("image").map_or(owner.get("image"), |image| image.get("source"));
    Some(resolve(from, link?))
}

/// `#RRGGBB` or `#AARRGGBB`, as 0xAARRGGBB.
pub fn colour(element: &Element, name: &str) -> Result<Option<u32>, FileError> {
    let Some(text) = element.get(name) else { return Ok(None) };
    let digits = text.trim().trim_start_matches('#');
    match (u32::from_str_radix(digits, 16), digits.len()) {
        (Ok(rgb), 6) => Ok(Some(0xff00_0000 | rgb)),
        (Ok(argb), 8) => Ok(Some(argb)),
        _ => Err(element.error_in(name, format!("`{name}` must be a colour, not {}", quote(text)))),
    }
}

impl ImageLink {
    pub fn read(owner: &Element, from: &str) -> Result<Option<Self>, FileError> {
        let (path, image) = (image_path(owner, from), owner.child("image"));
        if path.is_none() && image.is_none_or(|it| it.child("data").is_none()) {
            return Ok(None);
        }
        let transparent = match image {
            Some(image) => colour(image, "trans")?,
            None => colour(owner, "transparentcolor")?,
        };
        let origin = image.unwrap_or(owner).error_in("image", "");
        Ok(Some(Self { path, transparent_rgb: transparent.map(|it| it & 0xff_ffff), origin }))
    }

    pub fn open(&self, find: FindImage) -> Result<Picture, FileError> {
        let error = |message| FileError { message, ..self.origin.clone() };
        let path = self
            .path
            .as_ref()
            .ok_or_else(|| error("the image is embedded, and not a file".into()))?;
        let image =
            find(path).map_err(|why| error(format!("cannot use the image {path:?}: {why}")))?;
        Ok(Picture { transparent_rgb: self.transparent_rgb, ..image })
    }
}

impl TileImages {
    pub fn read(tileset: &Element, path: &str) -> Result<Self, FileError> {
        let count = |element: &Element, name| element.whole(name).map(Option::unwrap_or_default);
        let (mut own, mut animations) = (BTreeMap::new(), BTreeMap::new());
        for tile in tileset.children("tile") {
            let id = tile.required("id")?;
            if let Some(link) = ImageLink::read(tile, path)? {
                let [x, y, width, height] = ["x", "y", "width", "height"].map(|it| count(tile, it));
                own.insert(id, (link, [x?, y?, width?, height?]));
            }
            if let Some(animation) = tile.child("animation").filter(|it| !it.children.is_empty()) {
                let frame = |it: &Element| Ok((it.required("tileid")?, count(it, "duration")?));
                let frames = animation.children("frame").map(frame);
                animations.insert(id, frames.collect::<Result<_, FileError>>()?);
            }
        }
        Ok(Self {
            sheet: ImageLink::read(tileset, path)?,
            tile_size: [count(tileset, "tilewidth")?, count(tileset, "tileheight")?],
            margin: count(tileset, "margin")?,
            spacing: count(tileset, "spacing")?,
            own,
            animations,
        })
    }

    /// `None` if the tileset has no picture with that id.
    pub fn picture(&self, id: u32, find: FindImage) -> Result<Option<Picture>, FileError> {
        if let Some(&(ref link, [x, y, width, height])) = self.own.get(&id) {
            let image = link.open(find)?;
            return Ok(image.part([x.into(), y.into()], [width, height]).or(Some(image)));
        }
        let Some(sheet) = &self.sheet else { return Ok(None) };
        let image = sheet.open(find)?;
        let (id, margin, spacing) =
            (u64::from(id), u64::from(self.margin), u64::from(self.spacing));
        let [across, down] = self.tile_size.map(|side| u64::from(side) + spacing);
        let columns =
            (u64::from(image.size[0]) + spacing).saturating_sub(margin).checked_div(across);
        let Some(columns @ 1..) = columns else { return Ok(None) };
        let corner = [margin + id % columns * across, margin + id / columns * down];
        Ok(image.part(corner, self.tile_size))
    }

    /// Empty for a tile that is not animated.
    pub fn animation(&self, id: u32) -> &[(u32, u32)] {
        self.animations.get(&id).map_or(&[], Vec::as_slice)
    }
}
