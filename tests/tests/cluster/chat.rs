use std::collections::BTreeSet;

use tessera_gateway::core::Rate;
use tessera_proto::{
    client::{
        Chat,
        ChatChannel::{self, Named, Near, Party, Whisper, World},
        Custom, MoveTo, ResultCode, ScriptValue,
        command::Action,
        server_message::Body,
    },
    cluster::{Act, PlayerKey, act, gateway_request, job, player_key},
};
use tessera_tests::{Cluster, Host, Message, Setup, TestWorld, Who};
use tessera_world::Cell;
use tessera_zone_node::core::Event::FromGateway;

use crate::{split_at_64, two_gateways};

/// Everyone is in one guild, and can ignore one name.
const GUILD: &str = "
    local game = require('@tessera')
    game.on_enter(function(player) player:join('guild/1', 'guild') end)
    game.on_request('ignore', { fields = { name = 'text' } }, function(player, fields)
        player:ignore({ fields.name })
    end)";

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

fn guild_of_three() -> (Cluster, [Who; 3]) {
    let world = TestWorld::open(128, 64, 10).set("scripts/main.luau", GUILD);
    let mut setup = Setup { gateways: 2, ..split_at_64(world) };
    setup.gateway.chat_lines = Rate::per_minute(0);
    let (mut cluster, players) = three_players(setup.start());
    cluster.run_ms(200);
    (cluster, players)
}

