//! Geometry in real numbers, and the cells that it covers. A shape covers a cell if it holds the
//! cell's centre, which may lie on its outline.

use std::ops::Range;

use super::limits::{SIDE_CELLS_MAX, TooMuchWork, Work};
use crate::Area;

pub type Vector = [f64; 2];

/// A centre this near to an outline is on it, however the outline was rounded.
const MARGIN_CELLS: f64 = 1e-7;
/// How far from the origin cells are told apart.
const REACH_CELLS: f64 = 2.0 * SIDE_CELLS_MAX as f64;
/// What a crossing of an outline and a row costs: it is stored, sorted and filled.
const CROSSING_STEPS: u64 = 64;

/// The cells, along one axis, whose centres lie from `start` up to, but not at, `end`. So a length
/// has as many cells wherever it lies.
pub fn centres(start: f64, end: f64) -> Range<i64> {
    let first_from =
        |at: f64| (at - (0.5 + MARGIN_CELLS)).ceil().clamp(-REACH_CELLS, REACH_CELLS) as i64;
    first_from(start)..first_from(end)
}

/// The same, with a centre at `end`.
fn centres_through(start: f64, end: f64) -> Range<i64> {
    centres(start, end + 2.0 * MARGIN_CELLS)
}

/// The cells in the bounding box of `points`. Where that is too thin for any, its middle one.
pub fn area_around(points: impl Iterator<Item = Vector> + Clone) -> Area {
    let [columns, rows] = [0, 1].map(|axis| {
        let along = || points.clone().map(|point| point[axis]);
        let (start, end) = (along().fold(f64::MAX, f64::min), along().fold(f64::MIN, f64::max));
        let middle = centres(start.midpoint(end) - 0.5 + 1e-6, 0.0).start;
        Some(centres(start, end)).filter(|cells| !cells.is_empty()).unwrap_or(middle..middle + 1)
    });
    Area {
        x: columns.start as i32,
        y: rows.start as i32,
        width: (columns.end - columns.start) as u16,
        height: (rows.end - rows.start) as u16,
    }
}

/// Computed by a series, since each platform's own functions differ in the last bit. Exact for
/// right angles.
pub fn sin_cos(degrees: f64) -> (f64, f64) {
    let degrees = degrees.rem_euclid(360.0);
    let angle = (degrees % 90.0).to_radians();
    let series = |first: u32| {
        let terms = (0..12).rev().map(|term| f64::from(first + 2 * term));
        terms.fold(1.0, |rest, n| 1.0 - rest * angle * angle / (n * (n + 1.0)))
    };
    let quarters = (degrees - degrees % 90.0) / 90.0;
    (0..quarters as u32).fold((angle * series(2), series(1)), |(sin, cos), _| (cos, -sin))
}

/// The cells of a run, which lies within reach.
pub fn run_area(row: i64, columns: Range<i64>) -> Area {
    let width = (columns.end - columns.start) as u16;
    Area { x: columns.start as i32, y: row as i32, width, height: 1 }
}

/// Takes `[x, y]` to `origin + x * x_axis + y * y_axis`.
#[derive(Clone, Copy)]
pub struct Transform {
    x_axis: Vector,
    y_axis: Vector,
    origin: Vector,
}

impl Transform {
    pub const NONE: Self = Self::axes([1.0, 0.0], [0.0, 1.0]);

    pub const fn axes(x_axis: Vector, y_axis: Vector) -> Self {
        Self { x_axis, y_axis, origin: [0.0; 2] }
    }

    pub fn apply(self, [x, y]: Vector) -> Vector {
        [0, 1].map(|i| self.origin[i] + x * self.x_axis[i] + y * self.y_axis[i])
    }

    /// In the order in which a canvas takes them.
    pub fn numbers(self) -> [f64; 6] {
        let Self { x_axis: [a, b], y_axis: [c, d], origin: [x, y] } = self;
        [a, b, c, d, x, y]
    }

    pub fn then(self, next: Self) -> Self {
        let turn = Self::axes(next.x_axis, next.y_axis);
        let (x_axis, y_axis) = (turn.apply(self.x_axis), turn.apply(self.y_axis));
        Self { x_axis, y_axis, origin: next.apply(self.origin) }
    }

    pub fn moved(self, by: Vector) -> Self {
        self.then(Self { origin: by, ..Self::NONE })
    }

    pub fn scaled(self, [x, y]: Vector) -> Self {
        self.then(Self::axes([x, 0.0], [0.0, y]))
    }

    /// From +x toward +y.
    pub fn rotated(self, degrees: f64) -> Self {
        let (sin, cos) = sin_cos(degrees);
        self.then(Self::axes([cos, sin], [-sin, cos]))
    }
}

/// Turns shapes into runs of cells.
pub struct Pen<'a> {
    pub rows: Range<i64>,
    pub work: &'a mut Work,
    /// Gets each run's row and columns.
    pub ink: &'a mut dyn FnMut(i64, Range<i64>),
}

