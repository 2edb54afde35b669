//! This tick's news. Each piece is encoded once, however many hear it, and an enter is kept for as
//! long as it is true.

use std::ops::Range;

use tessera_proto::{
    client::{Enter, Leave, LeaveReason, Update, server_message::Body as Message},
    frame::put_message,
};
use tessera_rules::boundary::Body;
use tessera_world::World;

use crate::core::{
    journal::Journal,
    simulation::{Scene, Slot},
};

#[derive(Clone, Copy)]
pub enum News {
    /// What changed in this tick.
    Update,
    /// For a client that has missed changes: of motion alone, or of anything.
    Motion,
    Whole,
    Leave,
}

const KINDS: usize = News::Leave as usize + 1;

#[derive(Default)]
pub struct NewsCache {
    encoded: Vec<u8>,
    /// For each entity that has been told of: its slot, and where each kind is. Empty until needed.
    pieces: Vec<(Slot, [Range<u32>; KINDS])>,
    /// By slot: 1 more than its place in `pieces`, or 0.
    places: Vec<u32>,
    /// By slot. Empty until needed, and again once the entity changes.
    enters: Vec<Vec<u8>>,
    /// By slot: whether anything happened to it. Kept apart since every view is scanned for it.
    is_changed: Vec<bool>,
    changed: Vec<Slot>,
    /// The slot that each event is about and its place in the journal, sorted.
    events: Vec<(Slot, usize)>,
    events_to_tell: Vec<usize>,
}

impl NewsCache {
    pub fn begin_tick(&mut self, scene: &Scene, journal: &Journal) {
        self.encoded.clear();
        self.pieces.drain(..).for_each(|(slot, _)| self.places[slot as usize] = 0);
        self.places.resize(scene.slot_count(), 0);

        self.changed.drain(..).for_each(|slot| self.is_changed[slot as usize] = false);
        self.is_changed.resize(scene.slot_count(), false);
        self.changed.extend(scene.changed().iter().filter(|&&slot| {
            let changes = scene.changes_of(slot);
            changes.motion || changes.properties || changes.events || changes.removed
        }));
        for &slot in &self.changed {
            self.is_changed[slot as usize] = true;
            self.enters.get_mut(slot as usize).into_iter().for_each(Vec::clear);
        }

        self.events.clear();
        self.events.extend(journal.fresh().map(|record| record.slot).zip(0..));
        self.events.sort_unstable();
    }

    pub fn pick_changed(&self, slots: &[Slot], picked: &mut Vec<Slot>) {
        picked.clear();
        picked.extend(slots.iter().filter(|&&slot| self.is_changed[slot as usize]));
    }

    /// Those about `slots`, in the order in which they happened. It leaves out those about an entity
    /// that has hidden from the viewer in this tick.
    pub fn tell_events(
        &mut self,
        scene: &Scene,
        journal: &Journal,
        viewer: Slot,
        slots: &[Slot],
        out: &mut Vec<u8>,
    ) {
        let Self { events, events_to_tell, .. } = self;
        if events.is_empty() {
            return;
        }
        let has_events =
            |slot: &&Slot| scene.changes_of(**slot).events && scene.shows(&scene[viewer], **slot);
        for &slot in slots.iter().filter(has_events) {
            let about = events[events.partition_point(|&(other, _)| other < slot)..].iter();
            events_to_tell
                .extend(about.take_while(|&&(other, _)| other == slot).map(|&(_, index)| index));
        }
        events_to_tell.sort_unstable();
        for index in events_to_tell.drain(..) {
            out.extend_from_slice(&journal.fresh_at(index).event.envelope);
        }
    }

    pub fn enter(&mut self, world: &World, scene: &Scene, slot: Slot) -> &[u8] {
        self.enters.resize_with(self.enters.len().max(slot as usize + 1), Vec::new);
        let encoded = &mut self.enters[slot as usize];
        if encoded.is_empty() {
            put_message(Message::Enter(enter(world, &scene[slot].body)), encoded);
        }
        encoded
    }

    pub fn piece(&mut self, scene: &Scene, slot: Slot, news: News) -> &[u8] {
        let place = &mut self.places[slot as usize];
        if *place == 0 {
            self.pieces.push((slot, Default::default()));
            *place = self.pieces.len() as u32;
        }
        let piece = &mut self.pieces[*place as usize - 1].1[news as usize];
        if piece.start == piece.end {
            let start = self.encoded.len() as u32;
            put_message(message(scene, slot, news), &mut self.encoded);
            *piece = start..self.encoded.len() as u32;
        }
        &self.encoded[piece.start as usize..piece.end as usize]
    }
}

pub fn enter(world: &World, body: &Body) -> Enter {
    Enter {
        entity: body.id,
        archetype: world[body.archetype].key.clone(),
        motion: Some((&body.motion).into()),
        properties: body.properties.all().to_vec(),
    }
}

fn message(scene: &Scene, slot: Slot, news: News) -> Message {
    let (body, changes) = (&scene[slot].body, scene.changes_of(slot));
    let update = |has_motion: bool, properties| {
        let motion = has_motion.then(|| (&body.motion).into());
        Message::Update(Update { entity: body.id, motion, properties })
    };
    match news {
        News::Update => update(changes.motion, body.properties.changes().collect()),
        News::Motion => update(true, Vec::new()),
        News::Whole => update(true, body.properties.all_changes().collect()),
        News::Leave => {
            let reason =
                if changes.destroyed { LeaveReason::Gone } else { LeaveReason::OutOfRange };
            Message::Leave(Leave { entity: body.id, reason: reason.into() })
        }
    }
}
