//! Keeps each spawner of this node's herds at its number, and wakes monsters as players come near.

use std::mem;

use tessera_proto::{
    cluster::SpawnGroupRespawns,
    stored::{Respawn, Respawns},
};
use tessera_rules::boundary::{Body, EntityId, Mind, Stimulus};
use tessera_world::Motion;

use super::{
    Alarm, ZoneCore,
    actors::{Actor, Role},
    herds::Herd,
    scene::{Owner, Slot},
    timers::TimerId,
    zones::ZoneId,
};

/// With no free cell, a spawner waits at least this long before it looks again.
const CROWDED_RETRY_MS: u64 = 1000;
/// A wait this long is a boss's, and is stored so that no crash cuts it short.
const STORED_WAIT_MS_MIN: u64 = 60_000;

impl ZoneCore {
    pub(super) fn zone_of_spawner(&self, spawner: u32) -> ZoneId {
        let spawner = &self.world.spawners[spawner as usize];
        ZoneId { space: spawner.patch.space, index: spawner.zone }
    }

    pub(super) fn herd_of(&mut self, spawner: u32) -> &mut Herd {
        let zone = self.zone_of_spawner(spawner);
        self.herds.owned.get_mut(&zone).expect("a monster and its respawn go with their herd")
    }

    /// Each on a random free cell. Those for which there is none come later.
    pub(super) fn spawn(&mut self, index: u32, count: u32) {
        for left in (1..=count).rev() {
            let spawner = &self.world.spawners[index as usize];
            let space = spawner.patch.space;
            let is_free = |cell| {
                self.holds.holders(space, cell).is_empty()
                    && self.doors.grid(space).is_walkable(cell)
            };
            let Some(home) = spawner.patch.random_cell(&self.world[space], &mut self.rng, is_free)
            else {
                return self.plan_spawn(
                    index,
                    left,
                    self.now_ms + spawner.respawn_ms.clamp(CROWDED_RETRY_MS, STORED_WAIT_MS_MIN),
                );
            };
            let monster = Mind::new_monster(&self.world, spawner.monster, home);
            let (id, motion) = (
                self.next_entity_id(),
                Motion::resting(self.now_ms, home.centre(), self.rng.u16(..360)),
            );
            let slot = self.put_monster(index, id, motion, monster);
            self.rouse(slot);
        }
    }

    pub(super) fn put_monster(
        &mut self,
        index: u32,
        id: EntityId,
        motion: Motion,
        mind: Mind,
    ) -> Slot {
        let properties = mind.first_properties(&self.world, self.scripts.as_deref());
        let spawner = &self.world.spawners[index as usize];
        let body =
            Body { id, archetype: spawner.monster, space: spawner.patch.space, motion, properties };
        let epoch = self.herd_of(index).epoch;
        let slot = self.put_body(body, epoch, Owner::Here);
        self.actors.insert(slot, Actor::new(Role::Monster { spawner: index }, mind));
        self.herd_of(index).members.insert(slot);
        slot
    }

    /// To be called at a monster's death. The next does not come before the corpse has gone.
    pub(super) fn plan_respawn(&mut self, spawner: u32) {
        let wait_ms =
            self.world.spawners[spawner as usize].respawn_ms.max(self.world.tuning.corpse_ms);
        self.herd_of(spawner).is_unsaved |= wait_ms >= STORED_WAIT_MS_MIN;
        self.plan_spawn(spawner, 1, self.now_ms + wait_ms);
    }

    pub(super) fn plan_spawn(&mut self, spawner: u32, count: u32, due_ms: u64) {
        let timer = self.timers.set(due_ms, Alarm::Spawn { spawner });
        self.herd_of(spawner).respawns.insert(timer, (spawner, count));
    }

    pub(super) fn spawn_as_planned(&mut self, spawner: u32, timer: TimerId) {
        let (_, count) = self.herd_of(spawner).respawns.remove(&timer).expect("its timer was set");
        self.spawn(spawner, count);
    }

    pub(super) fn pack_respawns(&self, herd: &Herd) -> Respawns {
        let pack = |(timer, &(spawner, count)): (&TimerId, &(u32, u32))| Respawn {
            spawner: self.world.spawners[spawner as usize].key.clone(),
            count,
            due_ms: timer.deadline_ms,
        };
        Respawns { respawns: herd.respawns.iter().map(pack).collect() }
    }

    pub(super) fn take_unsaved_respawns(&mut self) -> Vec<SpawnGroupRespawns> {
        let unsaved =
            self.herds.owned.iter().filter(|(_, herd)| herd.is_unsaved && herd.passing.is_none());
        let packed = Vec::from_iter(unsaved.map(|(zone, herd)| SpawnGroupRespawns {
            zone: Some(zone.to_wire(&self.world)),
            epoch: herd.epoch,
            respawns: Some(self.pack_respawns(herd)),
        }));
        self.herds.owned.values_mut().for_each(|herd| herd.is_unsaved &= herd.passing.is_some());
        packed
    }

    pub(super) fn wake_monsters(&mut self) {
        for sector in mem::take(&mut self.scene.newly_watched) {
            for slot in
                Vec::from_iter(self.scene.sectors[sector].members().map(|member| member.slot))
            {
                self.rouse(slot);
            }
        }
    }

    /// Wakes the entity, if it is a sleeping monster with a player near.
    pub(super) fn rouse(&mut self, slot: Slot) {
        let is_asleep =
            |actor: &Actor| matches!(actor.role, Role::Monster { .. }) && actor.timer.is_none();
        if self.actors.get(slot).is_some_and(is_asleep)
            && self.scene.is_watched(slot)
            && !self.is_frozen(slot)
        {
            self.stimulate(slot, Stimulus::Alarm);
        }
    }
}
