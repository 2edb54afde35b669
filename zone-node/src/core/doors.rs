//! The doors, as the database has them. Every node follows every door, since a route may run
//! through any. The heartbeat brings each change; mail only makes that quicker.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::{
    client::{DoorState, server_message::Body as Message},
    cluster::{
        Changes, ClosedDoors, DoorChange, MoveDoor, PathQuery, job, outcome::Kind as Outcome,
    },
    frame::put_message,
};
use tessera_rules::boundary::DoorId;
use tessera_world::{Grid, SpaceId, World, path::Terrain};

use super::{Alarm, Asker, ZoneCore, doorways::Doorways, timers::TimerId, zones::ZoneId};

/// How soon a door that is due to close, and has not, is looked at again.
const CLOSE_RETRY_MS: u64 = 500;

pub struct Doors {
    /// By space.
    terrains: Vec<Terrain>,
    /// Those that have ever moved, or are about to.
    moved: BTreeMap<DoorId, Moved>,
    /// A heartbeat has brought them all, so the feed's changes are enough.
    pub are_known: bool,
    pub ways: Doorways,
}

#[derive(Default)]
struct Moved {
    /// The newest change that is known.
    last: Option<DoorChange>,
    /// The one job in flight.
    is_moving: bool,
    /// What was last asked for meanwhile.
    wanted: Option<bool>,
    close_timer: Option<TimerId>,
    /// When this node last heard that it had closed.
    closed_ms: u64,
}

impl Moved {
    fn version(&self) -> u64 {
        self.last.as_ref().map_or(0, |last| last.version)
    }
}

impl Doors {
    pub fn new(world: &World) -> Self {
        let terrains = world.spaces.iter().map(|space| {
            let mut terrain = space.terrain.clone();
            terrain.set_closed_doors((0..space.doors.len()).filter(|&it| !space.doors[it].open));
            terrain
        });
        let ways = Doorways::new(world);
        Self { terrains: terrains.collect(), moved: BTreeMap::new(), are_known: false, ways }
    }

    /// What makes them as they are, in any edition.
    pub fn into_changes(self) -> impl Iterator<Item = DoorChange> {
        self.moved.into_values().filter_map(|moved| moved.last)
    }

    /// With its doors as they are now.
    pub fn terrain(&self, space: SpaceId) -> &Terrain {
        &self.terrains[space.index()]
    }

    pub fn grid(&self, space: SpaceId) -> &Grid {
        self.terrain(space).grid()
    }

    pub fn is_open(&self, door: DoorId) -> bool {
        !self.terrain(door.space).is_door_closed(door.index)
    }

    /// Since when a door that is closed has been, as far as this node knows.
    pub fn closed_ms(&self, door: DoorId) -> u64 {
        self.moved.get(&door).map_or(0, |moved| moved.closed_ms)
    }

    pub fn is_moving(&self, door: DoorId) -> bool {
        self.moved.get(&door).is_some_and(|moved| moved.is_moving)
    }

    /// What a pathfind node must know to answer `queries`.
    pub fn closed_for(&self, world: &World, queries: &[PathQuery]) -> Vec<ClosedDoors> {
        let spaces =
            BTreeSet::from_iter(queries.iter().filter_map(|query| world.space_id(&query.space)));
        let closed = spaces.into_iter().map(|space| ClosedDoors {
            space: world[space].key.clone(),
            doors: self.terrain(space).closed_doors().map(|door| door as u32).collect(),
        });
        closed.filter(|closed| !closed.doors.is_empty()).collect()
    }

    /// For a snapshot: those that are not as the manifest has them.
    pub fn show(&self, world: &World, space: SpaceId, out: &mut Vec<u8>) {
        let in_space = DoorId { space, index: 0 }..DoorId { space, index: usize::MAX };
        for (&door, _) in self.moved.range(in_space) {
            if self.is_open(door) != door.data(world).open {
                put_message(self.state(world, door), out);
            }
        }
    }

    fn state(&self, world: &World, door: DoorId) -> Message {
        let (door, open) = (door.data(world).key.clone(), self.is_open(door));
        Message::DoorState(DoorState { door, open })
    }
}

