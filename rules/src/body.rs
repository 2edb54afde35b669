//! What can be told from looking at an entity.

use tessera_proto::client::{PropertyKey, property::Value};
use tessera_world::{Cell, Kind, Space, World};

use crate::boundary::{Body, CharacterId, EntityId, Turn};

impl Body {
    pub fn cell_at(&self, time_ms: u64) -> Cell {
        self.motion.position_at(time_ms).cell()
    }

    /// A creature that is not dead. With solid bodies, these are the ones that block.
    pub fn is_alive(&self) -> bool {
        self.properties.integer(PropertyKey::Health) > 0
    }

    pub fn character(&self) -> Option<CharacterId> {
        Some(self.properties.integer(PropertyKey::Character) as u64).filter(|&id| id != 0)
    }

    pub fn party(&self) -> Option<u64> {
        Some(self.properties.integer(PropertyKey::Party) as u64).filter(|&id| id != 0)
    }

    /// A player, a monster or an NPC, alive or dead.
    pub fn is_creature(&self, world: &World) -> bool {
        matches!(world[self.archetype].kind, Kind::Class(_) | Kind::Monster(_))
    }

    pub fn is_npc(&self, world: &World) -> bool {
        matches!(&world[self.archetype].kind, Kind::Monster(monster) if monster.is_npc)
    }

    pub fn name<'a>(&'a self, world: &'a World) -> &'a str {
        match self.properties.get(PropertyKey::Name) {
            Some(Value::Text(name)) => name,
            _ => &world[self.archetype].name,
        }
    }

    /// Whom it is fighting.
    pub fn target(&self) -> Option<EntityId> {
        self.properties.entity(PropertyKey::Target)
    }
}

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
            is_npc: body.is_npc(world),
            is_safe: is_safe(space, body.cell_at(turn.now_ms)),
            is_pvp: space.pvp,
            side: if space.pvp && !space.friendly_fire { body.party() } else { None },
        }
    }

    /// A safe area shelters both ways, so that it is no place to shoot from.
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
