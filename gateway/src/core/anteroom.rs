//! Where those who enter the world wait while their zone node is full. Other nodes' players pass
//! them, and so does whoever has a body in the world.

use std::collections::{BTreeMap, VecDeque};

use tessera_runtime::placement::Placement;
use tessera_world::{SpaceId, World};

use super::{ConnectionId, GatewayCore, NodeId};

/// Per node, and slow enough that it finds out when it is full again.
const ENTRIES_PER_TICK: usize = 2;

/// [`QUEUED_MAX`](super::queue::QUEUED_MAX) counts these too.
#[derive(Default)]
pub struct Anteroom {
    /// Only nodes that are full, or that someone waits for.
    lines: BTreeMap<NodeId, Line>,
}

#[derive(Default)]
struct Line {
    is_full: bool,
    waiting: VecDeque<Waiter>,
}

#[derive(Clone, Copy)]
struct Waiter {
    id: ConnectionId,
    /// Where it will appear.
    space: SpaceId,
    zone: u32,
}

impl Anteroom {
    pub fn set_full(&mut self, node: NodeId, is_full: bool) {
        if is_full || self.lines.contains_key(&node) {
            self.lines.entry(node).or_default().is_full = is_full;
        }
    }

    /// Returns whether it has to wait.
    pub fn join(&mut self, node: NodeId, id: ConnectionId, (space, zone): (SpaceId, u32)) -> bool {
        let line = self.lines.get_mut(&node);
        line.map(|line| line.waiting.push_back(Waiter { id, space, zone })).is_some()
    }

    /// Those whose zone has moved go to the end of its new node's line.
    pub fn follow(&mut self, placement: &Placement) {
        let mut moved = Vec::new();
        for (&node, line) in &mut self.lines {
            line.waiting.retain(|&waiter| {
                let other = placement.holder(waiter.space, waiter.zone).filter(|&it| it != node);
                moved.extend(other.map(|node| (node, waiter)));
                other.is_none()
            });
        }
        for (node, waiter) in moved {
            self.lines.entry(node).or_default().waiting.push_back(waiter);
        }
    }

    /// The zones need only be near the mark, since each is located again as it is let through.
    pub fn change_world(&mut self, former: &World, world: &World) {
        for waiter in self.lines.values_mut().flat_map(|line| &mut line.waiting) {
            let was = &former[waiter.space];
            waiter.space = world.space_id(&was.key).unwrap_or(world.start.space);
            waiter.zone = world[waiter.space].zones.tile_of(was.zones.area_of(waiter.zone).first());
        }
    }

    pub fn withdraw(&mut self, id: ConnectionId) {
        self.lines.values_mut().for_each(|line| line.waiting.retain(|waiter| waiter.id != id));
    }

    pub fn len(&self) -> usize {
        self.lines.values().map(|line| line.waiting.len()).sum()
    }

    pub fn places(&self) -> impl Iterator<Item = (ConnectionId, u32)> {
        self.lines.values().flat_map(|line| line.waiting.iter().map(|waiter| waiter.id).zip(1..))
    }

    fn take_due(&mut self) -> Vec<ConnectionId> {
        let mut due = Vec::new();
        self.lines.retain(|_, Line { is_full, waiting }| {
            if !*is_full {
                due.extend(waiting.drain(..waiting.len().min(ENTRIES_PER_TICK)).map(|it| it.id));
            }
            *is_full || !waiting.is_empty()
        });
        due
    }
}

impl GatewayCore {
    pub(super) fn admit_from_anteroom(&mut self) {
        for id in self.anteroom.take_due() {
            if let Some(session) = self.session(id) {
                session.is_newcomer = false;
                self.locate_now(id);
            }
        }
    }
}
