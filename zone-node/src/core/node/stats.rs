//! What the core tells of itself: figures, spans, and the truth that tests check clients against. It
//! only counts and records. The shell publishes.

use std::{cmp::Reverse, collections::BTreeMap, mem};

use tessera_proto::cluster::{RecentHandOff, ZonePlayers};
use tessera_rules::boundary::Body;
use tessera_runtime::{
    metrics::QueueStats,
    trace::{Span, Tracer},
};
use tessera_world::{Grid, SpaceId, World};

use super::ZoneCore;
use crate::core::{io::Stats, ownership::Work};

/// This keeps a node's entry in the registry small, since every process reads it each second.
const ZONES_LISTED_MAX: usize = 256;

impl ZoneCore {
    pub fn stats(&self) -> Stats {
        let (cx, counts) = (&self.cx, &self.cx.counts);
        Stats {
            is_serving: self.is_serving(),
            is_draining: cx.membership.is_draining(),
            zones: cx.membership.zone_count(),
            players: self.players.len(),
            monsters: cx.simulation.monster_count(),
            ghosts: cx.scene().ghosts(),
            peers: cx.peers.link_count(),
            timers: cx.timer_count(),
            jobs_in_flight: cx.jobs.askers().len(),
            hand_offs: self.players.hand_offs().committed(),
            load_level: self.load.level(),
            deferred_updates: counts.deferred_updates,
            edition: self.edition,
            script_errors: counts.script_errors,
            refused_walks: cx.simulation.refused_walks(),
            throttled_commands: counts.throttled_commands,
        }
    }

    pub fn recent_hand_offs(&self) -> Vec<RecentHandOff> {
        self.players.hand_offs().recent()
    }

    /// The busiest zones first. It looks at every player, as `capped_views` and `queues` do.
    pub fn zone_players(&self) -> Vec<ZonePlayers> {
        let mut counts = BTreeMap::new();
        self.players
            .zones(&self.cx.simulation)
            .for_each(|zone| *counts.entry(zone).or_insert(0) += 1);
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, players)| Reverse(players));
        let listed = counts.into_iter().take(ZONES_LISTED_MAX).map(|(zone, players)| ZonePlayers {
            space: self.world()[zone.space].key.clone(),
            zone: zone.index,
            players,
        });
        listed.collect()
    }

    /// The clients that have more entities in range than they are shown.
    pub fn capped_views(&self) -> usize {
        self.players.capped_views()
    }

    pub fn queues(&self) -> [QueueStats; 6] {
        let cx = &self.cx;
        [
            cx.peers.mail_queue(),
            cx.effects.held_queue(),
            self.players.transaction_queue(cx),
            cx.jobs.loot_queue(),
            cx.world_transactions.queue(),
            cx.channels.queue(),
        ]
    }

    pub fn tracer(&mut self) -> &mut Tracer<Work> {
        &mut self.cx.tracer
    }

    /// Gives the spans whose work is over. To be called after each event and tick, if the tracer is on.
    pub fn poll_spans(&mut self) -> Vec<Span> {
        let mut tracer = mem::take(&mut self.cx.tracer);
        let spans = tracer.collect(|&work, span| {
            let is_over = !self.players.is_busy_with(&self.cx, work);
            // Only now is it known where the character stands.
            if is_over && let Work::Admission(character) = work {
                self.players.describe(&self.cx, character, span);
            }
            is_over
        });
        self.cx.tracer = tracer;
        spans
    }

    /// The entities that this node owns, each with its epoch.
    pub fn owned(&self) -> impl Iterator<Item = (&Body, u64)> {
        let owned = self.cx.scene().iter().filter(|(_, entity)| entity.is_owned());
        owned.map(|(slot, entity)| (&entity.body, self.cx.ghosts.epoch_of(slot)))
    }

    /// Whether the character's last save is under way.
    pub fn is_leaving(&self, character: u64) -> bool {
        self.players.is_leaving(character)
    }

    /// The world of the edition that it runs.
    pub fn world(&self) -> &World {
        self.cx.world()
    }

    /// With the doors as this node has them.
    pub fn grid(&self, space: SpaceId) -> &Grid {
        self.cx.simulation.doors().grid(space)
    }
}
