//! Logs, traces and metrics.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};

use super::{CollectorUrl, LogLevel, Ratio};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Telemetry {
    pub log: LogLevel,
    pub format: LogFormat,
    /// Where a service serves `/metrics`, `/livez` and `/readyz`. Left out, nowhere.
    pub listen: Option<SocketAddr>,
    /// A collector of OTLP. Left out, the one that `OTEL_*` names, or none.
    pub otlp: Option<CollectorUrl>,
    /// The share of work that is traced. Left out, as `OTEL_*` says, or adaptive.
    pub sample_ratio: Option<Ratio>,
}

impl Default for Telemetry {
    fn default() -> Self {
        Self {
            log: LogLevel::Info,
            format: LogFormat::Text,
            listen: None,
            otlp: None,
            sample_ratio: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", rename_all = "lowercase")]
pub enum LogFormat {
    Text,
    Json,
}

impl TryFrom<String> for LogFormat {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.to_ascii_lowercase().as_str() {
            "text" => Ok(Self::Text),
            "json" => Ok(Self::Json),
            _ => Err("expected `text` or `json`"),
        }
    }
}
