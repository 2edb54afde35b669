//! What a tileset says of its tiles, and where a tile's picture lands.

use std::{collections::BTreeMap, rc::Rc};

use super::{
    conventions::is_passable, element::Element, images::TileImages, labels::Labels, object::Object,
    projection::Projection, types::Types,
};
use crate::{
    FileError,
    map::{
        limits::TooMuchWork,
        plane::{Pen, Transform, Vector},
    },
};

const FLIPPED_ACROSS: u32 = 1 << 31;
const FLIPPED_DOWN: u32 = 1 << 30;
const FLIPPED_DIAGONALLY: u32 = 1 << 29;
/// The fourth flag is for hexagonal maps, and may be left over in others.
pub const GID_MASK: u32 = (1 << 28) - 1;

pub struct Tileset {
    /// Only those that the file describes.
    pub tiles: BTreeMap<u32, Tile>,
    /// Only drawing needs them, so a fault here does not refuse the map.
    pub images: Result<TileImages, FileError>,
    tile_size: Vector,
    offset: Vector,
    /// In which its collision shapes are drawn.
    grid: Projection,
    /// The point of a tile object's box that is at its position, from 0 to 1.
    alignment: Option<Vector>,
    is_fitted_to_cells: bool,
    keeps_aspect: bool,
}

#[derive(Default)]
pub struct Tile {
    pub labels: Labels,
    pub shapes: Vec<Object>,
    shapes_offset: Vector,
    /// In a collection of images, each has its own.
    size: Option<Vector>,
}

/// A map's tilesets, in the order of their first gids.
#[derive(Default)]
pub struct Tilesets(pub Vec<(u32, Rc<Tileset>)>);

#[derive(Clone)]
pub struct PlacedTile {
    pub tileset: Rc<Tileset>,
    pub id: u32,
    flags: u32,
    /// That of its image, once it is known. The file's may be out of date.
    real_size: Option<Vector>,
}

impl Tileset {
    pub fn read(
        element: &Element,
        path: &str,
        types: &Types,
        mut read_shape: impl FnMut(&Element) -> Result<Object, FileError>,
    ) -> Result<Self, FileError> {
        let mut tiles = BTreeMap::<u32, Tile>::new();
        for described in element.children("tile") {
            let tile = tiles.entry(described.required("id")?).or_default();
            // Old JSON may describe a tile twice. Only the last earlier description is kept, so
            // repeats cannot build a long chain.
            tile.labels = Labels::of(described, types)
                .over(&tile.labels.nearest())
                .with_defaults("tile", types);
            let of_image =
                described.child("image").map_or(Ok(None), |it| size(it, ["width", "height"]))?;
            let of_json_image = size(described, ["imagewidth", "imageheight"])?;
            tile.size =
                size(described, ["width", "height"])?.or(of_image).or(of_json_image).or(tile.size);
            if let Some(group) = described.child("objectgroup") {
                tile.shapes =
                    group.children("object").map(&mut read_shape).collect::<Result<_, _>>()?;
                tile.shapes.retain(|it| it.could_block() && !is_passable(&it.labels));
                tile.shapes_offset = group.numbers(["offsetx", "offsety"])?;
            }
        }
        let isometric =
            element.child("grid").filter(|it| it.get("orientation") == Some("isometric"));
        let grid_size = isometric.map_or(Ok(None), |grid| size(grid, ["width", "height"]))?;
        Ok(Self {
            tiles,
            images: TileImages::read(element, path),
            tile_size: size(element, ["tilewidth", "tileheight"])?.unwrap_or([1.0; 2]),
            offset: element
                .child("tileoffset")
                .map_or(Ok([0.0; 2]), |it| it.numbers(["x", "y"]))?,
            grid: grid_size.map_or(Projection::PLAIN, |cell_size| Projection {
                is_isometric: true,
                cell_size,
            }),
            alignment: element.get("objectalignment").and_then(alignment),
            is_fitted_to_cells: element.get("tilerendersize") == Some("grid"),
            keeps_aspect: element.get("fillmode") == Some("preserve-aspect-fit"),
        })
    }
}

impl Tilesets {
    pub fn place(&self, gid: u32) -> Option<PlacedTile> {
        let (tileset, id) = self.find(gid)?;
        Some(PlacedTile { tileset: tileset.clone(), id, flags: gid & !GID_MASK, real_size: None })
    }

    pub fn tile(&self, gid: u32) -> Option<&Tile> {
        self.find(gid).and_then(|(tileset, id)| tileset.tiles.get(&id))
    }

