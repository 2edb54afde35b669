//! Keeps each spawner of this node's zones at its number, and wakes monsters as players come near.

use std::mem;

use tessera_rules::{
    Mind, Monster, Properties,
    boundary::{Body, Stimulus},
};
use tessera_world::Motion;

use super::{
    Alarm, ZoneCore,
    actors::{Actor, Role},
    scene::Owner,
};

/// With no free cell, a spawner waits at least this long before it looks again.
const CROWDED_RETRY_MS: u64 = 1000;

impl ZoneCore {
    pub(super) fn fill_spawners(&mut self) {
        for index in 0..self.world.spawners.len() {
            let spawner = &self.world.spawners[index];
            if self.placement.holder(spawner.patch.space, spawner.zone) == Some(self.node)
                && self.spawned.insert(index)
            {
                self.spawn(index as u32, spawner.count);
            }
        }
    }

    /// Each on a random free cell. Those for which there is none come later.
    pub(super) fn spawn(&mut self, index: u32, count: u32) {
        for left in (1..=count).rev() {
            let spawner = &self.world.spawners[index as usize];
            let (space, archetype) = (spawner.patch.space, spawner.monster);
            let is_free = |cell| self.holds.holders(space, cell).is_empty();
            let Some(home) = spawner.patch.random_cell(&self.world[space], &mut self.rng, is_free)
            else {
                let retry_ms = self.now_ms + spawner.respawn_ms.max(CROWDED_RETRY_MS);
                self.timers.set(retry_ms, Alarm::Spawn { spawner: index, count: left });
                return;
            };
            let mind = Mind::Monster(Monster::new(&self.world, archetype, home).into());
            let mut properties = Properties::default();
            mind.show(&self.world, &mut properties);
            let motion = Motion::resting(self.now_ms, home.centre(), self.rng.u16(..360));
            let body = Body { id: self.next_entity_id(), archetype, space, motion, properties };
            let slot = self.put_body(body, 0, Owner::Here);
            self.actors.insert(slot, Actor::new(Role::Monster { spawner: index }, mind));
            if self.scene.is_watched(slot) {
                self.stimulate(slot, Stimulus::Alarm);
            }
        }
    }

    /// To be called as the corpse goes. The wait counts from the death.
    pub(super) fn plan_respawn(&mut self, spawner: u32) {
        let wait_ms = self.world.spawners[spawner as usize]
            .respawn_ms
            .saturating_sub(self.world.tuning.corpse_ms);
        self.timers.set(self.now_ms + wait_ms, Alarm::Spawn { spawner, count: 1 });
    }

    pub(super) fn wake_monsters(&mut self) {
        for sector in mem::take(&mut self.scene.newly_watched) {
            let members = self.scene.sectors[sector].members.iter().map(|member| member.slot);
            let is_asleep =
                |actor: &Actor| matches!(actor.role, Role::Monster { .. }) && actor.timer.is_none();
            for slot in
                Vec::from_iter(members.filter(|&slot| self.actors.get(slot).is_some_and(is_asleep)))
            {
                self.stimulate(slot, Stimulus::Alarm);
            }
        }
    }
}