fn ignore(name: &str) -> Action {
    Action::Custom(Custom::new("ignore", [("name", name.into())]))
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
fn lines_that_show_nothing_or_spill_are_malformed_on_every_channel() {
    let (mut cluster, [ada, bo, _]) = three_players(two_gateways().start());
    let nothing = [
        "\u{200b}",
        "\u{2060} \u{feff}",
        "\u{ad}",
        "\u{3164}",
        "\u{115f}\u{1160}",
        "\u{ffa0}",
        "\u{2800}",
        "\u{200d}",
        "\u{200c}",
        "\u{fe0f}",
        "\u{e0100}",
        "\u{e0067}\u{e007f}",
        "\u{301}",
        " \u{20e3}",
        "\u{93f}",
        "\u{180e}",
        "\u{200e}\u{61c}",
        "\u{fff9}\u{fffb}",
        "\u{1d159}",
        "\u{fffc}",
        "\u{13441}",
    ];
    let marks = [
        "\u{301}",
        "\u{301}\u{316}",
        "\u{301}\u{200d}",
        "\u{301}\u{34f}",
        "\u{301}\u{200b}",
        "\u{301}\u{200a}",
        "\u{301}\u{3164}",
        "\u{301}\u{903}",
        "\u{489}",
        "\u{e49}",
        "\u{f90}",
        "\u{5a8}",
        "\u{651}",
    ];
    let stacks = marks.map(|it| format!("hi a{} there", it.repeat(9)));
    let others =
        ["a\u{2029}b", "a\u{85}b", "a\u{202b}b", "a\u{2067}b", "ệ\u{301}\u{301}\u{301}\u{301}"];
    for text in nothing.into_iter().chain(others).chain(stacks.iter().map(String::as_str)) {
        for channel in [Near, Party, Whisper, World] {
            let code = cluster.perform(ada, chat(channel, "Bo", text));
            assert_eq!(code, ResultCode::Malformed, "{text:?}");
        }
    }
    assert_eq!(heard(&mut cluster, bo), [""; 0]);

    let sign = Custom::new("sign", [("text", ScriptValue::from(stacks[0].as_str()))]);
    assert_eq!(cluster.perform(ada, Action::Custom(sign)), ResultCode::Malformed);
}

#[test]
fn emoji_and_the_text_of_every_script_pass_unchanged() {
    let mut setup = two_gateways();
    setup.gateway.chat_lines = Rate::per_minute(0);
    let (mut cluster, [ada, bo, _]) = three_players(setup.start());
    let texts = [
        "👨\u{200d}👩\u{200d}👧\u{200d}👦",
        "👩🏽\u{200d}❤\u{fe0f}\u{200d}💋\u{200d}👨🏿",
        "🇰🇷🇧🇷",
        "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
        "1\u{fe0f}\u{20e3}",
        "Tiếng Việt",
        "สระ \u{e34} \u{e35} \u{e36} \u{e37} \u{e38} \u{e39}",
        "Vie\u{323}\u{302}t",
        "ᾅδης",
        "น้ำที่นี่ปู่กินกุ้ง",
        "བསྒྲུབས་ ཧྐྵྨླྺྼྻྂ",
        "လျှော့ ကျွန်ုပ် အင်္ကျီ",
        "हिन्दी ज़्यादा क्\u{200d}ष फ़ूँ",
        "ខ្ញុំស្រឡាញ់",
        "ශ්\u{200d}රී",
        "בְּרֵאשִׁ֖ית שָּֽׁ֗֜ם",
        "ٱلرَّحْمَٰنِ ٱلضَّآلِّينَ",
        "می\u{200c}خواهم\u{200f}",
        "ᠮᠣᠩᠭ\u{180b}ᠣᠯ\u{202f}ᠤᠨ ᠬᠠᠷ\u{180e}ᠠ",
        "葛\u{e0100}城",
        "ㅋㅋㅋ",
        "⠓⠊\u{2800}⠁",
        "( ͡° ͜ʖ ͡°)",
        "?",
    ];
    for text in texts {
        assert_eq!(cluster.perform(ada, chat(Whisper, "Bo", text)), ResultCode::Ok, "{text:?}");
    }
    assert_eq!(heard(&mut cluster, bo), texts.map(|it| format!("Whisper Ada: {it}")));
}

/// Twenty players send lines of the greatest length for 40 s, as often as they are let. `each_second`
/// runs meanwhile. Gives the bytes of text a second that Bo got in the last 20 s, and in how many
/// ticks a second.
fn flood(channel: ChatChannel, each_second: impl Fn(&mut Cluster, Who)) -> (usize, usize) {
    let (mut cluster, [ada, bo, _]) = three_players(two_gateways().start());
    let speakers = Vec::from_iter((0..20).map(|index| {
        let who = cluster.log_in_as_guest(1 + index % 2, &format!("S{index}"));
        cluster.enter_as(who, 0).unwrap();
        who
    }));
    for _ in 0..40 {
        for &who in &speakers {
            cluster.command(who, chat(channel, "Bo", &"😀".repeat(256)));
            cluster.run_ms(50);
        }
        each_second(&mut cluster, ada);
    }
    let lines = cluster[bo].messages.iter().filter_map(|(time_ms, body)| match body {
        Body::ChatLine(line) if time_ms + 20_000 > cluster.now_ms => Some((time_ms, &line.text)),
        _ => None,
    });
    let ticks = BTreeSet::from_iter(lines.clone().map(|(time_ms, _)| time_ms / 50));
    (lines.map(|(_, text)| text.len()).sum::<usize>() / 20, ticks.len().div_ceil(20))
}

#[test]
fn twenty_loud_speakers_cost_a_listener_little_and_shut_nobody_out() {
    let (bytes, _) = flood(World, |cluster, ada| {
        assert_eq!(cluster.perform(ada, chat(World, "", "anyone?")), ResultCode::Ok);
    });
    assert!((1..=1100).contains(&bytes), "{bytes}");
    for channel in [Whisper, Near] {
        let (bytes, ticks) = flood(channel, |_, _| {});
        assert!((1..=3100).contains(&bytes) && ticks <= 3, "{channel:?}: {bytes} in {ticks}");
    }
}

#[test]
fn a_busy_world_channel_is_written_twice_a_second_and_loses_nothing() {
    let (mut cluster, [_, bo, _]) = three_players(two_gateways().start());
    let speakers = Vec::from_iter((0..20).map(|it| cluster.enter_at(&format!("S{it}"), 5, 5)));
    for &who in speakers.iter().cycle().take(200) {
        cluster.command(who, chat(World, "", "hi"));
        cluster.run_ms(50);
    }
    cluster.run_ms(500);
    assert_eq!(heard(&mut cluster, bo).len(), 200);
    let lines = cluster[bo].messages.iter().filter(|(_, body)| matches!(body, Body::ChatLine(_)));
    let writes = BTreeSet::from_iter(lines.map(|(time_ms, _)| time_ms)).len();
    assert!(writes <= 25, "{writes} in 10 s");
}

#[test]
fn a_new_connection_has_no_new_allowance() {
    let (mut cluster, [ada, bo, _]) = three_players(two_gateways().start());
    let long = || chat(World, "", &"😀".repeat(256));
    assert_eq!([(); 2].map(|()| cluster.perform(ada, long())), [ResultCode::Ok; 2]);
    for gateway in [1, 2] {
        let again = cluster.resume(gateway, &cluster[ada].resume_token()).unwrap();
        assert_eq!(cluster.perform(again, long()), ResultCode::TooEarly);
    }
    let short = || chat(Whisper, "하늘", "hi");
    (0..5).for_each(|_| _ = cluster.command(bo, short()));
    cluster.run_ms(100);
    let again = cluster.resume(1, &cluster[bo].resume_token()).unwrap();
    assert_eq!(cluster.perform(again, short()), ResultCode::TooEarly);
}

#[test]
fn a_full_world_channel_keeps_room_for_the_quiet_and_then_for_nobody() {
    let (mut cluster, [ada, bo, sky]) = three_players(two_gateways().start());
    let speakers = Vec::from_iter((0..100).map(|index| {
        let who = cluster.log_in_as_guest(1 + index % 2, &format!("S{index}"));
        cluster.enter_as(who, 0).unwrap();
        who
    }));
    let long = || chat(World, "", &"😀".repeat(256));
    let mut say = |who: &[Who]| {
        let numbers = Vec::from_iter(who.iter().map(|&who| (who, cluster.command(who, long()))));
        let codes = numbers.into_iter().map(|(who, number)| cluster.result(who, number).code());
        let taken = codes.filter(|&code| code == ResultCode::Ok).count();
        cluster.run_ms(100);
        taken
    };
    assert_eq!([say(&speakers[..20]), say(&speakers[..20]), say(&[ada])], [20, 0, 1]);
    let taken = 21 + say(&speakers[20..]);
    assert!(taken < 50, "{taken}");
    cluster.run_ms(500);
    assert_eq!([bo, sky].map(|who| heard(&mut cluster, who).len()), [taken; 2]);
}

#[test]
fn world_lines_that_were_held_up_between_gateways_are_dropped_past_a_bound_and_counted() {
    let mut setup = two_gateways();
    setup.gateway.chat_lines = Rate::per_minute(0);
    let (mut cluster, [ada, _, sky]) = three_players(setup.start());
    cluster.network.hold(Host::Registry, Host::Gateway(2));
    for _ in 0..100 {
        assert_eq!(cluster.perform(ada, chat(World, "", &"😀".repeat(256))), ResultCode::Ok);
        cluster.run_ms(250);
    }
    cluster.network.release_all();
    let (heard, dropped) =
        (heard(&mut cluster, sky).len(), cluster.gateways[&2].stats().dropped_chat);
    assert!(dropped > 0 && heard + dropped as usize == 100, "{heard} and {dropped}");
}

#[test]
fn named_chat_has_the_checks_of_all_chat_and_heeds_a_mute() {
    let (mut cluster, [ada, _, sky]) = guild_of_three();
    for (label, text, code) in [
        ("guild", "hello", ResultCode::Ok),
        ("guild", "a\nb", ResultCode::Malformed),
        ("", "hello", ResultCode::Malformed),
        (&"g".repeat(129), "hello", ResultCode::TooLong),
    ] {
        assert_eq!(cluster.perform(ada, chat(Named, label, text)), code, "{label}: {text:?}");
    }
    let player = Some(PlayerKey { kind: Some(player_key::Kind::FoldedName("ada".into())) });
    let kind = Some(act::Kind::Mute(u64::MAX));
    cluster.apply(job::Kind::Act(Act { player, kind, ..Act::default() }));
    cluster.run_ms(1000);
    assert_eq!(cluster.perform(ada, chat(Named, "guild", "again")), ResultCode::Muted);
    assert_eq!(heard(&mut cluster, sky), ["Named Ada: hello"]);
}

#[test]
fn an_ignored_speaker_is_heard_on_no_channel_and_cannot_tell() {
    let (mut cluster, [.., sky]) = guild_of_three();
    let [troll, cy, di] = ["Troll", "Cy", "Di"].map(|name| cluster.enter_at(name, 60, 20));
    let speak = |cluster: &mut Cluster, who, to| {
        for (channel, to) in [(Near, ""), (Named, "guild"), (Whisper, to), (World, "")] {
            assert_eq!(cluster.perform(who, chat(channel, to, "hi")), ResultCode::Ok);
            cluster.run_ms(600);
        }
    };
    let from = |name| ["Near", "Named", "Whisper", "World"].map(|it| format!("{it} {name}: hi"));
    for (listener, name) in [(cy, "Cy"), (sky, "하늘")] {
        assert_eq!(cluster.perform(listener, ignore("Troll")), ResultCode::Ok);
        let before = heard(&mut cluster, listener);
        speak(&mut cluster, troll, name);
        assert_eq!(heard(&mut cluster, listener), before);
    }
    speak(&mut cluster, di, "Cy");
    assert_eq!(cluster.perform(cy, ignore("Di")), ResultCode::Ok);
    speak(&mut cluster, troll, "Cy");
    assert_eq!(heard(&mut cluster, cy), [from("Di"), from("Troll")].concat());
}

#[test]
fn ignoring_outlasts_a_hand_off_and_a_resume() {
    let (mut cluster, [ada, ..]) = guild_of_three();
    let cy = cluster.enter_at("Cy", 60, 20);
    assert_eq!(cluster.perform(cy, ignore("Ada")), ResultCode::Ok);
    let first_node = cluster[cy].mirror.node();
    cluster.command(
        cy,
        Action::MoveTo(MoveTo { destination: Some(Cell::new(80, 20).centre().into()) }),
    );
    for _ in 0..60 {
        cluster.command(ada, chat(Named, "guild", "hi"));
        cluster.run_ms(100);
    }
    assert_ne!(cluster[cy].mirror.node(), first_node);
    assert_eq!(heard(&mut cluster, cy), [""; 0]);

    let resumed = cluster.resume(2, &cluster[cy].resume_token()).unwrap();
    cluster.run_ms(200);
    assert_eq!(cluster.perform(ada, chat(Whisper, "Cy", "hi")), ResultCode::Ok);
    assert_eq!(heard(&mut cluster, resumed), [""; 0]);
}
