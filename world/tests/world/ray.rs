use std::iter;

use fastrand::Rng;
use tessera_world::{
    Area, Grid,
    Movement::{self, AnyAngle, EightWay, FourWay},
    Point,
    path::ray,
};

use crate::{random_grid, random_point_in};

/// A walk of up to three cells, in subcells.
fn walk(
    picture: &str,
    movement: Movement,
    (x, y): (i32, i32),
    degrees: u16,
    slide: bool,
) -> Vec<(i32, i32)> {
    let corners = ray(&Grid::from_ascii(picture), movement, Point::new(x, y), degrees, 3, slide);
    corners.iter().map(|corner| (corner.x, corner.y)).collect()
}

const OPEN: &str = ".....\n.....\n.....\n.....\n.....";

#[test]
fn the_direction_is_rounded_to_an_allowed_one() {
    for degrees in [0, 22, 338, 720] {
        assert_eq!(walk(OPEN, EightWay, (128, 128), degrees, false), [(896, 128)]);
    }
    assert_eq!(walk(OPEN, EightWay, (128, 128), 23, false), [(896, 896)]);
    assert_eq!(walk(OPEN, FourWay, (128, 128), 44, false), [(896, 128)]);
    assert_eq!(walk(OPEN, FourWay, (128, 128), 46, false), [(128, 896)]);
    assert_eq!(walk(OPEN, AnyAngle, (128, 128), 30, false), [(793, 512)]);
}

#[test]
fn a_walk_from_between_centres_goes_by_the_better_one() {
    assert_eq!(walk(OPEN, FourWay, (200, 128), 0, false), [(896, 128)]);
    assert_eq!(walk(OPEN, FourWay, (300, 128), 180, false), [(128, 128)]);
    assert_eq!(walk(OPEN, FourWay, (200, 128), 90, false), [(128, 128), (128, 896)]);
    assert_eq!(walk("..\n#.", FourWay, (200, 128), 90, false), [(384, 128), (384, 384)]);
    assert_eq!(walk(OPEN, EightWay, (256, 256), 315, false), [(384, 128)]);
}

#[test]
fn only_a_slide_goes_on_along_a_wall() {
    let picture = "....\n##..";
    assert_eq!(walk(picture, EightWay, (128, 128), 45, false), []);
    assert_eq!(walk(picture, EightWay, (128, 128), 45, true), [(640, 128), (896, 384)]);
    assert_eq!(walk("..\n.#", EightWay, (128, 128), 60, true), [(128, 384)]);
}

#[test]
fn an_any_angle_walk_keeps_its_distance_from_walls() {
    assert_eq!(walk("..#", AnyAngle, (128, 128), 0, false), [(495, 128)]);
    assert_eq!(walk("..#", AnyAngle, (495, 128), 0, false), []);
    assert_eq!(walk("..#", AnyAngle, (510, 100), 180, false), [(384, 128), (17, 128)]);
}

#[test]
fn every_leg_is_clear_and_allowed() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let grid = random_grid(rng);
        for _ in 0..100 {
            let movement = [FourWay, EightWay, AnyAngle][rng.usize(..3)];
            let cell = grid.area().random_cell(rng);
            let (to, along) = (Area::around(cell, 1).random_cell(rng), rng.i32(0..=8) * 32);
            let (dx, dy) = (to.x - cell.x, to.y - cell.y);
            let is_allowed = |dx: i32, dy: i32| {
                dx == 0 || dy == 0 || movement == EightWay && dx.abs() == dy.abs()
            };
            let is_on_lattice = grid.can_step(cell, to) && is_allowed(dx, dy);
            let start = match is_on_lattice {
                true => Point::new(cell.centre().x + dx * along, cell.centre().y + dy * along),
                false => random_point_in(cell, rng),
            };
            let length = rng.u16(..12);
            let corners = ray(&grid, movement, start, rng.u16(..), length, rng.bool());
            let points: Vec<_> = iter::once(start).chain(corners).collect();
            for (index, &[a, b]) in points.array_windows().enumerate() {
                assert!(a != b && grid.line_is_clear(a, b), "seed {seed}: {points:?}");
                assert!(start.cell().reach(b.cell()) <= u32::from(length) + 1);
                let is_good = match movement {
                    AnyAngle => grid.line_has_room(a, b),
                    _ => is_allowed(b.x - a.x, b.y - a.y) && b == b.cell().centre(),
                };
                let joins_lattice = index == 0 && !is_on_lattice && b == cell.centre();
                assert!(is_good || joins_lattice, "seed {seed}: {points:?}");
            }
        }
    }
}
