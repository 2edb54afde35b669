//! Finds the cells that a rule blocks.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{
    conventions::is_passable,
    document::{Document, Layer},
    labels::Labels,
    markers::role,
    object::{Object, Shape},
};
use crate::{
    FileError,
    map::{
        SIDE_CELLS_MAX,
        limits::{TooMuchWork, Work},
        mask::Mask,
        plane::Pen,
        rule::{Kind, Rule, Term},
        text::same,
    },
};

pub struct Painted {
    pub blocked: Mask,
    /// The lines of the objects that should block, but cover no cell.
    pub missed: Vec<usize>,
    /// The cells of the tiles whose shapes should block, but cover no cell.
    pub missed_tiles: Mask,
}

/// Which tiles, or which objects, a rule picks by their own labels.
struct Picks<'a> {
    properties: Vec<&'a str>,
    classes: Vec<&'a str>,
}

/// The runs that a tile blocks, around its own cell.
type Stamp = Vec<(i64, Range<i64>)>;

struct Painter<'a> {
    document: &'a Document<'a>,
    tiles: Picks<'a>,
    objects: Picks<'a>,
    has_shapes: bool,
    work: Work,
    painted: Painted,
}

pub fn paint(document: &Document, rule: &Rule) -> Result<Painted, FileError> {
    paint_layers(document, rule, |_| true)
}

pub fn paint_layers(
    document: &Document,
    rule: &Rule,
    is_wanted: impl Fn(&Layer) -> bool,
) -> Result<Painted, FileError> {
    let picks =
        |property, class| Picks { properties: rule.names(property), classes: rule.names(class) };
    let mut painter = Painter {
        document,
        tiles: picks(Kind::TileProperty, Kind::TileClass),
        objects: picks(Kind::ObjectProperty, Kind::ObjectClass),
        has_shapes: rule.has(Kind::TileShapes),
        work: Work::new(),
        painted: Painted {
            blocked: document.mask(),
            missed: Vec::new(),
            missed_tiles: document.mask(),
        },
    };
    let layers = document.layers.iter().zip(whole_layers(&document.layers, rule));
    for (layer, all_block) in layers.filter(|(layer, _)| is_wanted(layer)) {
        painter.tile_layer(layer, all_block)?;
        for object in layer.objects.iter().filter(|object| role(object, layer).is_none()) {
            painter.object(object, layer, all_block).map_err(|_| too_much_work(document))?;
        }
    }
    Ok(painter.painted)
}

/// For each layer, whether the rule picks all of it.
fn whole_layers(layers: &[Layer], rule: &Rule) -> Vec<bool> {
    let passable = Vec::from_iter(layers.iter().map(|layer| is_passable(&layer.labels)));
    let mut picked = vec![false; layers.len()];
    for Term { kind, name } in &rule.0 {
        let fits = |Layer { labels, has_objects, .. }: &Layer| match kind {
            Kind::TileLayer => !has_objects && labels.is_called(name),
            Kind::ObjectLayer => *has_objects && labels.is_called(name),
            Kind::LayerProperty => labels.meets(name),
            _ => false,
        };
        let fitting = Vec::from_iter((0..layers.len()).filter(|&index| fits(&layers[index])));
        // A rule that names only passable layers means that they should block all the same.
        let overrules = fitting.iter().all(|&index| passable[index]);
        fitting.into_iter().for_each(|index| picked[index] |= overrules || !passable[index]);
    }
    picked
}

impl Picks<'_> {
    fn is_empty(&self) -> bool {
        self.properties.is_empty() && self.classes.is_empty()
    }

    fn has(&self, labels: &Labels) -> bool {
        let meets = |labels: &Labels| self.properties.iter().any(|it| labels.meets(it));
        let fits = meets(labels) || self.classes.iter().any(|class| same(class, labels.class()));
        fits && (meets(&labels.nearest()) || !is_passable(labels))
    }
}

