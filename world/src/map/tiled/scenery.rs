//! What a map shows, worked out so far that a client needs none of Tiled's rules to draw it.

use rustc_hash::FxHashMap;

use super::{
    document::{Document, Layer},
    element::Element,
    images::{FindImage, ImageLink, colour},
    labels::truth,
    looks::{Visible, visible_layers},
    markers::role,
    object::Shape,
    tileset::PlacedTile,
    types::Types,
};
use crate::{
    FileError, Picture, Scenery, SceneryTile,
    map::{
        Role,
        plane::{Transform, Vector},
    },
};

/// In all the maps of a world. A run is a stretch of one tile in a row, and takes 16 bytes.
const RUNS_MAX: usize = 8_000_000;
/// What a frame of a distinct tile, or of an object, counts as.
const RUNS_PER_FRAME: usize = 16;

/// Reads the scenery of the maps of one world.
pub struct Painter<'a> {
    find: FindImage<'a>,
    runs_left: usize,
}

struct Canvas<'a> {
    document: &'a Document<'a>,
    find: FindImage<'a>,
    runs_left: usize,
    /// From the map's screen to the scenery's plane, which starts at the grid's first cell.
    to_plane: Transform,
    tiles: Vec<SceneryTile>,
    /// Its index among `tiles`, if it has a picture.
    by_gid: FxHashMap<u32, Option<u32>>,
}

impl<'a> Painter<'a> {
    pub fn new(find: FindImage<'a>) -> Self {
        Self { find, runs_left: RUNS_MAX }
    }

    /// `None` if the map shows no image at all.
    pub(super) fn scenery(
        &mut self,
        document: &Document,
        path: &str,
        types: &Types,
    ) -> Result<Option<Scenery>, FileError> {
        let (root, on) = (document.root, document.projection);
        let start = on.cells_to_screen().apply(document.first_cell.map(|at| -at as f64));
        let mut canvas = Canvas {
            document,
            find: self.find,
            runs_left: self.runs_left,
            to_plane: Transform::NONE.moved(start),
            tiles: Vec::new(),
            by_gid: FxHashMap::default(),
        };
        // Tiled places images and parallax from the corner of the box around the whole map.
        let rows = root.number("height")?.filter(|_| on.is_isometric).unwrap_or(0.0);
        let from_corner = canvas.to_plane.moved([-rows * on.cell_size[0] / 2.0, 0.0]);
        let parallax_origin =
            from_corner.apply(root.numbers(["parallaxoriginx", "parallaxoriginy"])?);
        let mut layers = Vec::new();
        for Visible { element, layer, mut scenery } in
            visible_layers(document, types, parallax_origin)?
        {
            match layer {
                Some(layer) if layer.has_objects => {
                    scenery.objects = canvas.objects(element, layer)?
                }
                Some(layer) => scenery.runs = canvas.runs(layer)?,
                None => {
                    scenery.objects.extend(canvas.image(element, path, from_corner)?);
                    let is_set = |name| element.get(name).and_then(truth) == Some(true);
                    scenery.repeats = ["repeatx", "repeaty"].map(is_set);
                }
            }
            if !scenery.runs.is_empty() || !scenery.objects.is_empty() {
                layers.push(scenery);
            }
        }
        let order = root.get("renderorder").filter(|_| !on.is_isometric).unwrap_or_default();
        let scenery = Scenery {
            cell_size: on.cell_size.map(|side| side as u32),
            is_isometric: on.is_isometric,
            background_argb: colour(root, "backgroundcolor")?.unwrap_or(0),
            tiles: canvas.tiles,
            layers,
            draws_upward: order.ends_with("up"),
            draws_leftward: order.starts_with("left"),
        };
        self.runs_left = canvas.runs_left;
        Ok(Some(scenery).filter(|it| !it.layers.is_empty()))
    }
}

