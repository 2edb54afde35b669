//! Faults that the simulator found, written out step by step. A seed would stop replaying its fault
//! at the next change to the generator. Each test also asserts that the fault's situation arose.

use tessera_proto::{
    client::{
        Chat, ChatChannel, Drop, ResultCode, UseDoor, UseSkill, command::Action,
        server_message::Body, use_skill::Aim,
    },
    cluster::{Retire, job, outcome::Kind::Beat},
};
use tessera_tests::{Cluster, Host, Message, Setup, TICK_MS, TestWorld, Who};
use tessera_world::{Cell, Grid, Motion};
use tessera_zone_node::core::Event::Outcomes;

use crate::{game::log_out, move_border, split_at_64, two_gateways, two_nodes};

/// Longer than a ghost waits for its next owner to speak.
const PAST_GHOSTS_MS: u64 = 4000;

/// Gives the time.
fn say_hello(cluster: &mut Cluster, who: Who) -> u64 {
    let chat = Chat { channel: ChatChannel::Near.into(), text: "hello".into(), to: String::new() };
    assert_eq!(cluster.perform(who, Action::Chat(chat)), ResultCode::Ok);
    cluster.now_ms
}

/// With any that come in the next moment.
fn lines_heard(cluster: &mut Cluster, who: Who, said_ms: u64) -> usize {
    assert!(cluster.now_ms < said_ms + 1700, "the nodes may have forgotten the line");
    cluster.run_ms(200);
    cluster[who].messages.iter().filter(|(_, body)| matches!(body, Body::ChatLine(_))).count()
}

fn motion_seen(cluster: &Cluster, who: Who, entity: u64) -> Motion {
    cluster[who].mirror.entity(entity).expect("it is in view").motion.clone()
}

/// The client checks for itself that no motion jumps.
#[test]
fn a_motion_does_not_jump_when_its_next_owners_clock_is_behind() {
    let mut cluster = two_gateways().start();
    cluster.read_clock(Host::Zone(1), 3000);
    let bo = cluster.enter_at("Bo", 70, 24);
    let bo = cluster.resume(2, &cluster[bo].resume_token()).unwrap();
    let ada = cluster.enter_at("Ada", 62, 20);
    let entity = cluster.entity_of(ada);
    cluster.set_off(ada, 67, 20);
    cluster.run_ms(400);

    // Bo misses Ada's second motion, which is her last on node 1.
    cluster.unlink(Host::Gateway(2), 2);
    cluster.set_off(ada, 70, 20);
    cluster.run_until("Ada crossed", |cluster| cluster[ada].nodes() == [1, 2]);
    let number = cluster.set_off(ada, 66, 22);
    assert_eq!(cluster.result(ada, number).code(), ResultCode::Ok);
    let first = motion_seen(&cluster, bo, entity);
    assert!(cluster.time_at(Host::Zone(2)) < first.start_ms, "node 2's clock is not behind");

    cluster.link(Host::Gateway(2), 2);
    cluster.run_until("Bo heard", |cluster| motion_seen(cluster, bo, entity) != first);
    let third = motion_seen(&cluster, bo, entity);
    assert_eq!(third.revision, first.revision + 2, "Bo missed no motion");
    assert!(third.start != first.start && third.start_ms > first.start_ms, "{first:?}, {third:?}");
}

/// Two nodes, a coin on the ground at `coin_x`, and a player at `watcher_x` who sees it.
fn watch_a_coin(coin_x: i32, watcher_x: i32) -> (Cluster, u64, Who) {
    let mut cluster = two_nodes().start();
    let ada = cluster.enter_with("Ada", coin_x, 20, &[("gold", 1)]);
    assert_eq!(cluster.perform(ada, Action::Drop(Drop { stack: 0, count: 1 })), ResultCode::Ok);
    log_out(&mut cluster, ada);
    let bo = cluster.enter_at("Bo", watcher_x, 20);
    cluster.run_ms(1000);
    let coin = cluster[bo].mirror.entities().find(|it| it.archetype == "item:gold").unwrap().id;
    (cluster, coin, bo)
}

#[test]
fn ground_items_are_seen_when_their_zone_went_and_came_back_unnoticed() {
    let (mut cluster, coin, bo) = watch_a_coin(62, 70);
    let [(1, first)] = cluster.owners_of(coin)[..] else { panic!("node 1 does not show it") };

    // Node 1 hears nothing of the second placement, from a heartbeat or from its peer.
    cluster.network.hold(Host::Zone(1), Host::Database);
    cluster.unlink(Host::Zone(1), 2);
    let second = move_border(&mut cluster, 32, &[2]);
    cluster.run_ms(500);
    assert_eq!(cluster.owners_of(coin), [(1, first), (2, second)], "both must show it");

    move_border(&mut cluster, 64, &[1, 2]);
    cluster.network.release_all();
    cluster.link(Host::Zone(1), 2);
    cluster.run_ms(PAST_GHOSTS_MS);
    assert!(cluster.view_of(bo).contains(&coin), "the coin has gone from the view");
    cluster.assert_true_view(bo);
}

