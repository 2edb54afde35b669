//! What costs others or the database has a rate, which lies above honest play.

use tessera_proto::client::{
    CancelTrade, Chat, Drop, FetchAsset, ListCharacters, PickUp, Refusal, ResultCode as Code,
    client_envelope::Body as Request,
};
use tessera_tests::guest;

use crate::game::*;

fn cancel() -> Action {
    Action::CancelTrade(CancelTrade { offer: 1 })
}

/// Sends it 90 times a second. Gives how many were not too early.
fn flood(cluster: &mut Cluster, who: Who, action: &Action, seconds: u64) -> usize {
    let mut numbers = Vec::new();
    for _ in 0..seconds * 10 {
        numbers.extend((0..9).map(|_| cluster.command(who, action.clone())));
        cluster.run_ms(100);
    }
    let codes = numbers.into_iter().map(|number| cluster.result(who, number).code());
    codes
        .inspect(|&code| assert_ne!(code, Code::TooMany))
        .filter(|&it| it != Code::TooEarly)
        .count()
}

#[test]
fn refusals_reach_the_database_at_a_rate_that_no_hand_off_or_log_in_refills() {
    let mut cluster = split_at_64(arena()).start();
    let (ada, bo) = pair(&mut cluster, 63, 66);
    assert!((300..=310).contains(&flood(&mut cluster, ada, &cancel(), 5)));
    assert_eq!(cluster.perform(bo, cancel()), Code::NoTarget);

    cluster.walk(ada, 68, 20);
    assert_eq!(cluster[ada].nodes(), [1, 2]);
    assert!(flood(&mut cluster, ada, &cancel(), 1) < 50);
    log_out(&mut cluster, ada);
    let ada = cluster.enter("Ada");
    assert!(flood(&mut cluster, ada, &cancel(), 1) < 50);
}

#[test]
fn a_command_that_was_too_early_changes_nothing_and_may_be_sent_again() {
    let mut cluster = Setup::new(arena().load(), 1).start();
    let ada = cluster.enter_with("Ada", 20, 20, &[("gold", 5)]);
    flood(&mut cluster, ada, &cancel(), 4);
    (0..5).for_each(|_| _ = cluster.command(ada, cancel()));
    for expected in [(Code::TooEarly, "5 gold"), (Code::Ok, "4 gold")] {
        let number = cluster.command_as(ada, Action::Drop(Drop { stack: 0, count: 1 }), 7);
        assert_eq!((cluster.result(ada, number).code(), &*holdings(&cluster, ada)), expected);
        cluster.run_ms(200);
    }
}

#[test]
fn an_eager_player_loots_a_field_and_sells_it_all_without_a_refusal() {
    let world = arena().script(
        "game.on_request('sell', { per_second = 100 }, function(player)
            player:transact({ take = { gold = 1 } })
        end)",
    );
    let mut cluster = Setup::new(world.load(), 1).start();
    let ada = cluster.enter_with("Ada", 20, 20, &[("gold", 80)]);
    let all_at_once = |cluster: &mut Cluster, actions: Vec<Action>| {
        assert_eq!(actions.len(), 80);
        let numbers = Vec::from_iter(actions.into_iter().map(|it| cluster.command(ada, it)));
        assert!(numbers.into_iter().all(|it| cluster.result(ada, it).code() == Code::Ok));
        cluster.run_ms(1000);
    };
    all_at_once(&mut cluster, vec![Action::Drop(Drop { stack: 0, count: 1 }); 80]);
    let heaps = cluster.bodies().into_keys().filter(|&id| id != cluster.entity_of(ada));
    let pick_ups = heaps.map(|entity| Action::PickUp(PickUp { entity })).collect();
    all_at_once(&mut cluster, pick_ups);
    all_at_once(&mut cluster, vec![request("sell", []); 80]);
    assert_eq!(holdings(&cluster, ada), "");
}

#[test]
fn a_skill_with_no_cooldown_is_shown_to_others_at_a_bounded_rate() {
    let mut cluster = Setup::new(arena().load(), 1).start();
    let (ada, bo) = pair(&mut cluster, 20, 24);
    let cast = flood(&mut cluster, ada, &toward("blast", 20, 24), 5);
    assert!((160..=166).contains(&cast), "{cast}");
    assert_eq!(cluster.zones[&1].stats().throttled_commands, 450 - cast as u64);
    assert_eq!(events(&cluster, bo, cluster.entity_of(ada)).len(), cast);
}

