//! The other zone nodes: the link to each, the mail both ways, and the ghosts that each side holds.

mod ghosts;
mod interest;
mod link;
mod mailbox;
mod showing;

use std::{collections::BTreeMap, mem};

use tessera_proto::cluster::{GhostChange, GhostEvent, PeerBatch, PeerStatus, mail};
use tessera_runtime::metrics::QueueStats;
use tessera_world::SpaceId;

pub use self::ghosts::Ghosts;
use self::{interest::Interests, link::Link, mailbox::Mailbox};
use super::{
    io::{GatewayId, NodeId},
    placement::Membership,
    simulation::Simulation,
    zone::ZoneId,
};

/// A batch is cut here, to stay well within what a link carries.
const GHOSTS_PER_BATCH: usize = 4096;

pub struct Peers {
    peers: BTreeMap<NodeId, Peer>,
    interests: Interests,
    outbox: Outbox,
    dropped_mail: u64,
}

#[derive(Default)]
struct Peer {
    link: Option<Link>,
    mailbox: Mailbox,
}

/// Gathers what one event or tick has to say into one batch for each peer.
struct Outbox {
    /// The edition that this node runs. Every batch names it.
    edition: u64,
    open: BTreeMap<NodeId, PeerBatch>,
    closed: Vec<(NodeId, PeerBatch)>,
}

/// The parts of a peer's batch that concern the rest of the node.
pub struct PeerNews {
    pub roster_version: u64,
    pub ghosts: Vec<GhostChange>,
    pub events: Vec<GhostEvent>,
    /// Without repeats.
    pub mail: Vec<mail::Kind>,
}

impl Outbox {
    fn to(&mut self, node: NodeId) -> &mut PeerBatch {
        let batch = self.open.entry(node).or_default();
        if batch.ghosts.len() >= GHOSTS_PER_BATCH {
            self.closed.push((node, mem::take(batch)));
        }
        batch.edition = self.edition;
        batch
    }
}

impl Peers {
    pub fn new(simulation: &Simulation, edition: u64) -> Self {
        Self {
            peers: BTreeMap::new(),
            interests: Interests::new(&simulation.scene().sectors),
            outbox: Outbox { edition, open: BTreeMap::new(), closed: Vec::new() },
            dropped_mail: 0,
        }
    }

    /// After this node's reload. The peers that have had theirs answer with their interests.
    pub fn restart_links(&mut self, simulation: &Simulation, edition: u64) {
        let sectors = &simulation.scene().sectors;
        (self.interests, self.outbox.edition) = (Interests::new(sectors), edition);
        for (node, link) in links(&mut self.peers) {
            link.restart(sectors);
            self.outbox.to(node);
        }
    }

    pub fn link(&mut self, simulation: &Simulation, node: NodeId) {
        let (peer, sectors) = (self.peers.entry(node).or_default(), &simulation.scene().sectors);
        peer.link = Some(Link::new(sectors, self.outbox.edition));
        let batch = self.outbox.to(node);
        batch.interests = self.interests.announced(sectors);
        batch.mail.extend(peer.mailbox.unacknowledged().cloned());
    }

    /// Returns whether it was linked.
    pub fn unlink(&mut self, node: NodeId) -> bool {
        self.peers.get_mut(&node).and_then(|peer| peer.link.take()).is_some()
    }

    /// Returns the peers that it forgot.
    pub fn forget_dead(&mut self, membership: &Membership) -> Vec<NodeId> {
        let dead = self.peers.extract_if(.., |&node, _| membership.placement().is_dead(node));
        dead.map(|(node, _)| node).collect()
    }

    pub fn is_linked(&self, node: NodeId) -> bool {
        self.link_to(node).is_some()
    }

    pub fn link_count(&self) -> usize {
        self.peers.values().filter(|peer| peer.link.is_some()).count()
    }

    /// Whether the node has this roster and edition, and a link to the client's gateway.
    pub fn can_take(&self, node: NodeId, roster_version: u64, gateway: Option<GatewayId>) -> bool {
        self.link_to(node).is_some_and(|Link { status, edition, .. }| {
            status.roster_version >= roster_version
                && *edition == self.outbox.edition
                && gateway.is_none_or(|gateway| status.gateways.contains(&gateway))
        })
    }

    /// Notes which sectors of the spaces that `is_meant` picks overlap a zone of this node.
    pub fn mark_home(
        &mut self,
        simulation: &Simulation,
        membership: &Membership,
        is_meant: impl Fn(SpaceId) -> bool,
    ) {
        let sectors = &simulation.scene().sectors;
        for id in sectors.ids().filter(|id| is_meant(id.space)) {
            let mut zones = simulation.world()[id.space].zones.tiles_in(sectors.area_of(id));
            let is_home = zones.any(|index| membership.holds(ZoneId { space: id.space, index }));
            self.interests.set_home(sectors, id, is_home);
        }
    }

