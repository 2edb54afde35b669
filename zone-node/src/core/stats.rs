//! What the core tells of itself. It only counts; the shell publishes.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, VecDeque},
};

use tessera_proto::cluster::{RecentHandOff, ZonePlayers};
use tessera_rules::boundary::CharacterId;
use tessera_runtime::metrics::QueueStats;

use super::{NodeId, ZoneCore, effects, ground, mailbox, variables, work_queue};

/// These keep a node's entry in the registry small, since every process reads it each second.
const RECENT_HAND_OFFS_MAX: usize = 8;
const ZONES_LISTED_MAX: usize = 256;

#[derive(Default)]
pub struct Tally {
    pub hand_offs: u64,
    recent_hand_offs: VecDeque<RecentHandOff>,
    pub dropped_mail: u64,
    pub dropped_effects: u64,
    pub dropped_loot: u64,
    pub refused_deals: u64,
    pub refused_swaps: u64,
    pub refused_walks: u64,
    pub throttled_commands: u64,
    pub script_errors: u64,
}

impl ZoneCore {
    pub(super) fn count_hand_off(&mut self, character: CharacterId, to: NodeId) {
        self.tally.hand_offs += 1;
        let recent = &mut self.tally.recent_hand_offs;
        if recent.len() == RECENT_HAND_OFFS_MAX {
            recent.pop_front();
        }
        recent.push_back(RecentHandOff { time_ms: self.now_ms, character, from: self.node, to });
    }

    pub fn recent_hand_offs(&self) -> Vec<RecentHandOff> {
        self.tally.recent_hand_offs.iter().copied().collect()
    }

    /// The busiest first. It looks at every player, as `queues` does.
    pub fn zone_players(&self) -> Vec<ZonePlayers> {
        let mut counts = BTreeMap::new();
        for player in self.players.values() {
            let zone = self.scene[player.slot].zone(&self.world);
            *counts.entry(zone).or_insert(0) += 1;
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|&(_, players)| Reverse(players));
        let listed = counts.into_iter().take(ZONES_LISTED_MAX).map(|(zone, players)| ZonePlayers {
            space: self.world[zone.space].key.clone(),
            zone: zone.index,
            players,
        });
        listed.collect()
    }

    /// The clients that have more in range than they are shown.
    pub fn capped_views(&self) -> usize {
        let clients = self.players.values().filter_map(|player| player.client.as_ref());
        clients.filter(|client| client.view.is_capped()).count()
    }

    pub fn queues(&self) -> [QueueStats; 5] {
        let tally = &self.tally;
        let mail = self.peers.values().map(|peer| peer.mailbox.unacknowledged().count());
        let effects = self.held_effects.values().map(Vec::len);
        let deals = self.players.values().map(|player| player.queue.transactions());
        let loot = [self.ground.loot_in_flight];
        [
            QueueStats::fullest("mail", mail, mailbox::UNACKNOWLEDGED_MAX, tally.dropped_mail),
            QueueStats::fullest("held_effects", effects, effects::HELD_MAX, tally.dropped_effects),
            QueueStats::fullest("deals", deals, work_queue::TRANSACTIONS_MAX, tally.refused_deals),
            QueueStats::fullest("loot", loot, ground::LOOT_IN_FLIGHT_MAX, tally.dropped_loot),
            QueueStats::fullest(
                "swaps",
                self.variables.swaps_in_flight(),
                variables::SWAPS_MAX,
                tally.refused_swaps,
            ),
        ]
    }
}
