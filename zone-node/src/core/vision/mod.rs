//! View lists: who sees what, and the enters, updates, leaves and events that keep a client in step.

mod backlog;
mod crowd;
mod foes;
mod marks;
mod news;
mod subdivision;

use std::mem;

use tessera_proto::{
    client::{Update, ViewComplete, ViewReset, server_message::Body as Message},
    frame::put_message,
};
use tessera_rules::boundary::Properties;
use tessera_world::{SUBCELLS_PER_CELL, World};

use self::{
    backlog::Backlog,
    crowd::Crowds,
    foes::Foes,
    marks::Marks,
    news::{News, Newsroom},
};
use super::{
    Config, NodeId, Strain, ZoneCore, cache,
    doors::Doors,
    journal::{CatchUp, Journal},
    player::{Client, Player, Stage},
    scene::{Entity, Scene, Slot},
    sectors::Layer,
};

/// How often a capped layer of a view is chosen anew. Between, it is only kept up to date. While
/// the creatures are capped, the other layers wait with them.
const CROWD_LOOK_MS: u64 = 500;
/// How often any other is, on a node that is strained. Far updates wait for that too.
const STRAINED_LOOK_MS: u64 = 200;

/// What one client sees, and what it has yet to be told of it.
#[derive(Default)]
pub struct View {
    /// Layer by layer. The player's own is among them.
    slots: Vec<Slot>,
    /// By layer. Set while more are in range than the cap: about how far off the last that got in
    /// was.
    horizons_subcells: [Option<u32>; Layer::COUNT],
    /// It is chosen anew at the next tick, whether or not its turn has come.
    must_look: bool,
    backlog: Backlog,
    foes: Foes,
}

/// Scratch space, shared by all players.
#[derive(Default)]
pub struct Vision {
    tick: u64,
    newsroom: Newsroom,
    crowds: Crowds,
    marks: Marks,
    /// Of one player: those in its old view that have news, its new view, and the difference.
    stirred: Vec<Slot>,
    next: Vec<Slot>,
    left: Vec<Slot>,
    came: Vec<Slot>,
    pub deferred_updates: u64,
}

/// One tick's showing.
struct Showing<'a> {
    now_ms: u64,
    node: NodeId,
    edition: u64,
    config: &'a Config,
    is_strained: bool,
    world: &'a World,
    scene: &'a Scene,
    doors: &'a Doors,
    journal: &'a Journal,
    vision: &'a mut Vision,
}

impl View {
    pub fn is_capped(&self) -> bool {
        self.horizons_subcells.iter().any(Option::is_some)
    }

    fn is_capped_in(&self, layer: Layer) -> bool {
        self.horizons_subcells[layer as usize].is_some()
    }

    fn slots_of(&self, layer: Layer, scene: &Scene) -> &[Slot] {
        let start = self.slots.partition_point(|&slot| scene[slot].layer < layer);
        let rest = &self.slots[start..];
        &rest[..rest.partition_point(|&slot| scene[slot].layer == layer)]
    }
}

impl ZoneCore {
    pub(super) fn show_players(&mut self) {
        self.note_targets();
        self.vision.tick += 1;
        self.vision.marks.fit(self.scene.slot_count());
        self.vision.newsroom.begin_tick(&self.scene, &self.journal);
        self.vision.crowds.begin_tick(&self.scene);
        let mut showing = Showing {
            now_ms: self.now_ms,
            node: self.node,
            edition: self.edition,
            config: &self.config,
            is_strained: self.gauge.strain() > Strain::Easy,
            world: &self.world,
            scene: &self.scene,
            doors: &self.doors,
            journal: &self.journal,
            vision: &mut self.vision,
        };
        let mut rest = self.players.as_mut_slice();
        while !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at_mut(cache::BATCH.min(rest.len()));
            batch.values().for_each(|player| showing.warm(player));
            for (&character, player) in batch {
                if let Some(caller) = player.client.as_ref().map(|client| client.caller) {
                    self.outbox.output(character, caller, player, |player, out| {
                        if showing.show(player, out) {
                            let inventory = self.actors[player.slot].mind.inventory();
                            put_message(Message::Inventory(inventory.clone()), out);
                        }
                    });
                }
                player.private.forget_changes();
            }
        }
    }
}

