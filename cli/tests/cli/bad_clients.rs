//! Clients that break the protocol end their own connection, and nobody else's.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpStream},
};

use prost::Message;
use tessera_proto::{
    PROTOCOL_VERSION,
    client::{
        ClientEnvelope, DisconnectReason, Hello, ResultCode, ServerEnvelope, client_envelope,
        server_message::Body,
    },
    frame,
};

use crate::{
    abusive_clients::{AbusiveClient, AbusiveClients, Answer},
    harness::{Cluster, PATIENCE, Sandbox, eventually, memory::anonymous_mb},
    player::Player,
    service::Bots,
};

const DEV: &str = "dev --map open.map --monsters 0 --zone-nodes 1";

fn hello(protocol_version: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let body = Some(client_envelope::Body::Hello(Hello { protocol_version }));
    frame::put(&ClientEnvelope { body }, &mut bytes);
    bytes
}

fn send(address: &str, bytes: &[u8]) -> TcpStream {
    let mut socket = TcpStream::connect(address).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket.write_all(bytes).unwrap();
    socket
}

/// All that the gateway says until it closes, which it must do without a reset.
fn hear_out(mut socket: TcpStream) -> Vec<Body> {
    let mut bytes = Vec::new();
    socket.read_to_end(&mut bytes).unwrap();
    let (mut input, mut bodies) = (&bytes[..], Vec::new());
    while let Some(envelope) = frame::take(&mut input, frame::SERVER_ENVELOPE_BYTES_MAX).unwrap() {
        let messages = ServerEnvelope::decode(envelope).unwrap().messages;
        bodies.extend(messages.into_iter().flat_map(|message| message.body));
    }
    bodies
}

fn last_word(heard: &[Body]) -> Option<DisconnectReason> {
    if let Some(Body::Disconnect(it)) = heard.last() { Some(it.reason()) } else { None }
}

#[test]
fn a_bad_frame_ends_that_connection_alone() {
    let sandbox = Sandbox::new().with_open_map(16, 16);
    let cluster = Cluster::start(&sandbox, DEV);
    let mut bystander = Player::enter(cluster.game(), "Ada");
    let after_hello = |bytes: &[u8]| [&hello(PROTOCOL_VERSION), bytes].concat();
    for (bytes, reason) in [
        (after_hello(&u32::MAX.to_le_bytes()), DisconnectReason::BadFrame),
        (after_hello(&[0xff; 50_000]), DisconnectReason::BadFrame),
        (after_hello(&[3, 0, 0, 0, 0xff, 0xff, 0xff]), DisconnectReason::BadFrame),
        (hello(PROTOCOL_VERSION + 1), DisconnectReason::WrongVersion),
    ] {
        assert_eq!(last_word(&hear_out(send(cluster.game(), &bytes))), Some(reason));
    }
    let cut_off = send(cluster.game(), &after_hello(&[9, 0, 0, 0, 1]));
    cut_off.shutdown(Shutdown::Write).unwrap();
    assert_eq!(last_word(&hear_out(cut_off)), None);

    bystander.stroll();
    cluster.nodes_when("one client is left", |nodes| nodes[0].connections == 1);
    assert_eq!(cluster.log(), "");
}

#[test]
fn a_silent_client_is_greeted_pinged_and_dropped() {
    let settings = "[gateway]\nping_interval_ms = 100\nsilence_timeout_ms = 2000";
    let sandbox = Sandbox::new().with_open_map(16, 16).with("quick.toml", settings);
    let cluster = Cluster::start(&sandbox, &format!("{DEV} --config quick.toml"));
    let heard = hear_out(send(cluster.game(), &hello(PROTOCOL_VERSION)));
    assert!(matches!(heard[..], [Body::Welcome(_), Body::Ping(_), ..]), "{heard:?}");
    assert_eq!(last_word(&heard), Some(DisconnectReason::Silent));
}

#[test]
fn bots_play_on_while_every_kind_of_abusive_client_is_refused() {
    let sandbox = Sandbox::new().with("quick.toml", "[gateway]\nlog_in_timeout_ms = 5000");
    let cluster = Cluster::start(&sandbox, "dev --zone-nodes 1 --config quick.toml");
    let bots = Bots::start(&sandbox, &[cluster.game()], "--count 10 --seconds 6");
    let abusive_clients = AbusiveClients::start(cluster.game(), &AbusiveClient::ALL, 512);
    let expected = [
        (AbusiveClient::Garbage, Answer::Disconnected(DisconnectReason::BadFrame)),
        (AbusiveClient::HugeLength, Answer::Disconnected(DisconnectReason::BadFrame)),
        (AbusiveClient::ByteASecond, Answer::Disconnected(DisconnectReason::LogInTimeout)),
        (AbusiveClient::Flood, Answer::Disconnected(DisconnectReason::Flooding)),
        (AbusiveClient::SteadyFlood, Answer::Refused(ResultCode::TooEarly)),
        (AbusiveClient::NeverReads, Answer::Closed),
    ];
    for pair in expected {
        eventually(&format!("{pair:?}"), || {
            abusive_clients.answers().contains_key(&pair).then_some(())
        });
    }
    let report = bots.finish();
    assert!(report["disconnects"] == 0 && report["commands"].as_u64() > Some(0), "{report}");
    drop(abusive_clients);
    cluster.nodes_when("all have gone", |nodes| {
        nodes[0].connections == 0 && nodes[0].dropped_slow > 0
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux")]
fn memory_returns_to_its_level_after_clients_that_never_read() {
    let sandbox = Sandbox::new();
    let cluster = Cluster::start(&sandbox, "dev --zone-nodes 1");
    let _ada = Player::enter(cluster.game(), "Ada");
    let pid = cluster.nodes()[0].pid;
    let level_mb = anonymous_mb(pid).unwrap();
    let growth_mb = || anonymous_mb(pid).unwrap() - level_mb;
    let abusive_clients =
        AbusiveClients::start(cluster.game(), &[AbusiveClient::NeverReads; 40], 512);
    eventually("their backlogs show", || (growth_mb() > 20.0).then_some(()));
    drop(abusive_clients);
    eventually("the memory is given back", || (growth_mb() < 6.0).then_some(()));
}
