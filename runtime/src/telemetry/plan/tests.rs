//! Plans from variables. Nothing here connects.

use super::*;

const ON: &str = "EXPORTER_OTLP_ENDPOINT=http://all:4317";
const SECURE: &str = "EXPORTER_OTLP_ENDPOINT=https://all:4317";
const USUAL: &str = "tessera-gateway Grpc http://all:4317/ Adaptive";

/// `variables` are words such as `NAME=value`, without `OTEL_`.
pub fn plan(settings: &str, variables: &str) -> (Option<Plan>, Vec<String>) {
    let pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
    let pairs = pairs.map(|(key, value)| (format!("OTEL_{key}").into(), value.into()));
    Plan::new("gateway", &toml::from_str(settings).unwrap(), Variables::new(pairs))
}

#[track_caller]
fn check_with(settings: &str, variables: &str, expected: &str, expected_warnings: &[&str]) {
    let (plan, warnings) = plan(settings, variables);
    let actual =
        plan.map_or("off".into(), |Plan { resource, protocol, collector, sampling, .. }| {
            format!("{} {protocol:?} {collector} {sampling:?}", resource[SERVICE_NAME])
        });
    assert_eq!(actual, expected);
    assert_eq!(warnings, expected_warnings);
}

#[track_caller]
fn check(settings: &str, variables: &str, expected: &str) {
    check_with(settings, variables, expected, &[]);
}

#[test]
fn settings_come_before_variables() {
    check("", "EXPORTER_OTLP_ENDPOINT= EXPORTER_OTLP_PROTOCOL=http/json", "off");
    check("", ON, USUAL);
    check("", &format!("{ON} SDK_DISABLED=TRUE"), "off");
    check("", &format!("{ON} TRACES_EXPORTER=none"), "off");
    let all = format!(
        "{ON} EXPORTER_OTLP_TRACES_ENDPOINT=http://traces:1 SERVICE_NAME=edge \
         TRACES_SAMPLER=parentbased_traceidratio TRACES_SAMPLER_ARG=0.5"
    );
    check("", &all, "edge Grpc http://traces:1/ Ratio(0.5)");
    check("otlp = 'http://own:2'\nsample_ratio = 1", &all, "edge Grpc http://own:2/ Ratio(1.0)");
}

#[test]
fn the_service_may_be_named_among_the_attributes() {
    let named = format!("{ON} RESOURCE_ATTRIBUTES=realm=a,service.name=east%2C1,");
    check("", &named, "east,1 Grpc http://all:4317/ Adaptive");
    check("", &format!("{named} SERVICE_NAME=edge"), "edge Grpc http://all:4317/ Adaptive");
}

#[test]
fn urls_are_made_as_the_specification_says() {
    for (settings, variables, expected) in [
        ("", "EXPORTER_OTLP_ENDPOINT=http://all:4318", "http://all:4318/v1/traces"),
        ("", "EXPORTER_OTLP_ENDPOINT=https://all/otlp/", "https://all/otlp/v1/traces"),
        ("", "EXPORTER_OTLP_ENDPOINT=http://[::1]/a?b=c", "http://[::1]/a/v1/traces?b=c"),
        ("", "EXPORTER_OTLP_TRACES_ENDPOINT=http://traces:1", "http://traces:1/"),
        ("", "EXPORTER_OTLP_TRACES_ENDPOINT=http://traces/in/", "http://traces/in/"),
        ("", "TRACES_EXPORTER=otlp", "http://localhost:4318/v1/traces"),
        ("otlp = 'http://own:2'", "EXPORTER_OTLP_TRACES_ENDPOINT=x", "http://own:2/v1/traces"),
    ] {
        let protocols = "EXPORTER_OTLP_PROTOCOL=grpc EXPORTER_OTLP_TRACES_PROTOCOL=HTTP/protobuf";
        let expected = format!("tessera-gateway HttpProtobuf {expected} Adaptive");
        check(settings, &format!("{protocols} {variables}"), &expected);
    }
    for (variables, expected) in [
        ("TRACES_EXPORTER=otlp", "http://localhost:4317/"),
        ("EXPORTER_OTLP_ENDPOINT=all:1", "https://all:1/"),
        ("EXPORTER_OTLP_ENDPOINT=all:1 EXPORTER_OTLP_INSECURE=true", "http://all:1/"),
        ("EXPORTER_OTLP_ENDPOINT=https://all:1 EXPORTER_OTLP_INSECURE=true", "https://all:1/"),
    ] {
        check("", variables, &format!("tessera-gateway Grpc {expected} Adaptive"));
    }
}

