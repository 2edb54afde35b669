use std::fs;

use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};
use serde_json::{Value, json};

use super::*;

const SECRET: &str = "a secret that only these tests use";
/// Public keys, each with a token that OpenSSL signed and that expires in the year 3000.
const SAMPLES: [(JwtAlgorithm, &str, &str); 3] = [
    (JwtAlgorithm::RS256, include_str!("samples/rs256.pem"), include_str!("samples/rs256.jwt")),
    (JwtAlgorithm::ES256, include_str!("samples/es256.pem"), include_str!("samples/es256.jwt")),
    (JwtAlgorithm::EdDSA, include_str!("samples/eddsa.pem"), include_str!("samples/eddsa.jwt")),
];

fn load(algorithm: JwtAlgorithm, key: &str) -> Result<JwtVerifier, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, key).unwrap();
    let settings = Jwt {
        algorithm: Some(algorithm),
        key_file: Some(file.path().into()),
        issuer: Some("studio".into()),
        audience: Some("game".into()),
        name_claim: Some("name".into()),
        ..Jwt::default()
    };
    let prefix = format!("jwt.key_file: {}: ", file.path().display());
    JwtVerifier::load(&settings)
        .map(Option::unwrap)
        .map_err(|error| format!("{error:#}").strip_prefix(&prefix).unwrap().into())
}

/// A good token but for `changes`, in which null removes a claim.
fn sign(algorithm: Algorithm, secret: &str, changes: &Value) -> String {
    let exp = get_current_timestamp() + 3600;
    let claims =
        json!({"sub": "user-1", "name": "Ada", "iss": "studio", "aud": "game", "exp": exp});
    let mut claims = claims.as_object().unwrap().clone();
    claims.extend(changes.as_object().unwrap().clone());
    claims.retain(|_, value| !value.is_null());
    let key = EncodingKey::from_secret(secret.as_bytes()).unwrap();
    jsonwebtoken::encode(&Header::new(algorithm), &claims, &key).unwrap()
}

fn user(name: Option<&str>) -> CheckResult {
    CheckResult::Identity {
        issuer: "studio".into(),
        subject: "user-1".into(),
        name: name.map(Into::into),
    }
}

#[track_caller]
fn check_refused(verifier: &JwtVerifier, token: &str, cause: &str) {
    let result = verifier.verify(token);
    assert!(matches!(result, CheckResult::Refused(why) if why.contains(cause)), "{result:?}");
}

#[test]
fn a_public_key_accepts_its_own_algorithm_alone() {
    for (algorithm, key, own) in SAMPLES {
        let as_saved_on_windows = format!("\u{feff}{}\r\n", key.replace('\n', "\r\n"));
        let verifier = load(algorithm, &as_saved_on_windows).unwrap();
        assert_eq!(verifier.verify(own.trim()), user(Some("Ada")));
        for (.., other) in SAMPLES.iter().filter(|(other, ..)| *other != algorithm) {
            check_refused(&verifier, other.trim(), "another algorithm");
        }
        check_refused(&verifier, &sign(Algorithm::HS256, key, &json!({})), "another algorithm");
        let altered = sign(Algorithm::HS256, SECRET, &json!({"sub": "user-2"}));
        let [header, _, signature] = own.trim().split('.').collect::<Vec<_>>()[..] else {
            panic!()
        };
        let claims = altered.split('.').nth(1).unwrap();
        check_refused(&verifier, &format!("{header}.{claims}.{signature}"), "signature");
    }
}

#[test]
fn every_claim_is_checked() {
    let verifier = load(JwtAlgorithm::HS256, &format!("{SECRET}\n")).unwrap();
    let now = get_current_timestamp();
    for (changes, name) in [
        (json!({"aud": ["shop", "game"]}), Some("Ada")),
        (json!({"name": null}), None),
        (json!({"name": {"given": "Ada"}}), None),
    ] {
        assert_eq!(verifier.verify(&sign(Algorithm::HS256, SECRET, &changes)), user(name));
    }
    for (changes, cause) in [
        (json!({"exp": now - 10}), "expired"),
        (json!({"nbf": now + 3000}), "not valid yet"),
        (json!({"iss": "other"}), "issuer"),
        (json!({"aud": "shop"}), "audience"),
        (json!({"sub": ""}), "`sub` must"),
        (json!({"sub": "a".repeat(256)}), "`sub` must"),
        (json!({"sub": null}), "no signed JWT"),
        (json!({"iss": null}), "no signed JWT"),
        (json!({"aud": null}), "no signed JWT"),
        (json!({"exp": null}), "no signed JWT"),
        (json!({"exp": "never"}), "no signed JWT"),
    ] {
        check_refused(&verifier, &sign(Algorithm::HS256, SECRET, &changes), cause);
    }
}

#[test]
fn only_the_claim_that_is_asked_for_gives_a_name() {
    let mut verifier = load(JwtAlgorithm::HS256, SECRET).unwrap();
    let token = sign(Algorithm::HS256, SECRET, &json!({"https://studio/tag": "Sky"}));
    for (claim, name) in [
        (None, None),
        (Some("https://studio/tag"), Some("Sky")),
        (Some("sub"), Some("user-1")),
        (Some("nickname"), None),
    ] {
        verifier.name_claim = claim.map(Into::into);
        assert_eq!(verifier.verify(&token), user(name));
    }
}

#[test]
fn a_token_that_the_secret_did_not_sign_is_refused() {
    let verifier = load(JwtAlgorithm::HS256, SECRET).unwrap();
    let good = sign(Algorithm::HS256, SECRET, &json!({}));
    // The header is {"alg":"none"}.
    let unsigned = format!("eyJhbGciOiJub25lIn0.{}.", good.split('.').nth(1).unwrap());
    for token in ["", "..", "한글", &unsigned] {
        check_refused(&verifier, token, "no signed JWT");
    }
    check_refused(&verifier, &sign(Algorithm::HS256, "another", &json!({})), "signature");
    check_refused(&verifier, &sign(Algorithm::HS512, SECRET, &json!({})), "another algorithm");
}

#[test]
fn a_key_that_cannot_serve_is_refused_at_the_start() {
    let [(_, rsa, _), (_, ec, _), _] = SAMPLES;
    for (algorithm, key, expected) in [
        (JwtAlgorithm::HS256, "short", "a secret has at least 32 bytes"),
        (JwtAlgorithm::HS256, rsa, "HS256 needs a secret, and this is a PEM key"),
        (JwtAlgorithm::HS256, &"a".repeat(70_000), "the file is over the limit of 65536 bytes"),
        (JwtAlgorithm::RS256, ec, "expected a public key for RS256, as PEM"),
        (JwtAlgorithm::ES256, SECRET, "expected a public key for ES256, as PEM"),
        (JwtAlgorithm::EdDSA, rsa, "expected a public key for EdDSA, as PEM"),
        (
            JwtAlgorithm::RS256,
            &rsa.replace("PUBLIC", "PRIVATE"),
            "expected the public key, and this is the private one",
        ),
    ] {
        assert_eq!(load(algorithm, key).err().unwrap(), expected);
    }
}
