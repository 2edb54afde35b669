//! View lists: who sees what, and the enters, updates, leaves and events that keep a client in step.
//! Vision reads the simulation and changes nothing in it.

mod backlog;
mod crowd;
mod foes;
mod marks;
mod news;
mod subdivision;

use std::mem;

use tessera_proto::{
    client::{DoorState, Update, ViewComplete, ViewReset, server_message::Body as Message},
    frame::put_message,
};
use tessera_rules::boundary::DoorId;
use tessera_world::{SUBCELLS_PER_CELL, World};

pub use self::foes::new_foes;
use self::{
    backlog::Backlog,
    crowd::Crowds,
    foes::Foes,
    marks::Marks,
    news::{News, NewsCache},
};
use super::{
    cache,
    io::{Config, NodeId},
    journal::{CatchUp, Journal},
    simulation::{Entity, Layer, Scene, Simulation, Slot},
};

/// How often a capped layer of a view is chosen anew. Between, it is only kept up to date. While
/// the creatures are capped, the other layers wait with them.
const CROWD_LOOK_MS: u64 = 500;
/// How often any other layer is chosen anew, on an overloaded node. Far updates wait for that too.
const OVERLOADED_LOOK_MS: u64 = 200;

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
    /// False until the client has had a snapshot, and again once it needs another.
    is_started: bool,
    backlog: Backlog,
    foes: Foes,
}

/// Scratch space, shared by all players.
#[derive(Default)]
pub struct Vision {
    tick: u64,
    news_cache: NewsCache,
    crowds: Crowds,
    marks: Marks,
    /// Of one player: those in its old view that have news, its new view, and the difference.
    changed: Vec<Slot>,
    next: Vec<Slot>,
    left: Vec<Slot>,
    came: Vec<Slot>,
}

/// One client, for one tick.
pub struct Viewer<'a> {
    pub slot: Slot,
    pub view: &'a mut View,
    /// The instance of the player's last visit, or 0.
    pub instance: u64,
    pub hearing: Hearing<'a>,
}

/// Which one-shot events a client is told.
pub enum Hearing<'a> {
    Live,
    /// It has just been handed here: those since `since_ms` that it has not been told yet.
    CatchingUp {
        catch_up: &'a mut CatchUp,
        since_ms: u64,
    },
    /// It is being handed off, and its next owner tells it the events.
    Nothing,
}

/// What a snapshot says of the node that sends it.
#[derive(Clone, Copy)]
pub struct Sender {
    pub node: NodeId,
    pub edition: u64,
}

/// Shows one tick to each client in turn.
pub struct Showing<'a> {
    now_ms: u64,
    sender: Sender,
    config: &'a Config,
    is_overloaded: bool,
    simulation: &'a Simulation,
    world: &'a World,
    scene: &'a Scene,
    journal: &'a Journal,
    vision: &'a mut Vision,
    deferred_updates: u64,
}

impl View {
    pub fn needs_snapshot(&self) -> bool {
        !self.is_started
    }

    pub fn ask_for_snapshot(&mut self) {
        self.is_started = false;
    }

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

impl Vision {
    pub fn begin_tick<'a>(
        &'a mut self,
        simulation: &'a Simulation,
        journal: &'a Journal,
        config: &'a Config,
        sender: Sender,
    ) -> Showing<'a> {
        let scene = simulation.scene();
        self.tick += 1;
        self.marks.fit(scene.slot_count());
        self.news_cache.begin_tick(scene, journal);
        self.crowds.begin_tick(scene);
        Showing {
            now_ms: simulation.now_ms(),
            sender,
            config,
            is_overloaded: simulation.is_overloaded(),
            simulation,
            world: simulation.world(),
            scene,
            journal,
            vision: self,
            deferred_updates: 0,
        }
    }
}

pub fn door_state(simulation: &Simulation, door: DoorId) -> Message {
    let key = door.data(simulation.world()).key.clone();
    Message::DoorState(DoorState { door: key, open: simulation.doors().is_open(door) })
}

