//! Signs what goes through Redis, so that nobody else who can write there is believed.
//!
//! The cluster's secret is sent to the addresses in the registry. So a signature also covers its
//! time, or an old entry could be put back once somebody else holds its address.

use hmac::{Hmac, Mac};
use sha2::Sha256;

use super::EXPIRY;
use crate::grpc::Trust;

/// The first byte of a signed message. No protobuf message starts with it, so release 0.1.0, which
/// signs nothing, skips these entries.
const FORMAT: u8 = 1;
const SIGNATURE_BYTES: usize = 32;

/// For one kind of message in one place: its signatures hold nowhere else.
#[derive(Clone)]
pub struct Signer(Hmac<Sha256>);

#[derive(Debug, PartialEq, Eq)]
pub enum Rejection {
    /// It was not signed with this key.
    Foreign,
    Expired,
}

impl Signer {
    pub fn new(trust: &Trust, purpose: &str) -> Self {
        Self(Hmac::new_from_slice(&trust.key_for(purpose)).expect("a key may have any length"))
    }

    /// The format, the signature, the time and the message.
    pub fn sign(&self, message: &[u8], now_ms: u64) -> Vec<u8> {
        let time = now_ms.to_be_bytes();
        let signature = self.0.clone().chain_update(time).chain_update(message).finalize();
        [&[FORMAT], &signature.into_bytes()[..], &time, message].concat()
    }

    pub fn verify<'a>(&self, signed: &'a [u8], now_ms: u64) -> Result<&'a [u8], Rejection> {
        let verified = || {
            let (signature, rest) =
                signed.strip_prefix(&[FORMAT])?.split_at_checked(SIGNATURE_BYTES)?;
            self.0.clone().chain_update(rest).verify_slice(signature).ok()?;
            rest.split_first_chunk()
        };
        let (time, message) = verified().ok_or(Rejection::Foreign)?;
        let age_ms = u64::from_be_bytes(*time).abs_diff(now_ms);
        if age_ms <= EXPIRY.as_millis() as u64 { Ok(message) } else { Err(Rejection::Expired) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings;

    fn signer(secret: &str, purpose: &str) -> Signer {
        let secret = Some(secret.repeat(16).into());
        let trust = Trust::load(&settings::Cluster { secret, ..Default::default() }).unwrap();
        Signer::new(&trust, purpose)
    }

    #[test]
    fn a_message_holds_only_unchanged_under_its_own_key_and_for_a_while() {
        let own = signer("a", "entries");
        let signed = own.sign(b"hello", 60_000);
        assert_eq!(own.verify(&signed, 65_000), Ok(&b"hello"[..]));
        for now_ms in [54_999, 65_001] {
            assert_eq!(own.verify(&signed, now_ms), Err(Rejection::Expired));
        }
        for other in [signer("b", "entries"), signer("a", "broadcasts")] {
            assert_eq!(other.verify(&signed, 60_000), Err(Rejection::Foreign));
        }
        for index in 0..signed.len() {
            let mut changed = signed.clone();
            changed[index] ^= 1;
            assert_eq!(own.verify(&changed, 60_000), Err(Rejection::Foreign));
            assert_eq!(own.verify(&signed[..index], 60_000), Err(Rejection::Foreign));
        }
    }
}
