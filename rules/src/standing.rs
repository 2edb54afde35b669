//! Who may harm whom.

use tessera_world::{Cell, Kind, Space};

use crate::boundary::{Body, EntityId, Turn};

/// All about a creature that decides whom it may harm, and who may harm it.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    is_player: bool,
    is_npc: bool,
    is_safe: bool,
    is_pvp: bool,
    /// Its party, unless the space has friendly fire.
    side: Option<u64>,
}

impl Turn<'_> {
    /// Whether the entity whose turn it is may harm `other` now.
    pub(crate) fn may_harm(&self, other: &Body) -> bool {
        Standing::of(self.me, self).may_harm(Standing::of(other, self))
    }

    /// The same, once it has left any safe area that it is in.
    pub(crate) fn may_hunt(&self, other: &Body) -> bool {
        Standing::of(self.me, self).may_hunt(Standing::of(other, self))
    }

    /// Whether that cell of the own space is in a safe area.
    pub(crate) fn is_safe(&self, cell: Cell) -> bool {
        is_safe(&self.world[self.me.space], cell)
    }

    /// Whether this entity is in a safe area, or `other` is known to be.
    pub(crate) fn is_either_safe(&self, other: EntityId) -> bool {
        let is_in_one = |body: &Body| is_safe(&self.world[body.space], body.cell_at(self.now_ms));
        is_in_one(self.me) || self.view.body(other).is_some_and(is_in_one)
    }
}

impl Standing {
    pub fn of(body: &Body, turn: &Turn) -> Self {
        let (world, space) = (turn.world, &turn.world[body.space]);
        Self {
            is_player: matches!(world[body.archetype].kind, Kind::Class(_)),
            is_npc: body.is_bystander(world),
            is_safe: is_safe(space, body.cell_at(turn.now_ms)),
            is_pvp: space.pvp,
            side: if space.pvp && !space.friendly_fire { body.party() } else { None },
        }
    }

    /// A creature in a safe area cannot harm or be harmed, so that nobody shoots from safety.
    pub fn may_harm(self, other: Self) -> bool {
        !self.is_safe && self.may_hunt(other)
    }

    /// Monsters never harm one another, and NPCs take no part.
    pub fn may_hunt(self, other: Self) -> bool {
        let are_allies = self.side.is_some() && self.side == other.side;
        let are_rivals = self.is_player && self.is_pvp && !are_allies;
        let are_foes = self.is_player != other.is_player || are_rivals;
        are_foes && !self.is_npc && !other.is_npc && !other.is_safe
    }
}

fn is_safe(space: &Space, cell: Cell) -> bool {
    space.safe_areas.iter().any(|area| area.contains(cell))
}
