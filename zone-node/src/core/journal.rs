//! One-shot events: casts, hits, deaths, near chat. They are kept for a moment, so that a client
//! whose player is handed off misses none and hears none twice.

use std::collections::{BTreeMap, VecDeque};

use tessera_proto::{
    client::server_message::Body as Message, cluster::GhostEvent, frame::put_message,
};

use super::{
    io::NodeId,
    simulation::{Simulation, Slot},
};

/// A hand-off that takes longer loses what happened before.
const KEPT_MS: u64 = 2000;
/// Other nodes keep a dead node's events too, and may have got them late. Until all have dropped
/// them, a hand-off must say which its client has heard.
const DEAD_KEPT_MS: u64 = 60_000;

/// By node, the number of its last event that has been told.
pub type Heard = BTreeMap<NodeId, u64>;

pub struct Record {
    origin: NodeId,
    pub event: GhostEvent,
    /// The entity's slot. It is valid only during the record's own tick.
    pub slot: Slot,
    time_ms: u64,
}

pub struct Journal {
    node: NodeId,
    records: VecDeque<Record>,
    /// How many at the back are of this tick.
    fresh: usize,
    heard: Heard,
    /// Dead nodes, each with the time at which it is taken out of `heard`.
    dead: VecDeque<(NodeId, u64)>,
}

/// A client that has just arrived, and may be ahead of this node or behind it.
pub struct CatchUp {
    heard: Heard,
    pub until_ms: u64,
}

impl Journal {
    pub fn new(node: NodeId) -> Self {
        Self {
            node,
            records: VecDeque::new(),
            fresh: 0,
            heard: Heard::new(),
            dead: VecDeque::new(),
        }
    }

    /// Numbers an event of one of this node's entities.
    pub fn record(&mut self, simulation: &Simulation, slot: Slot, message: Message) {
        let number = self.heard.entry(self.node).or_default();
        *number += 1;
        let entity = simulation.scene()[slot].body.id;
        let mut event = GhostEvent { number: *number, entity, envelope: Vec::new() };
        put_message(message, &mut event.envelope);
        self.push(Record { origin: self.node, event, slot, time_ms: simulation.now_ms() });
    }

    /// Takes in a peer's event, if this node has a ghost of its entity.
    pub fn receive(&mut self, simulation: &mut Simulation, origin: NodeId, event: GhostEvent) {
        self.heard.insert(origin, event.number);
        if let Some(slot) = simulation.note_event(event.entity) {
            self.push(Record { origin, event, slot, time_ms: simulation.now_ms() });
        }
    }

    /// This tick's events of this node's entities.
    pub fn fresh_own(&self) -> impl Iterator<Item = &Record> {
        self.fresh().filter(|record| record.origin == self.node)
    }

    /// This tick's events.
    pub fn fresh(&self) -> impl Iterator<Item = &Record> {
        self.records.range(self.records.len() - self.fresh..)
    }

    pub fn fresh_at(&self, index: usize) -> &Record {
        &self.records[self.records.len() - self.fresh + index]
    }

    /// What a client here has been told. A client that is still catching up may be ahead of this node.
    pub fn heard_by(&self, catch_up: Option<CatchUp>) -> Heard {
        let mut heard = catch_up.map(|it| it.heard).unwrap_or_default();
        for (&node, &number) in &self.heard {
            heard.entry(node).and_modify(|last| *last = number.max(*last)).or_insert(number);
        }
        heard
    }

    pub fn forget(&mut self, node: NodeId, now_ms: u64) {
        self.dead.push_back((node, now_ms + DEAD_KEPT_MS));
    }

    pub fn end_tick(&mut self, now_ms: u64) {
        self.fresh = 0;
        while self.records.pop_front_if(|record| record.time_ms + KEPT_MS <= now_ms).is_some() {}
        while let Some((node, _)) = self.dead.pop_front_if(|(_, due_ms)| *due_ms <= now_ms) {
            self.heard.remove(&node);
        }
    }

    fn push(&mut self, record: Record) {
        self.records.push_back(record);
        self.fresh += 1;
    }
}

impl CatchUp {
    pub fn new(heard: Heard, now_ms: u64) -> Self {
        Self { heard, until_ms: now_ms + KEPT_MS }
    }

    /// The records that the client has not been told of, which from now on it has. It may have
    /// been told of those before `since_ms`, so they are left out.
    pub fn take<'a>(
        &mut self,
        journal: &'a Journal,
        since_ms: u64,
    ) -> impl Iterator<Item = &'a Record> {
        journal.records.iter().filter(move |record| since_ms <= record.time_ms).filter(|record| {
            let last = self.heard.entry(record.origin).or_default();
            std::mem::replace(last, record.event.number.max(*last)) < record.event.number
        })
    }
}
