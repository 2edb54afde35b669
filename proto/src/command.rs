//! What both ends know of commands.

use crate::client::command::Action;

impl Action {
    /// Its field's name.
    pub fn name(&self) -> &'static str {
        match self {
            Self::MoveTo(_) => "move_to",
            Self::Stop(_) => "stop",
            Self::LogOut(_) => "log_out",
            Self::Custom(_) => "custom",
            Self::Walk(_) => "walk",
            Self::UseSkill(_) => "use_skill",
            Self::Respawn(_) => "respawn",
            Self::Chat(_) => "chat",
            Self::PickUp(_) => "pick_up",
            Self::Drop(_) => "drop",
            Self::UseItem(_) => "use_item",
            Self::Equip(_) => "equip",
            Self::Unequip(_) => "unequip",
            Self::OfferTrade(_) => "offer_trade",
            Self::AcceptTrade(_) => "accept_trade",
            Self::CancelTrade(_) => "cancel_trade",
            Self::UseDoor(_) => "use_door",
            Self::Interact(_) => "interact",
            Self::Invite(_) => "invite",
            Self::AnswerInvitation(_) => "answer_invitation",
            Self::LeaveParty(_) => "leave_party",
        }
    }

    /// Whether it is a valuable, or a script may make a transaction of it.
    pub fn may_commit(&self) -> bool {
        self.is_valuable() || matches!(self, Self::Custom(_) | Self::Interact(_))
    }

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
                | Self::Invite(_)
                | Self::AnswerInvitation(_)
                | Self::LeaveParty(_)
        )
    }
}
