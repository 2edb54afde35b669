//! A herd is one zone's spawners, with their monsters. It follows its zone from node to node as a
//! player would: frozen, committed under its epoch, and then claimed.

use std::collections::{BTreeMap, BTreeSet};

use prost::Message;
use tessera_proto::{
    cluster::{
        ClaimSpawnGroup, ClaimedSpawnGroup, PassSpawnGroup, SpawnGroupArrival, Zone, job, mail,
        outcome::Kind as Outcome,
    },
    stored::{self, HerdMember},
};
use tessera_rules::boundary::{EntityId, Mind, PackedMind};
use tessera_world::{Motion, Point, World};

use super::{
    Asker, NodeId, ZoneCore, actors::Role, doorways::Passage, scene::Slot, timers::TimerId,
    zones::ZoneId,
};

/// Keeps a change of placement from stalling a tick, or the players whose hand-offs queue behind.
const MOVING_MAX: usize = 4;
/// What one job carries. The rest of a larger herd vanish, and spawn afresh.
const MEMBERS_CARRIED_MAX: usize = 8192;
const BYTES_CARRIED_MAX: usize = 16 << 20;

#[derive(Default)]
pub struct Herds {
    /// The world's spawners, by index.
    spawners: BTreeMap<ZoneId, Vec<u32>>,
    pub owned: BTreeMap<ZoneId, Herd>,
    /// Those that may be this node's to claim, with the monsters that are said to be coming.
    expected: BTreeMap<ZoneId, Vec<EntityId>>,
    /// Those whose claim is in flight, likewise, and with their instance.
    claiming: BTreeMap<ZoneId, (Vec<EntityId>, u64)>,
}

#[derive(Default)]
pub struct Herd {
    pub epoch: u64,
    /// In a copy, the instance that was open when it was claimed.
    pub instance: u64,
    pub members: BTreeSet<Slot>,
    /// For each timer, the spawner and how many it is to make.
    pub respawns: BTreeMap<TimerId, (u32, u32)>,
    pub is_unsaved: bool,
    /// The target and the job, while it is frozen.
    pub passing: Option<(NodeId, u64)>,
}

impl Herds {
    pub fn new(world: &World) -> Self {
        let mut herds = Self::default();
        for (spawner, index) in world.spawners.iter().zip(0..) {
            herds
                .spawners
                .entry(ZoneId { space: spawner.patch.space, index: spawner.zone })
                .or_default()
                .push(index);
        }
        herds
    }

    pub fn has_spawners(&self, zone: ZoneId) -> bool {
        self.spawners.contains_key(&zone)
    }

    pub fn is_any_moving(&self) -> bool {
        !self.claiming.is_empty() || self.owned.values().any(|herd| herd.passing.is_some())
    }

    /// Gives the monsters that were said to be coming. A heartbeat finds their herds again.
    pub fn forget_expected(&mut self) -> Vec<EntityId> {
        std::mem::take(&mut self.expected).into_values().flatten().collect()
    }

    fn expect(&mut self, zone: ZoneId) -> Option<&mut Vec<EntityId>> {
        let is_wanting = self.has_spawners(zone) && !self.owned.contains_key(&zone);
        is_wanting.then(|| self.expected.entry(zone).or_default())
    }
}

impl ZoneCore {
    /// `stored` are this node's by the database. Those of its zones may be free to take.
    pub(super) fn expect_herds(&mut self, stored: &[Zone]) {
        let placed = self
            .herds
            .spawners
            .keys()
            .copied()
            .filter(|&zone| self.holder(zone) == Some(self.node) && !self.life.is_draining());
        for zone in Vec::from_iter(
            placed.chain(stored.iter().filter_map(|zone| ZoneId::from_wire(&self.world, zone))),
        ) {
            if !self.herds.claiming.contains_key(&zone) {
                self.herds.expect(zone);
            }
        }
        self.claim_herds();
    }

    pub(super) fn expect_herd(&mut self, SpawnGroupArrival { zone, entities }: SpawnGroupArrival) {
        let zone = zone.and_then(|zone| ZoneId::from_wire(&self.world, &zone));
        if let Some(expected) = zone.and_then(|zone| self.herds.expect(zone)) {
            expected.extend(&entities);
            entities.into_iter().for_each(|entity| self.hold_effects(entity));
            self.claim_herds();
        }
    }

    pub(super) fn herds_are_settled(&self) -> bool {
        self.herds.spawners.keys().all(|zone| {
            self.herds.owned.contains_key(zone) == (self.holder(*zone) == Some(self.node))
        })
    }

