//! The links between processes. One breaks when it is cut or has long been silent, each end finds
//! that out by itself, and then it is dialled again. Rosters are polled.

use std::collections::BTreeMap;

use super::Simulation;
use crate::{Cluster, Host, Message};

/// Keep-alive gives up on a link that has carried nothing one way for this long.
pub const KEEP_ALIVE_MS: u64 = 5000;
/// The mean ticks between attempts. Each tick has the same chance.
const TICKS_PER_DIAL: u32 = 3;
const TICKS_PER_POLL: u32 = 20;

enum Link {
    Up {
        heard_ms: u64,
    },
    /// The ends that have yet to find out, each with the time at which it will.
    Broken {
        unaware: Vec<(Host, u64)>,
    },
}

/// Each by its ends, in order: so the second is a zone node.
pub struct Links(BTreeMap<(Host, Host), Link>);

impl Links {
    pub fn all_up(cluster: &Cluster) -> Self {
        Self(
            pairs(cluster)
                .into_iter()
                .map(|ends| (ends, Link::Up { heard_ms: cluster.now_ms }))
                .collect(),
        )
    }

    pub fn is_broken(&self, from: Host, to: Host) -> bool {
        matches!(self.0.get(&(from.min(to), from.max(to))), Some(Link::Broken { .. }))
    }

    /// Even one to a process that has ended.
    pub fn is_any_broken(&self) -> bool {
        self.0.values().any(|link| matches!(link, Link::Broken { .. }))
    }

    pub fn are_all_up(&self, cluster: &Cluster) -> bool {
        pairs(cluster).iter().all(|ends| matches!(self.0.get(ends), Some(Link::Up { .. })))
    }
}

/// The running processes that want a link.
pub fn pairs(cluster: &Cluster) -> Vec<(Host, Host)> {
    let hosts = cluster.processes();
    let all = hosts.iter().flat_map(|&one| hosts.iter().map(move |&other| (one, other)));
    all.filter(|(one, other)| one < other && matches!(other, Host::Zone(_))).collect()
}

impl Simulation {
    pub(super) fn keep_links(&mut self) {
        let (now_ms, cluster) = (self.cluster.now_ms, &mut self.cluster);
        let is_clear = |cluster: &Cluster, one, other| {
            cluster.network.is_open(one, other) && cluster.network.is_open(other, one)
        };
        self.links.0.retain(|&(one, other), link| match link {
            Link::Up { heard_ms } => {
                if is_clear(cluster, one, other) {
                    *heard_ms = now_ms;
                } else if *heard_ms + KEEP_ALIVE_MS <= now_ms {
                    *link = Link::Broken { unaware: vec![(one, now_ms), (other, now_ms)] };
                }
                true
            }
            Link::Broken { unaware } => {
                unaware.retain(|&(end, due_ms)| {
                    let finds_out = due_ms <= now_ms && !cluster.network.is_paused(end);
                    let far_end = if end == one { other } else { one };
                    if finds_out {
                        cluster.deliver(far_end, end, Message::link_down(far_end, end));
                    }
                    !finds_out
                });
                cluster.network.cut(one, other);
                !unaware.is_empty()
            }
        });
        for ends @ (one, other) in pairs(cluster) {
            if let Host::Zone(node) = other
                && !self.links.0.contains_key(&ends)
                && is_clear(cluster, one, other)
                && self.rng.u32(..TICKS_PER_DIAL) == 0
            {
                cluster.link(one, node);
                self.links.0.insert(ends, Link::Up { heard_ms: now_ms });
            }
        }
        for host in cluster.processes() {
            if self.rng.u32(..TICKS_PER_POLL) == 0 && !self.store.is_away(now_ms) {
                cluster.send(
                    Host::Database,
                    host,
                    Message::roster(host, self.store.roster.clone()),
                );
            }
        }
    }

    /// Each end finds out within `notice_ms`.
    pub(super) fn break_link(&mut self, ends: (Host, Host), notice_ms: u64) {
        if let Some(link @ Link::Up { .. }) = self.links.0.get_mut(&ends) {
            let unaware =
                [ends.0, ends.1].map(|end| (end, self.cluster.now_ms + self.rng.u64(..=notice_ms)));
            *link = Link::Broken { unaware: unaware.into() };
        }
    }

    pub(super) fn break_links_of(&mut self, host: Host, notice_ms: u64) {
        let theirs = self.links.0.keys().filter(|(one, other)| [one, other].contains(&&host));
        Vec::from_iter(theirs.copied())
            .into_iter()
            .for_each(|ends| self.break_link(ends, notice_ms));
    }
}
