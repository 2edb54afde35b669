//! What a zone node or a gateway gives up when it cannot keep its tick.

use std::time::Duration;

use tessera_proto::{
    client::{ResultCode, server_message::Body},
    cluster::Holding,
    stored::CharacterState,
};
use tessera_tests::{Cluster, Setup, TICK_MS, TestWorld, Who};
use tessera_world::Cell;
use tessera_zone_node::core::LoadLevel;

use super::{arena, events};
use crate::two_nodes;

/// Node 1 works this long in each tick, until it has that load level.
fn work_until(cluster: &mut Cluster, work_ms: u64, level: LoadLevel) {
    cluster.work_per_tick.insert(1, Duration::from_millis(work_ms));
    cluster.run_until("the load level changed", |it| it.zones[&1].stats().load_level == level);
}

fn overload_for_good(cluster: &mut Cluster) {
    work_until(cluster, 60, LoadLevel::Overloaded);
    cluster.work_per_tick.insert(1, Duration::from_millis(30));
}

fn start_entering_at(cluster: &mut Cluster, name: &str, x: i32) -> Who {
    let position = Some(Cell::new(x, 20).centre().into());
    let state = CharacterState { space: "field".into(), position, ..CharacterState::default() };
    cluster.store_character(name, state);
    cluster.start_entering(1, name)
}

fn place_in_queue(cluster: &Cluster, who: Who) -> Option<u32> {
    cluster[who].messages.iter().rev().find_map(|(_, body)| match body {
        Body::Queued(queued) => Some(queued.place),
        _ => None,
    })
}

#[test]
fn under_overload_far_updates_wait_a_little_and_near_ones_do_not() {
    let mut cluster = Setup::new(TestWorld::open(64, 64, 20).load(), 1).start();
    let [ada, near, far] =
        [("Ada", 10), ("Near", 14), ("Far", 26)].map(|(name, x)| cluster.enter_at(name, x, 20));
    let longest_delay_ms = |cluster: &mut Cluster, who: Who| {
        let delays = [22, 18].repeat(4).into_iter().map(|y| {
            let (id, x) = (cluster.entity_of(who), cluster.position_of(who).cell().x);
            let number = cluster.set_off(who, x, y);
            cluster.result(who, number);
            let (told_ms, goal) = (cluster.now_ms, Cell::new(x, y).centre());
            cluster.run_until("Ada saw it", |it| {
                it[ada].mirror.entity(id).unwrap().motion.end() == goal
            });
            let delay_ms = cluster.now_ms - told_ms;
            cluster.run_ms(4 * TICK_MS - delay_ms);
            delay_ms / TICK_MS * TICK_MS
        });
        delays.max().unwrap()
    };
    assert_eq!([near, far].map(|who| longest_delay_ms(&mut cluster, who)), [0, 0]);
    overload_for_good(&mut cluster);
    assert_eq!([near, far].map(|who| longest_delay_ms(&mut cluster, who)), [0, 150]);
    cluster.run_ms(3000);
    cluster.assert_true_view(ada);
}

#[test]
fn under_overload_monsters_decide_less_often() {
    let world = arena()
        .add("monsters.toml", "flea = { skills = ['jab'], sight = 3, wander_range = 0 }")
        .monster_at("flea", Cell::new(21, 20));
    let mut cluster = Setup::new(world.load(), 1).start();
    let ada = cluster.enter_at("Ada", 20, 20);
    let bites = |cluster: &mut Cluster| {
        cluster.run_ms(1000);
        cluster[ada].messages.clear();
        cluster.run_ms(4000);
        events(cluster, ada, cluster.entity_of(ada)).len()
    };
    let at_ease = bites(&mut cluster);
    overload_for_good(&mut cluster);
    assert!(at_ease >= 8);
    assert_eq!(bites(&mut cluster), at_ease / 2);
}

