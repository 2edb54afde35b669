//! Links to other zone nodes: what each peer has said of itself, and the mail both ways.

mod showing;

use std::mem;

use rustc_hash::FxHashSet;
use tessera_proto::cluster::{PeerBatch, PeerStatus, ghost_change::Kind as Change, mail};
use tessera_rules::boundary::EntityId;

use super::{
    GatewayId, NodeId, ZoneCore,
    mailbox::Mailbox,
    sectors::{PerSector, SectorId},
};

#[derive(Default)]
pub struct Peer {
    pub link: Option<Link>,
    pub mailbox: Mailbox,
}

/// What one link has carried. The next starts from nothing.
pub struct Link {
    wanted: PerSector<bool>,
    /// Sectors that have become wanted or unwanted since the last tick.
    reconsidered: Vec<SectorId>,
    /// Own entities that the peer may hold a ghost of.
    shown: FxHashSet<EntityId>,
    told: Option<PeerStatus>,
    /// The peer's.
    status: PeerStatus,
    /// The peer's too. While it is not this node's, no interest or ghost is taken from it.
    edition: u64,
}

impl ZoneCore {
    pub(super) fn link_peer(&mut self, node: NodeId) {
        if self.placement.is_dead(node) {
            return;
        }
        if !self.life.is_ready {
            self.hurry_beats();
        }
        let peer = self.peers.entry(node).or_default();
        let wanted = self.scene.sectors.table();
        peer.link = Some(Link {
            wanted,
            reconsidered: Vec::new(),
            shown: FxHashSet::default(),
            told: None,
            status: PeerStatus::default(),
            edition: self.edition,
        });
        let batch = self.outbox.peer(node);
        batch.interests = self.interests.announced(&self.scene.sectors);
        batch.mail.extend(peer.mailbox.unacknowledged().cloned());
    }

    pub(super) fn unlink_peer(&mut self, node: NodeId) {
        self.watch.link_down(node);
        if self.peers.get_mut(&node).and_then(|peer| peer.link.take()).is_some() {
            self.doubt_ghosts_from(node);
        }
    }

    fn doubt_ghosts_from(&mut self, node: NodeId) {
        for slot in self.ghosts_from(node) {
            self.await_owner(slot, node, self.scene[slot].epoch);
        }
    }

    /// After this node's own reload. The peers that have had theirs answer with their interests.
    pub(super) fn restart_links(&mut self) {
        for (node, link) in links(&mut self.peers) {
            link.restart(&self.scene);
            self.outbox.peer(node);
        }
    }

    /// A peer that has reloaded knows neither what this node wants nor what it has shown.
    fn note_edition(&mut self, node: NodeId, edition: u64) {
        let link = self.peers.get_mut(&node).and_then(|peer| peer.link.as_mut());
        let Some(link) = link.filter(|link| link.edition != edition) else { return };
        link.edition = edition;
        link.restart(&self.scene);
        self.doubt_ghosts_from(node);
        if edition == self.edition {
            self.outbox.peer(node).interests.extend(self.interests.announced(&self.scene.sectors));
        }
    }

    pub(super) fn forget_dead_peers(&mut self) {
        let dead: Vec<_> =
            self.peers.extract_if(.., |&node, _| self.placement.is_dead(node)).collect();
        for (node, _) in dead {
            self.journal.forget(node, self.now_ms);
            for slot in self.ghosts_from(node) {
                self.remove_body(slot, true);
            }
        }
    }

    pub(super) fn is_linked(&self, node: NodeId) -> bool {
        self.peers.get(&node).is_some_and(|peer| peer.link.is_some())
    }

    /// Whether the node knows its zones, has its ghosts, and can reach the client's gateway.
    pub(super) fn may_hand_to(&self, node: NodeId, gateway: Option<GatewayId>) -> bool {
        let link = self.peers.get(&node).and_then(|peer| peer.link.as_ref());
        let is_fit = |Link { status, edition, .. }: &Link| {
            status.roster_version >= self.placement.version()
                && *edition == self.edition
                && gateway.is_none_or(|gateway| status.gateways.contains(&gateway))
        };
        self.next_edition.is_none() && !self.placement.is_draining(node) && link.is_some_and(is_fit)
    }

