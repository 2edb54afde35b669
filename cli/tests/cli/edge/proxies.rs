//! Whose word on a client's address is taken. The limit on failed log-ins shows which one was.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use rustls::version::TLS13;
use tessera_proto::client::{
    DisconnectReason, LogIn, Refusal, client_envelope, server_message::Body,
};

use super::{
    DEV, dial, refusal, sandbox,
    tls::{self, Identity},
    visitor::{Visitor, hear},
    web,
};
use crate::harness::{Cluster, eventually};

const ONE_ATTEMPT: &str =
    "exempt_loopback = false\n[accounts]\nattempts_per_address = 1\nattempts_per_account = 0";

/// Whether the gateway has had a wrong password from what it takes for this visitor's address.
fn is_known(mut visitor: Visitor) -> bool {
    let [method, name, credential] = ["password", "Ada", "not the password"].map(String::from);
    visitor.send(client_envelope::Body::LogIn(LogIn { method, name, credential, register: false }));
    match hear!(visitor, Body::Refused(refused) => refused.reason()) {
        Refusal::TooManyAttempts => true,
        Refusal::BadCredential => false,
        other => panic!("{other:?}"),
    }
}

fn forwarded(cluster: &Cluster, hops: &str) -> Visitor {
    Visitor::by_websocket(dial(web(cluster)), &[("X-Forwarded-For", hops)]).unwrap()
}

fn after(header: &[u8], address: &str) -> TcpStream {
    let mut socket = dial(address);
    socket.write_all(header).unwrap();
    socket
}

fn v1(last_byte: u8) -> Vec<u8> {
    format!("PROXY TCP4 192.0.2.{last_byte} 192.0.2.200 5000 7777\r\n").into()
}

fn v2(last_byte: u8) -> Vec<u8> {
    let ends = [192, 0, 2, last_byte, 192, 0, 2, 200, 1, 1, 2, 2];
    [&b"\r\n\r\n\0\r\nQUIT\n\x21\x11\0\x0c"[..], &ends].concat()
}

#[test]
fn a_trusted_proxy_names_its_clients_in_a_header_before_tls() {
    let proxy = "trusted_proxies = ['127.0.0.0/8']\nproxy_protocol = true";
    let sandbox = sandbox(&[tls::SETTINGS, proxy, ONE_ATTEMPT].join("\n"));
    let identity = Identity::new();
    identity.install(&sandbox);
    let cluster = Cluster::start(&sandbox, DEV);
    let secured = |header: Vec<u8>, address| identity.over(after(&header, address), &TLS13);
    let on_tcp = |header| Visitor::by_frames(secured(header, cluster.game()));
    let claim = [("X-Forwarded-For", "192.0.2.99")];
    let on_websocket = |header| Visitor::by_websocket(secured(header, web(&cluster)), &claim);
    assert!(!is_known(on_tcp(v1(1))));
    assert!(is_known(on_tcp(v2(1))));
    assert!(!is_known(on_tcp(v2(2))));
    assert!(is_known(on_websocket(v1(2)).unwrap()));

    assert_eq!(after(b"hello", cluster.game()).read(&mut [0]).unwrap(), 0);
    eventually("it is logged", || cluster.log().contains("sent no valid header").then_some(()));
}

#[test]
fn a_trusted_proxy_forwards_addresses_over_http() {
    let sandbox = sandbox(&format!("trusted_proxies = '127.0.0.1'\n{ONE_ATTEMPT}"));
    let cluster = Cluster::start(&sandbox, DEV);
    assert!(!is_known(forwarded(&cluster, "192.0.2.1")));
    assert!(!is_known(forwarded(&cluster, "192.0.2.2")));
    assert!(is_known(forwarded(&cluster, "192.0.2.3, 192.0.2.1")));
}

#[test]
fn nobody_else_is_believed() {
    let proxy = "trusted_proxies = ['192.0.2.200']\nproxy_protocol = true";
    let sandbox = sandbox(&format!("{proxy}\n{ONE_ATTEMPT}"));
    let cluster = Cluster::start(&sandbox, DEV);
    assert!(!is_known(forwarded(&cluster, "192.0.2.1")));
    assert!(is_known(forwarded(&cluster, "192.0.2.2")));
    let reason = Visitor::by_frames(after(&v1(3), cluster.game())).last_word();
    assert_eq!(reason, DisconnectReason::BadFrame);
}

/// How often the gateway says that 60 clients share an address. Each comes by a proxy on loopback.
fn warnings_of_sharing(settings: &str, hops: impl Fn(u8) -> String) -> usize {
    let sandbox = sandbox(settings);
    let cluster = Cluster::start(&sandbox, DEV);
    let mut visitors = Vec::from_iter((0..60).map(|index| forwarded(&cluster, &hops(index))));
    visitors.last_mut().unwrap().ping();
    cluster.log().lines().filter(|line| line.contains("gateway.trusted_proxies")).count()
}

#[test]
fn a_proxy_that_hides_its_clients_addresses_is_noticed_once() {
    let own = |index| format!("192.0.2.{index}");
    assert_eq!(warnings_of_sharing("exempt_loopback = false", own), 1);
    // As Google's load balancer does, this one adds its public address.
    let with_its_own = |index| format!("192.0.2.{index}, 198.51.100.1");
    assert_eq!(warnings_of_sharing("trusted_proxies = '127.0.0.1'", with_its_own), 1);
}

#[test]
fn neither_a_trusted_proxy_nor_the_bots_of_dev_raise_that_alarm() {
    let own = |index| format!("192.0.2.{index}");
    assert_eq!(
        warnings_of_sharing("exempt_loopback = false\ntrusted_proxies = '127.0.0.1'", own),
        0
    );
    assert_eq!(warnings_of_sharing("", own), 0);
}

#[test]
fn a_bad_setting_stops_the_start() {
    for (settings, expected) in [
        ("proxy_protocol = true", "gateway.proxy_protocol needs gateway.trusted_proxies"),
        ("trusted_proxies = ['lb.example']", "gateway.trusted_proxies: expected an IP address"),
        ("trusted_proxies = 10", "gateway.trusted_proxies: expected an array"),
    ] {
        let error = refusal(&sandbox(settings));
        assert!(error.contains(expected), "{error}");
    }
}
