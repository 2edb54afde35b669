use tessera_proto::client::{LeaveReason, LogOut, command::Action, server_message::Body};
use tessera_tests::{Host, Message, Setup, TICK_MS, TestWorld};
use tessera_world::{Cell, Grid, SUBCELLS_PER_CELL};
use tessera_zone_node::core::Event;

use crate::{split_at_64, two_nodes};

const RANGE_CELLS: u32 = 5;

/// A corridor through the watcher's cell is the monster's only way between its two ends, so
/// sooner or later it crosses the whole view on one motion.
fn check_crossing(dx: i32, dy: i32, as_ghost: bool) {
    let watcher_cell = Cell::new(48, 48);
    let home = watcher_cell.offset(-20 * dx, -20 * dy);
    let is_in_corridor = |cell: Cell| {
        let (x, y) = (cell.x - watcher_cell.x, cell.y - watcher_cell.y);
        (x * dy - y * dx).abs() <= (dx * dy).abs() && cell.reach(watcher_cell) <= 20
    };
    let world = TestWorld::on(&Grid::from_fn(96, 96, is_in_corridor), RANGE_CELLS)
        .add(
            "monsters.toml",
            "runner = { name = 'Runner', speed = 5, wander_range = 200, wander_seconds = 15 }",
        )
        .monster_at("runner", home)
        .monster_at("statue", watcher_cell.offset(2 * dx, 2 * dy));
    let mut cluster = Setup::new(world.load(), 2)
        .place(|_, column, row| if as_ghost && (column, row) != (1, 1) { 2 } else { 1 })
        .start();
    let runner =
        cluster.bodies().values().find(|body| body.motion.end() == home.centre()).unwrap().id;

    // The first view is complete without any input.
    let watcher = cluster.enter_at("Watcher", watcher_cell.x, watcher_cell.y);
    assert_eq!(cluster.view_of(watcher).len(), 2);
    cluster.assert_true_view(watcher);
    // It keeps the runner awake.
    cluster.enter_at("Keeper", home.x, home.y);
    let far_end = watcher_cell.offset(20 * dx, 20 * dy);
    cluster.enter_at("Other", far_end.x, far_end.y);
    assert_eq!(cluster.owners_of(runner)[0].0 != cluster[watcher].mirror.node().unwrap(), as_ghost);

    let along = |point: tessera_world::Point| {
        (point.cell().x - watcher_cell.x) * dx + (point.cell().y - watcher_cell.y) * dy
    };
    let beyond = 8 * (dx.abs() + dy.abs());
    cluster.run_until("the runner set off across the view", |cluster| {
        let motion = &cluster.bodies()[&runner].motion;
        along(motion.start) < -beyond && along(motion.end()) > beyond
    });
    let motion = cluster.bodies()[&runner].motion.clone();
    let is_in_range = |time_ms: &u64| {
        motion.position_at(*time_ms).reach(watcher_cell.centre())
            <= RANGE_CELLS * SUBCELLS_PER_CELL as u32
    };
    let in_range: Vec<u64> = (motion.start_ms..motion.end_ms()).filter(is_in_range).collect();
    cluster[watcher].view_events.clear();
    cluster.run_ms(in_range[in_range.len() - 1] + 4 * TICK_MS - cluster.now_ms);
    assert_eq!(cluster.bodies()[&runner].motion, motion, "no other motion was published");

    let (enters, leaves) = cluster[watcher].sightings(runner);
    assert_eq!((enters.len(), leaves.len()), (1, 1));
    for (heard_ms, crossed_ms) in
        [(enters[0], in_range[0]), (leaves[0], in_range[in_range.len() - 1])]
    {
        // Two hops of 1 ms lie between the node and the client.
        assert!(
            (crossed_ms..=crossed_ms + TICK_MS + 2).contains(&heard_ms),
            "{heard_ms} for {crossed_ms}"
        );
    }
}

#[test]
fn v1_a_monster_crosses_the_view_of_a_player_who_never_moves() {
    for (dx, dy) in [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)] {
        check_crossing(dx, dy, false);
        check_crossing(dx, dy, true);
    }
}

#[test]
fn the_view_is_a_square_that_reaches_across_a_node_edge() {
    let cells = [(50, 20), (49, 20), (70, 30), (70, 31), (71, 20)];
    let world = cells.iter().fold(TestWorld::open(128, 64, 10), |world, &(x, y)| {
        world.monster_at("statue", Cell::new(x, y))
    });
    let mut cluster = split_at_64(world).start();
    let ada = cluster.enter_at("Ada", 60, 20);
    let mut seen =
        Vec::from_iter(cluster[ada].mirror.entities().map(|entity| entity.motion.end().cell()));
    seen.sort();
    assert_eq!(seen, [Cell::new(50, 20), Cell::new(60, 20), Cell::new(70, 30)]);
}

