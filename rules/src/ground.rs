//! Items on the ground.

use tessera_proto::{
    client::PropertyKey,
    stored::{GroundItem, Spot},
};
use tessera_world::{Motion, Point, SpaceId, World};

use crate::{
    Properties,
    boundary::{Body, Turn},
};

impl Turn<'_> {
    /// Where an item will lie that the entity puts down, and on what terms.
    pub(crate) fn spot_here(&self, reserved_for: Option<u64>) -> Spot {
        let tuning = &self.world.tuning;
        Spot {
            expires_ms: self.now_ms + tuning.ground_item_ms,
            reserved_for: reserved_for.unwrap_or(0),
            reserved_until_ms: reserved_for.map_or(0, |_| self.now_ms + tuning.loot_reserved_ms),
            ..self.view.spot(self.me)
        }
    }
}

impl Body {
    /// An item that lies in `space`. None if the world no longer has that kind of item.
    pub fn of_ground_item(world: &World, item: &GroundItem, space: SpaceId) -> Option<Self> {
        let spot = item.spot.as_ref()?;
        let mut properties = Properties::default();
        properties.set_integer(PropertyKey::Count, item.count);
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
}
