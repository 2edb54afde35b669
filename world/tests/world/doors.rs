use fastrand::Rng;
use tessera_world::{
    Area, Cell, Grid, Movement,
    path::{Search, TICK_BUDGET, Terrain},
};

use crate::{pairs, random_grid};

/// Doors that may overlap, cover walls, or reach off the map.
pub fn random_terrain(rng: &mut Rng) -> Terrain {
    let grid = random_grid(rng);
    let doors = (0..rng.u8(..10)).map(|_| {
        let Cell { x, y } = grid.area().random_cell(rng).offset(-1, -1);
        let long_max = if rng.bool() { 5 } else { 80 };
        let (long, short) = (rng.u16(1..long_max), rng.u16(1..4));
        let (width, height) = if rng.bool() { (long, short) } else { (short, long) };
        Area { x, y, width, height }
    });
    let doors = doors.collect();
    Terrain::with_doors(grid, doors)
}

/// One door, or all at once.
pub fn move_doors(terrain: &mut Terrain, rng: &mut Rng) {
    let count = terrain.doors().len();
    match count > 0 && rng.bool() {
        true => terrain.set_door_closed(rng.usize(..count), rng.bool()),
        false => terrain.set_closed_doors((0..count).filter(|_| rng.bool())),
    }
}

#[test]
fn a_route_goes_round_a_closed_door_or_stops_before_it() {
    let picture = "
        ..+..
        .###.
        ..+..";
    let doors = [0, 2].map(|y| Area { x: 2, y, width: 1, height: 1 });
    let open = Terrain::with_doors(Grid::from_ascii(picture), doors.into());
    let route = |terrain: &Terrain| {
        let route = Search::default().route(terrain, Cell::new(0, 0), Cell::new(4, 0)).unwrap();
        (pairs(&route.corners), route.reached)
    };
    let mut terrain = open.clone();
    terrain.set_door_closed(0, true);
    assert_eq!(route(&terrain), (vec![(0, 0), (0, 2), (4, 2), (4, 0)], true));
    terrain.set_closed_doors([1, 0, 7]);
    assert_eq!(Vec::from_iter(terrain.closed_doors()), [0, 1]);
    assert_eq!(route(&terrain), (vec![(0, 0), (1, 0)], false));
    assert_eq!(route(&open), (vec![(0, 0), (4, 0)], true));
}

#[test]
fn a_closed_door_is_the_same_as_a_wall() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let open = random_terrain(rng);
        let (area, mut terrain) = (open.grid().area(), open.clone());
        for _ in 0..4 {
            move_doors(&mut terrain, rng);
            let closed =
                Vec::from_iter(terrain.closed_doors().map(|door| open.doors()[door].bounds()));
            let walled =
                Terrain::new(Grid::from_fn(area.width.into(), area.height.into(), |cell| {
                    open.grid().is_walkable(cell) && !closed.iter().any(|door| door.contains(cell))
                }));
            assert_eq!(terrain.grid(), walled.grid(), "seed {seed}");

            // A region's name is its terrain's own, but its cell nearest to a corner is not.
            let landmark = |terrain: &Terrain, region: Option<_>| {
                region.map(|region| terrain.nearest_in_region(area.first(), region))
            };
            let [ours, theirs] = [&terrain, &walled].map(|it| landmark(it, it.largest_region()));
            assert_eq!(ours, theirs, "seed {seed}");
            for movement in [Movement::FourWay, Movement::EightWay, Movement::AnyAngle].repeat(4) {
                let [start, goal] = [(); 2].map(|()| area.random_cell(rng));
                let [ours, theirs] = [&terrain, &walled].map(|it| {
                    (landmark(it, it.region(start)), Search::new(movement).route(it, start, goal))
                });
                assert_eq!(ours, theirs, "seed {seed}: {start:?} to {goal:?}");
            }
        }
    }
}

#[test]
fn a_goal_behind_a_closed_door_floods_nothing() {
    let (hut, goal) = (Area::around(Cell::new(1024, 1024), 5), Cell::new(1026, 1024));
    let door = Area { x: hut.x, y: 1024, width: 1, height: 1 };
    let grid = Grid::from_fn(2048, 2048, |cell| {
        door.contains(cell) || cell.reach(Cell::new(1024, 1024)) != 5
    });
    let mut terrain = Terrain::with_doors(grid, vec![door]);
    terrain.set_door_closed(0, true);
    let route = Search::default().route_within(&terrain, Cell::new(1010, 1024), goal, TICK_BUDGET);
    let route = route.unwrap().unwrap();
    assert_eq!((route.corners.last(), route.reached), (Some(&Cell::new(1030, 1024)), false));
}