    fn find(&self, gid: u32) -> Option<(&Rc<Tileset>, u32)> {
        let gid = gid & GID_MASK;
        let (first, tileset) =
            self.0[..self.0.partition_point(|(first, _)| *first <= gid)].last()?;
        Some((tileset, gid - first))
    }
}

impl PlacedTile {
    pub fn tile(&self) -> Option<&Tile> {
        self.tileset.tiles.get(&self.id)
    }

    pub fn with_size(self, size: Vector) -> Self {
        Self { real_size: Some(size), ..self }
    }

    pub fn has_shapes(&self) -> bool {
        self.tile().is_some_and(|tile| !tile.shapes.is_empty())
    }

    /// From the unit square to its picture on the screen, in cell (0, 0) of a layer.
    pub fn in_cell(&self, on: Projection) -> Transform {
        let size = if self.tileset.is_fitted_to_cells { on.cell_size } else { self.size() };
        self.stretched(size, [0.0, 1.0]).moved(on.tile_anchor())
    }

    /// From the unit square to its picture, around the position of an object of that `size`.
    pub fn as_object(&self, size: Vector, on: Projection) -> Transform {
        let usual = [if on.is_isometric { 0.5 } else { 0.0 }, 1.0];
        let size = if size.contains(&0.0) { self.size() } else { size };
        self.stretched(size, self.tileset.alignment.unwrap_or(usual))
    }

    /// `square_to_cells` says where its picture is.
    pub fn draw_shapes(
        &self,
        square_to_cells: Transform,
        pen: &mut Pen,
    ) -> Result<(), TooMuchWork> {
        let Some(tile) = self.tile() else { return Ok(()) };
        let (grid, size) = (self.tileset.grid, self.size());
        // An isometric grid's one cell stands at the bottom left of the picture.
        let origin = match grid.is_isometric {
            true => [grid.cell_size[0] / 2.0, size[1] - grid.cell_size[1]],
            false => [0.0; 2],
        };
        let to_square =
            Transform::NONE.moved(origin).moved(tile.shapes_offset).scaled(size.map(f64::recip));
        let to_cells = to_square.then(self.flips()).then(square_to_cells);
        pen.work.spend(64 * tile.shapes.len() as u64)?;
        tile.shapes.iter().try_for_each(|shape| shape.draw(grid, to_cells, pen))
    }

    fn size(&self) -> Vector {
        self.real_size.or_else(|| self.tile()?.size).unwrap_or(self.tileset.tile_size)
    }

    /// Of the unit square onto itself.
    pub fn flips(&self) -> Transform {
        let flips = [
            (FLIPPED_DIAGONALLY, Transform::axes([0.0, 1.0], [1.0, 0.0])),
            (FLIPPED_ACROSS, Transform::NONE.scaled([-1.0, 1.0]).moved([1.0, 0.0])),
            (FLIPPED_DOWN, Transform::NONE.scaled([1.0, -1.0]).moved([0.0, 1.0])),
        ];
        let set = flips.into_iter().filter(|(flag, _)| self.flags & flag != 0);
        set.fold(Transform::NONE, |so_far, (_, flip)| so_far.then(flip))
    }

    /// From the unit square to its picture in a box of `size`, whose `anchor` is at the origin.
    fn stretched(&self, size: Vector, anchor: Vector) -> Transform {
        let own = self.size();
        let mut scale = [0, 1].map(|i| size[i] / own[i]);
        if self.tileset.keeps_aspect {
            scale = [scale[0].min(scale[1]); 2];
        }
        let (mut shown, mut frame) = ([0, 1].map(|i| own[i] * scale[i]), size);
        if self.flags & FLIPPED_DIAGONALLY != 0 {
            shown.reverse();
            frame.reverse();
        }
        let corner = |i: usize| {
            self.tileset.offset[i] * scale[i] + (frame[i] - shown[i]) / 2.0 - anchor[i] * frame[i]
        };
        Transform::NONE.scaled(shown).moved([corner(0), corner(1)])
    }
}

fn size(element: &Element, names: [&str; 2]) -> Result<Option<Vector>, FileError> {
    Ok(Some(element.numbers(names)?).filter(|size| size.iter().all(|&side| side >= 1.0)))
}

fn alignment(word: &str) -> Option<Vector> {
    let along = |start, end| match (word.contains(start), word.contains(end)) {
        (true, _) => 0.0,
        (_, true) => 1.0,
        _ => 0.5,
    };
    (word != "unspecified").then(|| [along("left", "right"), along("top", "bottom")])
}
