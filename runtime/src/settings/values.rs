//! Values that check themselves as they are read, which is when the file and line are known.

use std::{fmt, net::IpAddr, path::PathBuf};

use serde::{Deserialize, Deserializer, Serialize, de};
use tonic::transport::Uri;

use super::SettingError;
use crate::{Secret, rotating::RotatingSecret};

/// The secret of the setting `key`, given as it is or by `key_file`. The file is read only by the
/// services that ask, so the others need not have it.
pub fn secret_from(
    key: &str,
    value: &Option<Secret>,
    file: &Option<PathBuf>,
) -> Result<Option<Secret>, SettingError> {
    match (value, file) {
        (Some(_), Some(_)) => Err(SettingError(format!("{key} and {key}_file cannot both be set"))),
        (_, Some(file)) => Secret::read(file)
            .map(Some)
            .map_err(|error| SettingError(format!("{key}_file: {error}"))),
        (_, None) => Ok(value.clone()),
    }
}

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Within<const MIN: u32, const MAX: u32>(pub u32);

impl<'de, const MIN: u32, const MAX: u32> Deserialize<'de> for Within<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        i64::deserialize(deserializer)
            .ok()
            .and_then(|number| u32::try_from(number).ok())
            .filter(|number| (MIN..=MAX).contains(number))
            .map(Self)
            .ok_or_else(|| {
                de::Error::custom(format!("expected a whole number from {MIN} to {MAX}"))
            })
    }
}

/// A number from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "f64")]
pub struct Ratio(pub f64);

impl TryFrom<f64> for Ratio {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        (0.0..=1.0).contains(&number).then_some(Self(number)).ok_or("expected a number from 0 to 1")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", rename_all = "lowercase")]
pub enum LogLevel {
    Error,
    Warn,
    Info,
    Debug,
}

impl TryFrom<String> for LogLevel {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, &'static str> {
        match text.to_ascii_lowercase().as_str() {
            "error" => Ok(Self::Error),
            "warn" => Ok(Self::Warn),
            "info" => Ok(Self::Info),
            "debug" => Ok(Self::Debug),
            _ => Err("expected `error`, `warn`, `info` or `debug`"),
        }
    }
}

/// An IP address or a host name, as it is written before `:PORT`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct Host(String);

impl TryFrom<String> for Host {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let fits_a_name = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
        match text.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(ip) if ip.is_unspecified() => Err("expected an address that others can reach"),
            Ok(ip) if ip.is_ipv6() => Ok(Self(format!("[{ip}]"))),
            _ if (1..=253).contains(&text.len()) && text.bytes().all(fits_a_name) => Ok(Self(text)),
            _ => Err("expected an IP address or a host name, with no port"),
        }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// `http://HOST:PORT`, or `https://` for TLS.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct CollectorUrl(String);

impl TryFrom<String> for CollectorUrl {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_web = |uri: &Uri| {
            matches!(uri.scheme_str(), Some("http" | "https")) && uri.host() != Some("")
        };
        match text.parse().ok().filter(is_web) {
            None => Err("expected a URL such as http://localhost:4317"),
            // gRPC would not send them, and the URL is shown.
            Some(_) if text.contains('@') => Err("credentials go in OTEL_EXPORTER_OTLP_HEADERS"),
            Some(_) => Ok(Self(text)),
        }
    }
}

impl fmt::Display for CollectorUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// `postgres://...` or `postgresql://...`, or an SQLite file: `PATH`, `sqlite:PATH` or
/// `sqlite://PATH`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "Secret")]
pub struct DatabaseUrl(#[serde(serialize_with = "super::shown::url")] Secret);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DatabaseLocation {
    Sqlite(PathBuf),
    /// The URL, which may hold a password.
    Postgres(RotatingSecret),
}

impl DatabaseUrl {
    pub fn location(&self) -> DatabaseLocation {
        match self.0.reveal() {
            url if is_postgres(url) => DatabaseLocation::Postgres(self.0.clone().into()),
            url => DatabaseLocation::Sqlite(sqlite_path(url).into()),
        }
    }
}

impl From<DatabaseUrl> for Secret {
    fn from(url: DatabaseUrl) -> Self {
        url.0
    }
}

fn is_postgres(url: &str) -> bool {
    url.starts_with("postgres://") || url.starts_with("postgresql://")
}

fn sqlite_path(url: &str) -> &str {
    ["sqlite://", "sqlite:"].iter().find_map(|scheme| url.strip_prefix(scheme)).unwrap_or(url)
}

impl TryFrom<Secret> for DatabaseUrl {
    type Error = &'static str;

    /// An error never repeats the URL, which may hold a password.
    fn try_from(url: Secret) -> Result<Self, Self::Error> {
        let path = sqlite_path(url.reveal());
        // Taken for a file's name, these would put a password on the disk and in messages.
        let is_mistyped =
            ["://", "postgres:", "postgresql:", "password="].iter().any(|sign| path.contains(sign));
        if is_postgres(url.reveal()) {
            Ok(Self(url))
        } else if path.is_empty() || path == ":memory:" || is_mistyped {
            Err("expected a postgres:// URL, an SQLite file or an sqlite:// URL")
        } else if path.contains('?') {
            Err("an SQLite URL takes no options")
        } else {
            Ok(Self(url))
        }
    }
}
