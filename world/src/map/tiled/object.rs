//! An object, on a layer or as a tile's collision shape, and the ground that it covers.

use std::rc::Rc;

use super::{
    element::Element,
    labels::{Labels, truth},
    projection::Projection,
    tileset::PlacedTile,
    types::Types,
};
use crate::{
    FileError, Footprint,
    map::{
        limits::{self, SIDE_CELLS_MAX, TooMuchWork, Work},
        plane::{Pen, Transform, Vector, area_around, run_area},
        text::quote,
    },
};

#[derive(Clone, Default)]
pub struct Object {
    pub id: u32,
    pub line: usize,
    /// Its own, its template's and its class's.
    pub labels: Labels,
    pub shape: Shape,
    pub is_hidden: bool,
    pub position: Vector,
    size: Vector,
    degrees: f64,
}

#[derive(Clone, Default)]
pub enum Shape {
    #[default]
    Rectangle,
    Ellipse,
    Capsule,
    Polygon(Rc<[Vector]>),
    Polyline(Rc<[Vector]>),
    Point,
    Text,
    Tile(PlacedTile),
}

const SQUARE: [Vector; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];

impl Object {
    /// What `element` leaves out is as in `template`. The caller looks up its `gid`.
    pub fn read(element: &Element, template: &Self, types: &Types) -> Result<Self, FileError> {
        let mut shape = template.shape.clone();
        for child in &element.children {
            shape = match &child.tag[..] {
                "ellipse" => Shape::Ellipse,
                "capsule" => Shape::Capsule,
                "polygon" => Shape::Polygon(points(child)?),
                "polyline" => Shape::Polyline(points(child)?),
                "point" => Shape::Point,
                "text" => Shape::Text,
                _ => shape,
            };
        }
        let number = |name, default| element.number(name).map(|it| it.unwrap_or(default));
        Ok(Self {
            id: element.whole("id")?.unwrap_or(0),
            line: element.line,
            labels: Labels::of(element, types).over(&template.labels),
            shape,
            is_hidden: element.get("visible").and_then(truth).map_or(template.is_hidden, |it| !it),
            position: element.numbers(["x", "y"])?,
            size: [number("width", template.size[0])?, number("height", template.size[1])?],
            degrees: number("rotation", template.degrees)?,
        })
    }

    /// Adds the defaults of its class, which may be its template's or its tile's. As in Tiled,
    /// what its tile says goes before them.
    pub fn with_defaults(mut self, types: &Types) -> Self {
        if let Some(defaults) = Labels::of_class(self.all_labels().class(), "object", types) {
            let of_tile = self.tile_labels().map(Labels::without_defaults).unwrap_or_default();
            self.labels = self.labels.clone().over(&of_tile).over(&defaults);
        }
        self
    }

    /// Its labels, and then its tile's.
    pub fn all_labels(&self) -> Labels {
        let own = self.labels.clone();
        match self.tile_labels() {
            Some(tile) if ["", tile.class()].contains(&own.class()) => own.over(tile),
            Some(tile) => own.over(&tile.without_defaults()),
            None => own,
        }
    }

    fn tile_labels(&self) -> Option<&Labels> {
        let Shape::Tile(placed) = &self.shape else { return None };
        Some(&placed.tile()?.labels)
    }

    /// A point or a text only marks a place.
    pub fn could_block(&self) -> bool {
        !matches!(self.shape, Shape::Point | Shape::Text)
    }

    /// Draws its inside. A tile's is the box around its picture.
    pub fn draw(
        &self,
        on: Projection,
        to_cells: Transform,
        pen: &mut Pen,
    ) -> Result<(), TooMuchWork> {
        let [width, height] = self.size;
        let place = self.own_to_screen(on).then(to_cells);
        let circle = |radii, centre| Transform::NONE.scaled(radii).moved(centre).then(place);
        match &self.shape {
            Shape::Rectangle | Shape::Tile(_) => {
                pen.polygon(&SQUARE, self.square_to_screen(on).then(to_cells))
            }
            Shape::Polygon(corners) => pen.polygon(corners, place),
            Shape::Ellipse => {
                pen.circle(circle([width / 2.0, height / 2.0], [width / 2.0, height / 2.0]))
            }
            Shape::Capsule => {
                let radius = width.min(height) / 2.0;
                let [x, y] = if width > height { [radius, 0.0] } else { [0.0, radius] };
                pen.circle(circle([radius; 2], [radius; 2]))?;
                pen.circle(circle([radius; 2], [width - radius, height - radius]))?;
                pen.polygon(
                    &[[x, y], [width - x, y], [width - x, height - y], [x, height - y]],
                    place,
                )
            }
            Shape::Polyline(_) | Shape::Point | Shape::Text => Ok(()),
        }
    }

