//! Gives an entity its turn under the rules, and carries out what it does.

use std::mem;

use tessera_proto::client::{self, server_message::Body as Message};
use tessera_rules::boundary::{
    Action, Body, Mind, Properties, Reads, Stimulus, Turn, WorldEvent, WorldReply, WorldTurn,
};
use tessera_world::{Cell, Motion, Sharing, SpaceId};

use super::{
    Alarm, Entity, Event, Layer, Passage, PlayerEvent, Simulation, Slot,
    actors::{Actor, Role},
    routing::Limit,
    surroundings::Surroundings,
};

/// A player keeps its target for a few seconds, in which the two may get this many view ranges apart.
const TARGET_VIEWS_MAX: u16 = 4;

impl Simulation {
    pub fn react(&mut self, slot: Slot, stimulus: Stimulus) {
        self.take_turn(slot, |mind, turn| mind.react(turn, stimulus));
    }

    /// Puts a line in a player's own chat.
    pub fn notify(&mut self, slot: Slot, text: &str) {
        self.carry_out(slot, Action::notice(text.into()));
    }

    /// Runs a hook that has no entity. See `Scripts::run_for_world`.
    pub fn run_for_world(
        &mut self,
        event: &WorldEvent,
        reads: &Reads,
    ) -> Result<WorldReply, Box<Reads>> {
        let Some(scripts) = &self.scripts else {
            return Ok(WorldReply::refusing("the world has no scripts".into()));
        };
        let (variables, rng) = (&self.lasting.variables, &mut self.lasting.rng);
        scripts.run_for_world(
            WorldTurn { now_ms: self.now_ms, world: &self.world, variables, rng },
            event,
            reads,
        )
    }

    pub(super) fn take_turn<T>(
        &mut self,
        slot: Slot,
        act: impl FnOnce(&mut Mind, &mut Turn) -> T,
    ) -> T {
        let (actor, mut actions) = (&mut self.actors[slot], Vec::new());
        let speed = actor.mind.speed();
        let mut turn = Turn {
            now_ms: self.now_ms,
            world: &self.world,
            scripts: self.scripts.as_deref(),
            view: &Surroundings {
                now_ms: self.now_ms,
                world: &self.world,
                scene: &self.scene,
                holds: &self.holds,
                doors: &self.doors,
                variables: &self.lasting.variables,
                retreats: &self.lasting.retreats,
                backlogged: &self.lasting.backlogged,
                reading: &self.lasting.reading,
                passage: actor.passage,
                pets: self.pets.of(self.scene[slot].body.id),
            },
            me: &self.scene[slot].body,
            is_watched: self.scene.is_watched(slot),
            is_overloaded: self.lasting.is_overloaded,
            awaits_route: actor.walk.request.is_some(),
            rng: &mut self.lasting.rng,
            actions: &mut actions,
        };
        let result = act(&mut actor.mind, &mut turn);
        self.read_mind(slot);
        self.change_speed(slot, speed);
        self.call_pets(slot, false);
        for action in actions {
            debug_assert!(self.has_actor(slot), "the action that ends an entity is its last");
            self.carry_out(slot, action);
        }
        result
    }

    /// Makes the entity's properties and timer agree with its mind.
    pub(super) fn read_mind(&mut self, slot: Slot) {
        let Entity { is_alive: was_alive, is_obstacle: was_obstacle, .. } = self.scene[slot];
        let (actor, was_hidden) = (&mut self.actors[slot], self.scene.is_hidden(slot));
        let (world, scripts) = (&self.world, self.scripts.as_deref());
        self.scene.edit_properties(slot, |shown| actor.mind.show(world, scripts, shown));
        match actor.mind.alarm_ms() {
            None => self.timers.clear(&mut actor.timer),
            Some(due_ms) if actor.timer.is_some_and(|timer| timer.deadline_ms == due_ms) => {}
            Some(due_ms) => self.timers.reset(&mut actor.timer, due_ms, Alarm::Mind(slot)),
        }
        self.actors.edit_private(slot, |mind, shown| mind.show_to_owner(world, scripts, shown));
        if was_obstacle != self.scene[slot].is_obstacle {
            self.hold_cells(slot);
        }
        if was_hidden && !self.scene.is_hidden(slot) {
            self.events.push_back(Event::Revealed(slot));
        }
        if was_alive != self.scene[slot].is_alive
            && let Role::Monster { spawner } = self.actors[slot].role
        {
            self.plan_respawn(spawner);
        }
    }

    /// Gives a turn to those whose target has hidden in this tick, so that they stop showing it.
    pub fn drop_hidden_targets(&mut self) {
        for hidden in mem::take(&mut self.scene.newly_hidden) {
            let (Entity { body: Body { id, space, .. }, position, .. }, mut near) =
                (&self.scene[hidden], Vec::new());
            let range_cells = TARGET_VIEWS_MAX * self.world[*space].view_range_cells;
            self.scene.sectors.gather_layer(
                Layer::Creatures,
                *space,
                *position,
                range_cells,
                &mut near,
            );
            near.retain(|&slot| self.scene[slot].body.target() == Some(*id));
            for slot in near {
                if self.has_actor(slot) && !self.is_frozen(slot) {
                    self.react(slot, Stimulus::TargetHidden);
                }
            }
        }
    }

