//! Tokens from the studio's own log-in service.

#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Context, ensure};
use jsonwebtoken::{Algorithm, DecodingKey, Validation, errors::ErrorKind};
use serde::Deserialize;
use tessera_runtime::{
    settings::{Jwt, JwtAlgorithm},
    small_file,
};

use super::CheckResult;

const KEY_FILE_BYTES_MAX: usize = 64 * 1024;
/// RFC 7518 asks for a secret as long as the hash.
const SECRET_BYTES_MIN: usize = 32;
const ED25519_KEY_BYTES: usize = 32;
/// OpenID Connect's limit.
const SUBJECT_BYTES_MAX: usize = 255;
/// How far the service's clock may be from this machine's.
const LEEWAY_SECONDS: u64 = 5;

pub struct JwtVerifier {
    key: DecodingKey,
    validation: Validation,
    issuer: String,
    name_claim: Option<String>,
}

#[derive(Deserialize)]
struct Claims {
    sub: String,
    #[serde(flatten)]
    others: serde_json::Map<String, serde_json::Value>,
}

impl JwtVerifier {
    /// `None` if the settings name no service.
    pub fn load(settings: &Jwt) -> anyhow::Result<Option<Self>> {
        let algorithm = match settings.algorithm {
            None => return Ok(None),
            Some(JwtAlgorithm::HS256) => Algorithm::HS256,
            Some(JwtAlgorithm::RS256) => Algorithm::RS256,
            Some(JwtAlgorithm::ES256) => Algorithm::ES256,
            Some(JwtAlgorithm::EdDSA) => Algorithm::EdDSA,
        };
        let key = match &settings.key_file {
            Some(path) => read_key(path)
                .and_then(|text| parse_key(algorithm, &text))
                .with_context(|| format!("jwt.key_file: {}", path.display()))?,
            None => parse_key(algorithm, settings.secret.clone().unwrap_or_default().reveal())
                .context("jwt.secret")?,
        };
        let mut validation = Validation::new(algorithm);
        validation.set_issuer(settings.issuer.as_slice());
        validation.set_audience(settings.audience.as_slice());
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        (validation.validate_nbf, validation.leeway) = (true, LEEWAY_SECONDS);
        let issuer = settings.issuer.clone().unwrap_or_default();
        let name_claim = settings.name_claim.clone().filter(|claim| !claim.is_empty());
        Ok(Some(Self { key, validation, issuer, name_claim }))
    }

    pub(super) fn verify(&self, token: &str) -> CheckResult {
        match jsonwebtoken::decode::<Claims>(token, &self.key, &self.validation) {
            Ok(token) if is_subject(&token.claims.sub) => CheckResult::Identity {
                name: self.name_in(&token.claims).map(str::to_owned),
                subject: token.claims.sub,
                issuer: self.issuer.clone(),
            },
            Ok(_) => CheckResult::Refused("the token's `sub` must be 1 to 255 bytes of plain text"),
            Err(error) => CheckResult::Refused(explain(error.kind())),
        }
    }

    /// A claim that is no text is ignored.
    fn name_in<'a>(&self, claims: &'a Claims) -> Option<&'a str> {
        match self.name_claim.as_deref()? {
            "sub" => Some(&claims.sub),
            claim => claims.others.get(claim)?.as_str(),
        }
    }
}

fn is_subject(text: &str) -> bool {
    (1..=SUBJECT_BYTES_MAX).contains(&text.len()) && !text.contains(char::is_control)
}

/// The library's own messages may quote the token.
fn explain(error: &ErrorKind) -> &'static str {
    match error {
        ErrorKind::InvalidAlgorithm => "the token is signed by another algorithm",
        ErrorKind::InvalidSignature => "the token's signature is wrong",
        ErrorKind::ExpiredSignature => "the token has expired",
        ErrorKind::ImmatureSignature => "the token is not valid yet",
        ErrorKind::InvalidIssuer => "the token is from another issuer",
        ErrorKind::InvalidAudience => "the token is for another audience",
        _ => "the token is no signed JWT with `sub`, `iss`, `aud` and `exp`",
    }
}

/// Without the line ends that an editor adds.
fn read_key(path: &Path) -> anyhow::Result<String> {
    Ok(small_file::read_text(path, KEY_FILE_BYTES_MAX)?.trim_end_matches(['\r', '\n']).into())
}

fn parse_key(algorithm: Algorithm, text: &str) -> anyhow::Result<DecodingKey> {
    let bytes = text.as_bytes();
    let key = match algorithm {
        Algorithm::RS256 => DecodingKey::from_rsa_pem(bytes).ok(),
        Algorithm::ES256 => DecodingKey::from_ec_pem(bytes).ok(),
        Algorithm::EdDSA => DecodingKey::from_ed_pem(bytes)
            .ok()
            .filter(|key| key.try_get_as_bytes().is_ok_and(|it| it.len() == ED25519_KEY_BYTES)),
        _ => {
            // Anyone who knows a public key could sign with it.
            ensure!(!text.contains("-----BEGIN"), "HS256 needs a secret, and this is a PEM key");
            ensure!(
                bytes.len() >= SECRET_BYTES_MIN,
                "a secret has at least {SECRET_BYTES_MIN} bytes"
            );
            return Ok(DecodingKey::from_secret(bytes)?);
        }
    };
    ensure!(!text.contains("PRIVATE KEY"), "expected the public key, and this is the private one");
    // The library looks inside a key only when it is used.
    key.filter(|key| jsonwebtoken::crypto::verify("", &[], key, algorithm).is_ok())
        .with_context(|| format!("expected a public key for {algorithm:?}, as PEM"))
}
