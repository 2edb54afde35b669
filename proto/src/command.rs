//! What both ends know of commands.

use crate::client::command::Action;

impl Action {
    /// Whether it needs an operation, and is answered after its commit.
    pub fn is_valuable(&self) -> bool {
        matches!(
            self,
            Self::PickUp(_)
                | Self::Drop(_)
                | Self::UseItem(_)
                | Self::Equip(_)
                | Self::Unequip(_)
                | Self::OfferTrade(_)
                | Self::AcceptTrade(_)
                | Self::CancelTrade(_)
        )
    }
}
