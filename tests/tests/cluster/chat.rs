use tessera_gateway::core::Rate;
use tessera_proto::{
    client::{
        Chat,
        ChatChannel::{self, Near, Whisper, World},
        ResultCode,
        command::Action,
        server_message::Body,
    },
    cluster::gateway_request,
};
use tessera_tests::{Cluster, Host, Message, Who};
use tessera_zone_node::core::Event::FromGateway;

use crate::two_gateways;

fn chat(channel: ChatChannel, to: &str, text: &str) -> Action {
    Action::Chat(Chat { channel: channel.into(), text: text.into(), to: to.into() })
}

/// Ada and Bo play on gateway 1, and 하늘 on gateway 2.
fn three_players(mut cluster: Cluster) -> (Cluster, [Who; 3]) {
    let players = [(1, "Ada"), (1, "Bo"), (2, "하늘")].map(|(gateway, name)| {
        let who = cluster.log_in_as_guest(gateway, name);
        cluster.enter_as(who, 0).unwrap();
        who
    });
    (cluster, players)
}

/// Each line as "Channel From: text", once all that is under way has come.
fn heard(cluster: &mut Cluster, who: Who) -> Vec<String> {
    cluster.run_ms(200);
    let lines = cluster[who].messages.iter().filter_map(|(_, body)| match body {
        Body::ChatLine(line) => Some(format!("{:?} {}: {}", line.channel(), line.from, line.text)),
        _ => None,
    });
    lines.collect()
}

#[test]
fn a_whisper_reaches_one_player_on_any_gateway_by_any_spelling() {
    let (mut cluster, [ada, bo, sky]) = three_players(two_gateways().start());
    let in_jamo = "\u{1112}\u{1161}\u{1102}\u{1173}\u{11af}";
    assert_eq!(cluster.perform(ada, chat(Whisper, in_jamo, "안녕하세요")), ResultCode::Ok);
    assert_eq!(cluster.perform(sky, chat(Whisper, "ADA", "반가워요 <b>")), ResultCode::Ok);
    assert_eq!(cluster.perform(bo, chat(Whisper, "ada", "psst")), ResultCode::Ok);
    cluster.run_ms(2000);
    assert_eq!(heard(&mut cluster, sky), ["Whisper Ada: 안녕하세요"]);
    assert_eq!(heard(&mut cluster, ada), ["Whisper 하늘: 반가워요 <b>", "Whisper Bo: psst"]);
    assert_eq!(heard(&mut cluster, bo), [""; 0]);
}

#[test]
fn a_whisper_with_no_receipt_has_no_target_after_a_second_and_one_result() {
    let (mut cluster, [ada, bo, sky]) = three_players(two_gateways().start());
    cluster.close(bo);
    cluster.run_ms(100);
    assert_eq!(cluster.perform(ada, chat(Whisper, "<nobody>", "hello")), ResultCode::NoTarget);
    let sent_ms = cluster.now_ms;
    assert_eq!(cluster.perform(ada, chat(Whisper, "Bo", "hello")), ResultCode::NoTarget);
    assert!((1000..1200).contains(&(cluster.now_ms - sent_ms)));

    cluster.network.hold(Host::Gateway(2), Host::Registry);
    assert_eq!(cluster.perform(ada, chat(Whisper, "하늘", "late")), ResultCode::NoTarget);
    cluster.network.release_all();
    assert_eq!(heard(&mut cluster, sky), ["Whisper Ada: late"]);
}

#[test]
fn a_whisper_follows_a_player_who_resumes() {
    let (mut cluster, [ada, bo, _]) = three_players(two_gateways().start());
    for gateway in [1, 2] {
        let resumed = cluster.resume(gateway, &cluster[bo].resume_token()).unwrap();
        assert_eq!(cluster.perform(ada, chat(Whisper, "Bo", "there")), ResultCode::Ok);
        assert_eq!(heard(&mut cluster, resumed), ["Whisper Ada: there"]);
    }
}