impl Pen<'_> {
    /// Where it crosses itself, what is enclosed twice is outside.
    pub fn polygon(&mut self, corners: &[Vector], place: Transform) -> Result<(), TooMuchWork> {
        self.work.spend(CROSSING_STEPS * corners.len() as u64)?;
        let corners = Vec::from_iter(corners.iter().map(|&corner| place.apply(corner)));
        let mut edges = Vec::new();
        for (&from @ [_, y1], &to @ [_, y2]) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            edges.push((from, to, self.pay_for(centres(y1.min(y2), y1.max(y2)))?));
        }
        if is_flat(&corners) {
            return Ok(());
        }
        let mut crossings = Vec::new();
        for ([x1, y1], [x2, y2], rows) in edges {
            // No row crosses a level edge, or a corner at the bottom of a shape.
            for row in centres_through(y1, y1) {
                let end = if centres_through(y2, y2).contains(&row) { x2 } else { x1 };
                self.run(row, x1.min(end), x1.max(end));
            }
            let x_at = |row| x1 + ((row as f64 + 0.5 - y1) / (y2 - y1)).clamp(0.0, 1.0) * (x2 - x1);
            crossings.extend(rows.map(|row| (row, x_at(row))));
        }
        crossings.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for &[(row, start), (_, end)] in crossings.as_chunks().0 {
            self.run(row, start, end);
        }
        Ok(())
    }

    /// The circle of radius 1 about the origin.
    pub fn circle(&mut self, place: Transform) -> Result<(), TooMuchWork> {
        let Transform { x_axis: [a, b], y_axis: [c, d], origin: [x, y] } = place;
        self.work.spend(CROSSING_STEPS)?;
        let (spread, size) = (b * b + d * d, (a * d - b * c).abs());
        let rows = self.pay_for(centres_through(y - spread.sqrt(), y + spread.sqrt()))?;
        for row in rows.filter(|_| size > 0.0) {
            let down = row as f64 + 0.5 - y;
            let middle = x + down * (a * b + c * d) / spread;
            let half = (spread - down * down).max(0.0).sqrt() * size / spread;
            self.run(row, middle - half, middle + half);
        }
        Ok(())
    }

    /// The cells that a line passes through. Each shares a side with the one before it, so that
    /// no diagonal step slips between them.
    pub fn line(&mut self, from: Vector, to: Vector) -> Result<(), TooMuchWork> {
        let [from, to] =
            [from, to].map(|end| end.map(|at| at.clamp(-REACH_CELLS, REACH_CELLS - 1.0)));
        let steps = (4.0 * (to[0] - from[0]).abs().max((to[1] - from[1]).abs())).ceil().max(1.0);
        self.work.spend(CROSSING_STEPS / 4 * steps as u64)?;
        let mut before = None;
        // Its very ends are left out, since they often lie on the edge of a cell.
        for part in (0..steps as u32).map(|step| (f64::from(step) + 0.5) / steps) {
            let cell @ [x, y] =
                [0, 1].map(|i| (from[i] + part * (to[i] - from[i]) + MARGIN_CELLS).floor() as i64);
            let last = before.replace(cell);
            if last != Some(cell) {
                let [_, last_y] = last.unwrap_or(cell);
                [last_y, y].into_iter().for_each(|row| (self.ink)(row, x..x + 1));
            }
        }
        Ok(())
    }

    /// Gives those of `rows` that are wanted.
    fn pay_for(&mut self, rows: Range<i64>) -> Result<Range<i64>, TooMuchWork> {
        let rows = rows.start.max(self.rows.start)..rows.end.min(self.rows.end);
        self.work.spend(CROSSING_STEPS * (rows.end - rows.start).max(0) as u64)?;
        Ok(rows)
    }

    fn run(&mut self, row: i64, start: f64, end: f64) {
        let columns = centres_through(start, end);
        if !columns.is_empty() && self.rows.contains(&row) {
            (self.ink)(row, columns);
        }
    }
}

/// Whether all lie on one line, and so have no inside.
fn is_flat(points: &[Vector]) -> bool {
    let mut offsets = points.iter().map(|[x, y]| [x - points[0][0], y - points[0][1]]);
    let Some([a, b]) = offsets.find(|[x, y]| x.abs() + y.abs() > MARGIN_CELLS) else { return true };
    offsets.all(|[x, y]| (a * y - b * x).abs() <= MARGIN_CELLS * (a.abs() + b.abs()))
}

#[test]
fn the_series_agrees_with_the_platform() {
    for degrees in (-7200..7200).map(|tenths| f64::from(tenths) / 10.0) {
        let (ours, theirs) = (sin_cos(degrees), degrees.to_radians().sin_cos());
        assert!((ours.0 - theirs.0).abs() + (ours.1 - theirs.1).abs() < 1e-14, "{degrees}");
    }
    assert_eq!(sin_cos(-90.0), (-1.0, 0.0));
}