impl Showing<'_> {
    /// How many updates have had to wait in this tick.
    pub fn deferred_updates(&self) -> u64 {
        self.deferred_updates
    }

    /// Reads what `show` will read first. See `cache`.
    pub fn warm(&self, me: Slot, view: &View) {
        let entity = &self.scene[me];
        cache::warm((entity.position, entity.body.space, self.simulation.has_private_changes(me)));
        cache::warm((view.slots.first().copied(), view.slots.last().copied()));
    }

    /// Appends the client's news to `out`. Its byte budget counts all of `out[start..]`.
    pub fn show(&mut self, viewer: Viewer, start: usize, out: &mut Vec<u8>) {
        let Viewer { slot: me, view, instance, hearing } = viewer;
        let hears_live = matches!(hearing, Hearing::Live);
        let is_snapshot = !mem::replace(&mut view.is_started, true);

        let Vision { news_cache, changed, .. } = &mut *self.vision;
        news_cache.pick_changed(&view.slots, changed);
        let before_events = out.len();
        if hears_live {
            news_cache.tell_events(self.scene, self.journal, me, changed, out);
        }
        let mut noise_bytes = out.len() - before_events;
        let looks = self.renew(me, view, is_snapshot);
        if is_snapshot {
            self.snapshot(me, instance, view, out);
        } else {
            // Leaves go first: a ghost may have gone and come back, in another slot.
            let Vision { news_cache, left, came, .. } = &mut *self.vision;
            let mut tell = |slot: Slot, piece: &[u8]| {
                out.extend_from_slice(piece);
                let changes = self.scene.changes_of(slot);
                let is_sudden = changes.jumped || changes.arrived || changes.removed;
                if is_sudden || self.scene[slot].layer != Layer::Creatures {
                    noise_bytes += piece.len();
                }
            };
            for &slot in left.iter() {
                tell(slot, news_cache.piece(self.scene, slot, News::Leave));
            }
            for &slot in came.iter() {
                tell(slot, news_cache.enter(self.world, self.scene, slot));
            }
            if self.simulation.has_private_changes(me) {
                let entity = self.scene[me].body.id;
                let properties = self.simulation.private_properties(me).changes().collect();
                put_message(Message::Update(Update { entity, motion: None, properties }), out);
            }
            let start = start + self.uncounted(noise_bytes);
            self.tell_updates(me, view, looks, start, out);
        }
        if hears_live {
            self.vision.news_cache.tell_events(
                self.scene,
                self.journal,
                me,
                &self.vision.came,
                out,
            );
        } else if let Hearing::CatchingUp { catch_up, since_ms } = hearing {
            self.catch_up(catch_up, since_ms, view, out);
        }
        if is_snapshot {
            put_message(Message::Inventory(self.simulation.inventory(me).clone()), out);
        }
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
            let is_lost = |slot: &Slot| !self.is_in_sight(&self.scene[me], *slot);
            // A viewer that has changed may no longer see the hidden.
            let may_be_blinded = self.scene.has_hidden() && self.scene.changes_of(me).properties;
            let suspects = if may_be_blinded { &view.slots } else { &self.vision.changed };
            if !suspects.iter().any(is_lost) {
                return false;
            }
            let mut next = mem::take(&mut self.vision.next);
            next.clear();
            next.extend(view.slots.iter().filter(|slot| self.is_in_sight(&self.scene[me], **slot)));
            self.vision.next = next;
        }
        let Vision { marks, changed, next, left, came, .. } = &mut *self.vision;
        // Sectors keep their order, so as a rule an unchanged view is the very same list.
        if *next != view.slots {
            marks.mark_only(next);
            left.extend(view.slots.iter().filter(|&&slot| !marks.has(slot)));
            changed.retain(|&slot| marks.has(slot));
            view.backlog.retain(|slot| marks.has(slot));
            marks.mark_only(&view.slots);
            came.extend(next.iter().filter(|&&slot| !marks.has(slot)));
            view.slots.clone_from(next);
        }
        looks
    }

    fn is_turn_to_look(&self, me: Slot, view: &View) -> bool {
        match (view.is_capped_in(Layer::Creatures), self.is_overloaded) {
            (true, _) => self.is_turn(me, CROWD_LOOK_MS),
            (false, true) => {
                self.is_turn(me, OVERLOADED_LOOK_MS)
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
            let viewer @ Entity { body, position, .. } = &self.scene[me];
            let (space, next) = (&self.world[body.space], &mut self.vision.next);
            let (start, range_cells) = (next.len(), space.view_range_cells);
            let has_things =
                self.scene.sectors.gather_layer(layer, body.space, *position, range_cells, next);
            let is_own = layer == Layer::Creatures;
            if is_own && self.scene.has_hidden() {
                next.retain(|&slot| self.scene.shows(viewer, slot));
            }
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

    fn is_in_sight(&self, me: &Entity, slot: Slot) -> bool {
        let other = &self.scene[slot];
        !self.scene.changes_of(slot).removed
            && other.body.space == me.body.space
            && other.position.reach(me.position) <= self.range_subcells(me)
            && self.scene.shows(me, slot)
    }

    fn range_subcells(&self, me: &Entity) -> u32 {
        u32::from(self.world[me.body.space].view_range_cells) * SUBCELLS_PER_CELL as u32
    }

    /// It is never cut short by the budget, since the client drops whatever it does not name.
    fn snapshot(&mut self, me: Slot, instance: u64, view: &mut View, out: &mut Vec<u8>) {
        let body = &self.scene[me].body;
        let reset = ViewReset {
            you: body.id,
            space: self.world[self.world.original(body.space)].key.clone(),
            node: self.sender.node,
            edition: self.sender.edition,
            instance: if self.world[body.space].is_shared() { 0 } else { instance },
        };
        put_message(Message::ViewReset(reset), out);
        let mut own = news::enter(self.world, body);
        own.properties.extend_from_slice(self.simulation.private_properties(me).all());
        put_message(Message::Enter(own), out);
        for &slot in view.slots.iter().filter(|&&slot| slot != me) {
            out.extend_from_slice(self.vision.news_cache.enter(self.world, self.scene, slot));
        }
        for door in self.simulation.doors().changed(self.world, body.space) {
            put_message(door_state(self.simulation, door), out);
        }
        put_message(Message::ViewComplete(ViewComplete {}), out);
        view.backlog = Backlog::default();
    }

    fn catch_up(&mut self, catch_up: &mut CatchUp, since_ms: u64, view: &View, out: &mut Vec<u8>) {
        let marks = &mut self.vision.marks;
        marks.mark_only(&view.slots);
        for record in catch_up.take(self.journal, since_ms) {
            if self.scene.slot_of(record.event.entity).is_some_and(|slot| marks.has(slot)) {
                out.extend_from_slice(&record.event.envelope);
            }
        }
    }
}
