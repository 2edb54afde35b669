//! Where spans go and which are made: by our settings, or else by OpenTelemetry's variables.
//!
//! A bad value gives way to its default, unless it says where spans go or how they are protected.
//! Then none are sent.

use std::{collections::BTreeMap, path::Path, time::Duration};

use anyhow::ensure;
use hyper::{
    HeaderMap, Uri,
    header::{HeaderName, HeaderValue},
};
use rustls::pki_types::{PrivateKeyDer, pem::PemObject};

use super::variables::{EXPECTED_PAIRS, Variable, Variables, flag, one_of, pairs, whole};
use crate::{
    pem,
    settings::{self, CollectorUrl, Ratio},
    trace::Sampling,
};

pub const NO_TRACES: &str = "no traces are sent";
const SERVICE_NAME: &str = "service.name";
const HEADERS_MAX: usize = 100;
/// These frame a request, and are the transport's to set.
const RESERVED_HEADERS: [&str; 7] = [
    "connection",
    "content-encoding",
    "content-length",
    "content-type",
    "te",
    "transfer-encoding",
    "upgrade",
];
const SPANS_MAX: u32 = 1_000_000;
/// Some 25 days, which is what the specification suggests for a time-out of 0.
const MS_MAX: u32 = i32::MAX as u32;

pub struct Plan {
    pub protocol: Protocol,
    /// Over HTTP, with the whole path.
    pub collector: Uri,
    pub headers: HeaderMap,
    pub gzip: bool,
    /// Present if the collector's scheme is `https`.
    pub tls: Option<Tls>,
    /// What is said of the process, with each batch.
    pub resource: BTreeMap<String, String>,
    pub sampling: Sampling,
    /// When it is full, the newest span is dropped.
    pub queue_spans_max: usize,
    pub batch_spans_max: usize,
    /// The longest that a span waits for its batch to fill.
    pub delay: Duration,
    /// For one batch, with its retries.
    pub timeout: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Grpc,
    HttpProtobuf,
    HttpJson,
}

/// All in PEM.
pub struct Tls {
    /// Left out, the system's certificates are trusted.
    pub authority: Option<Vec<u8>>,
    /// A certificate and its key.
    pub identity: Option<(Vec<u8>, Vec<u8>)>,
}

/// A value that has no safe stand-in. It has been warned of.
struct Unusable;

impl Plan {
    /// `None` if no span is to be made. With it come the warnings.
    pub fn new(
        subcommand: &str,
        settings: &settings::Telemetry,
        mut env: Variables,
    ) -> (Option<Self>, Vec<String>) {
        (Self::read(subcommand, settings, &mut env), env.into_warnings())
    }

    fn read(subcommand: &str, settings: &settings::Telemetry, env: &mut Variables) -> Option<Self> {
        if env.read("OTEL_SDK_DISABLED", flag) == Some(true) {
            return None;
        }
        let is_asked_for = asks_for_otlp(env)?;
        let protocols = [
            ("grpc", Protocol::Grpc),
            ("http/protobuf", Protocol::HttpProtobuf),
            ("http/json", Protocol::HttpJson),
        ];
        let protocol = env.read_of_exporter("PROTOCOL", one_of(&protocols));
        let protocol = protocol.unwrap_or(Protocol::Grpc);
        let collector = collector(env, settings, protocol, is_asked_for);
        let tls = tls(env, collector.as_ref());
        let headers = headers(env);
        let gzip = env.read_of_exporter("COMPRESSION", one_of(&[("gzip", true), ("none", false)]));
        let (resource, sampling) = (resource(env, subcommand), sampling(env));
        let queue_spans_max = env.read("OTEL_BSP_MAX_QUEUE_SIZE", whole(1..=SPANS_MAX));
        let batch_spans_max = env.read("OTEL_BSP_MAX_EXPORT_BATCH_SIZE", whole(1..=SPANS_MAX));
        let delay_ms = env.read("OTEL_BSP_SCHEDULE_DELAY", whole(0..=MS_MAX));
        let timeout = timeout(env);
        env.warn_of_unread();
        Some(Self {
            protocol,
            collector: collector?,
            headers,
            gzip: gzip.unwrap_or(false),
            tls: tls.ok()?,
            resource,
            sampling: settings.sample_ratio.map_or(sampling, |Ratio(it)| Sampling::Ratio(it)),
            queue_spans_max: queue_spans_max.unwrap_or(8192) as usize,
            batch_spans_max: batch_spans_max.unwrap_or(512) as usize,
            // With no delay at all, the thread would spin.
            delay: Duration::from_millis(delay_ms.unwrap_or(2000).max(1).into()),
            timeout,
        })
    }
}

