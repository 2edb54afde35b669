use tessera_proto::{
    client::{DisconnectReason, LogOut, Stop, command::Action},
    stored::CharacterState,
};
use tessera_tests::{Host, Setup, TestWorld};
use tessera_world::{Cell, Grid};

use crate::{population, two_nodes};

#[test]
fn a_character_comes_back_as_it_logged_out() {
    let mut cluster = two_nodes().start();
    let ada = cluster.enter_at("Ada", 60, 20);
    cluster.set_off(ada, 100, 50);
    cluster.run_ms(4321);
    cluster.perform(ada, Action::Stop(Stop { believed: None, facing: Some(200) }));
    cluster.perform(ada, Action::LogOut(LogOut {}));
    cluster.run_until("it was told", |cluster| !cluster[ada].is_open);
    assert_eq!(cluster[ada].disconnect.as_ref().unwrap().reason(), DisconnectReason::LoggedOut);

    let again = cluster.enter("Ada");
    assert_eq!(cluster.position_of(again), cluster.position_of(ada));
    assert_eq!(cluster[again].mirror.player().unwrap().motion.facing, 200);
    assert_ne!(cluster.entity_of(again), cluster.entity_of(ada));
}

#[test]
fn a_dropped_player_lingers() {
    let mut cluster = two_nodes().start();
    let ada = cluster.enter_at("Ada", 10, 10);
    cluster.close(ada);
    cluster.run_ms(29_900);
    assert_eq!(population(&cluster).0, 1);
    cluster.run_ms(300);
    assert_eq!(population(&cluster).0, 0);
}

#[test]
fn a_crash_loses_at_most_two_seconds_and_no_connection() {
    for walked_ms in (3000..5000).step_by(170) {
        let mut cluster = two_nodes().start();
        let ada = cluster.enter_at("Ada", 5, 20);
        cluster.set_off(ada, 35, 20);
        cluster.run_ms(walked_ms);
        let reached = cluster.position_of(ada);
        cluster.kill_node(1);
        let successor = cluster.start_node(cluster.setup.holdings[0].clone());
        cluster.run_until("it was back", |cluster| cluster[ada].nodes() == [1, successor]);
        assert!((0..=2 * 5 * 256).contains(&(reached.x - cluster.position_of(ada).x)));
        cluster.walk(ada, 70, 20);
    }
}

#[test]
fn a_node_that_was_replaced_commits_nothing() {
    let mut cluster = two_nodes().start();
    let ada = cluster.enter_at("Ada", 5, 20);
    // It does not hear that it is dead, and walks its copy on.
    cluster.network.hold(Host::Database, Host::Zone(1));
    cluster.set_off(ada, 35, 20);
    cluster.run_ms(100);
    let successor = cluster.start_node(cluster.setup.holdings[0].clone());
    cluster.run_ms(5000);
    assert_eq!(cluster[ada].nodes(), [1, successor]);
    let position = cluster.position_of(ada);
    assert!(position.cell().x < 7);

    cluster.perform(ada, Action::LogOut(LogOut {}));
    cluster.network.release_all();
    cluster.run_ms(3000);
    assert!(!cluster.zones.contains_key(&1));
    let again = cluster.enter("Ada");
    assert_eq!(cluster.position_of(again), position);
}

#[test]
fn a_node_that_is_told_to_stop_saves_everyone_first() {
    let mut cluster = Setup::new(TestWorld::open(64, 64, 10).load(), 1).start();
    let ada = cluster.enter_at("Ada", 5, 20);
    cluster.walk(ada, 7, 21);
    cluster.stop_node(1);
    cluster.run_until("it stopped", |cluster| cluster.zones.is_empty());
    cluster.start_node(cluster.setup.holdings[0].clone());
    let again = cluster.enter("Ada");
    assert_eq!(cluster.position_of(again), Cell::new(7, 21).centre());
}

#[test]
fn people_play_on_while_the_database_is_away() {
    let mut cluster = two_nodes().start();
    let ada = cluster.enter_at("Ada", 5, 20);
    cluster.network.hold(Host::Zone(1), Host::Database);
    cluster.walk(ada, 90, 20);
    assert_eq!(
        cluster.zones[&1].stats().jobs_in_flight,
        3,
        "a checkpoint, a heartbeat and an expiry"
    );
    cluster.network.release_all();
    cluster.run_ms(300);
    assert_eq!(cluster[ada].nodes(), [1, 2]);
}

#[test]
fn a_character_saved_in_a_place_that_is_gone_appears_on_firm_ground() {
    let grid = Grid::from_fn(40, 40, |cell| cell.x < 20);
    let mut cluster = Setup::new(TestWorld::on(&grid, 10).load(), 2).start();
    for (name, x) in [("Walled", 30), ("Beyond", 500)] {
        let who = cluster.enter_at(name, x, 7);
        assert_eq!(cluster.position_of(who), Cell::new(19, 7).centre());
    }
    let character = cluster
        .store_character("Lost", CharacterState { space: "atlantis".into(), ..Default::default() });
    let lost = cluster.enter("Lost");
    assert_eq!(cluster.position_of(lost).cell(), cluster.setup.world.start_of(character).1);
}
