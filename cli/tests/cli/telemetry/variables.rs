//! No `OTEL_*` value stops a service.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

use rustix::process::Signal;

use super::{MAP_CELLS, collector::Collector};
use crate::{
    harness::{Cluster, Sandbox},
    player::Player,
};

/// The log of a cluster in which Ada enters the world. The names lack `OTEL_`.
fn log_of_a_visit(variables: &[(&str, &[u8])]) -> String {
    let sandbox = Sandbox::new().with_open_map(MAP_CELLS.0, MAP_CELLS.1);
    let mut command = sandbox.command("dev --map open.map --monsters 0 --zone-nodes 1");
    for (name, value) in variables {
        command.env(format!("OTEL_{name}"), OsStr::from_bytes(value));
    }
    let mut cluster = Cluster::spawn(&sandbox, &mut command);
    let _ada = Player::enter(cluster.game(), "Ada");
    assert!(cluster.end(Signal::INT).success());
    cluster.log()
}

#[test]
fn each_bad_value_is_one_warning_and_traces_still_arrive() {
    let collector = Collector::start();
    let bad: [(&str, &[u8]); _] = [
        ("SDK_DISABLED", b"sesame"),
        ("TRACES_EXPORTER", b"zipkin"),
        ("TRACES_SAMPLER", b"parentbased_jaeger_remote"),
        ("EXPORTER_OTLP_TRACES_PROTOCOL", b"thrift"),
        ("EXPORTER_OTLP_HEADERS", b"Authorization: Bearer sesame"),
        ("EXPORTER_OTLP_COMPRESSION", b"zstd"),
        ("EXPORTER_OTLP_TRACES_TIMEOUT", b"-1"),
        ("BSP_MAX_QUEUE_SIZE", b"99999999999999999999"),
        ("RESOURCE_ATTRIBUTES", b"sesame"),
        ("SERVICE_NAME", b"sesame\xff"),
        ("PROPAGATORS", b"b3"),
    ];
    let good: [(&str, &[u8]); _] = [
        ("EXPORTER_OTLP_ENDPOINT", collector.http_url.as_bytes()),
        ("EXPORTER_OTLP_PROTOCOL", b"http/protobuf"),
        ("EXPORTER_OTLP_TIMEOUT", b"0"),
    ];
    let log = log_of_a_visit(&[&bad[..], &good].concat());
    let warnings = Vec::from_iter(log.lines().filter(|line| line.contains("OTEL_")));
    assert_eq!(warnings.len(), bad.len(), "{log}");
    for (name, _) in bad {
        let start = format!("WARN dev: OTEL_{name}: ");
        assert!(warnings.iter().any(|line| line.contains(&start)), "no {name} in {log}");
    }
    assert!(!log.contains("sesame"), "{log}");
    let log_in = collector.spans().into_iter().find(|span| span.name == "log_in").unwrap();
    assert_eq!(log_in.tags["service.name"], "tessera-gateway");
}

#[test]
fn a_collector_that_cannot_be_reached_as_asked_gets_nothing() {
    let collector = Collector::start();
    let secure = collector.url.replace("http:", "https:");
    let cases: [[(&str, &[u8]); 2]; _] = [
        [
            ("EXPORTER_OTLP_TRACES_ENDPOINT", b"https://\xff"),
            ("EXPORTER_OTLP_ENDPOINT", collector.url.as_bytes()),
        ],
        [("EXPORTER_OTLP_CERTIFICATE", b"gone.pem"), ("EXPORTER_OTLP_ENDPOINT", secure.as_bytes())],
    ];
    for variables in cases {
        let log = log_of_a_visit(&variables);
        let warnings = Vec::from_iter(log.lines().filter(|line| line.contains("OTEL_")));
        let is_it =
            |line: &str| line.contains(variables[0].0) && line.ends_with("no traces are sent");
        assert!(matches!(warnings[..], [only] if is_it(only)), "{log}");
        assert!(collector.spans().is_empty() && !log.contains("spans do not reach"), "{log}");
    }
}
