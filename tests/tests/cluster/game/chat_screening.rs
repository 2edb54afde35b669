//! Whispers and world lines in a world whose scripts have a say in chat.

use ChatChannel::{Whisper, World};
use ResultCode::{Interrupted, Muted, NoTarget, Ok, Refused, TooEarly, UnknownCommand};
use tessera_gateway::core::Rate;
use tessera_proto::{
    client::Chat,
    cluster::{Act, PlayerKey, act, job, player_key},
};
use tessera_tests::{Host, TICK_MS};

use super::*;

const CENSOR: &str = "
    game.before('chat', function(_, line) return not string.find(line.text, 'rude') end)
    game.on_command('roll', 'everyone', function(player, text) player:tell(`rolled {text}`) end)";

fn censored() -> TestWorld {
    arena().script(CENSOR)
}

fn whisper(to: &str, text: &str) -> Action {
    Action::Chat(Chat { channel: Whisper.into(), text: text.into(), to: to.into() })
}

fn shout(text: &str) -> Action {
    Action::Chat(Chat { channel: World.into(), text: text.into(), to: String::new() })
}

/// The whispers and then the world lines, once all that is under way has come.
fn heard(cluster: &mut Cluster, who: Who) -> Vec<String> {
    cluster.run_ms(1000);
    [Whisper, World].map(|channel| lines(cluster, who, channel)).concat()
}

/// Every result that the player has got, in the order of the commands.
fn results(cluster: &Cluster, who: Who) -> Vec<ResultCode> {
    let all = cluster[who].messages.iter().filter_map(|(_, body)| match body {
        Body::Result(result) => Some((result.number, result.code())),
        _ => None,
    });
    let mut all = Vec::from_iter(all);
    all.sort();
    assert!(all.is_sorted_by(|a, b| a.0 < b.0), "a command has two results: {all:?}");
    all.into_iter().map(|(_, code)| code).collect()
}

/// Ada plays on gateway 1 and node 1, and Bo on gateway 2. No chat limit holds them back.
fn unlimited(world: TestWorld) -> (Cluster, Who, Who) {
    let mut setup = Setup { gateways: 2, ..split_at_64(world) };
    setup.gateway.chat_lines = Rate::per_minute(0);
    let mut cluster = setup.start();
    let (ada, bo) = (cluster.enter_at("Ada", 62, 20), cluster.log_in_as_guest(2, "Bo"));
    cluster.enter_as(bo, 0).unwrap();
    (cluster, ada, bo)
}

#[test]
fn only_what_the_scripts_pass_is_delivered() {
    let outcome = twice(censored, |cluster| {
        let (ada, bo) = pair(cluster, 62, 66);
        let all = [
            whisper("Bo", "rude"),
            whisper("Bo", "psst"),
            whisper("Nobody", "psst"),
            whisper("Bo", "/roll 6"),
            shout("rude"),
            shout("hello"),
            shout("/roll 8"),
            shout("/dance"),
        ];
        for line in all {
            cluster.command(ada, line);
            cluster.run_ms(2000);
        }
        (results(cluster, ada), heard(cluster, bo), notices(cluster, ada))
    });
    assert_eq!(outcome.0, [Refused, Ok, NoTarget, Ok, Refused, Ok, Ok, UnknownCommand]);
    assert_eq!(outcome.1, ["psst", "hello"]);
    assert_eq!(outcome.2, ["rolled 6", "rolled 8"]);
}

#[test]
fn the_chat_limits_are_those_of_a_world_that_does_not_screen() {
    let [screened, direct] = [censored, arena].map(|world| {
        twice(world, |cluster| {
            let (ada, bo) = pair(cluster, 62, 66);
            for _ in 0..8 {
                cluster.command(ada, whisper("Bo", "psst"));
                cluster.command(ada, shout("hello"));
            }
            (heard(cluster, bo), results(cluster, ada))
        })
    });
    assert!(screened.1.contains(&Ok) && screened.1.contains(&TooEarly));
    assert_eq!(screened, direct);
}

