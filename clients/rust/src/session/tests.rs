use std::time::Duration;

use tessera_proto::client::{
    CommandResult, Custom, Disconnect, DisconnectReason, LogOut, Ping, Queued, ResultCode, Welcome,
};

use super::{commands::OPEN_COMMANDS_MAX, *};
use crate::{
    Grid, Motion, Outcome, Point, Violation,
    script::{Script, framed, snapshot, update},
};

fn queued(place: u32) -> Body {
    Body::Queued(Queued { place })
}

fn result(number: u64) -> Body {
    Body::Result(CommandResult { number, code: ResultCode::Ok.into(), position: None })
}

fn pong(ping_sent_ms: u64, received_ms: u64, sent_ms: u64) -> Body {
    Body::Pong(Pong { ping_sent_ms, received_ms, sent_ms })
}

fn command(script: &mut Script, time_ms: u64) -> Result<u64, Error> {
    script.session.command(script.at(time_ms), Action::LogOut(LogOut {}))
}

#[track_caller]
fn check_ends(bytes: &[u8], expected: &str) {
    let mut script = Script::new();
    script.session.handle_bytes(script.at(0), bytes);
    assert_eq!(script.session.poll_event().unwrap_err().to_string(), expected);
    assert_eq!(command(&mut script, 0).unwrap_err().to_string(), expected);
}

#[test]
fn greets_and_answers_pings() {
    let mut script = Script::new();
    let hello = Request::Hello(Hello { protocol_version: PROTOCOL_VERSION });
    assert_eq!(script.sent(), [hello, Request::Ping(Ping { sent_ms: 0 })]);
    assert_eq!(script.hear(5, [Body::Ping(Ping { sent_ms: 77 })]), []);
    assert_eq!(script.sent(), [Request::Pong(Pong { ping_sent_ms: 77, ..Pong::default() })]);
}

#[test]
fn the_stream_may_be_cut_anywhere() {
    let stream = [framed([queued(3), queued(2)]), framed([]), framed([queued(1)])].concat();
    for piece_bytes in 1..=stream.len() {
        let (mut script, mut events) = (Script::new(), Vec::new());
        for piece in stream.chunks(piece_bytes) {
            script.session.handle_bytes(script.at(0), piece);
            events.extend(script.events());
        }
        assert_eq!(events, [3, 2, 1].map(|place| Event::Queued { place }), "{piece_bytes}");
    }
}

#[test]
fn ignores_fields_and_messages_that_it_does_not_know() {
    let (unknown_field, unknown_message) = ([9 << 3, 1], [1 << 3 | 2, 2, 15 << 3 | 2, 0]);
    let envelope = [&[6, 0, 0, 0][..], &unknown_field, &unknown_message].concat();
    let mut script = Script::new();
    script.session.handle_bytes(script.at(0), &envelope);
    assert_eq!(script.hear(0, [queued(1)]), [Event::Queued { place: 1 }]);
}

#[test]
fn ends_on_what_it_cannot_read() {
    let not_ours = "what was received is not Tessera's protocol";
    let oversized = "a frame of 1347703880 bytes is over the limit of 4194304";
    check_ends(b"HTTP/1.1 400", &format!("{not_ours}: {oversized}"));
    let cut_off = "failed to decode Protobuf message: buffer underflow";
    check_ends(&[2, 0, 0, 0, 1 << 3 | 2, 9], &format!("{not_ours}: {cut_off}"));
    let welcome = Body::Welcome(Welcome { protocol_version: 99, ..Welcome::default() });
    check_ends(&framed([welcome]), "the gateway speaks protocol version 99, and this client 1");
}

#[test]
fn a_disconnect_gives_its_reason_on_one_line() {
    let reason = DisconnectReason::Banished.into();
    let last = Body::Disconnect(Disconnect { reason, detail: "a\nb".into(), retry: false });
    check_ends(&framed([last]), r#"the gateway ended the connection (Banished): "a\nb""#);
}

#[test]
fn random_bytes_never_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    let motion = Motion::resting(5, Point::new(128, 128), 0);
    let walk = motion.then_walk(9, vec![Point::new(640, 128)], 1280);
    let mut bodies = snapshot(1, &motion, &[]);
    bodies.extend([update(1, &walk), pong(0, 7, 9), result(1)]);
    let valid = framed(bodies);
    for _ in 0..20_000 {
        let mut bytes = valid.clone();
        (0..rng.u8(1..4)).for_each(|_| bytes[rng.usize(..valid.len())] = rng.u8(..));
        let mut script = Script::new();
        script.session.view.set_map("field", Grid::from_ascii("...").into());
        script.session.handle_bytes(script.at(1), &bytes);
        while let Ok(Some(_)) = script.session.poll_event() {}
    }
}

#[test]
fn results_may_come_in_any_order() {
    let mut script = Script::new();
    assert_eq!([10, 20].map(|time_ms| command(&mut script, time_ms).unwrap()), [1, 2]);
    let expected = [(2, 20), (1, 10)].map(|(command, sent_ms)| {
        let (sent_at, latency) = (script.at(sent_ms), Duration::from_millis(70 - sent_ms));
        Event::Outcome(Outcome { command, code: ResultCode::Ok, position: None, sent_at, latency })
    });
    assert_eq!(script.hear(70, [result(2), result(1)]), expected);
    assert_eq!(script.session.timeout(), None);
}

#[test]
fn catches_a_command_with_no_result() {
    let mut script = Script::new();
    command(&mut script, 10).unwrap();
    assert_eq!(script.session.timeout(), Some(script.at(60_010)));
    script.session.handle_timeout(script.at(60_009));
    assert_eq!(script.events(), []);
    script.session.handle_timeout(script.at(60_010));
    assert_eq!(script.events(), [Event::Violation(Violation::MissingResult { command: 1 })]);
}

#[test]
fn catches_a_result_for_no_command() {
    let mut script = Script::new();
    command(&mut script, 0).unwrap();
    let events = script.hear(5, [result(1), result(1), result(2)]);
    let stray = [1, 2].map(|command| Event::Violation(Violation::StrayResult { command }));
    assert_eq!(events[1..], stray);
}

#[test]
fn refuses_commands_past_its_limits() {
    let mut script = Script::new();
    let long = Action::Custom(Custom::new(&"x".repeat(20_000), []));
    assert!(matches!(script.session.command(script.at(0), long), Err(Error::TooLong(20_014))));
    for number in 1..=OPEN_COMMANDS_MAX as u64 {
        assert_eq!(command(&mut script, 0).unwrap(), number);
    }
    assert!(matches!(command(&mut script, 0), Err(Error::Rejected(ResultCode::TooMany))));
}

#[test]
fn ends_when_the_gateway_pings_and_never_reads() {
    let pings = vec![Body::Ping(Ping { sent_ms: 1 }); OUTGOING_BYTES_MAX / 8];
    check_ends(&framed(pings), "the gateway does not read what it is sent");
}
