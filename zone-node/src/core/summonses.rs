//! An operator's teleports.

use tessera_proto::{
    cluster::PendingTeleport,
    game::{ScriptCommand, script_command},
};
use tessera_rules::boundary::{Effect, Stimulus};

use super::ZoneCore;

impl ZoneCore {
    /// Gives it back if the player cannot be moved just now.
    pub(super) fn obey(&mut self, summons: PendingTeleport) -> Option<PendingTeleport> {
        let Some(player) = self.players.get(&summons.character) else { return Some(summons) };
        let slot = player.slot;
        if player.last_summons >= summons.action {
            return None;
        }
        if self.is_frozen(slot) || self.instances.is_entering(summons.character) {
            return Some(summons);
        }
        self.player(summons.character).last_summons = summons.action;
        let deed = ScriptCommand {
            kind: summons.to.map(script_command::Kind::Teleport),
            ..ScriptCommand::default()
        };
        self.stimulate(slot, Stimulus::Effect(Effect::ScriptCommand(deed)));
        None
    }
}
