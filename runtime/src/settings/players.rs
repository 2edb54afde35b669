//! The sections about players: how they log in, and how they chat.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{DAY_MS, Within};
use crate::Secret;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Accounts {
    /// Whether the method `password` is offered.
    pub passwords: bool,
    /// Whether anyone may make an account with a password. Left out, yes unless `[jwt]` is set.
    pub registration: Option<bool>,
    pub characters_max: Within<1, 100>,
    /// How many passwords and tokens a gateway checks at once. A password takes 19 MiB.
    pub hash_threads: Within<1, 64>,
    /// Failed log-ins a minute, on each gateway. 0 is no limit.
    pub attempts_per_account: Within<0, 60_000>,
    /// Failed log-ins and registrations a minute, on each gateway. 0 is no limit.
    pub attempts_per_address: Within<0, 60_000>,
    /// How long a resume token is good for. A connection gets another halfway through.
    pub resume_token_ms: Within<10_000, DAY_MS>,
}

impl Accounts {
    /// With `[jwt]` set, registration is off by default, so that players cannot bypass the studio's
    /// own log-in service.
    pub fn takes_registrations(&self, jwt: &Jwt) -> bool {
        self.passwords && self.registration.unwrap_or(jwt.algorithm.is_none())
    }
}

impl Default for Accounts {
    fn default() -> Self {
        Self {
            passwords: true,
            registration: None,
            characters_max: Within(8),
            hash_threads: Within(2),
            attempts_per_account: Within(5),
            attempts_per_address: Within(30),
            resume_token_ms: Within(600_000),
        }
    }
}

/// The studio's own log-in service. With none of these set, the method `jwt` is not offered.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Jwt {
    /// The only one that is accepted.
    pub algorithm: Option<JwtAlgorithm>,
    /// A public key as PEM, or for HS256 the secret.
    pub key_file: Option<PathBuf>,
    /// For HS256, in place of the file.
    pub secret: Option<Secret>,
    pub issuer: Option<String>,
    /// The name that the same service had before. Its accounts pass to `issuer`.
    pub former_issuer: Option<String>,
    pub audience: Option<String>,
    /// The claim that names an account's first character. Left out or empty, none does.
    pub name_claim: Option<String>,
}

impl Jwt {
    pub(super) fn conflict(&self) -> Option<&'static str> {
        let is_set = |text: &Option<String>| text.as_ref().is_some_and(|text| !text.is_empty());
        if *self == Self::default() {
            None
        } else if self.algorithm.is_none() || !is_set(&self.issuer) || !is_set(&self.audience) {
            Some("jwt.algorithm, jwt.issuer and jwt.audience must all be set")
        } else if self.key_file.is_some() == self.secret.is_some() {
            Some("exactly one of jwt.key_file and jwt.secret must be set")
        } else if self.secret.is_some() && self.algorithm != Some(JwtAlgorithm::HS256) {
            Some("jwt.secret is for HS256; the other algorithms need jwt.key_file")
        } else {
            None
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub enum JwtAlgorithm {
    HS256,
    RS256,
    ES256,
    EdDSA,
}

impl TryFrom<String> for JwtAlgorithm {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.to_ascii_uppercase().as_str() {
            "HS256" => Ok(Self::HS256),
            "RS256" => Ok(Self::RS256),
            "ES256" => Ok(Self::ES256),
            "EDDSA" => Ok(Self::EdDSA),
            _ => Err("expected `HS256`, `RS256`, `ES256` or `EdDSA`"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct Chat {
    pub line_chars_max: Within<1, 2000>,
    /// How many lines a player may send at once.
    pub burst_lines: Within<1, 1000>,
    /// How often one more is allowed. 0 is no limit.
    pub line_interval_ms: Within<0, DAY_MS>,
}

impl Default for Chat {
    fn default() -> Self {
        Self { line_chars_max: Within(256), burst_lines: Within(5), line_interval_ms: Within(1000) }
    }
}
