//! A spawn group is one zone's spawners, with their monsters and with what scripts have spawned
//! there. This keeps each spawner of the open
//! groups at its number, and wakes monsters as players come near.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use tessera_proto::stored::{Respawn, Respawns};
use tessera_rules::boundary::{Mind, Stimulus};
use tessera_world::World;

use super::{Alarm, Event, Simulation, Slot, actors::Role};
use crate::core::{timers::TimerId, zone::ZoneId};

/// With no free cell, a spawner waits at least this long before it looks again.
const CROWDED_RETRY_MS: u64 = 1000;
/// A wait this long is a boss's. It is stored, so that no crash cuts it short.
const STORED_WAIT_MS_MIN: u64 = 60_000;

pub struct SpawnGroups {
    /// By index into the world's spawners.
    zones: Vec<ZoneId>,
    /// The reverse of `zones`.
    spawners: BTreeMap<ZoneId, Vec<u32>>,
    /// The groups that are simulated here.
    open: BTreeMap<ZoneId, Group>,
}

#[derive(Default)]
struct Group {
    members: BTreeSet<Slot>,
    /// Those of the members that scripts have spawned.
    spawns: BTreeSet<Slot>,
    /// It is being handed off.
    is_paused: bool,
    /// For each timer, the spawner and how many monsters it is to make.
    respawns: BTreeMap<TimerId, (u32, u32)>,
    /// `respawns` has a long wait that has yet to be stored.
    is_unsaved: bool,
    /// Between `open_group` and `fill_group`, by key: each spawner, and how many monsters it lacks.
    vacancies: BTreeMap<String, (u32, u32)>,
}

impl SpawnGroups {
    pub fn new(world: &World) -> Self {
        let zones =
            world.spawners.iter().map(|it| ZoneId { space: it.patch.space, index: it.zone });
        let (zones, mut spawners) = (Vec::from_iter(zones), BTreeMap::<_, Vec<_>>::new());
        for (&zone, spawner) in zones.iter().zip(0..) {
            spawners.entry(zone).or_default().push(spawner);
        }
        Self { zones, spawners, open: BTreeMap::new() }
    }

    /// Finds the spawner of a monster that arrives. `None` if the group would not spawn it today.
    pub fn take_vacancy(
        &mut self,
        world: &World,
        zone: ZoneId,
        key: &str,
        mind: &Mind,
    ) -> Option<u32> {
        let (index, lacking) = self.group(zone).vacancies.get_mut(key)?;
        let spawner = &world.spawners[*index as usize];
        if mind.archetype() != spawner.monster
            || !spawner.patch.contains(&world[zone.space], mind.home()?)
        {
            return None;
        }
        *lacking = lacking.checked_sub(mind.is_alive().into())?;
        Some(*index)
    }

    /// Does nothing unless the role is one of a group.
    pub fn add_member(&mut self, role: Role, slot: Slot) {
        let Some(group) = self.zone_of(role).map(|zone| self.group(zone)) else { return };
        group.members.insert(slot);
        group.spawns.extend(matches!(role, Role::Spawn { .. }).then_some(slot));
    }

    pub fn remove_member(&mut self, role: Role, slot: Slot) {
        let Some(group) = self.zone_of(role).map(|zone| self.group(zone)) else { return };
        group.members.remove(&slot);
        group.spawns.remove(&slot);
    }

    /// Whether the group is open, and not being handed off.
    pub fn is_running(&self, zone: ZoneId) -> bool {
        self.open.get(&zone).is_some_and(|group| !group.is_paused)
    }

    pub fn spawns(&self, zone: ZoneId) -> &BTreeSet<Slot> {
        &self.open[&zone].spawns
    }

    fn zone_of(&self, role: Role) -> Option<ZoneId> {
        match role {
            Role::Monster { spawner } => Some(self.zones[spawner as usize]),
            Role::Spawn { zone, .. } => Some(zone),
            Role::Player(_) | Role::Pet(_) | Role::Projectile => None,
        }
    }

    fn group(&mut self, zone: ZoneId) -> &mut Group {
        self.open.get_mut(&zone).expect("monsters and respawns exist only in an open group")
    }

    fn group_of(&mut self, spawner: u32) -> &mut Group {
        self.group(self.zones[spawner as usize])
    }
}

impl Simulation {
    /// The zones that have spawners. Any other gets a group only once a script spawns there.
    pub fn spawner_zones(&self) -> impl Iterator<Item = ZoneId> {
        self.spawn_groups.spawners.keys().copied()
    }

    /// `None` unless it is an owned member of a spawn group.
    pub fn group_of(&self, slot: Slot) -> Option<ZoneId> {
        self.spawn_groups.zone_of(self.actors.get(slot)?.role)
    }

    pub fn members(&self, zone: ZoneId) -> Vec<Slot> {
        self.spawn_groups.open[&zone].members.iter().copied().collect()
    }

    /// The group of each monster that is awake. Sleepers have no timer, and so cost nothing.
    pub fn awake_monsters(&self) -> impl Iterator<Item = ZoneId> {
        self.timers.payloads().filter_map(|alarm| match *alarm {
            Alarm::Mind(slot) if !self.actors[slot].mind.is_asleep() => self.group_of(slot),
            _ => None,
        })
    }

    /// Starts a group with no members. The caller inserts those that it has, and calls `fill_group`.
    pub fn open_group(&mut self, zone: ZoneId) {
        let vacancies = self.spawn_groups.spawners.get(&zone).into_iter().flatten().map(|&index| {
            let spawner = &self.world.spawners[index as usize];
            (spawner.key.clone(), (index, spawner.count))
        });
        let group = Group { vacancies: vacancies.collect(), ..Group::default() };
        assert!(self.spawn_groups.open.insert(zone, group).is_none(), "a group is opened once");
    }

