//! The world as its owners have it, found by brute force.

use std::collections::{BTreeMap, BTreeSet};

use tessera_proto::client::{PropertyKey, property::Value};
use tessera_rules::boundary::Body;
use tessera_world::{Kind, Motion, Point, SUBCELLS_PER_CELL};

use crate::{Cluster, Who};

impl Cluster {
    /// Every entity. While a hand-off's answer is on its way, its frozen source has it too.
    pub fn bodies(&self) -> BTreeMap<u64, &Body> {
        let mut copies = Vec::from_iter(self.zones.values().flat_map(|core| core.owned()));
        copies.sort_by_key(|(_, epoch)| *epoch);
        copies.into_iter().map(|(body, _)| (body.id, body)).collect()
    }

    /// The nodes that have the entity as their own, each with its epoch.
    pub fn owners_of(&self, entity: u64) -> Vec<(u64, u64)> {
        let copies = self.zones.iter().flat_map(|(&node, core)| {
            core.owned().map(move |(body, epoch)| (body.id, node, epoch))
        });
        copies.filter(|(id, ..)| *id == entity).map(|(_, node, epoch)| (node, epoch)).collect()
    }

    /// The entities within the player's view range, widened by `slack` subcells, and not hidden
    /// from it. The view cap applies apart to creatures, arrows, loot and other heaps. Past it, the
    /// nearest.
    pub fn scan(&self, who: Who, time_ms: u64, slack: i32) -> BTreeSet<u64> {
        let bodies = self.bodies();
        let me = bodies[&self.entity_of(who)];
        let range =
            i32::from(self.setup.world[me.space].view_range_cells) * SUBCELLS_PER_CELL + slack;
        let centre = me.motion.position_at(time_ms);
        let seen = bodies.values().filter(|body| {
            body.space == me.space && body.motion.position_at(time_ms).reach(centre) as i32 <= range
        });
        let mut by_kind = BTreeMap::<_, Vec<_>>::new();
        for body in seen.filter(|body| body.id != me.id && !is_hidden_from(me, body)) {
            let is_earned = body.properties.integer(PropertyKey::ReservedFor) != 0;
            // Of two that are equally near, the newer heap is seen, and otherwise the lower id.
            let (kind, tie) = match self.setup.world[body.archetype].kind {
                Kind::Class(_) | Kind::Monster(_) => ("creature", body.id),
                Kind::Projectile(_) => ("arrow", body.id),
                Kind::GroundItem(_) if is_earned => ("loot", u64::MAX - body.id),
                Kind::GroundItem(_) => ("litter", u64::MAX - body.id),
            };
            let Point { x, y } = body.motion.position_at(time_ms);
            let distance = i64::from(x - centre.x).pow(2) + i64::from(y - centre.y).pow(2);
            by_kind.entry(kind).or_default().push((distance, tie, body.id));
        }
        let cap = usize::from(self.setup.world[me.space].view_cap);
        let nearest = by_kind.into_values().flat_map(|mut all| {
            all.sort_unstable();
            all.into_iter().take(cap).map(|(.., id)| id)
        });
        nearest.chain([me.id]).collect()
    }

    pub fn view_of(&self, who: Who) -> BTreeSet<u64> {
        self[who].mirror.entities().map(|entity| entity.id).collect()
    }

    /// The player sees exactly what is in range, each as its owner has it. For a world at rest.
    #[track_caller]
    pub fn assert_true_view(&self, who: Who) {
        let bodies = self.bodies();
        let truth: BTreeMap<u64, &Motion> = self
            .scan(who, self.now_ms, 0)
            .into_iter()
            .map(|id| (id, &bodies[&id].motion))
            .collect();
        let seen: BTreeMap<u64, &Motion> =
            self[who].mirror.entities().map(|entity| (entity.id, &entity.motion)).collect();
        assert_eq!(seen, truth, "seed {}", self.setup.seed);
        for entity in self[who].mirror.entities() {
            let public =
                entity.properties.iter().filter(|property| property.key < PropertyKey::Mana as u32);
            let mut public = Vec::from_iter(public.cloned());
            public.sort_by_key(|property| property.key);
            assert_eq!(public, bodies[&entity.id].properties.all(), "seed {}", self.setup.seed);
        }
    }
}

/// By the protocol's words, and not by the server's own code, which this is to check.
pub fn is_hidden_from(player: &Body, other: &Body) -> bool {
    let has = |body: &Body, key| body.properties.get(key) == Some(&Value::Flag(true));
    let party = |body: &Body| body.properties.integer(PropertyKey::Party);
    let is_close = other.id == player.id
        || party(player) != 0 && party(player) == party(other)
        || other.properties.get(PropertyKey::Owner) == Some(&Value::Entity(player.id));
    has(other, PropertyKey::Hidden) && !has(player, PropertyKey::SeesHidden) && !is_close
}
