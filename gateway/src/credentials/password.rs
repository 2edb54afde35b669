//! Argon2id at its recommended cost: 19 MiB, two passes. A hash records the cost that made it.

use argon2::{Argon2, PasswordHasher, PasswordVerifier, password_hash::phc::PasswordHash};
use tessera_runtime::Secret;
use unicode_normalization::UnicodeNormalization;

use super::CheckResult;

pub fn hash(password: &Secret) -> CheckResult {
    let hash = Argon2::default().hash_password(normalised(password).as_bytes());
    CheckResult::Hashed(hash.expect("the cost is valid, and the OS has a salt").to_string().into())
}

pub fn verify(password: &Secret, stored: &Secret) -> CheckResult {
    let is_genuine = match PasswordHash::new(stored.reveal()) {
        Ok(stored) => {
            Argon2::default().verify_password(normalised(password).as_bytes(), &stored).is_ok()
        }
        // An unknown name takes as long as a wrong password, so that timing reveals nothing.
        Err(_) => {
            std::hint::black_box(hash(password));
            false
        }
    };
    if is_genuine {
        CheckResult::Genuine
    } else {
        CheckResult::Refused("the name or password is wrong")
    }
}

/// Keyboards differ in how they spell the same letters.
fn normalised(password: &Secret) -> String {
    password.reveal().nfkc().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secret(text: &str) -> Secret {
        text.to_owned().into()
    }

    #[test]
    fn a_hash_is_salted_argon2id_and_matches_any_spelling_of_its_password() {
        let CheckResult::Hashed(stored) = hash(&secret("한글 sesame")) else { panic!() };
        assert!(stored.reveal().starts_with("$argon2id$v=19$m=19456,t=2,p=1$"));
        assert_ne!(hash(&secret("한글 sesame")), CheckResult::Hashed(stored.clone()));
        assert_eq!(
            verify(&secret("\u{1112}\u{1161}\u{11ab}글 sesame"), &stored),
            CheckResult::Genuine
        );
        let wrong = verify(&secret("한글 Sesame"), &stored);
        assert!(matches!(wrong, CheckResult::Refused(_)));
        assert_eq!(verify(&secret("한글 sesame"), &Secret::default()), wrong);
    }
}
