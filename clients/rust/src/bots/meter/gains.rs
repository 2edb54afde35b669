//! Tells a bot's pick-ups and trades from all else that it hears.

use tessera_proto::client::{Inventory, ResultCode, command::Action};

use crate::Outcome;

#[derive(Default)]
pub struct Gains {
    /// A hunter has one command open at a time.
    last_pick_up: Option<u64>,
    /// The bot's latest offer, if it is the side that counts the trade.
    counted_offer: Option<u64>,
}

impl Gains {
    pub fn handle_command(&mut self, command: u64, action: &Action) {
        if matches!(action, Action::PickUp(_)) {
            self.last_pick_up = Some(command);
        }
    }

    pub fn is_pick_up(&self, outcome: &Outcome) -> bool {
        self.last_pick_up == Some(outcome.command) && outcome.code == ResultCode::Ok
    }

    /// Whether the inventory is the first to show a trade. Both sides see that, so only the lower
    /// character counts it.
    pub fn take_trade(&mut self, inventory: &Inventory) -> bool {
        let traded = self.counted_offer.take_if(|offer| *offer == inventory.last_traded_offer);
        if let Some(offer) = &inventory.offer {
            self.counted_offer = (offer.from < offer.to).then_some(offer.id);
        }
        traded.is_some()
    }
}
