//! What can be told from looking at an entity.

use tessera_proto::{
    client::{PropertyKey, property::Value},
    stored::GroundItem,
};
use tessera_world::{Cell, FactionId, ItemId, Kind, Motion, Nature, Point, SpaceId, World};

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

    /// A creature that is not dead.
    pub fn is_alive(&self) -> bool {
        self.properties.integer(PropertyKey::Health) > 0
    }

    /// The part of its full health that a living creature has.
    pub fn vigour(&self) -> f64 {
        let [health, most] = [PropertyKey::Health, PropertyKey::HealthMax];
        self.properties.integer(health) as f64 / self.properties.integer(most) as f64
    }

    /// Their keys.
    pub fn buffs(&self) -> impl Iterator<Item = &String> {
        let buffs = match self.properties.get(PropertyKey::Buffs) {
            Some(Value::Deadlines(buffs)) => Some(buffs.ends_ms.keys()),
            _ => None,
        };
        buffs.into_iter().flatten()
    }

    pub fn character(&self) -> Option<CharacterId> {
        Some(self.properties.integer(PropertyKey::Character) as u64).filter(|&id| id != 0)
    }

    pub fn party(&self) -> Option<u64> {
        Some(self.properties.integer(PropertyKey::Party) as u64).filter(|&id| id != 0)
    }

    /// A player, a monster, an NPC or a prop, alive or dead.
    pub fn is_creature(&self, world: &World) -> bool {
        matches!(world[self.archetype].kind, Kind::Class(_) | Kind::Monster(_))
    }

    /// An NPC or a prop.
    pub fn is_bystander(&self, world: &World) -> bool {
        matches!(world[self.archetype].nature(), Some(Nature::Npc | Nature::Prop))
    }

    /// None unless it is a ground item.
    pub fn item(&self, world: &World) -> Option<ItemId> {
        if let Kind::GroundItem(item) = world[self.archetype].kind { Some(item) } else { None }
    }

    pub fn name<'a>(&'a self, world: &'a World) -> &'a str {
        match self.properties.get(PropertyKey::Name) {
            Some(Value::Text(name)) => name,
            _ => &world[self.archetype].name,
        }
    }

    /// None unless it is a player, a monster or a prop.
    pub fn faction(&self, world: &World) -> Option<FactionId> {
        let archetype = &world[self.archetype];
        match self.properties.get(PropertyKey::Faction) {
            _ if archetype.nature() == Some(Nature::Npc) => None,
            Some(Value::Text(key)) => world.faction_id(key),
            _ => archetype.faction(),
        }
    }

    /// Whose pet it is.
    pub fn owner(&self) -> Option<EntityId> {
        self.properties.entity(PropertyKey::Owner)
    }

    /// A player's character, or that of a pet's owner.
    pub fn acts_for(&self) -> Option<CharacterId> {
        let owners = || Some(self.properties.integer(PropertyKey::OwnerCharacter) as u64);
        self.character().or_else(|| owners().filter(|&id| id != 0))
    }

    pub fn is_hidden(&self) -> bool {
        self.properties.get(PropertyKey::Hidden).is_some()
    }

    /// Whether `other` is not hidden from it. Distance and walls play no part.
    pub fn perceives(&self, other: &Self) -> bool {
        let leader = |body: &Self| body.owner().unwrap_or(body.id);
        !other.is_hidden()
            || leader(self) == leader(other)
            || self.party().is_some_and(|party| other.party() == Some(party))
            || self.properties.get(PropertyKey::SeesHidden).is_some()
    }

    /// Whether it stops arrows and, where bodies are solid, walkers. A player's pet does not, or
    /// it would shut its owner into every corridor.
    pub fn is_obstacle(&self, world: &World) -> bool {
        let is_solid = match &world[self.archetype].kind {
            Kind::Monster(monster) => monster.is_solid && self.acts_for().is_none(),
            _ => true,
        };
        is_solid && self.is_alive() && !self.is_hidden()
    }

    /// Whom it is fighting.
    pub fn target(&self) -> Option<EntityId> {
        self.properties.entity(PropertyKey::Target)
    }
}
