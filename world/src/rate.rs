//! A token bucket, as one number.

#[derive(Clone, Copy, Debug)]
pub struct Rate {
    /// The tokens in a full bucket.
    pub burst: u64,
    /// How long one takes to come back. 0 is no limit.
    pub interval_ms: u64,
}

impl Rate {
    /// 0 is no limit.
    pub fn per_minute(count: u64) -> Self {
        Self { burst: count, interval_ms: 60_000u64.checked_div(count).unwrap_or(0) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bucket {
    /// When all its tokens will be back.
    full_ms: u64,
}

impl Bucket {
    pub fn full_after(remaining_ms: u64, now_ms: u64) -> Self {
        Self { full_ms: now_ms.saturating_add(remaining_ms) }
    }

    /// Until it is full.
    pub fn remaining_ms(self, now_ms: u64) -> u64 {
        self.full_ms.saturating_sub(now_ms)
    }

    pub fn has_token(self, rate: Rate, now_ms: u64) -> bool {
        self.remaining_ms(now_ms).saturating_add(rate.interval_ms)
            <= rate.burst.saturating_mul(rate.interval_ms)
    }

    /// How many tokens have yet to come back.
    pub fn spent(self, rate: Rate, now_ms: u64) -> u64 {
        self.remaining_ms(now_ms).div_ceil(rate.interval_ms.max(1))
    }

    /// Takes them even if it has fewer. The debt is paid before the next comes.
    pub fn spend(&mut self, count: u64, rate: Rate, now_ms: u64) {
        self.full_ms = self.full_ms.max(now_ms).saturating_add(count * rate.interval_ms);
    }

    /// Whether it had a token.
    pub fn take(&mut self, rate: Rate, now_ms: u64) -> bool {
        let had_token = self.has_token(rate, now_ms);
        if had_token {
            self.spend(1, rate, now_ms);
        }
        had_token
    }

    pub fn give_back(&mut self, rate: Rate) {
        self.full_ms = self.full_ms.saturating_sub(rate.interval_ms);
    }
}

#[test]
fn a_burst_is_followed_by_one_per_interval() {
    let (mut bucket, rate) = (Bucket::default(), Rate { burst: 2, interval_ms: 10 });
    let taken = [100, 100, 100, 109, 110, 110, 500, 500, 500].map(|ms| bucket.take(rate, ms));
    assert_eq!(taken, [true, true, false, false, true, false, true, true, false]);
    assert!((0..100).all(|_| bucket.take(Rate::per_minute(0), 600)));
}
