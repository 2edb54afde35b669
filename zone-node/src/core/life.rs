//! The node's own course: it gets ready, serves, drains, and ends.

use std::collections::BTreeMap;

use tessera_proto::{
    cluster::{Drain, job},
    stored::NodeReport,
};

use super::{Asker, NodeId, Output, ZoneCore};

/// A node that has had no gateway for this long, while others have, retires.
const UNREACHABLE_MS: u64 = 10_000;
/// A draining node waits this long for another to take a thing. Then it saves it and lets it go.
const HEIR_TIMEOUT_MS: u64 = 3000;
/// Once empty it stays a moment, to pass on the effects that were already on their way to it.
const FAREWELL_MS: u64 = 150;
const FAREWELL_MS_MAX: u64 = 2000;

#[derive(Default)]
pub struct Life {
    /// It has had links to all gateways, and to the peers that were ready.
    pub is_ready: bool,
    pub is_over: bool,
    unreachable_since_ms: Option<u64>,
    is_unreachable: bool,
    draining_since_ms: Option<u64>,
    empty_since_ms: Option<u64>,
}

impl Life {
    pub fn is_draining(&self) -> bool {
        self.draining_since_ms.is_some()
    }
}

impl ZoneCore {
    /// Whether `compare_links` could change anything.
    pub(super) fn is_unsure_of_links(&self) -> bool {
        !self.life.is_ready || self.gateways.is_empty() || self.life.unreachable_since_ms.is_some()
    }

    /// No node knows how many gateways there are, so it goes by how many the others have.
    pub(super) fn compare_links(&mut self, reports: &BTreeMap<NodeId, NodeReport>) {
        let others = reports.iter().filter(|&(&node, _)| node != self.node);
        let gateways = others.map(|(_, report)| report.gateways as usize).max().unwrap_or(0);
        // One that nobody can reach never gets ready, and must not hold up those that come after it.
        let is_awaited =
            |node| node != self.node && reports.get(&node).is_some_and(|it| it.is_ready);
        let has_peers =
            self.placement.staying().all(|node| !is_awaited(node) || self.is_linked(node));
        if !self.life.is_ready && has_peers && self.gateways.len() >= gateways {
            self.life.is_ready = true;
            self.beat();
        }

        let is_cut_off = self.gateways.is_empty() && gateways > 0;
        let life = &mut self.life;
        life.unreachable_since_ms =
            life.unreachable_since_ms.or(Some(self.now_ms)).filter(|_| is_cut_off);
        if life
            .unreachable_since_ms
            .is_some_and(|since_ms| since_ms + UNREACHABLE_MS <= self.now_ms)
            && !life.is_draining()
        {
            life.is_unreachable = true;
            self.start_draining();
        }
    }

    /// Whether players may be sent here, and would find the world as it should be.
    pub(super) fn is_serving(&self) -> bool {
        let has_zones = self.placement.holders().any(|holder| holder == Some(self.node));
        let is_spare = self.placement.staying().count() > self.zones.along_curve.len();
        self.life.is_ready
            && !self.life.is_draining()
            && (has_zones || is_spare)
            && self.herds_are_settled()
    }

    pub(super) fn start_draining(&mut self) {
        if !self.life.is_draining() {
            self.life.draining_since_ms = Some(self.now_ms);
            self.ask(Asker::Nobody, job::Kind::Drain(Drain { node: self.node }));
            self.hurry_beats();
        }
    }

    /// Whether this node is draining, and no longer waits for another to take what it has.
    pub(super) fn is_letting_go(&self) -> bool {
        let has_heir = self.placement.staying().any(|node| node != self.node);
        self.life
            .draining_since_ms
            .is_some_and(|since_ms| !has_heir || since_ms + HEIR_TIMEOUT_MS <= self.now_ms)
    }

    pub(super) fn end_if_drained(&mut self) {
        let is_empty = self.life.is_draining()
            && self.players.is_empty()
            && self.loading.is_empty()
            && self.ground.loot_in_flight == 0
            && self.herds_may_be_left()
            && (self.is_letting_go()
                || self.placement.holders().all(|holder| holder != Some(self.node)));
        self.life.empty_since_ms =
            self.life.empty_since_ms.or(Some(self.now_ms)).filter(|_| is_empty);
        let farewell_ms = if self.has_mail_under_way() { FAREWELL_MS_MAX } else { FAREWELL_MS };
        if self.life.empty_since_ms.is_some_and(|since_ms| since_ms + farewell_ms <= self.now_ms) {
            self.life.is_over = true;
            self.outbox.push(if self.life.is_unreachable {
                Output::Unreachable
            } else {
                Output::Stopped
            });
        }
    }

    pub(super) fn die(&mut self) {
        if !std::mem::replace(&mut self.life.is_over, true) {
            self.outbox.push(Output::Dead);
        }
    }
}
