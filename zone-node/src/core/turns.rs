//! Gives an entity its turn under the rules, and carries out what it does.

use std::mem;

use tessera_proto::{
    client::{ChatLine, Event, server_message::Body as Message},
    cluster::{Letter, RoutedEffect},
    frame::put_message,
    game::Effect,
};
use tessera_rules::boundary::{
    Action, Body, CharacterId, Mind, Properties, Scripts, Stimulus, Turn,
};
use tessera_world::{Cell, Motion, SpaceId};

use super::{
    Alarm, Strain, ZoneCore,
    actors::{Actor, Role},
    routing::Limit,
    scene::{Owner, Slot},
    surroundings::Surroundings,
};

impl ZoneCore {
    pub(super) fn stimulate(&mut self, slot: Slot, stimulus: Stimulus) {
        self.take_turn(slot, |mind, turn| mind.react(turn, stimulus));
    }

    pub(super) fn player_turn<T>(
        &mut self,
        character: CharacterId,
        act: impl FnOnce(&mut Mind, &mut Turn) -> T,
    ) -> T {
        let slot = self.player(character).slot;
        self.take_turn(slot, act)
    }

    /// Tells those who have walked into another cell, where that can matter.
    pub(super) fn report_steps(&mut self) {
        let since_ms = self.scene.stepped_since_ms;
        for index in 0..self.scene.stepped.len() {
            let (slot, from) = self.scene.stepped[index];
            let space = self.scene[slot].body.space;
            let has_areas = |it: &Scripts| !it.areas(self.world.original(space)).is_empty();
            let matters = !self.world[space].portals.is_empty()
                || self.scripts.as_deref().is_some_and(has_areas);
            if matters && self.actors.character_of(slot).is_some() && !self.is_frozen(slot) {
                self.stimulate(slot, Stimulus::Stepped { from, since_ms });
            }
        }
        // A tick later, so that two areas which send players to each other cannot hold this one.
        for character in mem::take(&mut self.placed) {
            let slot = self.players.get(&character).map(|player| player.slot);
            if let Some(slot) = slot.filter(|&slot| !self.is_frozen(slot)) {
                self.stimulate(slot, Stimulus::Placed);
            }
        }
    }

    pub(super) fn note_placed(&mut self, character: CharacterId) {
        if self.scripts.is_some() {
            self.placed.insert(character);
        }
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
                variables: &self.variables,
                passage: actor.passage,
                retreats: &self.retreats,
                players: &self.players,
            },
            me: &self.scene[slot].body,
            is_watched: self.scene.is_watched(slot),
            is_overloaded: self.gauge.strain() > Strain::Easy,
            awaits_route: actor.walk.request.is_some(),
            rng: &mut self.rng,
            actions: &mut actions,
        };
        let result = act(&mut actor.mind, &mut turn);
        self.read_mind(slot);
        self.change_speed(slot, speed);
        for action in actions {
            // Whatever ends an entity is its last action.
            self.carry_out(slot, action);
        }
        result
    }

    /// Makes the entity's properties and timer agree with its mind.
    pub(super) fn read_mind(&mut self, slot: Slot) {
        let (actor, was_alive) = (&mut self.actors[slot], self.scene[slot].is_alive);
        let scripts = self.scripts.as_deref();
        self.scene.edit_properties(slot, |shown| actor.mind.show(&self.world, scripts, shown));
        match actor.mind.alarm_ms() {
            None => self.timers.clear(&mut actor.timer),
            Some(due_ms) if actor.timer.is_some_and(|timer| timer.deadline_ms == due_ms) => {}
            Some(due_ms) => self.timers.reset(&mut actor.timer, due_ms, Alarm::Mind(slot)),
        }
        if let Role::Player(character) = actor.role {
            let player = self.players.get_mut(&character).expect("its actor is here");
            actor.mind.show_to_owner(&self.world, scripts, &mut player.private);
        }
        if was_alive != self.scene[slot].is_alive {
            self.hold_cells(slot);
            if let Role::Monster { spawner } = self.actors[slot].role {
                self.plan_respawn(spawner);
            }
        }
    }

    pub(super) fn carry_out(&mut self, slot: Slot, action: Action) {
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
            Action::Vanish => self.vanish(slot),
            Action::Show(kind) => {
                self.record_event(slot, Message::Event(Event { entity: id, kind: Some(kind) }))
            }
            Action::Say(line) => self.record_event(slot, Message::ChatLine(line)),
            Action::Tell(message) => self.player(self.character_in(slot)).tell(message),
            Action::Write { names, line } => self.write(self.character_in(slot), names, line),
            Action::Transact(plan) => self.queue_script_transaction(self.character_in(slot), plan),
            Action::CompareAndSwap(wager) => self.swap(id, wager),
            Action::Send { target, effect } => self.effects.push_back(RoutedEffect {
                target,
                hops: 0,
                effect: Some(Effect { kind: Some(effect) }),
            }),
            Action::Retreat(retreat) => self.spread_retreat(retreat),
            Action::Shoot { archetype, to, speed, mind } => {
                let from = self.scene[slot].body.motion.position_at(self.now_ms);
                let motion =
                    Motion::resting(self.now_ms, from, 0).then_walk(self.now_ms, vec![to], speed);
                let body = Body {
                    id: self.next_entity_id(),
                    archetype,
                    space,
                    motion,
                    properties: Properties::default(),
                };
                let slot = self.put_body(body, 0, Owner::Here);
                self.actors.insert(slot, Actor::new(Role::Projectile, mind));
                self.read_mind(slot);
            }
            Action::DropLoot { goods, spot } => self.drop_loot(slot, goods, spot),
            Action::MoveDoor { door, open } => self.move_door(door, open),
        }
    }

    fn character_in(&self, slot: Slot) -> CharacterId {
        self.actors.character_of(slot).expect("only a player does that")
    }

    /// By way of the player's gateway, which can reach those on every other.
    fn write(&mut self, character: CharacterId, names: Vec<String>, line: ChatLine) {
        if let Some(client) = &self.players[&character].client {
            let mut letter = Letter { names, envelope: Vec::new() };
            put_message(Message::ChatLine(line), &mut letter.envelope);
            self.outbox.letter(client.caller.gateway, letter);
        }
    }

    fn respawn(&mut self, slot: Slot, space: SpaceId, cell: Cell) {
        let (actor, epoch) = (self.dismiss_actor(slot), self.scene[slot].epoch);
        let mut body = self.scene[slot].body.clone();
        // The corpse goes as it lay.
        self.destroy_body(slot);
        (body.id, body.space) = (self.next_entity_id(), space);
        body.motion = Motion::resting(
            self.now_ms,
            self.nearest_free(space, cell, None).centre(),
            body.motion.facing,
        );
        let slot = self.put_body(body, epoch, Owner::Here);
        if let Role::Player(character) = actor.role {
            let player = self.player(character);
            player.slot = slot;
            player.renew_view();
            self.note_placed(character);
            self.call_off_entry(character, space);
        }
        self.actors.insert(slot, Actor { passage: Default::default(), ..actor });
        self.read_mind(slot);
    }
}
