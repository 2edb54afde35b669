//! The node's own course: it gets ready, serves, drains, and ends.

use std::{collections::BTreeMap, mem};

use tessera_proto::{
    cluster::{Drain, job},
    stored::NodeReport,
};

use super::ZoneCore;
use crate::core::{
    io::{NodeId, Output},
    ownership::Context,
    store::Asker,
};

/// A node that has had no gateway for this long, while other nodes have, retires.
const UNREACHABLE_MS: u64 = 10_000;
/// An empty node stays this long, to pass on the effects that were already on their way to it.
const FAREWELL_MS: u64 = 150;
/// The same, while its mail has yet to be acknowledged.
const FAREWELL_MS_MAX: u64 = 2000;

#[derive(Default)]
pub struct Lifecycle {
    is_ready: bool,
    is_over: bool,
    unreachable_since_ms: Option<u64>,
    /// It drains because no gateway can reach it.
    is_unreachable: bool,
    empty_since_ms: Option<u64>,
}

impl Lifecycle {
    /// Whether the node has had links to all gateways, and to the peers that were ready.
    pub fn is_ready(&self) -> bool {
        self.is_ready
    }

    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Whether `compare_links` could change anything.
    pub fn is_unsure_of_links(&self, cx: &Context) -> bool {
        !self.is_ready || cx.gateways.linked().is_empty() || self.unreachable_since_ms.is_some()
    }
}

impl ZoneCore {
    /// No node knows how many gateways there are, so it goes by how many the other nodes have.
    pub(super) fn compare_links(&mut self, reports: &BTreeMap<NodeId, NodeReport>) {
        let (me, now_ms, linked) =
            (self.cx.node(), self.cx.now_ms(), self.cx.gateways.linked().len());
        let others = reports.iter().filter(|&(&node, _)| node != me);
        let gateways = others.map(|(_, report)| report.gateways as usize).max().unwrap_or(0);
        // A node that nobody can reach never gets ready, and must not hold up those that come after it.
        let is_awaited = |node| node != me && reports.get(&node).is_some_and(|it| it.is_ready);
        let is_linked = |node| !is_awaited(node) || self.cx.peers.is_linked(node);
        let has_peers = self.cx.membership.placement().staying().all(is_linked);
        if !self.lifecycle.is_ready && has_peers && linked >= gateways {
            self.lifecycle.is_ready = true;
            self.beat();
        }

        let since_ms = &mut self.lifecycle.unreachable_since_ms;
        if has_held_for(since_ms, linked == 0 && gateways > 0, now_ms, UNREACHABLE_MS)
            && !self.cx.membership.is_draining()
        {
            self.lifecycle.is_unreachable = true;
            self.start_draining();
        }
    }

    /// Whether players may be sent here, and would find the world as it should be.
    pub(super) fn is_serving(&self) -> bool {
        let membership = &self.cx.membership;
        self.lifecycle.is_ready
            && !membership.is_draining()
            && (membership.zone_count() > 0 || membership.has_spare_nodes())
            && self.spawn_groups.match_placement(&self.cx)
    }

    pub(super) fn start_draining(&mut self) {
        let (now_ms, cx) = (self.cx.now_ms(), &mut self.cx);
        if !cx.membership.is_draining() {
            cx.membership.start_draining(now_ms);
            cx.jobs.ask(Asker::Nobody, job::Kind::Drain(Drain { node: cx.node() }));
            self.heartbeats.hurry(now_ms);
        }
    }

    pub(super) fn end_if_drained(&mut self) {
        let is_empty = self.cx.membership.is_draining() && self.has_nothing_to_lose();
        let farewell_ms =
            if self.cx.peers.has_mail_under_way() { FAREWELL_MS_MAX } else { FAREWELL_MS };
        if has_held_for(&mut self.lifecycle.empty_since_ms, is_empty, self.cx.now_ms(), farewell_ms)
        {
            self.end(if self.lifecycle.is_unreachable {
                Output::Unreachable
            } else {
                Output::Stopped
            });
        }
    }

    pub(super) fn die(&mut self) {
        self.end(Output::Dead);
    }

    fn end(&mut self, reason: Output) {
        if !mem::replace(&mut self.lifecycle.is_over, true) {
            self.flush_closed_batches();
            self.outputs.push_back(reason);
        }
    }

    fn has_nothing_to_lose(&self) -> bool {
        let Self { cx, spawn_groups, .. } = self;
        let is_letting_go = cx.membership.is_letting_go(cx.now_ms());
        let may_abandon_groups =
            is_letting_go && !self.heartbeats.is_saving() && spawn_groups.may_be_abandoned(cx);
        self.players.is_empty()
            && cx.world_transactions.is_empty()
            && !cx.jobs.has_loot_in_flight()
            && (spawn_groups.is_empty() || may_abandon_groups)
            && (is_letting_go || (cx.membership.zone_count() == 0 && cx.spawns.is_empty()))
    }
}

/// Keeps in `since_ms` since when a condition has held without a break, and says whether that is long enough.
fn has_held_for(since_ms: &mut Option<u64>, holds: bool, now_ms: u64, duration_ms: u64) -> bool {
    *since_ms = holds.then(|| since_ms.unwrap_or(now_ms));
    since_ms.is_some_and(|since_ms| since_ms + duration_ms <= now_ms)
}
