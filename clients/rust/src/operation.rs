//! What makes a command that moves items or gold safe to send again.

use std::num::NonZeroU64;

use tessera_proto::client::command::Action;

/// Names one valuable command. Sent again under the same operation, on any connection of the
/// character, it gets its first result and changes nothing more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation(pub NonZeroU64);

impl Operation {
    /// Never from a seed: a run that repeated the operations of the last would get its results.
    pub fn random() -> Self {
        Self(NonZeroU64::MIN.saturating_add(fastrand::u64(..)))
    }

    /// A random one, if the action is a valuable.
    pub fn random_for(action: &Action) -> Option<Self> {
        let is_valuable = matches!(
            action,
            Action::PickUp(_)
                | Action::Drop(_)
                | Action::UseItem(_)
                | Action::Equip(_)
                | Action::Unequip(_)
                | Action::OfferTrade(_)
                | Action::AcceptTrade(_)
                | Action::CancelTrade(_)
        );
        is_valuable.then(Self::random)
    }
}