#[test]
fn ground_items_are_seen_when_a_node_is_sent_them_after_their_zone_has_left_it() {
    let (mut cluster, coin, bo) = watch_a_coin(66, 60);

    // Node 1 gets the zone and asks for its ground, but the answer is slow.
    move_border(&mut cluster, 96, &[1, 2]);
    cluster.run_ms(1);
    cluster.network.hold(Host::Database, Host::Zone(1));
    cluster.run_ms(300);
    assert_eq!(cluster.owners_of(coin), []);
    let third = move_border(&mut cluster, 64, &[2]);
    cluster.run_ms(300);
    assert_eq!(cluster.owners_of(coin), [(2, third)]);

    cluster.network.log = Some(Vec::new());
    cluster.network.release_all();
    cluster.run_ms(1);
    assert!(was_sent_whole(&cluster, coin), "node 1 had not asked for the zone's ground");
    cluster.run_ms(PAST_GHOSTS_MS);
    assert!(cluster.view_of(bo).contains(&coin), "the coin has gone from the view");
    cluster.assert_true_view(bo);
}

/// Whether a heartbeat has brought node 1 the item, and no roster with it.
fn was_sent_whole(cluster: &Cluster, item: u64) -> bool {
    let outcomes = cluster.network.log.iter().flatten().filter_map(|entry| match entry {
        (_, Host::Zone(1), Message::Zone(Outcomes(outcomes))) => Some(outcomes),
        _ => None,
    });
    let wholes = outcomes.flatten().filter_map(|(_, outcome)| match &outcome.kind {
        Some(Beat(beat)) if beat.roster.is_none() => beat.wholes.as_ref(),
        _ => None,
    });
    wholes.flat_map(|it| &it.ground).flat_map(|it| &it.added).any(|it| it.entity == item)
}

/// They meet head on at a border. Each node steers its own walker round the other's last motion, at
/// the same tick, so both keep stepping to the same side.
#[test]
fn two_walkers_do_not_dodge_each_other_for_ever() {
    for speed in [2, 4, 5, 7, 10, 14, 20] {
        let world = TestWorld::open(128, 64, 10)
            .add("world.toml", "bodies = 'solid'")
            .set("classes.toml", &format!("walker = {{ speed = {speed} }}"));
        let mut cluster = split_at_64(world).start();
        let (ada, bo) = (cluster.enter_at("Ada", 60, 20), cluster.enter_at("Bo", 67, 20));
        cluster.run_ms(200);
        cluster.set_off(ada, 67, 20);
        cluster.set_off(bo, 60, 20);
        cluster.run_ms(20_000);
        for (who, goal_x) in [(ada, 67), (bo, 60)] {
            let turns = motion_seen(&cluster, who, cluster.entity_of(who)).revision;
            assert!(turns >= 4, "at speed {speed} they did not mirror each other");
            let goal = Cell::new(goal_x, 20).centre();
            assert_eq!(cluster.position_of(who), goal, "at speed {speed}, after {turns} turns");
        }
    }
}

#[test]
fn no_command_is_skipped_when_a_player_leaves_a_node_and_comes_back_unheard() {
    let mut cluster = two_nodes().start();
    let ada = cluster.enter_at("Ada", 48, 20);
    let entity = cluster.entity_of(ada);
    let [(1, epoch)] = cluster.owners_of(entity)[..] else { panic!("node 1 does not have Ada") };
    [1, 2].into_iter().for_each(|node| cluster.network.hold(Host::Zone(node), Host::Gateway(1)));

    // The gateway sends both commands to node 1. The first misses Ada, and the second finds her.
    let numbers = [(32, 2, 1), (64, 1, 2)].map(|(border_x, node, hand_offs)| {
        move_border(&mut cluster, border_x, &[1, 2]);
        let arrived = [(node, epoch + hand_offs)];
        cluster.run_until("Ada was handed off", |cluster| cluster.owners_of(entity) == arrived);
        let number = cluster.set_off(ada, 48, 20 + hand_offs as i32);
        cluster.run_ms(2 * TICK_MS);
        number
    });
    assert_eq!(cluster[ada].nodes(), [1], "the gateway has heard of a hand-off");

    cluster.network.release(Host::Zone(1), Host::Gateway(1));
    cluster.run_ms(1000);
    let codes = numbers.map(|number| cluster[ada].results.get(&number).map(|it| it.code()));
    assert_eq!(codes, [Some(ResultCode::Ok); 2]);
    assert_eq!(cluster.position_of(ada).cell(), Cell::new(48, 22));
}

#[test]
fn no_line_is_heard_twice_when_a_player_is_handed_straight_back() {
    let mut cluster = two_nodes().start();
    // So far from the border that node 2 is not told of her line.
    let ada = cluster.enter_at("Ada", 38, 20);
    let said_ms = say_hello(&mut cluster, ada);
    move_border(&mut cluster, 32, &[1, 2]);
    cluster.run_until("Ada crossed", |cluster| cluster[ada].nodes() == [1, 2]);

    // Only a node that is stopping hands a player on at once.
    move_border(&mut cluster, 64, &[1, 2]);
    cluster.stop_node(2);
    cluster.run_until("Ada came back", |cluster| cluster[ada].nodes() == [1, 2, 1]);
    assert_eq!(lines_heard(&mut cluster, ada, said_ms), 1);
}

