//! Resume tokens. One names a log-in, not a session, so it outlasts a resume whose answer was lost.

use hmac::{Hmac, Mac};
use sha2::Sha256;
use tessera_proto::{
    client::{Refusal, ResumeToken, server_message::Body as Message},
    cluster::{CloseSession, ResumeSession, job::Kind as Job},
};

use super::{ConnectionId, GatewayCore, connection::Phase};

/// The grant's fields and the expiry, each a little-endian `u64`. The signature follows.
const CLAIMS_BYTES: usize = 32;

/// The right to carry on where a log-in left off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grant {
    pub account: u64,
    /// It tells the account from another that has got its id after a restore.
    pub account_created_ms: u64,
    /// The number of the session that the log-in opened.
    pub log_in: u64,
}

pub struct Signer(Hmac<Sha256>);

impl Signer {
    pub fn new(key: &[u8]) -> Self {
        Self(Hmac::new_from_slice(key).expect("HMAC takes a key of any length"))
    }

    fn sign(&self, grant: Grant, expires_ms: u64) -> ResumeToken {
        let Grant { account, account_created_ms, log_in } = grant;
        let mut token =
            [account, account_created_ms, log_in, expires_ms].map(u64::to_le_bytes).concat();
        token.extend(self.0.clone().chain_update(&token).finalize().into_bytes());
        ResumeToken { token, expires_ms }
    }

    fn verify(&self, token: &[u8], now_ms: u64) -> Option<Grant> {
        let (claims, signature) = token.split_first_chunk::<CLAIMS_BYTES>()?;
        self.0.clone().chain_update(claims).verify_slice(signature).ok()?;
        let [account, account_created_ms, log_in, expires_ms] =
            [0, 1, 2, 3].map(|index| u64::from_le_bytes(claims.as_chunks().0[index]));
        (now_ms < expires_ms).then_some(Grant { account, account_created_ms, log_in })
    }
}

impl GatewayCore {
    pub(super) fn resume(&mut self, id: ConnectionId, token: &[u8]) {
        match self.signer.verify(token, self.now_ms) {
            Some(grant) if !self.take_entry(id, grant.account) => {}
            Some(grant) => {
                self.trace_new_entry(id, "resume");
                self.queue_up(id, Phase::Resuming(grant));
            }
            None => self.refuse(id, Refusal::BadCredential, "the token is expired or not genuine"),
        }
    }

    /// Its turn in the queue has come.
    pub(super) fn start_resuming(&mut self, id: ConnectionId) {
        if let Some(&Phase::Resuming(Grant { account, account_created_ms, log_in })) =
            self.connections.get(&id).map(|connection| &connection.phase)
        {
            let (nonce, asked_ms) = (self.rng.u64(..), self.now_ms);
            let resume = ResumeSession { account, account_created_ms, log_in, nonce, asked_ms };
            self.start_job(id, Job::ResumeSession(resume));
        }
    }

    /// A token, and when the next is due.
    pub(super) fn issue_token(&self, grant: Grant) -> (ResumeToken, u64) {
        let life_ms = self.config.resume_token_ms;
        (self.signer.sign(grant, self.now_ms + life_ms), self.now_ms + life_ms / 2)
    }

    pub(super) fn renew_token(&mut self, id: ConnectionId) {
        let now_ms = self.now_ms;
        let due = self.session(id).filter(|session| session.renew_ms <= now_ms);
        let Some(grant) = due.map(|session| session.grant) else { return };
        let (token, renew_ms) = self.issue_token(grant);
        self.session(id).expect("it was just seen").renew_ms = renew_ms;
        self.send(id, Message::ResumeToken(token));
    }

    pub(super) fn void_tokens(&mut self, id: ConnectionId) {
        if let Some(session) = self.session(id) {
            let close =
                CloseSession { account: session.grant.account, session: session.key.session };
            self.start_job(id, Job::CloseSession(close));
        }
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