#[test]
fn a_skill_that_hits_many_costs_more_but_can_always_be_used_once_a_second() {
    let area = "area = { x = 19, y = 23, width = 3, height = 3 }";
    let world = arena()
        .add("monsters.toml", "post = { health = 100000, wander_range = 0 }")
        .add("spawners.toml", &format!("posts = {{ monster = 'post', count = 100, {area} }}"));
    let mut cluster = Setup::new(world.load(), 1).start();
    let (ada, blast) = (cluster.enter_at("Ada", 20, 20), toward("blast", 20, 24));
    cluster.run_ms(500);
    assert!((7..=9).contains(&flood(&mut cluster, ada, &blast, 5)));
    for _ in 0..10 {
        cluster.run_ms(1000);
        assert_eq!(cluster.perform(ada, blast.clone()), Code::Ok);
    }
}

#[test]
fn the_skills_and_lines_of_others_hold_up_no_move_in_a_view() {
    let line =
        Chat { channel: ChatChannel::Near.into(), text: "가".repeat(256), to: String::new() };
    for noise in [toward("shoot", 20, 40), toward("blast", 20, 28), Action::Chat(line)] {
        let mut setup = Setup::new(arena().load(), 1);
        setup.zone.client_bytes_per_s = 4000;
        let mut cluster = setup.start();
        let mut enter = |name: &str, y| {
            [0, 1, 2, 3].map(|x| cluster.enter_at(&format!("{name}{x}"), 18 + x, y))
        };
        let (abusive_clients, walkers) = (enter("Pest", 24), enter("Walker", 16));
        cluster.run_ms(2000);
        for step in 0..40 {
            abusive_clients.iter().for_each(|&client| {
                (0..2).for_each(|_| _ = cluster.command(client, noise.clone()))
            });
            walkers.iter().for_each(|&who| _ = cluster.set_off(who, 16 + step % 2 * 8, 16));
            cluster.run_ms(400);
        }
        assert_eq!(cluster.zones[&1].stats().deferred_updates, 0, "{noise:?}");
    }
}

#[test]
fn an_account_logs_in_and_lists_its_characters_at_rates_of_its_own() {
    let mut cluster = Setup::new(arena().load(), 1).start();
    let ada = cluster.log_in_as_guest(1, "Ada");
    let list = Request::ListCharacters(ListCharacters {});
    let mut answers = (0..1000).map(|_| cluster.ask(ada, list.clone()));
    assert!(answers.position(|it| it == Err(Refusal::TooManyAttempts)) >= Some(256));

    let mut log_in = |name| {
        let connections = Vec::from_iter((0..70).map(|_| cluster.greet(1)));
        connections.iter().for_each(|&who| cluster.request(who, guest(name)));
        cluster.run_ms(400);
        let is_in = |(_, body): &(u64, Body)| matches!(body, Body::LoggedIn(_));
        connections.into_iter().filter(|&who| cluster[who].messages.iter().any(is_in)).count()
    };
    assert_eq!([log_in("Bo"), log_in("Cy")], [64, 64]);
}

#[test]
fn a_connection_fetches_the_assets_only_so_often() {
    let mut cluster = Setup::new(arena().load(), 1).start();
    let [ada, bo] = ["Ada", "Bo"].map(|name| cluster.log_in_as_guest(1, name));
    let Body::Welcome(welcome) = cluster[ada].messages[0].1.clone() else { panic!() };
    let fetch = Request::FetchAsset(FetchAsset { hash: welcome.content_hash, offset: 0 });
    let chunks = [(ada, 100), (bo, 2)].map(|(who, count)| {
        (0..count).for_each(|_| cluster.request(who, fetch.clone()));
        cluster.run_ms(200);
        cluster[who].messages.iter().filter(|(_, body)| matches!(body, Body::AssetChunk(_))).count()
    });
    assert_eq!(chunks, [20, 2]);
}