#[test]
fn a_time_out_of_zero_is_no_limit() {
    for (variables, expected_ms) in [
        ("", 10_000),
        ("EXPORTER_OTLP_TIMEOUT=0", MS_MAX),
        ("EXPORTER_OTLP_TIMEOUT=0 BSP_EXPORT_TIMEOUT=7", 7),
        ("EXPORTER_OTLP_TIMEOUT=5 EXPORTER_OTLP_TRACES_TIMEOUT=-1 BSP_EXPORT_TIMEOUT=0", 5),
    ] {
        let timeout = plan("", &format!("{ON} {variables}")).0.unwrap().timeout;
        assert_eq!(timeout.as_millis(), expected_ms.into(), "{variables}");
    }
}

#[test]
fn a_bad_value_gives_one_warning_and_its_default() {
    for (key, value, why) in [
        ("SDK_DISABLED", "1", "expected `true` or `false`"),
        ("EXPORTER_OTLP_PROTOCOL", "http", "expected `grpc` or `http/protobuf` or `http/json`"),
        ("EXPORTER_OTLP_COMPRESSION", "zstd", "expected `gzip` or `none`"),
        ("EXPORTER_OTLP_TIMEOUT", "10s", "expected a whole number from 0 to 2147483647"),
        ("EXPORTER_OTLP_CERTIFICATE", "a.pem", "the collector's URL is not https://"),
        ("BSP_MAX_QUEUE_SIZE", "0", "expected a whole number from 1 to 1000000"),
        ("TRACES_SAMPLER", "xray", "expected `always_on` or `always_off` or `traceidratio`"),
        ("RESOURCE_ATTRIBUTES", "service.name=a,b", EXPECTED_PAIRS),
    ] {
        let warning = format!("OTEL_{key}: {why}; it is ignored");
        check_with("", &format!("{ON} {key}={value}"), USUAL, &[&warning]);
    }
    let ratio = "OTEL_TRACES_SAMPLER_ARG: expected a number from 0 to 1; it is ignored";
    let variables = format!("{ON} TRACES_SAMPLER=traceidratio TRACES_SAMPLER_ARG=5%");
    check_with("", &variables, &USUAL.replace("Adaptive", "Ratio(1.0)"), &[ratio]);
    let exporter = "OTEL_TRACES_EXPORTER: expected `otlp` or `none`; other exporters are ignored";
    check_with("", &format!("{ON} TRACES_EXPORTER=console,otlp"), USUAL, &[exporter]);
    let unread = "OTEL_EXPORTER_OTLP_ENDPONT, OTEL_PROPAGATORS: not supported; ignored";
    check_with("", "PROPAGATORS=b3 EXPORTER_OTLP_ENDPONT=a LOGS_EXPORTER=none", "off", &[unread]);
}

#[test]
fn a_bad_header_is_left_out_and_not_shown() {
    for (bad, why) in [
        ("api-key:sesame", EXPECTED_PAIRS),
        ("api%20key=sesame", "a key is no header's name"),
        ("key=sesame%0D%0Aadmin:1", "a value has a control character"),
        ("Content-Length=1", "a key names a header that the protocol sets"),
    ] {
        let headers =
            format!("EXPORTER_OTLP_HEADERS=a=b EXPORTER_OTLP_TRACES_HEADERS={bad},team=a");
        let (plan, warnings) = plan("", &format!("{ON} {headers}"));
        assert_eq!(Vec::from_iter(plan.unwrap().headers.keys()), ["team"]);
        let name = "OTEL_EXPORTER_OTLP_TRACES_HEADERS";
        assert_eq!(warnings, [format!("{name}: {why}; only the sound pairs are sent")]);
    }
}

#[test]
fn spans_go_nowhere_sooner_than_elsewhere_or_less_protected() {
    let empty = tempfile::NamedTempFile::new().unwrap();
    let empty = empty.path().to_str().unwrap();
    for (key, value, why) in [
        ("TRACES_ENDPOINT", "ftp://host", "expected a URL such as http://localhost:4317"),
        ("TRACES_ENDPOINT", "http://host:99999", "expected a port up to 65535"),
        ("TRACES_ENDPOINT", "https://a:sesame@b", "credentials go in OTEL_EXPORTER_OTLP_HEADERS"),
        ("CERTIFICATE", empty, "cannot use the file: it holds no certificate in PEM"),
        ("CLIENT_KEY", empty, "cannot use the file: it holds no unencrypted key in PEM"),
    ] {
        let warning = format!("OTEL_EXPORTER_OTLP_{key}: {why}; {NO_TRACES}");
        check_with("", &format!("{SECURE} EXPORTER_OTLP_{key}={value}"), "off", &[&warning]);
    }
}