    /// The cells that it marks for the game. One that is too thin to be sure of any cell's centre
    /// has those that it passes through.
    pub fn footprint(
        &self,
        on: Projection,
        to_grid: Transform,
        work: &mut Work,
    ) -> Result<Footprint, TooMuchWork> {
        let outline = Vec::from_iter(self.outline(on).into_iter().map(|it| to_grid.apply(it)));
        // Every instance of a template has all of its points.
        work.spend(16 * outline.len() as u64)?;
        let bounds = area_around(outline.iter().copied());
        let edges = || outline.iter().zip(outline.iter().cycle().skip(1));
        let is_upright = edges().all(|(a, b)| (a[0] - b[0]).abs().min((a[1] - b[1]).abs()) < 1e-9);
        if is_upright
            && matches!(self.shape, Shape::Rectangle | Shape::Tile(_) | Shape::Point | Shape::Text)
        {
            return Ok(bounds.into());
        }
        let (mut runs, side) = (Vec::new(), i64::from(SIDE_CELLS_MAX));
        let mut trace = |draw: &dyn Fn(&mut Pen) -> Result<(), TooMuchWork>| {
            let ink = &mut |row, columns| runs.push(run_area(row, columns));
            draw(&mut Pen { rows: -side..2 * side, work, ink }).map(|()| !runs.is_empty())
        };
        let lines =
            |pen: &mut Pen, count| edges().take(count).try_for_each(|(&a, &b)| pen.line(a, b));
        let is_open_line =
            matches!(self.shape, Shape::Polyline(_)) && outline.first() != outline.last();
        let is_drawn = trace(&|pen| match &self.shape {
            _ if is_open_line => lines(pen, outline.len() - 1),
            Shape::Polygon(_) => self.draw(on, to_grid, pen),
            Shape::Polyline(_) | Shape::Text => pen.polygon(&outline, Transform::NONE),
            _ => {
                self.draw(on, to_grid, pen)?;
                spine(&outline).map_or(Ok(()), |[from, to]| pen.line(from, to))
            }
        })?;
        // A slanted sliver holds only some of the centres along it.
        let has_gaps = matches!(self.shape, Shape::Polygon(_) | Shape::Polyline(_))
            && !is_open_line
            && !is_upright
            && size(&outline) < f64::from(bounds.width.max(bounds.height));
        if (!is_drawn || has_gaps) && bounds.width.min(bounds.height) > 1 {
            trace(&|pen| lines(pen, outline.len()))?;
        }
        Ok(Footprint::of_runs(runs).unwrap_or(bounds.into()))
    }

    /// Points on the screen: its own, or the corners of its box.
    fn outline(&self, on: Projection) -> Vec<Vector> {
        let square = self.square_to_screen(on);
        match &self.shape {
            Shape::Polygon(points) | Shape::Polyline(points) if !points.is_empty() => {
                let place = self.own_to_screen(on);
                points.iter().map(|&point| place.apply(point)).collect()
            }
            // Its picture stands upright, on the cell at its foot.
            Shape::Tile(_) if on.is_isometric => {
                vec![square.moved([0.0, -on.cell_size[1] / 2.0]).apply([0.5, 1.0])]
            }
            _ => SQUARE.map(|corner| square.apply(corner)).into(),
        }
    }

    /// From the unit square to its box.
    pub fn square_to_screen(&self, on: Projection) -> Transform {
        match &self.shape {
            Shape::Tile(tile) => tile.as_object(self.size, on).then(self.turned_into_place(on)),
            Shape::Point => Transform::NONE.scaled([0.0; 2]).then(self.own_to_screen(on)),
            _ => Transform::NONE.scaled(self.size).then(self.own_to_screen(on)),
        }
    }

    fn own_to_screen(&self, on: Projection) -> Transform {
        on.objects_to_screen().then(self.turned_into_place(on))
    }

    /// An object turns on the screen, about its position.
    fn turned_into_place(&self, on: Projection) -> Transform {
        Transform::NONE.rotated(self.degrees).moved(on.objects_to_screen().apply(self.position))
    }
}

/// Of a polygon, in cells.
fn size(corners: &[Vector]) -> f64 {
    let edges = corners.iter().zip(corners.iter().cycle().skip(1));
    edges.map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f64>().abs() / 2.0
}

/// The line along the middle of a box that is over a cell long, and under a cell wide.
fn spine(corners: &[Vector]) -> Option<[Vector; 2]> {
    let &[a, b, c, d] = corners else { return None };
    let [along, across] = [b, d].map(|to| [to[0] - a[0], to[1] - a[1]]);
    let size = (along[0] * across[1] - along[1] * across[0]).abs();
    let [along, across] = [along, across].map(|[x, y]| (x * x + y * y).sqrt());
    let ends = if along >= across { [[a, d], [b, c]] } else { [[a, b], [d, c]] };
    let length = along.max(across);
    (length > 1.0 && size < length - 1e-6)
        .then(|| ends.map(|[p, q]| [0, 1].map(|i| p[i].midpoint(q[i]))))
}

fn points(element: &Element) -> Result<Rc<[Vector]>, FileError> {
    let point = |text: &str| {
        let (x, y) = text.split_once(',')?;
        Some([limits::number(x)?, limits::number(y)?])
    };
    let wrong = |text| element.error(format!("expected a point as X,Y, found {}", quote(text)));
    let words = element.get("points").unwrap_or_default().split_whitespace();
    words.map(|text| point(text).ok_or_else(|| wrong(text))).collect()
}
