//! One-shot events: casts, hits, deaths, near chat. They are kept for a moment, so that a client
//! whose player is handed off misses none and hears none twice.

use std::collections::{BTreeMap, VecDeque};

use tessera_proto::{
    client::server_message::Body as Message, cluster::GhostEvent, frame::put_message,
};

use super::{NodeId, ZoneCore, scene::Slot};

/// A hand-off that takes longer loses what happened before.
const KEPT_MS: u64 = 2000;
/// Other nodes keep a dead node's events too, and may have got them late. Until all have dropped
/// them, a hand-off must say which its client has heard.
const DEAD_KEPT_MS: u64 = 60_000;

/// By node, the number of its last event that has been told.
pub type Heard = BTreeMap<NodeId, u64>;

pub struct Record {
    pub origin: NodeId,
    pub event: GhostEvent,
    /// The entity's, during the tick in which the record is fresh.
    pub slot: Slot,
    time_ms: u64,
}

#[derive(Default)]
pub struct Journal {
    records: VecDeque<Record>,
    /// How many at the back are of this tick.
    fresh: usize,
    heard: Heard,
    /// With when each is to be taken out of `heard`.
    dead: VecDeque<(NodeId, u64)>,
}

/// A client that has just arrived, and may be ahead of this node or behind it.
pub struct CatchUp {
    heard: Heard,
    pub until_ms: u64,
}

impl Journal {
    pub fn fresh(&self) -> impl Iterator<Item = &Record> {
        self.records.range(self.records.len() - self.fresh..)
    }

    pub fn fresh_at(&self, index: usize) -> &Record {
        &self.records[self.records.len() - self.fresh + index]
    }

    /// What a client here has been told. One that is still catching up may be ahead of this node.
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

impl ZoneCore {
    pub(super) fn record_event(&mut self, slot: Slot, message: Message) {
        let number = self.journal.heard.get(&self.node).unwrap_or(&0) + 1;
        let mut event =
            GhostEvent { number, entity: self.scene[slot].body.id, envelope: Vec::new() };
        put_message(message, &mut event.envelope);
        self.receive_event(self.node, event);
    }

    pub(super) fn receive_event(&mut self, origin: NodeId, event: GhostEvent) {
        self.journal.heard.insert(origin, event.number);
        if let Some(slot) = self.scene.slot_of(event.entity) {
            self.scene.note_event(slot);
            self.journal.records.push_back(Record { origin, event, slot, time_ms: self.now_ms });
            self.journal.fresh += 1;
        }
    }
}
