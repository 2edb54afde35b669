//! A real Jaeger finds the traces. The one that can be installed takes no OTLP, so the spans are
//! passed on to it in Zipkin's format.

use std::{
    array,
    net::TcpListener,
    process::{Child, Command, Stdio},
};

use serde_json::{Value, json};

use super::{collector::Span, traces::spans_of_a_crossing};
use crate::harness::eventually;
use crate::harness::http;

struct Jaeger {
    query: String,
    zipkin: String,
    process: Child,
}

impl Drop for Jaeger {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Jaeger {
    fn start() -> Self {
        let free: [_; 3] = array::from_fn(|_| TcpListener::bind("127.0.0.1:0").unwrap());
        let [query, zipkin, grpc] = free.map(|socket| socket.local_addr().unwrap().to_string());
        let mut command = Command::new("jaeger-all-in-one");
        command.arg(format!("--query.http-server.host-port={query}"));
        command.arg(format!("--collector.zipkin.host-port={zipkin}"));
        command.arg(format!("--collector.grpc-server.host-port={grpc}"));
        for unused in [
            "admin.http.host-port",
            "collector.http-server.host-port",
            "http-server.host-port",
            "processor.jaeger-binary.server-host-port",
            "processor.jaeger-compact.server-host-port",
            "processor.zipkin-compact.server-host-port",
            "query.grpc-server.host-port",
        ] {
            command.arg(format!("--{unused}=127.0.0.1:0"));
        }
        // It would send traces of its own queries to the standard port.
        command.arg("--log-level=error").env("JAEGER_DISABLED", "true").stdout(Stdio::null());
        Self { query, zipkin, process: command.spawn().expect("Jaeger is installed") }
    }

    fn store(&self, spans: &[Span]) {
        let zipkin = |span: &Span| {
            json!({
                "traceId": span.trace,
                "id": span.id,
                "parentId": Some(&span.parent).filter(|parent| !parent.is_empty()),
                "name": span.name,
                "timestamp": span.start_us,
                "duration": span.duration_us.max(1),
                "localEndpoint": { "serviceName": span.tags["service.name"] },
                "tags": span.tags,
            })
        };
        let body = Value::from_iter(spans.iter().map(zipkin)).to_string();
        let post = || http(&self.zipkin, "POST /api/v2/spans", &body).ok();
        assert_eq!(eventually("Jaeger listens", post), (202, String::new()));
    }

    fn traces(&self, query: &str) -> Vec<Value> {
        let answer = http(&self.query, &format!("GET /api/traces?limit=1000&{query}"), "");
        let answer: Value = answer.map_or(Value::Null, |it| serde_json::from_str(&it.1).unwrap());
        answer["data"].as_array().cloned().unwrap_or_default()
    }
}

fn spans_in(trace: &Value) -> &[Value] {
    trace["spans"].as_array().unwrap()
}

/// The service of each process that has a span in it.
fn services_in(trace: &Value) -> Vec<&str> {
    let mut nodes = Vec::from_iter(spans_in(trace).iter().map(|span| {
        let tags = span["tags"].as_array().unwrap();
        let node = tags.iter().find(|tag| tag["key"] == "tessera.node").unwrap();
        let process = &trace["processes"][span["processID"].as_str().unwrap()];
        (process["serviceName"].as_str().unwrap(), node["value"].as_str().unwrap())
    }));
    nodes.sort();
    nodes.dedup();
    nodes.into_iter().map(|(service, _)| service.trim_start_matches("tessera-")).collect()
}

#[test]
#[ignore = "needs jaeger-all-in-one"]
fn jaeger_finds_a_log_in_a_long_walk_and_a_hand_off() {
    for protocol in ["grpc", "http/protobuf"] {
        check_jaeger_finds(&spans_of_a_crossing(protocol, "none"));
    }
}

fn check_jaeger_finds(spans: &[Span]) {
    let jaeger = Jaeger::start();
    jaeger.store(spans);
    let all = eventually("Jaeger has stored every span", || {
        let roots = ["gateway", "zone-node"].map(|it| format!("service=tessera-{it}"));
        let mut all = roots.map(|query| jaeger.traces(&query)).concat();
        all.sort_by_key(|trace| trace["traceID"].to_string());
        all.dedup_by_key(|trace| trace["traceID"].clone());
        (all.iter().flat_map(spans_in).count() == spans.len()).then_some(all)
    });
    for trace in &all {
        let has_parent = |span: &&Value| {
            spans_in(trace).iter().any(|it| it["spanID"] == span["references"][0]["spanID"])
        };
        let unparented = Vec::from_iter(spans_in(trace).iter().filter(|span| !has_parent(span)));
        assert!(matches!(unparented[..], [root] if root["references"][0].is_null()), "{trace}");
    }
    for (query, expected) in [
        ("gateway&operation=log_in", &["db-worker", "gateway", "zone-node"][..]),
        ("gateway&tag=tessera.action:move_to", &["gateway", "pathfind-node", "zone-node"]),
        ("zone-node&operation=hand_off", &["db-worker", "gateway", "zone-node", "zone-node"]),
    ] {
        let traces = jaeger.traces(&format!("service=tessera-{query}"));
        let found = Vec::from_iter(traces.iter().map(services_in));
        assert!(found.contains(&expected.to_vec()), "{query} gave {found:?}");
    }
}
