//! How often one character may approach another: invite it, or make it an offer that it has not
//! answered. Each approach sends the recipient its whole inventory.

use tessera_proto::client::ResultCode;

use super::{Ruling, ensure};
use crate::tables::social::Approach;

/// Invitations to one character, and likewise offers. It is shown all of them, and each of its jobs
/// loads them. Past this, another is TOO_MANY.
pub const RECEIVED_MAX: usize = 32;
/// At once: enough to fill an offer piece by piece. Past it, one comes back in each interval.
const BURST: u64 = 32;
const INTERVAL_MS: u64 = 5000;
const WAIT_TO_INVITE_MS: u64 = 30_000;
const WAIT_TO_OFFER_MS: u64 = 5000;

impl Approach {
    pub fn invite(&mut self, now_ms: u64) -> Ruling {
        self.make(self.next_invitation_ms, now_ms)
    }

    pub fn offer(&mut self, now_ms: u64) -> Ruling {
        self.make(self.next_offer_ms, now_ms)
    }

    pub fn turn_down_invitation(&mut self, now_ms: u64) {
        self.next_invitation_ms = now_ms + WAIT_TO_INVITE_MS;
    }

    pub fn turn_down_offer(&mut self, now_ms: u64) {
        self.next_offer_ms = now_ms + WAIT_TO_OFFER_MS;
    }

    /// The recipient has traded with the sender, and so wanted its offers.
    pub fn forgive(&mut self) {
        self.rested_ms = 0;
    }

    /// Whether it limits nothing any more.
    pub fn is_over(&self, now_ms: u64) -> bool {
        self.rested_ms.max(self.next_invitation_ms).max(self.next_offer_ms) <= now_ms
    }

    fn make(&mut self, earliest_ms: u64, now_ms: u64) -> Ruling {
        self.rested_ms = self.rested_ms.max(now_ms) + INTERVAL_MS;
        let is_allowed = earliest_ms <= now_ms && self.rested_ms <= now_ms + BURST * INTERVAL_MS;
        ensure(is_allowed, ResultCode::TooEarly)
    }
}
