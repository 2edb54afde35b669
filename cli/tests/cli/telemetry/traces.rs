//! Spans reach a collector, join up across services, and tell no secret.

use std::{collections::BTreeSet, process::Output};

use rustix::process::Signal;
use serde_json::Value;
use tessera_client::Client;
use tessera_gateway::shell::admin::NodeStatus;

use super::{
    MAP_CELLS,
    collector::{Collector, Span},
};
use crate::{
    accounts::play,
    harness::{CLUSTER_SECRET, Cluster, Sandbox, eventually},
    player::Player,
    service::Service,
};

fn sandbox(settings: &str) -> Sandbox {
    Sandbox::new().with_open_map(MAP_CELLS.0, MAP_CELLS.1).with("a.toml", settings)
}

fn start<'a>(sandbox: &'a Sandbox, collector: &Collector, words: &str) -> Cluster<'a> {
    let words = format!("dev --map open.map --config a.toml --otlp {} {words}", collector.url);
    Cluster::start(sandbox, &words)
}

/// All spans of a cluster in which Ada logs in and walks to the other node. The last of them are
/// sent as the processes exit.
pub fn spans_of_a_crossing(protocol: &str, compression: &str) -> Vec<Span> {
    let (sandbox, collector) = (sandbox(""), Collector::start());
    let url = if protocol == "grpc" { &collector.url } else { &collector.http_url };
    let mut command = sandbox.command("dev --map open.map --monsters 0");
    command.envs([
        ("OTEL_EXPORTER_OTLP_ENDPOINT", url.as_str()),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", protocol),
        ("OTEL_EXPORTER_OTLP_COMPRESSION", compression),
    ]);
    let mut cluster = Cluster::spawn(&sandbox, &mut command);
    let mut ada = Player::enter(cluster.game(), "Ada");
    // A gateway that has yet to hear of the latest placement lets her in on the wrong node. That
    // hand-off must be over before the walk.
    ada.stroll();
    ada.cross(MAP_CELLS.0 as i32);
    assert!(cluster.end(Signal::INT).success());
    collector.spans()
}

/// Each span's service and name, after those of its ancestors.
fn lineage(spans: &[Span], span: &Span) -> String {
    let own = format!("{} {}", span.tags["service.name"].trim_start_matches("tessera-"), span.name);
    if span.parent.is_empty() {
        return own;
    }
    let parent = spans.iter().find(|it| it.id == span.parent && it.trace == span.trace);
    format!("{} > {own}", lineage(spans, parent.unwrap_or_else(|| panic!("an orphan: {span:?}"))))
}

#[test]
fn traces_arrive_whole_over_grpc() {
    check_each_piece_of_work_is_one_trace(&spans_of_a_crossing("grpc", "none"));
}

#[test]
fn traces_arrive_whole_over_http_in_protobuf() {
    check_each_piece_of_work_is_one_trace(&spans_of_a_crossing("http/protobuf", "gzip"));
}

#[test]
fn traces_arrive_whole_over_http_in_json() {
    check_each_piece_of_work_is_one_trace(&spans_of_a_crossing("http/json", "none"));
}

fn check_each_piece_of_work_is_one_trace(spans: &[Span]) {
    let lineages = BTreeSet::from_iter(spans.iter().map(|span| lineage(spans, span)));
    let entry = "gateway log_in > gateway enter_world";
    for expected in [
        "gateway log_in > gateway find_account > db-worker apply_job",
        &format!("{entry} > gateway open_session > db-worker apply_job"),
        &format!("{entry} > zone-node admit > zone-node claim > db-worker apply_job"),
        "gateway command > zone-node apply_command > zone-node find_route > pathfind-node search",
        "zone-node hand_off > zone-node transfer > db-worker apply_job",
        "zone-node hand_off > zone-node admit > zone-node claim > db-worker apply_job",
        "zone-node hand_off > gateway follow",
        "zone-node save > db-worker apply_job",
    ] {
        assert!(lineages.contains(expected), "no {expected} in {lineages:#?}");
    }
    assert!(spans.iter().all(|span| span.tags.contains_key("tessera.node")));
    let hand_off = spans.iter().find(|span| span.name == "hand_off").unwrap();
    let arrival = spans.iter().find(|it| it.name == "admit" && it.parent == hand_off.id).unwrap();
    assert_eq!(hand_off.tags["tessera.target"], arrival.tags["tessera.node"]);
    for key in ["tessera.character", "tessera.zone"] {
        assert_eq!(hand_off.tags[key], arrival.tags[key]);
    }
}

