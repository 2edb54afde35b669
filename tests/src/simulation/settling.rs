//! Once the faults stop, play resumes, views are true, and every queue empties.

use std::collections::BTreeSet;

use tessera_client::Entity;
use tessera_proto::client::{PropertyKey, Respawn, command::Action};
use tessera_rules::boundary::Body;
use tessera_runtime::death_watch::HEARTBEAT_MS;
use tessera_sandbox::is_hidden_from;
use tessera_world::{Kind, SUBCELLS_PER_CELL, Spawner};
use tessera_zone_node::core::ZoneCore;

use super::{ACTORS, Simulation, actor::Actor};
use crate::{TICK_MS, Who};

/// The longest that any stage may take. A capped view is true only 10 s after a fight has ended.
const STAGE_MS_MAX: u64 = 40_000;
/// Longer than a node remembers anything about a player who has left.
const FORGETTING_MS: u64 = 30_000;

impl Simulation {
    pub(super) fn settle(&mut self) {
        self.stop_faults();
        self.wait_until("the cluster serves", |it| it.serves());
        if self.plan.has_creatures {
            self.drain_in_peace();
            self.wait_until("the cluster serves without that node", |it| it.serves());
        }
        self.wait_until("every kick has ended its connection", |it| it.kicks_have_landed());
        self.wait_until("every client is back and answered", |it| it.all_are_answered());
        for actor in &mut self.actors {
            actor.command(&mut self.cluster, Action::Respawn(Respawn {}), 0);
        }
        self.wait_until("a new command is answered", |it| it.all_are_answered());
        self.wait_until("every teleport is obeyed and saved", Self::teleports_have_landed);
        if self.plan.has_scripts {
            self.await_letters();
            self.check_world_hooks();
        }
        self.check_spawns();
        self.await_pets();
        for index in 0..ACTORS {
            self.wait_until(&format!("actor {index} has a true view"), |it| {
                it.has_true_view(&it.actors[index])
            });
            self.count_capped_view(index);
        }
        self.wait_until("every spawner has its number", |it| it.spawners_are_full());
        self.check_expiry();
        self.await_still_ground();
        self.check_books();
        self.check_economy();
        self.check_claims_and_lessons();
        // By now every gateway has read of every mute.
        self.check_chat();
    }

    /// The actors go, and the cluster must come to be idle.
    pub fn leave(&mut self) {
        for actor in &mut self.actors {
            actor.has_left = true;
            self.cluster.close(actor.who);
        }
        self.wait_until("every player has gone", |it| {
            it.cluster.zones.values().all(|core| core.stats().players == 0)
        });
        self.cluster.skip_ticks(FORGETTING_MS / TICK_MS);
        self.wait_until("the cluster is idle", |it| it.is_idle());
    }

    /// Poison may yet kill a monster, or a heap expire. A heartbeat must then bring whatever a lost
    /// notice did not.
    fn await_still_ground(&mut self) {
        self.wait_until("no loot is under way", |it| {
            it.cluster.zones.values().all(|core| core.stats().jobs_in_flight == 0)
        });
        let changes =
            |it: &Self| it.tally.loot_drops + it.tally.expired_heaps + it.tally.removed_heaps;
        let before = changes(self);
        (0..2 * HEARTBEAT_MS / TICK_MS).for_each(|_| self.turn());
        if changes(self) > before {
            self.await_still_ground();
        }
    }

    pub(super) fn wait_until(&mut self, what: &str, mut is_so: impl FnMut(&mut Self) -> bool) {
        let limit_ms = self.cluster.now_ms + STAGE_MS_MAX;
        while !is_so(self) {
            if self.cluster.now_ms >= limit_ms {
                let nodes =
                    Vec::from_iter(self.cluster.zones.iter().map(|(id, it)| (id, it.stats())));
                let gateways = Vec::from_iter(self.cluster.gateways.values().map(|it| it.stats()));
                let views =
                    self.actors.iter().map(|it| self.errors_in_view(it) + &it.describe_waits());
                let views = Vec::from_iter(views);
                panic!("it never happens that {what}\n{nodes:?}\n{gateways:?}\n{}", views.concat());
            }
            // As a supervisor would.
            if self.cluster.zones.is_empty() {
                self.start_node();
            }
            self.turn();
        }
    }

    fn serves(&self) -> bool {
        let cluster = &self.cluster;
        self.store.is_idle()
            && self.links.are_all_up(cluster)
            && cluster.zones.keys().eq(&self.store.roster.living)
            && cluster
                .zones
                .values()
                .all(|core| core.stats().is_serving && core.stats().edition == cluster.edition())
            && cluster.gateways.values().all(|core| core.stats().ready)
    }

    fn all_are_answered(&self) -> bool {
        self.actors.iter().all(|actor| actor.is_playing(&self.cluster) && actor.is_answered())
    }

    /// Monsters keep moving, so a correct view matches only at some moments. One with a stale
    /// entity never does.
    fn has_true_view(&self, actor: &Actor) -> bool {
        actor.is_playing(&self.cluster) && self.errors_in_view(actor).is_empty()
    }

