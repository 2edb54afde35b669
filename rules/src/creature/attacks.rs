//! Whether an attack may still harm, now that it lands or lingers. The victim's owner judges.
//!
//! By then the attacker may be out of view. So each creature remembers how long its attacks last.
//! If it enters a safe area in that time, it announces a retreat, which calls them off.

use tessera_proto::{client::Inventory, game::Retreat, stored};
use tessera_world::World;

use super::{ActiveBuff, Creature, Source};
use crate::boundary::{Action, Attacker, Turn};

/// How often a creature looks for a safe area while an attack by it or on it lasts. Damage does not
/// wait for this: each hit and each pulse is checked.
const WATCH_MS: u64 = 100;

/// A hit, or a harmful buff that another has caused.
#[derive(Clone, Copy)]
pub struct Attack {
    pub source: Source,
    pub made_ms: u64,
    /// If false, a script made the attack, and only a safe area can stop it.
    pub is_skill: bool,
}

impl Attack {
    /// Whether it may harm the entity whose turn it is. A player has an `inventory`.
    pub fn may_harm(self, turn: &Turn, inventory: Option<&Inventory>) -> bool {
        let Source { entity, character } = self.source;
        let retreat_ms = turn.view.retreat_ms(Attacker::new(entity, character.unwrap_or(0)));
        if turn.is_either_safe(entity) || retreat_ms.is_some_and(|it| self.made_ms <= it) {
            return false;
        }
        let (Some(attacker), Some(inventory), true) = (character, inventory, self.is_skill) else {
            return true;
        };
        let space = &turn.world[turn.me.space];
        let mut members = inventory.party.iter().flat_map(|party| &party.members);
        space.pvp && (space.friendly_fire || members.all(|it| it.character != attacker))
    }

    pub(super) fn pack(self) -> stored::Attack {
        let Self { source: Source { entity, character }, made_ms, is_skill } = self;
        stored::Attack { entity, character: character.unwrap_or(0), made_ms, is_skill }
    }

    pub(super) fn unpack(packed: stored::Attack) -> Self {
        let stored::Attack { entity, character, made_ms, is_skill } = packed;
        Self { source: Source::new(entity, character), made_ms, is_skill }
    }
}

impl Creature {
    /// Notes that one of the creature's arrows, or a harmful buff that it caused, may last until
    /// `until_ms`.
    pub fn note_attack(&mut self, world: &World, until_ms: u64) {
        if world.declared_spaces().iter().any(|space| !space.safe_areas.is_empty()) {
            self.attacks_until_ms = self.attacks_until_ms.max(Some(until_ms));
        }
    }

    pub(super) fn watch_ms(&self) -> Option<u64> {
        let is_attacked = || self.buffs.iter().any(|buff| buff.attack.is_some());
        (self.attacks_until_ms.is_some() || is_attacked()).then_some(self.watched_ms + WATCH_MS)
    }

    /// Removes the harmful buffs that may no longer harm the creature. If the creature is in a safe
    /// area, this also calls off its own attacks.
    pub fn watch(&mut self, turn: &mut Turn, inventory: Option<&Inventory>) {
        self.watched_ms = turn.now_ms;
        let may_last =
            |buff: &ActiveBuff| buff.attack.is_none_or(|it| it.may_harm(turn, inventory));
        self.retain_buffs(turn.world, may_last);
        self.attacks_until_ms.take_if(|until_ms| *until_ms < turn.now_ms);
        if let Some(until_ms) = self.attacks_until_ms.take_if(|_| turn.is_safe(turn.cell())) {
            let (entity, character) = (turn.me.id, turn.me.character().unwrap_or(0));
            turn.act(Action::Retreat(Retreat {
                entity,
                character,
                time_ms: turn.now_ms,
                until_ms,
            }));
        }
    }
}