#[test]
fn log_lines_name_their_traces_and_nothing_tells_a_secret() {
    let sandbox = sandbox("telemetry = { log = 'debug', format = 'json' }");
    let collector = Collector::start();
    let mut cluster = start(&sandbox, &collector, "--monsters 0");
    let token = play(async {
        let mut client = Client::connect(cluster.game()).await?;
        client.register("Ada", "open sesame").await?;
        let mut client = Client::connect(cluster.game()).await?;
        assert!(client.log_in_with_password("Ada", "wrong sesame").await.is_err());
        client.log_in_with_password("Ada", "open sesame").await?;
        client.enter_world().await?;
        client.say("the word is sesame").await?;
        Ok(client.resume_token().unwrap().to_vec())
    });
    assert!(cluster.end(Signal::INT).success());

    let (spans, log) = (collector.spans(), cluster.log());
    let told = format!("{spans:?}{log}");
    for secret in ["sesame", "$argon2", CLUSTER_SECRET, &format!("{token:?}")] {
        assert!(!told.contains(secret), "{secret} in {told}");
    }
    let lines =
        Vec::from_iter(log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    let log_ins = Vec::from_iter(spans.iter().filter(|span| span.name == "log_in"));
    let results = log_ins.iter().map(|span| span.tags.get("tessera.result").map(String::as_str));
    assert_eq!(Vec::from_iter(results), [None, Some("REFUSAL_BAD_CREDENTIAL"), None]);
    for span in log_ins {
        assert!(lines.iter().any(|line| line["trace_id"] == *span.trace), "{span:?} in {log}");
        assert!(spans.iter().any(|it| it.parent == span.id && it.name == "check_credential"));
    }
}

#[test]
fn an_operator_traces_one_player_through_another_gateway() {
    let (sandbox, collector) = (sandbox("telemetry.sample_ratio = 0"), Collector::start());
    let mut cluster = start(&sandbox, &collector, "--monsters 0 --gateways 2 --bodies passable");
    let [mut zoe, mut bo] = ["Zoë K", "Bo"].map(|name| Player::enter(cluster.game(), name));
    let words = format!("trace --admin {}", cluster.addresses("admin")[1]);
    let output = sandbox.command(&words).arg("ZOË k").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    eventually("a command is traced", || {
        let _ = (bo.stroll(), zoe.stroll());
        collector.spans().into_iter().find(|span| span.name == "apply_command")
    });
    assert!(cluster.end(Signal::INT).success());
    for root in collector.spans().iter().filter(|span| span.parent.is_empty()) {
        assert_eq!([&root.name, &root.tags["tessera.character.name"]], ["command", "Zoë K"]);
    }
}

#[test]
fn a_trace_that_cannot_be_had_says_why() {
    let sandbox = sandbox("");
    let cluster = Cluster::start(&sandbox, "dev --map open.map --monsters 0 --zone-nodes 1");
    for (words, code, expected) in [
        ("Ada", 1, "this gateway has no collector: set telemetry.otlp"),
        ("../drain", 2, "a name starts with a letter or digit"),
        ("Ada --seconds 86401", 2, "--seconds"),
    ] {
        let words = format!("trace {words} --admin {}", cluster.addresses("admin")[0]);
        let Output { status, stderr, .. } = sandbox.command(&words).output().unwrap();
        let error = String::from_utf8(stderr).unwrap();
        assert!(error.contains(expected) && error.lines().count() == 1, "{error}");
        assert_eq!(status.code(), Some(code));
    }
}

#[test]
fn the_standard_variables_name_the_collector_and_the_service() {
    let (sandbox, collector) = (sandbox(""), Collector::start());
    let cluster = Cluster::start(&sandbox, "dev --map open.map --monsters 0 --zone-nodes 1");
    let words = format!("gateway --port 0 --registry {}", cluster.addresses("registry")[0]);
    let mut command = sandbox.command(&words);
    command.envs([
        ("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url.as_str()),
        ("OTEL_SERVICE_NAME", "front-door"),
        ("OTEL_RESOURCE_ATTRIBUTES", "realm=test"),
    ]);
    let gateway = Service::spawn(&mut command);
    let is_it = |node: &NodeStatus| node.pid == gateway.pid() && node.ready;
    let nodes = cluster.nodes_when("it is ready", |nodes| nodes.iter().any(is_it));
    let _ada = Player::enter(&nodes.into_iter().find(is_it).unwrap().address, "Ada");
    let span = eventually("a span comes", || collector.spans().pop());
    assert_eq!([&span.tags["service.name"], &span.tags["realm"]], ["front-door", "test"]);
}