    fn carry_out(&mut self, slot: Slot, action: Action) {
        let Body { id, space, .. } = self.scene[slot].body;
        match action {
            Action::WalkTo(goal) => self.walk_to(slot, goal),
            Action::Approach { goal, beside, path_cells_max } => {
                self.request_route(slot, goal, Some(Limit { beside, path_cells_max }));
            }
            Action::Head { degrees } => self.head(slot, degrees),
            Action::Stop { facing } => self.stop(slot, facing),
            Action::Halt => self.halt(slot),
            Action::Push { degrees, cells, speed } => self.push(slot, degrees, cells, speed),
            Action::Teleport { space, cell } => self.send_to(slot, space, cell),
            Action::Respawn { space, cell } => self.respawn(slot, space, cell),
            Action::Vanish => self.destroy(slot),
            Action::Show(kind) => {
                self.show(slot, Message::Event(client::Event { entity: id, kind: Some(kind) }))
            }
            Action::Say(line) => self.show(slot, Message::ChatLine(line)),
            Action::Tell(message) => self.emit_for_player(slot, PlayerEvent::Tell(message)),
            Action::Join(channel) => self.emit_for_player(slot, PlayerEvent::Joined(channel)),
            Action::Leave(channel) => self.emit_for_player(slot, PlayerEvent::Left(channel)),
            Action::Ignore => self.emit_for_player(slot, PlayerEvent::Ignoring),
            Action::Publish(publication) => self.events.push_back(Event::Publish(publication)),
            Action::Fetch(call) => self.emit_for_player(slot, PlayerEvent::Fetch(call)),
            Action::Transact(it) => self.emit_for_player(slot, PlayerEvent::Transact(it)),
            Action::TransactForWorld(it) => self.events.push_back(Event::TransactForWorld(id, it)),
            Action::Send { target, effect } => {
                self.events.push_back(Event::Send { target, effect })
            }
            Action::Retreat(retreat) => {
                self.note_retreat(retreat);
                self.events.push_back(Event::Retreat(retreat));
            }
            Action::Shoot { archetype, to, speed, mind } => {
                let from = self.scene[slot].body.motion.position_at(self.now_ms);
                let motion =
                    Motion::resting(self.now_ms, from, 0).then_walk(self.now_ms, vec![to], speed);
                let (id, properties) = (self.next_entity_id(), Properties::default());
                let body = Body { id, archetype, space, motion, properties };
                let slot = self.add_actor(body, Actor::new(Role::Projectile, mind));
                self.events.push_back(Event::Spawned { slot, owner: None });
            }
            Action::DropLoot { goods, spot } => {
                self.events.push_back(Event::DropLoot { source: id, space, goods, spot })
            }
            Action::Spawn(_) | Action::SpawnPet(_) | Action::RemoveLoot(_)
                if !self.may_spawn(slot, 1) => {}
            Action::Spawn(mut spawn) => {
                spawn.maker = self.maker_of(slot);
                self.events.push_back(Event::Spawn(spawn));
            }
            Action::SpawnPet(spawn) => self.spawn_pet(slot, *spawn),
            Action::SpawnLoot(loot) => self.spawn_loot(slot, *loot),
            Action::RemoveLoot(heap) => self.events.push_back(Event::RemoveLoot(heap)),
            Action::MoveDoor { door, open } => {
                self.events.push_back(Event::MoveDoor { door, open })
            }
        }
    }

    fn show(&mut self, slot: Slot, message: Message) {
        self.scene.note_event(slot);
        self.events.push_back(Event::Shown(slot, message));
    }

    /// As `teleport`, but an instanced space stands for the entity's own copy of it.
    fn send_to(&mut self, slot: Slot, space: SpaceId, cell: Cell) {
        let here = self.scene[slot].body.space;
        self.emit_for_player(slot, PlayerEvent::SentTo(space));
        let is_instanced = matches!(self.world[space].sharing, Sharing::Instanced { .. });
        if space == self.world.original(here) {
            self.teleport(slot, here, cell);
        } else if is_instanced && self.character_of(slot).is_some() {
            self.emit_for_player(slot, PlayerEvent::WantsInstance { space, cell });
        } else {
            self.teleport(slot, space, cell);
        }
    }

    /// A dead player comes back as a new entity, and its corpse goes.
    fn respawn(&mut self, slot: Slot, space: SpaceId, cell: Cell) {
        let character = self.character_of(slot).expect("only a player respawns");
        let actor = self.remove_actor(slot).expect("it has just acted");
        let corpse = self.scene[slot].body.clone();
        self.destroy(slot);
        let position = self.landing(space).nearest_free(cell, None).centre();
        let motion = Motion::resting(self.now_ms, position, corpse.motion.facing);
        let (former, body) =
            (corpse.id, Body { id: self.next_entity_id(), space, motion, ..corpse });
        let slot = self.add_actor(body, Actor { passage: Passage::default(), ..actor });
        self.note_placed(slot);
        // First, since the node needs the new slot for the player's earlier events too.
        self.events.push_front(Event::Player(character, PlayerEvent::Respawned(slot)));
        self.emit_for_player(slot, PlayerEvent::SentTo(space));
        self.inherit_pets(former, slot);
        self.react(slot, Stimulus::Respawned);
    }
}
