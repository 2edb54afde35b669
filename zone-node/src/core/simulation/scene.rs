//! Every entity of the simulation, owned or ghost: where each is, and what changed this tick.

use std::{mem, ops::Index, sync::Arc};

use rustc_hash::FxHashMap;
use slab::Slab;
use tessera_rules::boundary::{Body, EntityId, Properties};
use tessera_world::{Cell, Motion, Point, SpaceId, World};

use super::{Layer, Member, SectorId, Sectors};
use crate::core::cache;

/// An entity's place in the simulation's tables. It is not given to another entity until the tick has ended.
pub type Slot = u32;

pub struct Entity {
    pub body: Body,
    /// As of the last tick, or of its motion's start if that came since.
    pub position: Point,
    pub sector: SectorId,
    pub layer: Layer,
    /// As its properties say. Kept here, since each step of a solid body asks.
    pub is_obstacle: bool,
    pub is_alive: bool,
    /// False for a ghost.
    is_owned: bool,
    place_in_sector: u32,
    /// Its cell at the last tick, or where it has jumped to since.
    stepped_into: Cell,
    is_moving: bool,
}

impl Entity {
    pub fn is_owned(&self) -> bool {
        self.is_owned
    }

    pub fn is_moving(&self) -> bool {
        self.is_moving
    }
}

/// What has happened to an entity since the last tick ended.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Changes {
    pub motion: bool,
    /// It got where it is other than by moving.
    pub jumped: bool,
    pub properties: bool,
    pub events: bool,
    /// It came into a sector, or to this owner.
    pub arrived: bool,
    pub removed: bool,
    /// Removed from the world, not only from this scene.
    pub destroyed: bool,
}

pub struct Scene {
    pub sectors: Sectors,
    /// Sectors that may have gained their first watcher.
    pub(super) newly_watched: Vec<SectorId>,
    /// Sectors that may have gained their first owned entity, or lost their last.
    pub(super) occupancy_changed: Vec<SectorId>,
    /// The entities that have hidden in this tick.
    pub(super) newly_hidden: Vec<Slot>,
    /// The entities that the last `advance` moved.
    pub(super) advanced: Vec<Slot>,
    /// The owned entities that it took into another cell, each with the cell that it left.
    pub(super) stepped: Vec<(Slot, Cell)>,
    /// When they were in those cells: the time of the `advance` before.
    pub(super) stepped_since_ms: u64,
    world: Arc<World>,
    advanced_ms: u64,
    entities: Slab<Entity>,
    ghosts: usize,
    slots: FxHashMap<EntityId, Slot>,
    /// By archetype.
    is_player: Vec<bool>,
    layers: Vec<Layer>,
    moving: Vec<Slot>,
    /// By slot.
    changes: Vec<Changes>,
    changed: Vec<Slot>,
    /// By slot. Kept apart, since views are scanned for it whenever any entity is hidden.
    is_hidden: Vec<bool>,
    hidden: usize,
}

impl Scene {
    pub(super) fn new(world: Arc<World>, now_ms: u64) -> Self {
        Self {
            sectors: Sectors::new(&world),
            newly_watched: Vec::new(),
            occupancy_changed: Vec::new(),
            newly_hidden: Vec::new(),
            advanced: Vec::new(),
            stepped: Vec::new(),
            stepped_since_ms: 0,
            advanced_ms: now_ms,
            entities: Slab::new(),
            ghosts: 0,
            slots: FxHashMap::default(),
            is_player: world
                .archetypes
                .iter()
                .map(|archetype| matches!(archetype.kind, tessera_world::Kind::Class(_)))
                .collect(),
            layers: world.archetypes.iter().map(|archetype| Layer::of(&archetype.kind)).collect(),
            moving: Vec::new(),
            changes: Vec::new(),
            changed: Vec::new(),
            is_hidden: Vec::new(),
            hidden: 0,
            world,
        }
    }

    pub fn ghosts(&self) -> usize {
        self.ghosts
    }

    /// Whether a player, owned or ghost, is in its sector or one that touches it.
    pub fn is_watched(&self, slot: Slot) -> bool {
        self.sectors[self[slot].sector].watchers > 0
    }

    pub fn has_hidden(&self) -> bool {
        self.hidden > 0
    }

    pub fn is_hidden(&self, slot: Slot) -> bool {
        self.is_hidden[slot as usize]
    }