#[test]
fn a_world_line_reaches_every_player_once_and_nobody_outside() {
    let (mut cluster, players @ [ada, _, sky]) = three_players(two_gateways().start());
    let outside = cluster.log_in_as_guest(2, "Cy");
    assert_eq!(cluster.perform(outside, chat(World, "", "hello")), ResultCode::NotInWorld);
    assert_eq!(cluster.perform(sky, chat(World, "", "모두 안녕 👩‍🌾")), ResultCode::Ok);
    assert_eq!(cluster.perform(ada, chat(World, "", "hello")), ResultCode::Ok);
    for who in players {
        assert_eq!(heard(&mut cluster, who), ["World 하늘: 모두 안녕 👩‍🌾", "World Ada: hello"]);
    }
    assert_eq!(heard(&mut cluster, outside), [""; 0]);
}

#[test]
fn bad_lines_are_refused_and_only_good_near_ones_reach_a_zone_node() {
    let (mut cluster, [ada, bo, _]) = three_players(two_gateways().start());
    cluster.network.log = Some(Vec::new());
    for channel in [Near, Whisper, World] {
        let long = chat(channel, "Bo", &"가".repeat(257));
        assert_eq!(cluster.perform(ada, long), ResultCode::TooLong);
        for text in ["", " \u{3000}", "a\nb", "\u{1b}[2J", "a\u{2028}b", "a\u{202e}b"] {
            assert_eq!(cluster.perform(ada, chat(channel, "Bo", text)), ResultCode::Malformed);
        }
    }
    for aimless in [chat(ChatChannel::Unspecified, "Bo", "hello"), chat(Whisper, "", "hello")] {
        assert_eq!(cluster.perform(ada, aimless), ResultCode::Malformed);
    }
    assert_eq!(heard(&mut cluster, bo), [""; 0]);

    let longest = [World, Near].map(|channel| chat(channel, "", &"가".repeat(256)));
    assert_eq!(cluster.perform(ada, longest[0].clone()), ResultCode::Ok);
    cluster.perform(ada, longest[1].clone());
    let mut forwarded = Vec::new();
    for (.., message) in cluster.network.log.take().unwrap() {
        let Message::Zone(FromGateway(_, batch)) = message else { continue };
        for request in batch.requests {
            if let Some(gateway_request::Kind::Command(command)) = request.kind {
                forwarded.extend(command.action);
            }
        }
    }
    assert_eq!(forwarded, longest[1..]);
}

#[test]
fn one_rate_limit_covers_all_of_a_players_channels() {
    let (mut cluster, [ada, bo, _]) = three_players(two_gateways().start());
    let numbers = [World, Near, Whisper, World, World, Near, Whisper, World]
        .map(|channel| cluster.command(ada, chat(channel, "Bo", "hello")));
    let too_early =
        numbers.map(|number| cluster.result(ada, number).code() == ResultCode::TooEarly);
    assert_eq!(too_early, [false, false, false, false, false, true, true, true]);
    assert_eq!(cluster.perform(bo, chat(World, "", "hello")), ResultCode::Ok);
    cluster.run_ms(1000);
    assert_eq!(cluster.perform(ada, chat(World, "", "hello")), ResultCode::Ok);
    assert_eq!(cluster.perform(ada, chat(World, "", "hello")), ResultCode::TooEarly);
}

#[test]
fn world_lines_past_a_ticks_room_are_refused_here_and_counted_elsewhere() {
    let mut setup = two_gateways();
    setup.gateway.chat_lines = Rate::per_minute(0);
    let (mut cluster, [ada, _, sky]) = three_players(setup.start());
    let line = || chat(World, "", &"가".repeat(256));
    cluster.network.hold(Host::Registry, Host::Gateway(2));
    for _ in 0..2 {
        cluster.run_ms(100 - cluster.now_ms % 50);
        let numbers = [(); 4].map(|()| cluster.command(ada, line()));
        let codes = numbers.map(|number| cluster.result(ada, number).code());
        assert_eq!(codes, [ResultCode::Ok, ResultCode::Ok, ResultCode::Ok, ResultCode::TooEarly]);
    }
    cluster.network.release_all();
    assert_eq!((heard(&mut cluster, ada).len(), heard(&mut cluster, sky).len()), (6, 3));
    assert_eq!(cluster.gateways[&2].stats().dropped_chat, 3);
}
