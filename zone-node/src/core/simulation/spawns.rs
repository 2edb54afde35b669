//! The monsters, NPCs, props and loot that scripts spawn, and the limits on them.
//!
//! Each limit is first met by the script that is at fault. So one that spawns without end leaves
//! room for all others.

use std::collections::BTreeMap;

use tessera_proto::{
    game::{Spawn, SpawnLoot},
    stored::Spot,
};
use tessera_rules::boundary::{Body, CharacterId, Mind, Stimulus};
use tessera_world::{ArchetypeId, Bucket, Cell, Kind, Motion, Rate, SpaceId};

use super::{
    Event, Simulation, Slot,
    actors::{Actor, Role},
};
use crate::core::zone::ZoneId;

/// In one zone: those of one maker, those of one kind, and all.
const SPAWNS_PER_MAKER_MAX: usize = 128;
const SPAWNS_PER_KIND_MAX: usize = 512;
const SPAWNS_MAX: usize = 2048;

const PLAYER_RATE: Rate = Rate { burst: 256, interval_ms: 100 };
const KIND_RATE: Rate = Rate { burst: 1024, interval_ms: 10 };
/// A heap counts as this many spawns for each minute that it is to lie. So the rates also bound how
/// many lie at once.
const SPAWNS_PER_HEAP_MINUTE: u64 = 4;
const SWEEP_INTERVAL_MS: u64 = 60_000;

/// Whose rate a spawn spends: a player's, with its pets, or that of all creatures of one kind.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Payer {
    Player(CharacterId),
    Kind(ArchetypeId),
}

#[derive(Default)]
pub struct SpawnRates {
    buckets: BTreeMap<Payer, Bucket>,
    swept_ms: u64,
}

impl SpawnRates {
    fn take(&mut self, now_ms: u64, spawner: &Body, count: u64) -> bool {
        if self.swept_ms + SWEEP_INTERVAL_MS <= now_ms {
            self.buckets.retain(|_, bucket| bucket.remaining_ms(now_ms) > 0);
            self.swept_ms = now_ms;
        }
        let (payer, rate) = match spawner.acts_for() {
            Some(character) => (Payer::Player(character), PLAYER_RATE),
            None => (Payer::Kind(spawner.archetype), KIND_RATE),
        };
        let bucket = self.buckets.entry(payer).or_default();
        let has_token = bucket.has_token(rate, now_ms);
        if has_token {
            bucket.spend(count, rate, now_ms);
        }
        has_token
    }
}

impl Simulation {
    /// The zone whose spawn group is to have it. `None` if the world no longer has that place.
    pub fn zone_for(&self, spawn: &Spawn) -> Option<ZoneId> {
        let (space, cell) = self.place_of(spawn)?;
        Some(ZoneId::at(&self.world, space, cell))
    }

    /// Returns false if the zone's group is not simulated here at the moment.
    pub fn try_spawn(&mut self, zone: ZoneId, spawn: &Spawn) -> bool {
        let is_here = self.spawn_groups.is_running(zone);
        if let Some(place) =
            self.place_of(spawn).filter(|_| is_here && self.has_room_for(zone, spawn))
        {
            self.add_spawn(spawn, Role::Spawn { zone, maker: spawn.maker }, place, None);
        }
        is_here
    }

    /// Spends `count` of the rate of the entity that spawns. Returns false if it has run out.
    pub(super) fn may_spawn(&mut self, slot: Slot, count: u64) -> bool {
        let body = &self.scene[slot].body;
        let is_allowed = self.spawn_rates.take(self.now_ms, body, count);
        if !is_allowed {
            let kind = &self.world[body.archetype].key;
            self.complain(format!("a `{kind}` spawns too fast, so a spawn was dropped"));
        }
        is_allowed
    }

    /// See `HerdMember.maker`.
    pub(super) fn maker_of(&self, slot: Slot) -> u64 {
        match self.actors[slot].role {
            Role::Player(character) | Role::Pet(character) => character,
            Role::Spawn { maker, .. } => maker,
            Role::Monster { .. } | Role::Projectile => self.scene[slot].body.id,
        }
    }