    /// Spawns the monsters that the group lacks: at once, unless `respawns` has a later time.
    pub fn fill_group(&mut self, zone: ZoneId, Respawns { respawns }: Respawns) {
        let mut vacancies = mem::take(&mut self.spawn_groups.group(zone).vacancies);
        for Respawn { spawner, count, due_ms } in respawns {
            if let Some((index, lacking)) =
                vacancies.get_mut(&spawner).filter(|_| self.now_ms < due_ms)
            {
                let count = count.min(*lacking);
                *lacking -= count;
                self.plan_spawn(*index, count, due_ms);
            }
        }
        vacancies.into_values().for_each(|(index, lacking)| self.spawn(index, lacking));
    }

    /// For a group that has come from the last edition, whose monsters' stats may have differed.
    pub fn note_group_reloaded(&mut self, zone: ZoneId) {
        let group = self.spawn_groups.group(zone);
        group.is_unsaved = !group.respawns.is_empty();
        for slot in self.members(zone) {
            // A pet may have gone with its owner.
            if self.has_actor(slot) {
                self.react(slot, Stimulus::Reloaded);
            }
        }
    }

    /// Its members must have been destroyed, or made ghosts.
    pub fn close_group(&mut self, zone: ZoneId) {
        self.pause_respawns(zone);
        let group = self.spawn_groups.open.remove(&zone).expect("it has just been paused");
        assert!(group.members.is_empty(), "no monster outlives its group");
    }

    pub fn pause_respawns(&mut self, zone: ZoneId) {
        self.spawn_groups.group(zone).is_paused = true;
        for &timer in self.spawn_groups.open[&zone].respawns.keys() {
            self.timers.cancel(timer);
        }
    }

    pub fn resume_respawns(&mut self, zone: ZoneId) {
        self.spawn_groups.group(zone).is_paused = false;
        for (timer, (spawner, count)) in mem::take(&mut self.spawn_groups.group(zone).respawns) {
            self.plan_spawn(spawner, count, timer.deadline_ms);
        }
    }

    pub fn respawns(&self, zone: ZoneId) -> Respawns {
        let pack = |(timer, &(spawner, count)): (&TimerId, &(u32, u32))| Respawn {
            spawner: self.world.spawners[spawner as usize].key.clone(),
            count,
            due_ms: timer.deadline_ms,
        };
        Respawns { respawns: self.spawn_groups.open[&zone].respawns.iter().map(pack).collect() }
    }

    pub fn has_unsaved_respawns(&self, zone: ZoneId) -> bool {
        self.spawn_groups.open[&zone].is_unsaved
    }

    pub fn take_unsaved_respawns(&mut self, zone: ZoneId) -> Option<Respawns> {
        mem::take(&mut self.spawn_groups.group(zone).is_unsaved).then(|| self.respawns(zone))
    }

    /// Wakes the monsters that a player has come near in this tick.
    pub fn wake_monsters(&mut self) {
        for sector in mem::take(&mut self.scene.newly_watched) {
            let members = self.scene.sectors[sector].members();
            for slot in Vec::from_iter(members.map(|member| member.slot)) {
                self.wake(slot);
            }
        }
    }

    /// Wakes the entity, if it is a sleeping monster with a player near.
    pub(super) fn wake(&mut self, slot: Slot) {
        if self.actors.get(slot).is_some_and(|actor| actor.mind.is_asleep())
            && self.scene.is_watched(slot)
            && !self.is_frozen(slot)
        {
            self.react(slot, Stimulus::Alarm);
        }
    }

    /// To be called at a monster's death. The next one does not come before the corpse has gone.
    pub(super) fn plan_respawn(&mut self, spawner: u32) {
        let wait_ms =
            self.world.spawners[spawner as usize].respawn_ms.max(self.world.tuning.corpse_ms);
        self.spawn_groups.group_of(spawner).is_unsaved |= wait_ms >= STORED_WAIT_MS_MIN;
        self.plan_spawn(spawner, 1, self.now_ms + wait_ms);
    }

    pub(super) fn spawn_as_planned(&mut self, spawner: u32, timer: TimerId) {
        let respawns = &mut self.spawn_groups.group_of(spawner).respawns;
        let (_, count) = respawns.remove(&timer).expect("its timer was set");
        self.spawn(spawner, count);
    }

    fn plan_spawn(&mut self, spawner: u32, count: u32, due_ms: u64) {
        let timer = self.timers.set(due_ms, Alarm::Spawn { spawner });
        self.spawn_groups.group_of(spawner).respawns.insert(timer, (spawner, count));
    }

    /// Puts each monster on a random free cell. If there is none, the rest come later.
    fn spawn(&mut self, index: u32, count: u32) {
        for left in (1..=count).rev() {
            let spawner = &self.world.spawners[index as usize];
            let (space, archetype) = (spawner.patch.space, spawner.monster);
            let is_free = |cell| {
                self.holds.holders(space, cell).is_empty()
                    && self.doors.grid(space).is_walkable(cell)
            };
            let rng = &mut self.lasting.rng;
            let Some(home) = spawner.patch.random_cell(&self.world[space], rng, is_free) else {
                let wait_ms = spawner.respawn_ms.clamp(CROWDED_RETRY_MS, STORED_WAIT_MS_MIN);
                return self.plan_spawn(index, left, self.now_ms + wait_ms);
            };
            let mind = Mind::new_monster(&self.world, archetype, home);
            let slot = self.add_monster(Role::Monster { spawner: index }, mind, space, home);
            self.events.push_back(Event::Spawned { slot, owner: None });
            self.wake(slot);
        }
    }
}
