//! Named channels. Every node gets every publication, and offers it to those of its own players that
//! are in the channel. So a publication costs its sender one message for each node, however many
//! members there are.
//!
//! Publications are numbered by their node and kept for a moment, so that a player that is handed
//! off misses none and gets none twice.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use tessera_proto::{cluster::NumberedPublication, game::Publication};
use tessera_rules::boundary::CharacterId;
use tessera_runtime::metrics::QueueStats;

use super::io::NodeId;

/// A hand-off that takes longer loses what was published before.
const KEPT_MS: u64 = 2000;
/// A node that has published nothing for this long is forgotten. By then no other node still keeps
/// its publications, even if it got them late.
const SILENCE_MS: u64 = 60_000;
/// Of this node's own, in one tick. Later ones are dropped.
const PER_TICK_MAX: usize = 4096;

/// By node, the number of its last publication that a player has been offered.
pub type Heard = BTreeMap<NodeId, u64>;

#[derive(Default)]
pub struct Channels {
    members: BTreeMap<String, BTreeSet<CharacterId>>,
    /// Those that have yet to be offered, with their nodes.
    fresh: Vec<(NodeId, NumberedPublication)>,
    /// Those that have been, with the time.
    kept: VecDeque<(NodeId, NumberedPublication, u64)>,
    /// By node: the number of its last that was offered, and when that was.
    offered: BTreeMap<NodeId, (u64, u64)>,
    /// The players that have just been handed off, and may be ahead of this node or behind it.
    arrivals: BTreeMap<CharacterId, Arrival>,
    last_number: u64,
    published_in_tick: usize,
    dropped: u64,
}

pub struct Due {
    pub publication: Publication,
    /// Under which it was published.
    pub placement_version: u64,
    pub hearers: Vec<CharacterId>,
}

struct Arrival {
    heard: Heard,
    until_ms: u64,
    /// It has yet to be offered what is kept.
    is_new: bool,
}

impl Channels {
    pub fn join(&mut self, channel: String, character: CharacterId) {
        self.members.entry(channel).or_default().insert(character);
    }

    pub fn leave(&mut self, channel: &str, character: CharacterId) {
        if let Some(members) = self.members.get_mut(channel)
            && members.remove(&character)
            && members.is_empty()
        {
            self.members.remove(channel);
        }
    }

    /// Takes one of this node's, and gives it as the other nodes are to get it. None if it is dropped.
    pub fn publish(
        &mut self,
        node: NodeId,
        publication: Publication,
        placement_version: u64,
    ) -> Option<NumberedPublication> {
        if self.published_in_tick == PER_TICK_MAX {
            self.dropped += 1;
            return None;
        }
        (self.published_in_tick, self.last_number) =
            (self.published_in_tick + 1, self.last_number + 1);
        let numbered = NumberedPublication {
            number: self.last_number,
            publication: Some(publication),
            placement_version,
        };
        self.receive(node, numbered.clone());
        Some(numbered)
    }

    pub fn receive(&mut self, node: NodeId, publication: NumberedPublication) {
        self.fresh.push((node, publication));
    }

    /// For a hand-off: what the player has been offered so far.
    pub fn depart(&mut self, character: CharacterId) -> Heard {
        let mut heard = self.arrivals.remove(&character).map(|it| it.heard).unwrap_or_default();
        catch_up(&mut heard, &self.offered);
        heard
    }

    pub fn arrive(&mut self, character: CharacterId, heard: Heard, now_ms: u64) {
        self.arrivals
            .insert(character, Arrival { heard, until_ms: now_ms + SILENCE_MS, is_new: true });
    }

    /// Once a tick. Gives what is due, in order.
    pub fn take_due(&mut self, now_ms: u64) -> Vec<Due> {
        let Self { members, fresh, kept, offered, arrivals, .. } = self;
        let first_fresh = kept.len();
        for (node, numbered) in fresh.drain(..) {
            offered.insert(node, (numbered.number, now_ms));
            kept.push_back((node, numbered, now_ms));
        }
        let mut due = Vec::new();
        let first = if arrivals.values().any(|it| it.is_new) { 0 } else { first_fresh };
        for (place, (node, NumberedPublication { number, publication, placement_version }, _)) in
            kept.iter().enumerate().skip(first)
        {
            let Some(publication) = publication else { continue };
            let Some(members) = members.get(&publication.channel) else { continue };
            let lacks = |it: &Arrival| it.heard.get(node).is_none_or(|last| last < number);
            let settled = members.iter().filter(|it| !arrivals.contains_key(it));
            let arrived =
                arrivals.iter().filter(|&(it, arrival)| lacks(arrival) && members.contains(it));
            let mut hearers = Vec::from_iter(arrived.map(|(&it, _)| it));
            if place >= first_fresh {
                hearers.extend(settled);
            }
            if !hearers.is_empty() {
                due.push(Due {
                    publication: publication.clone(),
                    placement_version: *placement_version,
                    hearers,
                });
            }
        }
        for arrival in arrivals.values_mut() {
            catch_up(&mut arrival.heard, offered);
            arrival.is_new = false;
        }
        self.end_tick(now_ms);
        due
    }

    pub fn queue(&self) -> QueueStats {
        QueueStats::fullest("publications", [self.published_in_tick], PER_TICK_MAX, self.dropped)
    }

    fn end_tick(&mut self, now_ms: u64) {
        self.published_in_tick = 0;
        while self.kept.pop_front_if(|(.., time_ms)| *time_ms + KEPT_MS <= now_ms).is_some() {}
        self.offered.retain(|_, (_, time_ms)| now_ms < *time_ms + SILENCE_MS);
        // A link may bring late what an arrival has already heard on its last node.
        let is_ahead =
            |(node, heard): (&NodeId, &u64)| self.offered.get(node).is_none_or(|it| it.0 < *heard);
        self.arrivals.retain(|_, it| now_ms < it.until_ms && it.heard.iter().any(is_ahead));
    }
}

/// Raises `heard` to all that this node has offered.
fn catch_up(heard: &mut Heard, offered: &BTreeMap<NodeId, (u64, u64)>) {
    for (&node, &(number, _)) in offered {
        heard.entry(node).and_modify(|last| *last = number.max(*last)).or_insert(number);
    }
}
