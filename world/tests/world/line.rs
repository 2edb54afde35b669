use fastrand::Rng;
use tessera_world::{Area, Cell, Grid, Point, cells_touched};

use crate::{grid::touches, pairs, random_grid, random_point_in};

fn touched(a: Point, b: Point) -> Vec<Cell> {
    let mut cells = Vec::new();
    cells_touched(a, b, |cell| cells.push(cell));
    cells
}

/// Checks short lines on many grids. They may leave the map.
fn for_random_lines(mut check: impl FnMut(&Grid, Point, Point, &mut Rng)) {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let grid = random_grid(rng);
        for _ in 0..100 {
            let first = grid.area().random_cell(rng);
            let last = Area::around(first, 6).random_cell(rng);
            check(&grid, random_point_in(first, rng), random_point_in(last, rng), rng);
        }
    }
}

#[test]
fn touched_cells_come_in_order_with_corners_and_edges() {
    let through_corner = touched(Point::new(128, 128), Point::new(384, 384));
    assert_eq!(pairs(&through_corner), [(0, 0), (1, 0), (0, 1), (1, 1)]);
    let along_edge = touched(Point::new(300, 256), Point::new(0, 256));
    assert_eq!(pairs(&along_edge), [(1, 1), (1, 0), (0, 1), (0, 0)]);
}

#[test]
fn a_line_is_clear_when_its_touched_cells_are() {
    for_random_lines(|grid, a, b, _| {
        let cells = touched(a, b);
        assert_eq!(grid.line_is_clear(a, b), cells.iter().all(|&cell| grid.is_walkable(cell)));
        assert!(cells.iter().all(|&cell| touches(a, b, cell)), "{a:?} to {b:?}");
        assert!(cells[0] == a.cell() && cells.contains(&b.cell()), "{a:?} to {b:?}");
    });
}

#[test]
fn a_line_with_room_is_clear_when_its_ends_are_nudged() {
    let mut with_room = 0;
    for_random_lines(|grid, a, b, rng| {
        if grid.line_has_room(a, b) {
            with_room += 1;
            let [a, b] = [a, b]
                .map(|end| Point::new(end.x + 15 * rng.i32(-1..=1), end.y + 15 * rng.i32(-1..=1)));
            assert!(grid.line_is_clear(a, b), "{a:?} to {b:?} on {grid:?}");
        }
    });
    assert!(with_room > 2000, "{with_room}");
    let (grid, far) = (Grid::from_ascii("#."), Point::new(i32::MAX, i32::MIN));
    assert!(!grid.line_has_room(Point::new(271, 128), Point::new(384, 128)));
    assert!(grid.line_has_room(Point::new(272, 100), Point::new(272, 200)));
    assert!(!grid.line_has_room(Point::new(384, 128), far) && !grid.line_has_room(far, far));
}

#[test]
fn every_legal_step_has_room() {
    for seed in 0..30 {
        let grid = random_grid(&mut Rng::with_seed(seed));
        for from in grid.area().cells() {
            for to in Area::around(from, 1).cells().filter(|&to| to != from) {
                assert_eq!(grid.line_has_room(from.centre(), to.centre()), grid.can_step(from, to));
            }
        }
    }
}

#[test]
fn an_arrow_stops_just_short_of_a_wall_or_the_edge() {
    let (grid, a) = (Grid::from_ascii("..#."), Point::new(128, 128));
    assert_eq!(grid.last_clear_point(a, Point::new(900, 128)), Point::new(511, 128));
    assert_eq!(grid.last_clear_point(a, Point::new(i32::MIN, 128)), Point::new(1, 128));
    assert_eq!(grid.last_clear_point(a, Point::new(i32::MAX, i32::MAX)), Point::new(255, 255));
    let far = Point::new(i32::MIN, i32::MAX);
    assert_eq!(grid.last_clear_point(far, a), far);
}

#[test]
fn an_arrow_flies_a_clear_line_as_far_as_it_can() {
    let (mut stopped, mut early) = (0, 0);
    for_random_lines(|grid, a, b, _| {
        let end = grid.last_clear_point(a, b);
        if !grid.is_walkable(a.cell()) {
            return assert_eq!(end, a);
        }
        assert!(grid.line_is_clear(a, end), "{a:?} to {b:?} on {grid:?}");
        assert_eq!(end == b, grid.line_is_clear(a, b));
        if let Some(wall) = touched(a, b).into_iter().find(|&cell| !grid.is_walkable(cell)) {
            stopped += 1;
            early += u32::from(end.reach(wall.centre()) > 128 + 16);
        }
    });
    // Only a line that grazes a corner loses more than a few subcells.
    assert!(stopped > 2000 && early * 500 < stopped, "{early} of {stopped}");
}