#[test]
fn a_mute_also_stops_a_line_that_is_being_screened() {
    let (mut cluster, ada, bo) = unlimited(censored());
    cluster.network.hold(Host::Gateway(1), Host::Zone(1));
    cluster.command(ada, shout("before"));
    cluster.run_ms(TICK_MS);
    let player = Some(PlayerKey { kind: Some(player_key::Kind::FoldedName("ada".into())) });
    let kind = Some(act::Kind::Mute(u64::MAX));
    cluster.apply(job::Kind::Act(Act { player, kind, ..Act::default() }));
    cluster.run_ms(1000);
    cluster.network.release_all();
    cluster.command(ada, whisper("Bo", "after"));
    assert_eq!(heard(&mut cluster, bo), [""; 0]);
    assert_eq!(results(&cluster, ada), [Muted, Muted]);
}

#[test]
fn each_line_is_delivered_once_through_a_hand_off_and_a_reload() {
    let (mut cluster, ada, bo) = unlimited(censored());
    cluster.run_ms(5000);
    cluster.set_off(ada, 80, 20);
    let texts = Vec::from_iter((0..60).map(|number| number.to_string()));
    for text in &texts {
        cluster.command(ada, whisper("Bo", text));
        cluster.run_ms(TICK_MS);
        if text == "45" {
            assert_eq!(cluster[ada].mirror.node(), Some(2));
            cluster.publish(censored().load());
            cluster.processes().into_iter().for_each(|host| cluster.hand_edition(host));
        }
    }
    assert_eq!(heard(&mut cluster, bo), texts);
    assert_eq!(results(&cluster, ada), [Ok; 61]);
}

#[test]
fn a_line_whose_pass_is_lost_is_interrupted_and_not_sent_again() {
    let (mut cluster, ada, bo) = unlimited(censored());
    cluster.network.hold(Host::Zone(1), Host::Gateway(1));
    cluster.command(ada, whisper("Bo", "lost"));
    cluster.run_ms(3 * TICK_MS);
    cluster.unlink(Host::Gateway(1), 1);
    cluster.network.release_all();
    cluster.link(Host::Gateway(1), 1);
    cluster.run_ms(TICK_MS);
    cluster.command(ada, whisper("Bo", "found"));
    assert_eq!(heard(&mut cluster, bo), ["found"]);
    assert_eq!(results(&cluster, ada), [Interrupted, Ok]);
}

#[test]
fn a_line_waits_for_the_first_node_after_a_log_in() {
    let (mut cluster, _, bo) = unlimited(censored());
    (1..=2).for_each(|node| cluster.network.hold(Host::Gateway(1), Host::Zone(node)));
    let cy = cluster.start_entering(1, "Cy");
    cluster.run_until("Cy has a session", |cluster| {
        cluster[cy].messages.iter().any(|(_, body)| matches!(body, Body::Entered(_)))
    });
    cluster.command(cy, whisper("Bo", "rude"));
    cluster.command(cy, whisper("Bo", "psst"));
    assert_eq!(heard(&mut cluster, bo), [""; 0]);
    cluster.network.release_all();
    assert_eq!(heard(&mut cluster, bo), ["psst"]);
    assert_eq!(results(&cluster, cy), [Refused, Ok]);
}

#[test]
fn lines_go_through_a_node_only_while_the_world_screens_them() {
    let (mut cluster, ada, bo) = unlimited(arena());
    let needs_no_node = |cluster: &mut Cluster| {
        cluster.network.hold(Host::Gateway(1), Host::Zone(1));
        assert_eq!(cluster.perform(ada, whisper("Bo", "rude, but allowed")), Ok);
        cluster.network.release_all();
    };
    needs_no_node(&mut cluster);

    // The node changes over before the gateway has loaded the edition, or heard from the node.
    cluster.network.hold(Host::Zone(1), Host::Gateway(1));
    cluster.publish(censored().load());
    cluster.hand_edition(Host::Zone(1));
    cluster.run_ms(3 * TICK_MS);
    let number = cluster.command(ada, whisper("Bo", "rude"));
    cluster.run_ms(3 * TICK_MS);
    cluster.network.release_all();
    assert_eq!(cluster.result(ada, number).code(), Refused);

    cluster.reload(arena().load());
    needs_no_node(&mut cluster);
    assert_eq!(heard(&mut cluster, bo), ["rude, but allowed"; 2]);
}
