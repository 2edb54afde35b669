//! Tells players what they have. An `Inventory` is always whole, and other players change it by
//! their offers and invitations, so those changes are told at a bounded rate.

use prost::Message as _;
use tessera_proto::{client::server_message::Body as Message, cluster::OwnedInventory};
use tessera_rules::boundary::{CharacterId, Stimulus};

use super::{Alarm, ZoneCore, player::Stage};

/// Others' changes take at most one part in this many of a client's byte budget.
const BUDGET_DIVISOR: u64 = 8;

/// What one client has been told.
#[derive(Default)]
pub struct InventoryNews {
    is_untold: bool,
    /// Others' changes wait until then.
    quiet_until_ms: u64,
}

impl ZoneCore {
    /// Gives it back if the player is not here, or is on its way to another node.
    pub(super) fn apply_inventory(&mut self, owned: OwnedInventory) -> Option<OwnedInventory> {
        let character = owned.character;
        let player = self.players.get_mut(&character);
        let Some(player) = player.filter(|it| !matches!(it.stage, Stage::HandingOff { .. })) else {
            return Some(owned);
        };
        let inventory = owned.inventory?;
        if inventory.version <= self.actors[player.slot].mind.inventory().version {
            return None;
        }
        self.player_turn(character, |player, turn| {
            player.react(turn, Stimulus::Inventory(inventory))
        });
        let news = &mut self.player(character).client.as_mut()?.inventory_news;
        let (was_untold, due_ms) = (news.is_untold, news.quiet_until_ms);
        news.is_untold = true;
        if due_ms <= self.now_ms {
            self.tell_inventory(character);
        } else if !was_untold {
            self.timers.set(due_ms, Alarm::Inventory(character));
        }
        None
    }

    pub(super) fn tell_inventory_if_due(&mut self, character: CharacterId) {
        let client = self.players.get(&character).and_then(|player| player.client.as_ref());
        if client.is_some_and(|client| client.inventory_news.quiet_until_ms <= self.now_ms) {
            self.tell_inventory(character);
        }
    }

    /// At once, if it has changed: before the result of the player's own transaction.
    pub(super) fn tell_inventory(&mut self, character: CharacterId) {
        let player = self.players.get_mut(&character).expect("the caller knows that it is here");
        let Some(client) = player.client.as_mut().filter(|it| it.inventory_news.is_untold) else {
            return;
        };
        let inventory = self.actors[player.slot].mind.inventory().clone();
        let bytes = inventory.encoded_len() as u64;
        let quiet_ms = bytes * BUDGET_DIVISOR * 1000 / self.config.client_bytes_per_s;
        client.inventory_news =
            InventoryNews { is_untold: false, quiet_until_ms: self.now_ms + quiet_ms };
        player.tell(Message::Inventory(inventory));
    }
}