    /// Whoever takes a herd that was left fills it afresh.
    pub(super) fn herds_may_be_left(&self) -> bool {
        let may_be_left = |herd: &Herd| {
            self.is_letting_go()
                && herd.passing.is_none()
                && !herd.is_unsaved
                && !self.pulse.is_saving
        };
        self.herds.claiming.is_empty() && self.herds.owned.values().all(may_be_left)
    }

    fn claim_herds(&mut self) {
        if self.next_edition.is_some() {
            return;
        }
        let Herds { expected, claiming, .. } = &mut self.herds;
        let room = MOVING_MAX.saturating_sub(claiming.len());
        for (zone, entities) in Vec::from_iter(
            expected.extract_if(.., |zone, _| !claiming.contains_key(zone)).take(room),
        ) {
            self.herds.claiming.insert(zone, (entities, self.placement.instance_in(zone.space)));
            self.ask(
                Asker::ClaimingHerd(zone),
                job::Kind::ClaimSpawnGroup(ClaimSpawnGroup {
                    node: self.node,
                    zone: Some(zone.to_wire(&self.world)),
                }),
            );
        }
    }

    pub(super) fn finish_claiming_herd(&mut self, zone: ZoneId, outcome: Outcome) {
        let (mut entities, instance) =
            self.herds.claiming.remove(&zone).expect("its job was in flight");
        if let Outcome::SpawnGroup(claimed) = outcome {
            entities.extend(self.herds.expected.remove(&zone).unwrap_or_default());
            self.settle_herd(zone, instance, claimed);
        }
        entities.into_iter().for_each(|entity| self.release_effects(entity));
        self.claim_herds();
    }

    /// A member that today's spawner would not have made is dropped, and another spawns.
    pub(super) fn settle_herd(&mut self, zone: ZoneId, instance: u64, claimed: ClaimedSpawnGroup) {
        let ClaimedSpawnGroup { epoch, respawns, spawn_group: herd } = claimed;
        self.herds.owned.insert(zone, Herd { epoch, instance, ..Herd::default() });
        let world = std::sync::Arc::clone(&self.world);
        // By key: each spawner's index, and how many it lacks.
        let mut spawners = BTreeMap::from_iter(self.herds.spawners[&zone].iter().map(|&index| {
            let spawner = &world.spawners[index as usize];
            (&spawner.key, (index, spawner.count))
        }));
        for HerdMember { entity, spawner, motion, state, monster: kind, came_from, frozen_ms } in
            herd.unwrap_or_default().members
        {
            let motion = motion.and_then(|motion| Motion::try_from(&motion).ok());
            let (Some((index, lacking)), Some(motion), Some(state)) =
                (spawners.get_mut(&spawner), motion, state)
            else {
                continue;
            };
            let spawner = &world.spawners[*index as usize];
            let Some(monster) = Mind::unpack(
                &world,
                self.now_ms,
                PackedMind::Monster { kind, state: state.into() },
            ) else {
                continue;
            };
            if monster.archetype() != spawner.monster
                || !spawner
                    .patch
                    .contains(&world[zone.space], monster.home().expect("it is a monster"))
                || (monster.is_alive() && *lacking == 0)
            {
                continue;
            }
            let motion = match self.is_open_way(zone.space, &motion, []) {
                true => motion,
                false => {
                    let here = motion.position_at(self.now_ms).cell();
                    motion
                        .then_jump(self.now_ms, self.nearest_free(zone.space, here, None).centre())
                }
            };
            let slot = self.put_monster(*index, entity, motion, monster);
            let came_from = came_from.map(|it| Point::from(it).cell());
            self.actors[slot].passage = Passage { came_from, frozen_ms: Some(frozen_ms) };
            *lacking = lacking.saturating_sub(self.scene[slot].body.is_alive().into());
            self.announce_arrival(slot);
            self.read_mind(slot);
            self.heed_doors(slot);
            self.rouse(slot);
        }
        for respawn in respawns.unwrap_or_default().respawns {
            if let Some((index, lacking)) =
                spawners.get_mut(&respawn.spawner).filter(|_| self.now_ms < respawn.due_ms)
            {
                let count = respawn.count.min(*lacking);
                *lacking -= count;
                self.plan_spawn(*index, count, respawn.due_ms);
            }
        }
        spawners.into_values().for_each(|(index, lacking)| self.spawn(index, lacking));
    }

