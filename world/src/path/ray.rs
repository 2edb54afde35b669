//! Walks that follow a direction and need no search: a held key, a dash or a knock-back.

use std::cmp::Reverse;

use super::octile::Direction;
use crate::{Area, Cell, Grid, Movement, Point, SUBCELLS_PER_CELL};

/// The corners of a walk from `start`, which is not among them, toward `degrees` (from +x toward
/// +y). It ends before a wall or after about `length_cells`, and is empty if it cannot move.
///
/// Four-way and eight-way walks take the nearest allowed direction, go from centre to centre, and
/// count each step as a cell. With `slide`, a blocked diagonal goes on along a free axis. An
/// any-angle walk is straight and [has room](Grid::line_has_room); from a start that has none, it
/// goes by the centre of its cell.
pub fn ray(
    grid: &Grid,
    movement: Movement,
    start: Point,
    degrees: u16,
    length_cells: u16,
    slide: bool,
) -> Vec<Point> {
    if length_cells == 0 || !grid.is_walkable(start.cell()) {
        return Vec::new();
    }
    let on_lattice = |has_diagonals| {
        Stepper { grid, has_diagonals, degrees: degrees % 360, slide }.walk(start, length_cells)
    };
    let mut corners = match movement {
        Movement::FourWay => on_lattice(false),
        Movement::EightWay => on_lattice(true),
        Movement::AnyAngle => straight(grid, start, degrees, length_cells),
    };
    corners.remove(0);
    corners
}

/// The corners, from `start` on.
fn straight(grid: &Grid, start: Point, degrees: u16, length_cells: u16) -> Vec<Point> {
    let from = if grid.line_has_room(start, start) { start } else { start.cell().centre() };
    let length = f64::from(i32::from(length_cells) * SUBCELLS_PER_CELL);
    let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
    let [dx, dy] = [cos, sin].map(|part| (part * length).round() as i32);
    let end = grid.last_point_with_room(from, Point::new(from.x + dx, from.y + dy));
    let mut corners = vec![start, from, end];
    corners.dedup();
    corners
}

struct Stepper<'a> {
    grid: &'a Grid,
    has_diagonals: bool,
    /// Below 360.
    degrees: u16,
    slide: bool,
}

impl Stepper<'_> {
    /// The corners, from `start` on.
    fn walk(&self, start: Point, length_cells: u16) -> Vec<Point> {
        let mut corners = vec![start];
        let mut cell = self.first_cell(start);
        if self.progress(start, cell) < 0 && self.step(cell).is_none() {
            return corners;
        }
        extend(&mut corners, cell.centre());
        for _ in u16::from(cell != start.cell())..length_cells {
            let Some(next) = self.step(cell) else { break };
            cell = next;
            extend(&mut corners, cell.centre());
        }
        corners
    }

    /// Of the centres that `start` lies between, the one farther ahead. Of two that are abreast,
    /// one that leads on, and then the nearer.
    fn first_cell(&self, start: Point) -> Cell {
        let ends = Area::around(start.cell(), 1).cells();
        let ends = ends.filter(|&cell| cell == start.cell() || self.is_on_step_to(cell, start));
        let rank = |&cell: &Cell| {
            let nearness = Reverse(start.reach(cell.centre()));
            (self.progress(start, cell), self.step(cell).is_some(), nearness)
        };
        ends.max_by_key(rank).expect("the start's own cell is among them")
    }

    /// Whether `point` is part of the way along a legal step that ends on `cell`.
    fn is_on_step_to(&self, cell: Cell, point: Point) -> bool {
        let (dx, dy) = (point.x - cell.centre().x, point.y - cell.centre().y);
        let is_aligned = dx == 0 || dy == 0 || self.has_diagonals && dx.abs() == dy.abs();
        is_aligned
            && dx.abs().max(dy.abs()) < SUBCELLS_PER_CELL
            && self.grid.can_step(cell, cell.offset(dx.signum(), dy.signum()))
    }

    /// Above 0 if the centre of `cell` is ahead of `from`.
    fn progress(&self, from: Point, cell: Cell) -> i32 {
        let (ahead, to) = (self.ahead(), cell.centre());
        (to.x - from.x) * ahead.dx + (to.y - from.y) * ahead.dy
    }

    fn step(&self, from: Cell) -> Option<Cell> {
        let ahead = self.ahead();
        let [mut first, mut second] = ahead.parts();
        if (46..135).contains(&(self.degrees % 180)) {
            (first, second) = (second, first);
        }
        let choices = if self.slide && ahead.is_diagonal() { 3 } else { 1 };
        let directions = [ahead, first, second].into_iter().take(choices);
        directions.map(|way| way.advance(from, 1)).find(|&to| self.grid.can_step(from, to))
    }

    fn ahead(&self) -> Direction {
        let degrees = usize::from(self.degrees);
        match (degrees + 22) / 45 {
            eighth if self.has_diagonals && eighth % 2 == 1 => Direction::DIAGONALS[eighth / 2],
            _ => Direction::STRAIGHTS[(degrees + 45) / 90 % 4],
        }
    }
}

/// Adds a corner, or lengthens the last leg if `next` is in line with it.
fn extend(corners: &mut Vec<Point>, next: Point) {
    let is_in_line = |a: Point, b: Point| {
        i64::from(b.x - a.x) * i64::from(next.y - b.y)
            == i64::from(b.y - a.y) * i64::from(next.x - b.x)
    };
    match corners.as_mut_slice() {
        [.., last] if *last == next => {}
        [.., before, last] if is_in_line(*before, *last) => *last = next,
        _ => corners.push(next),
    }
}
