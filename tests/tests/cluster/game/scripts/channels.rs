//! Channels, which carry chat, events and signals to their members on every node.

use tessera_proto::client::Chat;
use tessera_tests::Host;

use super::*;

fn clubs() -> TestWorld {
    let head =
        "game.on_message('closed', function(me, channel) me:leave(channel) me:tell('out') end)
        game.on_message('echo', function() game.signal('club', 'echo') end)";
    with_requests(
        arena(),
        head,
        &[
            ("join", "player:join('club', a)"),
            ("tell", "game.tell(a or 'club', 'hear') game.send('club', 'news', { n = 1 })"),
            ("party", "game.tell('party/' .. player.party, 'party')"),
            ("close", "game.signal('club', 'closed', 'club')"),
            ("echo", "game.signal('club', 'echo')"),
        ],
    )
}

fn say(text: &str) -> Action {
    Action::Chat(Chat { channel: ChatChannel::Named.into(), text: text.into(), to: "club".into() })
}

#[test]
fn members_hear_a_channel_and_only_those_with_a_label_speak() {
    twice(clubs, |cluster| {
        let [ada, bo, cy] =
            [("Ada", 10), ("Bo", 110), ("Cy", 11)].map(|(name, x)| cluster.enter_at(name, x, 20));
        assert_eq!(
            [ask_with(cluster, ada, "join", "club"), ask(cluster, bo, "join")],
            [Code::Ok; 2]
        );
        assert_eq!(
            [ada, bo, cy].map(|who| cluster.perform(who, say("hi"))),
            [Code::Ok, Code::NoTarget, Code::NoTarget]
        );
        ask(cluster, cy, "tell");
        ask(cluster, cy, "close");
        cluster.run_ms(200);
        ask(cluster, cy, "tell");
        cluster.run_ms(200);
        for who in [ada, bo] {
            assert_eq!(lines(cluster, who, ChatChannel::Named), ["hi"]);
            assert_eq!(notices(cluster, who), ["hear", "out"]);
            let is_news =
                |(_, body): &&(u64, Body)| matches!(body, Body::Custom(it) if it.name == "news");
            assert_eq!(cluster[who].messages.iter().filter(is_news).count(), 1);
        }
        assert!(
            lines(cluster, cy, ChatChannel::Named).is_empty() && notices(cluster, cy).is_empty()
        );
        assert_eq!(property(cluster, ada, cluster.entity_of(ada), PropertyKey::Channels), None);

        form_party(cluster, ada, bo);
        ask(cluster, ada, "party");
        cluster.run_ms(200);
        assert_eq!(notices(cluster, bo).last().unwrap(), "party");
    });
}

#[test]
fn a_member_that_is_handed_off_and_reloaded_hears_everything_once() {
    for (speaker_x, delay_ms) in [(10, 0), (110, 0), (10, 120), (110, 120)] {
        let mut cluster = split_at_64(clubs()).start();
        let (ada, bo) = (cluster.enter_at("Ada", speaker_x, 20), cluster.enter_at("Bo", 63, 20));
        assert_eq!(ask_with(&mut cluster, bo, "join", "club"), Code::Ok);
        cluster.network.delay(Host::Zone(1), Host::Zone(2), delay_ms);
        cluster.network.delay(Host::Zone(2), Host::Zone(1), delay_ms);
        cluster.network.delay(Host::Zone(1), Host::Database, delay_ms);
        cluster.set_off(bo, 75, 20);
        for _ in 0..50 {
            cluster.command(ada, request("tell", []));
            cluster.run_ms(50);
        }
        cluster.reload(clubs().add("scripts/main.luau", "-- again").load());
        ask(&mut cluster, ada, "tell");
        cluster.run_ms(500);
        assert_eq!((notices(&cluster, bo).len(), cluster[bo].nodes()), (51, vec![1, 2, 2]));
        assert_eq!(cluster.perform(bo, say("hi")), Code::Ok);
    }
}

#[test]
fn a_signal_cannot_be_answered_with_a_signal() {
    let mut cluster = Setup::new(clubs().load(), 1).start();
    let ada = cluster.enter_at("Ada", 20, 20);
    assert_eq!([ask(&mut cluster, ada, "join"), ask(&mut cluster, ada, "echo")], [Code::Ok; 2]);
    cluster.run_ms(200);
    assert!(script_errors(&cluster)[0].contains("`signal` cannot answer a signal"));
}

#[test]
fn a_line_that_reaches_a_members_next_node_late_is_not_heard_again() {
    for is_crash in [false, true] {
        let setup =
            Setup::new(clubs().load(), 3).place(|_, column, _| u64::from(column).clamp(1, 3));
        let mut cluster = setup.start();
        let (ada, bo) = (cluster.enter_at("Ada", 110, 20), cluster.enter_at("Bo", 63, 20));
        form_party(&mut cluster, ada, bo);
        cluster.network.hold(Host::Zone(3), Host::Zone(2));
        ask(&mut cluster, ada, "party");
        cluster.run_ms(200);
        if is_crash {
            cluster.kill_node(1);
        }
        cluster.set_off(bo, 70, 20);
        cluster.run_ms(5000);
        cluster.network.release_all();
        cluster.run_ms(500);
        assert_eq!(
            (notices(&cluster, bo), cluster[bo].mirror.node()),
            (vec!["party".into()], Some(2))
        );
    }
}
