//! Resume tokens. A token names a log-in, not a session. So it still works after a resume that
//! opened a new session, but whose answer never reached the client.

use hmac::{Hmac, Mac};
use sha2::Sha256;
use tessera_proto::client::ResumeToken;

/// The grant's fields and the expiry, each a little-endian `u64`. The signature follows.
const CLAIMS_BYTES: usize = 32;

/// What a token proves: the right to resume one log-in of one account.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grant {
    pub account: u64,
    /// After a restore of the database, another account may get the same id. This tells them apart.
    pub account_created_ms: u64,
    /// The number of the session that the log-in opened.
    pub log_in: u64,
}

pub struct Signer(Hmac<Sha256>);

impl Signer {
    pub fn new(key: &[u8]) -> Self {
        Self(Hmac::new_from_slice(key).expect("HMAC takes a key of any length"))
    }

    pub fn sign(&self, grant: Grant, expires_ms: u64) -> ResumeToken {
        let Grant { account, account_created_ms, log_in } = grant;
        let mut token =
            [account, account_created_ms, log_in, expires_ms].map(u64::to_le_bytes).concat();
        token.extend(self.0.clone().chain_update(&token).finalize().into_bytes());
        ResumeToken { token, expires_ms }
    }

    pub fn verify(&self, token: &[u8], now_ms: u64) -> Option<Grant> {
        let (claims, signature) = token.split_first_chunk::<CLAIMS_BYTES>()?;
        self.0.clone().chain_update(claims).verify_slice(signature).ok()?;
        let [account, account_created_ms, log_in, expires_ms] =
            [0, 1, 2, 3].map(|index| u64::from_le_bytes(claims.as_chunks().0[index]));
        (now_ms < expires_ms).then_some(Grant { account, account_created_ms, log_in })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_good_only_whole_under_its_key_and_until_it_expires() {
        let (signer, grant) =
            (Signer::new(b"one"), Grant { account: 7, account_created_ms: 5, log_in: 3 });
        let token = signer.sign(grant, 1000).token;
        assert_eq!(Signer::new(b"one").verify(&token, 999), Some(grant));
        assert_eq!(signer.verify(&token, 1000), None);
        assert_eq!(Signer::new(b"other").verify(&token, 0), None);
        for index in 0..token.len() {
            let mut altered = token.clone();
            altered[index] ^= 1;
            assert_eq!(signer.verify(&altered, 0), None);
            assert_eq!(signer.verify(&token[..index], 0), None);
        }
    }
}
