//! How much an account may say, and all accounts together on the world channel.
//!
//! A line costs tokens by its size. The account pays, so a new connection refills nothing. Every
//! gateway charges for every world line, wherever it was spoken, so all agree on what is left.

use tessera_world::{Bucket, Rate};

use crate::core::limits::Limiter;

/// One token comes back in each `chat.line_interval_ms`. That is several times what a fast typist
/// needs.
const BYTES_PER_TOKEN: usize = 128;
/// A world line reaches everyone, and so costs more.
const WORLD_BYTES_PER_TOKEN: usize = 32;
/// An account has this many tokens for each line of its burst. They pay for a line of the default
/// greatest length, in any alphabet.
const TOKENS_PER_LINE: u64 = 8;
/// An account that has spent no more than this counts as a quiet speaker.
const QUIET_TOKENS_MAX: u64 = 8;

/// The world channel carries 4,000 bytes a second. When its burst of 32 KiB is spent, this gateway
/// refuses world lines.
const WORLD: Rate = Rate { burst: 1024, interval_ms: 8 };
/// Anyone may use the first 8 KiB of that burst. The rest is kept for quiet speakers.
const WORLD_TOKENS_FOR_ALL: u64 = 256;
/// Past this, another gateway's line is dropped. It is above the burst, since gateways hear of each
/// other's lines a little late.
pub const WORLD_BYTES_MAX: usize = 64 << 10;

pub struct ChatBudget {
    /// By account, as `bytes` is.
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

    /// Whether the account may try to send a line to all players. It pays for its bytes only in
    /// [`Self::pay_for_world`], so that a line that a script refuses takes no room from others.
    pub fn take_for_world(&mut self, account: u64, now_ms: u64) -> bool {
        self.has_room_in_world(account, now_ms) && self.take_line(account, now_ms)
    }

    /// Whether that line may go out now. Others may have gone while it was screened.
    pub fn pay_for_world(&mut self, account: u64, bytes: usize, now_ms: u64) -> bool {
        self.has_room_in_world(account, now_ms) && self.charge_for_world(account, bytes, now_ms)
    }

    fn has_room_in_world(&mut self, account: u64, now_ms: u64) -> bool {
        let spent = self.bytes.spent(&account, now_ms);
        let room = if spent <= QUIET_TOKENS_MAX { WORLD.burst } else { WORLD_TOKENS_FOR_ALL };
        spent < self.tokens_max && self.world.spent(WORLD, now_ms) < room
    }

    /// Charges for a world line that some gateway has accepted. Returns whether there was room.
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
