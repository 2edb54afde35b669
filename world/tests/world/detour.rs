use std::cell::Cell as Counter;

use fastrand::Rng;
use tessera_world::{Area, Cell, Grid, Movement, path::Detour};

use crate::{assert_legal, cells_along, find, movement::steps_from, pairs, random_grid};

/// From `S` to beside `G`, which is held, as is each `o`.
#[track_caller]
fn check_chase(picture: &str, corners: &[(i32, i32)], reached: bool) {
    let (grid, bodies) = (Grid::from_ascii(picture), picture.replace(['o', 'G', 'S'], "#"));
    let (start, goal, free) =
        (find(picture, &['S']), find(picture, &['G']), Grid::from_ascii(&bodies));
    let is_held = |cell| !free.is_walkable(cell);
    let route = Detour::default().find(&grid, Movement::EightWay, start, goal, true, 20, is_held);
    assert_eq!((&pairs(&route.corners)[..], route.reached), (corners, reached));
}

#[test]
fn a_blocked_corridor_is_gone_round() {
    let picture = "
        S.o.G
        .###.
        .....";
    check_chase(picture, &[(0, 0), (0, 2), (4, 2), (4, 1)], true);
    check_chase("S.\n.G", &[(0, 0)], true);
    check_chase("S#\n.G", &[(0, 0), (0, 1)], true);
}

#[test]
fn a_surrounded_goal_is_waited_for_on_the_nearest_cell() {
    check_chase("...ooo\nS..oGo\n...ooo", &[(0, 1), (2, 1)], false);
    check_chase(".....\n.ooo.\n.oGoS\n.ooo.\n.....", &[(4, 2)], false);
}

#[test]
fn a_goal_that_is_surrounded_or_far_floods_no_ground() {
    let (grid, start) = (Grid::from_fn(600, 600, |_| true), Cell::new(300, 300));
    for goal in [Cell::new(306, 303), Cell::new(350, 300), Cell::new(i32::MIN, i32::MIN)] {
        let looks = Counter::new(0);
        let is_held = |cell: Cell| {
            looks.set(looks.get() + 1);
            cell.reach(goal) <= 1
        };
        let route =
            Detour::default().find(&grid, Movement::EightWay, start, goal, true, 20, is_held);
        assert!(!route.reached && looks.get() < 1200, "{goal:?}: {looks:?}");
    }
}

#[test]
fn detours_agree_with_a_flood() {
    let mut detour = Detour::default();
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        let whole = random_grid(rng);
        let (width, height) = (whole.width().min(24), whole.height().min(24));
        let grid = Grid::from_fn(width, height, |cell| whole.is_walkable(cell));
        let start = grid.area().random_cell(rng);
        if !grid.is_walkable(start) {
            continue;
        }
        let goal = Area::around(start, 8).random_cell(rng);
        let (crowd, held_percent) = (rng.u32(..4), rng.u8(..30));
        let free = Grid::from_fn(width, height, |cell| {
            let is_held = cell.reach(goal) < crowd || rng.u8(..100) < held_percent;
            cell == start || grid.is_walkable(cell) && !is_held
        });
        let movement = [Movement::FourWay, Movement::EightWay, Movement::AnyAngle][rng.usize(..3)];
        let (beside, limit) = (rng.bool(), rng.u16(..20));
        let is_held = |cell| cell == start || !free.is_walkable(cell);
        let route = detour.find(&grid, movement, start, goal, beside, limit, is_held);

        let arrives = |cell| cell == goal || beside && grid.can_step(cell, goal);
        let rank = |cell: Cell, steps: u32| {
            let distance = (cell.x - goal.x).pow(2) + (cell.y - goal.y).pow(2);
            (if arrives(cell) { 0 } else { distance }, steps)
        };
        let within = steps_from(&free, movement, start).into_iter();
        let within = within.filter(|&(_, steps)| steps <= limit.into());
        let best = within.map(|(cell, steps)| rank(cell, steps)).min().unwrap();
        let cells = cells_along(&route.corners);
        let found = rank(*cells.last().unwrap(), cells.len() as u32 - 1);
        assert_eq!((cells[0], found, route.reached), (start, best, best.0 == 0), "seed {seed}");
        assert_legal(&free, &route.corners);
    }
}
