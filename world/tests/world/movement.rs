use std::collections::{BTreeMap, VecDeque};

use fastrand::Rng;
use tessera_world::{
    Area, Cell, Grid, Movement,
    path::{OverBudget, Search, TICK_BUDGET, Terrain},
};

use crate::{assert_legal, find, pairs, random_grid};

#[track_caller]
fn check_route(movement: Movement, picture: &str, corners: &[(i32, i32)]) {
    let (start, goal) = (find(picture, &['S']), find(picture, &['G']));
    let route = Search::new(movement).route(&Terrain::new(Grid::from_ascii(picture)), start, goal);
    assert_eq!(pairs(&route.unwrap().corners), corners);
}

/// The fewest steps to every reachable cell.
pub fn steps_from(grid: &Grid, movement: Movement, start: Cell) -> BTreeMap<Cell, u32> {
    let (mut steps, mut queue) = (BTreeMap::from([(start, 0)]), VecDeque::from([start]));
    while let Some(cell) = queue.pop_front() {
        for next in Area::around(cell, 1).cells() {
            let is_allowed = movement != Movement::FourWay || next.x == cell.x || next.y == cell.y;
            if is_allowed && grid.can_step(cell, next) && !steps.contains_key(&next) {
                steps.insert(next, steps[&cell] + 1);
                queue.push_back(next);
            }
        }
    }
    steps
}

#[test]
fn a_four_way_route_takes_no_needless_stairs() {
    check_route(Movement::FourWay, "S..\n...\n..G", &[(0, 0), (2, 0), (2, 2)]);
    let picture = "
        S.####
        ...###
        ....##
        .....#
        #....G";
    check_route(Movement::FourWay, picture, &[(0, 0), (0, 3), (4, 3), (4, 4), (5, 4)]);
}

#[test]
fn an_any_angle_route_turns_only_at_walls() {
    check_route(Movement::AnyAngle, "S....\n.....\n....G", &[(0, 0), (4, 2)]);
    let picture = "
        S.......
        ........
        ######..
        ######.G";
    check_route(Movement::AnyAngle, picture, &[(0, 0), (6, 1), (7, 3)]);
}

#[test]
fn four_way_routes_are_shortest() {
    let mut search = Search::new(Movement::FourWay);
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let terrain = Terrain::new(random_grid(rng));
        let (grid, start) = (terrain.grid(), terrain.grid().area().random_cell(rng));
        let steps = steps_from(grid, Movement::FourWay, start);
        for _ in 0..30 {
            let goal = grid.area().random_cell(rng);
            let Some(route) = search.route(&terrain, start, goal) else { break };
            let end = terrain.nearest_in_region(goal, terrain.region(start).unwrap());
            assert_eq!((route.corners[0], route.corners.last()), (start, Some(&end)));
            assert_eq!(route.length(), f64::from(steps[&end]), "seed {seed}: {route:?}");
            assert_legal(grid, &route.corners);
            assert!(route.corners.array_windows().all(|[a, b]| (a.x == b.x) != (a.y == b.y)));
            assert!(route.corners.array_windows().all(|[a, _, c]| a.x != c.x && a.y != c.y));
        }
    }
}

#[test]
fn any_angle_routes_have_room_and_are_no_longer() {
    let (mut search, mut eight_way) = (Search::new(Movement::AnyAngle), Search::default());
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let terrain = Terrain::new(random_grid(rng));
        for _ in 0..20 {
            let [start, goal] = [(); 2].map(|()| terrain.grid().area().random_cell(rng));
            let Some(route) = search.route(&terrain, start, goal) else { continue };
            let plain = eight_way.route(&terrain, start, goal).unwrap();
            assert_eq!(
                (route.corners[0], route.corners.last(), route.reached),
                (start, plain.corners.last(), plain.reached)
            );
            assert!(route.length() <= plain.length() + 1e-9, "seed {seed}: {route:?}");
            for [a, b] in route.corners.array_windows() {
                assert!(a != b && terrain.grid().line_has_room(a.centre(), b.centre()), "{seed}");
            }
        }
    }
}

#[test]
fn every_movement_keeps_to_the_budget() {
    let wall = Area { x: 1024, y: 1014, width: 1, height: 21 };
    let terrain = Terrain::new(Grid::from_fn(2048, 2048, |cell| !wall.contains(cell)));
    let (start, goal) = (Cell::new(1008, 1024), Cell::new(1040, 1024));
    for movement in [Movement::FourWay, Movement::AnyAngle] {
        let mut search = Search::new(movement);
        assert_eq!(search.route_within(&terrain, start, goal, 100), Err(OverBudget));
        let within = search.route_within(&terrain, start, goal, TICK_BUDGET);
        assert_eq!(within, Ok(Search::new(movement).route(&terrain, start, goal)));
    }
}
