//! Checks passwords and tokens. That is slow, so the core only asks, and its driver picks a thread.

mod jwt;
mod password;

use tessera_runtime::Secret;

pub use self::jwt::JwtVerifier;

#[derive(Clone, Debug)]
pub enum Check {
    /// Gives `Hashed`.
    NewPassword(Secret),
    /// Gives `Genuine` or `Refused`. `hash` is empty if there is no such account.
    Password { password: Secret, hash: Secret },
    /// Gives `Identity` or `Refused`.
    Jwt(Secret),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CheckResult {
    Hashed(Secret),
    Genuine,
    Identity {
        issuer: String,
        subject: String,
        name: Option<String>,
    },
    /// The text is for the client, and repeats nothing that it sent.
    Refused(&'static str),
}

impl Check {
    /// Blocks, for tens of milliseconds if there is a password.
    pub fn run(self, jwt: Option<&JwtVerifier>) -> CheckResult {
        match (self, jwt) {
            (Self::NewPassword(password), _) => password::hash(&password),
            (Self::Password { password, hash }, _) => password::verify(&password, &hash),
            (Self::Jwt(token), Some(jwt)) => jwt.verify(token.reveal()),
            (Self::Jwt(_), None) => {
                CheckResult::Refused("this server has no key to check tokens with")
            }
        }
    }
}
