//! The geometry of setting off: where a route starts, and how it joins the motion under way.
//! Walkers keep to the lattice, the straight and diagonal lines between cell centres.

use std::{iter, mem};

use tessera_world::{Cell, Grid, Motion, Movement, Point, SUBCELLS_PER_CELL};

const STEP: u32 = SUBCELLS_PER_CELL as u32;
/// A stretch ends at the first corner past this much walking, or at this many corners.
const STRETCH_MS: u64 = 10_000;
const STRETCH_CORNERS_MAX: usize = 16;

/// Of the two cell centres that `position` lies between, the better for reaching `goal`.
pub fn first_cell(grid: &Grid, movement: Movement, position: Point, goal: Cell) -> Cell {
    let here = position.cell();
    let (dx, dy) = (position.x - here.centre().x, position.y - here.centre().y);
    let beyond = here.offset(dx.signum(), dy.signum());
    let is_on_lattice =
        dx == 0 || dy == 0 || (dx.abs() == dy.abs() && movement != Movement::FourWay);
    let cost = |cell: Cell| position.distance(cell.centre()) + octile(cell.centre(), goal.centre());
    if is_on_lattice && grid.can_step(here, beyond) && cost(beyond) < cost(here) {
        beyond
    } else {
        here
    }
}

/// The corners of `motion` from `now_ms` up to the first cell centre at or after `until_ms`.
pub fn cut_short(motion: &Motion, now_ms: u64, until_ms: u64) -> Vec<Point> {
    let (position, legs_done) = motion.progress_at(until_ms);
    let mut corners = motion.corners[motion.progress_at(now_ms).1..legs_done].to_vec();
    let next = motion.corners.get(legs_done);
    corners
        .extend(next.map(|&corner| steps_before(position, corner, position.reach(corner) / STEP)));
    corners
}

/// The walk cell by cell: each point, with the index of the first corner after it.
pub fn steps(start: Point, corners: &[Point]) -> impl Iterator<Item = (Point, usize)> {
    let legs = iter::once(start).chain(corners.iter().copied()).zip(corners).zip(0..);
    legs.flat_map(|((from, &to), leg)| {
        let count = from.reach(to).div_ceil(STEP);
        (0..count)
            .rev()
            .map(move |back| (steps_before(from, to, back), leg + usize::from(back == 0)))
    })
}

/// The walk up to the first step, from one point to the next, that is not free.
pub fn steps_while(
    start: Point,
    corners: &[Point],
    is_free: impl Fn(Point, Point) -> bool,
) -> Vec<Point> {
    let (mut from, points) = (start, steps(start, corners).map(|(point, _)| point));
    straighten(start, points.take_while(|&to| is_free(mem::replace(&mut from, to), to)))
}

pub fn without_last_step(mut corners: Vec<Point>) -> Vec<Point> {
    if let [.., from, to] = &mut corners[..] {
        *to = if from.reach(*to) <= STEP { *from } else { steps_before(*from, *to, 1) };
    }
    corners
}

/// The point of a leg that is `count` cells short of its end: on the lattice, a cell's centre.
fn steps_before(from: Point, to: Point, count: u32) -> Point {
    let (back, length) = (i64::from(count * STEP), i64::from(from.reach(to).max(1)));
    let along = |from: i32, to: i32| to - (i64::from(to - from) * back / length) as i32;
    Point::new(along(from.x, to.x), along(from.y, to.y))
}

/// Drops the corners at which a walk from `start` does not turn.
pub fn straighten(start: Point, corners: impl IntoIterator<Item = Point>) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::new();
    for corner in corners {
        let last = kept.last().copied().unwrap_or(start);
        let before = kept.iter().rev().nth(1).copied().unwrap_or(start);
        if corner == last {
            continue;
        }
        if last != before && goes_straight_on(before, last, corner) {
            kept.pop();
        }
        kept.push(corner);
    }
    kept
}

/// How many of `corners` to publish at once.
pub fn stretch_len(start: Point, corners: &[Point], speed: u32) -> usize {
    let (mut from, mut left) = (start, (u64::from(speed) * STRETCH_MS / 1000) as i64);
    let within = corners.iter().take(STRETCH_CORNERS_MAX).take_while(|&&corner| {
        let is_within = left > 0;
        (left, from) = (left - i64::from(from.distance(corner)), corner);
        is_within
    });
    within.count()
}

fn goes_straight_on(a: Point, b: Point, c: Point) -> bool {
    let cross =
        i64::from(b.x - a.x) * i64::from(c.y - b.y) - i64::from(b.y - a.y) * i64::from(c.x - b.x);
    cross == 0 && direction(a, b) == direction(b, c)
}

fn direction(from: Point, to: Point) -> (i32, i32) {
    ((to.x - from.x).signum(), (to.y - from.y).signum())
}

fn octile(a: Point, b: Point) -> u32 {
    let diagonal = a.x.abs_diff(b.x).min(a.y.abs_diff(b.y));
    a.reach(b) + diagonal * 53 / 128
}

#[cfg(test)]
mod tests {
    use super::*;

    fn centres<const N: usize>(cells: [(i32, i32); N]) -> Vec<Point> {
        cells.map(|(x, y)| Cell::new(x, y).centre()).to_vec()
    }

    #[test]
    fn a_walker_between_cells_does_not_go_back_to_go_on() {
        let grid = Grid::from_fn(9, 9, |_| true);
        let past_centre = Point::new(4 * 256 + 150, 4 * 256 + 128);
        assert_eq!(
            first_cell(&grid, Movement::EightWay, past_centre, Cell::new(8, 5)),
            Cell::new(5, 4)
        );
        assert_eq!(
            first_cell(&grid, Movement::EightWay, past_centre, Cell::new(0, 5)),
            Cell::new(4, 4)
        );
    }

    #[test]
    fn a_walk_is_cut_at_a_cell_centre() {
        let motion = Motion::resting(0, Cell::new(0, 0).centre(), 0).then_walk(
            0,
            centres([(2, 0), (9, 7)]),
            256,
        );
        assert_eq!(cut_short(&motion, 0, 500), centres([(1, 0)]));
        assert_eq!(cut_short(&motion, 0, 4000), centres([(2, 0), (4, 2)]));
        assert_eq!(cut_short(&motion, 60_000, 61_000), []);
    }

    #[test]
    fn only_turns_are_corners() {
        let corners = centres([(0, 0), (1, 0), (3, 0), (3, 0), (2, 0), (3, 1), (5, 3)]);
        assert_eq!(straighten(corners[0], corners), centres([(3, 0), (2, 0), (5, 3)]));
    }
}