    /// To be called after the interests that go with the status's roster have been sent.
    pub fn tell_status(&mut self, status: PeerStatus, even_if_told: bool) {
        let status = Some(status);
        for (node, link) in links(&mut self.peers) {
            if even_if_told || link.told != status {
                link.told.clone_from(&status);
                self.outbox.to(node).status.clone_from(&status);
            }
        }
    }

    /// Returns whether the peer has changed edition. It then knows neither which sectors this node
    /// wants, nor which ghosts it has sent.
    pub fn note_edition(&mut self, simulation: &Simulation, node: NodeId, edition: u64) -> bool {
        let link = self.peers.get_mut(&node).and_then(|peer| peer.link.as_mut());
        let Some(link) = link.filter(|link| link.edition != edition) else { return false };
        let sectors = &simulation.scene().sectors;
        link.edition = edition;
        link.restart(sectors);
        if edition == self.outbox.edition {
            self.outbox.to(node).interests.extend(self.interests.announced(sectors));
        }
        true
    }

    /// `None` if there is no link to the node.
    pub fn receive(&mut self, node: NodeId, batch: PeerBatch) -> Option<PeerNews> {
        let PeerBatch { mut interests, mut ghosts, mail, mail_received, events, status, edition } =
            batch;
        let Peer { link: Some(link), mailbox } = self.peers.get_mut(&node)? else { return None };
        // They name things by index, which holds within one edition.
        if edition != self.outbox.edition {
            (interests, ghosts) = Default::default();
        }
        if let Some(status) = status {
            link.status = status;
        }
        interests.into_iter().for_each(|interest| link.take_interest(interest));
        mailbox.acknowledge(mail_received);
        let has_mail = !mail.is_empty();
        let mail = mail.into_iter().filter_map(|mail| mailbox.receive(mail)).collect();
        if has_mail {
            self.outbox.to(node).mail_received = mailbox.last_received();
        }
        Some(PeerNews { roster_version: link.status.roster_version, ghosts, events, mail })
    }

    /// Mail arrives once and in order, as long as both nodes live.
    pub fn post(&mut self, membership: &Membership, node: NodeId, message: mail::Kind) {
        if membership.placement().is_dead(node) {
            return;
        }
        let peer = self.peers.entry(node).or_default();
        self.dropped_mail += u64::from(peer.mailbox.is_full());
        let mail = peer.mailbox.post(message);
        if peer.link.is_some() {
            self.outbox.to(node).mail.push(mail.clone());
        }
    }

    /// Also to the peers whose link is down.
    pub fn post_to_all(&mut self, membership: &Membership, message: &mail::Kind) {
        for node in Vec::from_iter(self.peers.keys().copied()) {
            self.post(membership, node, message.clone());
        }
    }

    /// To all peers but those that are far behind. It is for news that may be lost, which must not push
    /// other mail out.
    pub fn post_if_room(&mut self, membership: &Membership, message: &mail::Kind) {
        let with_room = self.peers.iter().filter(|(_, peer)| !peer.mailbox.is_half_full());
        let nodes = Vec::from_iter(with_room.map(|(&node, _)| node));
        self.dropped_mail += (self.peers.len() - nodes.len()) as u64;
        nodes.into_iter().for_each(|node| self.post(membership, node, message.clone()));
    }

    /// For news that a heartbeat would bring anyway, only later.
    pub fn post_to_linked(&mut self, membership: &Membership, message: &mail::Kind) {
        for node in Vec::from_iter(links(&mut self.peers).map(|(node, _)| node)) {
            self.post(membership, node, message.clone());
        }
    }

    pub fn has_mail_under_way(&self) -> bool {
        self.peers.values().any(|peer| peer.mailbox.unacknowledged().next().is_some())
    }

    pub fn mail_queue(&self) -> QueueStats {
        let lengths = self.peers.values().map(|peer| peer.mailbox.unacknowledged().count());
        QueueStats::fullest("mail", lengths, mailbox::UNACKNOWLEDGED_MAX, self.dropped_mail)
    }

    pub fn take_batches(&mut self) -> impl Iterator<Item = (NodeId, PeerBatch)> {
        self.outbox.closed.drain(..).chain(mem::take(&mut self.outbox.open))
    }

    fn link_to(&self, node: NodeId) -> Option<&Link> {
        self.peers.get(&node)?.link.as_ref()
    }
}

fn links(peers: &mut BTreeMap<NodeId, Peer>) -> impl Iterator<Item = (NodeId, &mut Link)> {
    peers.iter_mut().filter_map(|(&node, peer)| Some((node, peer.link.as_mut()?)))
}
