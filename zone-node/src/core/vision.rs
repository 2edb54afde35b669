//! View lists: who sees what, and the enters, updates and leaves that keep a client in step.

use std::{mem, ops::Range};

use tessera_proto::{
    client::{
        Enter, Leave, LeaveReason, Update, ViewComplete, ViewReset, server_message::Body as Message,
    },
    frame::put_message,
};
use tessera_world::World;

use super::{
    ZoneCore,
    player::Client,
    scene::{Scene, Slot},
};

#[derive(Clone, Copy)]
enum News {
    Enter,
    Update,
    Leave,
}

/// Scratch space, shared by all players.
#[derive(Default)]
pub struct Vision {
    /// Rises with each view that is compared, so that marks need no clearing.
    stamp: u64,
    /// By slot: the last stamps at which the entity was in the old view and in the new.
    marks: Vec<(u64, u64)>,
    in_range: Vec<Slot>,
    /// This tick's news. Each piece is encoded once, however many hear it.
    encoded: Vec<u8>,
    /// By slot and kind of news; empty until someone needs it.
    pieces: Vec<[Range<u32>; 3]>,
    slots_encoded: Vec<Slot>,
}

impl ZoneCore {
    pub(super) fn show_players(&mut self) {
        self.vision.begin_tick(&self.scene);
        for (&character, player) in &mut self.players {
            let Some(client) = &mut player.client else { continue };
            let (me, caller) = (player.slot, client.caller);
            self.outbox.output(character, caller, player.last_command, |out| {
                out.append(&mut client.unsent);
                if mem::take(&mut client.needs_snapshot) {
                    let body = &self.scene[me].body;
                    let reset = ViewReset {
                        you: body.id,
                        space: self.world[body.space].key.clone(),
                        node: self.node,
                    };
                    put_message(Message::ViewReset(reset), out);
                    client.view.clear();
                    self.vision.show(&self.world, &self.scene, me, client, out);
                    put_message(Message::ViewComplete(ViewComplete {}), out);
                } else {
                    self.vision.show(&self.world, &self.scene, me, client, out);
                }
            });
        }
    }
}

impl Vision {
    fn begin_tick(&mut self, scene: &Scene) {
        self.encoded.clear();
        for slot in self.slots_encoded.drain(..) {
            self.pieces[slot as usize] = Default::default();
        }
        self.marks.resize(scene.slot_count(), (0, 0));
        self.pieces.resize(scene.slot_count(), Default::default());
    }

    fn show(
        &mut self,
        world: &World,
        scene: &Scene,
        me: Slot,
        client: &mut Client,
        out: &mut Vec<u8>,
    ) {
        let (space, centre) = (scene[me].body.space, scene[me].position);
        let mut in_range = mem::take(&mut self.in_range);
        in_range.clear();
        scene.sectors.gather(space, centre, world[space].view_range_cells, &mut in_range);

        self.stamp += 1;
        for &slot in &in_range {
            self.marks[slot as usize].1 = self.stamp;
        }
        // Leaves go first: a ghost may have gone and come back, in another slot.
        for &slot in &client.view {
            self.marks[slot as usize].0 = self.stamp;
            if self.marks[slot as usize].1 != self.stamp {
                self.tell(world, scene, slot, News::Leave, out);
            }
        }
        for &slot in &in_range {
            let changes = scene.changes_of(slot);
            if self.marks[slot as usize].0 != self.stamp {
                self.tell(world, scene, slot, News::Enter, out);
            } else if changes.motion || changes.properties {
                self.tell(world, scene, slot, News::Update, out);
            }
        }
        client.view.clone_from(&in_range);
        self.in_range = in_range;
    }

    fn tell(&mut self, world: &World, scene: &Scene, slot: Slot, news: News, out: &mut Vec<u8>) {
        let piece = &mut self.pieces[slot as usize][news as usize];
        if piece.start == piece.end {
            let start = self.encoded.len() as u32;
            put_message(message(world, scene, slot, news), &mut self.encoded);
            *piece = start..self.encoded.len() as u32;
            self.slots_encoded.push(slot);
        }
        out.extend_from_slice(&self.encoded[piece.start as usize..piece.end as usize]);
    }
}

fn message(world: &World, scene: &Scene, slot: Slot, news: News) -> Message {
    let (body, changes) = (&scene[slot].body, scene.changes_of(slot));
    match news {
        News::Enter => Message::Enter(Enter {
            entity: body.id,
            archetype: world[body.archetype].key.clone(),
            motion: Some((&body.motion).into()),
            properties: body.properties.all().to_vec(),
        }),
        News::Update => Message::Update(Update {
            entity: body.id,
            motion: changes.motion.then(|| (&body.motion).into()),
            properties: body.properties.changes().collect(),
        }),
        News::Leave => {
            let reason =
                if changes.destroyed { LeaveReason::Gone } else { LeaveReason::OutOfRange };
            Message::Leave(Leave { entity: body.id, reason: reason.into() })
        }
    }
}