/// Whether the list of exporters names ours. `None` if it says `none`.
fn asks_for_otlp(env: &mut Variables) -> Option<bool> {
    const NAME: &str = "OTEL_TRACES_EXPORTER";
    let list = env.read(NAME, |text| Ok(text.to_ascii_lowercase())).unwrap_or_default();
    let names = Vec::from_iter(list.split(',').map(str::trim));
    if names.iter().any(|name| !["otlp", "none", ""].contains(name)) {
        env.warn(NAME, "expected `otlp` or `none`", "other exporters are ignored");
    }
    (!names.contains(&"none")).then_some(names.contains(&"otlp"))
}

fn collector(
    env: &mut Variables,
    settings: &settings::Telemetry,
    protocol: Protocol,
    is_asked_for: bool,
) -> Option<Uri> {
    let is_grpc = protocol == Protocol::Grpc;
    let is_insecure = env.read_of_exporter("INSECURE", flag).unwrap_or(false);
    let endpoint = match (&settings.otlp, env.take_of_exporter("ENDPOINT")) {
        (Some(url), _) => Variable { name: "telemetry.otlp".into(), value: url.to_string().into() },
        (None, Some(variable)) => variable,
        (None, None) if !is_asked_for => return None,
        (None, None) if is_grpc => return Some(Uri::from_static("http://localhost:4317")),
        (None, None) => return Some(Uri::from_static("http://localhost:4318/v1/traces")),
    };
    let is_base = !is_grpc && !endpoint.name.contains("_TRACES_");
    let url =
        endpoint.text().and_then(|text| match (is_grpc && !text.contains('/'), is_insecure) {
            (true, true) => parse_url(format!("http://{text}"), is_base),
            (true, false) => parse_url(format!("https://{text}"), is_base),
            (false, _) => parse_url(text.into(), is_base),
        });
    url.map_err(|why| env.warn(&endpoint.name, why, NO_TRACES)).ok()
}

fn parse_url(text: String, is_base: bool) -> Result<Uri, &'static str> {
    let parse = |text: String| text.parse::<Uri>().or(Err("the URL is too long"));
    let url = parse(CollectorUrl::try_from(text)?.to_string())?;
    let (scheme, authority) = url.scheme().zip(url.authority()).ok_or("expected a URL")?;
    // The library takes a bad port for none, and would go to the scheme's own.
    if url.port().is_none() && authority.as_str().trim_end_matches(':') != authority.host() {
        return Err("expected a port up to 65535");
    }
    if !is_base {
        return Ok(url);
    }
    let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
    parse(format!("{scheme}://{authority}{}/v1/traces{query}", url.path().trim_end_matches('/')))
}

fn tls(env: &mut Variables, collector: Option<&Uri>) -> Result<Option<Tls>, Unusable> {
    let files = ["CERTIFICATE", "CLIENT_CERTIFICATE", "CLIENT_KEY"];
    let files = files.map(|key| env.take_of_exporter(key));
    let Some(collector) = collector else { return Ok(None) };
    if collector.scheme_str() != Some("https") {
        for file in files.iter().flatten() {
            env.warn(&file.name, "the collector's URL is not https://", "it is ignored");
        }
        return Ok(None);
    }
    let mut read = |file: &Option<Variable>, read: fn(&Path) -> anyhow::Result<Vec<u8>>| {
        let Some(Variable { name, value }) = file else { return Ok(None) };
        read(value.as_ref()).map(Some).map_err(|error| {
            env.warn(name, &format!("cannot use the file: {error:#}"), NO_TRACES);
            Unusable
        })
    };
    let [authority, certificate] = [0, 1].map(|index| read(&files[index], pem::read_certificates));
    let key = read(&files[2], read_key);
    let (authority, identity) = (authority?, certificate?.zip(key?));
    if let [_, Some(alone), None] | [_, None, Some(alone)] = &files {
        env.warn(&alone.name, "a client's certificate and key must both be set", NO_TRACES);
        return Err(Unusable);
    }
    Ok(Some(Tls { authority, identity }))
}

