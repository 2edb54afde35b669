use fastrand::Rng;
use tessera_world::{
    Area, Cell, Grid, Point, SUBCELLS_PER_CELL,
    path::{Search, Terrain},
};

use crate::random_grid;

#[track_caller]
fn check_line(picture: &str, a: (i32, i32), b: (i32, i32), is_clear: bool) {
    let (grid, a, b) = (Grid::from_ascii(picture), Point::new(a.0, a.1), Point::new(b.0, b.1));
    assert_eq!([grid.line_is_clear(a, b), grid.line_is_clear(b, a)], [is_clear; 2]);
}

#[test]
fn nothing_off_the_map_is_walkable() {
    let grid = Grid::from_ascii("..#\n...");
    assert_eq!((grid.width(), grid.height(), grid.walkable_count()), (3, 2, 5));
    for (x, y) in [(-1, 0), (3, 0), (0, 2), (i32::MIN, i32::MAX), (i32::MAX, 0)] {
        let cell = Cell::new(x, y);
        assert!(!grid.contains(cell) && !grid.is_walkable(cell));
        assert!(!grid.can_step(cell, Cell::new(0, 0)));
    }
    check_line("..", (0, 0), (i32::MIN, i32::MAX), false);
}

#[test]
fn a_step_goes_to_a_neighbour_and_cuts_no_corner() {
    let (grid, from) = (Grid::from_ascii(".#..\n....\n...."), Cell::new(1, 1));
    let steps = grid.area().cells().filter(|&to| grid.can_step(from, to));
    let steps: Vec<_> = steps.map(|cell| (cell.x, cell.y)).collect();
    assert_eq!(steps, [(0, 1), (2, 1), (0, 2), (1, 2), (2, 2)]);
}

#[test]
fn bits_run_on_across_rows() {
    let grid = Grid::from_ascii(".##\n#.#\n#..");
    assert_eq!(grid.to_bits(), [0b1001_0001, 0b1]);
    assert_eq!(Grid::from_bits(3, 3, &[0b1001_0001, 0xff]), Some(grid));
    for seed in 0..50 {
        let grid = random_grid(&mut Rng::with_seed(seed));
        assert_eq!(Grid::from_bits(grid.width(), grid.height(), &grid.to_bits()), Some(grid));
    }
}

#[test]
fn bits_must_fit_a_legal_size() {
    for (width, height, bytes) in [(3, 3, 1), (3, 3, 3), (0, 0, 0), (8193, 1, 1025), (!0, !0, 1)] {
        assert_eq!(Grid::from_bits(width, height, &vec![0; bytes]), None);
    }
}

#[test]
fn a_line_through_a_corner_needs_all_four_cells() {
    check_line("..\n..", (128, 128), (384, 384), true);
    for picture in [".#\n..", "..\n#."] {
        check_line(picture, (128, 128), (384, 384), false);
        check_line(picture, (128, 128), (256, 256), false);
    }
    check_line("#.\n..", (128, 384), (384, 128), false);
    check_line("#.\n..", (128, 385), (384, 128), true);
}

#[test]
fn a_line_may_leave_the_edge_of_a_wall_but_not_follow_it() {
    check_line("#.", (256, 100), (256, 100), true);
    check_line("#.", (256, 100), (384, 128), true);
    check_line("#.", (255, 100), (384, 128), false);
    check_line("#.", (256, 100), (256, 200), false);
    check_line("..\n..", (0, 256), (511, 256), true);
    check_line(".#\n..", (0, 256), (511, 256), false);
}

#[test]
fn a_line_is_clear_when_it_touches_no_blocked_square() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let grid = random_grid(rng);
        for _ in 0..100 {
            let first = grid.area().random_cell(rng);
            let near = Area::around(first, 5);
            // A coarse lattice, off the edges, sends many lines exactly through corners.
            let [a, b] = [first, near.random_cell(rng)].map(|cell| {
                let centre = cell.centre();
                Point::new(centre.x + 64 * rng.i32(-1..=1), centre.y + 64 * rng.i32(-1..=1))
            });
            let is_clear = near.cells().all(|cell| grid.is_walkable(cell) || !touches(a, b, cell));
            assert_eq!(grid.line_is_clear(a, b), is_clear, "seed {seed}: {a:?} to {b:?}");
        }
    }
}

/// Whether no axis separates the segment from the cell's closed square.
pub fn touches(a: Point, b: Point, cell: Cell) -> bool {
    let (centre, half) = (cell.centre(), SUBCELLS_PER_CELL / 2);
    let overlaps = |a: i32, b: i32, middle| (a.min(b) - half..=a.max(b) + half).contains(&middle);
    let (dx, dy) = (b.x - a.x, b.y - a.y);
    let off_the_line = (dx * (centre.y - a.y) - dy * (centre.x - a.x)).abs();
    overlaps(a.x, b.x, centre.x)
        && overlaps(a.y, b.y, centre.y)
        && off_the_line <= half * (dx.abs() + dy.abs())
}

#[test]
fn every_part_of_a_route_is_clear() {
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let terrain = Terrain::new(random_grid(rng));
        let [start, goal] = [(); 2].map(|()| terrain.grid().area().random_cell(rng));
        let route = Search::default().route(&terrain, start, goal);
        for &[from, to] in route.iter().flat_map(|route| route.corners.array_windows()) {
            let (dx, dy) = ((to.x - from.x).signum(), (to.y - from.y).signum());
            for _ in 0..30 {
                // On a centre, edge or corner, or one subcell from it.
                let [a, b] = [(); 2].map(|()| {
                    let halves = 2 * from.reach(to) as i32;
                    let along =
                        (128 * rng.i32(0..=halves) + rng.i32(-1..=1)).clamp(0, 128 * halves);
                    Point::new(from.centre().x + dx * along, from.centre().y + dy * along)
                });
                assert!(terrain.grid().line_is_clear(a, b), "seed {seed}: {a:?} to {b:?}");
                assert!(terrain.grid().line_is_clear(a, a.cell().centre()), "seed {seed}: {a:?}");
            }
        }
    }
}