impl Canvas<'_> {
    fn runs(&mut self, layer: &Layer) -> Result<Vec<[i32; 4]>, FileError> {
        let (mut runs, mut result, document) = (Vec::new(), Ok(()), self.document);
        document.runs(layer, |row, columns, gid| {
            if result.is_ok() {
                result = self.spend(1).and_then(|()| self.in_cell(gid)).map(|tile| {
                    let run =
                        |tile: u32| [row, columns.start, columns.end - columns.start, tile.into()];
                    runs.extend(tile.map(|tile| run(tile).map(|number| number as i32)));
                });
            }
        })?;
        // An infinite map gives them chunk by chunk.
        runs.sort_unstable();
        result.map(|()| runs)
    }

    fn in_cell(&mut self, gid: u32) -> Result<Option<u32>, FileError> {
        if let Some(&known) = self.by_gid.get(&gid) {
            return Ok(known);
        }
        let on = self.document.projection;
        let index = match self.document.tilesets.place(gid) {
            Some(tile) => self.tile(&tile, |size| tile.clone().with_size(size).in_cell(on))?,
            None => None,
        };
        self.by_gid.insert(gid, index);
        Ok(index)
    }

    fn objects(&mut self, element: &Element, layer: &Layer) -> Result<Vec<u32>, FileError> {
        // The picture of any other role only shows the designer what the game will put there.
        let is_drawn = |role| matches!(role, None | Some(Role::Portal | Role::SafeArea));
        let objects = layer.objects.iter().filter(|it| !it.is_hidden && is_drawn(role(it, layer)));
        let mut objects = Vec::from_iter(objects);
        if element.get("draworder") != Some("index") {
            objects.sort_by(|a, b| a.position[1].total_cmp(&b.position[1]));
        }
        let mut indices = Vec::new();
        for object in objects {
            if let Shape::Tile(tile) = &object.shape {
                let place = object.square_to_screen(self.document.projection).then(self.to_plane);
                indices.extend(self.tile(tile, |_| place)?);
            }
        }
        Ok(indices)
    }

    fn image(
        &mut self,
        layer: &Element,
        path: &str,
        place: Transform,
    ) -> Result<Option<u32>, FileError> {
        let Some(link) = ImageLink::read(layer, path)? else { return Ok(None) };
        let image = link.open(self.find)?;
        let place = Transform::NONE.scaled(image.size.map(f64::from)).then(place);
        self.add(vec![(image, 0)], place).map(Some)
    }

    /// `place` takes the size of the tile's picture, and says where the unit square lands.
    fn tile(
        &mut self,
        tile: &PlacedTile,
        place: impl FnOnce(Vector) -> Transform,
    ) -> Result<Option<u32>, FileError> {
        self.spend(1)?;
        let images = tile.tileset.images.as_ref().map_err(Clone::clone)?;
        let Some(own) = images.picture(tile.id, self.find)? else { return Ok(None) };
        let place = tile.flips().then(place(own.size.map(f64::from)));
        let mut frames = Vec::new();
        for &(id, duration_ms) in images.animation(tile.id) {
            self.spend(1)?;
            frames.extend(images.picture(id, self.find)?.map(|it| (it, duration_ms.max(1))));
        }
        if frames.len() < 2 {
            frames = vec![(frames.pop().map_or(own, |(only, _)| only), 0)];
        }
        self.add(frames, place).map(Some)
    }

    fn add(&mut self, frames: Vec<(Picture, u32)>, place: Transform) -> Result<u32, FileError> {
        self.spend(RUNS_PER_FRAME * frames.len())?;
        self.tiles.push(SceneryTile { frames, placement: place.numbers() });
        Ok(self.tiles.len() as u32 - 1)
    }

    fn spend(&mut self, runs: usize) -> Result<(), FileError> {
        let why = || format!("the world's maps together show over {RUNS_MAX} runs of tiles");
        self.runs_left =
            self.runs_left.checked_sub(runs).ok_or_else(|| self.document.root.error(why()))?;
        Ok(())
    }
}