/// The parser's own errors are left out, since they may quote the key.
fn read_key(file: &Path) -> anyhow::Result<Vec<u8>> {
    let pem = pem::read(file)?;
    ensure!(PrivateKeyDer::from_pem_slice(&pem).is_ok(), "it holds no unencrypted key in PEM");
    Ok(pem)
}

/// If the headers for traces are invalid, the headers for all signals are not used instead. Those
/// may be meant for another collector.
fn headers(env: &mut Variables) -> HeaderMap {
    let mut headers = HeaderMap::new();
    let Some(variable) = env.take_of_exporter("HEADERS") else { return headers };
    let mut add = |pair: Option<(String, String)>| {
        let (key, value) = pair.ok_or(EXPECTED_PAIRS)?;
        let key = HeaderName::try_from(key).or(Err("a key is no header's name"))?;
        let mut value = HeaderValue::try_from(value).or(Err("a value has a control character"))?;
        if RESERVED_HEADERS.contains(&key.as_str()) {
            return Err("a key names a header that the protocol sets");
        }
        if headers.len() == HEADERS_MAX {
            return Err("there are too many headers");
        }
        value.set_sensitive(true);
        headers.append(key, value);
        Ok(())
    };
    match variable.text().map(|text| pairs(text).map(&mut add).fold(Ok(()), Result::and)) {
        Ok(Ok(())) => {}
        Ok(Err(why)) => env.warn(&variable.name, why, "only the sound pairs are sent"),
        Err(why) => env.warn(&variable.name, why, "it is ignored"),
    }
    headers
}

fn resource(env: &mut Variables, subcommand: &str) -> BTreeMap<String, String> {
    let mut resource = BTreeMap::from([(SERVICE_NAME.into(), format!("tessera-{subcommand}"))]);
    let parse = |text: &str| pairs(text).collect::<Option<Vec<_>>>().ok_or(EXPECTED_PAIRS.into());
    resource.extend(env.read("OTEL_RESOURCE_ATTRIBUTES", parse).unwrap_or_default());
    resource.extend(env.read("OTEL_SERVICE_NAME", |name| Ok((SERVICE_NAME.into(), name.into()))));
    resource
}

/// A span always follows its parent, or some would lack one.
fn sampling(env: &mut Variables) -> Sampling {
    let samplers = [("always_on", Some(1.0)), ("always_off", Some(0.0)), ("traceidratio", None)];
    let fixed = env.read("OTEL_TRACES_SAMPLER", |name| {
        one_of(&samplers)(name.to_ascii_lowercase().trim_start_matches("parentbased_"))
    });
    let ratio = env.read("OTEL_TRACES_SAMPLER_ARG", |text| match fixed {
        Some(None) => Ok(Ratio::try_from(text.parse().unwrap_or(f64::NAN))?.0),
        // It is meant for another sampler.
        _ => Ok(1.0),
    });
    fixed.map_or(Sampling::Adaptive, |fixed| Sampling::Ratio(fixed.or(ratio).unwrap_or(1.0)))
}

/// The exporter and the batch processor each have one, and the shorter counts.
fn timeout(env: &mut Variables) -> Duration {
    let of_exporter = env.read_of_exporter("TIMEOUT", whole(0..=MS_MAX)).unwrap_or(10_000);
    let of_batch = env.read("OTEL_BSP_EXPORT_TIMEOUT", whole(0..=MS_MAX)).unwrap_or(0);
    let limits_ms = [of_exporter, of_batch].into_iter().filter(|&ms| ms != 0);
    Duration::from_millis(limits_ms.min().unwrap_or(MS_MAX).into())
}

#[cfg(test)]
pub(super) mod tests;