    /// Whether the entity in `slot` is not hidden from `viewer`.
    pub fn shows(&self, viewer: &Entity, slot: Slot) -> bool {
        !self.is_hidden(slot) || viewer.body.perceives(&self[slot].body)
    }

    pub(super) fn note_event(&mut self, slot: Slot) {
        self.note(slot).events = true;
    }

    /// Every slot is below this.
    pub fn slot_count(&self) -> usize {
        self.changes.len()
    }

    pub fn slot_of(&self, entity: EntityId) -> Option<Slot> {
        self.slots.get(&entity).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Slot, &Entity)> {
        let entities = self.entities.iter().map(|(slot, entity)| (slot as Slot, entity));
        entities.filter(|(slot, _)| !self.changes_of(*slot).removed)
    }

    pub fn changed(&self) -> &[Slot] {
        &self.changed
    }

    pub fn changes_of(&self, slot: Slot) -> Changes {
        self.changes[slot as usize]
    }

    pub(super) fn insert(&mut self, now_ms: u64, body: Body, is_owned: bool) -> Slot {
        let (id, position) = (body.id, body.motion.position_at(now_ms));
        let sector = self.sectors.at(body.space, position);
        let entity = Entity {
            is_alive: body.is_alive(),
            is_obstacle: body.is_obstacle(&self.world),
            layer: self.layers[body.archetype.0 as usize].for_body(&body),
            body,
            is_owned,
            position,
            sector,
            place_in_sector: 0,
            stepped_into: position.cell(),
            is_moving: false,
        };
        let slot = self.entities.insert(entity) as Slot;
        self.changes.resize(self.changes.len().max(slot as usize + 1), Changes::default());
        self.is_hidden.resize(self.changes.len(), false);
        self.set_hidden(slot, self[slot].body.is_hidden());
        assert!(self.slots.insert(id, slot).is_none(), "a scene holds one copy of an entity");
        self.link(slot);
        self.note(slot).jumped = true;
        self.start_moving(slot);
        slot
    }

    /// The slot stays readable until the tick ends, so that watchers can be told.
    pub(super) fn remove(&mut self, slot: Slot, destroyed: bool) {
        assert!(!self.changes_of(slot).removed, "an entity is removed once");
        self.unlink(slot);
        self.slots.remove(&self.entities[slot as usize].body.id);
        let changes = self.note(slot);
        (changes.removed, changes.destroyed) = (true, destroyed);
    }

    pub(super) fn set_owned(&mut self, slot: Slot, is_owned: bool) {
        if self[slot].is_owned != is_owned {
            self.unlink(slot);
            self.entities[slot as usize].is_owned = is_owned;
            self.link(slot);
        }
    }

    pub(super) fn set_motion(&mut self, now_ms: u64, slot: Slot, space: SpaceId, motion: Motion) {
        let Entity { body, stepped_into, .. } = &mut self.entities[slot as usize];
        if (body.space, &body.motion) != (space, &motion) {
            let position = motion.position_at(now_ms);
            let jumped = motion.jumps != body.motion.jumps;
            if jumped {
                *stepped_into = position.cell();
            }
            (body.space, body.motion) = (space, motion);
            let changes = self.note(slot);
            (changes.motion, changes.jumped) = (true, changes.jumped || jumped);
            self.place(slot, position);
            self.start_moving(slot);
        }
    }

    pub(super) fn edit_properties(&mut self, slot: Slot, edit: impl FnOnce(&mut Properties)) {
        let entity = &mut self.entities[slot as usize];
        edit(&mut entity.body.properties);
        if entity.body.properties.has_changes() {
            entity.is_alive = entity.body.is_alive();
            entity.is_obstacle = entity.body.is_obstacle(&self.world);
            let is_hidden = entity.body.is_hidden();
            self.newly_hidden.extend((is_hidden && !self.is_hidden(slot)).then_some(slot));
            self.set_hidden(slot, is_hidden);
            self.note(slot).properties = true;
        }
    }

    fn set_hidden(&mut self, slot: Slot, is_hidden: bool) {
        let was_hidden = mem::replace(&mut self.is_hidden[slot as usize], is_hidden);
        self.hidden = self.hidden + usize::from(is_hidden) - usize::from(was_hidden);
    }

