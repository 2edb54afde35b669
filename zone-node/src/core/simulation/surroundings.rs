//! What the rules can see of the simulation during a turn.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::{client::ScriptValue, stored::Spot};
use tessera_rules::boundary::{Attacker, Body, CharacterId, DoorId, EntityId, View};
use tessera_world::{Cell, Grid, SpaceId, World};

use super::{Doors, Layer, Passage, Scene, Slot, holds::Holds, retreats::Retreats};
use crate::core::zone::ZoneId;

/// The index has positions as of the last tick. Nothing gets farther than this in one.
pub const INDEX_SLACK_CELLS: u16 = 3;

pub struct Surroundings<'a> {
    pub now_ms: u64,
    pub world: &'a World,
    pub scene: &'a Scene,
    pub holds: &'a Holds,
    pub doors: &'a Doors,
    pub variables: &'a BTreeMap<String, ScriptValue>,
    pub retreats: &'a Retreats,
    pub backlogged: &'a BTreeSet<CharacterId>,
    pub reading: &'a BTreeSet<CharacterId>,
    /// Of the entity whose turn it is.
    pub passage: Passage,
    pub pets: &'a [Slot],
}

impl Surroundings<'_> {
    fn gather(
        &self,
        layers: &[Layer],
        space: SpaceId,
        centre: Cell,
        range_cells: u16,
    ) -> Vec<&Body> {
        let (mut slots, reach_cells) = (Vec::new(), range_cells + INDEX_SLACK_CELLS);
        for &layer in layers {
            self.scene.sectors.gather_layer(layer, space, centre.centre(), reach_cells, &mut slots);
        }
        let bodies = slots.into_iter().map(|slot| &self.scene[slot].body);
        let mut bodies = Vec::from_iter(
            bodies.filter(|body| body.cell_at(self.now_ms).reach(centre) <= range_cells.into()),
        );
        bodies.sort_unstable_by_key(|body| body.id);
        bodies
    }
}

impl View for Surroundings<'_> {
    fn body(&self, id: EntityId) -> Option<&Body> {
        self.scene.slot_of(id).map(|slot| &self.scene[slot].body)
    }

    fn near(&self, space: SpaceId, centre: Cell, range_cells: u16) -> Vec<&Body> {
        self.gather(&[Layer::Creatures], space, centre, range_cells)
    }

    fn heaps_near(&self, space: SpaceId, centre: Cell, range_cells: u16) -> Vec<&Body> {
        self.gather(&[Layer::Loot, Layer::Litter], space, centre, range_cells)
    }

    fn pets(&self) -> Vec<&Body> {
        self.pets.iter().map(|&slot| &self.scene[slot].body).collect()
    }

    fn is_free(&self, space: SpaceId, cell: Cell) -> bool {
        self.holds.holders(space, cell).is_empty()
    }

    fn grid(&self, space: SpaceId) -> &Grid {
        self.doors.grid(space)
    }

    fn spot(&self, me: &Body) -> Spot {
        let cell = self.doors.beside(me, self.passage, self.now_ms);
        let zone = ZoneId::at(self.world, me.space, cell).to_wire(self.world);
        Spot { zone: Some(zone), position: Some(cell.centre().into()), ..Spot::default() }
    }

    fn is_backlogged(&self, character: CharacterId) -> bool {
        self.backlogged.contains(&character)
    }

    fn has_abandoned_call(&self, character: CharacterId) -> bool {
        self.reading.contains(&character)
    }

    fn is_moving(&self, door: DoorId) -> bool {
        self.doors.is_moving(door)
    }

    fn is_open(&self, door: DoorId) -> bool {
        self.doors.is_open(door)
    }

    fn variable(&self, name: &str) -> Option<&ScriptValue> {
        self.variables.get(name)
    }

    fn retreat_ms(&self, attacker: Attacker) -> Option<u64> {
        self.retreats.time_ms(attacker)
    }
}
