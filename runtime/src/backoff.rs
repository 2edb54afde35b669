//! How long to wait before trying again.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(20);

/// Doubles up to a limit. Jitter keeps those who failed together from retrying together.
#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    next: Duration,
    longest: Duration,
}

impl Backoff {
    pub const fn up_to(longest: Duration) -> Self {
        Self { next: FIRST, longest }
    }

    pub fn next_delay(&mut self) -> Duration {
        let delay = self.next;
        self.next = (delay * 2).min(self.longest);
        delay.mul_f64(1.0 - fastrand::f64() / 4.0)
    }

    pub async fn wait(&mut self) {
        tokio::time::sleep(self.next_delay()).await;
    }

    /// Whether failures have gone on for so long that they are worth a warning.
    pub fn is_at_longest(&self) -> bool {
        self.next == self.longest
    }

    pub fn reset(&mut self) {
        self.next = FIRST;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_up_to_the_limit() {
        let mut backoff = Backoff::up_to(Duration::from_millis(100));
        for most_ms in [20, 40, 80, 100, 100] {
            assert!((most_ms * 3 / 4..=most_ms).contains(&backoff.next_delay().as_millis()));
        }
        backoff.reset();
        assert!(backoff.next_delay() <= FIRST);
    }
}