    /// Moves all that is on the move to where its motion has it now.
    pub(super) fn advance(&mut self, now_ms: u64) {
        let mut advanced = mem::take(&mut self.advanced);
        advanced.clear();
        advanced.extend(self.moving.drain(..).filter(|&it| !self.changes[it as usize].removed));
        self.stepped.clear();
        self.stepped_since_ms = mem::replace(&mut self.advanced_ms, now_ms);
        for batch in advanced.chunks(cache::BATCH) {
            for Entity { body: Body { motion, .. }, position, is_owned, .. } in
                batch.iter().map(|&slot| &self[slot])
            {
                cache::warm((motion.start_ms, motion.speed, motion.corners.first().copied()));
                cache::warm((*position, *is_owned));
            }
            batch.iter().for_each(|&slot| self.advance_entity(now_ms, slot));
        }
        self.advanced = advanced;
    }

    pub(super) fn end_tick(&mut self) {
        let changes = &mut self.changes;
        self.moving.retain(|&slot| !changes[slot as usize].removed);
        self.newly_hidden.clear();
        for slot in self.changed.drain(..).map(|slot| slot as usize) {
            if mem::take(&mut changes[slot]).removed {
                self.hidden -= usize::from(mem::take(&mut self.is_hidden[slot]));
                self.entities.remove(slot);
            } else {
                self.entities[slot].body.properties.forget_changes();
            }
        }
    }

    fn advance_entity(&mut self, now_ms: u64, slot: Slot) {
        let entity = &mut self.entities[slot as usize];
        let (position, legs_done) = entity.body.motion.progress_at(now_ms);
        entity.is_moving = legs_done < entity.body.motion.corners.len();
        if entity.is_moving {
            self.moving.push(slot);
        }
        let from = mem::replace(&mut entity.stepped_into, position.cell());
        if entity.is_owned() && from != position.cell() {
            self.stepped.push((slot, from));
        }
        self.place(slot, position);
    }

    fn start_moving(&mut self, slot: Slot) {
        let entity = &mut self.entities[slot as usize];
        if !entity.is_moving && !entity.body.motion.corners.is_empty() {
            entity.is_moving = true;
            self.moving.push(slot);
        }
    }

    fn place(&mut self, slot: Slot, position: Point) {
        let entity = &mut self.entities[slot as usize];
        entity.position = position;
        let sector = self.sectors.at(entity.body.space, position);
        if sector == entity.sector {
            self.sectors[sector].set(
                entity.layer,
                entity.place_in_sector,
                Member { position, slot },
            );
        } else {
            self.unlink(slot);
            self.entities[slot as usize].sector = sector;
            self.link(slot);
        }
    }

    fn link(&mut self, slot: Slot) {
        let entity = &mut self.entities[slot as usize];
        entity.place_in_sector = self.sectors[entity.sector]
            .push(entity.layer, Member { position: entity.position, slot });
        self.count(slot, 1);
        self.note(slot).arrived = true;
    }

    fn unlink(&mut self, slot: Slot) {
        let Entity { sector, layer, place_in_sector, .. } = self.entities[slot as usize];
        if let Some(swapped) = self.sectors[sector].swap_remove(layer, place_in_sector) {
            self.entities[swapped as usize].place_in_sector = place_in_sector;
        }
        self.count(slot, -1);
    }

    fn count(&mut self, slot: Slot, step: i32) {
        /// Returns whether the count left or reached zero.
        fn add(count: &mut u32, step: i32) -> bool {
            let before = mem::replace(count, count.strict_add_signed(step));
            before == 0 || *count == 0
        }
        let entity = &self.entities[slot as usize];
        self.ghosts =
            self.ghosts.strict_add_signed(if entity.is_owned() { 0 } else { step as isize });
        if entity.is_owned() && add(&mut self.sectors[entity.sector].owned, step) {
            self.occupancy_changed.push(entity.sector);
        }
        if self.is_player[entity.body.archetype.0 as usize] {
            for near in self.sectors.around(entity.sector) {
                if add(&mut self.sectors[near].watchers, step) && step > 0 {
                    self.newly_watched.push(near);
                }
            }
        }
    }

    /// The caller sets at least one flag.
    fn note(&mut self, slot: Slot) -> &mut Changes {
        let changes = &mut self.changes[slot as usize];
        if *changes == Changes::default() {
            self.changed.push(slot);
        }
        changes
    }
}

impl Index<Slot> for Scene {
    type Output = Entity;

    fn index(&self, slot: Slot) -> &Entity {
        &self.entities[slot as usize]
    }
}
