//! The admission queue: players who are entering the world wait here while their zone node is full.
//! Each node has its own line. A character that already has a body in the world does not wait.

use std::collections::{BTreeMap, VecDeque};

use tessera_runtime::placement::Placement;
use tessera_world::{SpaceId, World};

use crate::core::io::{ConnectionId, NodeId};

/// For each node. It is low, so that a node has time to say that it is full again.
const ENTRIES_PER_TICK: usize = 2;

/// `QUEUED_MAX` in `log_in` bounds it, together with the queues that come before it.
#[derive(Default)]
pub struct AdmissionQueue {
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
    /// Where the character will appear.
    space: SpaceId,
    zone: u32,
}

impl AdmissionQueue {
    pub fn set_full(&mut self, node: NodeId, is_full: bool) {
        if is_full || self.lines.contains_key(&node) {
            self.lines.entry(node).or_default().is_full = is_full;
        }
    }

    /// Returns whether the player has to wait. If so, it has joined the line.
    pub fn join(&mut self, node: NodeId, id: ConnectionId, (space, zone): (SpaceId, u32)) -> bool {
        let line = self.lines.get_mut(&node);
        line.map(|line| line.waiting.push_back(Waiter { id, space, zone })).is_some()
    }

    /// A player whose zone has moved to another node goes to the end of that node's line.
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

    /// Translates the zones to a new edition. They need not be exact, since each player is located
    /// again when it is admitted.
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

    /// Removes and returns the players to admit on this tick.
    pub fn take_due(&mut self) -> Vec<ConnectionId> {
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
