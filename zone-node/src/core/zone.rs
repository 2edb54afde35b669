//! A zone is a fixed square of cells: the unit of placement, and of spawn groups.

use tessera_proto::cluster::Zone;
use tessera_world::{Cell, SpaceId, World};

/// It holds within one edition. Messages and the database use `Zone`, which names the space by key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ZoneId {
    pub space: SpaceId,
    pub index: u32,
}

impl ZoneId {
    pub fn at(world: &World, space: SpaceId, cell: Cell) -> Self {
        Self { space, index: world[space].zones.tile_of(cell) }
    }

    pub fn from_wire(world: &World, zone: &Zone) -> Option<Self> {
        let space = world.space_id(&zone.space)?;
        (zone.index < world[space].zones.count()).then_some(Self { space, index: zone.index })
    }

    pub fn to_wire(self, world: &World) -> Zone {
        Zone { space: world[self.space].key.clone(), index: self.index }
    }
}