#[test]
fn log_ins_to_a_full_node_wait_in_order_and_nobody_else_does() {
    let mut cluster = two_nodes().start();
    let ada = cluster.enter_at("Ada", 10, 20);
    work_until(&mut cluster, 60, LoadLevel::Full);
    cluster.run_ms(500);
    let [bo, cy, di] = ["Bo", "Cy", "Di"].map(|name| start_entering_at(&mut cluster, name, 12));
    cluster.run_ms(2000);
    assert_eq!([bo, cy, di].map(|who| place_in_queue(&cluster, who)), [1, 2, 3].map(Some));
    assert_eq!(cluster.zones[&1].stats().players, 1);

    let elsewhere = cluster.enter_at("Ed", 100, 20);
    cluster.close(ada);
    let back = cluster.enter("Ada");
    assert_eq!([elsewhere, back].map(|who| place_in_queue(&cluster, who)), [None, None]);

    cluster.close(bo);
    cluster.run_ms(2000);
    assert_eq!([cy, di].map(|who| place_in_queue(&cluster, who)), [1, 2].map(Some));
    work_until(&mut cluster, 10, LoadLevel::Overloaded);
    cluster.run_ms(1000);
    [cy, di].into_iter().for_each(|who| cluster.assert_true_view(who));
    assert_eq!(cluster.zones[&1].stats().players, 3);
}

#[test]
fn those_who_wait_follow_their_zone_to_another_node() {
    let mut cluster = two_nodes().start();
    work_until(&mut cluster, 60, LoadLevel::Full);
    cluster.run_ms(500);
    let ada = start_entering_at(&mut cluster, "Ada", 12);
    cluster.run_until("she waited", |cluster| place_in_queue(cluster, ada).is_some());
    let [one, two] = cluster.setup.holdings.clone().try_into().unwrap();
    cluster.place(vec![Holding { node: 1, zones: two }, Holding { node: 2, zones: one }]);
    cluster.run_until("she entered", |cluster| cluster[ada].mirror.is_complete());
    assert_eq!(cluster[ada].mirror.node(), Some(2));
}

#[test]
fn those_who_wait_for_a_node_that_dies_enter_another() {
    let mut cluster = two_nodes().start();
    work_until(&mut cluster, 60, LoadLevel::Full);
    cluster.run_ms(500);
    let ada = start_entering_at(&mut cluster, "Ada", 12);
    cluster.run_until("she waited", |cluster| place_in_queue(cluster, ada).is_some());
    cluster.kill_node(1);
    cluster.run_until("she entered", |cluster| cluster[ada].mirror.is_complete());
    assert_eq!(cluster[ada].mirror.node(), Some(2));
}

#[test]
fn a_gateway_with_no_time_to_write_to_all_still_answers_at_once_and_merges_the_rest() {
    let mut cluster = Setup::new(TestWorld::open(64, 64, 20).load(), 1).start();
    let (ada, bo) = (cluster.enter_at("Ada", 10, 20), cluster.enter_at("Bo", 14, 20));
    cluster.run_ms(500);
    cluster.write_shares = Some(0);
    cluster[bo].messages.clear();
    for y in [22, 18, 24] {
        let (sent_ms, number) = (cluster.now_ms, cluster.set_off(ada, 10, y));
        assert_eq!(cluster.result(ada, number).code(), ResultCode::Ok);
        assert!(cluster.now_ms - sent_ms < 2 * TICK_MS);
    }
    assert_eq!(cluster[bo].messages, []);
    cluster.write_shares = Some(1);
    cluster.run_ms(2 * TICK_MS);
    let times = Vec::from_iter(cluster[bo].messages.iter().map(|(time_ms, _)| *time_ms));
    assert_eq!(times, [times[0]; 3]);
}

#[test]
fn a_write_that_is_late_does_not_make_the_next_answer_late() {
    let mut cluster = Setup::new(TestWorld::open(64, 64, 20).load(), 1).start();
    let (ada, bo) = (cluster.enter_at("Ada", 10, 20), cluster.enter_at("Bo", 14, 20));
    cluster.run_ms(500);
    cluster.write_shares = Some(0);
    let number = cluster.set_off(ada, 10, 24);
    cluster.result(ada, number);
    let number = cluster.set_off(bo, 14, 24);
    // The gateway has ticked, and the node is about to.
    cluster.run_ms(TICK_MS - cluster.now_ms % TICK_MS - 1);
    cluster.write_late(1);
    cluster.run_ms(TICK_MS / 2);
    assert!(cluster[bo].results.contains_key(&number));
}
