//! The doors, as the database has them. Every node follows every door, since a route may run
//! through any.

use std::collections::BTreeMap;

use tessera_proto::cluster::{DoorChange, MoveDoor, job};
use tessera_rules::boundary::DoorId;
use tessera_world::SpaceId;

use super::{Asker, Jobs};
use crate::core::{placement::Membership, simulation::Simulation};

/// It holds for one edition.
#[derive(Default)]
pub struct StoredDoors {
    /// The newest change that is known of each door.
    changes: BTreeMap<DoorId, DoorChange>,
    /// A door has one job in flight. This is the last state that was asked for meanwhile.
    wanted: BTreeMap<DoorId, bool>,
    are_known: bool,
}

impl StoredDoors {
    /// Whether a heartbeat has brought them all, so that the change feed is enough.
    pub fn are_known(&self) -> bool {
        self.are_known
    }

    pub fn note_known(&mut self) {
        self.are_known = true;
    }

    /// The changes that make the doors as they are now, in any edition.
    pub fn into_changes(self) -> impl Iterator<Item = DoorChange> {
        self.changes.into_values()
    }

    /// If another node moves the door first, that stands.
    pub fn move_door(
        &mut self,
        simulation: &mut Simulation,
        membership: &Membership,
        jobs: &mut Jobs,
        door: DoorId,
        open: bool,
    ) {
        if simulation.doors().is_moving(door) {
            self.wanted.insert(door, open);
        } else if simulation.doors().is_open(door) != open {
            simulation.set_door_moving(door, true);
            let job = MoveDoor {
                node: membership.node(),
                space: simulation.world()[door.space].key.clone(),
                door: door.data(simulation.world()).key.clone(),
                open,
                known_version: self.version_of(door),
                instance: membership.placement().instance_in(door.space),
                time_ms: simulation.now_ms(),
            };
            jobs.ask(Asker::Door(door), job::Kind::MoveDoor(job));
        }
    }

    /// The state that was asked for while the door's last job was in flight.
    pub fn take_wanted(&mut self, door: DoorId) -> Option<bool> {
        self.wanted.remove(&door)
    }

    /// Gives the door if this opens or closes it. A change is ignored if it is old, is of another
    /// instance, or names a door that the world no longer has.
    pub fn apply(
        &mut self,
        simulation: &mut Simulation,
        membership: &Membership,
        change: DoorChange,
    ) -> Option<DoorId> {
        let space = simulation.world().space_id(&change.space)?;
        let door = DoorId::find(simulation.world(), space, &change.door)?;
        if membership.placement().instance_in(space) != change.instance
            || change.version <= self.version_of(door)
        {
            return None;
        }
        let has_moved = simulation.set_door(door, change.open, change.moved_ms);
        self.changes.insert(door, change);
        has_moved.then_some(door)
    }

    /// For a copy whose instance has closed.
    pub fn reset(&mut self, simulation: &mut Simulation, space: SpaceId) {
        self.changes.retain(|door, _| door.space != space);
        self.wanted.retain(|door, _| door.space != space);
        simulation.reset_doors(space);
    }

    fn version_of(&self, door: DoorId) -> u64 {
        self.changes.get(&door).map_or(0, |change| change.version)
    }
}
