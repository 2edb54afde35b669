//! What makes a command that moves items or gold safe to send again.

use std::num::NonZeroU64;

/// Names one valuable command. Sent again under the same operation, on any connection of the
/// character, it gets its first result and changes nothing more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation(pub NonZeroU64);

impl Operation {
    /// Never from a seed: a run that repeated the operations of the last would get its results.
    pub fn random() -> Self {
        Self(NonZeroU64::MIN.saturating_add(fastrand::u64(..)))
    }
}