#[test]
fn each_space_has_its_own_range_and_its_own_entities() {
    let world = TestWorld::open(64, 64, 5)
        .add("world.toml", "spaces.cave = { map = 'field.map', view_range = 20 }")
        .add("spawners.toml", "deep = { monster = 'statue', count = 1, space = 'cave', area = { x = 25, y = 10, width = 1, height = 1 } }")
        .monster_at("statue", Cell::new(25, 10));
    let mut cluster = Setup::new(world.load(), 1).start();
    let ada = cluster.enter_at("Ada", 10, 10);
    let position = Some(Cell::new(10, 10).centre().into());
    cluster.store_character(
        "Bo",
        tessera_proto::stored::CharacterState {
            space: "cave".into(),
            position,
            ..Default::default()
        },
    );
    let bo = cluster.enter("Bo");
    assert_eq!((cluster.view_of(ada).len(), cluster.view_of(bo).len()), (1, 2));
    cluster.assert_true_view(bo);
}

#[test]
fn a_leave_says_why() {
    let mut cluster = two_nodes().start();
    let [ada, bo, cy] =
        [("Ada", 60), ("Bo", 66), ("Cy", 68)].map(|(name, x)| cluster.enter_at(name, x, 20));
    cluster.walk(bo, 90, 20);
    cluster.perform(cy, Action::LogOut(LogOut {}));
    cluster.run_ms(4 * TICK_MS);
    let leaves = cluster[ada].messages.iter().filter_map(|(_, body)| {
        if let Body::Leave(leave) = body { Some((leave.entity, leave.reason())) } else { None }
    });
    let expected = [
        (cluster.entity_of(bo), LeaveReason::OutOfRange),
        (cluster.entity_of(cy), LeaveReason::Gone),
    ];
    assert_eq!(Vec::from_iter(leaves), expected);
}

#[test]
fn a_quiet_world_sends_nothing_but_pings() {
    let mut cluster = two_nodes().start();
    let ada = cluster.enter_at("Ada", 60, 20);
    cluster.enter_at("Bo", 66, 20);
    cluster.run_ms(1000);
    cluster[ada].messages.clear();
    cluster.run_ms(10_000);
    assert!(matches!(cluster[ada].messages[..], [(_, Body::Ping(_)), (_, Body::Ping(_))]));
}

#[test]
fn a_broken_link_is_repaired_by_a_snapshot() {
    let mut cluster = two_nodes().start();
    let [ada, bo, cy] =
        [("Ada", 60), ("Bo", 66), ("Cy", 68)].map(|(name, x)| cluster.enter_at(name, x, 20));
    cluster.run_ms(200);
    cluster.network.hold(Host::Zone(2), Host::Zone(1));
    cluster.walk(bo, 66, 24);
    cluster.perform(cy, Action::LogOut(LogOut {}));
    cluster.run_ms(200);
    cluster.unlink(Host::Zone(1), 2);
    cluster.network.release_all();
    cluster.link(Host::Zone(1), 2);
    cluster.run_ms(4000);
    cluster.assert_true_view(ada);
    assert!(cluster[ada].sightings(cluster.entity_of(bo)).1.is_empty());
}

#[test]
fn monsters_wander_near_home_and_sleep_when_nobody_is_near() {
    let mut cluster =
        split_at_64(TestWorld::open(128, 64, 10).monster_at("rat", Cell::new(66, 20))).start();
    let rat = *cluster.bodies().keys().next().unwrap();
    let idle_timers = cluster.zones[&2].stats().timers;
    cluster.run_ms(10_000);
    assert_eq!(cluster.bodies()[&rat].motion.revision, 0);

    // A ghost wakes it too, and however short its routes, they come from a pathfind node.
    cluster.network.log = Some(Vec::new());
    let ada = cluster.enter_at("Ada", 60, 20);
    for _ in 0..100 {
        cluster.run_ms(200);
        assert!(cluster.bodies()[&rat].motion.end().cell().reach(Cell::new(66, 20)) <= 12);
    }
    assert!(cluster.bodies()[&rat].motion.revision >= 5);
    assert!(
        cluster
            .network
            .log
            .iter()
            .flatten()
            .any(|(_, _, message)| matches!(message, Message::Zone(Event::Paths(_))))
    );

    cluster.perform(ada, Action::LogOut(LogOut {}));
    cluster.run_ms(15_000);
    assert_eq!(cluster.zones[&2].stats().timers, idle_timers);
}