#[test]
fn no_line_is_heard_twice_when_its_node_has_gone_before_a_hand_off() {
    let setup = Setup::new(TestWorld::open(128, 64, 10).load(), 3);
    let place = |_: &str, column, row| {
        if row > 0 {
            3
        } else if column < 2 {
            1
        } else {
            2
        }
    };
    let mut cluster = setup.place(place).start();
    let (ada, bo) = (cluster.enter_at("Ada", 62, 28), cluster.enter_at("Bo", 64, 33));
    cluster.walk(ada, 67, 28);
    cluster.walk(bo, 64, 28);
    let said_ms = say_hello(&mut cluster, bo);
    cluster.set_off(bo, 64, 26);
    cluster.run_until("Bo crossed", |cluster| cluster[bo].nodes().len() == 2);
    cluster.kill_node(3);
    cluster.apply(job::Kind::Retire(Retire { node: 3 }));
    cluster.announce_roster();
    cluster.run_until("node 1 lost its peer", |cluster| cluster.zones[&1].stats().peers == 1);

    cluster.set_off(ada, 69, 28);
    cluster.run_until("Ada crossed", |cluster| cluster[ada].nodes() == [1, 2]);
    assert_eq!(lines_heard(&mut cluster, ada, said_ms), 1);
}

/// A node that has since failed may have told it the line.
#[test]
fn a_hand_off_brings_no_line_from_before_its_client_came() {
    let mut cluster = two_nodes().start();
    let bo = cluster.enter_at("Bo", 66, 20);
    cluster.unlink(Host::Zone(1), 2);
    let said_ms = say_hello(&mut cluster, bo);
    cluster.link(Host::Zone(1), 2);
    let ada = cluster.enter_at("Ada", 62, 20);
    move_border(&mut cluster, 32, &[1, 2]);
    cluster.run_until("Ada crossed", |cluster| cluster[ada].nodes() == [1, 2]);
    assert_eq!([ada, bo].map(|who| lines_heard(&mut cluster, who, said_ms)), [0, 1]);
}

#[test]
fn no_line_is_heard_twice_when_it_reaches_a_node_after_a_client_has_come_back_there() {
    let mut cluster = two_nodes().start();
    let ada = cluster.enter_at("Ada", 62, 20);
    cluster.walk(ada, 67, 20);
    cluster.network.hold(Host::Zone(1), Host::Zone(2));
    let said_ms = say_hello(&mut cluster, ada);
    cluster.set_off(ada, 69, 20);
    cluster.run_until("Ada crossed", |cluster| cluster[ada].nodes() == [1, 2]);
    let back = cluster.resume(1, &cluster[ada].resume_token()).unwrap();
    cluster.run_ms(100);
    cluster.network.release(Host::Zone(1), Host::Zone(2));
    assert_eq!([back, ada].map(|who| lines_heard(&mut cluster, who, said_ms)), [0, 1]);
}

#[test]
fn no_sleeping_monster_holds_a_door_open() {
    let (doorway, grid) = (Cell::new(20, 20), Grid::from_fn(64, 64, |cell| cell.x != 20));
    let world = TestWorld::on(&grid, 10)
        .set("classes.toml", "walker = { speed = 5, skills = ['shove'] }")
        .add("skills.toml", "shove = { damage = 1, range = 2, knock_back = 1 }")
        .add("doors.toml", "[gate]\nby_hand = true\ncloses_after_seconds = 20")
        .add("doors.toml", "area = { x = 20, y = 20 }")
        .add("monsters.toml", "ox = { health = 100, speed = 0, wander_range = 0 }")
        .monster_at("ox", Cell::new(19, 20));
    let mut cluster = Setup::new(world.load(), 1).start();
    let ada = cluster.enter_at("Ada", 18, 20);
    let open = Action::UseDoor(UseDoor { door: "gate".into(), open: true });
    assert_eq!(cluster.perform(ada, open), ResultCode::Ok);
    cluster.run_until("the gate opened", |cluster| cluster[ada].sees_open("gate"));
    let due_ms = cluster.now_ms + 20_000;
    let ox = cluster[ada].mirror.entities().find(|it| it.archetype == "ox").unwrap().id;
    let shove = Action::UseSkill(UseSkill { skill: "shove".into(), aim: Some(Aim::Entity(ox)) });
    assert_eq!(cluster.perform(ada, shove), ResultCode::Ok);

    // With nobody near, the ox never thinks again.
    cluster.walk(ada, 2, 60);
    cluster.run_ms(due_ms - 500 - cluster.now_ms);
    let cell_of_ox = |cluster: &Cluster| cluster.bodies()[&ox].cell_at(cluster.now_ms);
    assert!(cluster[ada].sees_open("gate") && cluster.bodies()[&ox].is_alive());
    assert_eq!(cell_of_ox(&cluster), doorway);

    cluster.run_ms(1000);
    assert!(!cluster[ada].sees_open("gate"), "the gate stays open");
    assert_ne!(cell_of_ox(&cluster), doorway);
}