impl Painter<'_> {
    fn tile_layer(&mut self, layer: &Layer, all_block: bool) -> Result<(), FileError> {
        if !all_block && self.tiles.is_empty() && !self.has_shapes {
            return Ok(());
        }
        let document = self.document;
        let [right, down] = layer.shift(document.projection);
        let whole_cell = vec![(down, right..right + 1)];
        let (mut stamps, mut outcome) = (FxHashMap::<u32, Stamp>::default(), Ok(()));
        let mut stamp_run = |row: i64, columns: Range<i64>, gid| {
            let stamp = if all_block {
                &whole_cell
            } else if let Some(stamp) = stamps.get(&gid) {
                stamp
            } else if let Some(tile) = document.tilesets.tile(gid) {
                let is_picked = self.tiles.has(&tile.labels);
                let stamp = if is_picked { whole_cell.clone() } else { self.shapes(gid, layer)? };
                &*stamps.entry(gid).or_insert(stamp)
            } else {
                return Ok(());
            };
            let has_shapes = || document.tilesets.tile(gid).is_some_and(|it| !it.shapes.is_empty());
            if self.has_shapes && stamp.is_empty() && has_shapes() {
                self.painted
                    .missed_tiles
                    .fill(row + down, columns.start + right..columns.end + right);
            }
            // Only the stamp's extra runs are charged, since the number of tiles has its own limit.
            self.work.spend(4 * stamp.len().saturating_sub(1) as u64)?;
            for (down, across) in stamp {
                self.work.spend((across.end - across.start) as u64 / 64)?;
                let columns = columns.start + across.start..columns.end - 1 + across.end;
                self.painted.blocked.fill(row + down, columns);
            }
            Ok(())
        };
        document.runs(layer, |row, columns, gid| {
            if outcome.is_ok() {
                outcome = stamp_run(row, columns, gid);
            }
        })?;
        outcome.map_err(|_: TooMuchWork| too_much_work(document))
    }

    fn shapes(&mut self, gid: u32, layer: &Layer) -> Result<Stamp, TooMuchWork> {
        let (document, mut stamp) = (self.document, Stamp::new());
        if let Some(tile) = document.tilesets.place(gid).filter(|_| self.has_shapes) {
            let rows = -i64::from(SIDE_CELLS_MAX)..SIDE_CELLS_MAX.into();
            let ink = &mut |row, columns| stamp.push((row, columns));
            let place = tile.in_cell(document.projection).then(document.to_cells(layer));
            tile.draw_shapes(place, &mut Pen { rows, work: &mut self.work, ink })?;
        }
        Ok(stamp)
    }

    fn object(
        &mut self,
        object: &Object,
        layer: &Layer,
        all_block: bool,
    ) -> Result<(), TooMuchWork> {
        let Document { projection, height, .. } = *self.document;
        let to_grid = self.document.to_grid(layer);
        let tile = if let Shape::Tile(tile) = &object.shape { Some(tile) } else { None };
        let (labels, shaped) = (object.all_labels(), tile.filter(|tile| tile.has_shapes()));
        let is_picked = (all_block || self.has_shapes && shaped.is_some()) && !is_passable(&labels)
            || self.objects.has(&object.labels)
            || tile.is_some() && self.tiles.has(&labels);
        if !is_picked || !object.could_block() {
            return Ok(());
        }
        let mut is_missed = true;
        let ink = &mut |row, columns| {
            self.painted.blocked.fill(row, columns);
            is_missed = false;
        };
        let pen = &mut Pen { rows: 0..height.into(), work: &mut self.work, ink };
        match shaped {
            Some(tile) => {
                tile.draw_shapes(object.square_to_screen(projection).then(to_grid), pen)?
            }
            None => object.draw(projection, to_grid, pen)?,
        }
        self.painted.missed.extend(is_missed.then_some(object.line));
        Ok(())
    }
}

fn too_much_work(document: &Document) -> FileError {
    document.root.error("the collision shapes are too many and too large to draw")
}
