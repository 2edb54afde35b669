//! Changes to another edition of the world, between two ticks. All that goes by index is built anew
//! from what a hand-off would carry, and every view starts again with a snapshot.

use std::{mem, sync::Arc};

use tessera_proto::{
    cluster::{ClaimedSpawnGroup, Zone},
    stored::{self, CharacterState},
};
use tessera_rules::boundary::{Body, CharacterId, Mind, Properties, Stimulus};
use tessera_runtime::placement::Placement;
use tessera_world::{Motion, World};

use super::{
    Alarm, Asker, Edition, NodeId, ZoneCore,
    actors::{Actor, Actors, Role},
    doors::Doors,
    herds::Herds,
    holds::Holds,
    interest::Interests,
    player::Stage,
    scene::{Owner, Scene},
    vision::View,
    walking::Walk,
    zones::{ZoneId, Zones},
};

struct PackedPlayer {
    character: CharacterId,
    entity: u64,
    epoch: u64,
    motion: Motion,
    walk: Walk,
    state: CharacterState,
    /// Already as the next edition has it.
    mind: Mind,
}

struct PackedHerd {
    zone: Zone,
    instance: u64,
    claimed: ClaimedSpawnGroup,
}

/// What is only shown here: a ghost, or an item on the ground.
struct Likeness {
    body: Body,
    epoch: u64,
    owner: NodeId,
}

impl ZoneCore {
    pub(super) fn expect_edition(&mut self, edition: Edition) {
        if edition.number > self.next_edition.as_ref().map_or(self.edition, |next| next.number) {
            self.next_edition = Some(edition);
        }
    }

    /// To be called when the scene's tick has ended.
    pub(super) fn reload_if_settled(&mut self) {
        if self.next_edition.is_some() && self.is_settled() {
            let edition = self.next_edition.take().expect("it was just seen");
            self.reload(edition);
        }
    }

    /// A heartbeat in flight would be taken to have brought doors and ground that it never asked for.
    fn is_settled(&self) -> bool {
        let waits = |asker: &Asker| matches!(asker, Asker::Door(_) | Asker::OpeningInstance(_));
        !self.pulse.is_in_flight
            && !self.herds.is_any_moving()
            && !self.jobs.values().any(waits)
            && !self.players.values().any(|it| matches!(it.stage, Stage::HandingOff { .. }))
    }

    fn reload(&mut self, Edition { number, world, scripts }: Edition) {
        // What has been said so far is of the old edition.
        self.log_scripts();
        self.flush();
        let players = self.pack_players(&world);
        let (herds, likenesses) = (self.pack_herds(), self.likenesses(&world));
        self.herds.forget_expected().into_iter().for_each(|entity| self.release_effects(entity));
        let doors = mem::replace(&mut self.doors, Doors::new(&world));
        (self.edition, self.outbox.edition, self.scripts) = (number, number, scripts);
        self.start_afresh(world);

        // Peers want nothing of this edition yet, and would be told that all is out of their range.
        let peers = mem::take(&mut self.peers);
        doors.into_changes().for_each(|change| self.apply_door_change(change));
        let walks = Vec::from_iter(players.into_iter().map(|player| self.unpack_player(player)));
        for Likeness { body, epoch, owner } in likenesses {
            let slot = self.put_body(body, epoch, Owner::Peer { node: owner, expiry: None });
            self.await_owner(slot, owner, epoch);
        }
        herds.into_iter().for_each(|herd| self.unpack_herd(herd));
        self.peers = peers;
        self.restart_links();
        walks.into_iter().for_each(|(character, walk)| self.carry_on(character, walk));
        self.hurry_beats();
    }

    fn start_afresh(&mut self, world: Arc<World>) {
        self.timers.retain(|alarm| match alarm {
            Alarm::Mind(_)
            | Alarm::Spawn { .. }
            | Alarm::NextStretch(_)
            | Alarm::RouteOverdue(_)
            | Alarm::GhostExpired(_)
            | Alarm::CloseDoor(_) => false,
            Alarm::ForwardingOver(_)
            | Alarm::TombstoneExpired(_)
            | Alarm::LingerOver(_)
            | Alarm::Queue(_)
            | Alarm::Inventory(_)
            | Alarm::Checkpoints { .. } => true,
        });
        self.scene = Scene::new(&world);
        self.scene.advance(self.now_ms);
        self.interests = Interests::new(&self.scene.sectors);
        (self.zones, self.herds) = (Zones::new(&world), Herds::new(&world));
        (self.actors, self.holds) = (Actors::default(), Holds::default());
        self.placement = Placement::new(&self.roster, &world);
        self.routing.reset(world.movement);
        self.ground.forget();
        self.set_off.clear();
        let deferred_updates = mem::take(&mut self.vision).deferred_updates;
        self.vision.deferred_updates = deferred_updates;
        for client in self.players.values_mut().filter_map(|player| player.client.as_mut()) {
            (client.view, client.needs_snapshot) = (View::default(), true);
        }
        self.world = world;
        self.mark_home();
    }

