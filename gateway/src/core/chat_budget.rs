//! How much an account may say, and all accounts together on the world channel.
//!
//! An account pays for a line by its bytes, so that a new connection starts with the old debt. Every
//! gateway charges every world line, wherever it was spoken, and so all agree on what is left.

use super::rate::{Bucket, Limiter, Rate};

/// What an account may send in the time of one line: several times what a fast typist does.
const BYTES_PER_TOKEN: usize = 128;
/// A world line reaches everyone, and so costs more.
const WORLD_BYTES_PER_TOKEN: usize = 32;
/// For each line of its burst, an account has enough for one of the default length in any script.
const TOKENS_PER_LINE: u64 = 8;
/// A speaker that owes no more than this is quiet.
const QUIET_TOKENS_MAX: u64 = 8;

/// 4,000 bytes a second. Past its burst of 32 KiB, nobody here may speak to the world.
const WORLD: Rate = Rate { burst: 1024, interval_ms: 8 };
/// Past 8 KiB, the rest is kept for quiet speakers.
const WORLD_TOKENS_FOR_ALL: u64 = 256;
/// Past this, another gateway's line is dropped. It is above the burst, since gateways hear of each
/// other's lines a little late.
pub const WORLD_BYTES_MAX: usize = 64 << 10;

/// By account.
pub struct ChatBudget {
    lines: Limiter<u64>,
    bytes: Limiter<u64>,
    tokens_max: u64,
    world: Bucket,
}

impl ChatBudget {
    pub fn new(lines: Rate) -> Self {
        let bytes = Rate { burst: (lines.burst * TOKENS_PER_LINE).max(1), ..lines };
        Self {
            lines: Limiter::new(lines),
            bytes: Limiter::new(bytes),
            tokens_max: bytes.burst,
            world: Bucket::default(),
        }
    }

    /// Whether the account may send a line to some players. A refusal costs it nothing.
    pub fn take(&mut self, account: u64, bytes: usize, now_ms: u64) -> bool {
        let may = self.take_line(account, now_ms);
        if may {
            self.bytes.spend(&account, bytes.div_ceil(BYTES_PER_TOKEN) as u64, now_ms);
        }
        may
    }

    /// The same for a line to all.
    pub fn take_for_world(&mut self, account: u64, bytes: usize, now_ms: u64) -> bool {
        let is_quiet = self.bytes.spent(&account, now_ms) <= QUIET_TOKENS_MAX;
        let room = if is_quiet { WORLD.burst } else { WORLD_TOKENS_FOR_ALL };
        self.world.spent(WORLD, now_ms) < room
            && self.take_line(account, now_ms)
            && self.charge_for_world(account, bytes, now_ms)
    }

    /// For a line that a gateway has accepted. Whether there was room.
    pub fn charge_for_world(&mut self, account: u64, bytes: usize, now_ms: u64) -> bool {
        let has_room = self.world_bytes(now_ms) < WORLD_BYTES_MAX;
        if has_room {
            let tokens = bytes.div_ceil(WORLD_BYTES_PER_TOKEN) as u64;
            self.bytes.spend(&account, tokens, now_ms);
            self.world.spend(tokens, WORLD, now_ms);
        }
        has_room
    }

    /// How far the world channel is ahead of its rate.
    pub fn world_bytes(&self, now_ms: u64) -> usize {
        self.world.spent(WORLD, now_ms) as usize * WORLD_BYTES_PER_TOKEN
    }

    /// One token is enough for a line of any length, so that no setting makes a line impossible.
    fn take_line(&mut self, account: u64, now_ms: u64) -> bool {
        self.bytes.spent(&account, now_ms) < self.tokens_max && self.lines.take(&account, now_ms)
    }
}
