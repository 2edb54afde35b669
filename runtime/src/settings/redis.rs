//! Where Redis is, and how to be let in.

use std::{fmt, path::PathBuf};

use redis::{ConnectionInfo, IntoConnectionInfo};
use serde::{Deserialize, Serialize};

use crate::Secret;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Redis {
    /// Left out, the registry is the embedded one.
    pub url: Option<RedisUrl>,
    /// Takes the place of any in the URL, and needs no escaping.
    pub password: Option<Secret>,
    /// Read again for each new connection.
    pub password_file: Option<PathBuf>,
    /// The certificates to trust, in PEM. Left out, the system's.
    pub ca_file: Option<PathBuf>,
    /// What the names of the keys and the channel start with.
    pub prefix: Prefix,
}

/// It has none of the characters that Redis reads as a pattern or as a hash tag.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct Prefix(String);

impl Default for Prefix {
    fn default() -> Self {
        Self("tessera".into())
    }
}

impl TryFrom<String> for Prefix {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let fits = |byte: u8| byte.is_ascii_alphanumeric() || b".-_:".contains(&byte);
        let is_valid = (1..=64).contains(&text.len()) && text.bytes().all(fits);
        is_valid.then_some(Self(text)).ok_or("expected 1 to 64 letters, digits or any of . - _ :")
    }
}

impl fmt::Display for Prefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Redis {
    pub(super) fn conflict(&self) -> Option<&'static str> {
        let is_plain = self.url.as_ref().is_none_or(|url| !url.0.reveal().starts_with("rediss:"));
        (self.ca_file.is_some() && is_plain)
            .then_some("redis.ca_file needs a redis.url (--redis) that starts with rediss://")
    }
}

/// `redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE]`, or `rediss://` for TLS. It prints as
/// `HOST:PORT`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "Secret")]
pub struct RedisUrl(#[serde(serialize_with = "super::shown::url")] Secret);

impl RedisUrl {
    pub(crate) fn connection_info(&self) -> ConnectionInfo {
        self.0.reveal().into_connection_info().expect("it was checked as it was read")
    }
}

impl TryFrom<Secret> for RedisUrl {
    type Error = &'static str;

    fn try_from(secret: Secret) -> Result<Self, Self::Error> {
        let url = secret.reveal();
        let has_scheme = url.starts_with("redis://") || url.starts_with("rediss://");
        // A fragment would ask for certificates to go unchecked.
        let valid = has_scheme && !url.contains('#') && url.into_connection_info().is_ok();
        valid
            .then_some(Self(secret))
            .ok_or("expected a URL such as redis://:PASSWORD@HOST:6379/0, or rediss:// for TLS")
    }
}

impl fmt::Display for RedisUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.connection_info().addr().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(url: &str) -> Result<RedisUrl, &'static str> {
        Secret::from(url.to_owned()).try_into()
    }

    #[test]
    fn a_url_never_shows_its_password() {
        let url = parse("rediss://ada:sesame@cache.example/2").unwrap();
        assert_eq!(url.to_string(), "cache.example:6379");
        assert!(!format!("{url:?}").contains("sesame"));
    }

    #[test]
    fn a_prefix_cannot_be_taken_for_a_pattern_or_a_hash_tag() {
        assert!(Prefix::try_from("studio:eu-1".to_owned()).is_ok());
        for text in ["", "a}b", "a*", "a b", &"a".repeat(65)] {
            assert!(Prefix::try_from(text.to_owned()).is_err(), "{text}");
        }
    }

    #[test]
    fn other_urls_are_refused() {
        for url in ["", "a:6379", "http://a", "redis://", "redis://a/b", "rediss://a/#insecure"] {
            assert!(parse(url).is_err(), "{url}");
        }
    }
}
