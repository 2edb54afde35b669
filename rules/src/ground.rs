//! Items on the ground.

use tessera_proto::{
    client::PropertyKey,
    cluster::{GroundItem, Spot, Zone},
};
use tessera_world::{Motion, World};

use crate::{
    Properties,
    boundary::{Body, Turn},
};

impl Turn<'_> {
    /// For something that the entity puts down. That is never in a doorway, where a door could close
    /// over it.
    pub fn spot_here(&self, reserved_for: Option<u64>) -> Spot {
        let (space, tuning) = (&self.world[self.me.space], &self.world.tuning);
        let cell = self.view.beside_doorways(self.me);
        Spot {
            zone: Some(Zone { space: space.key.clone(), index: space.zones.tile_of(cell) }),
            position: Some(cell.centre().into()),
            expires_ms: self.now_ms + tuning.ground_item_ms,
            reserved_for: reserved_for.unwrap_or(0),
            reserved_until_ms: reserved_for.map_or(0, |_| self.now_ms + tuning.loot_reserved_ms),
        }
    }
}

impl Body {
    /// None if the world no longer has that item or that space.
    pub fn of_ground_item(world: &World, item: &GroundItem) -> Option<Self> {
        let spot = item.spot.as_ref()?;
        let mut properties = Properties::default();
        properties.set_integer(PropertyKey::Count, item.count);
        if spot.reserved_for != 0 {
            properties.set_integer(PropertyKey::ReservedFor, spot.reserved_for as i64);
            properties.set_integer(PropertyKey::ReservedUntilMs, spot.reserved_until_ms as i64);
        }
        let space = world.space_id(&spot.zone.as_ref()?.space)?;
        let cell = world[space].nearest_walkable(tessera_world::Point::from(spot.position?).cell());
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