    pub(super) fn has_room_for(&self, zone: ZoneId, spawn: &Spawn) -> bool {
        let (spawns, kind) = (self.spawn_groups.spawns(zone), self.world.archetype_id(&spawn.kind));
        let count = |is_it: &dyn Fn(Slot) -> bool| spawns.iter().filter(|&&it| is_it(it)).count();
        let excess = if count(&|it| self.maker_of(it) == spawn.maker) >= SPAWNS_PER_MAKER_MAX {
            format!("its maker has {SPAWNS_PER_MAKER_MAX} spawns in the zone")
        } else if count(&|it| Some(self.scene[it].body.archetype) == kind) >= SPAWNS_PER_KIND_MAX {
            format!("the zone has {SPAWNS_PER_KIND_MAX} spawns of that kind")
        } else if spawns.len() >= SPAWNS_MAX {
            format!("the zone has {SPAWNS_MAX} spawns")
        } else {
            return true;
        };
        self.refuse_spawn(&spawn.kind, &excess);
        false
    }

    pub fn refuse_spawn(&self, kind: &str, cause: &str) {
        self.complain(format!("a `{kind}` was not spawned, since {cause}"));
    }

    pub(super) fn add_spawn(
        &mut self,
        spawn: &Spawn,
        role: Role,
        (space, cell): (SpaceId, Cell),
        owner: Option<Slot>,
    ) {
        let landing = self.landing(space);
        let home = match self.world.archetype_id(&spawn.kind).map(|id| &self.world[id].kind) {
            // A trap lies just where it is put, even under somebody's feet.
            Some(Kind::Monster(kind)) if !kind.is_solid => landing.nearest_open(cell, None),
            _ => landing.nearest_free(cell, None),
        };
        let body = owner.map(|slot| &self.scene[slot].body);
        let Some(mind) = Mind::of_spawn(&self.world, self.now_ms, spawn, home, body) else {
            return;
        };
        let slot = self.add_monster(role, mind, space, home);
        self.events.push_back(Event::Spawned { slot, owner });
        self.react(slot, Stimulus::Spawned { foe: Some(spawn.foe).filter(|&foe| foe != 0) });
    }

    /// A new entity, at rest.
    pub(super) fn add_monster(
        &mut self,
        role: Role,
        mind: Mind,
        space: SpaceId,
        home: Cell,
    ) -> Slot {
        let motion = Motion::resting(self.now_ms, home.centre(), self.lasting.rng.u16(..360));
        let (archetype, properties) =
            (mind.archetype(), mind.first_properties(&self.world, self.scripts()));
        let body = Body { id: self.next_entity_id(), archetype, space, motion, properties };
        self.add_actor(body, Actor::new(role, mind))
    }

    pub(super) fn spawn_loot(&mut self, slot: Slot, loot: SpawnLoot) {
        let SpawnLoot { goods, at, lifetime_ms, reserved_for } = loot;
        let cost = goods.len() as u64 * lifetime_ms.div_ceil(60_000) * SPAWNS_PER_HEAP_MINUTE;
        if goods.is_empty() || !self.may_spawn(slot, cost) {
            return;
        }
        let body = &self.scene[slot].body;
        let cell = match at {
            Some(cell) => self.landing(body.space).nearest_open(cell.into(), None),
            None => self.doors.beside(body, self.actors[slot].passage, self.now_ms),
        };
        let (space, reserved_ms) = (body.space, self.world.tuning.loot_reserved_ms);
        let spot = Spot {
            zone: Some(ZoneId::at(&self.world, space, cell).to_wire(&self.world)),
            position: Some(cell.centre().into()),
            expires_ms: self.now_ms + lifetime_ms,
            reserved_for,
            reserved_until_ms: if reserved_for == 0 { 0 } else { self.now_ms + reserved_ms },
        };
        let source = self.next_entity_id();
        self.events.push_back(Event::DropLoot { source, space, goods, spot });
    }

    fn place_of(&self, spawn: &Spawn) -> Option<(SpaceId, Cell)> {
        let at = spawn.at.as_ref()?;
        let (space, cell) = (self.world.space_id(&at.space)?, at.cell?.into());
        self.world[space].grid().contains(cell).then_some((space, cell))
    }
}
