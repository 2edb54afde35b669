//! What can be told from looking at an entity.

use tessera_proto::{
    client::{PropertyKey, property::Value},
    stored::GroundItem,
};
use tessera_world::{Cell, Kind, Motion, Nature, Point, SpaceId, World};

use super::{Body, CharacterId, EntityId, Properties};

impl Body {
    /// An item that lies in `space`. None if the world no longer has that kind of item.
    pub fn of_ground_item(world: &World, item: &GroundItem, space: SpaceId) -> Option<Self> {
        let spot = item.spot.as_ref()?;
        let mut properties = Properties::default();
        properties.set_integer(PropertyKey::Count, item.count);
        properties.set(
            PropertyKey::Attributes,
            item.attributes.clone().map(|it| Value::Attributes(it.into())),
        );
        if spot.reserved_for != 0 {
            properties.set_integer(PropertyKey::ReservedFor, spot.reserved_for as i64);
            properties.set_integer(PropertyKey::ReservedUntilMs, spot.reserved_until_ms as i64);
        }
        let cell = world[space].nearest_walkable(Point::from(spot.position?).cell());
        let archetype = world[world.item_id(&item.item)?].archetype;
        Some(Self {
            id: item.entity,
            archetype,
            space,
            motion: Motion::resting(0, cell.centre(), 0),
            properties,
        })
    }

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

    /// An NPC or a prop.
    pub fn is_bystander(&self, world: &World) -> bool {
        matches!(world[self.archetype].nature(), Some(Nature::Npc | Nature::Prop))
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