    /// A line for each entity whose state in the actor's view differs from its owner's.
    fn errors_in_view(&self, actor: &Actor) -> String {
        let (cluster, who, bodies) = (&self.cluster, actor.who, self.cluster.bodies());
        if !cluster[who].mirror.you().is_some_and(|you| bodies.contains_key(&you)) {
            return format!("character {} has no body\n", actor.character);
        }
        let due = self.due_in_view(who);
        let mut errors = String::new();
        for &id in due.union(&cluster.view_of(who)) {
            let (seen, body) = (cluster[who].mirror.entity(id), bodies.get(&id));
            if !due.contains(&id) || !seen.zip(body).is_some_and(|(seen, body)| is_same(seen, body))
            {
                errors += &format!("character {} sees {seen:?} for {body:?}\n", actor.character);
            }
        }
        errors + &self.errors_in_doors(actor)
    }

    /// The scan, but the player's target and those who target it are in view however far they rank.
    /// Each may have the place of one that is missing.
    fn due_in_view(&self, who: Who) -> BTreeSet<u64> {
        let (cluster, seen) = (&self.cluster, self.cluster.view_of(who));
        let (mut due, me) =
            (cluster.scan(who, cluster.now_ms, 0), cluster.bodies()[&cluster.entity_of(who)]);
        let is_foe = |it: &&Body| me.target() == Some(it.id) || it.target() == Some(me.id);
        let foes = self.in_range(who).into_iter().filter(is_foe);
        let far_foes = Vec::from_iter(foes.map(|it| it.id).filter(|it| !due.contains(it)));
        for missing in Vec::from_iter(due.difference(&seen).copied().take(far_foes.len())) {
            due.remove(&missing);
        }
        due.extend(far_foes);
        due
    }

    fn in_range(&self, who: Who) -> Vec<&Body> {
        let (bodies, now_ms) = (self.cluster.bodies(), self.cluster.now_ms);
        let me = bodies[&self.cluster.entity_of(who)];
        let cells = self.cluster.setup.world[me.space].view_range_cells;
        let is_in_range = |it: &&Body| {
            let reach = it.motion.position_at(now_ms).reach(me.motion.position_at(now_ms));
            it.space == me.space
                && !is_hidden_from(me, it)
                && reach as i32 <= i32::from(cells) * SUBCELLS_PER_CELL
        };
        bodies.into_values().filter(is_in_range).collect()
    }

    fn count_capped_view(&mut self, index: usize) {
        let (who, world) = (self.actors[index].who, &self.cluster.setup.world);
        let (mut unseen, seen) = (self.in_range(who), self.cluster.view_of(who));
        unseen.retain(|it| !seen.contains(&it.id));
        let lacks_creature = unseen.iter().any(|it| it.is_alive());
        let lacks_heap =
            unseen.iter().any(|it| matches!(world[it.archetype].kind, Kind::GroundItem(_)));
        self.tally.views_short_of_creatures += u64::from(lacks_creature);
        self.tally.views_short_of_heaps += u64::from(lacks_heap);
    }

    /// Every node has each door as the actor sees it, and nobody lives inside a closed one.
    fn errors_in_doors(&self, actor: &Actor) -> String {
        let (cluster, mut errors) = (&self.cluster, String::new());
        let space = cluster.setup.world.start.space;
        let is_there = cluster[actor.who].mirror.space() == Some(&cluster.setup.world[space].key);
        for door in cluster.setup.world[space].doors.iter().filter(|_| is_there) {
            let is_open = cluster[actor.who].sees_open(&door.key);
            let differs =
                |core: &ZoneCore| core.grid(space).is_walkable(door.area.first()) != is_open;
            let is_inside = |body: &&Body| {
                body.space == space
                    && body.is_alive()
                    && door.area.contains(body.cell_at(cluster.now_ms))
            };
            if cluster.zones.values().any(differs)
                || (!is_open && cluster.bodies().values().any(is_inside))
            {
                errors += &format!("character {} is wrong about {door:?}\n", actor.character);
            }
        }
        errors
    }

    fn spawners_are_full(&self) -> bool {
        let spawners = &self.cluster.setup.world.spawners;
        let bodies = || self.cluster.zones.values().flat_map(|core| core.owned());
        let is_shared = |it: &&Spawner| self.cluster.setup.world[it.patch.space].is_shared();
        spawners.iter().filter(is_shared).all(|spawner| {
            let alike = spawners.iter().filter(|other| other.monster == spawner.monster);
            let living =
                bodies().filter(|(body, _)| body.archetype == spawner.monster && body.is_alive());
            living.count() as u32 == alike.map(|other| other.count).sum::<u32>()
        })
    }

    /// The one timer is that of the checkpoints.
    fn is_idle(&self) -> bool {
        let mut nodes = self.cluster.zones.values().map(|core| core.stats());
        let mut gateways = self.cluster.gateways.values().map(|core| core.stats());
        self.store.roster.instances.is_empty()
            && nodes.all(|stats| (stats.players, stats.jobs_in_flight, stats.timers) == (0, 0, 1))
            && gateways.all(|stats| (stats.connections, stats.players) == (0, 0))
    }
}

fn is_same(seen: &Entity, body: &Body) -> bool {
    let public = seen.properties.iter().filter(|it| it.key < PropertyKey::Mana as u32);
    seen.motion == body.motion
        && public.count() == body.properties.all().len()
        && body.properties.all().iter().all(|it| seen.properties.contains(it))
}
