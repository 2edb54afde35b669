//! What others have changed for a character in the database: its inventory, or an operator's teleport.

use std::{collections::BTreeMap, mem};

use tessera_proto::{
    cluster::{OwnedInventory, PendingTeleport},
    game::{ScriptCommand, script_command},
};
use tessera_rules::boundary::{CharacterId, Effect, Stimulus};

use super::Players;
use crate::core::ownership::Context;

/// The newest changes for characters that cannot take them yet, as a rule because they are between
/// nodes. Each heartbeat tries them again. A node that claims the character later gets both from
/// the database.
#[derive(Default)]
pub(super) struct HeldChanges {
    inventories: BTreeMap<CharacterId, OwnedInventory>,
    teleports: BTreeMap<CharacterId, PendingTeleport>,
}

impl HeldChanges {
    pub fn hold_teleport(&mut self, teleport: PendingTeleport) {
        if self.teleports.get(&teleport.character).is_none_or(|it| it.action < teleport.action) {
            self.teleports.insert(teleport.character, teleport);
        }
    }

    fn hold_inventory(&mut self, owned: OwnedInventory) {
        let version = |owned: &OwnedInventory| owned.inventory.as_ref().map(|it| it.version);
        if self.inventories.get(&owned.character).and_then(version) < version(&owned) {
            self.inventories.insert(owned.character, owned);
        }
    }
}

impl Players {
    pub fn take_held_changes(&mut self) -> (Vec<OwnedInventory>, Vec<PendingTeleport>) {
        let HeldChanges { inventories, teleports } = mem::take(&mut self.held);
        (inventories.into_values().collect(), teleports.into_values().collect())
    }

    pub fn apply_inventory(&mut self, cx: &mut Context, owned: OwnedInventory) {
        match self.players.get_mut(&owned.character) {
            Some(player) if !player.is_handing_off() => {
                owned
                    .inventory
                    .into_iter()
                    .for_each(|inventory| player.set_inventory(cx, inventory));
                // The inventory names the player's party.
                player.check_visit(cx);
            }
            None if !self.loading.contains_key(&owned.character) => {}
            _ => self.held.hold_inventory(owned),
        }
    }

    pub fn apply_teleport(&mut self, cx: &mut Context, teleport: PendingTeleport) {
        match self.players.get_mut(&teleport.character) {
            Some(player) if player.last_teleport >= teleport.action => {}
            Some(player) if player.is_playing() && !cx.entries.contains(teleport.character) => {
                player.last_teleport = teleport.action;
                let kind = teleport.to.map(script_command::Kind::Teleport);
                let command = ScriptCommand { kind, ..ScriptCommand::default() };
                player.react(cx, Stimulus::Effect(Effect::ScriptCommand(command)));
            }
            None if !self.loading.contains_key(&teleport.character) => {}
            _ => self.held.hold_teleport(teleport),
        }
    }
}