    fn pack_players(&mut self, next: &World) -> Vec<PackedPlayer> {
        let slots =
            Vec::from_iter(self.players.iter().map(|(&character, it)| (character, it.slot)));
        let pack = |(character, slot)| PackedPlayer {
            character,
            walk: self.abandon_walk(slot),
            entity: self.scene[slot].body.id,
            epoch: self.scene[slot].epoch,
            motion: self.scene[slot].body.motion.clone(),
            state: self.state_of(character),
            mind: Mind::unpack(
                next,
                self.now_ms,
                self.actors[slot].mind.pack(&self.world, self.now_ms),
            )
            .expect("a player always unpacks"),
        };
        slots.into_iter().map(pack).collect()
    }

    /// Gives the walk that it is to take up again, in which `rest` has only its goal.
    fn unpack_player(&mut self, packed: PackedPlayer) -> (CharacterId, Walk) {
        let PackedPlayer { character, entity, epoch, mut motion, mut walk, state, mind } = packed;
        let (space, position) = self.resting_place(character, Some(&state));
        let goal = walk.rest.last().or(motion.corners_after(self.now_ms).last()).copied();
        walk.rest = Vec::from_iter(walk.request.map(|it| it.goal.centre()).or(goal));
        let here = motion.position_at(self.now_ms);
        if state.space != self.world[space].key
            || !self.world[space].grid().is_walkable(here.cell())
        {
            (motion, walk) = (motion.then_jump(self.now_ms, position), Walk::default());
        } else if !self.is_open_way(space, &motion, []) {
            motion = motion.then_stop(self.now_ms, motion.facing_at(self.now_ms));
        }

        let (archetype, properties) =
            (mind.archetype(), mind.first_properties(&self.world, self.scripts.as_deref()));
        let player = self.player(character);
        player.honesty.allow_motion(&motion);
        player.private = Properties::default();
        let body = Body { id: entity, archetype, space, motion, properties };
        let slot = self.put_body(body, epoch, Owner::Here);
        self.player(character).slot = slot;
        self.actors.insert(slot, Actor::new(Role::Player(character), mind));
        self.actors[slot].passage.came_from = self.stored_side(space, &state);
        self.read_mind(slot);
        (character, walk)
    }

    fn carry_on(&mut self, character: CharacterId, walk: Walk) {
        let slot = self.player(character).slot;
        if self.is_frozen(slot) {
            return;
        }
        let grid = self.world[self.scene[slot].body.space].grid();
        match (walk.heading, walk.rest.last().filter(|goal| grid.contains(goal.cell()))) {
            (Some(degrees), _) => self.head(slot, degrees),
            (None, Some(goal)) => self.walk_to(slot, goal.cell()),
            (None, None) => {}
        }
        self.heed_doors(slot);
        self.note_placed(character);
        self.stimulate(slot, Stimulus::Reloaded);
    }

    fn pack_herds(&self) -> Vec<PackedHerd> {
        let herds = self.herds.owned.iter().map(|(zone, herd)| {
            let members = herd.members.iter().map(|&slot| self.pack_monster(slot)).collect();
            let claimed = ClaimedSpawnGroup {
                epoch: herd.epoch,
                respawns: Some(self.pack_respawns(herd)),
                spawn_group: Some(stored::Herd { members }),
            };
            PackedHerd { zone: zone.to_wire(&self.world), instance: herd.instance, claimed }
        });
        herds.collect()
    }

    fn unpack_herd(&mut self, PackedHerd { zone, instance, claimed }: PackedHerd) {
        let zone = ZoneId::from_wire(&self.world, &zone);
        let Some(zone) = zone.filter(|&zone| self.herds.has_spawners(zone)) else { return };
        self.settle_herd(zone, instance, claimed);
        let herd = self.herds.owned.get_mut(&zone).expect("it has just settled");
        herd.is_unsaved = !herd.respawns.is_empty();
        for slot in herd.members.clone() {
            self.stimulate(slot, Stimulus::Reloaded);
        }
    }

    /// They stay for a moment, so that nothing flickers while their owners speak of them again.
    fn likenesses(&self, next: &World) -> Vec<Likeness> {
        let unacted = self.scene.iter().filter(|&(slot, _)| self.actors.get(slot).is_none());
        let translated = unacted.filter_map(|(_, entity)| {
            let space = next.space_id(&self.world[entity.body.space].key)?;
            let archetype = next.archetype_id(&self.world[entity.body.archetype].key)?;
            let motion = &entity.body.motion;
            let fits =
                next[space].grid().way_is_clear(motion.start, motion.corners.iter().copied());
            let owner = if let Owner::Peer { node, .. } = entity.owner { node } else { self.node };
            let body = Body { space, archetype, ..entity.body.clone() };
            fits.then_some(Likeness { body, epoch: entity.epoch, owner })
        });
        translated.collect()
    }
}