    /// Hands off the herds whose zones are now another's.
    pub(super) fn pass_herds(&mut self) {
        self.dissolve_herds();
        let room = MOVING_MAX.saturating_sub(
            self.herds.owned.values().filter(|herd| herd.passing.is_some()).count(),
        );
        let resting = self.herds.owned.iter().filter(|(_, herd)| herd.passing.is_none());
        let leaving = resting.filter_map(|(&zone, _)| {
            Some((zone, self.holder(zone).filter(|&target| self.may_hand_to(target, None))?))
        });
        for (zone, target) in Vec::from_iter(leaving.take(room)) {
            let herd = &self.herds.owned[&zone];
            let (epoch, respawns, slots) = (
                herd.epoch,
                self.pack_respawns(herd),
                Vec::from_iter(herd.members.iter().copied()),
            );
            herd.respawns.keys().for_each(|&timer| _ = self.timers.cancel(timer));
            let (mut members, mut bytes) = (Vec::new(), 0);
            for slot in slots {
                let member = self.pack_monster(slot);
                bytes += member.encoded_len();
                if members.len() < MEMBERS_CARRIED_MAX && bytes <= BYTES_CARRIED_MAX {
                    self.freeze_actor(slot);
                    members.push(member);
                } else {
                    self.vanish(slot);
                }
            }
            let (zone_named, respawns, herd) =
                (Some(zone.to_wire(&self.world)), Some(respawns), Some(stored::Herd { members }));
            let pass = PassSpawnGroup {
                node: self.node,
                zone: zone_named,
                epoch,
                target,
                respawns,
                spawn_group: herd,
            };
            let job = self.ask(Asker::PassingHerd(zone), job::Kind::PassSpawnGroup(pass));
            self.herds.owned.get_mut(&zone).expect("still here").passing = Some((target, job));
        }
    }

    /// Ends those whose instance has closed.
    fn dissolve_herds(&mut self) {
        let is_over = |(zone, herd): &(&ZoneId, &Herd)| {
            let instance = self.placement.instance_in(zone.space);
            let is_open = instance != 0 && instance == herd.instance;
            !self.world[zone.space].is_shared() && !is_open && herd.passing.is_none()
        };
        for zone in Vec::from_iter(self.herds.owned.iter().filter(is_over).map(|(&zone, _)| zone)) {
            self.herds.owned[&zone].members.clone().into_iter().for_each(|slot| self.vanish(slot));
            let herd = self.herds.owned.remove(&zone).expect("it was just read");
            herd.respawns.keys().for_each(|&timer| _ = self.timers.cancel(timer));
        }
    }

    pub(super) fn pack_monster(&self, slot: Slot) -> HerdMember {
        let (actor, body) = (&self.actors[slot], &self.scene[slot].body);
        let (Role::Monster { spawner }, PackedMind::Monster { kind, state }) =
            (actor.role, actor.mind.pack(&self.world, self.now_ms))
        else {
            unreachable!("a herd has only monsters")
        };
        HerdMember {
            entity: body.id,
            spawner: self.world.spawners[spawner as usize].key.clone(),
            motion: Some((&body.motion).into()),
            monster: kind,
            state: Some(*state),
            came_from: self.came_from(slot).map(|cell| cell.centre().into()),
            frozen_ms: self.now_ms,
        }
    }

    pub(super) fn finish_passing_herd(&mut self, zone: ZoneId, outcome: Outcome) {
        match outcome {
            Outcome::Fenced(_) => self.die(),
            Outcome::TargetDead(_) => self.keep_herd(zone),
            _ => _ = self.confirm_herd_passed(zone),
        }
    }

    /// The commit has landed. Returns false if the herd was not being handed off.
    pub(super) fn confirm_herd_passed(&mut self, zone: ZoneId) -> bool {
        let Some((target, job)) = self.herds.owned[&zone].passing else { return false };
        self.jobs.remove(&job);
        let herd = self.herds.owned.remove(&zone).expect("it was just read");
        let entities = herd.members.into_iter().map(|slot| self.give_away(slot, target)).collect();
        self.post(
            target,
            mail::Kind::SpawnGroup(SpawnGroupArrival {
                zone: Some(zone.to_wire(&self.world)),
                entities,
            }),
        );
        true
    }

    fn keep_herd(&mut self, zone: ZoneId) {
        let herd = self.herds.owned.get_mut(&zone).expect("its job was in flight");
        herd.passing = None;
        let (slots, respawns) = (herd.members.clone(), std::mem::take(&mut herd.respawns));
        respawns.into_iter().for_each(|(timer, (spawner, count))| {
            self.plan_spawn(spawner, count, timer.deadline_ms)
        });
        for slot in slots {
            self.release_effects(self.scene[slot].body.id);
            self.read_mind(slot);
            self.heed_doors(slot);
            self.rouse(slot);
        }
    }
}