impl ZoneCore {
    /// If another node moves it first, that stands.
    pub(super) fn move_door(&mut self, door: DoorId, open: bool) {
        if let Some(moved) = self.doors.moved.get_mut(&door).filter(|moved| moved.is_moving) {
            return moved.wanted = Some(open);
        }
        if self.doors.is_open(door) == open {
            return;
        }
        let moved = self.doors.moved.entry(door).or_default();
        moved.is_moving = true;
        let job = MoveDoor {
            node: self.node,
            space: self.world[door.space].key.clone(),
            door: door.data(&self.world).key.clone(),
            open,
            known_version: moved.version(),
            instance: self.placement.instance_in(door.space),
            time_ms: self.now_ms,
        };
        self.ask(Asker::Door(door), job::Kind::MoveDoor(job));
    }

    pub(super) fn finish_moving_door(&mut self, door: DoorId, outcome: Outcome) {
        self.doors.moved.entry(door).or_default().is_moving = false;
        let Outcome::Door(change) = outcome else { return self.die() };
        self.spread_changes(Changes { doors: vec![change], ..Changes::default() });
        if let Some(open) = self.doors.moved.entry(door).or_default().wanted.take() {
            self.move_door(door, open);
        }
    }

    /// A door that has left the world's content is passed over, as is one of another instance.
    pub(super) fn apply_door_change(&mut self, change: DoorChange) {
        let space = self.world.space_id(&change.space);
        let space = space.filter(|&space| self.placement.instance_in(space) == change.instance);
        let Some(door) = space.and_then(|space| DoorId::find(&self.world, space, &change.door))
        else {
            return;
        };
        let moved = self.doors.moved.entry(door).or_default();
        if change.version <= moved.version() {
            return;
        }
        moved.last = Some(change.clone());
        self.timers.clear(&mut moved.close_timer);
        if let Some(after_ms) = door.data(&self.world).closes_after_ms.filter(|_| change.open) {
            self.plan_closing(door, change.moved_ms + after_ms);
        }
        if self.doors.is_open(door) != change.open {
            self.doors.terrains[door.space.index()].set_door_closed(door.index, !change.open);
            self.tell_of_door(door);
            if !change.open {
                self.doors.moved.entry(door).or_default().closed_ms = self.now_ms;
                self.clear_doorway(door);
            }
        }
    }

    /// For a copy whose instance has closed.
    pub(super) fn reset_doors(&mut self, space: SpaceId) {
        for (door, moved) in self.doors.moved.iter_mut().filter(|(door, _)| door.space == space) {
            (moved.last, moved.wanted) = (None, None);
            self.timers.clear(&mut moved.close_timer);
            let is_closed = !door.data(&self.world).open;
            self.doors.terrains[space.index()].set_door_closed(door.index, is_closed);
        }
    }

    /// Every node keeps the timer, so that it needs no hand-off. The door's own node acts on it.
    pub(super) fn close_if_clear(&mut self, door: DoorId) {
        let zone = ZoneId::at(&self.world, door.space, door.data(&self.world).area.first());
        if self.holder(zone) == Some(self.node) && !self.is_doorway_taken(door) {
            self.move_door(door, false);
        }
        self.plan_closing(door, self.now_ms + CLOSE_RETRY_MS);
    }

    fn plan_closing(&mut self, door: DoorId, due_ms: u64) {
        let moved = self.doors.moved.entry(door).or_default();
        self.timers.reset(&mut moved.close_timer, due_ms, Alarm::CloseDoor(door));
    }

    fn tell_of_door(&mut self, door: DoorId) {
        if !self.scene.sectors.is_watched(door.space) {
            return;
        }
        let mut news = Vec::new();
        put_message(self.doors.state(&self.world, door), &mut news);
        for player in self.players.values_mut() {
            if let Some(client) = &mut player.client
                && !client.needs_snapshot
                && self.scene[player.slot].body.space == door.space
            {
                client.unsent.extend_from_slice(&news);
            }
        }
    }
}
