use tessera_proto::client::{
    Custom, DisconnectReason, MoveTo, Position, ResultCode, Stop, command::Action,
};
use tessera_tests::{Cluster, Host, Setup, TICK_MS, TestWorld, Who};
use tessera_world::{Cell, Grid, Point};

use crate::two_nodes;

fn stop_believing(point: Point) -> Action {
    Action::Stop(Stop { believed: Some(point.into()), facing: None })
}

/// Walls with a gap at alternate ends, so that the way across has many corners.
fn winding() -> Cluster {
    let grid = Grid::from_fn(100, 12, |cell| {
        cell.x % 4 != 2 || cell.y == if cell.x % 8 == 2 { 0 } else { 11 }
    });
    Setup::new(TestWorld::on(&grid, 10).load(), 2).start()
}

fn revision(cluster: &Cluster, who: Who) -> u32 {
    cluster[who].mirror.player().unwrap().motion.revision
}

#[test]
fn a_short_walk_needs_no_pathfind_node() {
    let mut cluster = two_nodes().start();
    cluster.network.hold(Host::Zone(1), Host::Pathfinder);
    let ada = cluster.enter_at("Ada", 10, 10);
    cluster.walk(ada, 30, 15);
    assert_eq!(revision(&cluster, ada), 1);
}

#[test]
fn a_long_route_comes_a_stretch_at_a_time_and_the_walker_never_pauses() {
    let mut cluster = winding();
    let ada = cluster.enter_at("Ada", 0, 0);
    cluster.set_off(ada, 99, 0);
    cluster.run_until("it set off", |cluster| revision(cluster, ada) == 1);
    while cluster.position_of(ada).cell() != Cell::new(99, 0) {
        let motion = &cluster[ada].mirror.player().unwrap().motion;
        assert!(motion.corners.len() <= 16 && cluster.now_ms < motion.end_ms());
        cluster.run_ms(TICK_MS);
    }
    assert!(revision(&cluster, ada) > 5);
    assert_eq!(cluster[ada].nodes(), [1, 2]);
}

#[test]
fn without_a_route_a_player_waits_and_a_late_one_is_dropped() {
    let mut cluster = winding();
    let ada = cluster.enter_at("Ada", 0, 0);
    cluster.network.hold(Host::Pathfinder, Host::Zone(1));
    let number = cluster.set_off(ada, 99, 0);
    assert_eq!(cluster.result(ada, number).code(), ResultCode::Ok);
    cluster.run_ms(3000);
    assert_eq!(revision(&cluster, ada), 0);
    cluster.walk(ada, 0, 5);
    cluster.network.release_all();
    cluster.run_ms(3000);
    assert_eq!(cluster.position_of(ada), Cell::new(0, 5).centre());
}

#[test]
fn a_goal_out_of_reach_gives_the_nearest_cell() {
    let grid = Grid::from_fn(100, 10, |cell| cell.x != 50);
    let mut cluster = Setup::new(TestWorld::on(&grid, 10).load(), 1).start();
    let ada = cluster.enter_at("Ada", 5, 5);
    for (goal, end) in [((90, 2), (49, 2)), ((50, 7), (49, 7))] {
        cluster.set_off(ada, goal.0, goal.1);
        cluster.run_ms(12_000);
        assert_eq!(cluster.position_of(ada).cell(), Cell::new(end.0, end.1));
    }
}

#[test]
fn a_stop_gives_the_true_position_and_sets_the_facing() {
    let mut cluster = two_nodes().start();
    let [ada, bo] = [("Ada", 58), ("Bo", 66)].map(|(name, x)| cluster.enter_at(name, x, 20));
    cluster.set_off(ada, 58, 40);
    cluster.run_ms(730);
    let number = cluster.command(
        ada,
        Action::Stop(Stop { believed: Some(cluster.position_of(ada).into()), facing: Some(180) }),
    );
    let result = cluster.result(ada, number);
    cluster.run_ms(1000);
    assert_eq!(
        (result.code(), result.position),
        (ResultCode::Ok, Some(cluster.position_of(ada).into()))
    );
    let seen = &cluster[bo].mirror.entity(cluster.entity_of(ada)).unwrap().motion;
    assert_eq!((seen.end(), seen.facing), (cluster.position_of(ada), 180));
}

#[test]
fn bad_commands_get_a_code_and_change_nothing() {
    let mut cluster = two_nodes().start();
    let ada = cluster.enter_at("Ada", 10, 10);
    let move_to = |x, y| Action::MoveTo(MoveTo { destination: Some(Position { x, y, z: 0 }) });
    let cases = [
        (move_to(-1, 0), ResultCode::OffMap),
        (move_to(128 * 256, 0), ResultCode::OffMap),
        (move_to(i32::MAX, i32::MIN), ResultCode::OffMap),
        (Action::MoveTo(MoveTo::default()), ResultCode::Malformed),
        (Action::Stop(Stop { believed: None, facing: Some(360) }), ResultCode::Malformed),
        (stop_believing(Point::new(i32::MIN, i32::MAX)), ResultCode::Corrected),
        (Action::Custom(Custom::default()), ResultCode::UnknownCommand),
    ];
    for (action, code) in cases {
        assert_eq!(cluster.perform(ada, action), code);
    }
    assert_eq!(revision(&cluster, ada), 0);
}

#[test]
fn false_claims_are_corrected_and_then_banished() {
    for claimed in [Cell::new(100, 50).centre(), Point::new(-1, 128)] {
        let mut setup = two_nodes();
        setup.zone.claim_strikes = 3;
        let mut cluster = setup.start();
        let ada = cluster.enter_at("Ada", 0, 0);
        for _ in 0..3 {
            assert_eq!(cluster[ada].disconnect, None);
            let number = cluster.command(ada, stop_believing(claimed));
            let result = cluster.result(ada, number);
            assert_eq!(
                (result.code(), result.position),
                (ResultCode::Corrected, Some(Cell::new(0, 0).centre().into()))
            );
        }
        cluster.run_ms(200);
        let disconnect = cluster[ada].disconnect.clone().unwrap();
        assert_eq!((disconnect.reason(), disconnect.retry), (DisconnectReason::Banished, false));
    }
}

#[test]
fn honest_lag_never_counts() {
    let mut setup = two_nodes();
    setup.zone.claim_strikes = 1;
    let mut cluster = setup.start();
    let ada = cluster.enter_at("Ada", 40, 20);
    for goal_x in [110, 10, 110, 10] {
        // Behind: the stop was sent eight seconds ago, perhaps to another node.
        cluster.set_off(ada, goal_x, 20);
        cluster.run_ms(1000);
        let believed = cluster.position_of(ada);
        cluster.run_ms(8000);
        assert_eq!(cluster.perform(ada, stop_believing(believed)), ResultCode::Corrected);

        // Ahead: a move and a stop that were sent seconds apart arrive together.
        let here = cluster.position_of(ada).cell();
        cluster.set_off(ada, here.x, 60);
        assert_eq!(
            cluster.perform(ada, stop_believing(Cell::new(here.x, 50).centre())),
            ResultCode::Corrected
        );
    }
    cluster.run_ms(200);
    assert_eq!(cluster[ada].disconnect, None);
}