    pub(super) fn has_mail_under_way(&self) -> bool {
        self.peers.values().any(|peer| peer.mailbox.unacknowledged().next().is_some())
    }

    /// To be called after the interests that go with the roster have been sent.
    pub(super) fn tell_status(&mut self, even_if_told: bool) {
        let status = Some(PeerStatus {
            roster_version: self.placement.version(),
            gateways: self.gateways.iter().copied().collect(),
        });
        for (node, link) in
            links(&mut self.peers).filter(|(_, link)| even_if_told || link.told != status)
        {
            link.told.clone_from(&status);
            self.outbox.peer(node).status.clone_from(&status);
        }
    }

    pub(super) fn receive_from_peer(&mut self, node: NodeId, mut batch: PeerBatch) {
        self.note_edition(node, batch.edition);
        if batch.edition != self.edition {
            (batch.interests, batch.ghosts) = Default::default();
        }
        let Some(Peer { link: Some(link), mailbox }) = self.peers.get_mut(&node) else { return };
        self.watch.heard(self.now_ms, node);
        link.status = batch.status.unwrap_or(mem::take(&mut link.status));
        let is_behind = self.placement.version() < link.status.roster_version;
        batch.interests.into_iter().for_each(|interest| link.take_interest(interest));
        mailbox.acknowledge(batch.mail_received);
        let has_mail = !batch.mail.is_empty();
        let mail: Vec<_> =
            batch.mail.into_iter().filter_map(|mail| mailbox.receive(mail)).collect();
        if has_mail {
            self.outbox.peer(node).mail_received = mailbox.last_received();
        }
        // An event is told while its entity is there: after it has come, and before it goes.
        let (states, removals): (Vec<_>, Vec<_>) = batch
            .ghosts
            .into_iter()
            .partition(|change| matches!(change.kind, Some(Change::State(_))));
        states.into_iter().for_each(|change| self.receive_ghost(node, change));
        batch.events.into_iter().for_each(|event| self.receive_event(node, event));
        removals.into_iter().for_each(|change| self.receive_ghost(node, change));
        for message in mail {
            match message {
                mail::Kind::Arrival(arrival) => {
                    self.trace_admission(arrival.character, arrival.trace);
                    self.expect_arrival(arrival.character, arrival.entity)
                }
                mail::Kind::Effect(effect) => self.effects.push_back(effect),
                mail::Kind::SpawnGroup(arrival) => self.expect_herd(arrival),
                mail::Kind::Changes(changes) => self.apply_early(changes),
                mail::Kind::Retreat(retreat) => self.retreats.note(self.now_ms, retreat),
            }
        }
        if is_behind {
            self.beat();
        }
    }

    /// For news that a heartbeat would bring anyway, only later.
    pub(super) fn post_to_all(&mut self, message: &mail::Kind) {
        for node in Vec::from_iter(links(&mut self.peers).map(|(node, _)| node)) {
            self.post(node, message.clone());
        }
    }

    pub(super) fn post(&mut self, node: NodeId, message: mail::Kind) {
        if self.placement.is_dead(node) {
            return;
        }
        let peer = self.peers.entry(node).or_default();
        self.tally.dropped_mail += u64::from(peer.mailbox.is_full());
        let mail = peer.mailbox.post(message);
        if peer.link.is_some() {
            self.outbox.peer(node).mail.push(mail.clone());
        }
    }
}

fn links<'a>(
    peers: impl IntoIterator<Item = (&'a NodeId, &'a mut Peer)>,
) -> impl Iterator<Item = (NodeId, &'a mut Link)> {
    peers.into_iter().filter_map(|(&node, peer)| Some((node, peer.link.as_mut()?)))
}