impl Showing<'_> {
    fn warm(&self, player: &Player) {
        let Some(Client { view, unsent, .. }) = &player.client else { return };
        let entity = &self.scene[player.slot];
        cache::warm((entity.position, entity.body.space, unsent.len()));
        cache::warm((view.slots.first().copied(), view.slots.last().copied()));
        cache::warm((matches!(player.stage, Stage::Playing), player.private.has_changes()));
    }

    /// Returns whether it was a snapshot.
    fn show(&mut self, player: &mut Player, out: &mut Vec<u8>) -> bool {
        let Some(client) = &mut player.client else { return false };
        let (me, start) = (player.slot, out.len());
        // Copying nothing from an unallocated vector is slow on some processors.
        if !client.unsent.is_empty() {
            out.append(&mut client.unsent);
        }
        player.catch_up.take_if(|catch_up| catch_up.until_ms <= self.now_ms);
        // From its freeze on, a player's events are the next owner's to tell.
        let hears_live =
            player.catch_up.is_none() && !matches!(player.stage, Stage::HandingOff { .. });
        let is_snapshot = mem::take(&mut client.needs_snapshot);

        let Vision { newsroom, stirred, .. } = &mut *self.vision;
        newsroom.pick_stirred(&client.view.slots, stirred);
        let before_events = out.len();
        if hears_live {
            newsroom.tell_events(self.scene, self.journal, stirred, out);
        }
        let mut noise_bytes = out.len() - before_events;
        let looks = self.renew(me, &mut client.view, is_snapshot);
        if is_snapshot {
            let instance = player.visit.as_ref().map_or(0, |visit| visit.instance);
            self.snapshot(me, instance, &player.private, &mut client.view, out);
        } else {
            // Leaves go first: a ghost may have gone and come back, in another slot.
            let Vision { newsroom, left, came, .. } = &mut *self.vision;
            let mut tell = |slot: Slot, piece: &[u8]| {
                out.extend_from_slice(piece);
                let changes = self.scene.changes_of(slot);
                let is_sudden = changes.jumped || changes.arrived || changes.removed;
                if is_sudden || self.scene[slot].layer != Layer::Creatures {
                    noise_bytes += piece.len();
                }
            };
            for &slot in left.iter() {
                tell(slot, newsroom.piece(self.scene, slot, News::Leave));
            }
            for &slot in came.iter() {
                tell(slot, newsroom.enter(self.world, self.scene, slot));
            }
            if player.private.has_changes() {
                let (entity, properties) =
                    (self.scene[me].body.id, player.private.changes().collect());
                put_message(Message::Update(Update { entity, motion: None, properties }), out);
            }
            let start = start + self.uncounted(noise_bytes);
            self.tell_updates(me, &mut client.view, looks, start, out);
        }
        if hears_live {
            self.vision.newsroom.tell_events(self.scene, self.journal, &self.vision.came, out);
        } else if let Some(catch_up) = &mut player.catch_up {
            self.catch_up(catch_up, client, out);
        }
        is_snapshot
    }

    /// Brings the list up to date, and notes who left and who came. Returns whether it looked
    /// around for that.
    fn renew(&mut self, me: Slot, view: &mut View, is_snapshot: bool) -> bool {
        self.vision.left.clear();
        self.vision.came.clear();
        let looks = mem::take(&mut view.must_look) | is_snapshot || self.is_turn_to_look(me, view);
        if looks {
            self.look_around(me, view, is_snapshot);
        } else {
            let is_lost = |slot: &Slot| !self.is_in_range(&self.scene[me], *slot);
            if !self.vision.stirred.iter().any(is_lost) {
                return false;
            }
            let mut next = mem::take(&mut self.vision.next);
            next.clear();
            next.extend(view.slots.iter().filter(|slot| self.is_in_range(&self.scene[me], **slot)));
            self.vision.next = next;
        }
        let Vision { marks, stirred, next, left, came, .. } = &mut *self.vision;
        // Sectors keep their order, so as a rule an unchanged view is the very same list.
        if *next != view.slots {
            marks.mark_only(next);
            left.extend(view.slots.iter().filter(|&&slot| !marks.has(slot)));
            stirred.retain(|&slot| marks.has(slot));
            view.backlog.retain(|slot| marks.has(slot));
            marks.mark_only(&view.slots);
            came.extend(next.iter().filter(|&&slot| !marks.has(slot)));
            view.slots.clone_from(next);
        }
        looks
    }

    fn is_turn_to_look(&self, me: Slot, view: &View) -> bool {
        match (view.is_capped_in(Layer::Creatures), self.is_strained) {
            (true, _) => self.is_turn(me, CROWD_LOOK_MS),
            (false, true) => {
                self.is_turn(me, STRAINED_LOOK_MS)
                    || (view.is_capped() && self.is_turn(me, CROWD_LOOK_MS))
            }
            (false, false) => true,
        }
    }

    /// Turns go by slot, which spreads them over the ticks.
    fn is_turn(&self, me: Slot, interval_ms: u64) -> bool {
        (self.vision.tick + u64::from(me)).is_multiple_of(interval_ms.div_ceil(self.config.tick_ms))
            || self.scene.changes_of(me).jumped
    }

    /// Puts the new view in `next`.
    fn look_around(&mut self, me: Slot, view: &mut View, is_snapshot: bool) {
        self.vision.next.clear();
        let may_see_things = self.look_at(Layer::Creatures, me, view);
        if !may_see_things && !view.is_capped() {
            return;
        }
        for layer in Layer::THINGS {
            if !view.is_capped_in(layer) || is_snapshot || self.is_turn(me, CROWD_LOOK_MS) {
                self.look_at(layer, me, view);
            } else {
                let kept = view.slots_of(layer, self.scene).iter();
                self.vision.next.extend(kept.filter(|&&it| !self.scene.changes_of(it).removed));
            }
        }
    }

    /// Appends one layer to `next`. Returns false only if no things are in range.
    fn look_at(&mut self, layer: Layer, me: Slot, view: &mut View) -> bool {
        if !view.is_capped_in(layer) {
            let Entity { body, position, .. } = &self.scene[me];
            let (space, next) = (&self.world[body.space], &mut self.vision.next);
            let (start, range_cells) = (next.len(), space.view_range_cells);
            let has_things =
                self.scene.sectors.gather_layer(layer, body.space, *position, range_cells, next);
            let is_own = layer == Layer::Creatures;
            if next.len() - start <= usize::from(space.view_cap) + usize::from(is_own) {
                return has_things;
            }
            if is_own {
                view.note_foes_among(self.now_ms, body, self.scene, next);
            }
            next.truncate(start);
        }
        self.choose_nearest(me, view, layer);
        true
    }

    fn is_in_range(&self, me: &Entity, slot: Slot) -> bool {
        let other = &self.scene[slot];
        !self.scene.changes_of(slot).removed
            && other.body.space == me.body.space
            && other.position.reach(me.position) <= self.range_subcells(me)
    }

    fn range_subcells(&self, me: &Entity) -> u32 {
        u32::from(self.world[me.body.space].view_range_cells) * SUBCELLS_PER_CELL as u32
    }

    /// It is never cut short by the budget, since the client drops whatever it does not name.
    fn snapshot(
        &mut self,
        me: Slot,
        instance: u64,
        private: &Properties,
        view: &mut View,
        out: &mut Vec<u8>,
    ) {
        let body = &self.scene[me].body;
        let reset = ViewReset {
            you: body.id,
            space: self.world[self.world.original(body.space)].key.clone(),
            node: self.node,
            edition: self.edition,
            instance: if self.world[body.space].is_shared() { 0 } else { instance },
        };
        put_message(Message::ViewReset(reset), out);
        let mut own = news::enter(self.world, body);
        own.properties.extend_from_slice(private.all());
        put_message(Message::Enter(own), out);
        for &slot in view.slots.iter().filter(|&&slot| slot != me) {
            out.extend_from_slice(self.vision.newsroom.enter(self.world, self.scene, slot));
        }
        self.doors.show(self.world, body.space, out);
        put_message(Message::ViewComplete(ViewComplete {}), out);
        view.backlog = Backlog::default();
    }

    fn catch_up(&mut self, catch_up: &mut CatchUp, client: &Client, out: &mut Vec<u8>) {
        let marks = &mut self.vision.marks;
        marks.mark_only(&client.view.slots);
        for record in catch_up.take(self.journal, client.counted_since_ms) {
            if self.scene.slot_of(record.event.entity).is_some_and(|slot| marks.has(slot)) {
                out.extend_from_slice(&record.event.envelope);
            }
        }
    }
}
