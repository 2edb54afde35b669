//! No reward or penalty of a script is dropped because others wait.

use tessera_proto::client::{CancelTrade, ResultCode as Code};
use tessera_tests::Host;

use crate::game::*;

/// `count` mites stand within one blast of (64, 20), and each has a bounty.
fn bounties(count: u32) -> TestWorld {
    let spawner = format!(
        "[mites]
        monster = 'mite'
        count = {count}
        area = {{ x = 62, y = 18, width = 5, height = 5 }}
        respawn_seconds = 1000"
    );
    arena()
        .add("monsters.toml", "mite = { health = 1, wander_range = 0 }")
        .add("spawners.toml", &spawner)
        .script("game.on_kill('mite', function(me) me:transact({ give = { gold = 1 } }) end)")
}

fn blast(cluster: &mut Cluster, who: Who) -> Code {
    cluster.perform(who, toward("blast", 64, 20))
}

fn gold(cluster: &mut Cluster, who: Who) -> i64 {
    cluster.run_ms(5000);
    inventory(cluster, who).gold
}

#[test]
fn each_kill_of_one_skill_is_paid_while_its_client_floods_the_node() {
    let play = |cluster: &mut Cluster| {
        let ada = cluster.enter_at("Ada", 60, 20);
        cluster.run_ms(500);
        cluster.network.hold(Host::Zone(1), Host::Database);
        for _ in 0..100 {
            cluster.command(ada, Action::CancelTrade(CancelTrade { offer: 1 }));
        }
        assert_eq!(blast(cluster, ada), Code::Ok);
        cluster.run_ms(300);
        cluster.network.release(Host::Zone(1), Host::Database);
        gold(cluster, ada)
    };
    assert_eq!(twice(|| bounties(200), play), 200);
}

#[test]
fn a_kill_sees_what_the_transaction_of_the_last_one_set() {
    let counter =
        "me:transact({ give = { gold = 1 }, set = { kills = (me:get('kills') or 0) + 1 } })";
    let guard = "if not me:get('paid') then me:transact({ give = { gold = 1 }, set = { paid = true } }) end";
    for (hook, expected) in [(counter, 60), (guard, 1)] {
        let world =
            || bounties(60).script(&format!("game.on_kill('mite', function(me) {hook} end)"));
        let play = |cluster: &mut Cluster| {
            let ada = cluster.enter_at("Ada", 60, 20);
            cluster.run_ms(500);
            cluster.network.delay(Host::Zone(1), Host::Database, 20);
            assert_eq!(blast(cluster, ada), Code::Ok);
            cluster.run_ms(100);
            log_out(cluster, ada);
            let ada = cluster.enter("Ada");
            gold(cluster, ada)
        };
        assert_eq!(twice(world, play), expected);
    }
}

#[test]
fn rewards_that_wait_are_paid_when_their_player_leaves_or_its_node_stops() {
    for ending in ["log-out", "lost socket", "stop", "hand-off"] {
        let mut cluster = split_at_64(bounties(50)).start();
        let ada = cluster.enter_at("Ada", 62, 20);
        cluster.run_ms(500);
        cluster.network.delay(Host::Zone(1), Host::Database, 40);
        assert_eq!(blast(&mut cluster, ada), Code::Ok);
        cluster.run_ms(200);
        assert!(inventory(&cluster, ada).gold < 10);
        match ending {
            "log-out" => log_out(&mut cluster, ada),
            "lost socket" => cluster.close(ada),
            "stop" => cluster.stop_node(1),
            _ => cluster.walk(ada, 70, 20),
        }
        cluster.run_ms(500);
        let ada = cluster.enter("Ada");
        assert_eq!(gold(&mut cluster, ada), 50, "{ending}");
    }
}

#[test]
fn far_past_honest_play_a_skill_is_refused_and_then_a_hook_fails_whole() {
    let world = arena().script(
        "for index = 1, 100 do
            game.on_timer('pay', function(player)
                player:set('owed', (player:get('owed') or 0) + 1)
                player:transact({ give = { gold = 1 } })
            end)
        end
        game.on_timer('pay', function(player, ticks)
            if ticks > 1 then player:start_timer('pay', 0, ticks - 1) else player:tell(`{player:get('owed')}`) end
        end)
        game.on_request('pay', {}, function(player) player:start_timer('pay', 0, 85) end)",
    );
    let mut cluster = Setup::new(world.load(), 1).start();
    let ada = cluster.enter_at("Ada", 20, 20);
    cluster.network.delay(Host::Zone(1), Host::Database, 500);
    cluster.perform(ada, request("pay", []));
    cluster.run_ms(2000);
    assert_eq!(cluster.perform(ada, skill("mend", None)), Code::TooMany);
    cluster.run_until("the last call", |cluster| !notices(cluster, ada).is_empty());
    let owed: i64 = notices(&cluster, ada)[0].parse().unwrap();
    assert!((8192..8500).contains(&owed), "{owed}");
    assert!(script_errors(&cluster)[0].contains("too many transactions waiting"));

    cluster.network.delay(Host::Zone(1), Host::Database, 0);
    cluster.run_until("all were paid", |cluster| inventory(cluster, ada).gold == owed);
    assert_eq!(gold(&mut cluster, ada), owed);
    assert_eq!(cluster.perform(ada, skill("mend", None)), Code::Ok);
}
