//! The zones of the shared spaces in one order, along a curve through each space, so that any run of
//! them is a compact region.

use tessera_world::World;

use super::curve;
use crate::core::zone::ZoneId;

/// What the whole world weighs with nobody in it, shared by walkable area: five players' worth.
const IDLE_LOAD: u64 = 5000;

pub struct ZoneOrder {
    along_curve: Vec<ZoneId>,
    idle_loads: Vec<u64>,
    /// By space and index.
    places: Vec<Vec<u32>>,
}

impl ZoneOrder {
    pub fn new(world: &World) -> Self {
        let (mut along_curve, mut areas, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for (space, data) in world.space_ids().zip(&world.spaces) {
            let places = places.push_mut(vec![0; data.placed_zones() as usize]);
            if !data.is_shared() {
                continue;
            }
            for [column, row] in curve::through_grid(data.zones.columns(), data.zones.rows()) {
                let index = row as u32 * data.zones.columns() + column as u32;
                places[index as usize] = along_curve.len() as u32;
                along_curve.push(ZoneId { space, index });
                areas.push(
                    data.zones
                        .area_of(index)
                        .cells()
                        .filter(|&cell| data.grid().is_walkable(cell))
                        .count() as u64,
                );
            }
        }
        let total: u64 = areas.iter().sum();
        Self {
            along_curve,
            idle_loads: areas.iter().map(|area| (area * IDLE_LOAD).div_ceil(total)).collect(),
            places,
        }
    }

    pub fn zones(&self) -> &[ZoneId] {
        &self.along_curve
    }

    /// The load of each zone with nobody in it, in the same order.
    pub fn idle_loads(&self) -> &[u64] {
        &self.idle_loads
    }

    /// Where the zone is along the curve. A copy is far past its end.
    pub fn place_of(&self, zone: ZoneId) -> u32 {
        self.places[zone.space.index()].get(zone.index as usize).copied().unwrap_or(u32::MAX)
    }
}
