//! Takes what a peer says to the part of the node that it concerns.

use tessera_proto::cluster::{GhostChange, PeerBatch, ghost_change::Kind as Change, mail};

use super::ZoneCore;
use crate::core::{io::NodeId, peers::PeerNews, simulation::Slot};

impl ZoneCore {
    pub(super) fn link_peer(&mut self, node: NodeId) {
        if self.cx.membership.placement().is_dead(node) {
            return;
        }
        if !self.lifecycle.is_ready() {
            self.heartbeats.hurry(self.cx.now_ms());
        }
        self.cx.peers.link(&self.cx.simulation, node);
    }

    pub(super) fn unlink_peer(&mut self, node: NodeId) {
        self.death_watch.link_down(node);
        if self.cx.peers.unlink(node) {
            self.cx.ghosts.doubt_peer(&mut self.cx.simulation, node);
        }
    }

    pub(super) fn receive_from_peer(&mut self, node: NodeId, batch: PeerBatch) {
        let cx = &mut self.cx;
        if cx.peers.note_edition(&cx.simulation, node, batch.edition) {
            cx.ghosts.doubt_peer(&mut cx.simulation, node);
        }
        let Some(PeerNews { roster_version, ghosts, events, mail }) = cx.peers.receive(node, batch)
        else {
            return;
        };
        self.death_watch.heard(cx.now_ms(), node);
        // An event is told while its entity is there: after the entity has come, and before it goes.
        let (states, removals): (Vec<_>, Vec<_>) =
            ghosts.into_iter().partition(|change| matches!(change.kind, Some(Change::State(_))));
        states.into_iter().for_each(|change| self.receive_ghost(node, change));
        events
            .into_iter()
            .for_each(|event| self.cx.journal.receive(&mut self.cx.simulation, node, event));
        removals.into_iter().for_each(|change| self.receive_ghost(node, change));
        mail.into_iter().for_each(|message| self.receive_mail(node, message));
        if self.cx.membership.version() < roster_version {
            self.beat();
        }
    }

    fn receive_mail(&mut self, from: NodeId, message: mail::Kind) {
        let cx = &mut self.cx;
        match message {
            mail::Kind::Arrival(arrival) => self.players.receive_arrival(cx, arrival),
            mail::Kind::SpawnGroup(arrival) => self.spawn_groups.expect_arrival(cx, arrival),
            mail::Kind::Spawn(spawn) => cx.receive_spawn(spawn),
            mail::Kind::Effect(effect) => cx.effects.push(effect),
            mail::Kind::Retreat(retreat) => cx.simulation.note_retreat(retreat),
            mail::Kind::Publication(publication) => cx.channels.receive(from, publication),
            mail::Kind::Changes(changes) => self.apply_early(changes),
        }
    }

    fn receive_ghost(&mut self, from: NodeId, change: GhostChange) {
        let (scene, ghosts) = (self.cx.scene(), &self.cx.ghosts);
        if ghosts.is_stale(scene, &change) {
            return;
        }
        // News of a later epoch, from the next owner, may outrun the outcome of this node's own
        // hand-off. It proves that the hand-off has committed.
        if let Some(slot) = scene.slot_of(change.entity).filter(|&slot| scene[slot].is_owned())
            && (change.epoch == ghosts.epoch_of(slot) || !self.concede(slot))
        {
            return;
        }
        self.cx.ghosts.apply(&mut self.cx.simulation, from, change);
    }

    /// Makes an owned entity a ghost. Returns false if it is not being handed off, and so must stay.
    fn concede(&mut self, slot: Slot) -> bool {
        let cx = &mut self.cx;
        if let Some(character) = cx.simulation.character_of(slot).or(cx.simulation.master_of(slot))
        {
            self.players.confirm_hand_off(cx, character)
        } else if let Some(zone) = cx.simulation.group_of(slot) {
            self.spawn_groups.confirm_hand_off(cx, zone)
        } else if cx.simulation.has_actor(slot) {
            false
        } else {
            self.ground.concede(cx, slot);
            true
        }
    }
}
