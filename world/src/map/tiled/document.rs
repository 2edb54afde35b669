//! A Tiled map with its groups flattened and its references resolved.

use std::ops::Range;

use super::{
    chunk::Chunk,
    element::Element,
    labels::{Labels, truth},
    library::Library,
    object::Object,
    projection::Projection,
    tileset::Tilesets,
    types::Types,
};
use crate::{
    FileError,
    map::{
        Files,
        limits::{CELLS_MAX, check_size},
        mask::Mask,
        plane::{Transform, Vector, centres},
    },
};

const LAYERS_MAX: usize = 1024;
/// In all layers together. A few bytes can inflate to a whole layer.
const TILES_MAX: u64 = 8 * CELLS_MAX;

pub struct Document<'a> {
    pub root: &'a Element,
    pub projection: Projection,
    /// The map's own coordinates of the grid's cell (0, 0).
    pub first_cell: [i64; 2],
    pub width: u32,
    pub height: u32,
    pub tilesets: Tilesets,
    /// Hidden ones too.
    pub layers: Vec<Layer<'a>>,
}

pub struct Layer<'a> {
    pub labels: Labels,
    pub has_objects: bool,
    pub chunks: Vec<Chunk<'a>>,
    pub objects: Vec<Object>,
    /// On the screen, with its groups'.
    offset: Vector,
}

impl<'a> Document<'a> {
    pub fn read(
        files: &Files,
        path: &str,
        root: &'a Element,
        types: &Types,
    ) -> Result<Self, FileError> {
        match &root.tag[..] {
            "map" => {}
            kind @ ("tileset" | "template" | "world") => {
                return Err(root.error(format!("this is a Tiled {kind}, not a map")));
            }
            _ => return Err(root.error("this is not a Tiled map")),
        }
        let projection = Projection::of(root)?;
        let checked = |width, height| check_size(width, height).map_err(|why| root.error(why));
        let fixed_size = match root.get("infinite").and_then(truth) {
            Some(true) => None,
            _ => Some(checked(root.required("width")?, root.required("height")?)?),
        };
        let mut library = Library::new(files, types);
        let tilesets = library.tilesets(root, path)?;
        let layers =
            layers(root, fixed_size, types, |element| library.object(element, path, &tilesets))?;

        let (first_cell, (width, height)) = match fixed_size {
            Some(size) => ([0, 0], size),
            None => {
                let [columns, rows] = [0, 1].map(|axis| {
                    hull(layers.iter().flat_map(|layer| {
                        let by = layer.shift(projection)[axis];
                        let ranges =
                            layer.chunks.iter().map(move |it| [&it.columns, &it.rows][axis]);
                        ranges.map(move |range| range.start + by..range.end + by)
                    }))
                });
                let (columns, rows) =
                    columns.zip(rows).ok_or_else(|| root.error("the infinite map has no tiles"))?;
                (
                    [columns.start, rows.start],
                    checked(columns.end - columns.start, rows.end - rows.start)?,
                )
            }
        };
        if layers.iter().flat_map(|layer| &layer.chunks).map(Chunk::tiles).sum::<u64>() > TILES_MAX
        {
            return Err(root.error(format!("the layers together have over {TILES_MAX} tiles")));
        }
        Ok(Self { root, projection, first_cell, width, height, tilesets, layers })
    }

    pub fn mask(&self) -> Mask {
        Mask::new(self.width, self.height)
    }

    /// From a layer's screen to the map's own cells.
    pub fn to_cells(&self, layer: &Layer) -> Transform {
        Transform::NONE.moved(layer.offset).then(self.projection.screen_to_cells())
    }

    /// From a layer's screen to the grid.
    pub fn to_grid(&self, layer: &Layer) -> Transform {
        self.to_cells(layer).moved(self.first_cell.map(|at| -at as f64))
    }

    /// As [`Chunk::runs`], in the grid, and not yet shifted.
    pub fn runs(
        &self,
        layer: &Layer,
        mut visit: impl FnMut(i64, Range<i64>, u32),
    ) -> Result<(), FileError> {
        let [left, top] = self.first_cell;
        layer.chunks.iter().try_for_each(|chunk| {
            chunk.runs(|row, columns, gid| {
                visit(row - top, columns.start - left..columns.end - left, gid)
            })
        })
    }
}

impl Layer<'_> {
    /// The columns and rows by which its offset moves the cells that its tiles cover.
    pub fn shift(&self, on: Projection) -> [i64; 2] {
        on.screen_to_cells().apply(self.offset).map(|by| centres(by, by).start)
    }
}

/// In the order of the file.
fn layers<'a>(
    root: &'a Element,
    fixed_size: Option<(u32, u32)>,
    types: &Types,
    mut read_object: impl FnMut(&Element) -> Result<Object, FileError>,
) -> Result<Vec<Layer<'a>>, FileError> {
    let mut layers = Vec::new();
    let mut groups = vec![(root.children.iter(), Labels::default(), [0.0; 2])];
    while let Some((children, inherited, [left, top])) = groups.last_mut() {
        let is_layer =
            |child: &&Element| matches!(&child.tag[..], "group" | "layer" | "objectgroup");
        let Some(element) = children.find(is_layer) else {
            groups.pop();
            continue;
        };
        let [x, y] = element.numbers(["offsetx", "offsety"])?;
        let labels = Labels::of(element, types).with_defaults("layer", types).over(inherited);
        let offset = [*left + x, *top + y];
        if element.tag == "group" {
            groups.push((element.children.iter(), labels, offset));
            continue;
        }
        if layers.len() == LAYERS_MAX {
            return Err(element.error(format!("a map has at most {LAYERS_MAX} layers")));
        }
        let has_objects = element.tag == "objectgroup";
        let chunks = if has_objects { Vec::new() } else { Chunk::of_layer(element, fixed_size)? };
        let objects = element.children("object").map(&mut read_object).collect::<Result<_, _>>()?;
        layers.push(Layer { labels, has_objects, chunks, objects, offset });
    }
    Ok(layers)
}

fn hull(ranges: impl Iterator<Item = Range<i64>>) -> Option<Range<i64>> {
    ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}
